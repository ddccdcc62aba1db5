"""Tables from CSV files, through the whole program. Time 0 is 2027-01-04 08:00, in minutes."""

import json

from tools_table import ToolsTest


class TablesTest(ToolsTest):
    def csv(self, text, options=""):
        self.write("t.csv", text)
        return "csv: t.csv" + (options and f", {options}")

    def test_a_file_as_a_spreadsheet_saves_it(self):
        text = (
            "Plant 2\r\n\r\nNotes;ON;Repair Time;Name;No.;cost;Due;Rule\r\n"
            '"a; b";no;1:30;007;3;1.250,5;25.01.2027 08:00;spt\r\n'
            ";;;Ätzen;2;;;\r\n"
            ";Yes;1,5 h;Oven;1;0,25;05.01.2027;FIFO\r\n;;;;;;;\r\n"
        )
        for encoding in ("utf-8-sig", "utf-16"):
            (self.folder / "t.csv").write_bytes(text.encode(encoding))
            self.assertEqual(
                self.read("csv: t.csv, columns: {count: No.}"),
                [
                    f"007 3 1250.5 90 {21 * 1440} SPT 0",
                    "Ätzen 2 9 None None FIFO 1",
                    "Oven 1 0.25 90 960 FIFO 1",
                ],
            )

    def test_cells(self):
        for field, cell, options, expected in [
            ("repair_time", "7.5", "", 7.5),
            ("repair_time", "90s", "", 1.5),
            ("repair_time", "36:00:00", "", 2160),
            ("repair_time", "1 days 01:30:00", "", 1530),
            ("repair_time", '"1,500 min"', "decimal: ','", 1.5),
            ("due", "7:15", "", -45),
            ("due", "1:00 PM", "", 300),
            ("due", "2027-01-04T09:00:30", "", 60.5),
            ("due", "5 Jan 2027", "", 960),
            ("due", "02/01/2027 8:00", "dates: dmy", -2 * 1440),
            ("due", "02/01/2027 8:00", "dates: mdy", 28 * 1440),
            ("due", "600", "", 600),
            ("due", "46392.5", "dates: serial", 1440 + 240),  # Day 46388 is 1 January 2027.
            ("due", "46392", "dates: none", 46392),
        ]:
            with self.subTest(cell=cell, options=options):
                reference = self.csv(f"name,count,{field}\na,1,{cell}\n", options)
                self.assertEqual(self.read(reference, field), [str(expected)])

    def test_a_bad_cell_is_named(self):
        for field, cell, cause in [
            ("cost", "n/a", "'n/a' is not a number"),
            ("repair_time", "long", "'long' is not a duration"),
            ("repair_time", '"1,500 min"', "'1,500 min' is ambiguous"),
            ("due", "02/01/2027", "'02/01/2027' could have the day or the month first"),
            ("due", "0830", "'0830' could be a time of day or a number"),
            ("due", "2027-02-30", "'2027-02-30' is not a day of the calendar"),
            ("due", "46392", "'46392' could be a date that has lost its format"),
            ("due", "20270105", "'20270105' could be a date that has lost its format"),
            ("rule", "LIFO", "'LIFO' is not one of FIFO, SPT"),
            ("on", "2", "'2' is not true or false"),
        ]:
            with self.subTest(cell):
                error = self.refusal(self.csv(f"name,count,{field}\na,1,\n\nb,1,{cell}\n"))
                self.assertIn(f"t.csv: row 4, column '{field}': {cause}", error)

    def test_bad_files(self):
        for text, options, message in [
            ("name,count\na,2.5\n", "", "row 2, column 'count': '2.5' is not a whole number"),
            ("name,count\na,\n", "", "row 2, column 'count': the cell is empty"),
            ("name,count\n#N/A,1\n", "", "'#N/A' is a formula that has no result"),
            ("name,count\nb,1\na,1\nb,2\n", "", "row 4, column 'name': 'b' is the key of row 2"),
            ("name,cuont\na,1\n", "", "no column 'count'; did you mean 'cuont'?"),
            ("name,count\na,1\n", "columns: {cost: Price}", "there is no column 'Price'"),
            ("name,count\na,1\n", "columns: {price: cost}", "the table has no field 'price'"),
            ("name,count\na,1\nb,2\nTotal,3\n", "", "row 4 is labelled 'Total'"),
            ("name,count,due\na,1,25/01/2027\nb,1,01/26/2027\n", "", "with the day first"),
            ("1,a\n", "header: false, columns: {name: 2}", "the field 'count' has none"),
            ("", "", "the file is empty"),
        ]:
            with self.subTest(text):
                self.assertIn(message, self.refusal(self.csv(text, options)))

    def test_a_header_alone_is_a_table_without_rows(self):
        self.assertEqual(self.read(self.csv("name,count\n")), [])

    def test_a_name_of_another_form_is_no_sign_of_a_total(self):
        reference = self.csv("name,count\n101,4\n102,6\n103,2\nICU,4\n")  # The last is the mean.
        self.assertEqual(self.read(reference, "name"), ["101", "102", "103", "ICU"])

    def test_chosen_rows(self):
        reference = self.csv("name,count\na,1\nb,2\nTotal,3\n", "rows: 2-3")
        self.assertEqual(self.read(reference, "name"), ["a", "b"])

    def test_without_a_header(self):
        fields = ("name", "count", "cost")
        self.assertEqual(self.read(self.csv("a,1,5\n", "header: false"), *fields), ["a 1 5"])
        moved = self.csv("a,x,5\n", "header: false, columns: {count: 3}")
        self.assertEqual(self.read(moved, *fields), ["a 5 9"])

    def test_a_repeated_key_among_many(self):
        rows = "".join(f"t{i},1\n" for i in range(20_000))
        self.write("t.csv", f"name,count\n{rows}")
        result = self.result("tools.sim", "-n", 1, "--set", "tools={csv: t.csv}")
        self.assertEqual(self.totals(result), [20_000])
        error = self.refusal(self.csv(f"name,count\n{rows}t19998,1\n"))
        self.assertIn("row 20002, column 'name': 't19998' is the key of row 20000 too", error)

    def totals(self, result):
        metrics = [metric for each in result["scenarios"] for metric in each["metrics"]]
        return [metric["mean"] for metric in metrics if metric["name"] == "total"]

    def test_a_sweep_of_files(self):
        self.write("a.csv", "name,count\nx,1\n")
        self.write("b.csv", "name,count\nx,2\ny,5\n")
        result = self.result("tools.sim", "-n", 1, "--sweep", "tools={csv: a.csv},{csv: b.csv}")
        self.assertEqual([s["name"] for s in result["scenarios"]], ["tools=a.csv", "tools=b.csv"])
        self.assertEqual(self.totals(result), [1, 7])

    def test_a_stored_experiment_needs_no_file(self):
        self.write("t.csv", "name;count;cost;due\nx;1;0,5;25.01.2027")
        table = "tools={csv: t.csv}"
        flags = ["tools.sim", "-n", 2, "--set", table, "--sweep", "tools[x].count=3,4"]
        self.write("alone.json", self.call("spec", *flags)[0])
        with self.server() as address:
            self.call("run", *flags, "--server", address)
            (id,) = self.listed()
        (self.folder / "t.csv").unlink()
        self.assertEqual(self.totals(self.result("alone.json")), [3, 4])
        with self.server():
            self.call("extend", id, "-n", 5)
            extended = json.loads(self.call("watch", id, "--format", "json")[0])
            self.assertEqual([s["replications"] for s in extended["scenarios"]], [5, 5])
            self.assertEqual(self.totals(extended), [3, 4])
            self.assertIn("x|3|0.5|None|29760|", self.call("trace", "--id", id)[0])
            self.call("submit", "--id", id)
