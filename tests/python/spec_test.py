"""Keywords become the spec that a file would have given."""

import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from google.protobuf.json_format import MessageToDict
from support import ECHO, QUEUE

import manyrun
from manyrun._spec import Fields
from manyrun.v1.spec_pb2 import ExperimentSpec

# Weighs each entry by its place, so that a change of order shows.
LIST = """
x = param([1.0])

@output
def total():
    return sum([(i + 1) * x[i] for i in range(len(x))])
"""

TABLE = """
x = param([[1.0]])

@output
def corner():
    return x[len(x) - 1][0]

@output
def width():
    return len(x[0])
"""


def once(model, x):
    return manyrun.run(model=model, parameters={"x": x}, replications=1)


def test_every_field_is_a_typed_keyword():
    fields = set(ExperimentSpec.DESCRIPTOR.fields_by_name)
    assert set(Fields.__annotations__) == fields - {
        "external",
        "tables",
        "overridden",
        "until_duration",
    }


def test_keywords_give_the_same_spec_as_a_file():
    Path("queue.sim").write_text(QUEUE)
    Path("spec.yaml").write_text("""
        {name: Q, model: queue.sim, until: 60, warmup: 5, max_events: 1e6, confidence: 0.9,
         seed: 18446744073709551615, scenarios: [{name: a}, {name: b}], antithetic: true,
         sweep: {servers: {from: 2, to: 3}}, series: {every: 30},
         precision: {metrics: [desk.utilization], relative: 0.5}}""")
    by_keyword = manyrun.run(
        name="Q",
        model=Path("queue.sim"),
        until=np.int32(60),
        warmup=5,
        max_events=1e6,
        confidence=0.9,
        seed=np.uint64(2**64 - 1),
        scenarios=({"name": name} for name in "ab"),
        antithetic=np.True_,
        sweep={"servers": {"from": 2, "to": 3}},
        series={"every": 30},
        precision={"metrics": "desk.utilization", "relative": 0.5},
    )
    assert by_keyword.spec == manyrun.run("spec.yaml").spec


@pytest.mark.parametrize(
    "x", [3, 3.0, np.int8(3), np.float32(3), np.array(3), Fraction(6, 2), Decimal(3)], ids=repr
)
def test_numbers(x):
    assert once(ECHO, x).mean("twice") == 6


@pytest.mark.parametrize("length", [3, 1000])
@pytest.mark.parametrize(
    "kind",
    [
        list,
        tuple,
        iter,
        np.array,
        pd.Index,
        lambda r: r,
        lambda r: np.array(r[::-1], dtype=">f4")[::-1],
        lambda r: np.array(r, dtype=object),
        lambda r: pd.Series(r, index=r[::-1]),
        lambda r: pd.Series(r, dtype="Int64"),
        lambda r: pd.Series(r, dtype="category"),
    ],
)
def test_lists(kind, length):
    squares = length * (length + 1) * (2 * length + 1) // 6
    assert once(LIST, kind(range(1, length + 1))).mean("total") == squares


@pytest.mark.parametrize("rows", [2, 500])
@pytest.mark.parametrize("kind", [np.array, np.asfortranarray, pd.DataFrame, np.ndarray.tolist])
def test_tables(kind, rows):
    result = once(TABLE, kind(np.arange(3 * rows).reshape(rows, 3)))
    assert (result.mean("corner"), result.mean("width")) == (3 * (rows - 1), 3)


@pytest.mark.parametrize("length", [3, 1000])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda ones: [*ones, None],
        lambda ones: np.array([*ones, np.nan]),
        lambda ones: pd.Series([*ones, pd.NA], dtype="Int64"),
        lambda ones: np.ma.masked_equal([*ones, 9], 9),
    ],
)
def test_a_missing_entry_is_named(spoil, length):
    with pytest.raises(manyrun.SpecError, match=rf"^parameters\.x\[{length}\]: .* a number"):
        once(LIST, spoil([1] * length))


@pytest.mark.parametrize(
    "x",
    [
        {1, 2},
        b"12",
        [1j],
        ["one"] * 200,
        np.arange(200).astype("timedelta64[m]"),
        np.arange(200).astype("datetime64[ns]"),
        pd.to_timedelta([1, 2], unit="m"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_what_is_not_plainly_numbers_is_refused(x):
    with pytest.raises(manyrun.SpecError, match=r"^parameters\.x"):
        once(LIST, x)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"replication": 5}, "replication: unknown key; did you mean 'replications'?"),
        ({"series": {"evry": 5}}, "series.evry: unknown key; did you mean 'every'?"),
        ({"replications": 2.5}, "replications: expected a whole number, but found 2.5"),
        ({"replications": 2**40}, "replications: 1099511627776 is out of range"),
        ({"seed": -1}, "seed: -1 is out of range"),
        ({"confidence": "high"}, "confidence: expected a number, but found 'high'"),
        ({"antithetic": "no"}, "antithetic: expected True or False, but found 'no'"),
        ({"sweep": [1, 2]}, "sweep: expected a dict, but found [1, 2]"),
        ({"scenarios": [{"name": 1}]}, "scenarios[0].name: expected text, but found 1"),
    ],
)
def test_a_bad_keyword_is_named(fields, message):
    with pytest.raises(manyrun.SpecError) as error:
        manyrun.run(model=ECHO, **fields)
    assert str(error.value) == message


def test_keywords_override_a_file_as_flags_do():
    Path("echo.sim").write_text("y = param(0)\nz = param(0)\n" + ECHO)
    Path("spec.yaml").write_text("""
        {model: echo.sim, until: 9, seed: 5, parameters: {y: 7}, sweep: {x: [1, 2], z: [3, 4]},
         precision: {metrics: [twice], absolute: 1}}""")
    with pytest.warns(manyrun.NoteWarning, match="sets x to 5, in place of the spec's sweep"):
        result = manyrun.run("spec.yaml", parameters={"x": 5}, replications=3, seed=0, until=None)
    assert result["twice"][["z", "n", "mean"]].values.tolist() == [[3, 3, 10], [4, 3, 10]]
    assert result.spec.parameters["y"].number_value == 7
    assert result.spec.seed == 0 and not result.spec.HasField("until")


def test_an_override_of_a_scenario_is_noted_for_as_long_as_the_scenario_is_there():
    spec = {"model": ECHO, "scenarios": [{"name": "a"}, {"name": "b", "parameters": {"x": 6}}]}
    with pytest.warns(manyrun.NoteWarning, match="sweeps x, in place of 6 in scenario 'b'"):
        result = manyrun.run(spec, sweep={"x": [1, 2]}, replications=1)
    assert "in place of 6" in result._repr_html_()
    assert manyrun.run(result.spec, scenarios=[{"name": "c"}]).notes == []


@pytest.mark.parametrize("rows", [3, 2000])
def test_a_csv_column_beside_an_array(rows):
    Path("log.csv").write_text("when;rate\n" + "9;0,5\n" * rows)
    parameters = {"y": np.ones(500), "x": {"csv": "log.csv", "column": "rate"}}
    result = manyrun.run(model="y = param([0])" + LIST, parameters=parameters, replications=1)
    assert result.mean("total") == rows * (rows + 1) / 4


def test_a_csv_file_is_held_to_the_rules_of_a_spec():
    Path("log.csv").write_text("when\trate\n8\t1.200\n9\t950\n\t2.150\n")
    column = {"csv": "log.csv", "column": "rate"}
    with pytest.raises(manyrun.SpecError, match=r"'1\.200' is ambiguous"):
        once(LIST, column)
    with pytest.raises(manyrun.SpecError, match="row 4 has no label"):
        once(LIST, column | {"decimal": ","})
    for rows in ("2-3", range(2, 4), np.arange(2, 4)):
        assert once(LIST, column | {"decimal": ",", "rows": rows}).mean("total") == 1200 + 2 * 950


@pytest.mark.parametrize("name", ["spec.yaml", "list.sim", "a.csv", "b.csv", "link.html"])
def test_a_report_does_not_replace_what_was_read(name):
    Path("list.sim").write_text("y = param([0])" + LIST)
    Path("spec.yaml").write_text("{model: list.sim, parameters: {y: {csv: a.csv, column: n}}}")
    for data in ("a.csv", "b.csv"):
        Path(data).write_text("n\n1\n")
    Path("link.html").hardlink_to("b.csv")
    before = Path(name).read_bytes()
    x = {"csv": "b.csv", "column": "n"}
    result = manyrun.run("spec.yaml", parameters={"x": x}, replications=1)
    with pytest.raises(manyrun.SpecError, match="would replace"):
        result.report(name)
    assert Path(name).read_bytes() == before
    for _ in range(2):
        result.report("page.html")


def test_a_spec_saved_as_json_runs_as_a_file_or_a_dict():
    model = "y = param([0])" + LIST
    parameters = {"x": np.arange(200), "y": [np.inf] * 200}
    spec = manyrun.run(model=model, parameters=parameters, seed=2**64 - 1, replications=1).spec
    fields = MessageToDict(spec, preserving_proto_field_name=True)
    Path("saved.json").write_text(json.dumps(fields))
    assert manyrun.run("saved.json").spec == spec
    assert manyrun.run(fields).spec == spec
    fields["parameters"]["y"] = np.ones(300)
    assert manyrun.run(fields).mean("total") == 199 * 200 * 201 / 3


def test_an_indented_model():
    assert once("\n" + "".join(f"    {line}\n" for line in ECHO.splitlines()), 4).mean("twice") == 8


def test_a_file_that_is_wrong_is_named_with_its_line():
    Path("-spec.yaml").write_text("model: clinic.sim\nuntill: 5\n")
    with pytest.raises(manyrun.SpecError, match=r"(?s)-spec\.yaml:2:1: .*until"):
        manyrun.run("-spec.yaml")
