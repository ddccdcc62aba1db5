"""Has the program, or a server in its place, read specs and models, and remembers the answers.

Starting the program takes many times as long as a small experiment, and an optimiser asks for the
same file thousands of times. An answer is used again only while every file behind it has the same
contents, since a time of modification can miss a quick edit.
"""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from manyrun import _input_files, _program
from manyrun._errors import SpecError
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec import uploads
from manyrun._spec.named_files import MODEL_EXTENSIONS
from manyrun.v1.spec_pb2 import ExperimentSpec

FILE_KEYS = ("csv", "xlsx")

_MOST_KEPT = 8
_LARGEST_KEPT_BYTES = 16 << 20
_UPLOADED_REFERENCE = "<keywords>.json"


@dataclass(frozen=True)
class _Reading:
    files: list[str]
    digest: bytes | None  # Of those files. None if they may have changed while they were read.
    spec: bytes


# By the address of the server that read it, if any, and by path as it was spelt, since diagnostics
# repeat it.
_readings: dict[tuple[str, str], _Reading] = {}


def read_file(path: _program.StrPath, endpoint: Endpoint | None) -> ExperimentSpec:
    """A spec file or a bare model, with the files that it names."""
    path = os.fspath(path)
    reader = _server_for_reading(endpoint)
    key = (reader.address if reader else "", path)
    reading = _readings.pop(key, None) or _Reading([path], None, b"")
    before = _digest(reading.files)
    if before is None or before != reading.digest:
        spec, files = uploads.read_file(reader, path) if reader else _read_by_program(path)
        is_steady = files == reading.files and _digest(files) == before
        reading = _Reading(files, before if is_steady else None, spec)
    if len(reading.spec) <= _LARGEST_KEPT_BYTES:
        _readings[key] = reading
    for stale in list(_readings)[:-_MOST_KEPT]:
        _readings.pop(stale, None)
    return ExperimentSpec.FromString(reading.spec)


def read_reference(
    request: Mapping[str, Any], path: str, keys: Sequence[str], endpoint: Endpoint | None
) -> ExperimentSpec:
    """Reads a spec that has `request` under these keys. Its errors are about `path`."""
    files = {key: str(Path(request[key]).absolute()) for key in FILE_KEYS if key in request}
    if reader := _server_for_reading(endpoint):
        names = {key: uploads.uploaded_name(file) for key, file in files.items()}
        text = _nested_json(keys, {**request, **names})
        with _errors_about(path, _UPLOADED_REFERENCE):
            paths = {names[key]: file for key, file in files.items()}
            return uploads.read_text(reader, _UPLOADED_REFERENCE, text, paths)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
        file.write(_nested_json(keys, {**request, **files}))
        file.flush()
        try:
            with _errors_about(path, file.name):
                return ExperimentSpec.FromString(_read_by_program(file.name)[0])
        finally:
            _input_files.forget(file.name)


def _server_for_reading(endpoint: Endpoint | None) -> Endpoint | None:
    return None if _program.IS_BUNDLED else endpoint or Endpoint.in_place_of_program()


def _nested_json(keys: Sequence[str], document: Mapping[str, Any]) -> str:
    for key in reversed(keys):
        document = {key: document}
    return json.dumps(document, default=_as_json, ensure_ascii=False)


def _as_json(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else list(value)


@contextmanager
def _errors_about(path: str, file_name: str) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise SpecError(str(error).replace(file_name, path)) from None


def _read_by_program(path: str) -> tuple[bytes, list[str]]:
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
            modules = sorted(name for name in neighbours if name.endswith(MODEL_EXTENSIONS))
            with open(file, "rb") as stream:
                contents = stream.read()
            digest.update(ascii((os.path.realpath(file), len(contents), modules)).encode())
            digest.update(contents)
    except (OSError, ValueError):  # The program will say what is wrong.
        return None
    return digest.digest()
