import io
import os
from pathlib import Path

import pytest
from django.urls import reverse

from mcpbridge.calls import call_tool
from spaces.models.actor import OWNER
from tests.xingxi.importing.helpers import import_files
from xingxi.importing.formats import ocr

FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
TEXT = "The boiler service is due in May.\n锅炉保养定在五月。"

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not (ocr.is_installed() and FONT.exists()), reason="needs the ocr extra and Noto CJK"
)


def scan(kind, background="white", angle=0):
    from PIL import Image, ImageDraw, ImageFont

    picture = Image.new("RGBA" if kind == "png" else "RGB", (600, 400), background)
    ImageDraw.Draw(picture).text((20, 20), TEXT, "black", ImageFont.truetype(FONT, 28))
    picture.rotate(angle, expand=True).save(file := io.BytesIO(), kind)
    return {f"a.{kind}": file.getvalue()}


@pytest.mark.parametrize(("kind", "background"), [("png", (0, 0, 0, 0)), ("pdf", "white")])
def test_a_scan_is_read_and_labelled_as_recognised(space, owner, kind, background):
    assert import_files(space, scan(kind, background)).skipped == []
    source = space.sources.get()
    assert source.body.strip() == TEXT
    assert "recognised from a picture" in owner.get(reverse("source", args=[space.uuid, source.record.uuid])).text
    assert call_tool("recall", {"query": "锅炉"}, space, actor=OWNER)["items"][0]["recognised"]


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_without_the_extra_the_report_says_how_to_install_it(space, monkeypatch, kind):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    report = import_files(space, scan(kind))
    assert (report.sources, "ocr" in report.skipped[0]["reason"].split("`")[1]) == (0, True)


@pytest.mark.parametrize("length", [2, 200])
def test_a_picture_that_is_cut_off_is_reported_as_damaged(space, length):
    assert "damaged" in import_files(space, {"a.PNG": scan("png")["a.png"][:length]}).skipped[0]["reason"]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_that_lay_the_wrong_way_is_read_from_its_first_line(space, angle):
    import_files(space, scan("png", angle=angle))
    assert space.sources.get().body.strip() == TEXT


def test_widely_spaced_words_on_a_page_that_lay_askew_stay_in_their_lines(space):
    from PIL import Image, ImageDraw, ImageFont

    lines = ["Wash the lentils and soak them", "for a day in cold water then", "add the onions and the cloves"]
    picture = Image.new("RGB", (900, 400), "white")
    ImageDraw.Draw(picture).text(
        (40, 100), "\n".join(lines).replace(" ", "    "), "black", ImageFont.truetype(FONT, 32)
    )
    picture.rotate(3, fillcolor="white").save(file := io.BytesIO(), "png")
    import_files(space, {"a.png": file.getvalue()})
    assert [line.split() for line in space.sources.get().body.strip().splitlines()] == list(map(str.split, lines))


def test_a_line_that_curves_with_its_page_is_read(space):
    from PIL import Image, ImageDraw, ImageFont

    line = "锅炉保养定在五月，届时请把地下室的钥匙交给物业管理处的师傅"
    picture = Image.new("RGB", (1000, 400), "white")
    for position, character in enumerate(line):
        drop = 22 * (1 - (position / 14 - 1) ** 2)
        ImageDraw.Draw(picture).text((30 + 32 * position, 150 + drop), character, "black", ImageFont.truetype(FONT, 30))
    picture.save(file := io.BytesIO(), "png")
    import_files(space, {"a.png": file.getvalue()})
    assert space.sources.get().body.strip() == line
