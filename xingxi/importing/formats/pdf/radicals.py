"""Radical characters, which PDF writers put for the ordinary characters that share their glyphs: ⻓ for 长."""

import unicodedata

KANGXI = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
# Normalisation leaves CJK Radicals Supplement alone. These are its equivalents from U+2E80, sixteen to a row.
SUPPLEMENT = (
    "⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣"
    "尢𡯂巳幺彑𫜹忄心扌攵\u2e9a旡日月歺母"
    "民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹"
    "纟罓罒㓁㓁𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹"
    "艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑"
    "钅長镸长门𨸏阝雨青韦页风飞食𩙿飠"
    "饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜"
    "龙龜亀龟"
)
ORDINARY = KANGXI | dict(enumerate(SUPPLEMENT, 0x2E80))


def without_radicals(text: str) -> str:
    return text.translate(ORDINARY)
