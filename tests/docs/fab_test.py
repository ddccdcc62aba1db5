"""Each mechanism of the fab example, on tables small enough to work out by hand."""

import json
import tempfile
import unittest
from pathlib import Path

from pages import ROOT
from results import ResultTest, run


def tool(name, count=1, **rest):
    return {"name": name, "area": "Area", "count": count, "location": name, **rest}


def step(tool, time, **rest):
    return {"operation": tool, "tool": tool, "time": time, "spread": 0, "basis": "per lot", **rest}


def plan(every, unit):
    times = {"time": 20, "spread": 0, "time_unit": "min"}
    return {"name": "Plan", "every": every, "every_unit": unit, **times}


def run_fab(tools, routes, orders=None, replications=1, **parameters):
    """Each route is a product, whose one lot is released at time 0 unless `orders` says more."""
    usual = {"priority": 1, "every": 1e9, "released": 0, "due": 1000}
    parameters |= {
        "tools": tools,
        "steps": [
            {"route": name, "number": number, **row}
            for name, route in routes.items()
            for number, row in enumerate(route, 1)
        ],
        "products": [{"name": name, "route": name} for name in routes],
        "orders": [
            {"name": name, "product": name, **usual, **(orders or {}).get(name, {})}
            for name in routes
        ],
    }
    spec = {"model": str(ROOT / "examples/fab.sim"), "until": 50_000, "parameters": parameters}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fab.json")
        path.write_text(json.dumps(spec))
        return run(path, "--replications", replications)["scenarios"][0]


def ends(tools, routes, orders=None, **parameters):
    """The minute at which each route's lot is finished, or None."""
    metrics = run_fab(tools, routes, orders, **parameters)["metrics"]
    days = [metrics[f"lots[{name}].cycle_days.mean"].get("mean") for name in routes]
    return [each and round(1440 * each, 6) for each in days]


class FabTest(ResultTest):
    def test_rules(self):
        tools = [tool("Etch"), tool("Test")]
        routes = {
            "first": [step("Etch", 10)],
            "long": [step("Etch", 5), step("Test", 100)],
            "quick": [step("Etch", 3)],
            "soon": [step("Etch", 4)],
        }
        orders = {"long": {"due": 150}, "quick": {"due": 120}, "soon": {"due": 60}}
        self.assertEqual(ends(tools, routes, orders, rule="FIFO"), [10, 115, 18, 22])
        self.assertEqual(ends(tools, routes, orders, rule="EDD"), [10, 122, 17, 14])
        self.assertEqual(ends(tools, routes, orders, rule="SPT"), [10, 122, 13, 17])
        # At minute 10 the ratios are 140 / 105, 110 / 3 and 50 / 4.
        self.assertEqual(ends(tools, routes, orders, rule="CR"), [10, 115, 22, 19])
        self.assertEqual(ends(tools, routes, {"soon": {"priority": 2}}), [10, 119, 22, 14])

    def test_a_time_limit_outranks_a_hot_lot(self):
        tools = [tool("Clean"), tool("Etch")]
        routes = {
            "first": [step("Etch", 10)],
            "hot": [step("Etch", 5)],
            "clean": [step("Clean", 1, time_limit_to=2), step("Etch", 3)],
        }
        self.assertEqual(ends(tools, routes, {"hot": {"priority": 2}}), [10, 18, 13])

    def test_products_share_a_batch(self):
        bake = step("Furnace", 60, basis="per batch", batch_min=50, batch_max=75)
        routes = {name: [bake] for name in "abcdef"}
        self.assertEqual(ends([tool("Furnace")], routes), [60, 60, 120, 120, 120, None])
        self.assertEqual(ends([tool("Furnace")], routes, full_batches=True), [60] * 3 + [120] * 3)

    def test_setups(self):
        tools = [tool("Implant")]
        gases = {"a": "Boron", "b": "Arsenic", "c": "Boron"}
        routes = {name: [step("Implant", 10, setup=gas)] for name, gas in gases.items()}
        setups = [
            {"after": "Boron", "time": 5},
            {"after": "Arsenic", "time": 20},
            {"before": "Boron", "after": "Arsenic", "time": 7},
        ]
        self.assertEqual(ends(tools, routes, setups=setups), [15, 42, 25])
        min_runs = [{"setup": "Boron", "lots": 3}]
        self.assertEqual(ends(tools, routes, setups=setups, min_runs=min_runs), [15, None, 25])

    def test_wafers_follow_each_other_through_a_tool(self):
        # A lot takes 1 + 3 + 24 + 1 minutes, then 4 to move and 25 x 2 to test. It keeps the first
        # tool for 25, and with one port for 2 more.
        route = [
            step("Clean", 3, basis="per piece", wafer_interval=1),
            step("Test", 2, basis="per piece"),
        ]
        moves = [{"source": "Clean", "target": "Test", "time": 4, "spread": 0}]
        for ports, second in (2, 108), (1, 110):
            tools = [tool("Clean", load=1, unload=1, ports=ports), tool("Test", 2)]
            self.assertEqual(ends(tools, {"a": route, "b": route}, moves=moves), [83, second])

    def test_a_lot_waits_for_its_own_scanner(self):
        tools = [tool("Litho", 2), tool("Etch", 2)]
        for same_tool, end in ({}, 25), ({"same_tool_at": 3}, 122):
            routes = {
                "a": [step("Litho", 10, **same_tool), step("Etch", 5), step("Litho", 10)],
                "b": [step("Etch", 12), step("Litho", 100)],
            }
            self.assertEqual(ends(tools, routes), [end, 112])

    def test_maintenance_by_time(self):
        tools = [tool("Etch"), tool("Clean")]
        outages = [{"name": "Plan", "applies_to": "Etch", "first": 5}]
        tables = {"maintenance": [plan(1000, "min")], "outages": outages}
        self.assertEqual(ends(tools, {"a": [step("Etch", 10)]}, **tables), [30])
        later = {"a": [step("Clean", 8), step("Etch", 10)]}
        self.assertEqual(ends(tools, later, **tables), [35])
        self.assertEqual(ends(tools, later, **tables, stop_idle_tools=False), [18])

    def test_maintenance_by_wafers(self):
        routes = {name: [step("Etch", 10)] for name in "abcde"}
        outages = [{"name": "Plan", "applies_to": "Area"}]
        found = ends([tool("Etch")], routes, maintenance=[plan(50, "pieces")], outages=outages)
        self.assertEqual(found, [10, 20, 50, 60, 90])

    def test_rework_sampling_and_breakdowns(self):
        route = [
            step("Etch", 10, spread=4),
            step("Etch", 6, rework_percent=20, rework_from=1),
            step("Etch", 100, sample_percent=30),
        ]
        fab = run_fab(
            [tool("Etch", 20), tool("Spare", 3)],
            {"a": route},
            {"a": {"every": 50}},
            replications=20,
            breakdowns=[{"name": "Fault", "life": 90, "repair": 10}],
            outages=[{"name": "Fault", "applies_to": "Spare"}],
        )
        self.assert_mean(fab, "lots[a].cycle_days.mean", (16 / 0.8 + 30) / 1440)
        self.assert_mean(fab, "families[Spare].in_use.mean", 0.1)


if __name__ == "__main__":
    unittest.main()
