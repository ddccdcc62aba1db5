"""Data frames as tables and scenarios, and parameters that are not numbers."""

import dataclasses
import datetime
import enum
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from google.protobuf.json_format import MessageToDict

import manyrun

MODEL = """
from dataclasses import dataclass
from enum import Enum, auto

clock("minutes", start="2027-01-04 08:00")

class Rule(Enum):
    FIFO = auto()
    SPT = auto()

@dataclass
class Job:
    name: str
    count: int
    takes: Duration | None = None
    due: Time | None = None
    rule: Rule = Rule.FIFO
    urgent: bool = False

jobs = table(Job, key="name", default=[Job("a", 1)])
rule = param(Rule.FIFO)
site = param("shop")
cap: float | None = param(5)
gap: Duration = param(1)
miles = param({("Ash", 1): 3})
rates = param({"a": 1})
matrix = param([[0]])

def show():
    for j in jobs.values():
        print(j.name, j.count, j.takes, j.due, j.rule.name, j.urgent)
    print(rule.name, site, cap, gap, miles, rates)

spawn(show)

@output
def total():
    return sum(job.count for job in jobs.values()) * gap
"""


class Rule(enum.Enum):
    FIFO = 1
    SPT = 2


def printed(spec=None, **parameters):
    fields = {} if spec else {"model": MODEL, "parameters": parameters}
    events = manyrun.trace(spec, **fields).events
    return list(events[events.kind == "print"].text)


def every_kind():
    return pd.DataFrame(
        {
            "Name": ["007", "b, c", "Total"],
            "count": pd.array([1, 2, 3], dtype="Int64"),
            "takes": pd.to_timedelta(["90s", None, "36h"]),
            "due": pd.to_datetime(["2027-01-05 00:00", "2027-01-04 07:30", None]),
            "rule": pd.Categorical(["SPT", None, "FIFO"], categories=["unused", "SPT", "FIFO"]),
            "urgent": [True, False, True],
            "notes": [1j, None, "x"],
        },
        index=[9, 4, 4],
    )


EVERY_KIND = ["007 1 1.5 960 SPT 1", "b, c 2 None -30 FIFO 0", "Total 3 2160 None FIFO 1"]


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"Name": "string", "due": "category", "urgent": "boolean"}),
        lambda frame: frame.set_index("Name"),
        lambda frame: frame.set_axis(range(7), axis=1),
    ],
)
def test_a_frame_is_a_table(change):
    assert printed(jobs=change(every_kind()))[:-1] == EVERY_KIND


@pytest.mark.parametrize(
    "columns, expected",
    [
        ({"name": [12], "count": [2.0], "takes": [7.5]}, "12 2 7.5 None FIFO 0"),
        ({"name": [2**60 + 1], "count": [1]}, "1152921504606846977 1 None None FIFO 0"),
        ({"name": ["a"], "count": ["2"], "takes": ["1:30"]}, "a 2 90 None FIFO 0"),
        ({"name": ["a"], "count": [1], "due": [datetime.time(9)]}, "a 1 None 60 FIFO 0"),
        ({"name": ["a"], "count": [1], "due": [datetime.date(2027, 1, 5)]}, "a 1 None 960 FIFO 0"),
        ({"name": ["a"], "count": [1], "rule": [Rule.SPT], "due": [None]}, "a 1 None None SPT 0"),
        ({"name": pd.to_datetime(["2027-01-05"]), "count": [1]}, "2027-01-05 1 None None FIFO 0"),
    ],
)
def test_columns(columns, expected):
    assert printed(jobs=pd.DataFrame(columns))[:-1] == [expected]


def test_whole_seconds_are_exact():
    jobs = pd.DataFrame({"name": range(100), "count": 1})
    jobs["takes"] = pd.to_timedelta(60 * jobs.name, unit="s")
    assert [line.split()[2] for line in printed(jobs=jobs)[:-1]] == list(map(str, range(100)))


def test_numbers_with_a_named_index():
    frame = pd.DataFrame({"count": [4]}, index=pd.Index(["x"], name="name"))
    assert printed(jobs=frame)[0] == "x 4 None None FIFO 0"
    assert manyrun.validate(model=MODEL, parameters={"matrix": frame}).parameters["matrix"] == (
        (4,),
    )


def test_a_list_of_frames_is_one_table():
    assert printed(jobs=[every_kind()[:1], every_kind()[1:]])[:-1] == EVERY_KIND


def test_a_frame_without_rows():
    assert printed(jobs=every_kind()[:0])[:-1] == []


@pytest.mark.parametrize(
    "columns, message",
    [
        ({"count": [1, 2.5]}, "row 1, column 'count': '2.5' is not a whole number"),
        ({"count": [1, np.nan]}, "row 1, column 'count': the value is missing"),
        ({"name": ["a", "a"]}, "row 1, column 'name': 'a' is the key of row 0 too"),
        ({"name": ["a", ""]}, "row 1, column 'name': the value is missing"),
        ({"count": pd.to_timedelta([1, 2], unit="s")}, "row 0, column 'count': '1s' is not a"),
        ({"takes": pd.to_datetime(["2027-01-05"] * 2)}, "'2027-01-05' is not a duration"),
        ({"due": pd.to_datetime(["2027-01-05"] * 2, utc=True)}, "a model has no time zones"),
        ({"rule": ["FIFO", "LIFO"]}, "row 1, column 'rule': 'LIFO' is not one of FIFO, SPT"),
    ],
)
def test_a_bad_cell_is_named(columns, message):
    with pytest.raises(manyrun.SpecError, match=r"^parameters\.jobs") as error:
        printed(jobs=pd.DataFrame({"name": ["a", "b"], "count": [1, 2]} | columns))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "column",
    [
        {"numbers": [0, 0]},
        {"numbers": [1], "texts": ["a"]},
        {"numbers": [-1], "texts": ["a"]},
        {"numbers": [0], "blanks": [1]},
        {"numbers": [1e300], "are_dates": True},
    ],
)
def test_the_server_checks_a_frames_columns(column):
    frame = [{"heading": "count", "numbers": [1]}, {"heading": "name", **column}]
    with pytest.raises(manyrun.SpecError, match="column 'name' is malformed"):
        printed(
            {"model": MODEL, "tables": [{"frame": frame}], "parameters": {"jobs": {"table": 0}}}
        )


def test_a_list_of_rows_takes_only_numbers():
    with pytest.raises(manyrun.SpecError, match="row 1, column 'b': the value is missing"):
        printed(matrix=pd.DataFrame({"a": [1, 2], "b": [1, np.nan]}))
    with pytest.raises(manyrun.SpecError, match="column 'b': expected a number"):
        printed(matrix=pd.DataFrame({"a": [1], "b": ["x"]}))


def test_pythons_values():
    job = dataclasses.make_dataclass("Job", ["name", "count", "due"])
    assert printed(
        jobs=[
            job("x", 2, datetime.datetime(2027, 1, 4, 9)),
            {"name": "y", "count": 1, "due": None},
        ],
        rule=Rule.SPT,
        site="1.10",
        cap=None,
        gap=datetime.timedelta(hours=1),
        miles={("Bray", 2): 7},
        rates={"z": 1, "b": 2},
    ) == [
        "x 2 None 60 FIFO 0",
        "y 1 None None FIFO 0",
        "SPT 1.10 None 60 {('Bray', 2): 7} {'z': 1, 'b': 2}",
    ]


def test_a_result_has_pythons_values():
    given = {"cap": None, "site": "To Infinity", "rates": {"b": 2}}
    assert given.items() <= manyrun.validate(model=MODEL, parameters=given).parameters.items()


def test_durations_as_keywords():
    hours = [datetime.timedelta(hours=n) for n in (3, 1, 2)]
    spec = manyrun.run(
        model=MODEL, until=hours[0], warmup=hours[1], series={"every": hours[2]}, replications=1
    ).spec
    assert (spec.until, spec.warmup.number_value, spec.series.every) == (180, 60, 120)


def totals(**fields):
    return manyrun.run(model=MODEL, replications=1, **fields)["total"]["mean"].to_dict()


def test_a_frame_of_scenarios():
    design = pd.DataFrame(
        {
            "name": ["today", None, "slow"],
            "jobs[a].count": [np.nan, 4, 2],
            "gap": pd.to_timedelta([None, None, "1h"]),
            "rule": pd.Categorical([None, "SPT", None]),
        }
    )
    expected = {"today": 1, "jobs[a].count=4, rule=SPT": 4, "slow": 120}
    assert totals(scenarios=design) == expected
    assert totals(scenarios=pd.DataFrame({"gap": [2, 3]}, index=["x", "y"])) == {"x": 2, "y": 3}


def test_files():
    Path("jobs.csv").write_text("name;No.\nx;2\ny;3\n")
    Path("design.csv").write_text("name,gap\nfast,1\nslow,1h\n")
    jobs = {"csv": "jobs.csv", "columns": {"count": "No."}}
    found = totals(parameters={"jobs": jobs}, scenarios={"csv": "design.csv"})
    assert found == {"fast": 5, "slow": 300}


def test_a_sweep_of_frames():
    frames = [every_kind()[:n] for n in (1, 3)]
    assert totals(sweep={"jobs": frames}) == {"jobs=table of 1": 1, "jobs=table of 3": 6}


def test_a_frame_survives_in_a_saved_spec():
    result = manyrun.run(model=MODEL, parameters={"jobs": every_kind()}, replications=1)
    fields = MessageToDict(result.spec, preserving_proto_field_name=True)
    Path("saved.json").write_text(json.dumps(fields))
    assert printed("saved.json")[:-1] == printed(fields)[:-1] == EVERY_KIND
