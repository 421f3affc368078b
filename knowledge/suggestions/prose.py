"""Tells the words that a user speaks as themselves from code, pasted text, role-play and text to work on."""

import re

from knowledge.suggestions.grammar import either
from spaces.lib.sentences import split_sentences
from spaces.lib.spans import Span

# People seldom type more than this in one turn. Of a longer text, only a short first paragraph is taken as theirs.
TYPED = 1_200
TYPED_AT_WORK = 2_500  # A task can take a page to set.
OPENING = 300
BLANK = "\x00"
LEVEL = r"(?:\w*(?:error|exception|warning|warn|hint|fatal|panic|deprecat\w+)|info|debug|help)"
MACHINE_LINE = either(
    rf" ?\W{{0,3}}(?:\w+ (?=warn))?{LEVEL}(?:\[\w+\])?[:\]]",
    r" ?(?:npm|yarn|pnpm) (?:err|warn)|\W{0,2}\d\d(?:\d\d)?[-/:]\d\d[-/:]\d\d|\S+:\d+(?::\d+)?:? |[│┃|✖✗×❯⚠+]",
    r".*(?:[;{}]\s*$|\S {3,}\S|\b(?:errno|exit code|stack trace) \d)",
)
QUOTED = "(?m)" + either(
    r"(```|~~~|\"\"\")(?s:.*?)(?:\1|\Z)",  # fenced
    r"<([a-z][\w-]{0,40})(?: [^<>\n]{0,200})?>(?=\r?\n|[^<]*</)(?s:.*?)(?:</\2>|\Z)",  # between tags
    r"^(?:(?: {4}|\t)(?!\s*(?:[-*•] |\d{1,2}[.)、]\D))| {0,3}(?:>|#|//|\$ )).*",  # indented code, cited, or a comment
    rf"^{MACHINE_LINE}.*",
    r"(?<!\S)\"[^\"]{30,}\"|“[^“”]{16,}”|「[^「」]{16,}」",  # more than a name in quotation marks
    r"^.{60,}[a-z,]\r?\n[a-z].*",  # wrapped in mid-sentence by whatever it was copied from
)
REWORD = r"(?:translate|proofread|re-?write|rephrase|paraphrase|reword|summari[sz]e|polish)\b"
A_TEXT = r"(?:[\w'-]+ ){0,3}" + either(
    r"text|paragraph|passage|sentence|essay|e-?mail|letter|message|article|post|bio|draft|transcript|review",
    r"story|poem|lyrics|r[eé]sum[eé]|speech|grammar|spelling|english",
)
ASKING = r"(?:^|(?<=[.!?] ))(?:(?:hi|hey|ok|now|please|can you|could you|help me|i need you to),? )*"
# What follows one of these in a message is material.
HANDS_OVER = "(?m)" + either(
    rf"{ASKING}(?:{REWORD}|(?:edit|correct|fix|improve|check|shorten|reply to|respond to|write|draft) {A_TEXT}s?\b)",
    rf"\b(?:here(?:'s| is| are)|below is|following) {A_TEXT}s?\b",
    r"\b(?:wrote|writes|said|says|sent me|examples?|this) ?:(?<!remember this:)",
    r"^(?:dear \w|subject:|from:|(?:user|assistant|human|speaker \w+|q|a):|尊敬的|亲爱的)",
    r"\b(?:pretend|imagine|suppose|let's say|hypothetical|in character|role[ -]?play)",
    r"(?:翻译|润色|改写|校对|续写|仿写|总结)(?:一下|成|为|下面|以下|这|[:：])|译成|写一?[篇封首]",
    r"[说写]道?[:：]|例如[:：]|假装|假设|想象一下",
)
# In chat, these too hand over material or begin a role. To a coding agent, the person's own requirements follow.
HANDS_OVER_IN_CHAT = either(
    r"\b(?:the following|as follows) ?:|如下|(?:下面|以下)是",
    r"\b(?:act(?:ing)? (?:as|like)|you(?:'re| are| will be) (?:now|an?|my|going to)|play the (?:role|part))\b",
    r"扮演|你(?:现在|就)?是(?:一[个名位只]|我的)",
)
# The material comes before one of these.
POINTS_BACK = either(
    rf"\b{REWORD} (?:this|that|it|the above)\b(?![^.\n]*:)",
    r"(?:上面|以上|上述|这[段句])[^。\n]{0,12}(?:翻译|译成|润色|改写|英[语文]怎么说)",
    r"译成[^。:：\n]{1,6}\W*$",
)
# One of these holds for the rest of its conversation.
SETS_A_SCENE = either(
    r"\b(?:let'?s|we will|we'll|we are going to|want (?:you )?to) (?:do a )?(?:role[ -]?play|pretend|play a game)",
    r"\b(?:text[ -](?:based )?(?:adventure|game)|dungeon master|game master|(?:stay|remain) in character)",
    r"\b(?:i(?:'ll| will)|you(?:'ll| will)) play the |\bpretend (?:that )?(?:you|to be|i|we)\b",
    rf"\b{REWORD} (?:everything|whatever|all|each|every|anything)\b.{{0,30}}\bi (?:say|send|write|type)",
    r"\bact as (?:an?|my) (?:\w+ ){0,2}(?:translator|proofreader|interviewer)",
    r"角色扮演|[我你]来?扮?演(?![示讲出算练习奏唱员了过])|(?:接下来|之后|以后)我(?:说|发|输入)的.{0,12}(?:翻译|润色)",
)


def find_own_sentences(text: str, *, at_work: bool = False) -> list[Span]:
    """The sentences that are the user's own, in a lower-case text."""
    text = re.sub(QUOTED, lambda match: re.sub(".", BLANK, match[0]), text)
    if re.search(POINTS_BACK, text):
        return []
    if len(text) - text.count(BLANK) > (TYPED_AT_WORK if at_work else TYPED):
        text = text[: gap.start()] if (gap := re.search(r"\n\s*\n", text[:OPENING])) else ""
    handed_over = re.search(HANDS_OVER if at_work else f"{HANDS_OVER}|{HANDS_OVER_IN_CHAT}", text)
    limit = handed_over.start() if handed_over else len(text)
    return [(start, end) for start, end in split_sentences(text) if end <= limit and BLANK not in text[start:end]]
