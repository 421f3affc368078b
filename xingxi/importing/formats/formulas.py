"""A web page's formulas, as TeX. What draws them is a picture, a script or a heap of placed letters."""

import re

from bs4 import BeautifulSoup, Tag

# MediaWiki, KaTeX and MathJax put a formula's markup beside its drawing, in one of these.
WRAPPERS = ".mwe-math-element, .katex, mjx-container"
DISPLAY = re.compile(r"\A\{\\displaystyle (.*)\}\Z")
FORMS = {
    "mfrac": r"\frac{%s}{%s}",
    "msqrt": r"\sqrt{%s}",
    "mroot": "{%s}^{1/{%s}}",
    "mfenced": "(%s)",
    "mtable": r"\begin{matrix} %s \end{matrix}",
    **dict.fromkeys(["msup", "mover"], "%s^{%s}"),
    **dict.fromkeys(["msub", "munder"], "%s_{%s}"),
    **dict.fromkeys(["msubsup", "munderover"], "%s_{%s}^{%s}"),
}
JOINTS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}


def write_formulas(page: BeautifulSoup) -> None:
    for formula in page.select("math, script[type^='math/tex']"):
        if tex := _read_tex(formula):
            (formula.css.closest(WRAPPERS) or formula).replace_with(f"${tex}$")


def _read_tex(formula: Tag) -> str:
    source = formula if formula.name == "script" else formula.select_one("annotation[encoding*=tex]")
    tex = " ".join(str(source.string or "" if source else formula.get("alttext", "")).split())
    return DISPLAY.sub(r"\1", tex) if tex or source else _translate(formula)


def _translate(element: Tag) -> str:
    """Return MathML as TeX. Its letters alone would turn a half into 12."""
    parts = [_translate(each) for each in element.find_all(recursive=False) if not each.name.startswith("annotation")]
    if element.name == "mfrac" and str(element.get("linethickness")).startswith("0"):
        return "{" + " \\atop ".join(parts) + "}"
    form = FORMS.get(element.name, "%s")
    if form.count("%s") == len(parts):
        return form % tuple(parts)
    text = JOINTS.get(element.name, " ").join(parts) or element.get_text().strip()
    return form % text if form.count("%s") == 1 else text
