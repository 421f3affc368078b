"""Finds the sentences in which a person tells of something that is ahead or unsettled. It uses no model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from knowledge.suggestions.grammar import either
from knowledge.suggestions.prose import find_own_sentences
from knowledge.suggestions.statements import normalise
from spaces.lib.clauses import HAN, split_clauses
from spaces.lib.masking import find_secrets
from spaces.lib.spans import Span
from spaces.search.query.terms import is_telling, weigh_terms
from spaces.search.query.time.ahead import Coming, find_coming

LONGEST = 300
# What a friend would ask after. Anything else needs a day, and to be settled on.
EVENTS = """
dentist doctor exam test finals interview audition presentation defen[cs]e viva deadline appointment check-?up
surgery operation scan biopsy hearing trial wedding funeral birthday anniversary graduation party reunion
(?<!shopping.)trip flight vacation holiday move moving.house race marathon triathlon \\d+k match tournament
competition contest concert gig show recital festival performance exhibition launch(?:ing)? opening conference
workshop meeting lesson (?<!to.)visit date new.job baby game(?!.night) hike
"""
CHINESE_EVENTS = """
考试 考[研公驾试] [高中路补]考 科目[一二三四] 面试 答辩 汇报 演讲 截止 复[查诊] 体检 手术 看[病牙医] 住院 出院 开庭
婚礼 结婚 生日 毕业 聚会 旅[行游] 出[差国] 航班 搬家 比赛 马拉松 演[出唱] 表演 音乐会 展览 开[业学会幕] 会议 入职
报到 约会 相亲 预产期 签证 上线
"""
EVENT = either(rf"\b{either(*EVENTS.split())}s?\b", *CHINESE_EVENTS.split())
# The words that tell one event from another: "Tom's driving test", "the physics exam", "an interview at Acme".
WHOSE = re.compile(rf"([a-z]+(?<!week)(?='s )|[一-鿿]{{2}}(?=的))(?:'s (?:[a-z]+ ){{0,2}}|的[一-鿿]{{0,3}}){EVENT}")
WHICH = re.compile(rf"([a-z]+(?:'s)? |[一-鿿]{{2}}的?){EVENT}")
WHERE = re.compile(rf"{EVENT} (?:at|with) (?:the |dr\.? )?([a-z]+)")
SETTLED_ON = either(
    r"\b(?:i|we)(?:'m|'re| am| are) (?:\w+ly |also |off )?"
    r"(?:due|to|(?!looking|trying|wondering|hoping|feeling|planning to (?!attend)|going to try)\w+ing)\b",
    r"\b(?<!can )(?:i|we)(?:'ve got| have got| have| start| leave| fly| move| get) ",
    r"\b(?:is|are) (?:due|coming|arriving|visiting)\b",
    r"\b(?:i|we)(?:'ll| will) be \w+ing\b|\b(?:booked|scheduled|signed up)\b",
    r"\b(?:i|we)(?:'ll| will) (?:re(?:take|sit|do)|\w+ (?:it )?again)\b|[再重][考试]",
    r"(?<![不想需主只重])要(?![是不求])|得去|[去回飞到来][^了过]|参加|约了|订了|定在|开始",
)
# A plan for these that is no event is seldom worth asking after.
PASTIME = r"weekend|tonight|evening|周末|今晚|待会"
UPCOMING = either(
    r"\b(?:(?:my|our|her|his|an|the) upcoming|coming up)\b",
    r"\b(?:(?:preparing|getting ready|training|studying|rehearsing|planning) for)\b",
    r"(?:'m|'re|am|are|been) (?:\w+ly |also )?planning (?:an?|my|our)\b",
    r"快要|就要|马上要?|即将|在准备|正在?备",
)
UNSETTLED = either(
    r"\bstill waiting (?:for|on|to)\b(?! (?:you|it|this))",
    r"\b(?:i'm|i am|we're|we are|been) (?:\w+ly )?waiting (?:to hear|to find out|(?:for|on) .{0,40}"
    r"\b(?:results?|answer|reply|decision|news|offer|visa|approval|call|letter|arrive|confirm))\b",
    r"\b(?:haven't|have not|yet to) (?:yet )?hear?d? (?:back|from)\b",
    r"\bstill no (?:word|news|answer|reply)\b|\bstill pending\b",
    r"(?:还|正|一直|我)在等(?![你着])|等.{0,8}(?:结果|消息|通知|答复|回复|成绩|报告|审批)",
    r"(?:结果|消息|通知|答复|回复|成绩|报告|签证)[^，]{0,4}还没|还没有?(?:收到|接到|等到)",
)
OF_ONESELF = r"\b(?:i|my|we|our)\b"
# In Chinese the speaker often goes unnamed, so it is the others who are told.
OF_OTHERS = r"\b(?:you|let's)\b|^[^我]*[你您]|咱们|让我们|吧|天气|[明后]天见|^[他她]"
SUPPOSES = either(
    r"\b(?:if|unless|suppose|would|might|maybe|perhaps|could|wish(?! me)|hope to)\b",
    r"\b(?:thinking (?:of|about)|considering|i think|i'd|dream(?:t|ed))\b",
    r"如果|假如|要是|假设|万一|可能|也许|或许|说不定|考虑|要不要|想[去要]|就好了|的话|梦[见到]",
)
CANCELS = r"\b(?:cancel+ed|called off)\b|取消|不[去考跑办飞]了"
DENIES = either(
    CANCELS,
    r"(?:n't|\bnot) (?:been )?(?:moved|postponed)|[没未]有?[改推]",
    r"\b(?:not going|won't|no longer|don't have|have no|can't (?!wait))|不[去用会能再]|没有",
)
ASKS = either(
    r"^\W*(?:(?:so|and|but|hey|also),? )?"
    r"(?:what|how|when|where|which|who|why|is|are|do|does|did|can|will|should|any|have(?= you))\b",
    r"^[^，,]*(?:[吗呢？?]|什么|怎么|哪|帮我|请)",
)
LOOKS_BACK = r"\b(?:was|were|did|had|went|(?<!ve )got|took|came|saw|met|ago|(?:just|i|we) (?:\w+ly )?\w{3,}ed)\b"
CHINESE_LOOKS_BACK = r"[了过刚]"
LOOKS_AHEAD = r"\b(?:is|are|am|will|have|going|booked|scheduled|moved to|start|leave|fly)\b|'(?:m|re|s|ll|ve got)\b"
CHINESE_LOOKS_AHEAD = r"就?要|[改推定]迟?[到在]|约了|订了"
ENDS = either(
    r"\b(?:went|passed|failed|came (?:back|through|in)|is (?:over|done)|heard back|got back to)\b",
    CANCELS,
    r"(?:出来|[考做看办]完|结束|通过|[考没]过|收到|下来)[了啦]",
)
MOVES = r"\b(?:moved|postponed|rescheduled|pushed|put off|brought forward|is now)\b|(?:改|推迟?|提前|挪)[到在]"
NEGATED = re.compile(
    r"(?:n't|\bnot|\bnever) (?:been |yet |get |being )?\w+|(?:没有?|不会?|未)被?(?:取消|改|推|提前|挪)"
)
# These name the day that no longer holds.
MOVED_FROM = re.compile(r"\bfrom (?:\S+ ){1,4}?(?=to )|从[^，,]{1,12}?(?=改|推|提前|挪)")
RULED_OUT = re.compile(r"(?:n't|\bnot|\binstead of|不是|不在) ?(?P<day>[^，,;；]{1,24}?)(?=[，,;；]| but\b|而?是|\W*$)")
NOT_UNTIL = re.compile(r"(?:n't| not) (?:until|till)\b")
CUES = re.compile(either(UPCOMING, ENDS, MOVES, r"\b(?:still|waiting)\b|[还正]?在等"))


@dataclass(frozen=True)
class Mention:
    """A sentence of the user's, with what it says of its subject."""

    span: Span
    subject: frozenset[str]
    day: date | None = None
    is_topic: bool = False
    is_ending: bool = False  # It tells how something came out.
    is_cancelling: bool = False
    is_moving: bool = False  # It gives a new day for something.


def read_sentences(message: str, today: date) -> Iterator[Mention]:
    """Yield the user's own sentences, but none that holds a secret."""
    lowered = normalise(message)
    secrets = find_secrets(message)
    for start, end in (span for each in find_own_sentences(lowered) for span in _split_plans(lowered, each, today)):
        if not any(secret.start < end and start < secret.end for secret in secrets):
            said = NOT_UNTIL.sub(" on", lowered[start:end])
            sentence = _drop_former_day(said, today)
            affirmed = NEGATED.sub(" ", sentence)
            coming = find_coming(sentence, today)
            is_stated = end - start <= LONGEST and not re.search(either(SUPPOSES, ASKS), sentence)
            subject = _extract_subject(sentence, coming)
            is_topic = is_stated and bool(subject) and _is_topic(sentence, coming)
            is_ending = is_stated and not is_topic and bool(re.search(ENDS, affirmed))
            is_cancelling = bool(re.search(CANCELS, affirmed))
            is_moving = sentence != said or bool(re.search(MOVES, affirmed))
            yield Mention(
                (start, end), subject, coming.day if coming else None, is_topic, is_ending, is_cancelling, is_moving
            )


def _split_plans(text: str, sentence: Span, today: date) -> list[Span]:
    """Return a sentence, or its clauses if several are topics with a day each, so that one can move alone."""
    offset, stop = sentence
    spans = [(offset + start, offset + end) for start, end in split_clauses(text[offset:stop])]
    if len(spans) < 2 or stop - offset > LONGEST or re.search(either(SUPPOSES, ASKS, MOVES), text[offset:stop]):
        return [sentence]
    clauses = [(text[start:end], find_coming(text[start:end], today)) for start, end in spans]
    days = {coming.day for clause, coming in clauses if coming and _is_topic(clause, coming)}
    return spans if len(days) > 1 else [sentence]


def read_subject(sentence: str, today: date) -> frozenset[str]:
    lowered = _drop_former_day(NOT_UNTIL.sub(" on", normalise(sentence)), today)
    return _extract_subject(lowered, find_coming(lowered, today))


def are_other_events(one: str, other: str, today: date) -> bool:
    """Whether two sentences name events of different people, or tell them apart by different words."""
    return _is_set_apart(one, other, today) or _is_set_apart(other, one, today)


def _is_set_apart(sentence: str, other: str, today: date) -> bool:
    def has_own_word(text: str, beside: str, pattern: re.Pattern[str]) -> bool:
        found = pattern.search(normalise(text))
        if not found or find_coming(f"on {found[1]}", today):  # "Friday's exam" is nobody's.
            return False
        words = _list_terms(found[1]) & read_subject(text, today)
        return bool(words) and words.isdisjoint(read_subject(beside, today))

    if has_own_word(sentence, other, WHOSE) and re.search(f"{OF_ONESELF}|我", normalise(other)):
        return True
    return any(
        has_own_word(sentence, other, each) and has_own_word(other, sentence, each) for each in (WHOSE, WHICH, WHERE)
    )


def _drop_former_day(sentence: str, today: date) -> str:
    """Return a sentence without the day that it gives up: "moved from Monday to Friday", "not on Monday"."""
    if re.search(MOVES, sentence):
        sentence = MOVED_FROM.sub("", sentence)
    return RULED_OUT.sub(lambda match: "" if find_coming(f"on {match['day']}", today) else match[0], sentence)


def _extract_subject(sentence: str, coming: Coming | None) -> frozenset[str]:
    """Of a sentence that moves something, only that clause says what: "Sorry, the test was moved"."""
    text = coming.rest if coming else sentence
    moving = (_list_terms(clause) for clause in re.split("[,，]", text) if re.search(MOVES, clause))
    names_nothing = re.search(MOVES, text) and not re.search(EVENT, text)
    return next(filter(None, moving), None) or (frozenset() if names_nothing else _list_terms(text))


def _list_terms(text: str) -> frozenset[str]:
    return frozenset(filter(is_telling, weigh_terms(CUES.sub(" ", text))))


def _is_topic(sentence: str, coming: Coming | None) -> bool:
    def has(pattern: str) -> bool:
        return bool(re.search(pattern, sentence))

    if has(UNSETTLED):
        return not has(r"\b(?:was|were|had been|when|while)\b|^[^我]*你")
    is_chinese = bool(HAN.search(sentence))
    if has(DENIES) or (has(OF_OTHERS) and (is_chinese or not has(EVENT))):
        return False
    is_own = is_chinese or has(OF_ONESELF)
    if not coming:
        return is_own and has(UPCOMING) and has(EVENT) and not has(either(LOOKS_BACK, r"\bevery\b|每"))
    looks_ahead = has(CHINESE_LOOKS_AHEAD) or (
        (is_chinese or has(LOOKS_AHEAD)) and not has(either(LOOKS_BACK, CHINESE_LOOKS_BACK))
    )
    if not (coming.is_sure or looks_ahead or has(either(MOVES, r"\b(?:booked|scheduled)\b"))):
        return False
    if has(EVENT):
        return not has(OF_OTHERS) or has(r"\b(?:my|our)\b")
    return is_own and has(SETTLED_ON) and (coming.is_sure or not has(PASTIME))
