"""Workbooks, written here as ECMA-376 has them. Time 0 is 2027-01-04 08:00, in minutes."""

import zipfile

from tools_table import ToolsTest

KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
# Styles 1 to 6: a date and time, a time, a custom date, elapsed hours, a padded code, and money.
STYLES = """<styleSheet><numFmts>
<numFmt numFmtId="164" formatCode="[$-409]dd/mm/yyyy"/><numFmt numFmtId="165" formatCode="[H]:MM"/>
<numFmt numFmtId="166" formatCode="000"/>
<numFmt numFmtId="167" formatCode="[Magenta]0.00 &quot;days&quot;"/></numFmts>
<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="20"/><xf numFmtId="164"/>
<xf numFmtId="165"/><xf numFmtId="166"/><xf numFmtId="167"/></cellXfs></styleSheet>"""
STRINGS = """<sst><si><t>name</t></si><si><t>count</t></si>
<si><r><t>Etch, </t></r><r><rPr><b/></rPr><t>"dry"</t></r><rPh><t>guide</t></rPh></si></sst>"""


def links(*targets):
    each = (
        f'<Relationship Id="r{i}" Type="{KINDS}/{kind}" Target="{path}"/>'
        for i, (kind, path) in enumerate(targets)
    )
    return f"<Relationships>{''.join(each)}</Relationships>"


def cell(value, attributes=""):
    return f"<c {attributes}><v>{value}</v></c>"


def text(value):
    return f'<c t="inlineStr"><is><t>{value}</t></is></c>'


def row(*cells, attributes=""):
    return f"<row {attributes}>{''.join(cells)}</row>"


def sheet(*rows):
    return f"<worksheet><sheetData>{''.join(rows)}</sheetData></worksheet>"


HEADER = cell(0, 't="s"') + cell(1, 't="s"')
SMALL = sheet(row(HEADER), row(text("a"), cell(1)))


class WorkbookTest(ToolsTest):
    def workbook(self, first, second=SMALL, state="hidden", properties="", strings=STRINGS):
        """One sheet's path is from the root, as openpyxl writes it, and one is relative."""
        parts = {
            "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
            "xl/workbook.xml": f"""<x:workbook><x:workbookPr {properties}/><x:sheets>
                <x:sheet name="Tools" r:id="r0"/><x:sheet name="Old" state="{state}" r:id="r1"/>
                <x:sheet name="Chart" r:id="r2"/></x:sheets></x:workbook>""",
            "xl/_rels/workbook.xml.rels": links(
                ("worksheet", "/xl/worksheets/1.xml"),
                ("worksheet", "worksheets/2.xml"),
                ("chartsheet", "chartsheets/1.xml"),
                ("sharedStrings", "sharedStrings.xml"),
                ("styles", "styles.xml"),
            ),
            "xl/worksheets/1.xml": first,
            "xl/worksheets/2.xml": second,
            "xl/sharedStrings.xml": strings,
            "xl/styles.xml": STYLES,
        }
        with zipfile.ZipFile(self.folder / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
            for path, xml in parts.items():
                if xml is not None:
                    archive.writestr(path, xml)
        return "xlsx: t.xlsx"

    def one_cell(self, field, xml, **options):
        rows = sheet(row(HEADER, text(field)), row(text("a"), cell(1), xml))
        return self.workbook(rows, **options)

    def test_cells(self):
        for field, xml, expected in [
            ("cost", cell("3.0000000000000004"), "3"),
            ("cost", cell("1.234"), "1.234"),
            ("cost", cell(2.5, 's="6"'), "2.5"),
            ("cost", "<c><f>XLOOKUP(1,T[a],B:B)</f><v>7</v></c>", "7"),
            ("cost", '<c t="str"><f>""</f><v></v></c>', "9"),
            ("on", '<c t="b"><f>1=2</f><v>0</v></c>', "0"),
            ("rule", '<c t="str"><f>A1</f><v>SPT</v></c>', "SPT"),
            ("due", cell(46392.5, 's="1"'), "1680"),  # Day 46388 is 1 January 2027.
            ("due", cell(46392, 's="3"'), "960"),
            ("due", cell(0.375, 's="2"'), "60"),
            ("due", cell("2027-01-04T09:30:00", 't="d"'), "90"),
            ("repair_time", cell(1.5, 's="4"'), "2160"),
            ("repair_time", cell(-0.25, 's="4"'), "-360"),
            ("repair_time", cell(1.5 / 86400, 's="2"'), "0.025"),
            ("repair_time", cell(45), "45"),
        ]:
            with self.subTest(xml):
                self.assertEqual(self.read(self.one_cell(field, xml), field), [expected])

    def test_fit_reads_a_sheet(self):
        times = row(cell(46392.5, 's="1"'), cell(46392.75, 's="1"'))
        self.workbook(sheet(row(text("began"), text("ended")), times))
        out, _ = self.call(
            *"fit t.xlsx --sheet Tools --start began --end ended --unit hours".split()
        )
        self.assertIn("Every value is 6,", out)

    def test_days_counted_from_1904(self):
        reference = self.one_cell("due", cell(46392 - 1462, 's="3"'), properties='date1904="1"')
        self.assertEqual(self.read(reference, "due"), ["960"])

    def test_texts_and_gaps(self):
        rows = sheet(
            row(text("Plant 2")),
            row(cell(0, 'r="B3" t="s"'), cell(1, 'r="D3" t="s"'), attributes='r="3"'),
            row(cell(2, 'r="B4" t="s"'), cell(1, 'r="D4"'), text("a note, beside the table")),
            row(cell(7, 'r="B9" s="5"'), "<c/>", cell(2), attributes='r="9"'),
        )
        self.assertEqual(
            self.read(self.workbook(rows), "name", "count"), ['Etch, "dry" 1', "007 2"]
        )

    def test_a_bad_cell_has_the_sheets_row(self):
        rows = sheet(row(HEADER), row(text("a"), cell("#DIV/0!", 't="e"'), attributes='r="7"'))
        self.assertIn(
            "t.xlsx[Tools]: row 7, column 'count': '#DIV/0!' is not a number",
            self.refusal(self.workbook(rows) + ", sheet: Tools"),
        )

    def test_a_formula_that_was_never_worked_out_is_not_a_blank(self):
        reference = self.one_cell("cost", "<c><f>1+2</f><v/></c>")
        self.assertIn("is not a number; open the workbook and save it", self.refusal(reference))

    def test_choosing_a_sheet(self):
        reference = self.workbook("never read", state="visible")
        self.assertEqual(self.read(reference + ", sheet: old", "name"), ["a"])
        self.assertIn("with sheet: NAME; the sheets are 'Tools', 'Old'", self.refusal(reference))
        self.assertIn("there is no sheet 'New'", self.refusal(reference + ", sheet: New"))

    def test_damaged_sheets(self):
        for xml, cause in [
            (None, "No such file"),
            (SMALL[:-20], "1.xml: "),
            (sheet(row(cell(3, 't="s"'))), "a cell's text is missing"),
            (sheet(row(cell(1, 'r="ZZZZZ1"'))), "a cell is out of place"),
            (sheet(row(cell(1, 'r="B1"'), cell(1, 'r="A1"'))), "a cell is out of place"),
            (sheet(row(attributes='r="-2"')), "a cell is out of place"),
            (sheet(row(attributes='r="2000000"')), "a cell is out of place"),
            (sheet(row(cell(1, 's="7"'))), "a cell's format is missing"),
            (sheet(cell(1)), "a cell is out of place"),
            ("<a>" * 1000, "nested too deeply"),
            ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "declares a document type"),
            (sheet(row(text("x" * 2_000_000))), "a text is too long"),
        ]:
            with self.subTest(cause):
                error = self.refusal(self.workbook(xml))
                self.assertIn("this cannot be read as an .xlsx workbook", error)
                self.assertIn(cause, error)

    def test_files_that_are_not_workbooks(self):
        self.workbook(SMALL)
        whole = (self.folder / "t.xlsx").read_bytes()
        self.assertIn("write {xlsx: FILE}", self.refusal("csv: t.xlsx"))
        for data in (b"", b"name,count\n", whole[: len(whole) // 2], b"\xd0\xcf\x11\xe0" * 200):
            (self.folder / "t.xlsx").write_bytes(data)
            self.assertIn("cannot be read as an .xlsx workbook", self.refusal("xlsx: t.xlsx"))

    def test_small_files_that_would_fill_the_memory(self):
        long_string = f"<sst><si><t>{'x' * 30_000}</t></si></sst>"
        far_cell = row(cell(1, 'r="XFD1"'))
        for options in [
            {"first": sheet("<a/>" * 12_000_000)},
            {"first": sheet(row(cell(0, 't="s"')) * 10_000), "strings": long_string},
            {"first": sheet(far_cell, row(cell(1)) * 100_000)},
        ]:
            self.assertIn("the workbook unpacks to over", self.refusal(self.workbook(**options)))
