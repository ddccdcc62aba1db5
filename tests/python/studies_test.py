"""Studies, from keywords to frames."""

import pytest

import manyrun

# The least mean cost is 0, at x = [1, 2] and rule = "SPT".
BOWL = """\
x = param([0, 0], low=0, high=4, step=1)
rule = param("FIFO", choices=["FIFO", "SPT"])
data = param([1.0, 2, 4, 8, 16])
noise = normal(0, 0.1)
drawn = choice(data)
desk = Resource(1)

def job():
    desk.use(x[1])

spawn(job)

@output
def cost():
    return 3 * (x[0] - 1) ** 2 + (x[1] - 2) ** 2 + (0 if rule == "SPT" else 1) + noise

@output
def seen():
    return drawn
"""


@pytest.mark.parametrize(
    "over", [["x[*]", "rule"], {"x[*]": {"from": 0, "to": 3}, "x[1]": range(4), "rule": None}]
)
def test_optimize(over):
    stages = set()
    result = manyrun.run(
        model=BOWL,
        over=over,
        subject_to="sum(x) <= 5",
        optimize={"minimize": "cost", "budget": 1000},
        progress=lambda update: stages.add(update.stage),
    )
    assert result.best == {"x[0]": 1, "x[1]": 2, "rule": "SPT"}
    assert stages <= {"", "searching", "confirming"}
    points = result.search.points
    assert list(points) == ["x[0]", "x[1]", "rule", "replications", "mean", "failed"]
    assert (
        points["replications"].sum() == result.search.replications <= result.search.budget == 1000
    )
    assert set(points["rule"]) == {"FIFO", "SPT"}
    assert result.winner in repr(result)
    assert manyrun.run(model=BOWL, parameters=result.best).mean("cost") == pytest.approx(
        0, abs=0.02
    )
    assert set(result.log(replication=0)["scenario"]) == {result.winner}
    with pytest.raises(manyrun.Error, match="keeps no runs"):
        _ = result.runs


def test_sensitivity():
    study = {"metrics": ["cost"], "budget": 4000}
    rows = manyrun.run(model=BOWL, over=["x[*]", "rule"], sensitivity=study).sensitivity
    assert list(rows["variable"]) == ["x[0]", "x[1]", "rule"]
    # The variances of the three terms are 97.2, 2.8 and 0.25.
    assert rows["total"][0] == pytest.approx(97.2 / 100.25, abs=0.1)


def test_bootstrap():
    row = manyrun.run(model=BOWL, bootstrap=["data"], replications=2000)["seen"].iloc[0]
    assert row["input_low"] < 4 < 9 < row["input_high"]


def test_extend(serve):
    client = manyrun.Client(serve().address)
    id = client.submit(model=BOWL, over=["x[*]"], optimize={"minimize": "cost", "budget": 200})
    client.watch(id)
    assert client.watch(client.extend(id, budget=400)).search.budget == 400
