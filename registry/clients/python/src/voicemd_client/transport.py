"""One request, within one deadline. No redirect is followed, so a token goes nowhere else."""

import json
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit


class VoiceError(Exception):
    """The server refused, or could not be reached; then `status` is None."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_outage(self) -> bool:
        """Whether the fault is not in the request."""
        return self.status is None or self.status >= 500 or self.status in (408, 429)


@dataclass(frozen=True)
class Reply:
    """A 200, or a 304, which has no fields."""

    headers: Message
    fields: dict[str, Any] | None


def send(url: str, headers: dict[str, str], body: object, timeout: float) -> Reply:
    """A GET, or with a body a POST."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise ValueError("the server's URL must start with http:// or https://")
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = kind(parts.netloc, timeout=timeout)
    sockets: list[socket.socket] = []
    is_late = threading.Event()

    # The socket's own timeout is for each read, which a server that trickles never reaches.
    def give_up() -> None:
        is_late.set()
        with suppress(OSError, IndexError):
            sockets[0].shutdown(socket.SHUT_RDWR)

    deadline = threading.Timer(timeout, give_up)
    deadline.start()
    try:
        connection.connect()
        sockets.append(connection.sock)
        target = f"{parts.path}?{parts.query}".rstrip("?")
        if body is None:
            connection.request("GET", target, headers=headers)
        else:
            headers = {**headers, "Content-Type": "application/json"}
            connection.request("POST", target, json.dumps(body), headers)
        response = connection.getresponse()
        content = response.read()
    except (OSError, HTTPException) as error:
        cause = f"timed out after {timeout} s" if is_late.is_set() else error
        raise VoiceError(f"no answer from {parts.netloc}: {cause}") from error
    finally:
        deadline.cancel()
        connection.close()

    if response.status == 304:
        return Reply(response.headers, None)
    fields = None
    with suppress(ValueError):
        fields = json.loads(content)
    if response.status != 200:
        detail = fields.get("detail") if isinstance(fields, dict) else None
        detail = detail or response.headers.get("VoiceMD-Detail", response.reason)
        raise VoiceError(f"{response.status}: {detail}", response.status)
    if not isinstance(fields, dict):
        raise VoiceError(f"{parts.netloc} did not answer with a JSON object")
    return Reply(response.headers, fields)
