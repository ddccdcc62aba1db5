"""`metrics=` chooses what --metrics does."""

import json
import math
from pathlib import Path

import pytest
from support import ECHO, QUEUE, command_line

import manyrun

WARDS = """\
wards = {name: Resource(1) for name in ["North", "St. Mary's, East"]}
ward = Counter()
odd = Counter(name="Beds, lost")

def patient():
    wards["North"].use(1)

arrivals(patient, rate=0.5)
"""


@pytest.mark.parametrize(
    "metrics",
    [
        "ward",
        "wards",
        "*.max",
        "wards[*].utilization",
        "wards[St. Mary's, East].wait, patient.time.mean",
        "Beds\\, lost,w*[North].queue",
    ],
)
def test_the_same_as_the_command_line(metrics):
    Path("wards.sim").write_text(WARDS)
    flags = ["--until=20", "-n3", "--series=10", "--format=json", f"--metrics={metrics}"]
    (expected,) = json.loads(command_line("run", "wards.sim", *flags))["scenarios"]
    result = manyrun.run(
        "wards.sim", until=20, replications=3, series={"every": 10}, metrics=metrics
    )
    assert result.metrics == [metric["name"] for metric in expected["metrics"]]
    assert set(result.series["series"]) == {line["name"] for line in expected.get("series", [])}


def test_a_list_is_not_split_and_the_runs_keep_everything():
    result = manyrun.run(model=WARDS, until=20, replications=3, metrics=["Beds, lost", "ward"])
    assert set(result.metrics) == {"Beds, lost", "ward"}
    assert "patient.started" in result.runs


def test_the_objective_of_a_selection_stays():
    select = {"minimize": "desk.wait.mean", "tolerance": 1}
    result = manyrun.run(
        model=QUEUE, until=50, sweep={"servers": [1, 4]}, select=select, metrics="*.utilization"
    )
    assert set(result.metrics) == {"desk.utilization", "desk.wait.mean"}


def test_a_wrong_pattern_is_refused_before_the_run_ends():
    with pytest.raises(manyrun.SpecError, match="'desk.wait.p95'; there are desk.wait.mean"):
        manyrun.run(model=QUEUE, until=1e15, metrics="desk.wait.p95")
    for nothing in ("", [], [1], 3):
        with pytest.raises(manyrun.SpecError, match="metrics: "):
            manyrun.run(model=ECHO, metrics=nothing)


def test_a_stored_experiment(serve):
    serve()
    client = manyrun.Client()
    id = client.submit(model=QUEUE, until=50, replications=3)
    assert client.watch(id, metrics="*.utilization").metrics == ["desk.utilization"]
    assert client.get(id, metrics="*.utilization").metrics == ["desk.utilization"]
    with pytest.raises(manyrun.SpecError, match="no metric matches 'dsk'"):
        client.get(id, metrics="dsk")


def test_indexing_with_a_star():
    result = manyrun.run(model=WARDS, until=20, replications=3)
    rows = result["wards[*].utilization"]
    names = ["wards[North].utilization", "wards[St. Mary's, East].utilization"]
    assert rows.index.tolist() == [("base", name) for name in names]
    assert rows["mean"].iloc[1] == 0
    assert math.isnan(result.mean("wards[St. Mary's, East].wait.mean"))
    with pytest.raises(KeyError, match="beds"):
        result["beds[*]"]
