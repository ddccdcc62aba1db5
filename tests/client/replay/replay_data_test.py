"""What a replay holds is true, and is the same whichever range of time it is loaded in."""

import collections
import json
import re

from http_page import PageTest
from program import EXAMPLES, FAILING
from replay.replay_models import SHOP, STEADY, WARD

MOVES = ["arrive", "queue", "evict", "hold", "work", "wait", "leave"]
STORY = ["release", "receive", "give_up", "interrupt", "put", "get", "print"]
FIGURES = ["capacity", "busy", "queue_length", "down", "level", "gave_up", "state"]
KINDS = [*MOVES, *STORY, "unit", *FIGURES]

Change = collections.namedtuple("Change", "time kind place entity value line text")


def place_names(outline):
    suffixes = {"source": " in", "exit": " out", "gave_up": " lost"}
    return [
        place["name"] + suffixes.get(place["kind"], f":{place['line']}" if place["line"] else "")
        for place in outline["places"]
    ]


def changes_of(data, outline=None):
    names = [*place_names(outline or data["outline"]), None]
    instants, columns = data["instants"], data["changes"]
    times = [
        time
        for time, n in zip(instants["time"], instants["changes"], strict=True)
        for _ in range(n)
    ]
    rows = zip(times, *(columns[name] for name in Change._fields[1:]), strict=True)
    return [
        Change(time, KINDS[kind], names[place], entity, value, line, data["texts"][text])
        for time, kind, place, entity, value, line, text in rows
    ]


def state_at(changes, time):
    """The last change of each cell. Entities are in the order of their last moves."""
    entities, units, figures = {}, {}, {}
    for change in changes:
        if change.time > time:
            break
        if change.kind in MOVES:
            entities.pop(change.entity, None)
            if change.kind != "leave":
                entities[change.entity] = change
        elif change.kind == "unit":
            units[change.place, change.value] = change.entity
        elif change.kind in FIGURES:
            figures[change.place, change.kind] = change.text or change.value
    return list(entities.values()), {unit: who for unit, who in units.items() if who}, figures


def where(entities):
    return {each.entity: (each.kind, each.place) for each in entities}


def flows_of(outline):
    names = place_names(outline)
    return {(names[start], names[end]): count for start, end, count in outline["flows"]}


class ReplayDataTest(PageTest):
    def replay(self, *arguments, status=0):
        page, self.err = self.call("trace", *arguments, "--format", "html", status=status)
        self.page = page
        return json.loads(re.search('<script id="data"[^>]*>(.*?)</script>', page)[1])

    def of_model(self, model, *arguments, **options):
        self.write("m.sim", model)
        return self.replay("m.sim", *arguments, **options)

    def test_state_at_chosen_times(self):
        changes = changes_of(self.of_model(SHOP, "--until", 100))
        upkeep = {2: ("work", "upkeep:19")}
        queueing, working = ("queue", "desk"), ("work", "desk")
        expected = {
            5: {1: ("work", "door:15"), **upkeep, 3: working, 4: queueing, 5: queueing},
            12: {**upkeep, 3: ("evict", "desk"), 5: queueing, 6: working},
            15: {**upkeep, 3: working, 5: queueing},
            32: {2: ("work", "upkeep:21"), 5: ("evict", "desk")},
            55: {2: ("work", "upkeep:23"), 5: ("queue", "tank")},
            60: {},
        }
        for time, places in expected.items():
            self.assertEqual(where(state_at(changes, time)[0]), places, time)

        entities, units, figures = state_at(changes, 15)
        self.assertEqual(entities[-1], Change(15, "work", "desk", 3, 11, 7, ""))
        self.assertEqual(units, {("desk", 0): 3})
        self.assertEqual(figures["tank", "level"], 6)
        _, units, figures = state_at(changes, 32)
        self.assertEqual((units, figures["desk", "down"], figures["desk", "busy"]), ({}, 1, 0))
        figures = state_at(changes, 100)[2]
        self.assertEqual([figures["desk", name] for name in FIGURES[:4]], [0, 0, 0, 0])
        self.assertEqual(figures["desk", "gave_up"], 1)
        totals = {"tank": 5, "served": 3, "customer in": 4, "customer out": 3, "customer lost": 1}
        self.assertEqual({place: figures[place, "level"] for place in totals}, totals)

    def test_flow_follows_entities_and_goods(self):
        outline = self.of_model(SHOP, "--until", 100)["outline"]
        flows = {ends: n for ends, n in flows_of(outline).items() if "door" not in ends[0]}
        self.assertEqual(
            {ends: n for ends, n in flows.items() if "upkeep" not in ends[0]},
            {
                ("customer in", "desk"): 4,
                ("desk", "customer lost"): 1,
                ("desk", "customer out"): 3,
                ("desk", "tank"): 3,
                ("tank", "upkeep out"): 1,
            },
        )
        hidden = [place["name"] for place in outline["places"] if place["is_hidden"]]
        self.assertEqual(hidden, ["door", "upkeep"])
        span, peaks = outline["queueing"]["span"], outline["queueing"]["peaks"]
        times = [0.5, 2.5, 5, 8.5, 12, 20, 28, 32, 37, 50, 80]
        self.assertEqual([peaks[int(t / span)] for t in times], [0, 1, 2, 1, 2, 1, 0, 1, 0, 1, 0])

    def test_several_resources_and_handing_over(self):
        data = self.of_model(WARD)
        changes = changes_of(data)
        entities, units, figures = state_at(changes, 2)
        self.assertEqual(where(entities), {1: ("work", "nurses"), 2: ("queue", "bed")})
        self.assertEqual(units, {("bed", 0): 1, ("nurses", 0): 1})
        self.assertEqual((figures["nurses", "queue_length"], figures["mode", "state"]), (1, "busy"))
        entities, units, _ = state_at(changes, 5)
        self.assertEqual(where(entities), {2: ("queue", "bed"), 3: ("work", "bed")})
        self.assertEqual(units, {("bed", 0): 3})
        units = state_at(changes, 8)[1]
        self.assertEqual(units, {("bed", 0): 2, ("nurses", 0): 2, ("nurses", 1): 2})
        self.assertEqual(data["to"], 9)
        self.assertEqual(
            {ends for ends in flows_of(data["outline"]) if "second" in ends[0] + ends[1]},
            {
                ("second in", "second:16"),
                *[("second:16", place) for place in ("bed", "nurses")],
                *[(place, "second out") for place in ("bed", "nurses")],
            },
        )

    def test_a_range_alone_equals_it_played_from_the_start(self):
        self.write("shop.sim", SHOP)
        cases = [
            (["shop.sim", "--until", 100], 10, 40),
            ([EXAMPLES / "factory.yaml", "--until", 400], 250.5, 380),
            ([EXAMPLES / "hospital.yaml", "--warmup", 0, "--until", "5d"], 5000, 6000),
        ]
        for arguments, start, end in cases:
            whole = changes_of(self.replay(*arguments))
            data = self.replay(*arguments, "--from", start, "--to", end)
            self.assertEqual((data["from"], data["to"]), (start, end))
            part = changes_of(data)
            self.assertLess(len(part), len(whole))
            self.assertEqual(state_at(part, start), state_at(whole, start))
            self.assertEqual(state_at(part, end), state_at(whole, end))
            within = [change for change in whole if start <= change.time <= end]
            self.assertEqual([change for change in part if change.time >= start], within)

    def test_entities_agree_with_the_engines_own_counts(self):
        for example, until in [("clinic", 600), ("factory", 400), ("callcentre", 300)]:
            arguments = [EXAMPLES / f"{example}.yaml", "--until", until, "--warmup", 0]
            end = json.loads(self.call("trace", *arguments, "--format", "json")[0].splitlines()[-1])
            metrics = dict(zip(end["metric_names"], end["values"], strict=True))
            waited, held = collections.Counter(), collections.Counter()
            last = {}
            for change in changes_of(self.replay(*arguments)):
                remaining = until - change.time
                if change.kind in MOVES:
                    waited[last.pop(change.entity, None)] -= remaining
                    if change.kind in ("queue", "evict"):
                        waited[last.setdefault(change.entity, change.place)] += remaining
                elif change.kind == "unit":
                    held[change.place] += remaining if change.entity else -remaining
            self.assertTrue(held)
            for name in held:
                self.assertAlmostEqual(held[name] / until, metrics[f"{name}.busy.mean"], msg=name)
                self.assertAlmostEqual(
                    waited[name] / until, metrics[f"{name}.queue.mean"], msg=name
                )

    def test_a_long_run_comes_in_ranges_that_meet(self):
        _, page = self.ui()
        request = {"spec": {"model": STEADY, "until": 45_000.25}}
        first = page.ask("POST", "/api/replay", request).json
        self.assertEqual(first["outline"]["end"], 45_000.25)
        self.assertLess(first["to"], 45_000)
        self.assertLess(len(first["changes"]["kind"]), 400_020)
        rest = page.ask("POST", "/api/replay", request | {"from_time": first["to"]}).json
        self.assertEqual((rest["from"], rest["to"]), (first["to"], 45_000.25))
        figures = state_at(changes_of(rest, first["outline"]), 45_000.25)[2]
        self.assertEqual(
            (figures["job in", "level"], figures["job out", "level"]), (45_000, 44_998)
        )

        early = page.ask("POST", "/api/replay", request | {"from_time": 10, "to_time": 10.25}).json
        entities = state_at(changes_of(early, first["outline"]), 10.25)[0]
        self.assertEqual({each.entity for each in entities}, {1, 10, 11})
        wrong = page.ask("POST", "/api/replay", request | {"from_time": 2, "to_time": 1})
        self.assert_error(wrong, 400, "later than")

    def test_a_file_says_where_it_is_cut(self):
        self.write("m.sim", STEADY)
        _, err = self.call("trace", "m.sim", "--until", 45_000, "--format", "html")
        self.assertIn("the replay stops at time", err)

    def test_too_many_objects_share_a_box(self):
        model = "all = [Resource(1) for i in range(400)]\ndef f():\n    all[399].use(2)\nspawn(f)\n"
        data = self.of_model(model)
        kinds = collections.Counter(place["kind"] for place in data["outline"]["places"])
        self.assertEqual((kinds["resource"], kinds["elsewhere"]), (300, 1))
        self.assertEqual(where(state_at(changes_of(data), 1)[0]), {1: ("work", "")})

    def test_too_much_at_once_is_refused(self):
        self.write("m.sim", "c = Counter()\nfor i in range(900000):\n    c.add()\n")
        out, err = self.call("trace", "m.sim", "--format", "html", status=2)
        self.assertEqual(out, "")
        self.assertIn("too much happens at time 0", err)

    def test_a_failure_is_played_up_to_its_time(self):
        model = FAILING.replace("exponential(1)", "3")
        data = self.of_model(model, "--until", 9, "--set", "limit=0", status=1)
        self.assertEqual(data["to"], 3)
        self.assertIn("too large", data["outline"]["failure"])
        self.assertIn("too large", self.err)

    def test_modules_come_without_their_folders(self):
        self.write("tools.sim", "def rest():\n    delay(2)\n")
        self.write("m.sim", "import tools\nspawn(tools.rest)\n")
        files = self.replay(self.folder / "m.sim")["outline"]["files"]
        self.assertEqual([file["name"] for file in files], ["m.sim", "tools.sim"])
        self.assertIn("delay(2)", files[1]["text"])
        self.assertNotIn(self.folder.name, self.page)
