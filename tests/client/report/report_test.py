"""What the report says, as a browser shows it."""

import base64
import json
import re
import unittest

from browser import IS_FIREFOX
from program import EXAMPLES
from report.report_page import BOWL, ReportPageTest
from tools_table import TOOLS


class ReportTest(ReportPageTest):
    def test_fits(self):
        fit = ["fit", EXAMPLES / "tickets.csv", "--report", "r.html"]
        probe = """return {
            charts: texts('figcaption bdi'), rows: rowsOf('group-1'), code: texts('#code pre')}"""
        self.call(*fit, "--column", "minutes", "--by", "type")
        seen = self.look(probe)
        self.assertEqual(seen["sections"], ["group-0", "group-1", "code"])
        self.assertEqual([title[:3] for title in seen["charts"]], ["His", "Q-Q"] * 2)
        self.assertEqual(seen["rows"][0][0], "lognormal")
        self.assertEqual(self.driver.title, "tickets.csv: minutes, by type")
        self.assertIn(seen["rows"][0][-1], seen["code"][0])
        self.call(*fit, "--arrivals", "created", "--period", "1d")
        self.assertEqual(self.look(probe)["charts"], ["Arrivals per minute"])

    def test_a_search(self):
        seen = self.report(
            "bowl.sim --over a=0:6:1 --minimize cost --subject-to noisy>=4 --budget 1000",
            'return {rows: rowsOf("answer")}',
        )
        self.assertEqual(seen["verdict"], "a=4 is the best found, with cost at 6.")
        self.assertEqual(seen["sections"][:2], ["answer", "search"])
        self.assertEqual([seen["rows"][0][i] for i in (0, 1, 3)], ["a=4", "6", "best"])

    def test_which_variables_matter(self):
        for flags in (
            "--over a=2:4 --over b=0,1 --sensitivity cost --budget 1000",
            "--sample a=2:4 --sample b=0,1 --sample mix[*]=0:3:1 --points 40 -n 5",
        ):
            seen = self.report(
                f"bowl.sim {flags}", 'return {titles: texts("#sensitivity figcaption bdi")}'
            )
            self.assertRegex(seen["verdict"], "^b matters most to cost")
            self.assertEqual(seen["titles"][:2], ["Effect on cost", "cost"])

    def test_a_grid_with_holes_has_no_heat_map(self):
        seen = self.report("bowl.sim --sweep a=1:3 --sweep b=1:3 --subject-to a+b<=4 -n 5")
        self.assertNotIn("response", seen["sections"])

    def test_the_luck_of_the_data(self):
        self.write(
            "m.sim", "x = param([1, 2, 9])\ny = choice(x)\n@output\ndef z():\n    return y\n"
        )
        seen = self.report("m.sim --bootstrap x -n 400", 'return {rows: rowsOf("inputs")}')
        self.assertRegex(seen["rows"][0][2], r"^[\d.]+ to [\d.]+$")
        self.assertEqual(seen["rows"][0][3], "x")

    def test_one_scenario(self):
        seen = self.report(
            f"{self.folder}/bowl.sim -n 200",
            "return {title: document.title, licence: texts('footer pre')[0]}",
        )
        self.assertEqual(seen["verdict"], "cost averages 9.")
        self.assertEqual(seen["sections"], ["answer", "histograms", "metrics", "reproduce"])
        self.assertEqual(seen["title"], "bowl.sim")
        self.assertIn("Mike Bostock", seen["licence"])
        self.assertNotIn(str(self.folder), (self.folder / "r.html").read_text(encoding="utf-8"))

    def test_a_few_scenarios_open_with_their_differences(self):
        seen = self.report("bowl.sim --sweep a=1,3,6,5", "return {rows: rowsOf('answer')}")
        self.assertEqual(
            seen["verdict"], "Compared with a=1, cost is 4 lower with a=3 and 5 higher with a=6."
        )
        self.assertEqual(seen["rows"][0], ["cost", "9", "5\n▼ -4", "14\n▲ +5", "9\n0"])

    def test_an_interval_is_drawn_from_end_to_end(self):
        def edit(result):
            for scenario, mean in zip(result["scenarios"], (10, 30), strict=True):
                cost = next(m for m in scenario["metrics"] if m["name"] == "cost")
                cost.update(mean=mean, half_width=10)

        seen = self.edited(
            "bowl.sim --sweep a=1,2",
            edit,
            """const {x, width} = boxOf("intervals", 2);
               const ticks = ["20", "40"].map((label) => tickAt("intervals", 0, label));
               return {bar: [x, x + width], ticks}""",
        )
        for end, tick in zip(seen["bar"], seen["ticks"], strict=True):
            self.assertAlmostEqual(end, tick, delta=1)

    def test_selection_opens_with_the_winner_and_rings_it(self):
        seen = self.report(
            "bowl.sim --sweep a=6,1,2,3,4,5 --minimize cost --tolerance 0.5",
            """const ring = boxOf("response", -1);
               const [x, y] = [ring.x + ring.width / 2, ring.y + ring.height / 2];
               return {off: x - tickAt("response", 1, "3"), tip: pointAt("response", x, y)}""",
        )
        self.assertEqual(seen["verdict"], "a=3 is best, with the lowest cost: 5.")
        self.assertAlmostEqual(seen["off"], 0, delta=1)
        self.assertEqual(seen["tip"], ["a=3", "5"])

    def test_heat_map_of_the_chosen_alternative(self):
        self.write(
            "s.yaml",
            "model: bowl.sim\nreplications: 2\nsweep: {b: [1, 0], a: {from: 1, to: 3}}\n"
            "scenarios: [{name: x}, {name: y, parameters: {mix: [3]}}]",
        )
        seen = self.report(
            "s.yaml",
            """const labels = () => [...all("#response svg")[0].querySelectorAll(":scope > text")];
               const tiles = labels().slice(0, 6).map((label) => label.textContent);
               choose("#response select", "y");
               const [x, y] = ["x", "y"].map((name) => +labels()[5].getAttribute(name));
               return {tiles, tip: pointAt("response", x, y)}""",
        )
        self.assertEqual(seen["tiles"], ["19", "16", "15", "9", "6", "5"])
        self.assertEqual(seen["tip"], ["y, a=3, b=0", "5"])

    def test_a_sample_has_a_scatter_plot_for_each_parameter(self):
        seen = self.report(
            "bowl.sim --sample a=0:4 --sample b=0:1 --points 40 -n 2 --metrics cost",
            """return {axes: texts("#response svg > text"),
                       dots: all("#response svg > path:last-of-type")
                         .map((path) => path.getAttribute("d").split("M").length - 1)}""",
        )
        self.assertEqual(seen["axes"], ["a", "b"])
        self.assertEqual(seen["dots"], [40, 40])

    def test_series_mark_the_warm_up(self):
        seen = self.report(
            "bowl.sim --until 10 --warmup 6 --series 1 --set a=7",
            """const shade = boxOf("series", 0);
               const titles = texts("#series figcaption bdi");
               return {off: shade.x + shade.width - tickAt("series", 1, "6"), titles}""",
        )
        self.assertIn("level", seen["titles"])
        self.assertAlmostEqual(seen["off"], 0, delta=1)

    def test_the_shares_of_a_state_are_stacked_over_days(self):
        self.write(
            "pump.sim",
            'clock("hours", start="2027-03-29")\npump = State(["up", "down"])\n'
            'def life():\n    delay(12)\n    pump.set("down")\nspawn(life)\n',
        )
        seen = self.report(
            "pump.sim --until 4d --series 1d -n 2 --metrics pump",
            """const [up, down] = [boxOf("series", 0), boxOf("series", 1)];
               return {height: up.height / down.height, width: up.width / down.width,
                       titles: texts("#series figcaption bdi"),
                       labels: texts("#series svg text")}""",
        )
        self.assertEqual(seen["titles"], ["pump"])
        self.assertAlmostEqual(seen["height"], 1 / 2, places=2)
        self.assertAlmostEqual(seen["width"], 1 / 4, places=2)
        self.assertIn("Tue 30 Mar", seen["labels"])

    def test_a_thousand_scenarios_sort_and_stay_few_elements(self):
        seen = self.report(
            "bowl.sim --sweep a=1:40 --sweep b=0:24 -n 2",
            """const first = () => rowsOf("scenarios")[0].slice(0, 3);
               press("#scenarios th button", "cost");
               const lowest = first();
               press("#scenarios th button", "cost");
               const [highest, elements] = [first(), all("main *").length];
               press("#scenarios button", "Show more");
               press(".metric-picker button", "cost");
               choose(".metric-picker select", "tick.started");
               return {lowest, highest, elements, titles: texts("#response figcaption bdi")}""",
        )
        self.assertEqual(
            seen["verdict"], "cost ranges from 5 with a=3, b=0 to 1614 with a=40, b=24."
        )
        self.assertEqual(seen["lowest"], ["3", "0", "5\n▼ -4"])
        self.assertEqual(seen["highest"], ["40", "24", "1614\n▲ +1605"])
        self.assertLess(seen["elements"], 5000)
        self.assertNotIn("cost", seen["titles"])
        self.assertEqual(seen["titles"][-1], "tick.started")

    @unittest.skipIf(IS_FIREFOX, "it needs Chromium's DevTools")
    def test_prints_every_row_on_a_few_pages_with_no_bitmap(self):
        self.report(
            "bowl.sim --sweep=a=1:10 --sweep=b=0:8 -n 30",
            """addEventListener("beforeprint", () => {
                 window.printed = all("#scenarios tbody tr").length;
               })""",
        )
        pdf = base64.b64decode(self.driver.execute_cdp_cmd("Page.printToPDF", {})["data"])
        self.assertIn(len(re.findall(rb"/Type /Page\b", pdf)), range(4, 11))
        self.assertNotIn(b"/Subtype /Image", pdf)
        self.assertEqual(self.ask('return [printed, rowsOf("scenarios").length]'), [90, 60])

    def test_says_what_did_not_fit(self):
        self.write("wide.sim", "a = param(0)\nc = [Counter() for i in range(30)]\n")
        seen = self.report(
            "wide.sim --sweep a=1:1000 -n 1", "return {text: texts('#metrics p')[0]}"
        )
        self.assertIn("5 more metrics did not fit", seen["text"])

    def test_undefined_and_extreme_values(self):
        self.write(
            "odd.sim",
            "a = param(0)\nmix = param([1])\nnever = Tally()\nsome = Tally()\n"
            "if a == 1:\n    some.observe(1)\n"
            "@output\ndef huge():\n    return 1e150 * uniform(1, 2) * a\n"
            "@output\ndef tiny():\n    return 1e-150 * uniform(1, 2)\n",
        )
        probe = "choose('.metric-picker select', 'never.mean')"
        for sweep in ("a=0,1,2", "mix=[1],[2,3] -n 1", "a=0,1 --sweep mix=[1],[2]"):
            with self.subTest(sweep):
                self.assertIn(
                    "response", self.report(f"odd.sim --sweep {sweep}", probe)["sections"]
                )

    def test_a_failure_shows_its_line_and_no_figures(self):
        self.write("bad.sim", "def p():\n    delay(-uniform(1, 2))\nspawn(p)\n")
        self.call("run", "bad.sim", "--report", "r.html", status=1)
        (self.folder / "r.partial.html").rename(self.folder / "r.html")
        seen = self.look("return {banner: texts('.failed')[0], marked: texts('mark')}")
        self.assertEqual(seen["sections"], ["answer", "reproduce"])
        self.assertIn("Line 2: a delay must be 0 or more", seen["banner"])
        self.assertEqual(seen["marked"], ["    delay(-uniform(1, 2))"])

    def test_modules_can_be_saved_and_a_failure_marks_its_own_file(self):
        def edit(result):
            result["provenance"]["spec"]["modules"] = [
                {"name": "bowl", "file_name": "private/bowl.py", "text": "x = 1\ny = 2\n"},
                {"name": "empty"},
            ]
            span = {"file": "private/bowl.py", "module": 1, "line": 2}
            diagnostic = {"span": span, "message": "clash", "calls": [{"span": span}]}
            diagnostic["related"] = [{"span": {"line": 1}, "message": "from here"}]
            result.update(state="FAILED", failure={"diagnostic": diagnostic})

        seen = self.edited(
            "bowl.sim -n 2",
            edit,
            """return {banner: texts(".failed")[0], marked: texts("mark"),
                       names: texts("#reproduce h3 bdi"),
                       spec: texts("#reproduce pre")[0]}""",
        )
        self.assertIn("Line 2 of bowl.py: clashLine 1: from here", seen["banner"])
        self.assertEqual(seen["marked"], ["y = 2"])
        self.click("Save bowl_.yaml")
        self.assertEqual(self.downloaded("bowl_.yaml"), seen["spec"])
        self.assertEqual(seen["names"], ["bowl_.yaml", "bowl_.sim", "bowl.py", "empty.sim"])
        self.assertEqual(seen["spec"], "model: bowl_.sim\nreplications: 2\nseed: 1\n")
        self.assertNotIn("private/", (self.folder / "r.html").read_text(encoding="utf-8"))

    def test_the_saved_files_of_a_model_with_modules_give_the_same_figures(self):
        (self.folder / "lib").mkdir()
        self.write("lib/m.py", "import rates\n@output\ndef x():\n    return rates.draw()\n")
        self.write("lib/rates.py", "def draw():\n    return exponential(3)\n")
        seen = self.report(
            "lib/m.py -n 5",
            """return {names: texts("#reproduce h3 bdi"),
                       texts: texts("#reproduce pre")}""",
        )
        for name, text in zip(seen["names"], seen["texts"], strict=True):
            self.write(name, text)
        self.assertEqual(
            self.result("m.yaml")["scenarios"], self.result("lib/m.py", "-n", 5)["scenarios"]
        )

    def test_many_objects_of_one_shape_have_a_table_that_sorts(self):
        self.write(
            "tools.sim",
            """load = param(1)
tools = [Resource(1) for i in range(8)]
def job(i):
    tools[i].use(load * i)
for i in range(8):
    spawn(job, i)
""",
        )
        key = "<img src=x>, 東京"

        def rename(result):
            for metric in (m for scenario in result["scenarios"] for m in scenario["metrics"]):
                metric["name"] = metric["name"].replace("[7]", f"[{key}]")

        seen = self.edited(
            "tools.sim --until 10 -n 2 --sweep load=1,0.5",
            rename,
            """const opening = rowsOf("families");
               press("#families th button", "utilization");
               const rising = rowsOf("families");
               choose("#families select", "load=0.5");
               return {opening, rising, other: rowsOf("families").at(-1),
                       headings: texts("#families th"), injected: all("main img").length}""",
        )
        self.assertEqual(seen["headings"], ["tools[*]", "utilization", "wait.mean", "queue.mean"])
        self.assertEqual(seen["opening"][0], [f"tools[{key}]", "0.7", "0", "0"])
        self.assertEqual(seen["rising"], seen["opening"][::-1])
        self.assertEqual((seen["other"][1], seen["injected"]), ("0.35\n▼ -0.35", 0))

    def test_a_later_failure_comes_before_the_figures(self):
        failure = {"diagnostic": {"message": "the disk is full"}}
        seen = self.edited(
            "bowl.sim",
            lambda result: result.update(state="FAILED", failure=failure),
            "return {banner: texts('#answer > :first-child')[0]}",
        )
        self.assertRegex(seen["banner"], "failed, so these results are partial.*the disk is full")
        self.assertIn("metrics", seen["sections"])

    def test_partial_results_and_notes_come_first(self):
        seen = self.edited(
            "bowl.sim",
            lambda result: result.update(state="CANCELLED", notes=[{"text": "Beware."}]),
            "return {banners: texts('#answer .banner')}",
        )
        self.assertIn("partial", seen["banners"][0])
        self.assertEqual(seen["banners"][1], "NotesBeware.")

    def test_long_lists_go_by_file_names_that_the_receiver_can_use(self):
        files = {"private/2023/a.csv": 1, "private/2024/a.csv": 2, "private/2024/b.csv": 3}
        scenarios = []
        for name, value in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(name, "x\n" + f"{value}\n" * 20_000)
            mix = {"csv": str(self.folder / name), "column": "x", "rows": "3-"}
            scenarios.append({"name": f"s{value}", "parameters": {"mix": mix}})
        self.write("s.json", json.dumps({"model": "bowl.sim", "scenarios": scenarios}))
        seen = self.report("s.json -n 2", 'return {files: texts("#reproduce pre")}')
        self.assertNotIn("private/", (self.folder / "r.html").read_text(encoding="utf-8"))

        expected = self.result("s.json", "-n", "2")["scenarios"]
        (self.folder / "private").rename(self.folder / "received")
        (self.folder / "received/2024/b.csv").rename(self.folder / "received/b.csv")
        self.write("received/bowl.yaml", seen["files"][0])
        self.write("received/bowl.sim", seen["files"][1])
        self.assertEqual(self.result("received/bowl.yaml")["scenarios"], expected)

    def test_the_page_names_a_tables_file_and_keeps_a_frame(self):
        self.write("tools.sim", TOOLS)
        (self.folder / "private").mkdir()
        for path in ("private/t.csv", "t.csv"):
            self.write(path, "name,No.\nconfidential,3\n")
        frame = [
            {"heading": "name", "numbers": [1, 0], "texts": ["null", "007"]},
            {"heading": "count", "numbers": [2, 5]},
            {"heading": "repair_time", "numbers": [0, 90], "are_durations": True, "blanks": [0]},
        ]
        files = {"csv": "private/t.csv", "columns": {"count": "No."}}
        spec = {"model": "tools.sim", "replications": 2, "tables": [{"frame": frame}]}
        self.write("s.json", json.dumps(spec | {"sweep": {"tools": [files, {"table": 0}]}}))
        saved = self.report("s.json", 'return {spec: texts("#reproduce pre")[0]}')["spec"]
        self.assertNotRegex(saved, "private|confidential")
        self.write("again.yaml", saved)
        self.assertEqual(self.result("again.yaml")["scenarios"], self.result("s.json")["scenarios"])

    def test_names_stay_text_and_the_page_reproduces_the_result(self):
        names = [
            "</script><img src=x onerror=alert(1)>",
            "<!--<script>",
            "null",
            "a: #b",
            "é" * 300,
        ]
        title = '</title>&amp; "q"\u2028'
        self.write("bowl.sim", BOWL + "# </script><script>alert(1)</script>\n")
        self.write("a.csv", '"x ""1"""\n' + "1\n" * 20_000)
        spec = {
            "name": title,
            "model": "bowl.sim",
            "seed": 2**64 - 1,
            "until": 9,
            "warmup": 1,
            "series": {"every": 3},
            "parameters": {"mix": {"csv": "a.csv", "column": 'x "1"'}},
            "scenarios": [{"name": n, "parameters": {"a": i / 7}} for i, n in enumerate(names)],
        }
        self.write("s.json", json.dumps(spec))
        seen = self.report(
            "s.json",
            """return {injected: all("main img, main script").length, title: texts("h1")[0],
                       names: texts("#answer th").slice(1), files: texts("#reproduce pre")}""",
        )
        self.assertEqual((seen["injected"], seen["names"]), (0, names))
        self.assertTrue(seen["title"].startswith('</title>&amp; "q"'))

        expected = self.result("s.json")
        self.write("bowl.yaml", seen["files"][0])
        self.write("bowl.sim", seen["files"][1])
        self.assertEqual(self.result("bowl.yaml"), expected)
