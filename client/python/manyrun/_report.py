"""Has a report written: by the program, or where there is none, by a server."""

from __future__ import annotations

import os
from pathlib import Path

from manyrun import _input_files, _program
from manyrun._display import Page
from manyrun._errors import SpecError
from manyrun._rpc.calls import call_document_service
from manyrun._rpc.endpoint import Endpoint
from manyrun.v1.document_pb2 import ReportRequest, ReportResponse


def write(
    saved: bytes | str, path: _program.StrPath | None, endpoint: Endpoint | None
) -> Page | None:
    """`saved` is a serialised Result, or JSON. With no path, the page is returned."""
    if path is not None:
        _input_files.check_output(path)
    page = _ask_program(saved, path) if _program.IS_BUNDLED else _ask_server(saved, path, endpoint)
    return Page(page.decode()) if path is None else None


def _ask_program(saved: bytes | str, path: _program.StrPath | None) -> bytes:
    output = [] if path is None else [f"--output={os.fspath(path)}"]
    if isinstance(saved, str):
        return _program.call("report", "-", *output, stdin=saved.encode())
    return _program.call("report", "-", "--format=binary", *output, stdin=saved)


def _ask_server(
    saved: bytes | str, path: _program.StrPath | None, endpoint: Endpoint | None
) -> bytes:
    request = ReportRequest(json=saved) if isinstance(saved, str) else ReportRequest(result=saved)
    endpoint = endpoint or Endpoint.in_place_of_program()
    page = call_document_service(endpoint, "Report", request, ReportResponse).page
    if path is not None:
        try:
            Path(path).write_bytes(page)
        except OSError as error:
            raise SpecError(f"cannot write {os.fspath(path)!r}: {error.strerror}") from None
    return page
