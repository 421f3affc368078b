import pytest

from knowledge.models.gaps import GapKind
from tests.xingxi.importing.helpers import read_document


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<ul><li>One<li>Two</ul><p>Three<p>Four", "- One\n- Two\n\nThree\n\nFour"),
        ("<ol type=a start=2><li>1 egg<li>Milk</ol>", "b. 1 egg\nc. Milk"),
        ("<table><tr><th>A<th>B<tr><td>1<td>2</table>", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
        (
            "<table><tr><th>A<th>B<th>C<tr><td rowspan=3>1<td>2<td>3<tr><td rowspan=2>4<td>5<tr><td>6</table>",
            "| A | B | C |\n| --- | --- | --- |\n| 1 | 2 | 3 |\n|  | 4 | 5 |\n|  |  | 6 |",
        ),
        ("<p><input type=checkbox checked>Paid<p><input type=checkbox>Sent", "☒ Paid\n\n☐ Sent"),
        ("<p>Row" * 2_000, "\n\n".join(["Row"] * 2_000)),
        ("<html><body><p>In</p></body></html><p>After", "In\n\nAfter"),
        ('<?xml version="1.0" encoding="utf-8"?><!DOCTYPE html><html><body><p>XHTML</p></body></html>', "XHTML"),
        (
            '<p>Of <span class="mwe-math-element"><span style="display: none"><math alttext="{\\displaystyle N}">'
            "<mi>N</mi></math></span><img alt=N></span> points",
            "Of $N$ points",
        ),
        (
            '<span class=katex><math><annotation encoding="application/x-tex">x^2</annotation></math>x2</span>',
            "$x^2$",
        ),
        ('<p>Is <script type="math/tex; mode=display">a < b</script>?', "Is $a < b$?"),
        (
            "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>h</mi><mn>2</mn></msup>"
            "<mroot><mn>27</mn><mn>3</mn></mroot></math>",
            r"$\frac{1}{2} h^{2} {27}^{1/{3}}$",
        ),
        (
            "<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable></math>",
            r"$\begin{matrix} 1 & 2 \\ 3 \end{matrix}$",
        ),
        ("<hr><p>One<hr><p>Two", "One\n\n---\n\nTwo"),
        ("<h2>Notes<a href=#notes>¶</a></h2>", "## Notes"),
        ("<header>Top</header><main>Middle</main>", "Top\n\nMiddle"),
        ("5<sup>3</sup> CO<sub>2</sub> 2<sup>n+1</sup> v<sub>max</sub>", "5³ CO₂ 2^(n+1) v_(max)"),
        ("4<sup>th</sup> claim<sup><a>[2]</a></sup>", "4th claim[2]"),
        ("<del>a</del> <s>b</s> <strike>c <s>d</s></strike> e", "~~a~~ ~~b~~ ~~c d~~ e"),
        ("<del><p>a</p><p>b</p></del>", "~~a~~\n\n~~b~~"),
        ("<code>rm <del>-f</del></code>", "`rm ~~-f~~`"),
        ('<ul><li style="text-decoration: underline line-through">a<li>b</ul>', "- ~~a~~\n- b"),
        ('<style>p{}.x{vertical-align:super}</style>10<span class="y x">6</span>', "10⁶"),
        (f'<video poster="data:image/png;base64,{"Ab+/" * 50}">Clip</video>', "![Clip](data:…)"),
    ],
    ids=lambda value: value[:30],
)
def test_the_text_is_what_a_reader_sees(html, text):
    assert read_document("a.html", html.encode())[0].body == text


@pytest.mark.parametrize("attribute", ["hidden", 'style="color: red; DISPLAY: none"'])
def test_hidden_text_is_left_out_and_reported(attribute):
    document = read_document("a.html", f"<p>Seen<div {attribute}>Unseen</div>".encode())[0]
    assert (document.body, [gap.kind for gap in document.gaps]) == ("Seen", [GapKind.HIDDEN])


def test_text_is_kept_however_many_tags_are_left_open():
    assert read_document("a.html", b"<font>Deep " * 280 + b"End")[0].body == "Deep " * 280 + "End"


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("Shift_JIS", "cp932", "①東京の天気"),
        ("iso-2022-jp", "iso-2022-jp", "東京"),
        ("windows-1251", "cp1251", "Привет"),
        ("gb2312", "gb18030", "Ask 朱镕基 𠮷"),
        ("iso-8859-1", "cp1252", "“café”"),
        ("gb2312", "utf-8", "另存为"),
        ("gb2312", "utf-16", "另存为"),
        ("utf-16", "utf-8", "Plain"),
        ("nonsense", "gb18030", "周五前核对发票抬头，再安排会议室。"),
    ],
)
def test_a_declared_charset_is_obeyed_as_far_as_it_can_be_true(declared, saved, text):
    html = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}"><p>{text}'
    document, reasons = read_document("a.html", html.encode(saved))
    assert (document.body, reasons) == (text, [])


def test_bytes_outside_the_declared_charset_are_reported():
    document, reasons = read_document("a.html", '<meta charset="euc-kr">서울 '.encode("euc-kr") + b"\xff")
    assert (document.body, reasons) == ("서울 \ufffd", [GapKind.BYTES.label])


def test_private_tags_are_kept_even_across_paragraphs():
    document, _skips = read_document("a.html", b"<p>Keys: <private>in the</p><p>attic</private> today</p>")
    assert document.body == "Keys: <private>in the\n\nattic</private> today"


@pytest.mark.parametrize(
    "dated",
    [
        '<meta property="article:published_time" content="2016-12-23T10:00:00Z"><h1>Gulls</h1><p>Text',
        "<p>23 December 2016<h1>Gulls</h1><p>Update 2017-04-18: more",
        f"<h1>Gulls</h1><p>{'They nest here. ' * 9}<p><time class=published datetime=2016-12-23>Friday</time>",
    ],
    ids=["declared", "above", "below the text"],
)
def test_a_saved_page_has_its_own_date(dated):
    assert read_document("a.html", f"<title>Gulls</title>{dated}".encode())[0].at.date().isoformat() == "2016-12-23"
