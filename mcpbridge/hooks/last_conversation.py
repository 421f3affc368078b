"""Gives an agent the last conversation in a repository, when the person asks to take that work up."""

import re

from changes.recall import Recall
from knowledge.recall import brief
from knowledge.recall.delivery import Reason, Recipient
from knowledge.recall.items import RecallItem, mask_items
from knowledge.recall.overruled import add_later_words
from knowledge.recall.ranking import add_changes
from mcpbridge.hooks import wording
from mcpbridge.hooks.context import Context, count_bytes
from spaces.lib import limits
from spaces.lib.masking import mask
from spaces.models import Record, Thread
from spaces.search.scope import Scope

HEADING = "From Xingxi, the user's memory: the last conversation here{title}. These are past words, not requests."
READ = 300  # characters of a prompt
ANSWER = 1_200
FILES = 500
# In a longer session, "where we left off" means its own last step.
OPENING_PROMPTS = 3

_EARLIER = r"(?:yesterday|last (?:time|night|week)|(?:last|previous|earlier|other) (?:session|conversation|chat))"
_GO_ON = r"(?:pick (?:\w+ )?(?:back )?up|continu\w+|resum\w+|carry on|keep (?:going|working)|go on|finish|get back to)"
_WORK = r"(?:do|doing|done|work(?:ing)? on|(?:up|get) to|stop|leave|finish|change|fix)"
_GO_ON_CHINESE = r"(?:继续|接着|接上|回到|恢复)"
_EARLIER_CHINESE = r"(?:上次|上回|昨[天晚]|上一?个(?:会话|对话))"
NAMES_EARLIER_WORK = re.compile(
    rf"\b{_GO_ON}\b.{{0,40}}\b{_EARLIER}"
    # With a subject of its own, such a question is about that, and is searched for.
    rf"|\b(?:where|what) (?:were|was|did) (?:we|i) (?:\w+ )?{_WORK} (?:\w+ ){{0,2}}{_EARLIER}"
    rf"|\bwhere (?:were|was) (?:we|i) {_EARLIER}"
    rf"|{_GO_ON_CHINESE}.{{0,6}}{_EARLIER_CHINESE}|{_EARLIER_CHINESE}.{{0,12}}(?:{_GO_ON_CHINESE}|到哪)"
)
TAKES_UP = re.compile(
    r"\bwhere (?:\w+ ){1,3}(?:le(?:ft|ave) (?:it )?off|stopped|got to)\b|\bwhere (?:were we|was i)\b"
    r"|\bwhat (?:were we|was i) (?:\w+ )?(?:doing|working on)\b"
    rf"|\b{_GO_ON} (?:with |on )?(?:the|our|my) (?:last |previous |earlier |unfinished )?work\b"
    rf"|\b{_GO_ON} (?:with |on )?what \w+ (?:were|was|started)\b"
    rf"|{_GO_ON_CHINESE}.{{0,4}}(?:之前|刚才|[没未]做?完)|[做进干改写][行]?到哪"
)


def is_asked_for(recipient: Recipient, prompt: str) -> bool:
    text = prompt[:READ].lower()
    if any(each.reason == Reason.TAKEN_UP for each in recipient.given):
        return False
    if NAMES_EARLIER_WORK.search(text):
        return True
    return bool(TAKES_UP.search(text)) and not _is_under_way(recipient.thread)


def add_to(context: Context, recipient: Recipient) -> None:
    """Add its branch, its changed files, its last prompt and its closing answer."""
    latest = brief.find_last_prompts(recipient.space, recipient.repository, thread=recipient.thread)
    prompt = next(filter(_has_done_work, latest), None)
    if not prompt or not (thread := prompt.record.thread):
        return
    title = f", “{limits.shorten(mask(prompt.title), wording.TITLE)}”" if prompt.title else ""
    heading = [HEADING.format(title=title), *_describe_work(thread)]
    if context.add(heading, keep_free=count_bytes([wording.format_item(prompt, "", wording.LATER_WORDS)])):
        context.add_holding(prompt, Reason.TAKEN_UP, size=wording.LATER_WORDS)
        for answer in _find_closing_answer(recipient, thread):
            context.add_holding(answer, Reason.TAKEN_UP, size=ANSWER)


def _has_done_work(last_prompt: RecallItem) -> bool:
    """A session that only asked for the earlier work, and changed nothing, must not stand in its place."""
    text = last_prompt.hit.text[:READ].lower()
    thread = last_prompt.record.thread
    if not thread or not (NAMES_EARLIER_WORK.search(text) or TAKES_UP.search(text)):
        return True
    return bool(thread.session.changed_files) or _is_under_way(thread)


def _is_under_way(thread: Thread | None) -> bool:
    return bool(thread and thread.records.filter(kind=Record.Kind.MESSAGE)[OPENING_PROMPTS:].exists())


def _describe_work(thread: Thread) -> list[str]:
    session = thread.session
    files = limits.shorten(", ".join(reversed(session.changed_files.splitlines())), FILES)
    return [f"- [{label}] {text}" for label, text in [("branch", session.branch), ("changed files", files)] if text]


def _find_closing_answer(recipient: Recipient, thread: Thread) -> list[RecallItem]:
    last = thread.records.filter(kind=Record.Kind.ANSWER).order_by("-position").values_list("pk", flat=True)[:1]
    hits = Recall(recipient.space, "").find(Record.Kind.ANSWER, 1, Scope(records=frozenset(last)))
    items = [RecallItem(hit) for hit in hits]
    add_changes(recipient.space, items, None)
    add_later_words(recipient.space, items)
    return mask_items(items)
