"""Tells which files a text names, and which a glob matches. Paths are relative to a repository, with slashes."""

import re
from fnmatch import fnmatchcase
from functools import cache

# Loose on purpose: a name such as "Node.js" does no harm, since no clone has ever had such a file.
FILE_NAME = re.compile(
    r"(?<![\w./@-])(?:\./)?((?:[\w.-]{1,60}/){0,12}(?:[\w.-]{0,60}[\w-]\.[a-z]\w{0,9}|\.[a-z][\w.-]{2,30}|\w*[a-z]file))"
    r"(?![\w/(-])",
    re.ASCII,
)
NO_FILE = re.compile(r"e\.g|i\.e|[a-z]*file")
ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
MOST_ALTERNATIVES = 32


def find_file_names(text: str) -> list[str]:
    names = (match[1].rstrip(".") for match in FILE_NAME.finditer(text))
    return list(dict.fromkeys(name for name in names if not NO_FILE.fullmatch(name) and ".." not in name))


def is_same_file(named: str, path: str) -> bool:
    """Whether a name, which may leave out leading folders or be a full path, can mean the file at a path."""
    return f"/{path}".endswith(f"/{named}") or (named.startswith("/") and named.endswith(f"/{path}"))


def is_glob(pattern: str) -> bool:
    return not set("*?[{").isdisjoint(pattern) or pattern.endswith("/")


def matches(pattern: str, path: str) -> bool:
    """Whether a glob takes in a file. As in .gitignore, a folder holds all below it, and a bare name is anywhere."""
    if is_same_file(pattern, path):
        return True
    anchored = pattern.strip("/") if "/" in pattern.rstrip("/") else f"**/{pattern.strip('/')}"
    return any(_match_parts(each.split("/"), path.split("/")) for each in _expand(anchored))


def may_match(pattern: str, named: str) -> bool:
    """Whether a glob can take in a file as an agent names it: by its full path, or without its leading folders."""
    parts = named.split("/")
    endings = ["/".join(parts[start:]) for start in range(1, len(parts))] if named.startswith("/") else [named]
    return is_same_file(named, pattern) or any(matches(pattern, each) for each in endings)


def _expand(pattern: str) -> list[str]:
    patterns = [pattern]
    while len(patterns) <= MOST_ALTERNATIVES and (group := ALTERNATIVES.search(patterns[0])):
        patterns = [each.replace(group[0], choice.strip(), 1) for each in patterns for choice in group[1].split(",")]
    return patterns


def _match_parts(wanted: list[str], parts: list[str]) -> bool:
    @cache
    def match_from(at: int, position: int) -> bool:
        if at == len(wanted):
            return position == len(parts) or wanted[-1] != "*"
        if position == len(parts):
            return False
        if wanted[at] == "**":
            return match_from(at + 1, position) or match_from(at, position + 1)
        is_match = wanted[at] == parts[position] or fnmatchcase(parts[position], wanted[at])
        return is_match and match_from(at + 1, position + 1)

    return match_from(0, 0)
