#!/usr/bin/env python3
"""Times what the command line adds to a simulation: its start, its files, and a sweep's result."""

import statistics
import subprocess
import time
from collections.abc import Sequence

from harness import ROOT, Site, new_parser, require, scratch_site

SWEEP = """model: short.sim
until: 480
replications: 10
sweep: {service: {from: 5.5001, to: 6.5, step: 0.0001}}
"""


def compare(site: Site, rounds: int, commands: Sequence[Sequence[object]]) -> None:
    """The commands take turns, and each is compared with the first in the same round."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, own in zip(commands, times, strict=True):
            start = time.perf_counter()
            status = site.start(*command, stdout=subprocess.DEVNULL, stderr=None).wait()
            own.append(1000 * (time.perf_counter() - start))
            require(status == 0, f"manyrun {command} failed")
    for command, own in zip(commands, times, strict=True):
        ratio = statistics.median(a / b for a, b in zip(own, times[0], strict=True))
        words = " ".join(map(str, command)).replace(f"{ROOT}/", "")
        print(f"{statistics.median(own):7.1f} ms {ratio:5.2f}x  {words}", flush=True)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=9, help="medians are reported")
    args = parser.parse_args()
    with scratch_site(args.program) as site:
        model = (ROOT / "bench" / "short.sim").read_text()
        require("exponential(6)" in model, "short.sim has another service time")
        model = "service = param(6)\n" + model.replace("exponential(6)", "exponential(service)")
        (site.folder / "short.sim").write_text(model)
        (site.folder / "sweep.yaml").write_text(SWEEP)
        server = f"--server={site.serve()[1]}"

        clinic = ROOT / "examples" / "clinic"
        starts = [["run", f"{clinic}.yaml", *more] for more in ([], ["--replications=1000"])]
        compare(site, 10 * args.rounds, [["health", server], *starts])
        one = ["run", "short.sim", "--until=480", "--replications=100000"]
        flags = [["--series=60"], ["--series=30"], ["--runs=runs.csv"]]
        flags += [[server], [server, "--runs=runs.csv"]]
        sweeps = [["--format=table"], ["--format=csv"], ["--format=json"]]
        sweeps += [["--format=json", "--spread"], [server], [server, "--format=json"]]
        others = [one + each for each in flags] + [["run", "sweep.yaml", *each] for each in sweeps]
        compare(site, args.rounds, [one, *others])
        pair = [one, ["run", "sweep.yaml", "--format=json"]]
        compare(site, args.rounds, [[*each, "--threads=1"] for each in pair])


if __name__ == "__main__":
    main()
