#!/usr/bin/env python3
"""Times a preview as the web page asks for it: reading the spec, then a run's first estimate."""

import http.client
import json
import statistics
import subprocess
import time
from urllib.parse import urlsplit

from harness import PATIENCE, ROOT, new_parser, require, scratch_site

FORM_TYPE = "multipart/form-data; boundary=EDGE"


def form(spec: str) -> str:
    parts = {'name="entry"': "preview.yaml", 'name="file"; filename="preview.yaml"': spec}
    head = "--EDGE\r\nContent-Disposition: form-data;"
    return (
        "".join(f"{head} {name}\r\n\r\n{text}\r\n" for name, text in parts.items()) + "--EDGE--\r\n"
    )


def preview(page: http.client.HTTPConnection, token: str, doctors: int) -> list[float]:
    """The seconds until the spec, the first estimate and the last."""
    signed = {"Authorization": f"Bearer {token}"}
    spec = f"model: clinic.sim\nuntil: 600\nreplications: 200\nparameters: {{doctors: {doctors}}}\n"
    start = time.perf_counter()
    page.request("POST", "/api/spec", form(spec), signed | {"Content-Type": FORM_TYPE})
    request = json.load(page.getresponse()) | {"unstored": True}
    times = [time.perf_counter() - start]
    page.request("POST", "/api/rpc/Run?view=report", json.dumps(request), signed)
    lines = page.getresponse()
    reports = [time.perf_counter() - start for line in lines if b'"mean"' in line]
    require(reports, "the preview had no estimate")
    return [*times, reports[0], reports[-1]]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    args = parser.parse_args()
    with scratch_site(args.program) as site:
        ui = site.start("ui", ROOT / "examples", "--no-browser", stdin=subprocess.DEVNULL)
        link = urlsplit(ui.stdout.readline().strip() if ui.stdout else "")
        require(link.netloc, "manyrun ui did not start")
        page = http.client.HTTPConnection(link.netloc, timeout=PATIENCE)
        page.request("POST", "/api/session", json.dumps({"code": link.fragment.split("=")[1]}))
        token = json.load(page.getresponse())["token"]
        rounds = [preview(page, token, 4 + i % 4) for i in range(args.rounds)]
    for i, name in enumerate(["the spec", "the first estimate", "the last estimate"]):
        times = [1000 * each[i] for each in rounds]
        print(f"{name:20} median {statistics.median(times):6.1f} ms, slowest {max(times):6.1f} ms")


if __name__ == "__main__":
    main()
