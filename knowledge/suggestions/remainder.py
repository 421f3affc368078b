"""A change retires a whole memory, so one that is suggested repeats the rules of it that it does not touch."""

from knowledge.suggestions.stance import read_stance
from knowledge.suggestions.statements import find_statements
from spaces.lib import limits
from spaces.lib.clauses import split_clauses

FINAL_MARKS = ".!;,。！；，"


def add_remainder(new: str, old: str) -> str:
    """Return a new statement, followed by each rule in an old one that is about something else."""
    clauses = [old[start:end] for start, end in split_clauses(old)]
    touched = [each for each in clauses if _share_subject(new, each)]
    subject = "\n".join([new, *touched])
    kept = [each for each in clauses if touched and _is_rule(each) and not _share_subject(subject, each)]
    joined = "; ".join(each.rstrip(FINAL_MARKS) for each in [new, *kept])
    return joined if kept and len(joined) <= limits.CHANGE_TEXT else new


def _share_subject(one: str, other: str) -> bool:
    return read_stance(one).measure_overlap(read_stance(other)) > 0


def _is_rule(clause: str) -> bool:
    """A reason, or what points at its neighbour, goes with the rule that it belongs to."""
    return any(not each.needs_context for each in find_statements(clause, at_work=True))
