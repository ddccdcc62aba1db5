"""A server's address, token and TLS settings, found by the same rules as on the command line."""

from __future__ import annotations

import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from manyrun import _input_files, _program
from manyrun._errors import ServerError
from manyrun._program import StrPath
from manyrun._rpc import channels

# gRPC reads this when it makes its first channel. By default it would keep one epoll set forever,
# which forked processes would share, and so steal each other's events.
os.environ.setdefault("GRPC_POLL_STRATEGY", "poll")

_CHANNEL_OPTIONS = {
    "grpc.enable_http_proxy": 0,
    "grpc.max_send_message_length": -1,
    # Despite its name, this is how long an attempt to connect may take.
    "grpc.min_reconnect_backoff_ms": 5_000,
    "grpc.dns_ares_query_timeout": 5_000,
    # A new channel connects at once, without inheriting the backoff of an earlier one.
    "grpc.use_local_subchannel_pool": 1,
    # A server that has frozen or vanished is given up after an interval and a timeout. Which of
    # the two timeouts counts depends on gRPC's release.
    "grpc.keepalive_time_ms": 5_000,
    "grpc.keepalive_timeout_ms": 15_000,
    "grpc.http2.ping_timeout_ms": 15_000,
    "grpc.http2.max_pings_without_data": 0,
}


@dataclass(frozen=True)
class Route:
    """The channel and token for one call."""

    address: str
    token: str = field(repr=False)
    channel: grpc.Channel
    key: str  # Under which the channel may be kept for another call. Empty if it may not.


@dataclass
class Endpoint:
    address: str  # If empty, that of the data folder's live server.
    token: str = field(repr=False)  # If empty, the one stored in the data folder.
    data: Path | None = None
    tls: bool | None = False  # None means TLS unless the address is loopback.
    roots: bytes | None = field(default=None, repr=False)
    tls_name: str = ""
    # A private server never restarts or moves, so a connection to it stays good between calls.
    is_private: bool = False
    _follows_folder: bool = field(default=False, init=False)

    @staticmethod
    def configure(
        address: str | None,
        token: str | None,
        data: StrPath | None,
        tls: bool | None,
        tls_ca: StrPath | None,
        tls_name: str | None,
    ) -> Endpoint:
        """Reads each setting that is not given from the environment."""
        address = address or _variable("MANYRUN_SERVER")
        match = re.fullmatch(r"(?:[\w.-]+|\[.+\]):(\d{1,5})", address, re.ASCII)
        if address and not (match and 0 < int(match[1]) < 2**16):
            raise ValueError(
                f"a server's address is HOST:PORT, such as 127.0.0.1:50051, not {address!r}"
            )
        token = (token or _variable("MANYRUN_TOKEN")).strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError("a token has only printable ASCII characters")

        if tls is False and (tls_ca or tls_name):
            raise ValueError("a certificate's authority or name is no use without TLS")
        tls_ca = tls_ca or _variable("MANYRUN_TLS_CA")
        tls_name = tls_name or _variable("MANYRUN_TLS_NAME")
        if tls is None and (tls_ca or tls_name):
            tls = True
        if tls is None and _variable("MANYRUN_PLAINTEXT").lower() in ("1", "true", "yes", "on"):
            tls = False
        roots = Path(tls_ca).read_bytes() if tls and tls_ca else None
        if roots is not None and b"-----BEGIN CERTIFICATE-----" not in roots:
            raise ValueError(f"{os.fspath(tls_ca)!r} holds no certificate in PEM format")

        folder = Path(data or _variable("MANYRUN_DATA") or _default_folder()).absolute()
        _input_files.remember(folder / "address", folder / "token", *([tls_ca] if tls_ca else []))
        return Endpoint(address, token, folder, tls, roots, tls_name)

    @staticmethod
    def in_place_of_program() -> Endpoint:
        """The server that the pure package uses when it is given none."""
        if not _variable("MANYRUN_SERVER"):
            raise _program.missing()
        return Endpoint.configure(None, None, None, None, None, None)

    def dial(self) -> Route:
        address, token = self._find()
        key = address if self.is_private else ""
        return Route(address, token, channels.acquire(key, lambda: self._connect(address)), key)

    def _connect(self, address: str) -> grpc.Channel:
        target = f"dns:///{_numeric(address)}"
        options: list[tuple[str, int | str]] = list(_CHANNEL_OPTIONS.items())
        if not self.has_tls(address):
            return grpc.insecure_channel(target, options)
        # gRPC sends this as it is for the TLS server name, in which RFC 6066 allows no port.
        if (name := self.tls_name or _host(address)) != _host(_numeric(address)):
            options.append(("grpc.ssl_target_name_override", name))
        credentials = grpc.ssl_channel_credentials(self.roots)
        return grpc.secure_channel(target, credentials, options)

    def has_tls(self, address: str) -> bool:
        return not _is_loopback(address) if self.tls is None else self.tls

    def _find(self) -> tuple[str, str]:
        """The stored token goes only to the address of the live server that holds its folder."""
        if self.data is None or (self.address and self.token):
            return self.address, self.token
        live, stored_token = _live_server(self.data)
        if live and _numeric(self.address or live) == live:
            self._follows_folder = True
            return self.address or live, self.token or stored_token
        if self._follows_folder:  # Another process may have taken its port.
            raise ServerError(f"the server of '{self.data}' has stopped")
        if not self.address:
            advice = "start one with `manyrun serve`, or name one"
            raise ServerError(f"no server is running on '{self.data}'; {advice}")
        return self.address, ""


def _variable(name: str) -> str:
    return os.environ.get(name, "")


def _default_folder() -> Path:
    home = _variable("XDG_DATA_HOME")
    return Path(home if os.path.isabs(home) else os.path.expanduser("~/.local/share"), "manyrun")


def _live_server(folder: Path) -> tuple[str, str]:
    """The address and token of the folder's server, which locks `address` while it listens."""
    address = ""
    try:
        import fcntl  # Windows lacks it, and has no server either.

        with open(folder / "address", encoding="utf-8") as record:
            try:
                fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                address = record.readline().strip()
        return address, (folder / "token").read_text(encoding="utf-8").strip()
    except (ImportError, OSError):
        return address, ""


def _numeric(address: str) -> str:
    """Replaces localhost, which might resolve to [::1], where another user could be listening."""
    return re.sub(r"(?i)^localhost:", "127.0.0.1:", address)


def _host(address: str) -> str:
    return address.rpartition(":")[0]


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(_host(_numeric(address)).strip("[]")).is_loopback
    except ValueError:
        return False
