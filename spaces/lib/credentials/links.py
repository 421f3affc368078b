"""What can stand between a label and its value, in code, English and Chinese."""

import re
from collections.abc import Iterator
from enum import Enum, auto


class Link(Enum):
    SETTING = auto()  # name=value, --name value, <name>value
    FIELD = auto()  # name: value, name = value
    SENTENCE = auto()  # the name is value
    TOWARDS = auto()  # name to value
    BESIDE = auto()  # name value


# What closes a label that is quoted or emphasised, and a remark in brackets.
CLOSE = r"""(?:\\?["'`]\]?|\*\*|__)?(?: ?[(（][^()（）\n]{1,30}[)）])?"""
# Up to a value that may be on the next line, and in a fence.
ALONE_ON_ITS_LINE = r"(?=\S{1,200}[ \t\r]{0,4}(?:\n|\Z))(?!\S{1,200}[:=])"
NEXT_LINE = rf"\r?\n[\s>]{{0,8}}(?:```[a-z]{{0,10}}\r?\n)?{ALONE_ON_ITS_LINE}"
GAP = rf"(?:\*\*(?=\s))?[ \t　]{{0,40}}(?:{NEXT_LINE})?"
OF_WHAT = r"(?: (?:for|to|of|on|at|in|from|(?:that )?(?:i|we|you))(?: [^\s,;:]{1,60}(?<![.!?])){1,7}?)?"
IS = (
    r"(?:(?:'s| is| was| are| will be| should be| has been| got)"
    r"(?: (?:now|still|just|currently|actually|always|simply))?"
    r"(?: (?:set|reset|changed|updated) to)?| (?:set|reset|changed|updated) to| becomes| remains)"
)
# A mail's lines are wrapped at any space of a sentence, and may be quoted.
WRAPPED = f"{OF_WHAT}(?:{IS}| [-–—]) ".replace(" ", r"(?: ?\r?\n[> ]{0,8}+| )")
CHINESE_IS = (
    r"(?:已经|已經|已|就|还|還|也|都|被|我|先|现在|現在|目前|默认|暂时|统一|应该|好像|依然|仍然|一直|重新){0,3}"
    r"(?:是|为|為|用|(?:修改|更改|更换|更新|重置|重设|设置|设定|設定|初始化|改|换|換|设|設|变|變)(?:成|为|為|到|的是)?)了?"
)
LINKS = [
    (link, re.compile(pattern))
    for link, pattern in [
        (Link.SETTING, rf"{CLOSE}=(?![=> ])"),
        (Link.SETTING, r">(?=[^<\n]{1,200}</)"),  # XML
        (Link.SETTING, r"""["']?\s{1,20}value(?:: |=)"""),  # a name and a value, as two fields
        (Link.FIELD, r""": ?[a-z]{3,10}(?: \| none)? = (?=["'])"""),  # with a type
        (Link.FIELD, rf"{CLOSE}[ \t]{{0,20}}(?::=|=>|(?<!\) )->|→|[=＝](?!=)|::(?= )|:(?!:)|：){GAP}"),
        (Link.FIELD, r"""\((?=["'][^\n"']{1,200}["']\))"""),  # a setter
        (Link.FIELD, r"""(?<=_password)["'], ?(?=["'][^\n"']{1,200}["'] ?\))"""),  # PHP's define()
        (Link.SENTENCE, rf"{CLOSE} ?{CHINESE_IS}[:：]?{GAP}"),
        (Link.SENTENCE, rf"{CLOSE}{OF_WHAT}(?:{IS}(?::|(?=\s))|:){GAP}"),
        (Link.BESIDE, CLOSE + WRAPPED),
        (Link.BESIDE, rf"{CLOSE}[为是见如][一-鿿]{{1,10}}[:：]{GAP}"),  # after what it is made of, or where it is
        (Link.TOWARDS, rf"{CLOSE}{OF_WHAT} (?:to|as):? {GAP}"),
        (Link.BESIDE, rf"{CLOSE}[ \t#]{{0,20}}{NEXT_LINE}"),  # under a heading
        (Link.BESIDE, rf"{CLOSE}(?:[ \t]{{0,20}}[|–—-][ \t]{{1,20}}|[ \t　]{{1,20}}|(?<=[^\0-~]))"),
    ]
]
FLAG_GAP = re.compile(r"""[ \t]{1,20}|["'], ?(?=["'])""")


def links_at(lowered: str, position: int, *, is_flag: bool) -> Iterator[tuple[Link, int]]:
    """The ways in which a label could be tied to a value, and where the value would start."""
    if is_flag and (gap := FLAG_GAP.match(lowered, position)):
        yield Link.SETTING, gap.end()
    for link, pattern in LINKS:
        if match := pattern.match(lowered, position):
            yield link, match.end()
