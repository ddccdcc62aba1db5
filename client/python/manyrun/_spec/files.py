"""Has the program read specs and models, and remembers the answers.

Starting the program takes many times as long as a small experiment, and an optimiser asks for the
same file thousands of times. An answer is used again only while every file behind it has the same
contents, since a time of modification can miss a quick edit.
"""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from manyrun import _input_files, _program
from manyrun.v1.spec_pb2 import ExperimentSpec

_MOST_KEPT = 8
_LARGEST_KEPT_BYTES = 16 << 20


@dataclass(frozen=True)
class _Reading:
    files: list[str]
    digest: bytes | None  # Of those files. None if they may have changed while they were read.
    spec: bytes


_readings: dict[str, _Reading] = {}  # By path, as it was spelt, since diagnostics repeat it.


def read_file(path: _program.StrPath) -> ExperimentSpec:
    """A spec file or a bare model, with the files that it names."""
    path = os.fspath(path)
    reading = _readings.pop(path, None) or _Reading([path], None, b"")
    before = _digest(reading.files)
    if before is None or before != reading.digest:
        spec, files = read_afresh(path)
        is_steady = files == reading.files and _digest(files) == before
        reading = _Reading(files, before if is_steady else None, spec)
    if len(reading.spec) <= _LARGEST_KEPT_BYTES:
        _readings[path] = reading
    for stale in list(_readings)[:-_MOST_KEPT]:
        _readings.pop(stale, None)
    return ExperimentSpec.FromString(reading.spec)


def read_afresh(path: str) -> tuple[bytes, list[str]]:
    """The serialised spec, and every file that went into it."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "files")
        spec = _program.call("spec", "--format=binary", f"--list-files={listing}", "--", path)
        files = [os.fsdecode(name) for name in listing.read_bytes().split(b"\0")[:-1]]
    _input_files.remember(*files)
    return spec, files


def _digest(files: Sequence[str]) -> bytes | None:
    """Covers where the files are, what is in them, and the modules that lie beside them."""
    digest = hashlib.blake2b()
    try:
        for file in files:
            # Reading a pipe would take its contents away from the program.
            if not os.path.isfile(file) or os.path.getsize(file) > _LARGEST_KEPT_BYTES:
                return None
            neighbours = os.listdir(os.path.dirname(file) or ".")
            modules = sorted(name for name in neighbours if name.endswith((".sim", ".py")))
            with open(file, "rb") as stream:
                contents = stream.read()
            digest.update(ascii((os.path.realpath(file), len(contents), modules)).encode())
            digest.update(contents)
    except (OSError, ValueError):  # The program will say what is wrong.
        return None
    return digest.digest()
