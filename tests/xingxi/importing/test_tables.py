import io
from datetime import date

import openpyxl
import pytest

from knowledge.models.gaps import GapKind
from spaces.lib import limits
from tests.xingxi.importing.helpers import import_files, read_document

CLEAN = '名称,Price\n茶叶与点心,"4,50"\n"Two\nlines",7\n'
READ = "名称 | Price\n名称: 茶叶与点心 | Price: 4,50\n名称: Two lines | Price: 7\n\n"


def workbook(change):
    change((book := openpyxl.Workbook()).active)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        '名称;Price\n\n茶叶与点心;4,50\n;\n"Two\nlines";7',
        '名称\tPrice\t\n茶叶与点心\t4,50\t\n"Two\nlines"\t7\t\n',
        'sep=;\n名称; Price\n茶叶与点心; 4,50\n"Two\nlines"; 7\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, encoding):
    assert read_document("a.CSV", text.encode(encoding))[0].body == READ


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Stock, March\n\nItem;Count;Shelf\nTea;4;B", "Item: Tea | Count: 4 | Shelf: B"),
        (
            "Stock,,\nMade on,2026-03-01,,\nItem,Count,Shelf,Note\nTea,4,B,x",
            "Item: Tea | Count: 4 | Shelf: B | Note: x",
        ),
        (",2025,2026\nTea,4,5", "Tea | 2025: 4 | 2026: 5"),
        ("Tea,4\nRice,5", "Rice | 5"),
        ("Item,Count\nTea,4\n\nRice,none\nSalt,2", "Item: Salt | Count: 2"),
        ("Item,Count\nTea,4\n\nName,Town,Age\nBo,Oslo,40", "Name: Bo | Town: Oslo | Age: 40"),
        ("Item,Count\nTea,4\n\nStaff,Phone\nBo,555", "Staff: Bo | Phone: 555"),
        ("Item,2026-01-01,2026-02-01\nRent,,500", "Rent |  | 500"),
        ("Name,Q1,Q2\nBo,1,2\nName,Q3,Q4\nBo,5,6", "Name: Bo | Q3: 5 | Q4: 6"),
        ('Name,Team,Pay\nBo,",200\nWei,",300', 'Name: Wei | Team: " | Pay: 300'),
        ("Owner:,Bo\nTask,Hours\nFire,4", "Task: Fire | Hours: 4"),
        ("Item,Count\n\nTea,N/A\nSalt,2", "Item: Salt | Count: 2"),
        ("Item,Shelf,Count\nTea,A,Some\nRice,A,Much\nSalt,B,2", "Item: Salt | Shelf: B | Count: 2"),
        ("Item,Count\nTea,4\nRice,sold out\nSalt,2", "Item: Salt | Count: 2"),
        ("Client,Kiln Ltd\nContact,Bo\nBudget,5000", "Budget | 5000"),
        ("姓名,张伟,性别,男\n部门,财务,职务,会计\n籍贯,山东,年龄,32", "籍贯 | 山东 | 年龄 | 32"),
        ("Item,Count\nTea,4\nRice,5\nSalt,6\nMade by:,Bo", "Made by: | Bo"),
        ("Account,Current\nOwner,Bo\n\nPayee,Sum\nKiln,12", "Payee: Kiln | Sum: 12"),
        ("Account,Current\nOwner,Bo\nPayee,Sum,Left\nKiln,12,3", "Payee: Kiln | Sum: 12 | Left: 3"),
    ],
)
def test_a_row_has_its_own_headings(text, last):
    assert read_document("a.csv", text.encode())[0].body.strip().splitlines()[-1] == last


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (0.155, "0.0%", "15.5%"),
        (1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$1234.50"),
        (3, "#,##0.00\\ [$€-407]", "3.00€"),
        (501, "00000", "00501"),
        (0.1 + 0.2, "General", "0.3"),
        (1.25, "0.##", "1.25"),
        (12345.6, "0.00E+00", "12345.6"),
        (3.2e-08, "0.00E+00", "3.2e-08"),
        (25, '0"%"', "25%"),
        (25, "0\\%", "25%"),
        (2500000, '$0.0,,"M"', "2500000"),
        (125000, '0\\.0,"万元"', "125000"),
        (20, '0.00" CR";0.00" DR"', "20.00 CR"),
        (-20, '0.00" CR";0.00" DR"', "-20"),
        (-0.5, "0%;[Red]-0%", "-50%"),
        (5, '[>=1000]0" t";0" kg"', "5"),
        (1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1234.50"),
        (1.125, "0.00", "1.13"),
        (1.005, "0.00", "1.01"),
        (0.125, "0%", "13%"),
        (0.05, "+0.0%;-0.0%", "+5.0%"),
        (-0.05, "+0.0%;-0.0%", "-0.05"),
        (37.75 / 24, "[h]:mm", "37:45:00"),
        (13800138000, "General", "13800138000"),
        (date(2026, 3, 4), "dd/mm/yy", "2026-03-04"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, pattern, shown):
    def fill(sheet):
        sheet["A1"] = "Value"
        sheet["A2"] = value
        sheet["A2"].number_format = pattern

    assert read_document("a.xlsx", workbook(fill))[0].body == f"# Sheet\nValue\nValue: {shown}\n\n"


def test_what_a_workbook_does_not_give_is_named():
    def fill(sheet):
        sheet.append(["Sum", "=1+1"])
        sheet["XFD9"] = "far"
        sheet["A1"].comment = openpyxl.comments.Comment("Ends in June", "Bo")
        hidden = sheet.parent.create_sheet()
        hidden["A1"] = "unseen"
        hidden.sheet_state = "hidden"

    document, reasons = read_document("a.xlsx", workbook(fill))
    assert [text in document.body for text in ("far", "A1: Ends in June", "unseen")] == [True, True, False]
    assert reasons == [GapKind.FORMULA.label, GapKind.HIDDEN.label]


def test_a_comment_stays_with_its_sheet():
    def fill(sheet):
        sheet["A1"] = "Mass"
        sheet["A1"].comment = openpyxl.comments.Comment("The scale was off", "Bo")
        sheet.parent.create_sheet("Autumn")["A1"] = "Mass"

    assert "Comment on Sheet!A1: The scale was off\n\n# Autumn" in read_document("a.xlsx", workbook(fill))[0].body


def test_a_long_table_is_stored_in_parts_that_go_when_it_shrinks(space, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE", 150_000)
    rows = [f"item {number},{'x' * 90}" for number in range(2_500)]
    import_files(space, {"a.csv": "\n".join(["Item,Note", *rows]).encode()})
    live = space.sources.filter(record__is_live=True).order_by("pk")
    assert [each.title for each in live] == ["a", "a (2)", "a (3)"]
    assert sum(each.body.count("Item: item") for each in live) == len(rows)
    import_files(space, {"a.csv": b"Item,Note\none,x"})
    assert [each.title for each in live.all()] == ["a"]


def test_merged_cells_hold_for_all_that_they_span():
    def fill(sheet):
        for row in (["Shop", "Spring"], [None, "Units", "Sales"], ["Oslo", 1, 2], [None, 3, 4], [None, 5, 6]):
            sheet.append(row)
        for cells in ("A1:A2", "B1:C1", "A3:A4"):
            sheet.merge_cells(cells)

    assert read_document("a.xlsx", workbook(fill))[0].body.strip().splitlines()[-2:] == [
        "Shop: Oslo | Spring Units: 3 | Spring Sales: 4",
        "Spring Units: 5 | Spring Sales: 6",
    ]


def test_a_cell_that_spans_rows_holds_at_the_end_of_a_short_row():
    def fill(sheet):
        for row in (["Name", "Team"], ["Bo", "Kiln"], ["Wei"]):
            sheet.append(row)
        sheet.merge_cells("B2:B3")

    assert read_document("a.xlsx", workbook(fill))[0].body.strip().endswith("Name: Wei | Team: Kiln")


def test_a_name_that_spans_columns_holds_for_each_but_a_sum_is_not_doubled():
    def fill(sheet):
        for row in (["Shift", "Mon", "Tue"], ["Early", "Bo"], ["Late", "Al", "Wei"], ["Pay", 90]):
            sheet.append(row)
        for cells in ("B2:C2", "B4:C4"):
            sheet.merge_cells(cells)

    lines = read_document("a.xlsx", workbook(fill))[0].body.strip().splitlines()
    assert (lines[-3], lines[-1]) == ("Shift: Early | Mon: Bo | Tue: Bo", "Shift: Pay | Mon: 90")


def test_a_struck_cell_is_struck_out():
    book = openpyxl.Workbook()
    for row in (["Item", "Price"], ["Tea", 900]):
        book.active.append(row)
    book.active["B2"].font = openpyxl.styles.Font(strike=True)
    book.save(file := io.BytesIO())
    assert "Item: Tea | Price: ~~900~~" in read_document("a.xlsx", file.getvalue())[0].body
