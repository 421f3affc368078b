"""A web page's formulas, as TeX. What draws them is a picture, a script or a heap of placed letters."""

from bs4 import BeautifulSoup, Tag

# MediaWiki, KaTeX and MathJax put a formula's markup beside its drawing, in one of these.
WRAPPERS = ".mwe-math-element, .katex, mjx-container"


def write_formulas(page: BeautifulSoup) -> None:
    for formula in page.select("math, script[type^='math/tex']"):
        if tex := _read_tex(formula):
            (formula.css.closest(WRAPPERS) or formula).replace_with(f"${tex}$")


def _read_tex(formula: Tag) -> str:
    source = formula if formula.name == "script" else formula.select_one("annotation[encoding*=tex]")
    tex = " ".join(str(source.string or "" if source else formula.get("alttext", "")).split())
    return tex.removeprefix("{\\displaystyle ")[:-1] if tex.startswith("{\\displaystyle ") else tex
