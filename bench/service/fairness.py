#!/usr/bin/env python3
"""Times a small run on a server: alone, beside models whose top levels take seconds to plan, and
beside an experiment whose replications take hours."""

import statistics
import time

from harness import ROOT, Site, new_parser, require, scratch_site

SMALL = [ROOT / "examples" / "clinic.sim", "--until=600"]
HUGE = [ROOT / "bench" / "mm1.sim", "--until=1e12", "--replications=10000"]
SLOW_START = """size = param(0)
total = 0
for i in range(100_000_000):
    total += random()
"""
PLANNERS = 4


def time_small_runs(site: Site, address: str, rounds: int, label: str) -> None:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        site.call("run", *SMALL, "--server", address)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{label:20}median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    args = parser.parse_args()
    with scratch_site(args.program) as site:
        _, address = site.serve()
        time_small_runs(site, address, args.rounds, "alone")
        (site.folder / "slow.sim").write_text(SLOW_START)
        sweep = "--sweep=size=" + ",".join(map(str, range(1000)))
        planners = [site.start("submit", "slow.sim", sweep) for _ in range(PLANNERS)]
        time_small_runs(site, address, args.rounds, "beside slow plans")
        for planner in planners:
            require(planner.poll() is None, "a slow plan did not last")
            planner.kill()
        huge = site.call("submit", *HUGE).strip()
        time_small_runs(site, address, args.rounds, "beside a huge one")
        states = {each["id"]: each["state"] for each in site.experiments()}
        require(states[huge] == "RUNNING", "the huge experiment did not last")


if __name__ == "__main__":
    main()
