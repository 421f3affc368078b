"""Chooses what an agent is given as it works: the memories about a file, and the lesson about an error."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from changes.recall import Recall
from changes.state.states import ChangeState
from knowledge.memories.scope import find_keys_for_files, name_other_repository
from knowledge.recall.delivery import Delivery, Reason, Recipient
from knowledge.recall.holding import Holding, load_holding
from spaces.lib import limits, repositories
from spaces.lib import paths as file_paths
from spaces.models import Record
from spaces.search.query import Query
from spaces.search.query.terms import extract_required_terms, is_telling

CANDIDATES = 20
MOST_FOR_FILES = 6
MOST_FOR_ERROR = 2
FILES_READ = 10

PATH = re.compile(r"\S*[/\\]\S*")
# A name that one kind of error has to itself: ECONNREFUSED, TS2345, OperationalError.
ERROR_NAME = re.compile(r"\b(?:E(?!RROR\b|XIT\b|XCEPTION\b)[A-Z_]{4,}|[A-Z]{1,4}\d{3,5}|(?:[A-Z]+[a-z]+){2,}Error)\b")
# Any failure has these.
ERROR_TERMS = extract_required_terms(
    "error errors exception traceback recent call last line file exit code status failed failure fatal warning found "
    "cannot could unable expected test tests passed assert assertion command module named value type "
    "AssertionError TypeError ValueError KeyError AttributeError ImportError RuntimeError ModuleNotFoundError "
    "FileNotFoundError 错误 失败 异常 报错 无法"
)
SHARED_WORDS = 3  # with one line of an error, or all but one of a shorter line's


def choose_for_files(recipient: Recipient, paths: Sequence[str]) -> Delivery:
    """Return the memories whose paths match one of some files, or that name one."""
    paths = paths[:FILES_READ]
    names = " ".join(PurePosixPath(path).name for path in paths)[: limits.QUERY]
    scoped = load_holding(recipient.space, find_keys_for_files(recipient.space, paths))
    naming = [each for each in _search(recipient, names) if _names_any(_get_text(each), paths)]
    return _deliver(recipient, Reason.FILE, [*scoped, *naming], MOST_FOR_FILES)


def choose_for_error(recipient: Recipient, error: str) -> Delivery:
    """Return the memories that quote an error, or name it."""
    error = PATH.sub(" ", error)[: limits.QUERY]
    lines = [set(filter(is_telling, extract_required_terms(line))) - ERROR_TERMS for line in error.splitlines()]
    names = {name for name in ERROR_NAME.findall(error) if not extract_required_terms(name) <= ERROR_TERMS}
    found = [each for each in _search(recipient, error) if _is_about_error(_get_text(each), lines, names)]
    return _deliver(recipient, Reason.FAILURE, found[:MOST_FOR_ERROR], MOST_FOR_ERROR)


def _search(recipient: Recipient, text: str) -> list[Holding]:
    recall = Recall(recipient.space, Query(text, by_meaning=False, is_literal=True))
    if not recall.query.text:
        return []
    keys = recall.find_keys(Record.Kind.MEMORY, CANDIDATES)
    return [*recall.find_changes(), *load_holding(recipient.space, keys)]


def _get_text(holding: Holding) -> str:
    if isinstance(holding, ChangeState):
        return f"{holding.title}\n{holding.body}\n{holding.old_text}"
    return f"{holding.title}\n{holding.hit.text}"


def _names_any(text: str, paths: Sequence[str]) -> bool:
    return any(file_paths.is_same_file(name, path) for name in file_paths.find_file_names(text) for path in paths)


def _is_about_error(text: str, lines: list[set[str]], names: set[str]) -> bool:
    terms = extract_required_terms(text)
    is_quoted = any(len(line & terms) >= min(SHARED_WORDS, max(len(line) - 1, 2), len(line) or 1) for line in lines)
    return is_quoted or not names.isdisjoint(ERROR_NAME.findall(text))


def _deliver(recipient: Recipient, reason: Reason, found: list[Holding], most: int) -> Delivery:
    """Another repository has files of the same names, and errors of other causes."""
    here = [(reason, each) for each in found if not _is_elsewhere(each, recipient.repository)]
    return Delivery("", Delivery.of_news(recipient, "", here).entries[:most])


def _is_elsewhere(holding: Holding, repository: str) -> bool:
    if isinstance(holding, ChangeState):
        return bool(name_other_repository(holding, repository))
    return repositories.is_other(holding.repository, repository)
