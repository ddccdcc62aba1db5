"""The path that docs/simpy.md leads with runs, and prints what the page shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pages

PAGE = pages.ROOT / "docs/simpy.md"
PACKAGE = Path(os.environ["MANYRUN_BUILD"]).resolve() / "python"


def python(folder, *arguments):
    done = subprocess.run(
        [sys.executable, "-B", *arguments],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "PYTHONPATH": str(PACKAGE)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done


def test_the_steps_print_what_is_shown():
    blocks = pages.blocks(PAGE)
    steps = [b.text for b in blocks if b.language == "python" and "manyrun." in b.text]
    assert len(steps) == 4
    with pages.folder_for(PAGE) as folder:
        (folder / "steps.py").write_text("\n".join(steps))
        done = python(folder, "steps.py")
    assert "compare(" not in done.stderr  # A warning would quote its line.
    shown = "".join(block.text for block in blocks if block.language == "text")
    assert done.stdout.split() == shown.split(), done.stdout


def test_the_commands_to_time_run():
    commands = re.findall(r"^time manyrun (.*) -n \d+$", PAGE.read_text("utf-8"), re.MULTILINE)
    assert len(commands) == 2
    main = "import _manyrun_command; _manyrun_command.main()"
    with pages.folder_for(PAGE) as folder:
        for command in commands:
            done = python(folder, "-c", main, *command.split(), "-n", "10")
            assert "10 replications" in done.stdout
