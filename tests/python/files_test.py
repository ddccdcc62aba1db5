"""A file is read once for many calls, and yet no change to it is missed."""

import os
from pathlib import Path

import pytest

import manyrun
from manyrun import _program

MODEL = "import rates\nxs = param([0.0])\n\n@output\ndef y():\n    return rates.BASE + sum(xs)\n"


@pytest.fixture(autouse=True)
def study(folder):
    write_study(folder)


def write_study(folder):
    (folder / "m.sim").write_text(MODEL)
    (folder / "rates.sim").write_text("BASE = 10\n")
    (folder / "xs.csv").write_text("x\n1\n2\n")
    spec = "model: m.sim\nreplications: 2\nparameters:\n  xs: {csv: xs.csv, column: x}\n"
    (folder / "m.yaml").write_text(spec)


def settled():
    """The answer, after enough calls for the reading to be kept."""
    (answer,) = {manyrun.run("m.yaml").mean("y") for _ in range(3)}
    return answer


def edit_unseen(name, old, new):
    """Keeps the file's size and time of modification."""
    before = os.stat(name)
    Path(name).write_text(Path(name).read_text().replace(old, new))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_program_is_not_started_again(monkeypatch):
    assert settled() == 13
    monkeypatch.setattr(_program, "call", None)
    assert manyrun.run("m.yaml", parameters={"xs": [5]}).mean("y") == 15
    assert manyrun.run("m.yaml").mean("y") == 13


@pytest.mark.parametrize(
    "name, old, new, expected",
    [("m.sim", "+", "-", 7), ("rates.sim", "10", "20", 23), ("xs.csv", "2", "5", 16)],
)
def test_an_edit_is_seen(name, old, new, expected):
    assert settled() == 13
    edit_unseen(name, old, new)
    assert settled() == expected


def test_a_module_that_appears_is_seen():
    os.rename("rates.sim", "away")
    for _ in range(3):
        with pytest.raises(manyrun.CompileError):
            manyrun.run("m.yaml")
    os.rename("away", "rates.sim")
    assert settled() == 13


def test_the_same_name_in_another_folder(folder, monkeypatch):
    assert settled() == 13
    (folder / "other").mkdir()
    write_study(folder / "other")
    monkeypatch.chdir(folder / "other")
    edit_unseen("xs.csv", "1", "4")
    assert settled() == 16
