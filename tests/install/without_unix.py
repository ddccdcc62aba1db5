"""Uses the pure package where much that Windows lacks is gone. Prints a desk's utilization.

It needs desk.yaml in the working folder, and a server in MANYRUN_SERVER.
"""

import importlib
import os
import signal
import sys
import warnings
from pathlib import Path

UNIX_MODULES = "fcntl grp posix pty pwd resource syslog termios tty _posixsubprocess"
UNIX_NAMES = {
    os: "fork register_at_fork getuid geteuid setsid killpg sched_getaffinity uname mkfifo pipe2 "
    "wait waitid sysconf O_CLOEXEC O_NOFOLLOW O_NONBLOCK",
    signal: "SIGKILL SIGPIPE SIGHUP SIGALRM SIGXFSZ alarm setitimer pthread_sigmask",
}


def refuse_unix(event, arguments):
    if event in ("open", "os.listdir") and str(arguments[0]).startswith(("/proc", "/dev")):
        raise FileNotFoundError(arguments[0])
    assert event not in ("subprocess.Popen", "os.exec", "os.posix_spawn", "tempfile.mkstemp")


def main():
    # These are the builds for Linux, which may use what it has.
    for library in ("grpc", "pandas", "tqdm", "google.protobuf.json_format"):
        importlib.import_module(library)
    sys.modules.update(dict.fromkeys(UNIX_MODULES.split()))
    for module, names in UNIX_NAMES.items():
        for name in names.split():
            delattr(module, name)
    sys.addaudithook(refuse_unix)
    warnings.filterwarnings("error", category=EncodingWarning, module="manyrun")

    import manyrun

    result = manyrun.run("desk.yaml", replications=2)
    client = manyrun.Client()
    assert client.watch(client.submit("desk.yaml", replications=2)).runs.equals(result.runs)
    assert len(result.log(replication=0)) == 5
    result.report("desk.html")
    assert "desk.utilization" in Path("desk.html").read_text(encoding="utf-8")
    Path("times.csv").write_bytes("größe\n".encode() + b"1\r\n2\r\n4\r\n" * 20)
    assert "<html" in manyrun.fit("times.csv", column="größe").report().text
    print(result.mean("desk.utilization"))


main()
