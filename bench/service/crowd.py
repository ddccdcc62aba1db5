#!/usr/bin/env python3
"""Sets a crowd of well and badly behaved clients on a server, and sees how it fares."""

import random
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import PATIENCE, ROOT, Site, new_parser, require, scratch_site

LONG = [ROOT / "bench" / "short.sim", "--until=48"]
SETTLING_SECONDS = 30


def megabytes(server: subprocess.Popen[str], field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def vanish_while(crowd: subprocess.Popen[bytes], site: Site, long: str) -> int:
    """Freezes and kills watchers, which a thread of the crowd cannot do to itself."""
    chance = random.Random(1)
    count = 0
    while crowd.poll() is None:
        watcher = site.start("watch", long, "--runs=/dev/stdout")  # Nothing reads it.
        for signal_number in (signal.SIGSTOP, signal.SIGKILL):
            time.sleep(chance.uniform(0, 0.5))
            watcher.send_signal(signal_number)
        watcher.communicate()
        count += 1
    return count


def bring_large_requests(site: Site, count: int) -> None:
    """Several at once, so that they reach several of the server's threads."""
    (site.folder / "large.csv").write_text("x\n" + "0.5\n" * 900_000)
    (site.folder / "large.sim").write_text("x = param([0.0])\n")
    (site.folder / "large.yaml").write_text(
        "model: large.sim\nparameters: {x: {csv: large.csv, column: x}}\n"
    )
    for client in [site.start("submit", "large.yaml") for _ in range(count)]:
        require(client.wait(PATIENCE) == 0, "a large request was refused")


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--crowd", type=Path, default=ROOT / "build/bench/service/crowd")
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--outcomes", type=int, default=200_000, help="of what clients stall on")
    parser.add_argument("--kept-mb", type=float, default=50, help="how much memory may stay taken")
    args = parser.parse_args()
    require(args.crowd.is_file(), f"{args.crowd} is not there; build the target 'crowd'")

    with scratch_site(args.program) as site:
        server, _ = site.serve()
        long = site.call("submit", *LONG, "-n", args.outcomes).strip()
        site.call("watch", long)
        before = megabytes(server, "VmRSS")

        arguments = [args.crowd, site.folder / "data", long, args.clients, args.seconds]
        with subprocess.Popen(list(map(str, arguments))) as crowd:
            vanished = vanish_while(crowd, site, long)
        require(server.poll() is None, "the server has crashed")
        require(crowd.returncode == 0, "the crowd found a fault")
        print(f"{vanished} watchers were frozen and killed")
        print(f"server's memory: at most {megabytes(server, 'VmHWM'):.0f} MB under the crowd")
        bring_large_requests(site, args.clients // 20)

        deadline = time.monotonic() + SETTLING_SECONDS
        while megabytes(server, "VmRSS") > before + args.kept_mb and time.monotonic() < deadline:
            time.sleep(1)
        after = megabytes(server, "VmRSS")
        print(f"server's memory: {before:.0f} MB before, {after:.0f} after")
        require(after <= before + args.kept_mb, "memory did not come back down")
        server.terminate()
        require(server.wait(PATIENCE) == 0, "the server did not stop cleanly")


if __name__ == "__main__":
    main()
