"""Takes the earlier mails out of a reply, wherever its own words stand among them."""

import re

# The line that brings in a quotation. It may be wrapped once.
INTRODUCTION = (
    r"(?:(?:On|Am|Le|El|在) ?.{0,200}\n)?.{0,200}(?:wrote|schrieb|écrit|escribió|写道|寫道).{0,80}[:：][ ]*+\n"
)
QUOTATION = re.compile(rf"^(?:{INTRODUCTION}\s*?)?(?>(?:^>.*+\n?)+)", re.MULTILINE)
# Outlook, QQ Mail and Foxmail mark no lines. They put the earlier mail below, under its headers.
HISTORY = re.compile(
    r"""^(?: [ -]*+(?:Original[ ]Message|原始邮件|原始郵件|回复的原邮件)[ -]*+$
    | (?:[_-]{3,}+\s++)?(?:From|Von|De|发件人|寄件者)[ ]?[:：].*+\s++
      (?:Sent|Date|Gesendet|Envoyé|发送时间|日期|寄件日期)[ ]?[:：])""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
FORWARDED = re.compile(
    r"^[ -]*+(?:Forwarded message|Begin forwarded message|转发的?邮件)", re.MULTILINE | re.IGNORECASE
)


def strip_history(text: str) -> str:
    """A mail that the reply forwards stays, since it may be found nowhere else."""
    cut = forwarded.start() if (forwarded := FORWARDED.search(text)) else len(text)
    history = HISTORY.search(text, 0, cut)
    own = QUOTATION.sub("", text[: history.start()]) if history else QUOTATION.sub("", text[:cut]) + text[cut:]
    return text if own == text else re.sub(r"\n{3,}", "\n\n", own).strip()
