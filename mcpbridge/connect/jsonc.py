"""JSON as editors allow it, with comments and trailing commas. An edit changes only the values that differ."""

import json
import re
from typing import Any, NamedTuple

STRING = r'"(?>(?:[^"\\\n]|\\.)*)"'
COMMENT = re.compile(rf"{STRING}|(//[^\n]*|/\*(?s:.*?)\*/)")
TRAILING_COMMA = re.compile(rf"{STRING}|(?<=[^\s,\[{{])\s*+(,)(?=\s*+[\]}}])")
GAP = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Where an object's key and value, or a list's item, stand in a text."""

    start: int
    value_start: int
    end: int


def has_value(text: str) -> bool:
    return bool(_blank(text, COMMENT).strip())


def loads(text: str) -> Any:
    """An error names the line of the original."""
    return json.loads(_blank(_blank(text, COMMENT), TRAILING_COMMA))


def revise(text: str, data: Any) -> str:
    """Return a text that holds `data`, and keeps the comments and the layout of another."""
    while (old := loads(text)) != data:
        editor = _Editor(text)
        text = editor.mend_first_difference(editor.skip_gap(0), old, data)
    return text


def _blank(text: str, pattern: re.Pattern[str]) -> str:
    """Put spaces in the place of a pattern's group, so that all else keeps its offset and its line."""

    def blank(match: re.Match[str]) -> str:
        return match[0].replace(match[1], re.sub(r".", " ", match[1])) if match[1] else match[0]

    return pattern.sub(blank, text)


class _Editor:
    """Makes one edit. Each method returns the whole new text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.code = _blank(text, COMMENT)
        self.plain = _blank(self.code, TRAILING_COMMA)
        indent = re.search(r'^[ \t]+(?=")', self.text, re.MULTILINE)
        self.step = indent[0] if indent else "  "

    def skip_gap(self, offset: int) -> int:
        gap = GAP.match(self.plain, offset)
        return gap.end() if gap else offset

    def mend_first_difference(self, start: int, old: Any, new: Any) -> str:
        if type(old) is not type(new) or not isinstance(old, dict | list):
            end = DECODER.raw_decode(self.plain, start)[1]
            return (
                self.text[:start]
                + self._copy_comments(start, end)
                + self._format(new, self._get_indent(start))
                + self.text[end:]
            )
        members = self._read_members(start)
        before, after = (each if isinstance(each, dict) else dict(enumerate(each)) for each in (old, new))
        key = next(key for key in before | after if key not in before or key not in after or before[key] != after[key])
        if key not in before:
            return self._append(start, key, after[key])
        if key not in after or (isinstance(old, list) and len(new) < len(old)):
            return self._delete(members[key], is_only=len(members) == 1)
        return self.mend_first_difference(members[key].value_start, before[key], after[key])

    def _read_members(self, start: int) -> dict[Any, _Member]:
        members: dict[Any, _Member] = {}
        offset = self.skip_gap(start + 1)
        while self.plain[offset] not in "]}":
            key, end = DECODER.raw_decode(self.plain, offset) if self.plain[start] == "{" else (len(members), offset)
            value_start = self.skip_gap(end)
            members[key] = _Member(offset, value_start, DECODER.raw_decode(self.plain, value_start)[1])
            offset = self.skip_gap(members[key].end)
        return members

    def _append(self, start: int, key: str | int, value: Any) -> str:
        close = DECODER.raw_decode(self.plain, start)[1] - 1
        outer = self._get_indent(start)
        name = f"{self._format(key, '')}: " if isinstance(key, str) else ""
        last = len(self.code[:close].rstrip())
        has_trailing_comma = self.code[last - 1] == ","
        comma = "" if has_trailing_comma or last == start + 1 else ","
        if comma and last == close:  # It is all on one line.
            return f"{self.text[:last]}, {name}{json.dumps(value, ensure_ascii=False)}{self.text[close:]}"
        line = f"\n{outer}{self.step}{name}{self._format(value, outer + self.step)}"
        comments = self.text[last:close].rstrip()
        return f"{self.text[:last]}{comma}{comments}{line}{',' * has_trailing_comma}\n{outer}{self.text[close:]}"

    def _delete(self, member: _Member, *, is_only: bool) -> str:
        head = self.text[: member.start]
        tail = self.text[member.end :]
        following = self.code[member.end :].lstrip()
        if following.startswith(","):
            tail = self.text[member.end : -len(following)] + self.text[-len(following) :][1:]
        elif not is_only:
            comma = self.code.rindex(",", 0, member.start)
            head = head[:comma] + head[comma + 1 :]
        if comments := self._copy_comments(member.start, member.end):
            return head + comments + tail
        if is_only and not self.text[len(self.code[: member.start].rstrip()) : member.start].strip():
            return head.rstrip() + (tail.lstrip() if tail.lstrip().startswith(("]", "}")) else tail)
        return head.rstrip(None if tail.startswith("\n") else " ") + tail

    def _copy_comments(self, start: int, end: int) -> str:
        """Return the comments inside a value, to stay where it was."""
        comments = filter(None, COMMENT.findall(self.text[start:end]))
        return "".join(f"{comment}\n{self._get_indent(start)}" for comment in comments)

    def _get_indent(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    def _format(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self.step, ensure_ascii=False).replace("\n", f"\n{indent}")
