"""Lists from CSV files, through the whole program."""

import json

from program import ProgramTest

SUMS = """\
rates = param([0])
log = param([[0, 0]])
gap = param(1)

@output
def total():
    return gap * sum(rates)

@output
def weighted():
    return sum([row[0] * row[1] for row in log])
"""


def means(result, name):
    return [
        metric["mean"]
        for scenario in result["scenarios"]
        for metric in scenario["metrics"]
        if metric["name"] == name
    ]


class DataTest(ProgramTest):
    def spec(self, text):
        (self.folder / "study").mkdir(exist_ok=True)
        self.write("study/sums.sim", SUMS)
        self.write("study/s.yaml", "model: sums.sim\nreplications: 1\n" + text)
        return "study/s.yaml"

    def test_one_column_is_a_list_and_several_are_rows(self):
        spec = self.spec(
            "parameters:\n"
            "  rates: {csv: a.csv, column: rate}\n"
            "  log: {csv: a.csv, columns: [rate, hour]}\n"
            "sweep: {gap: {csv: a.csv, column: hour}}\n"
        )
        text = "Débits\r\n\r\nHour;Rate\r\n2;0,5\r\n3;4\r\n"
        for encoding in ("utf-8-sig", "utf-16", "cp1252"):
            with self.subTest(encoding):
                (self.folder / "study/a.csv").write_bytes(text.encode(encoding))
                result = self.result(spec)
                self.assertEqual(
                    result["scenarios"][0]["parameters"],
                    {"rates": [0.5, 4], "log": [[0.5, 2], [4, 3]], "gap": 2},
                )
                self.assertEqual(means(result, "total"), [9, 13.5])

    def test_long_lists_are_packed_and_sent_once(self):
        spec = self.spec(
            "parameters: {log: {csv: a.csv, columns: [i, two]}}\n"
            "scenarios:\n"
            "  - {name: a, parameters: {rates: {csv: a.csv, column: i}}}\n"
            "  - {name: b, parameters: {rates: {csv: a.csv, column: two}}}\n"
            "  - {name: c, parameters: {rates: {csv: a.csv, column: i}}}\n"
        )
        n = 20_000
        self.write("study/a.csv", "i,two\n" + "".join(f"{i},2\n" for i in range(n)))
        result = self.result(spec)
        self.assertEqual(means(result, "total"), [n * (n - 1) / 2, 2 * n, n * (n - 1) / 2])
        self.assertEqual(means(result, "weighted"), [n * (n - 1)] * 3)
        self.assertEqual(len(result["provenance"]["spec"]["tables"]), 3)

    def test_a_flag_reads_from_the_working_folder(self):
        self.write("here.csv", "rate\n1\n2\n")
        result = self.result(self.spec(""), "--set", "rates={csv: here.csv, column: rate}")
        self.assertEqual(means(result, "total"), [3])

    def test_a_bad_cell_is_shown(self):
        spec = self.spec(f"parameters: {json.dumps({'rates': {'csv': 'a.csv', 'column': 'rate'}})}")
        self.write("study/a.csv", "hour,rate\n1,2\n2,#N/A\n")
        _, err = self.call("run", spec, status=2)
        self.assertIn("study/a.csv:3:3: error: row 3, column 'rate': '#N/A' is not a number", err)
