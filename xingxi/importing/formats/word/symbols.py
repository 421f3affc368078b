"""The characters of Word's Insert Symbol that carry meaning, which it stores by their place in a font."""

from string import ascii_lowercase, ascii_uppercase

SYMBOLS = {
    "Symbol": dict(zip(ascii_uppercase.encode(), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
    | dict(zip(ascii_lowercase.encode(), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
    | {code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"}
    | dict(zip(b"*-\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb2\xb3", "∗−′≤∞↔←↑→↓°±″≥", strict=True))
    | dict(zip(b"\xb4\xb7\xb8\xb9\xbb\xd2\xd3\xd4\xd6\xd7\xde\xe2\xe3\xe4\xe5", "×•÷≠≈®©™√⋅⇒®©™∑", strict=True)),
    "Wingdings": dict(zip(b"JLo\xa7\xa8\xdf\xe0\xe7\xe8\xfb\xfc\xfd\xfe", "☺☹☐▪☐←→←→✗✓☒☑", strict=True)),
    "Wingdings 2": dict(zip(b"OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True)),
}


def symbol(font: str, code: str) -> str | None:
    """Its code is in hexadecimal, with or without F000 added."""
    return SYMBOLS.get(font, {}).get(int(code or "0", 16) % 0xF000)


def read_in_font(font: str, text: str) -> str:
    """Return what a text shows in a font. In Symbol, an m is a μ."""
    table = SYMBOLS.get(font)
    return "".join(table.get(ord(each) % 0xF000, each) for each in text) if table else text
