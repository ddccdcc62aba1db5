"""The replay, as a browser shows it."""

import json
import re
import subprocess
import unittest

from browser import IS_FIREFOX, BrowserTest, Keys
from program import EXAMPLES
from replay.replay_models import SHOP
from selenium.webdriver import ActionChains

SCRIPTS = EXAMPLES.parent / "client" / "replay" / "page"

# Where the canvas has the colour of a token: the first such point of the window, if there is one.
PIXELS = """
const canvas = document.querySelector("canvas");
const token = getComputedStyle(canvas).getPropertyValue(arguments[0]).trim();
const colour = Number.parseInt(token.slice(1), 16);
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
const { left, top } = canvas.getBoundingClientRect();
const has = (i) => data[4 * i + 3] === 255 &&
  (data[4 * i] << 16 | data[4 * i + 1] << 8 | data[4 * i + 2]) === colour;
// Only the middle of a patch counts, which leaves out lines and text.
const near = [-1, 1, -canvas.width, canvas.width];
for (let i = 0; i < data.length / 4; i++) {
  if (has(i) && near.every((step) => has(i + step))) {
    return [Math.round(left + i % canvas.width), Math.round(top + i / canvas.width)];
  }
}
"""

SEEK = """
const slider = document.querySelector("[type=range]");
slider.value = arguments[0];
slider.dispatchEvent(new Event("input"));
"""

# Plays ranges that are given in advance. The first call for a later one fails.
IN_RANGES = """
const ranges = arguments[0];
window.asked = [];
window.lines = [];
const load = async (from) => {
  asked.push(from ?? null);
  if (asked.length === 2) throw new Error("the server is away");
  return ranges.findLast((range) => range.from <= (from ?? 0));
};
const onLine = (file, line) => lines.push([file, line]);
replay.showReplay(document.querySelector("main"), { load }, { onLine });
"""


def data_of(page):
    return json.loads(re.search('<script id="data"[^>]*>(.*?)</script>', page)[1])


class ReplayPageTest(BrowserTest):
    def setUp(self):
        super().setUp()
        self.write("shop.sim", SHOP)

    def page(self, *arguments, status=0):
        arguments = arguments or ("shop.sim", "--until", 100)
        return self.call("trace", *arguments, "--format", "html", status=status)[0]

    def open(self, page):
        self.write("r.html", page)
        self.driver.get((self.folder / "r.html").as_uri())
        self.find("canvas")

    def open_paused(self, page):
        self.open(page)
        self.seek(1000)
        self.control("Play", "button")

    def seek(self, thousandths):
        self.script(SEEK, thousandths)

    def clock_shows(self, time):
        self.until(lambda: self.text(".replay-clock b") == time, f"the time {time}")

    def listed(self):
        return [tuple(row.split("\n")) for row in self.texts(".replay-list button")]

    def lists(self, *rows):
        self.until(lambda: set(rows) <= set(self.listed()), rows)

    def spot(self, token):
        return self.until(lambda: self.script(PIXELS, token), f"the colour {token}")

    def mouse_at(self, x, y):
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(x, y)
        return actions

    def emulate(self, **features):
        listed = [{"name": n.replace("_", "-"), "value": v} for n, v in features.items()]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": listed})

    def test_scrubbing_both_ways_shows_the_state(self):
        self.open_paused(self.page())
        self.click("List")
        self.lists(("desk", "off shift, 1 gave up"), ("tank", "5"), ("customer", "3 departed"))
        self.seek(320)
        self.lists(("desk", "down, 1 waiting, 1 gave up"), ("tank", "8"), ("served", "2"))
        self.spot("--bad-wash")
        self.seek(50)
        self.lists(("desk", "1 of 1 busy, 2 waiting"), ("customer", "3 arrived"))
        self.assertIsNone(self.script(PIXELS, "--bad-wash"))
        self.seek(550)
        self.lists(("tank", "8, 1 waiting"))
        self.assertEqual(self.script("return performance.getEntriesByType('resource')"), [])

    def test_the_warm_up_can_be_skipped(self):
        self.open_paused(self.page("shop.sim", "--until", 100, "--warmup", 40))
        self.seek(0)
        self.click("Skip the warm-up")
        self.clock_shows("40.0")
        self.assertNotIn("arm-up", self.text(".replay-bar"))

    def test_a_click_on_an_entity_gives_its_story_and_line(self):
        self.open_paused(self.page())
        self.seek(200)
        self.clock_shows("20.0")
        self.mouse_at(*self.spot("--series-1")).click().perform()
        self.see("customer 5", ".replay-inspector h2")
        self.assertIn("desk.use(work", self.text(".replay-code mark"))
        self.assertEqual(
            self.listed(),
            [
                ("3.0", "Arrives"),
                ("3.0", "Queues for desk (23)"),
                ("26.0", "Gets desk"),
                ("26.0", "Starts a task that takes 10"),
                ("30.0", "Loses desk, and waits (4)"),
                ("34.0", "Gets desk"),
                ("34.0", "Starts a task that takes 6"),
                ("40.0", "Releases desk"),
                ("40.0", "Queues for tank (20)"),
                ("60.0", "Puts 2 into tank"),
                ("60.0", "Departs"),
            ],
        )
        self.click("40.0")
        self.see("tank.put(2)", ".replay-code mark")

    def test_keyboard(self):
        self.open_paused(self.page())
        self.control("Time").send_keys(Keys.HOME)
        self.clock_shows("0.0")
        self.press("....,")
        self.clock_shows("3.0")
        self.control("List", "button").send_keys(Keys.ENTER)
        self.press(Keys.TAB, Keys.TAB, Keys.ENTER)
        self.lists(("customer 3", "busy for 2"), ("customer 4", "waiting for 1"))
        self.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER)
        self.lists(("7.0", "Gives up on desk"))
        self.press(Keys.ESCAPE)
        self.choose("Speed", "20 units/s")
        self.seek(900)
        self.find("canvas").send_keys(" ")
        self.see("The end", ".replay-status")
        self.clock_shows("100.0")

    def test_a_dragged_layout_is_kept_and_can_be_sent(self):
        self.open_paused(self.page())
        self.seek(320)
        x, y = self.spot("--bad-wash")
        self.mouse_at(x + 4, y + 8).click_and_hold().move_by_offset(0, 30).release().perform()
        self.until(lambda: abs(self.spot("--bad-wash")[1] - y - 30) <= 2)
        self.driver.refresh()
        self.click("Save a copy")
        copy = self.downloaded("replay.html")
        self.click("Reset layout")
        self.until(lambda: "Reset layout" not in self.text("main"))
        self.open(copy)
        self.see("Reset layout")

    def test_ranges_are_loaded_as_they_are_needed(self):
        bounds = [(0, 20), (20, 45), (45, 100)]
        pages = [self.page("shop.sim", "--until", 100, "--from", a, "--to", b) for a, b in bounds]
        self.open_paused(pages[0])
        self.see("This file ends here")
        bundle = ["esbuild", SCRIPTS / "replay.js", "--bundle", "--global-name=replay"]
        script = subprocess.check_output(bundle, encoding="utf-8")
        # A system that asks for reduced motion starts paused.
        self.script("window.matchMedia = () => ({matches: true, addEventListener() {}})")
        self.script(script + IN_RANGES, [data_of(page) for page in pages])
        self.clock_shows("0.0")
        self.click("List")
        self.seek(550)
        self.see("the server is away", ".replay-status")
        self.seek(550)
        self.lists(("tank", "8, 1 waiting"), ("desk", "off shift, 1 gave up"))
        self.seek(120)
        self.lists(("desk", "1 of 1 busy, 2 waiting, 1 gave up"))
        self.assertEqual(len(self.script("return asked")), 3)

        self.seek(190)
        self.choose("Speed", "20 units/s")
        self.click("Play")
        self.see("The end", ".replay-status")
        self.assertEqual(self.script("return asked")[3:], [20])
        self.seek(320)
        self.click("desk")
        self.click("customer 5")
        self.lists(("3.0", "Queues for desk (23)"))
        self.click("Open in the editor")
        self.assertEqual(self.script("return lines"), [["", 7]])

    def test_names_stay_text_and_times_follow_the_clock(self):
        name = "</script><img src=x><!--@DATA@"
        self.write(
            "m.sim",
            f'clock("hours", start="2027-03-29 08:00")\nr = Resource(1, name="{name}")\n'
            f'def f():\n    print("{name}")\n    r.use(36)\n    assert False, "{name}"\nspawn(f)\n',
        )
        self.open_paused(self.page("m.sim", status=1))
        self.see(name, ".replay-status")
        self.assertEqual(self.texts(".replay-clock > *"), ["Tue 30 Mar 2027", "20:00"])
        self.seek(500)
        self.click("List")
        self.click(name)
        self.click("f 1")
        self.lists(
            ("Mon 08:00", f"Prints: {name}"), ("Mon 08:00", "Starts a task that takes 1.5 d")
        )
        self.assertEqual(self.texts("img"), [])

    def test_long_queues_are_folded_into_counts(self):
        self.write(
            "m.sim",
            "desks = [Resource(1) for i in range(100)]\ndef job(desk):\n    desk.use(2)\n"
            "for i in range(5000):\n    spawn(job, desks[0 if i >= 100 else i])\n",
        )
        self.open_paused(self.page("m.sim", "--until", 1))
        self.click("List")
        self.lists(("desks[0]", "1 of 1 busy, 4,900 waiting"), ("desks[99]", "1 of 1 busy"))
        self.click("desks[0]")
        self.see("And 4,801 more.")

    def test_a_model_with_nothing_to_draw(self):
        self.write("m.sim", "@output\ndef x():\n    return 1\n")
        self.open(self.page("m.sim"))
        self.see("no processes or objects")

    @unittest.skipIf(IS_FIREFOX, "only Chromium can emulate these")
    def test_phone_in_the_dark(self):
        self.resize(390, 800)
        self.emulate(prefers_reduced_motion="reduce", prefers_color_scheme="dark")
        self.addCleanup(self.emulate)
        self.open(self.page())
        self.control("Play", "button")
        self.seek(200)
        self.clock_shows("20.0")
        x, y = self.spot("--series-1")
        for kind, points in [("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])]:
            event = {"type": kind, "touchPoints": points}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)
        self.see("customer 5", ".replay-inspector h2")
        panel = self.script("return document.querySelector('aside').getBoundingClientRect()")
        self.assertLessEqual(panel["bottom"], 801)
        self.assertLessEqual(self.script("return document.documentElement.scrollWidth"), 390)
