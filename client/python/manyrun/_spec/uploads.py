"""Has a server read specs, models and data, where there is no program to do it.

The server is sent one file, and says which others it needs. It is not trusted: it gets a file only
if one that the user chose names it, and if the web page would read it too. That is, the file is
inside the folder, is not hidden, and is reached through no link.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from manyrun import _input_files
from manyrun._errors import ServerError, SpecError
from manyrun._program import MAX_REQUEST_MB
from manyrun._rpc.calls import call_document_service
from manyrun._rpc.endpoint import Endpoint
from manyrun._spec import named_files
from manyrun.v1.document_pb2 import ReadSpecRequest, ReadSpecResponse
from manyrun.v1.spec_pb2 import ExperimentSpec


def read_file(endpoint: Endpoint, path: str) -> tuple[bytes, list[str]]:
    """The serialised spec, and every file that went into it."""
    upload = _Upload(path)
    while not (reply := _ask(endpoint, upload.request)).HasField("spec"):
        if not reply.needed.paths:
            raise ServerError("the server gave neither a spec nor the files it needs", "INTERNAL")
        for needed in reply.needed.paths:
            upload.answer(needed)
    return reply.spec.SerializeToString(), upload.files_read


def read_text(endpoint: Endpoint, name: str, text: str, files: Mapping[str, str]) -> ExperimentSpec:
    """Reads a spec that is in no file. `files` has the path of each name in it."""
    request = ReadSpecRequest(entry=name)
    request.files.add(path=name, contents=text.encode())
    for file_name, path in files.items():
        request.files.add(path=file_name, contents=_contents(path))
    reply = _ask(endpoint, request)
    if not reply.HasField("spec"):
        raise _not_named(", ".join(reply.needed.paths))
    return reply.spec


def uploaded_name(path: str) -> str:
    """What the server is to call a file. Unlike a path, it must be UTF-8."""
    return os.path.basename(path).encode(errors="backslashreplace").decode()


class _Upload:
    """A request that grows, and the paths that may yet be added to it."""

    def __init__(self, path: str) -> None:
        contents = _contents(path)
        home = Path(path).parent.resolve()
        self._folder = _folder_for(home)
        entry = (home.relative_to(self._folder) / uploaded_name(path)).as_posix()
        self.request = ReadSpecRequest(entry=entry)
        self.request.files.add(path=entry, contents=contents)
        self.files_read = [path]
        self._answered = {entry}
        self._code: set[str]
        self._data: set[str] = set()
        if entry.lower().endswith(named_files.MODEL_EXTENSIONS):
            self._code = named_files.in_model(entry, contents)
        else:
            self._code, self._data = named_files.in_spec(entry, contents)

    def answer(self, needed: str) -> None:
        """Adds the file to the request, or says there that it does not exist."""
        if needed not in self._code and needed not in self._data:
            raise _not_named(needed)
        if needed in self._answered:
            raise ServerError(f"the server asked for {needed!r} again", "INTERNAL")
        self._answered.add(needed)
        file = self._locate(needed)
        if not os.path.isfile(file):
            self.request.absent.append(needed)
            return
        contents = _contents(file)
        self.request.files.add(path=needed, contents=contents)
        self.files_read.append(file)
        if needed in self._code:
            self._code |= named_files.in_model(needed, contents)

    def _locate(self, needed: str) -> str:
        steps = needed.split("/")
        file = self._folder.joinpath(*steps)
        if "\\" in needed or "\0" in needed:
            cause = "a path has / between its steps, on every system"
        elif PureWindowsPath(needed).anchor or ".." in steps:
            cause = f"it is outside the folder {str(self._folder)!r}"
        elif any(step.startswith(".") for step in steps):
            cause = "it is hidden"
        elif Path(os.path.realpath(file)) != file:
            cause = "it is reached through a link; copy it into the folder"
        else:
            return str(file)
        raise SpecError(f"cannot send {needed!r} to a server: {cause}")


def _folder_for(home: Path) -> Path:
    """The working folder if `home` is plainly inside it, as for `manyrun ui`, and else `home`."""
    working = Path.cwd().resolve()
    if not home.is_relative_to(working):
        return home
    steps = home.relative_to(working).parts
    is_plain = all(step.isprintable() and not step.startswith(".") for step in steps)
    return working if is_plain else home


def _contents(path: str) -> bytes:
    try:
        if os.path.getsize(path) > MAX_REQUEST_MB << 20:
            raise SpecError(f"cannot read {path!r}: it is too large to send to a server")
        contents = Path(path).read_bytes()
    except OSError as error:
        raise SpecError(f"cannot read {path!r}: {error.strerror}") from None
    _input_files.remember(path)
    return contents


def _ask(endpoint: Endpoint, request: ReadSpecRequest) -> ReadSpecResponse:
    return call_document_service(endpoint, "ReadSpec", request, ReadSpecResponse)


def _not_named(path: str) -> ServerError:
    return ServerError(
        f"the server asked for {path!r}, which was not sent: your files do not name it in an "
        "import, or on one line after model:, csv: or xlsx:",
        "PERMISSION_DENIED",
    )
