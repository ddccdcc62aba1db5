"""What the tests of the report share."""

import json
import unittest

from browser import IS_FIREFOX, BrowserTest

needs_devtools = unittest.skipIf(IS_FIREFOX, "it needs Chromium's DevTools")

# Every figure of this model can be worked out by hand.
BOWL = """\
a = param(1)
b = param(0)
mix = param([1, 2])
level = Level(0)

def tick():
    delay(4)
    level.set(a)

spawn(tick)

@output
def cost():
    return (a - 3) ** 2 + 10 * b + 5

@output
def noisy():
    return a + uniform(0, 1)
"""

HELPERS = r"""
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const rowsOf = (id) => all(`#${id} tbody tr`).map((row) => [...row.cells].map((c) => c.innerText));
const press = (selector, text) => all(selector).find((node) => node.textContent === text).click();
const choose = (selector, text) => {
  const node = document.querySelector(selector);
  node.dispatchEvent(new Event("focus"));
  node.selectedIndex = [...node.options].findIndex((option) => option.text === text);
  node.dispatchEvent(new Event("change"));
};
// Where an axis of a section's first chart has a label, and the box around one of its paths.
const tickAt = (id, axis, label) => {
  const ticks = document.querySelector(`#${id} svg`).querySelectorAll(".axis")[axis].children;
  const tick = [...ticks].find((node) => node.textContent === label);
  const { e, f } = tick.transform.baseVal[0].matrix;
  return e || f;
};
const boxOf = (id, index) =>
  [...document.querySelector(`#${id} svg`).querySelectorAll(":scope > path")].at(index).getBBox();
const pointAt = (id, x, y) => {
  const svg = document.querySelector(`#${id} svg`);
  const at = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
  const place = { clientX: at.x, clientY: at.y, bubbles: true };
  svg.dispatchEvent(new PointerEvent("pointermove", place));
  return texts(".tip div");
};
"""

# What must hold on every page.
CHECKS = r"""
const faults = [];
const drawn = all("svg").map((svg) => svg.outerHTML).join("");
if (/NaN|Infinity|"undefined/.test(drawn)) faults.push("a chart has no number somewhere");
if (/NaN|\[object/.test(document.body.innerText)) faults.push("the text has a stray value");
if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
for (const label of all("svg text")) {
  const [{ x, y, width }, chart] = [label.getBBox(), label.closest("svg").getBoundingClientRect()];
  const [left, right] = [x, x + width].map(
    (end) => new DOMPoint(end, y + 7).matrixTransform(label.getScreenCTM()).x);
  const isCut = width > 0 && (left < chart.left - 2 || right > chart.right + 2);
  if (isCut) faults.push(`"${label.textContent}" is cut off`);
}
// A word or a figure in a table is on one line, unless it is too long for any column.
for (const cell of all("th, td")) {
  const nodes = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    for (const { 0: word, index } of node.data.matchAll(/(?<![\w.])[\w.]{2,20}(?![\w.])/g)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (range.getClientRects().length > 1) faults.push(`"${word}" is broken`);
    }
  }
}
faults.push(...performance.getEntriesByType("resource").map(({ name }) => name));
const sections = all("section").map(({ id }) => id);
return { faults, sections, verdict: texts(".verdict")[0], ...seen };
"""


class ReportPageTest(BrowserTest):
    def setUp(self):
        super().setUp()
        self.write("bowl.sim", BOWL)

    def ask(self, probe):
        """Gives what the function body `probe` returns. It can use HELPERS."""
        return self.script(HELPERS + probe)

    def check(self, probe=""):
        """Runs `probe`, and then expects the page to have no faults."""
        seen = self.ask(f"const seen = (() => {{ {probe} }})();" + CHECKS)
        self.assertEqual(seen["faults"], [])
        return seen

    def look(self, probe=""):
        self.driver.get((self.folder / "r.html").as_uri())
        return self.check(probe)

    def report(self, command, probe=""):
        self.call("run", *command.split(), "--report", "r.html")
        return self.look(probe)

    def edited(self, command, edit, probe=""):
        result = self.result(*command.split())
        edit(result)
        self.write("r.json", json.dumps(result))
        self.call("report", "r.json", "--output", "r.html")
        return self.look(probe)

    def focus(self, selector):
        self.script("arguments[0].focus()", self.find(selector))

    def tap(self, selector):
        """Touches the top left of an element."""
        place = """arguments[0].scrollIntoView({block: "center"});
                   const {x, y} = arguments[0].getBoundingClientRect();
                   return {x: x + 2, y: y + 2}"""
        for kind, points in (("Start", [self.script(place, self.find(selector))]), ("End", [])):
            event = {"type": f"touch{kind}", "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)
