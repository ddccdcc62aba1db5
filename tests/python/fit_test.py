"""manyrun.fit, against SciPy's fits and against what its code draws."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import manyrun

# Each family as SciPy has it, from our parameters.
TWINS = {
    "exponential": lambda mean: stats.expon(scale=mean),
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "erlang": lambda k, mean: stats.gamma(k, scale=mean / k),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "lognormal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
    "loglogistic": lambda shape, scale: stats.fisk(shape, scale=scale),
    "pareto": lambda shape, scale: stats.pareto(shape, scale=scale),
    "normal": lambda mean, sd: stats.truncnorm(-mean / sd, np.inf, mean, sd),
    "uniform": lambda low, high: stats.uniform(low, np.nextafter(high - low, np.inf)),
    "triangular": lambda a, c, b: stats.triang((c - a) / (b - a), a, b - a),
    "pert": lambda a, c, b: stats.beta(
        1 + 4 * (c - a) / (b - a), 1 + 4 * (b - c) / (b - a), a, b - a
    ),
    "beta": stats.beta,
    "poisson": stats.poisson,
    "geometric": stats.geom,
    "binomial": stats.binom,
    "randint": lambda low, high: stats.randint(low, high + 1),
    "negative binomial": lambda shape, scale: stats.nbinom(shape, 1 / (1 + scale)),
}
SOURCES = {
    "exponential": (4,),
    "gamma": (2.5, 4),
    "weibull": (1.7, 9),
    "lognormal": (1.8, 0.7),
    "loglogistic": (3, 5),
    "pareto": (2.5, 3),
    "normal": (50, 6),
    "uniform": (2, 9),
    "triangular": (2, 5, 12),
    "pert": (2, 5, 12),
    "beta": (2, 7),
    "poisson": (6,),
    "geometric": (0.2,),
    "binomial": (8, 0.2),
    "randint": (1, 6),
    "negative binomial": (2, 3),
}


def drawn(expressions, count=4000):
    """A column of draws for each."""
    model = "".join(
        f"x{i} = {code}\n@output\ndef y{i}():\n    return x{i}\n"
        for i, code in enumerate(expressions)
    )
    runs = manyrun.run(model=model, replications=count).runs
    return [runs[f"y{i}"].to_numpy() for i in range(len(expressions))]


@pytest.mark.parametrize("name", SOURCES)
def test_every_fit_has_its_likelihood_and_draws_from_itself(name):
    source = TWINS[name](*SOURCES[name])
    values = source.rvs(20_000, random_state=1)
    result = manyrun.fit(values)
    assert result.distribution == name == result.fits.distribution[0]
    is_count = hasattr(source, "pmf")
    fits = result.fits.head(1) if is_count else result.fits
    for fit, draws in zip(fits.itertuples(), drawn(fits.expression), strict=True):
        arguments = dict(fit.parameters)
        shift = arguments.pop("shift", 0)
        twin = TWINS[fit.distribution.removeprefix("shifted ")](*arguments.values())
        log_density = twin.logpmf if is_count else twin.logpdf
        assert fit.log_likelihood == pytest.approx(log_density(values - shift).sum(), abs=1e-3)
        assert draws.min() >= 0
        points = np.quantile(draws, np.linspace(0.1, 0.9, 9), method="lower")
        shares = (draws[:, None] <= points).mean(axis=0)
        assert shares == pytest.approx(twin.cdf(points - shift), abs=0.035), fit.expression


@pytest.mark.parametrize("size", [40, 5000])
@pytest.mark.parametrize("name", ["gamma", "weibull", "lognormal", "loglogistic", "triangular"])
def test_likelihoods_are_no_less_than_scipys(name, size):
    source = TWINS[name](*SOURCES[name])
    values = source.rvs(size, random_state=size)
    with np.errstate(all="ignore"):
        arguments = source.dist.fit(values, **({} if name == "triangular" else {"floc": 0}))
    ours = manyrun.fit(values).fits.set_index("distribution").log_likelihood[name]
    assert ours >= source.dist.logpdf(values, *arguments).sum() - 1e-4


def test_zeros_and_mixtures_are_drawn_as_they_were_seen():
    random = np.random.default_rng(1)
    with_zeros = random.gamma(3, 2, 3000) * (random.random(3000) < 0.8)
    mixture = random.normal(random.choice([10, 20], 3000), 1)
    fits = [manyrun.fit(with_zeros), manyrun.fit(mixture)]
    assert [fit.distribution for fit in fits] == ["gamma", "empirical"]
    for values, draws in zip(
        [with_zeros, mixture], drawn([f.expression for f in fits]), strict=True
    ):
        assert stats.ks_2samp(values, draws).statistic < 0.045


def test_a_frame_of_dates_gives_what_its_file_does():
    random = np.random.default_rng(2)
    began = pd.Timestamp("2027-03-03") + pd.to_timedelta(random.integers(0, 864_000, 600), "s")
    took = pd.to_timedelta(random.gamma(4, 200, 600).round(), "s")
    frame = pd.DataFrame({"began": began, "ended": began + took, "tags": [["a"]] * 600})
    frame["type"] = random.choice(["a", "b"], 600)
    frame.loc[3, "ended"] = pd.NaT
    frame.to_csv("log.csv", index=False)
    for fields in (
        {"start": "began", "end": "ended", "by": "type", "unit": "hours"},
        {"arrivals": "began", "every": pd.Timedelta(hours=6), "period": "1w"},
    ):
        assert manyrun.fit(frame, **fields).code == manyrun.fit("log.csv", **fields).code
    durations = manyrun.fit(frame.ended - frame.began)
    assert durations.proto.unit == "minutes"
    assert durations.proto.groups[0].mean == pytest.approx(
        took.delete(3).mean().total_seconds() / 60
    )
    assert list(durations.notes.kind) == ["blanks"]
    assert durations.code.strip() in repr(durations)
    assert '"bin_edges"' in durations.report().text


@pytest.mark.parametrize(
    ("data", "fields", "cause"),
    [
        ([], {}, "no values"),
        ([np.nan, None], {}, "no values"),
        ([1, np.inf], {}, "row 1, .* too large"),
        (["1", "soon"], {}, "row 1, .*'soon' is not a number"),
        (np.ones((3, 2, 2)), {}, "expected numbers"),
        ({"a": [1], "b": [2]}, {}, "say which to fit, such as 'a', 'b'"),
        ({"time": [1], "b": [2]}, {"column": "tme"}, "did you mean 'time'"),
        ({"a": range(1001)}, {"column": "a", "by": "a"}, "over 1,000"),
        ("gone.csv", {}, "gone.csv"),
    ],
)
def test_bad_data_is_refused_with_the_cause(data, fields, cause):
    with pytest.raises(manyrun.SpecError, match=cause):
        manyrun.fit(data, **fields)
