"""showReport within a larger page, which gives it newer data and can replay a replication."""

import functools
import json
import re
import subprocess

from browser import Keys
from program import EXAMPLES
from report.report_page import ReportPageTest, needs_devtools

HOST = """
main.replaceChildren();
window.report = report;
window.replays = [];
window.show = (data, options) =>
  report.showReport(main, data, {onReplay: (request) => replays.push(request), ...options});
"""

DIE = "roll = choice([1, 2, 3, 4, 5, 6])\n@output\ndef pips():\n    return roll\n"


@functools.cache
def bundle():
    entry = EXAMPLES.parent / "client/report/page/report.js"
    command = ["esbuild", entry, "--bundle", "--global-name=report"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


class LiveReportTest(ReportPageTest):
    def data(self, command):
        self.call("run", *command.split(), "--report", "r.html")
        page = (self.folder / "r.html").read_text(encoding="utf-8")
        return json.loads(re.search('<script id="data".*?>(.*?)</script>', page)[1])

    def host(self, data):
        self.look()
        self.script(f"{bundle()}; const main = document.querySelector('main'); {HOST}")
        self.show(data)

    def show(self, data, **options):
        self.script("show(JSON.parse(arguments[0]), arguments[1])", json.dumps(data), options)

    def test_newer_data_keeps_choices_focus_and_scroll(self):
        earlier, later = (self.data(f"bowl.sim --sweep a=1,6,3 --set b={b} -n 5") for b in (0, 1))
        self.resize(390, 800)
        self.host(earlier)
        self.click("Remove noisy")
        self.ask("press('#scenarios th button', 'cost'); choose('#metrics select', 'a=6')")
        self.focus("#intervals svg")
        self.press(Keys.HOME)
        self.ask("all('#metrics .scrolls')[0].scrollLeft = 50")
        place = """return [scrollY, all("#metrics .scrolls")[0].scrollLeft, document.activeElement,
                           all("#metrics select")[0].value, texts(".metric-picker .chip")]"""
        before = self.ask(place)
        self.assertEqual(self.texts(".tip div"), ["a=1", "Mean: 9"])

        self.show(later)
        self.assertEqual(self.ask(place), before)
        self.assertEqual(self.texts(".tip div"), ["a=1", "Mean: 19"])
        self.assertEqual(self.texts("#scenarios td:first-child"), ["3", "1", "6"])
        self.check()

    def test_an_update_gives_the_page_that_a_fresh_start_does(self):
        results = [
            self.data(f"bowl.sim {flags}")
            for flags in (
                "-n 1",
                "--sweep a=1:3 --sweep b=0,1 --minimize cost --tolerance 1",
                "--sweep a=1,2 --until 5 --series 1 -n 3",
            )
        ]
        self.host(results[0])
        compare = """const [main, fresh] = [all("main")[0], document.createElement("div")];
            main.after(fresh);
            report.showReport(fresh, arguments[0], {onReplay() {}});
            const isSame = main.firstChild.firstChild.isEqualNode(fresh.firstChild.firstChild);
            fresh.remove();
            return isSame"""
        for data in [*results[1:], results[0]]:
            self.show(data)
            probe = compare.replace("arguments[0]", json.dumps(data))
            self.assertTrue(self.ask(probe))

    def test_a_snapshot_takes_its_spec_from_the_page(self):
        data = self.data("bowl.sim --sweep a=1,2 -n 2")
        data.update(state="RUNNING", provenance={})
        self.host(data)
        self.assertIn("partial", self.text(".banner"))
        spec = {"sweep": {"a": {"from": 1, "to": 2}}, "leading_metrics": ["noisy"]}
        self.show(data, spec=spec, isLive=True, hasHeading=False)
        sections = self.check()["sections"]
        self.assertEqual(("response" in sections, "reproduce" in sections), (True, False))
        self.assertEqual(self.texts("#answer td:first-child")[:2], ["noisy", "cost"])
        self.assertNotIn("partial", self.text("#answer"))
        self.assertEqual(self.texts("h1"), [])

    @needs_devtools
    def test_a_bar_replays_by_click_by_enter_and_by_a_second_tap(self):
        self.write("die.sim", DIE)
        data = self.data("die.sim -n 300")
        self.look()
        self.assertNotIn("replay", self.text("#histograms").lower())
        self.host(data)

        def replayed():
            requests = self.script("return replays.splice(0)")
            for request in requests:
                self.assertEqual(request["scenario"], data["scenarios"][0]["name"])
                self.assertEqual(request["metric"], "pips")
            return [(request["low"], request["high"], request["pick"]) for request in requests]

        self.click("Replay the highest")
        self.click("Replay the lowest")
        self.assertEqual(replayed(), [(6, 6, "max"), (1, 1, "min")])
        self.focus("#histograms svg")
        self.press(Keys.HOME, Keys.RIGHT, Keys.ENTER)
        self.assertEqual(replayed(), [(2, 2, "max")])
        self.find("#histograms svg").click()
        self.assertIn(replayed(), ([(3, 3, "max")], [(4, 4, "max")]))

        self.find("h1").click()
        self.tap("#histograms svg > path:nth-of-type(1)")
        self.see("Tap again", ".tip")
        self.assertEqual(replayed(), [])
        self.tap("#histograms svg > path:nth-of-type(1)")
        self.assertEqual(self.until(replayed), [(1, 1, "max")])

    def test_the_worst_is_named_if_the_direction_is_known(self):
        self.host(self.data("bowl.sim --sweep a=1,6 --maximize cost --tolerance 1"))
        self.click("Replay the worst")
        request = {"scenario": "a=1", "metric": "cost", "low": 9, "high": 9, "pick": "min"}
        self.assertEqual(self.script("return replays"), [request])
