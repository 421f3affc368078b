"""Words that take something earlier for granted: that it was otherwise, or that it has been said before."""

from knowledge.suggestions.grammar import either

_CLAUSE = r"(?:^|[,;:.] |[—–] ?|\b(?:and|but|so|ok|also) )"
_IN_CLAUSE = r"[^，,。；;]"
_ALTERED = either(
    r"switched|moved|migrated|upgraded|downgraded|changed|bumped|raised|lowered|increased|reduced|extended|relaxed",
    r"shortened|replaced|swapped|dropped|ditched|scrapped|retired|abandoned|ported|consolidated|reversed|lifted",
)
_SOMEONE = r"(?:we|they|(?!you |i |it |that |this |nothing |what )[a-z]+(?: team)?)(?:'ve| have| has)?"
_FINAL = r"(?= ?(?:[,;.!—]|$|so\b|btw\b|instead\b))"
# People drop a tool, and a queue drops jobs.
DROPPING = r"(?:^|(?<=[,;:.] )|(?<=we're )|(?<=we are )|(?<=i'm )|(?<=team is )|(?<=and )|(?<=so ))dropping\b"
REMOVED = r"\bwe(?:'ve| have)? (?:just |finally )?" + either(
    r"(?:killed|removed|retired|abandoned|sunset|decommissioned|shut down|gave up(?: on)?)\b",
    r"(?:ripped|took|pulled|threw|phased) out\b",
)
WAIVES = either(
    r"\b(?:you do ?n[o']?t (?:have|need)|no need) to (?:keep|ask|check with|.{1,60} any ?more)\b",
    r"\b(?:scrap|forget|lift)\w* (?:the|that|my) .{0,30}(?:rule|ban)\b",
    r"不[用必](?:再|每次)",
)

CHANGED = either(
    rf"{_CLAUSE}(?:{_SOMEONE} )?(?:(?:just|now|already|have|finally|really) ){{0,2}}{_ALTERED} \w",
    rf"\b(?:got|has been|have been|all) {_ALTERED}\b|\bwe(?:'re| are) (?:switch|mov|migrat|dropp|ditch|scrapp)ing\b",
    rf"\b(?:is|are) (?:gone|dead|out|history|retired|deprecated|scrapped|cancell?ed){_FINAL}|\bwas a mistake\b",
    r"\b(?:is|are) (?:decommissioned|discontinued)\b|\b(?:does|do) ?n[o']?t (?:exist|apply) any ?more\b",
    r"\b(?:i was wrong|i take (?:it|that) back)\b",
    WAIVES,
    r"^[^把]*(?:[降提调][低高]?|[上下]调|提升|缩短|延长)[到至为] ?\d",
    r"\b(?:migration|move|switch|cutover|upgrade)(?: to \S+)? is (?:done|finished|complete)|\bfinished (?:the )?m[oi]",
    r"\b(?:after all|these days|nowadays|for good|no longer|changed? (?:my mind|of plans?)|second thoughts?)\b",
    r"\b(?:we|you)(?:'re| are)? (?:do ?n[o']?t|not) .{1,60}\bany ?more\b|\bno more \w|\bleft the (?:team|company)\b",
    rf"\b(?:we(?:'re| are)? (?!need|have|can|should|get|see)\w+|you can|go(?:es)? (?:to|in|through)|runs? on|lives? in)"
    rf"\b[^,;]{{0,40}} now{_FINAL}",
    rf"\b(?:is|are) (?:(?:on|in|at|under|behind|called) [^,;]{{1,40}}|\w+days|\d\S*(?: \w+)?) now{_FINAL}",
    rf"{REMOVED}|\bwe(?:'ve| have)? (?:just )?(?:renamed|got rid)\b",
    r"\b(?:fine|ok|okay|allowed|required|mandatory|optional|banned) now\b|\bnow,? not \w",
    r"\b(?:is|are|we're(?: going)?|we went) back (?:on|to|in) \S",
    rf"{_CLAUSE}(?:switch|migrat)ing (?:over |back )?to \w",
    rf"(?<![你没])(?:[换改迁切搬挪升降提调转涨缩]|放宽|延长|迁移|升级)[成到为用回]{_IN_CLAUSE}{{1,30}}了",
    rf"(?:已经|全面|全部|整体|我们|咱们?|公司|团队)都?[换切迁]{_IN_CLAUSE}{{1,20}}了",
    r"不再?(?:用|要|管|续|维护|支持|兼容|做|限制)了|(?:下线|停用|废弃|弃用|作废|离职|转岗)了|改用|[改换]回|改主意|现在(?:归|可以|都?[用走])",
    rf"弃了|改走|(?:放宽|放开|收紧)[到了]|(?:限制|上限|规矩|规定|那条){_IN_CLAUSE}{{0,4}}(?:取消|去掉|不算|作废|不要了)|全部?都?[升换迁切]\S+了",
)
# What holds from now on may be new, or may replace something.
HENCEFORTH = either(
    r"\b(?:from (?:now|here|today|this \w+) on|going (?:forward|fwd)|(?:starting|as of) (?:today|now))\b",
    rf"\b(?:from (?:now|today|here)|new (?:normal|default|standard)){_FINAL}",
    r"\b(?:we|team)(?:'ve| have)? (?:decided|settled on|agreed)\b|\bgoing with\b|\bnew (?:rule|policy)\b",
    r"(?:^|[，,。 ]|[^了完成好击录])(?:以后|今后|往后)|从(?:今天|现在|这个?版本?)(?:起|开始)|(?:^|[，, ])定了|决定",
    r"这么定|拍板|长期的(?![一-鿿])|新(?:制度|规定|规矩|政策)",
)
# A duty for every case of something stands beside the rules that there are.
EVERY_CASE = either(
    r"\b(?:always|every|each|any|whenever|also|too|as well)\b",
    r"都[要得加配带放]|每[^天周月年]|只要|凡是|必须|也要|同步|顺带",
)
SAID_BEFORE = either(
    r"\b(?:told you|i(?:'ve)? (?:already |just )?said|how many times|(?:third|3rd) time|you keep \w+ing)\b",
    rf"^(?:ugh\W.{{1,40}})?\bagain\b|\bagain ?\?|\b(?:you|is|are)\b[^,;]*\bagain{_FINAL}",
    r"\byou (?:didn't|forgot|were supposed)\b|\b(?:been over this|(?:like|as) i (?:asked|said)|we talked about)\b",
    r"[说讲](?:过|了)|多少[次遍]|再说一[次遍]|(?:你|怎么|咋)又|又(?:是|直接|在|用|写)|谁让你|强调过|[说讲提]几[次遍]|老规矩",
)
# It calls the agent to account for what it has done.
REPROACH = either(
    SAID_BEFORE,
    r"\b(?:why (?:did|are|would|have) you|did you (?:just|really|seriously)|who (?:told|asked|said) you|seriously)\b",
    r"^(?:\w+,? )?you (?:just |\w+ed |put |wrote |ran |left |made )|\bwhy(?:'s| is| are) there\b|\bdoing (?:here|in)\b",
    r"你[^，。]{0,20}(?:干嘛|干啥|做什么|了?[吗？?])|(?:怎么|咋)(?:还|直接|变|多了|没)|哪来的|几个意思",
)
