"""`compare`, against calculations by hand, SciPy's tests, and a SimPy model with its port."""

import math
import random
import statistics
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import simpy
from scipy import stats
from support import ECHO, PATIENCE, QUEUE

import manyrun

NOISE = """\
x = param(0)
y = param(0)
defined = param(1.0)

@output
def value():
    return x + y + normal(0, 1) if random() < defined else nan
"""
RARE = "@output\ndef fire():\n    return 1 if random() < chance else 0\nchance = param(0.02)\n"
FIVE = pd.DataFrame({"wait": [1, 2, 3, 4, 5]})  # A mean of 3, and a variance of 2.5.
T8 = 2.306004  # The 97.5% point of t with 8 degrees of freedom.


def noise(replications=50, **fields):
    return manyrun.run(model=NOISE, replications=replications, **fields)


def only(*arguments, **keywords):
    (row,) = manyrun.compare(*arguments, **keywords).itertuples()
    return row


def simpy_day(seed, service):
    """The same queue as QUEUE."""
    env, draw, waits = simpy.Environment(), random.Random(seed).expovariate, []
    desk = simpy.Resource(env, 2)

    def customer():
        arrived = env.now
        with desk.request() as request:
            yield request
            waits.append(env.now - arrived)
            yield env.timeout(draw(1 / service))

    def door():
        while True:
            yield env.timeout(draw(0.5))
            env.process(customer())

    env.process(door())
    env.run(until=480)
    return statistics.fmean(waits)


def test_a_true_port_passes_and_one_whose_service_is_a_tenth_off_fails():
    original = pd.DataFrame({"wait": [simpy_day(seed, 3) for seed in range(300)]})
    for service, is_true in (3, True), (3.3, False), (2.7, False):
        model = QUEUE.replace("exponential(3)", f"exponential({service})")
        port = manyrun.run(model=model, until=480, replications=2000)
        for within in None, "20%":
            row = only(original, port, metrics={"wait": "desk.wait.mean"}, within=within)
            assert (row.agrees, row.doubt) == (is_true, "")
        assert is_true or (row.difference > 0) == (service > 3)


def test_a_row_by_hand():
    frame = manyrun.compare(FIVE, FIVE + 2)
    assert frame.to_dict("records") == [
        {
            "scenario": "observed",
            "metric": "wait",
            "original": 3,
            "port": 5,
            "difference": 2,
            "half_width": pytest.approx(T8),  # The standard error is sqrt(2.5 / 5 + 2.5 / 5).
            "could_miss": pytest.approx(2 + T8),
            "agrees": True,
            "n_original": 5,
            "n_port": 5,
            "doubt": "",
        }
    ]
    assert frame["agrees"].dtype == bool
    assert not only(FIVE, FIVE - 2.4).agrees


def test_the_whole_interval_must_fit_the_tolerance():
    assert not only(FIVE, FIVE + 2, within=4.3).agrees
    assert only(FIVE, FIVE + 2, within=4.31).agrees
    assert only(FIVE, FIVE + 10, within=13).agrees  # A real difference, but a tolerable one.
    assert only(-FIVE, FIVE, within="50%").within == 1.5
    both = FIVE.assign(cost=FIVE["wait"])
    frame = manyrun.compare(both, both, within={"cost": 1})
    assert list(frame["agrees"]) == [True, False]


def test_the_rows_share_the_risk():
    days = pd.concat([FIVE.assign(cost=FIVE["wait"], scenario=name) for name in "abc"])
    frame = manyrun.compare(days, days, confidence=0.94)
    assert list(frame["scenario"]) == list("aabbcc")
    assert list(frame["half_width"]) == pytest.approx([3.355387] * 6)  # t at 99.5%.


@pytest.mark.parametrize("spread, pools", [(0.2, True), (5, False)])
def test_the_interval_is_the_wider_of_welchs_and_students(spread, pools):
    port, days = noise(), FIVE["wait"] * spread
    test = stats.ttest_ind(port.runs["value"], days, equal_var=pools)
    row = only(days.to_frame("value"), port, confidence=1 - test.pvalue)
    assert row.half_width == pytest.approx(abs(row.difference))


@pytest.mark.parametrize(
    "fields, metric, degrees",
    [
        ({}, "desk.utilization", 199),
        ({"confidence": 0.8, "statistics_only": True}, "desk.utilization", 199),
        ({"antithetic": True}, "desk.utilization", 99),
        ({"controls": True}, "desk.utilization", 199),
        ({}, "desk.wait.pooled.mean", 199),
        ({}, "size.pooled.p90", 31),
    ],
)
def test_each_side_keeps_its_own_standard_error(fields, metric, degrees):
    model = "size = Tally(quantiles=[0.9])\n" + QUEUE.replace(
        "    desk.use", "    size.observe(random())\n    desk.use"
    )
    result = manyrun.run(model=model, until=100, replications=200, **fields)
    level = (1 + fields.get("confidence", 0.95)) / 2
    error = result[metric]["half_width"].item() / stats.t.ppf(level, degrees)
    row = only(result, result, metric)
    assert row.original == result.mean(metric)
    assert row.half_width == pytest.approx(stats.t.ppf(level, 2 * degrees) * error * 2**0.5)


def test_two_confidences_give_the_higher():
    low, high = noise(confidence=0.5), noise(confidence=0.99)
    assert only(low, high).half_width == pytest.approx(only(low, low, confidence=0.99).half_width)


def test_rows_that_depend_on_each_other_count_for_less():
    alternating = pd.DataFrame({"wait": [0, 1] * 40})
    in_spells = pd.DataFrame({"wait": [0, 0, 0, 0, 1, 1, 1, 1] * 10})
    # Of 79 neighbours, 60 are alike and 19 are not. The second term corrects for the bias.
    correlation = 41 / 80 + (1 + 4 * 41 / 80) / 80
    for days, worth in (alternating, 80), (in_spells, 80 * (1 - correlation) / (1 + correlation)):
        expected = stats.t.ppf(0.975, 2 * (int(worth) - 1)) * math.sqrt(2 * 20 / 79 / worth)
        assert only(days, days).half_width == pytest.approx(expected)


@pytest.mark.parametrize(
    "make, doubt",
    [
        (lambda: noise(1), "fewer than 5"),
        (lambda: noise(4), "fewer than 5"),
        (lambda: noise(8, antithetic=True), "fewer than 5"),
        (lambda: FIVE[:1], "fewer than 5"),
        (lambda: pd.DataFrame({"day": range(100)}), "fewer than 5"),  # A trend.
        (lambda: noise(parameters={"defined": 0}), "never defined"),
        (lambda: pd.DataFrame({"wait": [None] * 9}), "never defined"),
        (lambda: manyrun.run(model=RARE, replications=200), "too skewed"),
        (lambda: pd.DataFrame({"fire": [True] + [False] * 29}), "too skewed"),
        (lambda: manyrun.run(model=RARE, parameters={"chance": 1e-9}, replications=30), "varied"),
        (lambda: pd.DataFrame({"fire": [0] * 30}), "never varied"),
    ],
)
def test_a_doubtful_figure_does_not_even_agree_with_itself(make, doubt):
    side = make()
    for within in None, 1e9:
        with pytest.warns(manyrun.NoteWarning, match="1 of 1 comparisons cannot be trusted"):
            row = only(side, side, within=within)
        assert (row.agrees, row.could_miss) == (False, math.inf)
        assert doubt in row.doubt


def test_an_extreme_that_never_varied_needs_a_thousand_replications():
    for count in 999, 1000:
        idle = manyrun.run(model=QUEUE, until=50, parameters={"servers": 99}, replications=count)
        assert only(idle, idle, "desk.wait.max").agrees == (count == 1000)


def test_a_result_that_was_cut_short_by_a_failure_is_in_doubt():
    with pytest.raises(manyrun.RunError) as failure:
        manyrun.run(model=NOISE + "assert random() > 0.005\n", replications=5000)
    assert "failed" in only(noise(), failure.value.result).doubt


def test_a_metric_must_be_defined_about_as_often():
    half = noise(200, parameters={"defined": 0.5})
    assert only(half, noise(200, parameters={"defined": 0.5}, seed=2)).agrees
    row = only(half, noise(200))
    assert row.n_original == half.runs["value"].count()
    assert not row.agrees and "but 200 in 200 in the port" in row.doubt


def test_constants_agree_if_they_are_equal_but_for_rounding():
    def echo(x):
        return manyrun.run(model=ECHO, parameters={"x": x}, replications=5)

    assert only(echo(0.3), echo(0.1 + 0.2)).agrees
    row = only(echo(0.3), echo(0.301))
    assert (row.agrees, row.could_miss) == (False, pytest.approx(0.002))


def test_scenarios_match_by_name_or_else_by_their_values():
    port = noise(sweep={"y": [0, 100], "x": [20, 10, 0]})
    rows = noise(sweep={"x": [0, 10], "y": [100]}).runs
    for original, means in [
        (noise(sweep={"y": [100], "x": [0, 20]}), [100, 120]),
        (noise(sweep={"x": [0, 10], "y": [0, 100]}), [0, 100, 10, 110]),
        (noise(parameters={"x": 10}), [10]),
        (rows, [100, 110]),
        (rows.drop(columns="scenario"), [100, 110]),
    ]:
        frame = manyrun.compare(original, port, "value")
        assert list(frame["port"]) == pytest.approx(means, abs=1)
        assert list(frame["difference"]) == pytest.approx([0] * len(means), abs=1e-9)
    assert list(frame["x"]) == [0, 10]
    row = only(noise(), port, scenarios={noise().summary["scenario"][0]: "x=20, y=0"})
    assert row.difference == pytest.approx(20)


def test_scenarios_that_select_dropped_keep_their_own_counts():
    select = {"minimize": "desk.wait.mean", "tolerance": 0.01}
    chosen = manyrun.run(model=QUEUE, until=100, sweep={"servers": [1, 4, 5]}, select=select)
    frame = manyrun.compare(chosen, chosen, "desk.utilization")
    assert list(frame["n_port"]) == [each.replications for each in chosen.proto.scenarios]
    assert frame["n_port"].nunique() > 1


def test_notes_say_what_may_not_be_like_for_like():
    with pytest.warns(manyrun.NoteWarning, match="x is 0 in the original, but 1 in the port"):
        manyrun.compare(noise(), noise(parameters={"x": 1}))
    with pytest.warns(manyrun.NoteWarning, match="Not compared.*'cost'"):
        manyrun.compare(FIVE.assign(cost=1), FIVE)
    queue = manyrun.run(model=QUEUE, until=100, replications=500)
    with pytest.warns(manyrun.NoteWarning, match="pooled figure.*'desk.wait.pooled.mean'"):
        manyrun.compare(FIVE, queue, {"wait": "desk.wait.pooled.mean"})
    with pytest.warns(manyrun.NoteWarning, match="The port has as few as 5 values"):
        manyrun.compare(queue, FIVE, {"desk.wait.mean": "wait"})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        manyrun.compare(pd.concat([FIVE] * 4), queue, {"wait": "desk.wait.mean"})


def test_scenarios_that_cannot_be_matched_are_refused_with_the_cause():
    swept = noise(sweep={"x": [0, 1]})
    twins = noise(scenarios=[{"name": name, "parameters": {"x": 0}} for name in "ab"])
    days = FIVE.rename(columns={"wait": "value"})
    for original, port, cause in [
        (swept, noise(sweep={"x": [0, 2]}), "'x=1' matches none.*none has its values of 'x'"),
        (swept, noise(), "'x=1' matches none"),
        (noise(), twins, "several have its values"),
        (days, swept, "the original has no parameter 'x'"),
        (days.assign(x=[0, 0, None, 1, 1]), swept, "row 2 has no 'x'"),
        (days.assign(scenario=list("aabbb")), noise(), "no parameter tells them apart"),
    ]:
        with pytest.raises(manyrun.SpecError, match=cause):
            manyrun.compare(original, port)


@pytest.mark.parametrize(
    "original, keywords, cause",
    [
        ([1, 2], {}, "original: expected a Result or a data frame, not list"),
        (FIVE[:0], {}, "the frame is empty"),
        (pd.concat([FIVE, FIVE], axis=1), {}, "two columns named 'wait'"),
        (FIVE.add_prefix("mean_"), {}, "no metric of the same name"),
        (FIVE, {"metrics": {"wait": "wiat"}}, "the port has no metric 'wiat'; did you mean 'wait'"),
        (FIVE, {"metrics": "cost"}, "the original has no metric 'cost'; it has 'wait'"),
        (FIVE, {"metrics": []}, "metrics: expected a name"),
        (FIVE, {"metrics": {"wait": 1}}, "metrics: expected a name"),
        (FIVE.astype(str), {"metrics": "wait"}, "does not hold only numbers"),
        (FIVE * pd.Timedelta("1min"), {"metrics": "wait"}, "holds durations"),
        (FIVE * np.inf, {"metrics": "wait"}, "infinite"),
        (FIVE, {"scenarios": "busy"}, "the original has no scenario 'busy'"),
        (FIVE, {"within": {"cost": 1}}, "within: 'cost' is not among"),
        *[(FIVE, {"within": bad}, "positive") for bad in (0, math.nan, math.inf, "5", "x%", True)],
        (FIVE, {"confidence": 95}, "between 0 and 1"),
    ],
)
def test_bad_input_is_refused_with_the_cause(original, keywords, cause):
    with pytest.raises(manyrun.SpecError, match=cause):
        manyrun.compare(original, FIVE, **keywords)


def test_importing_the_package_does_not_import_scipy():
    code = "import sys, manyrun; sys.exit('scipy.special' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=PATIENCE)
