"""Tells a message that overrules what went before it."""

import re

from knowledge.suggestions.grammar import either
from knowledge.suggestions.stance import SURE_OVERLAP, read_stance
from knowledge.suggestions.statements import find_statements, normalise
from knowledge.suggestions.work.english import TASK_VERB
from spaces.search.query import ASKS

READ = 300  # characters, since a correction says so at once
FILLER = r"(?:(?:oh|ah|hm+|um+|ok(?:ay)?|sorry|wait|ugh|hey|please|哦|啊|呃|等等|等一下|抱歉|不好意思)\W*)*"
OPENS = FILLER + either(
    r"(?:no|nope|nah)(?:\W*$|\s*[,.!;:—–-]| (?:no|not|don't|do not|never|use|we|i|it|that|you|the)\b)",
    r"(?:not|wrong|stop|wait|actually|instead|don't|do not|never ?mind|on second thoughts?)\b",
    r"(?:undo|revert|roll back|scrap|scratch|forget|ignore|cancel|take back|put) (?:that|it|this|what|the last|my)\b",
    r"不[，,。！!]|不(?:对|是|行|要|用)|错了|别|算了|撤销|回滚|还原|改回|换回|还是(?:用|改|换|别|不要)",
)
OBJECTS = either(
    r"\b(?:that|this|it)(?:'s| is| was) (?:all |just |still )?(?:wrong|incorrect|not (?:right|correct|true|what|how))",
    r"\b(?:you(?:'re| are| got it) wrong|i (?:meant|said|told you|changed my mind|didn't (?:ask|mean|say|want)))\b",
    r"\b(?:(?:that|this|it) (?:didn't|doesn't|did not|does not|won't) work|(?:that|you) broke)\b",
    r"\b(?:you (?:should(?:n't| not) have|weren't supposed)|why did you|go back to|the other way)\b",
    r"你?(?:搞|弄|理解|改|写|说)[错反]了|(?:还是|这样?|这个)不[对行]|我(?:的意思是|说过|说的是|没让你)|谁让你|改主意",
)
# News of the thing just spoken of. It corrects no agent.
UPDATES = FILLER + either(
    r"(?:it|that)(?:'s| is| was| got| has)(?: (?:been|just|now))* "
    r"(?:moved|postponed|rescheduled|pushed|brought forward|cancell?ed|called off)\b",
    r"(?:they|we|i)(?:'ve| have)?(?: just)? (?:moved|postponed|rescheduled|pushed|cancell?ed) (?:it|that)\b",
    r"(?:它|时间|日期)?(?:又|已经|被)*(?:(?:改|推迟|提前|挪)到.{1,12}了|取消了)",
)
LOOKS_BACK = re.compile(
    r"\b(?:wait|actually|sorry|i meant|my (?:mind|bad)|never ?mind|second thoughts?|it|them|those)\b"
    r"|\b(?:scratch|scrap|forget|ignore) that\b|它|等等|算了|说错|抱歉|不好意思|改主意|我的意思是|还是"
)
# These say only that something failed, and teach nothing.
BARE = re.compile(
    r"\b(?:no+|nope|nah|not|wrong|stop|wait|try|again|undo|revert|still|work\w*|fail\w*|broken?|error|same|right|please"
    r"|that|this|it|is|s|t|was|didn|doesn|does|did|you|re|are|the|ok|sorry|quite|change|last|one)\b"
    r"|不对|不是|不行|不要|不用|错了|还是|再试|一次|一下|重来|撤销|算了|等等|这样|这个|[不别了啊呀吧的]|[\W_]"
)
TASK = either(
    rf"^{FILLER}(?:{TASK_VERB}|run|show|list|draft|write|fix|wh(?:at|y|ere|ich)'?s?|how|is|are|does|any)\b",
    r"\b(?:errors?|fail(?:s|ed|ing)|crash\w*|ha(?:ve|s) a look|any ideas)\b",
    r"^(?:把|给我|帮我|查|看|跑)|[看查修列][一看]?下|[吗么呢]\W*$|多少|为啥|为什么|啥原因|报错|又(?:没|超时|挂)",
)
# Bytes. A few words such as "use redis" are mostly an answer to the agent's own question.
LEAST_SAID = 6
LEAST_SUBJECT = 12
LEAST_HINT = 25


def needs_agent(prompt: str) -> bool:
    """Whether a prompt may hold a lasting correction that only its context can explain."""
    says_something = len(BARE.sub("", normalise(prompt[:READ])).encode()) >= LEAST_SAID
    statements = find_statements(prompt, at_work=True)
    is_unclear = any(
        each.needs_context or (each.is_hint and len(each.text.encode()) >= LEAST_HINT) for each in statements
    )
    return says_something and (is_unclear or is_correction(prompt))


def sets_a_task(prompt: str) -> bool:
    """Whether a prompt asks something, reports a fault, or opens with an order, so that it hardly states a rule."""
    return bool(ASKS.search(prompt) or re.search(TASK, normalise(prompt[:READ])))


def is_correction(message: str) -> bool:
    text = normalise(message[:READ]).strip()
    return bool(re.match(OPENS, text) or re.search(OBJECTS, text))


def goes_back_on(message: str, statement: str) -> bool:
    """Whether a message states something that cannot hold beside an earlier statement."""
    earlier = read_stance(statement)
    stances = (read_stance(each.text) for each in find_statements(message, at_work=True))
    return any(each.measure_overlap(earlier) >= SURE_OVERLAP and each.contradicts(earlier) for each in stances)


def is_update(message: str) -> bool:
    return bool(re.match(UPDATES, normalise(message[:READ]).strip()))


def may_take_back(correction: str, prompt: str) -> bool:
    """Whether a correction may be of the prompt before it, with no word in common.

    After a lasting statement, one that has a subject of its own corrects the agent, unless it looks back.
    """
    text = normalise(correction)
    if LOOKS_BACK.search(text) or len(BARE.sub("", text).encode()) < LEAST_SUBJECT:
        return True
    return all(each.is_hint for each in find_statements(prompt, at_work=True))
