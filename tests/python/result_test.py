"""Frames, errors and display."""

import html
import io
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ECHO, EXAMPLES, FAILING, PLUGIN, QUEUE, command_line

import manyrun
from manyrun._outcomes import Outcomes
from manyrun.v1.results_pb2 import OutcomeBatch
from manyrun.v1.service_pb2 import RunResponse

# Its metrics depend on the scenario, and its names are those of the frames' own columns.
AWKWARD = """\
n = param(1)
events = Counter()
desks = [Resource(1) for i in range(n)]
after = Tally()

def job():
    events.add()
    desks[randint(0, n - 1)].use(exponential(1))
    if bernoulli(0.1):
        after.observe(now())

arrivals(job, rate=1)
"""


def assert_same_cells(frame, csv):
    expected = pd.read_csv(csv, float_precision="round_trip")[list(frame)]
    assert len(frame) == len(expected) > 0
    for name in frame:
        np.testing.assert_array_equal(frame[name].to_numpy(), expected[name].to_numpy(), name)


def test_control_variates_add_the_plain_figures():
    plain = manyrun.run(model=AWKWARD, until=10, replications=300)
    result = manyrun.run(model=AWKWARD, until=10, replications=300, controls=True)
    assert "raw_mean" not in plain.summary
    np.testing.assert_array_equal(result.summary["raw_mean"], plain.summary["mean"])
    assert result.mean("events") == pytest.approx(10)
    assert "Control variates saved about" in repr(result)


@pytest.mark.parametrize("sweep", [[2], [2, 1, 3]])
def test_frames_hold_what_the_command_line_writes(sweep):
    Path("m.sim").write_text(AWKWARD)
    flags = ["--until=10", "-n300", f"--sweep=n={','.join(map(str, sweep))}"]
    summary = command_line("run", "m.sim", *flags, "--runs=runs.csv", "--format=csv")
    result = manyrun.run("m.sim", until=10, replications=300, sweep={"n": sweep})
    assert list(result.runs) == list(pd.read_csv("runs.csv"))
    assert_same_cells(result.runs, "runs.csv")
    assert_same_cells(result.summary, io.BytesIO(summary))
    assert "parameter:n" in result.summary and "metric:events" in result.runs


def test_integers_of_every_length_are_decoded():
    numbers = [0, *(2**bits + step for bits in range(63) for step in (-1, 0, 1))]
    outcomes = Outcomes()
    for start, events in ((0, numbers[:100]), (100, numbers[100:])):
        batch = OutcomeBatch(position=start, events=events, scenario=[127] * len(events))
        outcomes.add(RunResponse(outcomes=batch).SerializeToString())
    assert outcomes.integers("events").tolist() == numbers
    assert outcomes.integers("scenario").tolist() == [127] * len(numbers)


def test_a_lone_long_integer_is_decoded():
    outcomes = Outcomes()
    outcomes.add(RunResponse(outcomes=OutcomeBatch(events=[2**40 + 5])).SerializeToString())
    assert outcomes.integers("events").tolist() == [2**40 + 5]


def test_differences_and_percentiles():
    result = manyrun.run(model=ECHO, sweep={"x": np.array([1, 4, 1.5])}, replications=5)
    assert result.differences[["x", "n", "mean", "significant"]].values.tolist() == [
        [4, 5, 6, True],
        [1.5, 5, 1, True],
    ]
    assert result.percentiles["p50"].tolist() == [2, 8, 3]
    assert result.series.empty


def test_series():
    model = "desk = Resource(1)\ndef job():\n    desk.use(15)\nspawn(job)\n"
    series = manyrun.run(model=model, until=30, series={"every": 10}).series
    busy = series[series["series"] == "desk.utilization"]
    assert busy[["time", "mean"]].values.tolist() == [[10, 1], [20, 0.5], [30, 0]]


def test_a_list_parameter_can_be_grouped_by():
    model = "x = param([1])\n@output\ndef first():\n    return x[0]\n"
    runs = manyrun.run(model=model, sweep={"x": [[1, 2], [3, 4]]}).runs
    assert runs.groupby("x")["first"].mean().to_dict() == {(1, 2): 1, (3, 4): 3}


def test_select():
    result = manyrun.run(
        model=ECHO, sweep={"x": [3, 1]}, select={"minimize": "twice", "tolerance": 1}
    )
    assert result["twice"].loc[result.winner, "x"] == 1


def test_a_result_that_comes_in_parts():
    result = manyrun.run(model=QUEUE, until=5, replications=2, sweep={"servers": range(1, 2001)})
    assert result.proto.ByteSize() > 4 << 20
    assert result["desk.utilization"]["servers"].tolist() == list(range(1, 2001))


def test_an_unknown_statistic_gets_a_list_and_no_guess():
    result = manyrun.run(model="desk = Resource(1)", until=1, replications=2)
    with pytest.raises(KeyError, match=r"there are desk\.wait\.mean, desk\.wait\.max"):
        result["desk.wait.p95"]


def test_asking_for_what_is_not_there():
    result = manyrun.run(model=ECHO, sweep={"x": [1, 2]}, statistics_only=True)
    with pytest.raises(KeyError, match="did you mean 'twice'"):
        result["twic"]
    with pytest.raises(ValueError, match="name one of the scenarios"):
        result.mean("twice")
    with pytest.raises(manyrun.Error, match="statistics_only"):
        _ = result.runs


def test_notes_are_warnings_at_the_callers_line():
    with pytest.warns(manyrun.NoteWarning, match="undefined") as caught:
        result = manyrun.run(model="never = Tally()\n")
    assert caught[0].filename == __file__
    assert result.notes[0] in repr(result)


def test_names_stay_text_on_display():
    name = "<script>\x1b[2J"
    result = manyrun.run(model=ECHO, name=name, scenarios=[{"name": name}])
    assert "<script>" not in result._repr_html_() and "&lt;script&gt;" in result._repr_html_()
    assert "\x1b" not in repr(result) and "twice" in repr(result)


def test_leading_metrics_lead_the_display():
    leading = ["nurse.wait.max", "stay.pooled.mean", "balked"]
    result = manyrun.run("clinic.yaml", replications=5, leading_metrics=leading)
    rows = re.findall(r"^(\S+)  ", repr(result), re.MULTILINE)
    assert [row for row in rows if row in result.metrics][:4] == [*leading, "stay.mean"]
    with pytest.raises(manyrun.SpecError, match="did you mean 'balked'"):
        manyrun.run("clinic.yaml", leading_metrics=["balkd"])


def test_report():
    result = manyrun.run("clinic.yaml", replications=5)
    result.report(Path("page.html"))
    assert "Clinic staffing" in Path("page.html").read_text()
    assert html.escape(Path("page.html").read_text()) in result.report()._repr_html_()


def test_a_model_that_does_not_compile():
    with pytest.raises(manyrun.CompileError) as caught:
        manyrun.run(model="\ndesk = Resorce(1)\n", model_name="desk.sim")
    assert (caught.value.line, caught.value.column) == (2, 8)
    assert str(caught.value).startswith("desk.sim:2:8: error: ")
    assert "    2 | desk = Resorce(1)\n      |        ^~~~~~~\n" in str(caught.value)
    assert caught.value._render_traceback_() == [f"manyrun.CompileError: {caught.value}"]


def test_a_model_that_fails_can_be_replayed():
    with pytest.raises(manyrun.RunError, match=r"called from door\(\) at model:6") as caught:
        manyrun.run(model=FAILING)
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error) == str(caught.value)
    assert (error.line, error.time, error.scenario, error.replication) == (2, 5, "base", 0)
    trace = manyrun.trace(error.result.spec, scenario=error.scenario)
    assert trace.error.diagnostic == error.diagnostic
    assert trace.events["time"].max() == 5


def test_a_trace_has_the_outcome_of_its_run():
    run = manyrun.run(model=QUEUE, until=50).runs.iloc[7]
    trace = manyrun.trace(model=QUEUE, until=50, replication=np.int64(7), from_time=10)
    assert trace.metrics["desk.utilization"] == run["desk.utilization"]
    assert trace.events["time"].min() >= 10 and "grant" in set(trace.events["kind"])


def test_a_profile_has_the_costliest_line_first():
    model = "items = [0] * 99 + [1]\nfor _ in range(50):\n    place = items.index(1)\n"
    profile = manyrun.profile(model=model, replication=range(2))
    first = profile.lines.iloc[0]
    assert (first["line"], first["times"], first["text"]) == (3, 100, "    place = items.index(1)")
    assert first["steps"] >= 100 * 99 and profile.lines["share"].sum() == pytest.approx(1)
    assert profile.error is None
    assert "division by zero" in str(manyrun.profile(model="x = 1 / (random() > 2)").error)


def test_validate():
    validation = manyrun.validate(model=ECHO, sweep={"x": [2, 3]})
    assert validation.parameters == {"x": 2}
    assert validation.scenarios["x"].tolist() == [2, 3]
    assert validation.metrics == ["twice"]
    with pytest.raises(manyrun.SpecError, match="parameters.y"):
        manyrun.validate(model=ECHO, parameters={"y": 1})


def test_a_native_model():
    result = manyrun.run(native="bank", plugins=[PLUGIN], until=100, replications=2)
    assert result.proto.provenance.plugin_hash
    with pytest.raises(manyrun.ServerError, match="missing.so"):
        manyrun.run(native="bank", plugins=["missing.so"])


def test_the_optimiser_finds_what_theory_does():
    done = subprocess.run(
        [sys.executable, EXAMPLES / "python" / "optimise.py"], capture_output=True, check=True
    )
    # For M/M/1, rate + 4 / (rate - 1) is least at 3.
    rates = map(float, re.findall(rb"\d\.\d+", done.stdout.splitlines()[0]))
    assert list(rates) == pytest.approx([3, 3], abs=0.05)


SCALED = """\
took = Tally(quantiles=[0.9])
lost = Counter()
line = Resource(1)
scale = param(1)

def order():
    took.observe(scale * lognormal(mu=0, sigma=2))
    try:
        line.use(0.9, timeout=2)
    except Timeout:
        if bernoulli(1e-12):
            lost.add()

arrivals(order, rate=1)

@output
def fixed():
    return scale * 1.2345678

@output
def nearly_fixed():
    return scale * (-1000 + random() / 100)
"""


@pytest.mark.parametrize("scale", [1e-11, 1e-5, 0.0995, 1, 777, 3e6, 1e13])
@pytest.mark.parametrize("count", [1, 40])
def test_the_summary_leads_and_rounds_as_the_command_line_does(scale, count, monkeypatch):
    monkeypatch.setenv("COLUMNS", "300")  # So that scenarios go across.
    Path("m.sim").write_text(SCALED)
    flags = ["--until=50", f"-n{count}", f"--sweep=scale={scale},{2 * scale}"]
    table = command_line("run", "m.sim", *flags).decode().split("\nvs ")[0]
    result = manyrun.run("m.sim", until=50, replications=count, sweep={"scale": [scale, 2 * scale]})

    def first_column(text):
        rows = re.findall(r"^(\S+) +(\S+(?: ± \S+| \(<\S+)?(?: \?)?)", text, re.MULTILINE)
        return [row for row in rows if row[0] in result.metrics]

    assert first_column(repr(result)) == first_column(table)
    assert {"took.pooled.p90", "line.timed_out"} <= dict(first_column(table)).keys()


def test_a_doubtful_difference_is_not_significant():
    model = "a = param(0)\n@output\ndef x():\n    return a + normal(0, 1) + a * bernoulli(1e-9)"
    result = manyrun.run(model=model, sweep={"a": [0, 1]}, replications=30)
    assert list(result.differences["significant"]) == [False]


def test_names_stay_text():
    model = """
        wards = {key: Resource(1) for key in ["St Mary's, <N>", "東京"]}
        def stay():
            wards["St Mary's, <N>"].use(4)
        spawn(stay)
    """
    name = "wards[St Mary's, <N>].utilization"
    result = manyrun.run(model=model, until=10, replications=2, series={"every": 10})
    assert result.mean(name) == result.runs[name][0] == 0.4
    assert result.series.set_index("series")["mean"][name] == 0.4
    assert name in repr(result) and "wards[東京].utilization" in repr(result)
    assert "&lt;N&gt;" in result._repr_html_() and "<N>" not in result._repr_html_()
    assert "wards[St Mary's, <N>]" in set(manyrun.trace(model=model).events["object"])
