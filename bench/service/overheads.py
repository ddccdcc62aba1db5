#!/usr/bin/env python3
"""Times what the command line adds to a simulation: its start, its files, and a sweep's result."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from harness import ROOT, Site, new_parser, require, scratch_site

SWEEP = """model: short.sim
until: 480
replications: 10
sweep: {service: {from: 5.5001, to: 6.5, step: 0.0001}}
"""


def clocks(server_pid: int) -> tuple[float, float]:
    """Elapsed seconds, and the processor seconds of the server and of the finished commands."""
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    user, system = Path(f"/proc/{server_pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    server = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return time.perf_counter(), commands.ru_utime + commands.ru_stime + server


def describe(own: Sequence[float], first: Sequence[float]) -> str:
    ratio = statistics.median(a / b for a, b in zip(own, first, strict=True))
    return f"{1000 * statistics.median(own):7.1f} ms {ratio:5.2f}x"


def compare(site: Site, server_pid: int, rounds: int, commands: Sequence[Sequence[object]]) -> None:
    """The commands take turns, and each is compared with the first in the same round."""
    elapsed: list[list[float]] = [[] for _ in commands]
    processor: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for i, command in enumerate(commands):
            start = clocks(server_pid)
            status = site.start(*command, stdout=subprocess.DEVNULL, stderr=None).wait()
            end = clocks(server_pid)
            require(status == 0, f"manyrun {command} failed")
            elapsed[i].append(end[0] - start[0])
            processor[i].append(end[1] - start[1])
    for i, command in enumerate(commands):
        columns = [describe(times[i], times[0]) for times in (elapsed, processor)]
        print(*columns, " ".join(map(str, command)).replace(f"{ROOT}/", ""), sep="  ", flush=True)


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
        process, address = site.serve()
        server = f"--server={address}"
        print(f"{'elapsed':>17}  {'processor':>17}")

        clinic = ROOT / "examples" / "clinic"
        starts = [["run", f"{clinic}.yaml", *more] for more in ([], ["--replications=1000"])]
        compare(site, process.pid, 10 * args.rounds, [["health", server], *starts])
        one = ["run", "short.sim", "--until=480", "--replications=100000"]
        flags = [["--series=60"], ["--series=30"], ["--runs=runs.csv"]]
        flags += [[server], [server, "--runs=runs.csv"]]
        sweeps = [["--format=table"], ["--format=csv"], ["--format=json"]]
        sweeps += [["--format=json", "--spread"], [server], [server, "--format=json"]]
        others = [one + each for each in flags] + [["run", "sweep.yaml", *each] for each in sweeps]
        compare(site, process.pid, args.rounds, [one, *others])
        pair = [one, ["run", "sweep.yaml", "--format=json"]]
        compare(site, process.pid, args.rounds, [[*each, "--threads=1"] for each in pair])


if __name__ == "__main__":
    main()
