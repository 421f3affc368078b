"""The number of a list's item in each style, such as "lowerLetter" or "upperRoman". The names are Word's."""

import re
from string import ascii_lowercase

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
ROMAN |= {"iv": 4, "i": 1}
CHINESE = "零一二三四五六七八九"
CHINESE_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting", "ideographDigital")
SERIES = {"decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "ideographTraditional": "甲乙丙丁戊己庚辛壬癸"}


def format_ordinal(number: int, style: str) -> str:
    if style.endswith(("Letter", "Roman")) and 0 < number < 1000:
        turns, index = divmod(number - 1, len(ascii_lowercase))
        text = ascii_lowercase[index] * (turns + 1) if style.endswith("Letter") else _to_roman(number)
        return text.upper() if style.startswith("upper") else text
    if style.startswith(CHINESE_FORMATS) and 0 < number < 1000:
        return _to_chinese(number)
    series = SERIES.get(style.removesuffix("Chinese"), "")
    if 0 < number <= len(series):
        return series[number - 1]
    return {"none": "", "decimalZero": f"{number:02}"}.get(style, str(number))


def _to_roman(number: int) -> str:
    text = ""
    for letters, value in ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text


def _to_chinese(number: int) -> str:
    places = zip(f"{number:03}", ("百", "十", ""), strict=True)
    text = "".join(CHINESE[int(digit)] + (unit if digit != "0" else "") for digit, unit in places)
    return re.sub("^一十", "十", text.strip("零"))
