"""The report as a reader uses it: on a phone, on paper, by keyboard, and with other choices."""

import json

from browser import Keys
from program import EXAMPLES
from report.report_page import ReportPageTest, needs_devtools

# A quarter of a thousand replications are heads, give or take 14.
COIN = """\
flip = 1 if random() < 0.25 else 0
part = uniform(0, 40)
@output
def heads():
    return flip
@output
def fraction():
    return part
"""

WILD = (
    "".join(f"@output\ndef {name}():\n    return 1\n" for name in "abcd")
    + """\
@output
def wild():
    return lognormal(mu=0, sigma=3)
"""
)


class ReaderTest(ReportPageTest):
    def clinic(self, flags="", probe=""):
        return self.report(f"{EXAMPLES}/clinic.yaml -n 20 {flags}", probe)

    def add_metrics(self):
        for name in ("nurse.utilization", "nurse.queue.mean", "patient.unfinished", "balked"):
            self.ask(f"choose('.metric-picker select', '{name}')")

    def chips(self, within):
        return self.texts(f"{within} .chip")

    def test_a_doubt_about_another_metric_is_under_the_answer(self):
        self.write("rare.sim", WILD)
        probe = (
            "return {above: texts('.notes p').join(), below: texts('#answer > details p').join()}"
        )
        for first, place, other in (("wild", "above", "below"), ("a, b, c, d", "below", "above")):
            with self.subTest(first):
                self.write("rare.yaml", f"model: rare.sim\nleading_metrics: [{first}]\n")
                seen = self.report("rare.yaml -n 50", probe)
                self.assertIn("'wild' is too skewed", seen[place])
                self.assertNotIn("wild", seen[other])

    def test_a_tally_leads_with_its_mean(self):
        seen = self.report(f"{EXAMPLES}/clinic.sim --until 600 -n 20")
        self.assertRegex(seen["verdict"], r"^stay\.mean averages")

    @needs_devtools
    def test_a_phone_shows_the_whole_answer_and_says_what_scrolls(self):
        self.resize(390, 800)
        probe = """return {
            beyond: all("#answer td").filter((td) => td.getBoundingClientRect().right > 390).length,
            scales: all("svg").map((svg) => Math.round(100 * svg.getScreenCTM().a)),
            sizes: all("svg text").map((text) => getComputedStyle(text).fontSize),
            hinted: all(".scroll-hint").filter((hint) => hint.checkVisibility())
              .map((hint) => hint.closest("section").id)}"""
        for seen in (
            self.clinic("--series 60", probe),
            self.report(f"{EXAMPLES}/inventory.yaml --tolerance 5", probe),
        ):
            self.assertEqual(seen["beyond"], 0)
            self.assertEqual((set(seen["scales"]), set(seen["sizes"])), ({100}, {"12px"}))
            self.assertEqual(seen["hinted"], ["scenarios", "metrics"])

    @needs_devtools
    def test_a_wide_table_scrolls_on_a_screen_and_is_split_on_paper(self):
        self.clinic()
        self.assertFalse(self.find("#scenarios .scroll-hint").is_displayed())
        self.add_metrics()
        headings = self.check("return {all: texts('#scenarios th')}")["all"]
        self.assertTrue(self.find("#scenarios .scroll-hint").is_displayed())

        self.addCleanup(self.driver.execute_cdp_cmd, "Emulation.setEmulatedMedia", {})
        self.script("dispatchEvent(new Event('beforeprint'))")
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
        self.resize(680, 900)  # A4, less its margins.
        printed = self.check("return {all: texts('#scenarios th')}")["all"]
        self.assertGreater(printed.count("Scenario"), 1)
        self.assertEqual([title for title in printed if title != "Scenario"], headings[1:])

    def test_the_keyboard_browses_a_menu_and_keeps_its_place(self):
        self.report("bowl.sim --sweep a=1,2 --until 5 -n 2")
        before = self.chips(".metric-picker")
        menu = self.find(".metric-picker select")
        second = self.script("return arguments[0].options[2].text", menu)
        self.focus(".metric-picker select")
        self.press(Keys.DOWN, Keys.DOWN)
        self.assertEqual(self.chips(".metric-picker"), before)
        self.press(Keys.ENTER)
        self.assertEqual(self.chips(".metric-picker"), [*before, second])
        self.assertEqual(self.driver.switch_to.active_element, menu)

        # Removing the last chip leaves the focus beside where it was.
        self.focus(".metric-picker .chip:last-of-type")
        self.press(Keys.ENTER)
        self.assertEqual(self.chips(".metric-picker"), before)
        self.assertEqual(self.driver.switch_to.active_element, menu)

    def test_every_chart_gives_its_values_by_keyboard(self):
        self.report("bowl.sim --sweep a=1,3 -n 2 --metrics cost")
        self.focus("#intervals svg")
        self.press(Keys.HOME)
        self.assertEqual(self.texts(".tip div"), ["a=1", "Mean: 9"])
        self.press(Keys.RIGHT)
        self.assertEqual(self.texts(".tip div"), ["a=3", "Mean: 5"])
        self.press(Keys.ESCAPE)
        self.assertEqual(self.texts(".tip div"), [])

        probe = "return {mute: all('svg:not([tabindex])').length, charts: all('svg').length}"
        for flags in ("--sensitivity cost --until 5 --series 1", "--minimize cost"):
            seen = self.report(f"bowl.sim --over a=2:4 --over b=0,1 --budget 600 {flags}", probe)
            self.assertGreater(seen["charts"], 2)
            self.assertEqual(seen["mute"], 0)

    @needs_devtools
    def test_a_tap_gives_a_value(self):
        self.resize(390, 800)
        self.report("bowl.sim --sweep a=1,3 -n 2 --metrics cost")
        self.tap("#response svg > path:last-of-type")
        self.until(lambda: self.texts(".tip div") == ["a=1", "9"], "the tip")

    def test_whole_numbers_are_drawn_over_their_ticks(self):
        self.write("coin.sim", COIN)
        seen = self.report(
            "coin.sim -n 1000",
            """const {x, width} = boxOf("histograms", 0);
               const ticks = ["0", "1"].map((label) => tickAt("histograms", 0, label));
               return {middle: x + width / 2, ticks, tip: pointAt("histograms", ticks[1], 80),
                       labels: texts("#histograms figure:first-child .tick")}""",
        )
        self.assertEqual(seen["labels"], ["0", "1"])
        self.assertAlmostEqual(seen["middle"], sum(seen["ticks"]) / 2, delta=1)
        self.assertRegex(seen["tip"][1], r"^2\d\d replications at 1$")
        self.focus("#histograms figure:last-child svg")
        self.press(Keys.HOME)
        self.assertRegex(self.text(".tip"), r"from 0 to under \d")

    def test_series_follow_the_metrics_and_have_units(self):
        self.clinic("--series 60")
        self.assertEqual(
            self.texts("#series figcaption"),
            ["doctor.utilization share of units in use", "doctor.queue number waiting"],
        )
        self.click("Remove doctor.wait.mean")
        self.click("Remove doctor.utilization")
        self.ask("choose('.metric-picker select', 'nurse.queue.mean')")
        self.assertEqual(self.texts("#series figcaption bdi"), ["nurse.utilization", "nurse.queue"])
        self.assertIn("time, in the model's unit", self.ask("return texts('#series text')"))

    def test_no_tip_has_the_noise_of_binary_fractions(self):
        self.report("bowl.sim --until 0.5 --series 0.1 -n 2")
        self.focus("#series svg")
        self.press(Keys.HOME, Keys.RIGHT, Keys.RIGHT)
        self.assertEqual(self.texts(".tip div")[-1], "from time 0.2 to 0.3")

    def test_the_top_table_has_what_metrics_asks_for(self):
        seen = self.clinic(
            "--metrics nurse,doctor.wait.max,stay.min",
            "return {names: texts('#answer .metric-row td:first-child')}",
        )
        nurse = ["nurse.utilization", "nurse.wait.mean", "nurse.queue.mean"]
        self.assertCountEqual(seen["names"], [*nurse, "doctor.wait.max", "stay.min"])

    def test_long_names_that_differ_in_the_middle_look_different(self):
        long = "the plan that the committee of the northern region proposed"
        scenarios = [{"name": f"{long} with {n} doctors in {long}"} for n in ("five", "six")]
        self.write("s.json", json.dumps({"model": "bowl.sim", "scenarios": scenarios}))
        labels = self.report("s.json -n 2 --metrics cost", "return {all: texts('#intervals text')}")
        for count in ("five", "six"):
            self.assertTrue(any(f"{count} doctors" in label for label in labels["all"]), labels)

    def test_a_sort_outlasts_a_change_of_metrics(self):
        self.report("bowl.sim --sweep a=1,6,3 -n 2")
        self.ask("press('#scenarios th button', 'cost')")
        self.click("Remove noisy")
        self.assertEqual(self.texts("#scenarios td:first-child"), ["3", "1", "6"])
        self.assertEqual(self.texts("#scenarios [aria-sort=ascending]"), ["cost"])

    def test_a_scenario_keeps_its_colour_and_none_is_dropped_unasked(self):
        self.report("bowl.sim --sweep a=11:20 -n 2 --metrics noisy")
        for a in range(12, 18):
            self.ask(f"choose('#histograms select', 'a={a}')")
        colours = """return [
            all("#histograms .chip").map((c) => [c.innerText, c.firstChild.style.background]),
            all("#histograms svg > path:nth-of-type(3n + 1)").map((bars) => bars.style.fill)]"""
        chips, bars = self.ask(colours)
        self.assertEqual((len(set(bars)), bars), (8, [colour for _, colour in chips]))
        self.assertEqual(self.texts("#histograms select"), [])
        self.assertIn("8 at most", self.text("#histograms .picker"))
        self.click("Remove a=11")
        self.assertEqual(self.ask(colours), [chips[1:], bars[1:]])

    def test_a_heat_map_makes_room_for_its_numbers(self):
        probe = "return {labels: texts('#response svg > text')}"
        seen = self.report("bowl.sim --sweep a=101:118 --sweep b=0:15 -n 1 --metrics cost", probe)
        self.assertEqual(seen["labels"][0], str(98**2 + 150 + 5))
        self.assertGreater(len(seen["labels"]), 18 * 16)

    def test_one_replication_has_no_talk_of_intervals(self):
        for flags in (
            "--until 5 --series 1",
            "--sweep a=1,2",
            "--sweep a=1:40",
            "--sample a=0:4 --points 6",
        ):
            self.report(f"bowl.sim -n 1 {flags}")
            self.assertNotRegex(self.text("main"), "interval|confidence|real|Mean|spread")

    def test_the_first_screen_has_the_question(self):
        seen = self.clinic(probe="return {rows: rowsOf('answer')}")
        self.assertEqual(
            seen["rows"][:2], [["doctors", "5", "5", "6"], ["patients_per_hour", "10", "11", "11"]]
        )
        self.assertEqual(
            [row[0] for row in seen["rows"][2:]],
            ["stay.mean", "reneged", "doctor.wait.mean", "doctor.utilization"],
        )
        self.assertIn("profit", self.report(f"{EXAMPLES}/charging.yaml -n 3")["verdict"])

        # Without leading_metrics, the resources share the room.
        self.report("clinic.sim --until 600 -n 5")
        self.assertLessEqual({"nurse.wait.mean", "doctor.wait.mean"}, set(self.texts(".tile bdi")))
        self.report("bowl.sim --sweep a=1:9 --sweep b=0,1 -n 2")
        self.assertEqual(
            self.text(".parameter-ranges"), "The scenarios vary a (1 to 9) and b (0, 1)."
        )

    def test_only_a_known_direction_is_coloured(self):
        probe = """return {marks: all("#scenarios tbody tr:last-child small")
            .slice(0, 2).map((mark) => [mark.innerText[0], mark.classList[1]])}"""
        for flags, cost in (
            ("-n 30", "ink"),
            ("--minimize cost --tolerance 1", "good"),
            ("--maximize cost --tolerance 1", "bad"),
        ):
            seen = self.report(f"bowl.sim --sweep a=1,3 {flags}", probe)
            self.assertEqual(seen["marks"][0], ["▼", cost])
            self.assertIn(seen["marks"][1][1], ("ink", "faint"))

    @needs_devtools
    def test_the_theme_follows_the_system_unless_the_page_says(self):
        self.report("bowl.sim -n 2")
        self.addCleanup(self.driver.execute_cdp_cmd, "Emulation.setEmulatedMedia", {})

        def is_light(system, theme, media=""):
            features = [{"name": "prefers-color-scheme", "value": system}]
            emulation = {"media": media, "features": features}
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", emulation)
            self.script("document.documentElement.dataset.theme = arguments[0]", theme)
            paper = self.script("return getComputedStyle(document.body).backgroundColor")
            return paper == "rgb(255, 255, 255)"

        self.assertEqual([is_light("light", ""), is_light("dark", "")], [True, False])
        self.assertEqual([is_light("light", "dark"), is_light("dark", "light")], [False, True])
        self.assertTrue(is_light("dark", "dark", "print"))
