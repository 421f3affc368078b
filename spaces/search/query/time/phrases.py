"""The phrases that name a past time, as patterns for lower-case text in simplified characters."""

from collections.abc import Callable
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from spaces.search.query.time.days import Days, unit_back
from spaces.search.query.time.readings import (
    Parts,
    a_few_ago,
    between,
    calendar,
    day_of_week,
    half_or_quarter,
    last_weekday,
    latest,
    latest_weekday,
    season,
    stepped,
    trailing,
    weekdays_ago,
)
from spaces.search.query.time.words import (
    CHINESE_BACK,
    CHINESE_DATE,
    CHINESE_DAY,
    CHINESE_THIRD,
    CHINESE_WEEK,
    CHINESE_WEEKDAY,
    CHINESE_YEAR,
    COUNT,
    DAY,
    FEW,
    FULL_WEEKDAY,
    MONTH,
    SEASON,
    SHORT_WEEKDAY,
    THIRD,
    UNIT,
    WEEKDAY,
    WHICH_YEAR,
    YEAR,
)

# What is to come, what recurs, what is counted from something else, and words that hold a time only by chance.
NOT_PAST = "|".join(
    [
        rf"\b(?:every|each|next|coming|following|upcoming) (?:other )?\w+(?: (?:on )?{FULL_WEEKDAY})?",
        rf"\b{FULL_WEEKDAY},? (?:of )?(?:next|every|each) week|\b{FULL_WEEKDAY} (?:morning|afternoon|evening|night)s",
        rf"\b(?:an?|any|by|until|till|black|good|cyber|first|second|third) (?:{FULL_WEEKDAY}|weekend)\b(?! ago)",
        rf"\b(?:{FULL_WEEKDAY}|weekend|night) (?:after|before(?! last)|of (?:the|each|every) (?:month|year))",
        r"\b(?:my|our|your|his|her|their) last (?:day|night|week|month|year)\b(?!['’]s)",
        r"\bspring (?:boot|framework|cloud)",
        rf"(?:每|隔|(?<![一以看查])下+)逢?一?个?(?:{CHINESE_WEEK}的?{CHINESE_WEEK}?[一二三四五六日天末1-7]?|月[初中底末]?)",
        r"[每明后]年的?(?:[\d一二三四五六七八九十]{1,2}月份?[初中底末]?|年?[初中底末]|[春夏秋冬][天季]|[上下]半年)",
        r"[之以提目此先当]前(?=[两几些天年晚日阵段一])|的前(?=[两几]天[^的])",
        r"如今|(?:马上|快到?)周末|[马晚早线加网]上(?=周|月|星期|礼拜)",
        r"[日版基成根样文脚]本(?=[周月])|周期|周年|月亮|月饼",
    ]
)


class Needs(Enum):
    """What the rest of a question must be like for a phrase to name a past time."""

    NOTHING = auto()
    PAST = auto()  # "On Monday" can also be a plan or a habit.
    NO_SUBJECT = auto()  # "Recently" is too vague to weigh against a subject.


class Form(NamedTuple):
    pattern: str
    read: Callable[[Parts, date], list[Days]]
    needs: Needs = Needs.NOTHING


# The more exact forms come first.
FORMS = [
    Form(rf"(?<!\d){YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)", calendar),
    Form(rf"{CHINESE_YEAR}{CHINESE_DATE}", calendar),
    Form(rf"\b{DAY} (?:of )?{MONTH}(?:,? ?{WHICH_YEAR})?", calendar),
    Form(rf"\b{MONTH} {DAY}(?:,? ?{WHICH_YEAR})?", calendar),
    Form(rf"(?:{THIRD})?\b{MONTH},? (?:of )?{WHICH_YEAR}", calendar),
    Form(rf"(?:{THIRD}|\b(?:in|during|since|this) |\b(?P<ended>last) ){MONTH}", calendar),
    Form(rf"\b{DAY} of (?P<back>last|this) (?P<unit>month)\b", stepped),
    Form(rf"{CHINESE_BACK}(?P<unit>月)的?(?:{CHINESE_DAY}|月?{CHINESE_THIRD})", stepped),
    # Parts of a year.
    Form(rf"\b{SEASON},? (?:of )?{WHICH_YEAR}", season),
    Form(rf"\b(?P<ended>last|this past) {SEASON}", season),
    Form(rf"{CHINESE_YEAR}(?P<season>[春夏秋冬])(?:[天季]|(?![节运令]))", season),
    Form(rf"\b(?P<ordinal>first|second) (?P<half>half) of (?:{WHICH_YEAR}|the year)", half_or_quarter),
    Form(rf"\b(?P<ordinal>first|second|third|fourth) quarter of (?:{WHICH_YEAR}|the year)", half_or_quarter),
    Form(rf"\bq(?P<ordinal>[1-4]) (?:of )?{WHICH_YEAR}", half_or_quarter),
    Form(rf"(?:{CHINESE_YEAR})?(?P<ordinal>[上下])(?P<half>半)年", half_or_quarter, Needs.PAST),
    Form(rf"(?:{CHINESE_YEAR}第?|第)(?P<ordinal>[一二三四1-4])季度", half_or_quarter),
    Form(rf"{THIRD}{WHICH_YEAR}", calendar),
    Form(rf"{CHINESE_YEAR}年?{CHINESE_THIRD}", calendar),
    Form(rf"{THIRD}(?P<back>last|this) (?P<unit>month)\b", stepped),
    # Days of a named week.
    Form(rf"\b{WEEKDAY},? (?:of )?(?P<back>last|this) week\b", day_of_week),
    Form(rf"\b(?P<back>last|this) week,? (?:on )?{WEEKDAY}\b", day_of_week),
    Form(rf"{CHINESE_BACK}{CHINESE_WEEK}(?:的?{CHINESE_WEEK})?{CHINESE_WEEKDAY}", day_of_week),
    Form(rf"{CHINESE_BACK}{CHINESE_WEEK}的?(?P<unit>周末)", stepped),
    Form(rf"{COUNT} {WEEKDAY}s ago", weekdays_ago),
    Form(rf"\b{WEEKDAY} before last\b", weekdays_ago),
    Form(rf"\b(?:last|(?:this )?past|previous) {SHORT_WEEKDAY}(?! of)", last_weekday),
    # Counted back from today.
    Form(rf"\b{UNIT} (?P<back>before) (?:last|yesterday)\b", stepped),
    Form(r"\b(?:this )?past weekend\b", lambda _parts, today: [unit_back("weekend", 1, today)]),
    Form(rf"(?:\bpast |\blast |最近|过去的?|这|近)(?P<few>{FEW}|些) ?个?{UNIT}s?", trailing),
    Form(rf"(?:\bpast |最近|过去的?)(?:{COUNT} ?)?个?{UNIT}s?", trailing),
    Form(rf"(?:\blast |这(?!一)|(?<![将接])近){COUNT} ?个?{UNIT}s?", trailing),
    Form(r"(?:最近|过去的?|这|近)半年", between(183, 0)),
    Form(r"(?:最近|过去的?|这|近)半个?月", between(15, 0)),
    Form(r"半年[以之]?前|\bhalf a year ago", between(215, 150)),
    Form(r"(?:半个?月|十[几多来]天)[以之]?前|\ba fortnight ago", between(20, 10)),
    Form(rf"{FEW} ?个?{UNIT}s?(?: ago| back\b|[以之]?前)", a_few_ago),
    Form(rf"前[两几些]个?{UNIT}(?!子)", a_few_ago),
    Form(r"\bthe other (?:day|night|evening|morning)\b", between(10, 1)),
    Form(r"前一?阵子?|前一?段(?:时间|日子)|前些(?:日子|时候)|前不久|不久前|\ba while (?:ago|back)", between(60, 1)),
    Form(rf"{COUNT} ?个?{UNIT}s?(?: ago| back\b|[以之]?前)", stepped),
    Form(r"\b(?P<back>last) (?=night\b)(?!night of)", stepped),
    Form(r"\b(?P<back>this) (?=morning|afternoon|evening)", stepped),
    Form(r"(?:\bthis |(?:这|本)个?)(?P<unit>weekend\b|周末)", latest, Needs.PAST),
    Form(r"\b(?P<back>last|this) (?P<unit>day|week|weekend|month|quarter|year)\b(?! of)", stepped),
    Form(rf"(?!(?:这|本)个?周末){CHINESE_BACK}(?P<unit>周末|周|星期|礼拜|月|季度)", stepped),
    Form(CHINESE_DATE, calendar),
    Form(r"(?P<back>大前|[今去前])(?P<unit>年)", stepped),
    Form(r"(?P<back>大前|[今昨前])(?:[天日]|儿个?|(?=[早晨晚夜]))", stepped),
    Form(r"\b(?P<back>today|yesterday)\b", stepped),
    Form(rf"(?:\b(?:in|during|since|of) |(?<!\d)(?=\d{{4}} ?年)){YEAR}(?: ?年)?", calendar),
    # With no word to say which one.
    Form(r"\b(?P<back>tonight)\b", stepped, Needs.PAST),
    Form(rf"\b(?:this )?{WEEKDAY}\b", latest_weekday, Needs.PAST),
    Form(rf"(?<![\d一两二三四五六七八九十几个上这本]){CHINESE_WEEK}{CHINESE_WEEKDAY}", latest_weekday, Needs.PAST),
    Form(r"(?:\b(?:over|on|at|during) the |(?=周末))(?P<unit>weekend\b|周末)", latest, Needs.PAST),
    Form(rf"{THIRD}the (?P<unit>month|year)\b", latest, Needs.PAST),
    Form(rf"(?P<unit>[月年])(?<![\d一两二三四五六七八九十几个][月年]){CHINESE_THIRD}", latest, Needs.PAST),
    Form(rf"\b(?:this|(?:in|over|during) the) {SEASON}", season, Needs.PAST),
    Form(r"这个(?P<season>[春夏秋冬])[天季]", season, Needs.PAST),
    Form(r"\b(?:just now|earlier|a moment ago)\b|刚才|刚刚", between(1, 0), Needs.NO_SUBJECT),
    Form(r"\b(?:recently|lately)\b|最近|近来|近期|这阵子|这段时间", between(30, 0), Needs.NO_SUBJECT),
]
# Every form holds one of these, so most questions need no further look.
CUE = (
    r"[天日周月年季晚夜早晨昨今阵近刚]|星期|礼拜|时[间候]|不久|(?:19|20)\d\d|day|night|week|month|year"
    r"|\b(?:last|past|previous|this [maeq]|ago|while|just now|earlier|recently|lately|spring|summer|autumn|fall|winter"
    r"|the other|quarter|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
)
