"""manyrun fit, from an export of tickets to a running model."""

import json
import shutil
from datetime import datetime
from statistics import fmean

from program import EXAMPLES, ProgramTest

DESK = """
desk = Resource(inf)

def ticket():
    desk.use(draw_duration(pick_type()))

arrivals(ticket, rate=arrival_rate)
"""


class FitTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(EXAMPLES / "tickets.csv", self.folder)

    def fit(self, command):
        return json.loads(self.call("fit", *command.split(), "--format", "json")[0])

    def test_an_export_becomes_a_model(self):
        durations = self.fit("tickets.csv --start began --end ended --by type")
        rates = self.fit("tickets.csv --arrivals created --every 1h --period 1d")
        self.assertEqual([g["distribution"] for g in durations["groups"]], ["gamma", "lognormal"])
        self.write("desk.sim", durations["code"] + rates["code"] + DESK)
        (scenario,) = self.result("desk.sim", "--until", 1440, "-n", 2000)["scenarios"]
        means = {metric["name"]: metric.get("mean") for metric in scenario["metrics"]}
        rows = self.rows("tickets.csv")
        read = datetime.fromisoformat
        took = fmean((read(r["ended"]) - read(r["began"])).seconds / 60 for r in rows if r["ended"])
        self.assertAlmostEqual(means["ticket.started"], len(rows) / 14, delta=0.6)
        self.assertAlmostEqual(means["ticket.time.mean"], took, delta=0.3)

    def test_the_table_ends_with_the_code(self):
        command = "tickets.csv --column minutes --by type"
        self.assertTrue(self.call("fit", *command.split())[0].endswith(self.fit(command)["code"]))

    def test_a_server_gives_the_same(self):
        command = "tickets.csv --column minutes"
        with self.server() as address:
            self.assertEqual(self.fit(f"{command} --server {address}"), self.fit(command))

    def test_any_name_of_a_group_makes_code_that_runs(self):
        names = ['"say ""hi"""', "back\\slash", '"two\nlines, here"', "naïve", ""]
        rows = (f"{name},{2 + i},{i}\n" for i in range(3) for name in names)
        self.write("odd.csv", "class,for,t\n" + "".join(rows))
        code = self.fit("odd.csv --column for --by class --rows all")["code"]
        code += self.fit("odd.csv --arrivals t --by class --every 1 --period 3 --rows all")["code"]
        code += "def job(kind):\n    delay(draw_for(kind) + draw_for(pick_class()))\n"
        code += "for kind, rate in arrival_rates.items():\n    arrivals(job, kind, rate=rate)\n"
        self.write("odd.sim", code)
        (scenario,) = self.result("odd.sim", "--until", 300, "-n", 30)["scenarios"]
        (started,) = (m["mean"] for m in scenario["metrics"] if m["name"] == "job.started")
        self.assertAlmostEqual(started, 5 * 300, delta=30)

    def test_cells_are_read_as_a_tables_are(self):
        self.write("de.csv", "Export\n\nid;Dauer\na;1,5\nb;1:30\nc;k.A.\nd;\ne;90 s\n")
        result = self.fit("de.csv --column dauer --missing k.A.")
        self.assertEqual((result["unit"], result["groups"][0]["mean"]), ("minutes", 31))
        self.assertIn("2 rows were left out, from row 6", result["notes"][0]["message"])
        self.write("bare.csv", "4\n\n6\n")
        self.assertEqual(self.fit("bare.csv --no-header")["groups"][0]["mean"], 5)
        self.assertEqual(self.fit("bare.csv --no-header --missing 4")["groups"][0]["mean"], 6)
        self.write("days.csv", "a,b\n01/02/2027,01/03/2027\n")
        for order, days in (("dmy", 28), ("mdy", 1)):
            result = self.fit(f"days.csv --start a --end b --unit days --dates {order}")
            self.assertEqual(result["groups"][0]["mean"], days)

    def test_a_week_starts_on_monday(self):
        self.write("week.csv", "t\n2027-03-03 10:00\n2027-03-03 11:00\n2027-03-14 09:00\n")
        result = self.fit("week.csv --arrivals t --every 1d --period 1w --unit days")
        self.assertEqual(result["groups"][0]["rates"], [0, 0, 1, 0, 0, 0, 0.5])

    def test_an_end_before_its_start_is_left_out(self):
        self.write("back.csv", "a,b\n1,4\n9,2\n")
        result = self.fit("back.csv --start a --end b")
        self.assertEqual(result["groups"][0]["expression"], "3")
        self.assertIn("Row 3 was left out", result["notes"][0]["message"])

    def test_bad_input(self):
        self.write("days.csv", "a,b\n01/02/2027,01/03/2027\n")
        self.write("bare.csv", "4\n6\n")
        for command, cause in [
            ("tickets.csv", "--column: say which to fit, such as 'ticket', 'type'"),
            ("tickets.csv --column minuts", "did you mean 'minutes'?"),
            ("tickets.csv --column type", "row 2, column 'type'"),
            ("tickets.csv --start began", "--start: it needs an end"),
            ("tickets.csv --column minutes --arrivals created", "only one of"),
            ("tickets.csv --column minutes --every 1h", "--every: it applies only to arrivals"),
            ("tickets.csv --column minutes --unit years", "--unit: expected seconds"),
            ("tickets.csv --column minutes --sheet a", "only a workbook"),
            ("tickets.csv --column minutes --report tickets.csv", "--report"),
            ("tickets.csv --arrivals created --every 0", "--every: '0' is not a length"),
            ("tickets.csv --arrivals created --every 7h --period 1d", "--period: it must be"),
            ("tickets.csv --arrivals created --every 1s", "--every: that is too short"),
            ("tickets.csv --start ended --end created --rows 2-3", "the end is before the start"),
            ("days.csv --start a --end b", "--dates dmy"),
            ("bare.csv", "--no-header"),
            ("gone.csv", "No such file"),
        ]:
            with self.subTest(command):
                out, err = self.call("fit", *command.split(), status=2)
                self.assertEqual(out, "")
                self.assertIn(cause, " ".join(err.split()))
