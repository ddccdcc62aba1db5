"""The web page, as a user meets it in a real browser."""

import csv
import json
import math
import re
import subprocess

from browser import BrowserTest, Keys
from program import MANYRUN, QUEUE

# Every figure of this model can be worked out by hand.
BOWL = """\
a = param(1, low=0, high=6, step=1, help="How <b>far</b> to go")
rule = param("plain", choices=["plain", "double"])

@output
def cost():
    return ((a - 3) ** 2 + 5) * (2 if rule == "double" else 1)

@output
def noisy():
    return a + uniform(0, 1)
"""

PLANT = """\
from dataclasses import dataclass
from rates import PRICE

@dataclass
class Tool:
    name: str
    count: int

tools = table(Tool)

@output
def outlay():
    return PRICE * sum(tool.count for tool in tools)
"""

MARKUP = "<img src=x onerror=alert(1)>"
EDITOR = "document.querySelector('.CodeMirror').CodeMirror"

# The page's rules for a class that also match something inside a part with styles of its own.
RULES_THAT_REACH = """
const part = arguments[0];
const flat = (rules) => [...rules].flatMap((rule) => [rule, ...flat(rule.cssRules ?? [])]);
return [...document.styleSheets].flatMap((sheet) => flat(sheet.cssRules))
  .map((rule) => rule.selectorText ?? "")
  .filter((selector) => selector.includes(".") && !selector.includes(part))
  .filter((selector) => document.querySelector(`${part} :is(${selector})`));
"""


class PageTest(BrowserTest):
    def setUp(self):
        super().setUp()
        self.write("bowl.sim", BOWL)

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def submit(self, *arguments):
        id = self.call("submit", *arguments)[0].strip()
        self.call("watch", id)
        return id

    def go(self, fragment):
        self.script("location.hash = arguments[0]", fragment)

    def see_estimate(self, name, value):
        self.until(lambda: f"{name}\n{value}" in map(str.strip, self.texts(".estimate")), value)

    def run_and_see(self, text):
        self.click("Run")
        self.see("Done", ".badge")
        self.see(text, ".report")

    def assert_fits(self):
        widths = "return [document.documentElement.scrollWidth, innerWidth]"
        self.assertLessEqual(*self.script(widths))


class OwnPageTest(PageTest):
    """The page of `manyrun ui`."""

    def open(self, *arguments, port=0):
        flags = ["--no-browser", "--port", port]
        self.ui = self.start("ui", *arguments, *flags, stdin=subprocess.DEVNULL)
        self.link = self.ui.stdout.readline().strip() or self.fail(self.ui.stderr.read())
        self.driver.get(self.link)
        self.find("h1")

    def test_from_an_example_to_an_answer_its_replay_and_a_report(self):
        self.open()
        self.assertNotIn("code", self.driver.current_url)
        self.click("Clinic staffing")
        self.see("stay.mean", ".estimate")
        self.enter("Name of scenario 3", "seven doctors")
        self.enter("doctors", "7", "[name='scenario 3']")
        self.run_and_see("seven doctors")
        [id] = self.listed()
        stored = json.loads(self.call("results", id, "--format", "json")[0])
        self.assertEqual(stored["scenarios"][2]["parameters"]["doctors"], 7)

        self.assertEqual(self.script(RULES_THAT_REACH, ".report"), [])

        self.click("Download…")
        self.click("Download the report")
        self.assertIn("seven doctors", self.downloaded("clinic-staffing.html"))
        self.click("Download the runs")
        runs = list(csv.DictReader(self.downloaded("clinic-staffing-runs.csv").splitlines()))
        self.assertEqual(len(runs), 3 * 200)
        self.click("Download the log")
        self.assertIn("nurse", self.downloaded("clinic-staffing-requests.csv"))
        self.click("Close")

        self.click("Replay the highest")
        self.find(".stage canvas")
        self.assertEqual(self.script(RULES_THAT_REACH, ".replay"), [])
        about = re.search(r"Replication (\d+) of (.+), in which (\S+)", self.text(".heading"))
        highest = max(runs, key=lambda run: float(run[about[3]]))
        self.assertEqual([highest["replication"], highest["scenario"]], [about[1], about[2]])

    def test_editing_shows_errors_and_loses_nothing(self):
        self.open("queue.sim")
        self.see("queue.sim", ".files")
        self.script(f"{EDITOR}.focus()")
        self.press(Keys.DOWN * 9, "gap = expone")
        self.see("exponential(", ".CodeMirror-hints")
        self.press(Keys.ENTER, "(sevrers)")
        self.see("sevrers is not defined", ".line-problem")
        self.assertEqual(self.text(".problem-mark"), "sevrers")
        self.see("queue.sim, line 8", ".status")

        # Tab indents, except just after Escape.
        self.press(Keys.ENTER, Keys.TAB, Keys.ESCAPE, Keys.TAB)
        self.assertFalse(self.script(f"return {EDITOR}.hasFocus()"))
        edited = QUEUE + "gap = exponential(sevrers)\n    "
        self.driver.refresh()
        self.until(lambda: self.script(f"return {EDITOR}.getValue()") == edited, "the draft")
        self.assertEqual(self.read("queue.sim"), QUEUE)
        self.click("Save")
        self.see("Saved queue.sim")
        self.assertEqual(self.read("queue.sim"), edited)

        self.script(f"{EDITOR}.setValue('# Mine.')")
        self.write("queue.sim", "# Theirs.")
        self.click("Save")
        self.click("Save mine as queue_mine.sim")
        self.see("# Theirs.", ".CodeMirror")
        self.assertEqual(
            [self.read("queue.sim"), self.read("queue_mine.sim")], ["# Theirs.", "# Mine."]
        )

    def test_a_new_model_can_be_rewritten_and_lead_with_any_metric(self):
        self.open()
        self.click("New model")
        self.see("No errors")
        self.script(f"{EDITOR}.setValue(''); {EDITOR}.focus()")
        self.press("n = param(3)\n@output\ndef one():\nx = 1\nreturn x\n", "@output\n")
        self.press("def twice():\nif n:\npass\nx = 2\nif n:\nx *= n\n", Keys.BACKSPACE, "return x")
        self.see("No errors · 1 parameter")
        self.assertIn("\n        x *= n\n    return x", self.script(f"return {EDITOR}.getValue()"))
        self.click("Ask a question")
        self.click("Choose a metric")
        self.choose("Metric", "twice")
        self.click("Add")
        self.see("leading_metrics: [twice]", ".spec")
        self.run_and_see("twice averages 6")

    def test_a_bad_cell_is_marked_in_its_own_file(self):
        self.write("plant.sim", PLANT)
        self.write("rates.sim", "PRICE = 10\n")
        self.write("tools.csv", "name,count\nSaw,2\nLathe,lots\n")
        self.write("plant.yaml", "model: plant.sim\nparameters:\n  tools: {csv: tools.csv}\n")
        self.open("plant.yaml")
        self.click("Edit the model")
        self.click("tools.csv, line 3")
        self.see("Lathe,lots", ".problem-mark")

    def test_a_search_shows_its_ranges_and_its_course(self):
        self.write("bowl.yaml", "model: bowl.sim\nover: a\noptimize: {minimize: cost}\n")
        self.open("bowl.yaml")
        hints = [self.control(name).get_attribute("placeholder") for name in ("From", "To", "Step")]
        self.assertEqual(hints, ["0", "6", "1"])
        self.run_and_see("a=3")
        self.click("Experiments")
        self.see("Done", ".list")
        self.assertNotEqual(self.text("td.count"), "0")

        # The same experiment as if it were running, with two snapshots of one step each.
        self.script("""
            const send = fetch;
            let report;
            const at = (at, mean) => {
              const search = { summary: `Best ${mean}`, spent: at, steps: [{ at, mean }] };
              return { ...report, state: "RUNNING", search, metrics: [], scenarios: [] };
            };
            const line = (reply) => `${JSON.stringify(reply)}\\n`;
            window.fetch = async (path, options) => {
              if (path.includes("Watch")) {
                const text = line({ report: at(20, 6) }) + line({ report: at(30, 5) });
                const start = (body) => body.enqueue(new TextEncoder().encode(text));
                return new Response(new ReadableStream({ start }));
              }
              const response = await send(path, options);
              if (!path.includes("Get")) return response;
              const lines = (await response.text()).trim().split("\\n");
              const reply = Object.assign({}, ...lines.map((each) => JSON.parse(each)));
              report = reply.report;
              const info = { ...reply.info, state: "RUNNING" };
              return new Response(line({ info, report: at(10, 9) }));
            };""")
        self.click("bowl.sim")
        self.see("Best 5", ".verdict")
        self.assertEqual(self.find("#search svg > path").get_attribute("d").count("V"), 2)

    def test_the_form_keeps_the_spec_and_its_command_runs_it(self):
        written = (
            "# Why?\nmodel: bowl.sim\nseed: 18446744073709551615  # The most.\n"
            "parameters:\n  a: 1  # Today.\nantithetic: true\nreplications: 1_0\n"
        )
        self.write("it's a $pec.yaml", written)
        self.open("it's a $pec.yaml")
        self.see_estimate("cost", "9")
        self.see("How <b>far</b> to go")
        self.see("The spec also has antithetic")
        self.control("a slider").send_keys(Keys.RIGHT)
        self.see_estimate("cost", "6")
        self.choose("rule", "double")
        self.see_estimate("cost", "12")
        self.assertEqual(self.listed(), {})

        self.enter("a", "9")
        self.see("the highest is 6", ".launcher")
        self.enter("a", "2")
        self.click("Save")
        self.see("Saved it's")
        expected = written.replace("a: 1  # Today.\n", "a: 2  # Today.\n  rule: double\n")
        self.assertEqual(self.read("it's a $pec.yaml"), expected)
        command = self.text(".command code").replace("manyrun", '"$0"', 1) + " --format json"
        result = json.loads(
            subprocess.check_output(["sh", "-c", command, MANYRUN], cwd=self.folder)
        )
        self.assertEqual(result["scenarios"][0]["metrics"][0]["mean"], 12)

    def test_a_preview_is_cancelled_by_the_next(self):
        self.write("endless.yaml", "model: queue.sim\nuntil: 1e15\n")
        self.open("endless.yaml")
        self.script("""
            const send = fetch;
            window.runs = [];
            window.fetch = (path, options) => {
              if (path.includes("Run")) {
                const isAlone = runs.every((run) => run.signal.aborted);
                runs.push({ signal: options.signal, isAlone });
              }
              return send(path, options);
            };""")
        for count in (1, 2):
            self.control("servers slider").send_keys(Keys.RIGHT)
            self.until(lambda count=count: self.script("return runs.length") >= count, "a run")
        self.assertTrue(self.script("return runs.every((run) => run.isAlone)"))
        self.click("Experiments")
        self.see("Nothing has been run yet")
        self.assertTrue(self.script("return runs.at(-1).signal.aborted"))

    def test_each_kind_of_study(self):
        self.write("bowl.yaml", "model: bowl.sim\n")
        self.open("bowl.yaml")
        self.see_estimate("cost", "9")
        self.click("Sweep")
        self.enter("Values, with commas between", "1, 3, 6")
        self.see("3 scenarios", ".launcher")
        self.click("Precision")
        self.enter("To within ±", "5%")
        self.see("precision: {metrics: [cost], relative: 5%}", ".spec")
        self.click("Select")
        self.see("Look for: choose the least or the most", ".launcher")
        self.choose("Look for", "The least")
        self.see("Tolerance", ".launcher")
        self.enter("Tolerance", "0.5")
        self.run_and_see("a=3")

        # The mean of `noisy` is a + 0.5, so the constraint needs a of 5 or more.
        self.click("Ask")
        self.click("Optimise")
        self.see("Set aside: sweep, select")
        self.enter("Budget", "600")
        self.click("Add a constraint")
        self.enter("Constraint 1, quantity", "noisy")
        self.choose("Constraint 1, comparison", "at least")
        self.enter("Constraint 1, limit", "5")
        self.run_and_see("a=5")

        self.click("Ask")
        self.click("Sensitivity")
        self.see("sensitivity: {metrics: [cost]}", ".spec")
        self.see("Ready", ".launcher")
        self.click("Sweep")
        self.see("sweep:\n  a: [1, 3, 6]", ".spec")

    def test_comparing_gives_only_what_the_results_support(self):
        self.open()
        first = self.submit("bowl.sim", "-n", 100)

        def half_width(id):
            result = json.loads(self.call("results", id, "--format", "json")[0])
            return result["scenarios"][0]["metrics"][1]["half_width"]

        def compare(*arguments):
            other = self.submit("bowl.sim", *arguments)
            self.go(f"#/experiments/{first}/compare/{other}")
            self.see(other[:8], ".pair")
            rows = [row.split("\t") for row in self.texts(".figures tbody tr")]
            return other, {name: cells[2:] for name, *cells in rows}

        # With one seed the errors may be correlated, so the half-widths add.
        other, rows = compare("-n", 100, "--set", "a=2")
        self.assertEqual(rows["cost"], ["-3", "▼ B is lower"])
        self.assertEqual(rows["noisy"], [f"+1.00 ± {2 * half_width(first):.2f}", "▲ B is higher"])

        other, rows = compare("-n", 100, "--seed", 2)
        margin = math.hypot(half_width(first), half_width(other))
        self.assertTrue(rows["noisy"][0].endswith(f"± {margin:.3f}"), rows)
        self.assertEqual(rows["noisy"][1], "Could be chance")

        self.assertEqual(
            compare("-n", 1, "--set", "a=6")[1]["noisy"], ["—", "Too few replications"]
        )
        selection = ["--sweep", "a=2,6", "--minimize", "noisy", "--tolerance", 1]
        self.assertEqual(compare(*selection)[1]["noisy"], [])
        self.see("No differences are given")

    def test_work_outlives_a_restart_of_ui(self):
        self.write("bowl.yaml", "model: bowl.sim\n")
        self.open("bowl.yaml")
        self.enter("a", "3")
        self.see_estimate("cost", "5")
        port = re.search(r":(\d+)/", self.link)[1]
        self.ui.terminate()
        self.finish(self.ui, 0)
        self.click("Run")
        self.see("The server cannot be reached")
        self.click("Save")
        self.click("Download bowl.yaml")
        self.assertEqual(self.downloaded("bowl.yaml"), "model: bowl.sim\nparameters:\n  a: 3\n")
        self.click("Close")
        self.open(port=port)
        self.see_estimate("cost", "5")
        self.enter("a", "5")
        self.see_estimate("cost", "9")
        self.run_and_see("cost")


class SharedPageTest(PageTest):
    """The page of `manyrun serve`."""

    def serve_page(self, port=0):
        self.server, _ = self.serve("--web-listen", f"127.0.0.1:{port}", "--threads", 1)
        self.link = self.server.stdout.readline().split()[-1]

    def sign_in(self, name, role, fragment=""):
        token = self.call("token", "add", name, "--role", role)[0].strip()
        self.driver.get(self.link + fragment)
        self.enter("Token", token + Keys.ENTER)
        self.find("h1")

    def test_dropped_files_are_run_changed_compared_extended_and_deleted(self):
        self.serve_page()
        self.sign_in("ann", "run")
        spec = f'name: "{MARKUP}"\nmodel: plant.sim\nreplications: 20\n'
        files = {
            "plant.sim": PLANT,
            "rates.sim": "PRICE = 10\n",
            "plant.yaml": spec + "parameters:\n  tools: {csv: data/tools.csv}\n",
            "tools.csv": "name,count\r\nSaw,2\r\nLathe,1\r\n",
            "notes.docx": "",
        }
        drop = """
            const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(arguments[0])) {
              dataTransfer.items.add(new File([text], name));
            }
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));"""
        self.script(drop, files)
        self.see("Left out notes.docx")
        self.click("Dismiss")
        self.see_estimate("outlay", "30")
        self.click("Download…")
        self.click("Download tools.csv")
        self.assertEqual(self.downloaded("tools.csv"), "name,count\nSaw,2\nLathe,1\n")
        self.click("Close")
        self.run_and_see("outlay")

        self.click("Run again with a change")
        self.see_estimate("outlay", "30")
        self.see("Estimate", ".kind:has(:checked)")
        self.choose("tools", "Rows typed here")
        self.enter("tools, row 1, name", "Drill")
        self.enter("tools, row 1, count", "7")
        self.see_estimate("outlay", "70")
        self.enter("Name", "Drills")
        self.run_and_see("outlay")
        self.click("Extend…")
        self.enter("Replications of each scenario", "50" + Keys.ENTER)
        self.see("50 replications", ".report")

        newer, older = self.listed()
        self.click("Experiments")
        self.click(f"Choose {MARKUP}, {older[:8]}")
        self.click(f"Choose Drills, {newer[:8]}")
        self.click("Compare")
        self.see("outlay\t30\t70", ".figures")
        self.assertEqual(self.texts("img"), [])
        self.click("Experiments")
        self.enter("Search", "drill")
        self.until(lambda: self.texts(".list .name a") == ["Drills"], "one row")
        self.click(f"Choose Drills, {newer[:8]}")
        self.click("Delete…")
        self.click("Delete")
        self.see("No experiment's name")
        self.assertEqual(list(self.listed()), [older])

    def test_a_viewer_opens_a_link_and_can_change_nothing(self):
        self.serve_page()
        id = self.submit("queue.sim", "--until", 20, "-n", 30)
        self.driver.get(f"{self.link}#/experiments/{id}")
        self.enter("Token", "wrong" + Keys.ENTER)
        self.see("The server refused this token")
        self.sign_in("boss", "view", f"#/experiments/{id}")
        self.see("desk.wait.mean", ".report")
        self.assertEqual(self.texts(".heading .btn"), ["Replay", "Download…", "Copy link"])
        self.click("Replay")
        self.find(".stage canvas")
        self.go("#/ask")
        self.see("Your token can only view")

        self.call("token", "revoke", "boss")
        self.click("Experiments")
        self.see("Your token is no longer accepted")

    def test_watching_goes_on_through_a_restart_and_can_cancel(self):
        self.serve_page()
        id = self.call("submit", "queue.sim", "--until", "2e6", "-n", 1_000_000)[0].strip()
        self.sign_in("root", "admin", f"#/experiments/{id}")
        self.see("desk.wait.mean", ".report")
        self.server.kill()
        self.server.wait()
        self.see("The connection is lost")
        self.serve_page(re.search(r":(\d+)/?$", self.link)[1])
        self.until(lambda: "connection is lost" not in self.text("main"), "a new connection")
        self.click("Cancel")
        self.see("Cancelled", ".badge")
        self.assertEqual(self.listed()[id]["state"], "CANCELLED")

    def test_on_a_phone_with_only_a_keyboard(self):
        def tab_to(name):
            focused = "const node = document.activeElement; return node.ariaLabel ?? node.innerText"
            for _ in range(60):
                self.press(Keys.TAB)
                if self.script(focused) == name:
                    return
            self.fail(f"Tab never reaches {name!r}")

        self.resize(390, 800)
        self.serve_page()
        self.sign_in("ann", "run")
        self.assert_fits()
        tab_to("New model")
        self.press(Keys.ENTER)
        self.see("No errors")
        self.assert_fits()
        tab_to("Ask a question")
        self.press(Keys.ENTER)
        self.see("Ready")
        tab_to("customers_per_hour slider")
        self.press(Keys.RIGHT)
        self.see("customers_per_hour: 21", ".spec")
        self.assert_fits()
        self.enter("Replications", "30")
        tab_to("Run")
        self.press(Keys.ENTER)
        self.see("Done", ".badge")
        self.assert_fits()

        ground = "return getComputedStyle(document.body).backgroundColor"
        before = self.script(ground)
        self.control("Dark theme", "button").send_keys(Keys.ENTER)
        self.assertNotEqual(self.script(ground), before)
        self.click("Experiments")
        self.see("My model")
        self.assert_fits()
