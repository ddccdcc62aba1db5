#!/usr/bin/env python3
"""Runs what the manual shows.

    MANYRUN=build/manyrun tests/docs/pages.py    rewrites the transcripts to match the program

A page is read from the top, in a folder of its own that has the examples:

    ```python or ```yaml    whose first line is `# NAME.EXT` is saved as that file
    ```csv NAME.csv         is saved as that file
    ```console              is a command after `$ `, then its output; a line `...` is any lines
    ```sh                   has its `manyrun run`, `check`, `trace`, `log` and `fit` commands run
"""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = r"(?:manyrun|build/manyrun|scripts/run)"


@dataclass
class Block:
    language: str
    text: str
    title: str = ""

    @property
    def file_name(self):
        named = re.match(r"# ([\w-]+\.(?:sim|yaml|py))\n", self.text)
        return self.title or (named and named[1])

    @property
    def is_model(self):
        starts = re.search(r"\b(spawn|arrivals)\(|^# \w+\.sim$", self.text, re.MULTILINE)
        is_script = re.search(r"^import manyrun|\bmanyrun\.\w+\(", self.text, re.MULTILINE)
        return self.language == "python" and starts and not is_script

    @property
    def commands(self):
        """Those that need nothing but the program."""
        lines = self.text.replace("\\\n", "").replace("|\n", "|").splitlines()
        return [
            line.split("|")[0]
            for line in lines
            if re.match(PROGRAM + " (run|check|trace|log|profile|fit) ", line)
            and not re.search(r"--(server|plugin)|\.py:\w", line)
        ]


def blocks(page):
    fenced = r"^```(\w*) ?([\w.]*)\n(.*?)^```$"
    found = re.findall(fenced, page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [Block(language, text, title) for language, title, text in found]


@contextlib.contextmanager
def folder_for(page):
    with tempfile.TemporaryDirectory(prefix="manyrun-docs-") as name:
        folder = Path(name)
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
        for block in blocks(page):
            if block.file_name:
                (folder / block.file_name).write_text(block.text, "utf-8")
        yield folder


def shell(command, folder):
    """Returns the exit status, and what a terminal would show."""
    environment = {"PATH": os.environ["PATH"], "MANYRUN": os.path.abspath(os.environ["MANYRUN"])}
    done = subprocess.run(
        re.sub("^" + PROGRAM, '"$MANYRUN"', command),
        shell=True,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=600,
    )
    return done.returncode, re.sub(" +\n", "\n", done.stdout)


def replay(block, folder):
    """Returns a transcript as it should read."""
    command, shown = block.text.split("\n", 1)
    _, output = shell(command.removeprefix("$ "), folder)
    parts = re.split(r"^\.\.\.\n", shown, flags=re.MULTILINE)
    matches = re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, parts)), output)
    return block.text if matches else f"{command}\n{output}"


def transcripts(page):
    starts = rf"\$ {PROGRAM} (run|check|trace|log|profile|fit) (?!.*--server)"
    return [b for b in blocks(page) if b.language == "console" and re.match(starts, b.text)]


def main():
    for page in PAGES:
        text = page.read_text("utf-8")
        with folder_for(page) as folder:
            for block in transcripts(page):
                text = text.replace(f"\n{block.text}```", f"\n{replay(block, folder)}```")
        page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
