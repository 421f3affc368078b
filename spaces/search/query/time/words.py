"""The words that phrases of time are made of, as tables and as parts of patterns."""


def _numbered(*names: str) -> dict[str, int]:
    """Each name with the position of the string that has it."""
    return {name: position for position, group in enumerate(names) for name in group.split()}


def _one_of(names: dict[str, int] | dict[str, str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


MONTHS = _numbered("", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = _numbered("mon 一 1", "tue 二 2", "wed 三 3", "thu 四 4", "fri 五 5", "sat 六 6", "sun 日 天 7")
SEASONS = _numbered("spring 春", "summer 夏", "autumn fall 秋", "winter 冬")
THIRDS = _numbered("early beginning start 初 上旬", "mid middle 中 中旬", "late end 底 末 下旬")
ORDINALS = _numbered("first 1 一 上", "second 2 二 下", "third 3 三", "fourth 4 四")
STEPS_BACK = _numbered(
    "this today tonight 这 本 今", "last previous yesterday 上 去 昨", "before 上上 前", "上上上 大前"
)
NUMBERS = _numbered(
    "zero", "one a an", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"
)
UNITS = {
    **dict.fromkeys(["day", "night", "天", "日"], "day"),
    **dict.fromkeys(["week", "周", "星期", "礼拜"], "week"),
    **dict.fromkeys(["weekend", "周末"], "weekend"),
    **dict.fromkeys(["month", "月"], "month"),
    **dict.fromkeys(["quarter", "季度"], "quarter"),
    **dict.fromkeys(["year", "年"], "year"),
}
UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 31, "quarter": 92, "year": 366}
# The most that "a few" can be.
FEW_DAYS = 7
FEW_OTHERS = 5

MONTH = r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"  # noqa: E501
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
COUNT = rf"(?P<count>\d{{1,3}}|\b(?:{_one_of(NUMBERS)})\b|[一二两三四五六七八九十]{{1,3}})"
FEW = r"(?:\b(?:a )?(?:few|couple(?: of)?)|\bseveral|\bsome|好?几|一两|两三|三四|三五|四五)"
UNIT = rf"(?P<unit>{_one_of(UNITS)})"
FULL_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
WEEKDAY = rf"(?P<weekday>{FULL_WEEKDAY})"
# Without a word such as "last" before them, "sat" and "sun" are no days.
SHORT_WEEKDAY = rf"(?P<weekday>{FULL_WEEKDAY}|mon|tues?|weds?|thu|thurs?|fri|sat|sun)\b"
SEASON = r"(?P<season>spring|summer|autumn|fall|winter)\b"
THIRD = r"\b(?P<third>early|mid|middle|late|beginning|start|end)(?: of| in)?[ -]"
WHICH_YEAR = rf"(?:{YEAR}|(?P<back>last|this) year\b)"
CHINESE_WEEK = "(?:周|星期|礼拜)"
# In 这周一直 and 上周天气, the next character begins another word.
CHINESE_WEEKDAY = (
    r"(?P<weekday>一(?![直共起些般定样点切]|下(?!午))|[二三四五六]|日(?![报志程记常期本])|天(?![气天])|[1-7](?![\d月号]))"
    "(?![次个十百])"
)
CHINESE_BACK = "(?P<back>上{1,3}|这|本)一?个?"
CHINESE_YEAR = rf"(?:(?<!\d){YEAR} ?|(?P<back>大前|[今去前]))年的? ?"
CHINESE_DAY = r"(?P<day>\d\d?|[一二三四五六七八九十]{1,3}) ?[日号]"
CHINESE_MONTH = r"(?P<month>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?"
CHINESE_THIRD = "(?P<third>[上中下]旬|初(?![中级步始])|底(?![层下])|末|中(?![国文秋午学心了]))"
CHINESE_DATE = rf"{CHINESE_MONTH}(?: ?{CHINESE_DAY}|{CHINESE_THIRD})?"
