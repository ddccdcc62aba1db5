"""Calls a server: joins replies that come in parts, and turns statuses into exceptions."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import grpc
from google.protobuf.message import Message

from manyrun._errors import BusyError, Error, NotFoundError, ServerError, SpecError
from manyrun._program import MAX_REQUEST_MB
from manyrun._rpc import channels
from manyrun._rpc.endpoint import Endpoint

Reply = TypeVar("Reply", bound=Message)

_LENGTH_DELIMITED = 2  # The wire type of a message.
_DISCONNECT_MESSAGES = ("Stream removed", "Received RST_STREAM")
_SECONDS_TO_CLOSE_AFTER_A_SIGNAL = 1
# For these calls RESOURCE_EXHAUSTED may mean that the request is over a limit. For any other it
# means only that the server is busy.
_ASKING_FOR_WORK = (
    "Run",
    "Submit",
    "Extend",
    "Validate",
    "Trace",
    "Log",
    "Profile",
    "Work",
    "ReadSpec",
    "Report",
)
_SECONDS_TO_WAIT_FOR_DOCUMENTS = 60


class Call(Generic[Reply]):
    """One call, whose replies come by iterating. Leaving its `with` block ends it.

    A call has a channel to itself. To any but a private server it is a new one, so that each call
    checks afresh that the stored token may be sent to this address.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        method: str,
        request: Message | Iterator[Message],
        reply_type: type[Reply],
    ) -> None:
        self._reply_type = reply_type
        self._asks_for_work = method.endswith(_ASKING_FOR_WORK)
        self._has_replied = False
        is_single = isinstance(request, Message)
        payload = _serialise(request) if isinstance(request, Message) else map(_serialise, request)
        self._route = route = endpoint.dial()
        start = route.channel.unary_stream if is_single else route.channel.stream_stream
        metadata = [("authorization", f"Bearer {route.token}")] if route.token else []
        self._stream = start(f"/manyrun.v1.{method}")(payload, metadata=metadata)

    def __enter__(self) -> Call[Reply]:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self.cancel()
        channel = self._route.channel
        if isinstance(error, KeyboardInterrupt | SystemExit):
            # A signal handler's exception can leave this thread holding gRPC's lock on the stream.
            # Closing the channel would then wait for ever, for a thread that needs that lock.
            closer = threading.Thread(target=channels.close, args=[channel], daemon=True)
            closer.start()
            closer.join(_SECONDS_TO_CLOSE_AFTER_A_SIGNAL)
        else:
            channels.release(self._route.key if error is None else "", channel)

    def cancel(self) -> None:
        """Any thread may call this."""
        self._stream.cancel()

    def __iter__(self) -> Iterator[Reply]:
        return map(self._reply_type.FromString, self.serialised())

    def serialised(self) -> Iterator[bytes]:
        """Yields each reply as bytes, reassembled from its parts."""
        parts: list[bytes] = []
        try:
            for data in self._stream:
                self._has_replied = True
                if not has_field(data, self._reply_type, "part"):
                    yield data
                    continue
                reply: Any = self._reply_type.FromString(data)
                parts.append(reply.part.data)
                if reply.part.last:
                    whole, parts = b"".join(parts), []
                    yield whole
        except grpc.RpcError as error:
            raise self._translate(error) from None

    def _translate(self, error: grpc.Call) -> Error:
        code, text = error.code().name, error.details() or ""
        if code == "INVALID_ARGUMENT":
            return SpecError(text)
        if code == "RESOURCE_EXHAUSTED":
            return self._translate_exhaustion(text, dict(error.trailing_metadata() or ()))
        if code == "NOT_FOUND":
            return NotFoundError(text, code)
        server = f"the server at {self._route.address}"
        # gRPC has several codes for a stream that the server, or a proxy, has cut.
        if code in ("UNAVAILABLE", "CANCELLED") or text.startswith(_DISCONNECT_MESSAGES):
            verb = "lost" if self._has_replied else "cannot reach"
            return ServerError(f"{verb} {server}: {text.rpartition('last error: ')[2]}")
        if code == "UNAUTHENTICATED" and not self._route.token:
            text = f"{server} needs a token: set MANYRUN_TOKEN, or give one to manyrun.Client"
        if code == "UNIMPLEMENTED":
            text = f"{server} does not offer this manyrun call"
        return ServerError(text or code, code)

    def _translate_exhaustion(self, text: str, trailers: dict[str, str]) -> Error:
        if not self._asks_for_work or "grpc-retry-pushback-ms" in trailers:
            kind = ServerError if self._has_replied else BusyError
            return kind(text, "RESOURCE_EXHAUSTED")
        if "message larger than max" in text:  # gRPC refused it before the server could.
            return SpecError(f"the request is too large for the server's --max-request-mb: {text}")
        return SpecError(text)


def has_field(data: bytes, reply_type: type[Message], name: str) -> bool:
    """Whether a serialised reply holds the `oneof` field `name`, judged by its first tag."""
    field = reply_type.DESCRIPTOR.fields_by_name.get(name)
    return field is not None and data[:1] == bytes([field.number << 3 | _LENGTH_DELIMITED])


def call_unary(endpoint: Endpoint, method: str, request: Message, reply_type: type[Reply]) -> Reply:
    """Makes a call that has one reply."""
    with Call(endpoint, method, request, reply_type) as call:
        (reply,) = call
    return reply


def call_document_service(
    endpoint: Endpoint, method: str, request: Message, reply_type: type[Reply]
) -> Reply:
    """Waits for a server that is busy, since it takes only a few such calls at once."""
    retry = RetryPolicy(_SECONDS_TO_WAIT_FOR_DOCUMENTS)
    while True:
        try:
            return call_unary(endpoint, f"DocumentService/{method}", request, reply_type)
        except SpecError as error:  # A message with a place in a file ends with a line break.
            raise SpecError(str(error).rstrip()) from None
        except ServerError as error:
            if error.code == "UNIMPLEMENTED":
                error.args = (f"{error}: upgrade it, or use the full package",)
            time.sleep(retry.pause_after(error))


def _serialise(request: Message) -> bytes:
    data = request.SerializeToString()
    if len(data) > MAX_REQUEST_MB << 20:
        raise SpecError(f"the spec and its model come to more than {MAX_REQUEST_MB} MB")
    return data


def is_transient(error: ServerError) -> bool:
    """Whether the same call may succeed later."""
    return error.code == "UNAVAILABLE" or isinstance(error, BusyError)


class RetryPolicy:
    """Decides whether and when to retry a call. A server that never answered is not retried."""

    def __init__(self, seconds: float, *, has_answered: bool = False) -> None:
        self._seconds = seconds
        self._has_answered = has_answered
        self._lost_at: float | None = None

    def answered(self) -> None:
        self._has_answered = True
        self._lost_at = None

    def pause_after(self, error: ServerError) -> float:
        """Returns the seconds to wait before the next call, or raises `error`."""
        self._lost_at = self._lost_at or time.monotonic()
        lost_for = time.monotonic() - self._lost_at
        self._has_answered |= isinstance(error, BusyError)
        if not is_transient(error) or not self._has_answered or lost_for >= self._seconds:
            raise error
        return min(0.05 + lost_for / 2, 2)
