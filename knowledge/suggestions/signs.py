"""How developers state what lasts. They seldom announce a rule, so a sentence is weighed by all the signs in it.

Patterns are for lower-case text in simplified characters, in which inline code is a run of underscores.
"""

import re
from typing import NamedTuple

from knowledge.models import Memory
from knowledge.suggestions.grammar import either

# Points. A hint is proposed only if it is said again in another session, or reverses a memory.
HINT = 2
ENOUGH = 3
VETO = -9


class Sign(NamedTuple):
    points: int
    pattern: str
    kind: str = Memory.Kind.RULE


DECISION = Memory.Kind.DECISION
FACT = Memory.Kind.CONCEPT

CLAUSE = r"(?:^|[,;:] |[—–] ?| - |\b(?:and|but|so|please|just) )"
DO_NOT = r"(?:do ?n[o']?t|never)"
PRACTISE = either(
    r"use|prefer|keep|put|write|name|call|run|deploy|support|follow|store|commit|push|merge|test|allow|pin|log|mock",
    r"format|lint|indent|import|install|build|ship|release|squash|rebase|target|require|manage|handle|avoid",
)
REPLACE = r"(?:scrap|ditch|drop|forget(?: about)?|no more|stop using|away from|no longer use)"
NOT_ASKED = r"(?<!if )(?<!when )(?<!what )(?<!do )(?<!can )(?<!should )"
PLACE = r"(?:repo|repository|project|codebase|team|app|code)"
NO_THING = (
    r"(?!(?:no|problem|idea|thanks|change|error|luck|way|true|really|quite|sure|good|work\w*|found|such|\w+ed)\b)"
)
PAST = r"(?!\w+ed\b|been\b|had\b|have\b|seen\b|got\b|mind\b|\w+[^su\W]s\b)"

ENGLISH = [
    # What is done here.
    Sign(3, rf"{NOT_ASKED}\bwe (?:only |always |never |{DO_NOT} |no longer )?{PRACTISE} "),
    Sign(3, rf"(?:{CLAUSE}|\b(?:should|must|will|to|you) )(?:always|never) {PAST}\w+"),
    Sign(3, r"\b(?:standardi[sz]e|by convention|convention is|as a rule|source of truth|from now on|going forward)\b"),
    Sign(3, rf"{CLAUSE}(?:use|prefer|run|write) [^.;]{{1,60}}?[ ,](?:not|never|instead of|rather than|over) \S"),
    Sign(3, rf"(?:{DO_NOT}|stop|quit|avoid) us(?:e|ing) \S|\bstop (?!it\b|the\b)\w+ing\b"),
    Sign(3, r"\b(?:answer|reply|respond|talk|speak|comments?|commit messages?)\b.{0,20}\bin (?:english|chinese)\b"),
    Sign(3, r"^not [\w./@-]+(?: [\w./@-]+)?[,.;] ?(?:use|we|it's)\b"),
    Sign(2, rf"{CLAUSE}(?:only )?(?:use|prefer|stick (?:to|with)) (?!it\b|th(?:at|is|e same)\b)\S"),
    Sign(
        2, rf"{CLAUSE}(?:{DO_NOT}|avoid|no need to) (?!know|think|see|understand|worry|get|have|care|mind|remember)\w"
    ),
    Sign(
        2,
        r"\b(?:should|must|ought to)(?:n't| not| only| all)? (?!have\b|i\b|we\b|work\b|be (?:fine|ok|able|good|done))",
    ),
    Sign(2, rf"^(?:no[,.] )?not? {NO_THING}[\w./@-]+(?: {NO_THING}[\w-]+)?(?:\W*$|,| in | please)"),
    Sign(3, rf"\b(?:i|we) {DO_NOT} (?:ever )?(?:want|like) (?!to\b|me\b)|\bi (?:hate|prefer) (?!to\b)"),
    Sign(3, r"\b(?:ask|ping|check with|consult) me (?:first|before|with|if|when)\b|^to avoid \w+.{0,40} \w+ \S"),
    Sign(2, rf"\b(?:i|we) {DO_NOT} (?:want|do|need)\b|\byou {DO_NOT} need to\b|\bnot allowed\b|\boff[ -]limits\b"),
    Sign(2, r"\b(?:go(?:es)?|belongs?) (?:in|into|under|through|next to) \S|\bremember to\b|\bmake sure\b"),
    # What was decided.
    Sign(
        3,
        r"\b(?:(?:we|i)(?:'ve| have)? (?:decided|agreed|settled)|(?:we're|we are|i'm) (?:going|sticking) with)\b",
        DECISION,
    ),
    Sign(3, r"\bwe(?:'ve| have|'re| are)? (?:switch|mov|migrat)(?:ed|ing) (?:\w+ ){0,3}(?:to|from|off)\b", DECISION),
    Sign(
        3,
        r"\bwe(?: won't| will not| aren't|(?: are|'re) not)(?: going to| ever)? (?!be able|sure|there|done)\w",
        DECISION,
    ),
    Sign(
        2,
        r"\blet'?s (?:just )?(?:go with|stick|use|keep|limit|cap|call|name|default|treat|not)\b|\bwe'll use\b",
        DECISION,
    ),
    Sign(
        2, rf"{CLAUSE}{REPLACE} \S|\b(?:is|are) (?:deprecated|frozen|banned)\b|\bswitch(?:ed)? (?:back )?to\b", DECISION
    ),
    Sign(2, r"\bwe (?:do )?want\b|\bout of scope\b|\bthe (?:decision|answer|plan) is\b", DECISION),
    # What is so.
    Sign(3, r"^our [\w -]{2,40} (?:(?:lives?|runs?|listens?) (?:in|on|at)|uses?|is (?:at|on|in|called)) \S", FACT),
    Sign(
        2,
        r"\b(?:(?:lives?|listens?|is hosted|is kept|are kept|is stored|are stored) (?:in|on|at)|is now|are now) \S",
        FACT,
    ),
    Sign(2, r"\b(?:is|are) (?:auto-?)?generated\b|\b(?:you|we) (?:already )?have a (?:local|shared|helper)\b", FACT),
]
ENGLISH_EMPHASIS = [
    Sign(2, r"\b(?:i (?:already |just )?(?:told you|said)|how many times|as i said|you keep|once again|as always)\b"),
    Sign(1, r"^(?:no|nope|wrong|again|remember|important|note|fyi)\b[,.:!— -]"),
    Sign(
        1,
        rf"\b(?:all|every|each|any|ever|anywhere|everywhere|elsewhere|whenever|anymore|by default"
        rf"|in (?:this|our|my) {PLACE})\b",
    ),
    Sign(
        1, r"\binstead\b|\brather than\b|, not \w|\bhere\W*$|\bby hand\b|\bdirectly\b|\b(?:unless|without) (?:i |ask)"
    ),
    Sign(1, r"^(?:when|if) (?:i|you|\w+ing)\b|\b(?:separate|independent|consistent)(?:ly)?\b"),
    Sign(1, r"^use (?:\S+ ){0,2}\S+$|\bbefore (?:you )?(?:commit|push|merg|releas|deploy)"),
    Sign(-1, r"^(?:\S+ ){0,3}(?:it|that|this|these|those|them)\b(?! (?:repo|project|codebase))"),
    Sign(
        -1, r"\b(?:still|but it|currently|line \d+|the above|like (?:this|that)|the (?:other|same|last|first|second))\b"
    ),
    Sign(-2, r"\b(?:maybe|perhaps|probably|presumably|might|i think|i guess|i bet|seems?|not sure|suppose|wonder)\b"),
    Sign(VETO, r"\b(?:for now|yet|this time|right now|today|tonight|tomorrow|at the moment|just once|temporarily)\b"),
    Sign(
        VETO,
        rf"{DO_NOT} (?:change|edit|write|touch|do|make|implement|modify) (?:any ?\w+|it|that)\W*(?:$|just)",
    ),
    Sign(
        VETO,
        r"^(?:why|what|how|where|when did|which|who|is|are|does|do (?:we|you|i)|did|can|could|should (?:i|we)|would)\b",
    ),
]

WITHIN = r"[^，,。；;]"
FORBID = r"(?:不要|(?<![特区分告级类识差性])别|不许|不准|不能再|不得|禁止|严禁|不应该)"
CHINESE = [
    Sign(3, r"统一(?:使?用|放|写|叫|采用|走|改成|由)|一律|(?:规范|约定|惯例|原则)是|以.{1,20}为准|是(?:标准|基准)"),
    Sign(3, r"(?:以后|今后|每次|永远|始终|任何时候).{0,12}(?:都|要|必须|记得|别|用)"),
    Sign(
        3, rf"{FORBID}再?(?:使?用|加|写|引入|手动|直接|随便|擅自)|不(?:再|需要|用)再?使?用|我(?:不需要|不想要|不喜欢)"
    ),
    Sign(3, r"(?:我们|咱们|项目|仓库|团队)(?:这里|这边|里|中)?(?:都|只|不|一直|是)?使?用(?!户|例|了|到)|我使?用的 ?是"),
    Sign(3, rf"用{WITHIN}{{1,30}}[，,]? ?(?:而不是|不要|别用|不用)|不是{WITHIN}{{1,20}}[，,] ?(?:是|要)用"),
    Sign(
        3, r"用[中英]文(?:来|给我|和我|跟我)?(?:回[答复]|交流|沟通|对话|说|写)|(?:注释|提交信息|文档).{0,6}用[中英]文"
    ),
    Sign(2, rf"{FORBID}(?!了|急|担心)\S|(?:你|我们)不再?需要|不希望"),
    Sign(2, r"必须|务必|记得|别忘[了记]|(?:你|我们)应该|你只能|要使?用|(?:都|一定)要|(?:都|要)放[在到]|用[中英]文"),
    Sign(3, r"(?:决定|说好|定了|敲定).{0,6}[用不改]|改用|弃用|不再(?:支持|维护)", DECISION),
    Sign(2, r"放弃|不用.{1,20}了|换成|迁(?:移)?到", DECISION),
    Sign(2, r"是(?:自动)?生成的|(?:部署|运行|跑)在|(?:端口|地址|目录|分支)(?:现在)?是", FACT),
]
CHINESE_EMPHASIS = [
    Sign(2, r"说[过了].{0,4}[次遍]|我说过|[都早]说了|再说一[次遍]|怎么又|你又|你总是"),
    Sign(1, r"^(?:不对|不是|错了|不[，,])|注意|记住"),
    Sign(1, r"所有|任何|全部|每个|都|默认|(?:提交|发布|合并)之?前"),
    Sign(1, r"而不?是|我的.{0,12}(?:代码|文件|配置)"),
    Sign(-1, r"^.{0,6}(?:这个|那个|这样|那样|它)|上面|刚才|导致|报错"),
    Sign(-2, r"可能|也许|好像|似乎|我觉得|我感觉|我猜"),
    Sign(
        VETO,
        rf"(?:先|暂时|现在|这次|目前|今天|暂且){WITHIN}{{0,2}}(?:不|别)|[吗呢么]\W*$|为什么|是不是|要不要|怎么(?!又)",
    ),
]
# What needs the turns around it to be understood.
POINTS_AT_CONTEXT = re.compile(
    r"\b(?:it|that|this|these|those|them|there)\b(?! (?:repo|project|codebase))|\bthe (?:other|same|last|above)\b"
    r"|这个(?!项目|仓库)|那个|这样|那样|它|上面|刚才|上次"
)


def has_sign(clause: str) -> bool:
    return any(re.search(sign.pattern, clause) for sign in CHINESE)


class Score(NamedTuple):
    points: int
    kind: str


def weigh(sentence: str, *, is_chinese: bool) -> Score:
    """The strongest sign counts in full. A second adds a point, and emphasis and doubt add their own."""
    signs = [*CHINESE, *ENGLISH] if is_chinese else ENGLISH
    found = [sign for sign in signs if re.search(sign.pattern, sentence)]
    if not found:
        return Score(0, "")
    best = max(found, key=lambda sign: sign.points)
    emphasis = CHINESE_EMPHASIS if is_chinese else ENGLISH_EMPHASIS
    extra = sum(sign.points for sign in emphasis if re.search(sign.pattern, sentence))
    return Score(best.points + (len(found) > 1) + extra, best.kind)
