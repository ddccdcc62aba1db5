"""result.log()."""

import pickle

import pandas as pd
import pytest
from support import QUEUE

import manyrun

WARD = """\
bed = Resource(1)
stays = Log()
unused = Log()

def patient(name, nights):
    try:
        stays.add(patient=name, waited=bed.use(nights, timeout=4))
    except Timeout:
        stays.add(patient=name, sent_to="=home")

spawn(patient, "Ada", 3)
spawn(patient, "007", 2)
spawn(patient, "NA", 1)
"""


def test_columns_are_typed_and_text_is_unchanged():
    result = manyrun.run(model=WARD, replications=2)
    expected = pd.DataFrame(
        {
            "scenario": pd.Categorical(["base"] * 6),
            "replication": pd.array([0, 0, 0, 1, 1, 1], dtype="Int64"),
            "time": [3.0, 4.0, 5.0] * 2,
            "patient": pd.Categorical(["Ada", "NA", "007"] * 2, ["Ada", "NA", "007"]),
            "waited": [0.0, None, 3.0] * 2,
            "sent_to": pd.Categorical([None, "=home", None] * 2),
        }
    )
    pd.testing.assert_frame_equal(result.log("stays"), expected)
    requests = result.log(replication=1)
    assert requests["unit"].tolist() == [1, 1, pd.NA]
    assert requests["outcome"].tolist() == ["done", "done", "timed_out"]
    assert list(result.log("unused")) == ["scenario", "replication", "time"]


def test_the_waits_of_many_batches_give_the_metric():
    result = manyrun.run(model=QUEUE, until=5000, replications=6, warmup=100)
    rows = result.log().query("granted > 100")
    waits = (rows["granted"] - rows["time"]).groupby(rows["replication"]).mean()
    assert waits.tolist() == pytest.approx(result.runs["desk.wait.mean"].tolist())


def test_a_stored_result_is_replayed_by_its_server_and_a_pickle_without_it(serve):
    server = serve()
    client = manyrun.Client()
    result = client.run(model=WARD, replications=3)
    log = client.get(result.id).log("processes", replication=range(1, 3))
    assert log["ended"].tolist() == [3, 5, 4] * 2
    server.kill()
    with pytest.raises(manyrun.ServerError):
        result.log()
    assert len(pickle.loads(pickle.dumps(result)).log()) == 9


def test_mistakes():
    result = manyrun.run(model=WARD, replications=1)
    with pytest.raises(manyrun.SpecError, match="did you mean 'stays'"):
        result.log("stay")
    with pytest.raises(ValueError, match="replication"):
        result.log(replication=range(0, 4, 2))
    with pytest.raises(manyrun.RunError) as error:
        manyrun.run(model="assert random() > 2, 'unlucky'", replications=1)
    with pytest.raises(manyrun.ModelError, match="unlucky"):
        error.value.result.log(replication=0)


@pytest.mark.parametrize(
    ("start", "expected"),
    [("", pd.Timedelta("25:30:00")), (", start='2027-01-04'", pd.Timestamp("2027-01-05 01:30"))],
)
def test_a_clock_adds_the_day_and_time(start, expected):
    model = f"""
clock('hours'{start})
def visit(at):
    delay(at)
    visits.add(n=1)
visits = Log()
spawn(visit, 25.5)
spawn(visit, 1e9)
"""
    shown = manyrun.run(model=model, replications=1).log("visits").day_and_time
    assert shown[0] == expected
    assert pd.isna(shown[1])
