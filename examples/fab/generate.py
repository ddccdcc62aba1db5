#!/usr/bin/env python3
"""Makes up the tables of the fab example, and writes them beside itself.

Each route is a series of mask layers. Each family of tools is then sized for the work that the
routes give it.
"""

import csv
import math
import random
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]

FOLDER = Path(__file__).resolve().parent
START = datetime(2027, 1, 4)
LOT_SIZE = 25
DAY = 1440


class Area(NamedTuple):
    families: str
    basis: str
    minutes: tuple[float, float]  # The range of its steps' times.
    load: float  # The share of the time for which its tools should be working.
    repair: int  # Minutes, about once a week.


AREAS = {
    "Clean": Area("RCA HF Piranha Solvent", "per piece", (0.9, 1.4), 0.85, 180),
    "Furnace": Area("Oxide Nitride Poly Anneal", "per batch", (240, 420), 0.8, 150),
    "Deposit": Area("Oxide Nitride Barrier Tungsten Metal", "per lot", (45, 90), 0.84, 360),
    "Track": Area("Coat Develop", "per piece", (1.4, 2.0), 0.88, 240),
    "Litho": Area("DUV ILine", "per piece", (1.8, 2.6), 0.9, 420),
    "Etch": Area("Oxide Poly Metal Via Ash", "per lot", (40, 110), 0.86, 240),
    "Implant": Area("Medium High", "per piece", (0.9, 1.5), 0.68, 420),
    "Polish": Area("Oxide Tungsten", "per lot", (35, 60), 0.84, 200),
    "Measure": Area("Film Overlay Width Defects Probe", "per lot", (8, 25), 0.85, 40),
}
FRONT_END = [
    "Clean_RCA Furnace_Oxide Measure_Film LITHO Etch_Oxide STRIP IMPLANT Clean_HF",
    "Clean_HF Furnace_Nitride LITHO Etch_Poly STRIP Deposit_Oxide Polish_Oxide Measure_Film",
    "LITHO IMPLANT IMPLANT STRIP Clean_RCA Furnace_Anneal",
    "Clean_RCA Furnace_Poly Measure_Film LITHO Etch_Poly STRIP Deposit_Nitride Etch_Oxide",
]
BACK_END = [
    "Deposit_Oxide Polish_Oxide LITHO Etch_Via STRIP Deposit_Barrier Deposit_Tungsten "
    "Polish_Tungsten",
    "Deposit_Barrier Deposit_Metal Measure_Film LITHO Etch_Metal STRIP Clean_Solvent",
]
PRODUCTS = {"Logic": (16, 12), "Sensor": (12, 8), "Power": (10, 4)}  # Layers of each end.
# The name, product, priority, minutes between lots, and lead time as a multiple of the work.
ORDERS = [
    ("Logic", "Logic", 10, 180, 1.65),
    ("Sensor", "Sensor", 10, 240, 1.65),
    ("Power", "Power", 10, 288, 1.65),
    ("Logic_hot", "Logic", 20, 2 * DAY, 1.4),
]
GASES = ["Boron", "Arsenic", "Phosphorus"]
SAMPLED = {"Measure_Film": 40, "Measure_Width": 60, "Measure_Defects": 30}
STEP_COLUMNS = (
    "route,number,operation,tool,time,spread,basis,wafer interval,batch min,batch max,setup,"
    "setup time,same tool at,time limit to,sample percent,rework percent,rework from"
)


def area_of(tool: str) -> Area:
    return AREAS[tool.partition("_")[0]]


def tools_of_layer(recipe: str, layer: int) -> list[str]:
    scanner = "Litho_DUV" if layer % 2 else "Litho_ILine"
    litho = f"Track_Coat {scanner} Track_Develop Measure_Overlay Measure_Width"
    recipe = recipe.replace("LITHO", litho)
    recipe = recipe.replace("STRIP", "Etch_Ash Clean_Piranha Measure_Defects")
    return recipe.replace("IMPLANT", "Implant_Medium", 1).replace("IMPLANT", "Implant_High").split()


def make_step(product: str, number: int, layer: str, tool: str) -> Row:
    operation = f"{layer} {tool}"
    draw = random.Random(operation)  # So that an operation takes as long on every route.
    area = area_of(tool)
    time = round(draw.uniform(*area.minutes), 2)
    step: Row = {"route": product, "number": number, "operation": operation, "tool": tool}
    step |= {"time": time, "spread": round(time / 10, 2), "basis": area.basis}
    if tool.startswith("Clean"):
        step["wafer interval"] = round(0.75 * time, 2)
    elif tool.startswith("Furnace"):
        step |= {"batch min": 3 * LOT_SIZE, "batch max": 5 * LOT_SIZE}
    elif tool.startswith("Implant"):
        step["setup"] = draw.choice(GASES)
    elif tool.startswith("Litho"):
        step |= {"setup": f"Mask {product} {layer}", "setup time": 5}
    elif tool == "Measure_Overlay":
        step |= {"rework percent": 2, "rework from": number - 3}
    elif tool in SAMPLED:
        step["sample percent"] = SAMPLED[tool]
    return step


def make_route(product: str) -> list[Row]:
    route: list[Row] = []
    for end, recipes, layers in zip("FB", (FRONT_END, BACK_END), PRODUCTS[product], strict=True):
        for layer in range(1, layers + 1):
            for tool in tools_of_layer(recipes[(layer - 1) % len(recipes)], layer):
                route.append(make_step(product, len(route) + 1, f"{end}{layer:02}", tool))
    route.append(make_step(product, len(route) + 1, "Final", "Measure_Probe"))
    for step, following in zip(route, route[1:], strict=False):
        if following["tool"].startswith("Furnace"):  # A clean wafer soon starts to oxidise.
            step["time limit to"] = following["number"]
    # The first critical layers must be exposed through one lens.
    critical = [step for step in route if step["tool"] == "Litho_DUV"][:3]
    for step, following in zip(critical, critical[1:], strict=False):
        step["same tool at"] = following["number"]
    return route


def lot_minutes(step: Row) -> float:
    wafers = LOT_SIZE if step["basis"] == "per piece" else 1
    share = step.get("sample percent", 100) / 100
    return float((step.get("wafer interval") or step["time"]) * wafers * share)


def make_tools(routes: dict[str, list[Row]]) -> list[Row]:
    busy: defaultdict[str, float] = defaultdict(float)
    for _, product, _, every, _ in ORDERS:
        for step in routes[product]:
            lots_at_once = step.get("batch max", LOT_SIZE) / LOT_SIZE
            minutes = (lot_minutes(step) + 2 + step.get("setup time", 0)) / lots_at_once
            busy[step["tool"]] += minutes / every
    return [
        {
            "name": f"{name}_{family}",
            "area": name,
            "count": math.ceil(busy[f"{name}_{family}"] / area.load),
            "location": "Bay" if name in ("Track", "Litho") else "Floor",
            "load": 1,
            "unload": 1,
            "ports": 2 if name in ("Clean", "Implant") else 1,
        }
        for name, area in AREAS.items()
        for family in area.families.split()
    ]


def make_lots(routes: dict[str, list[Row]]) -> tuple[list[Row], list[Row]]:
    """The orders, and the lots that they would have in the fab if all were just on time."""
    orders, wip = [], []
    for name, product, priority, every, factor in ORDERS:
        route = routes[product]
        lead = round(factor * sum(map(lot_minutes, route)))
        shared = {"product": product, "priority": priority}
        due = START + timedelta(minutes=lead)
        orders.append({"name": name, **shared, "every": every, "released": START, "due": due})
        for age in range(every, lead, every):
            place = {"step": 1 + len(route) * age // lead, "counted": START}
            wip.append({**shared, **place, "due": due - timedelta(minutes=age)})
    return orders, wip


def make_outages() -> tuple[list[Row], list[Row], list[Row]]:
    breakdowns, plans = [], []
    for name, area in AREAS.items():
        breakdowns.append({"name": f"{name} fault", "life": 7 * DAY, "repair": area.repair})
        if name in ("Deposit", "Etch", "Implant", "Polish"):
            cycles = [("chamber clean", 3000, "pieces", 5), ("overhaul", 20000, "pieces", 16)]
        else:
            cycles = [("check", 7, "day", 3), ("service", 30, "day", 10)]
        for kind, every, unit, hours in cycles:
            plan = {"name": f"{name} {kind}", "every": every, "every unit": unit}
            plans.append(plan | {"time": hours, "spread": hours / 5, "time unit": "hr"})
    names = [str(row["name"]) for row in breakdowns + plans]
    return breakdowns, plans, [{"name": name, "applies to": name.split()[0]} for name in names]


def write(name: str, rows: list[Row], columns: Iterable[str] = ()) -> None:
    with (FOLDER / f"{name}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(columns or rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    routes = {product: make_route(product) for product in PRODUCTS}
    write("steps", [step for route in routes.values() for step in route], STEP_COLUMNS.split(","))
    write("products", [{"name": product, "route": product} for product in PRODUCTS])
    write("tools", make_tools(routes))
    for name, rows in zip(("orders", "wip"), make_lots(routes), strict=True):
        write(name, rows)
    for name, rows in zip(("breakdowns", "maintenance", "outages"), make_outages(), strict=True):
        write(name, rows)
    setups: list[Row] = [{"before": "", "after": gas, "time": 30} for gas in GASES]
    write("setups", [*setups, {"before": "Arsenic", "after": "Boron", "time": 50}])
    write("min_runs", [{"setup": gas, "lots": 4} for gas in GASES])
    places = [("Bay", "Bay", 3), ("Bay", "Floor", 9), ("Floor", "Bay", 9), ("Floor", "Floor", 7)]
    write("moves", [{"source": a, "target": b, "time": t, "spread": 2} for a, b, t in places])


if __name__ == "__main__":
    main()
