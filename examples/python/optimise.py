"""How fast should a machine be, when speed and waiting both cost money?

manyrun's own `optimize` would answer that. This shows how to bring an optimiser of your own.
"""

import warnings

import numpy as np
from scipy.optimize import minimize_scalar

import manyrun

MODEL = """
rate = param(2.0)
machine = Resource(1)
stay = Tally()

def job():
    machine.use(exponential(1 / rate))
    stay.observe(age())

arrivals(job, rate=1)

@output
def cost():
    return rate + 4 * metric("stay.mean")
"""


def simulate(rates: list[float], seed: int) -> manyrun.Result:
    """Runs a batch of candidates as the scenarios of one experiment, which uses every core."""
    return manyrun.run(
        model=MODEL,
        scenarios=[{"name": str(i), "parameters": {"rate": rate}} for i, rate in enumerate(rates)],
        until=10_000,
        warmup=100,
        replications=30,
        seed=seed,
        metrics="cost",
    )


def one_at_a_time() -> float:
    # With one seed, every candidate meets the same jobs, so the cost is a smooth curve.
    found = minimize_scalar(
        lambda rate: simulate([float(rate)], seed=1).mean("cost"), bounds=(1.5, 6), method="bounded"
    )
    return float(found.x)


def in_batches() -> float:
    """The cross-entropy method: each batch is drawn from around the best of the one before."""
    random = np.random.default_rng(1)
    centre, spread = 4.0, 1.5
    for _ in range(5):
        rates = random.normal(centre, spread, size=16).clip(1.5, 6)
        costs = simulate(rates.tolist(), seed=1)["cost"]["mean"].to_numpy()
        best = rates[costs.argsort()[:4]]
        centre, spread = float(best.mean()), float(best.std()) + spread / 5
    return centre


def main() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", manyrun.NoteWarning)  # A search uses no intervals.
        rate, batch_rate = one_at_a_time(), in_batches()
    print(f"The best rate: {rate:.2f} one at a time, and {batch_rate:.2f} in batches")

    # The search favours a rate that its seed flatters, so estimate the cost with another.
    cost = simulate([rate], seed=2)["cost"].iloc[0]
    print(f"Its cost: {cost['mean']:.3f} ± {cost['half_width']:.3f}")


if __name__ == "__main__":
    main()
