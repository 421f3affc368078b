"""Takes the earlier mails out of a reply, wherever its own words stand among them."""

import re
from collections.abc import Callable

WROTE = r"(?:wrote|schrieb|écrit|escribió|写道|寫道)"
OPENING = r"(?:(?:On|Am|Le|El) |在)"
# The line that brings in a quotation has a date or an address, and may then be wrapped once, or else only a name.
# Any other line is the writer's own.
WRAPPED = rf"{OPENING}(?=.*(?:\d:\d\d|\d{{4}}.*<)).{{0,200}}\n(?!{OPENING}|.*\d:\d\d)"
DATED = rf"(?:{WRAPPED}|(?=.*(?:@|\d{{4}}|\d[:/]\d)|On \w+,)).{{0,200}}{WROTE}.{{0,80}}"
NAMED = rf"(?:[^\s，。！？]{{1,20}} ){{0,3}}[^\s，。！？]{{0,6}}{WROTE} ?"
INTRODUCTION = rf"(?:{DATED}|{NAMED})[:：] *+\n"
QUOTATION = re.compile(rf"^(?:{INTRODUCTION}\s*?)?(?>(?:^>.*+\n?)+)", re.MULTILINE)
ORIGINAL = r"[ -]*+(?:Original Message|原始邮件|原始郵件|回复的原邮件)[ -]*+$"
SENDER = r"(?:[_-]{3,}+\s++)?(?:From|Von|De|发件人|寄件者) ?[:：].*+\s++"
# Outlook, QQ Mail and Foxmail mark no lines. They put the earlier mail below, under its headers.
HISTORY = re.compile(
    rf"^(?:{ORIGINAL}|{SENDER}(?:Sent|Date|Gesendet|Envoyé|发送时间|日期|寄件日期) ?[:：])",
    re.MULTILINE | re.IGNORECASE,
)
FORWARDED = re.compile(
    r"^[ -]*+(?:Forwarded message|Begin forwarded message|转发的?邮件)", re.MULTILINE | re.IGNORECASE
)
ANSWERS_BELOW = re.compile(r"(?i)\b(?:in-?line|below|(?:in|see) (?:red|blue|green))\b|[见在]下[面方文]|[红蓝][色字]")
MARKED_AFTER_HEADERS = re.compile(r"(?>(?:[^>\n].*+\n)+)\s*+>")
# A line that leads to a quotation, and has neither the address nor the date of an earlier mail.
OWN_LEAD = re.compile(r"^(?!>|.*(?:@|\d{4})).*[:：]\s*+\Z", re.MULTILINE)
# The lines that a mail program puts above a quotation. They are in no earlier mail, and are nobody's words.
ADDED_LINES = re.compile(
    rf"^(?:{INTRODUCTION}|{ORIGINAL}|{SENDER}(?:.*\n){{0,8}}?(?:Subject|Betreff|Objet|主题|主旨) ?[:：].*)",
    re.MULTILINE,
)
LEAD_READ = 300  # characters
LINES_ANSWERED = 4


def strip_history(text: str, is_new: Callable[[str], bool]) -> str:
    """What may be found nowhere else stays: a mail that the reply forwards, and a history that it writes into.

    `is_new` tells a line with words that the earlier mail lacks, such as a note that was typed into the quotation.
    """
    if (quotation := QUOTATION.search(text)) and ANSWERS_BELOW.search(text, 0, quotation.start()):
        return text
    cut = forwarded.start() if (forwarded := FORWARDED.search(text)) else len(text)
    history = HISTORY.search(text, 0, cut)
    if history and _is_unmarked_history(text, history.start()):
        lines = text[history.end() :].partition("\n\n")[2].splitlines()
        notes = _find_notes(lines, is_new)
        own = _strip_quotations(text[: history.start()], is_new)
        own += "".join(f"\n> {line}" for line in lines if line in notes)
    else:
        own = _strip_quotations(text[:cut], is_new) + text[cut:]
    return text if own == text else re.sub(r"\n{3,}", "\n\n", own).strip()


def _find_notes(lines: list[str], is_new: Callable[[str], bool]) -> set[str]:
    """Return the quoted lines that were typed into."""
    bare = [line.lstrip("> ").rstrip() for line in lines]
    added = {line for match in ADDED_LINES.finditer("\n".join([*bare, ""])) for line in match[0].splitlines()}
    return {line for line, words in zip(lines, bare, strict=True) if words not in added and is_new(line)}


def _is_unmarked_history(text: str, start: int) -> bool:
    """Whether all that follows an earlier mail's headers is that mail. Where its lines are marked, the rest is new."""
    is_marked = MARKED_AFTER_HEADERS.match(text, start)
    return bool(text[:start].strip()) and not (is_marked or ANSWERS_BELOW.search(text, 0, start))


def _strip_quotations(text: str, is_new: Callable[[str], bool]) -> str:
    """Where a reply goes point by point, the last lines of each point stay, since "Yes." says nothing alone."""
    end = len(text.rpartition("\n-- ")[0].rstrip() or text.rstrip())
    answered = sum(quotation.end() < end for quotation in QUOTATION.finditer(text))

    def keep(quotation: re.Match[str]) -> str:
        is_introduced = not quotation[0].startswith(">")
        if not is_introduced and OWN_LEAD.search(text, max(quotation.start() - LEAD_READ, 0), quotation.start()):
            return quotation[0]
        is_answered = quotation.end() < end and not (answered == 1 and is_introduced)
        lines = re.findall(r"(?m)^>.*\n?", quotation[0])
        last = [line for line in lines if re.match(r"> ?[^>\s]", line)][-LINES_ANSWERED:] if is_answered else []
        kept = _find_notes(lines, is_new).union(last)
        return "".join(line for line in lines if line in kept)

    return QUOTATION.sub(keep, text)
