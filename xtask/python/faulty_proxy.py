"""Stands before a sidecar and a registry, and fails as told: SIDECAR_PORT REGISTRY_PORT --port=N.

GET /fault/NAME sets the fault, and returns the statuses passed on since it was last set.
"""

import json
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIDECAR, REGISTRY, PORT = (int(word.removeprefix("--port=")) for word in sys.argv[1:])


class Proxy(BaseHTTPRequestHandler):
    fault = "none"
    statuses: list[int] = []

    def do_GET(self) -> None:
        if self.path.startswith("/fault/"):
            seen, Proxy.statuses = Proxy.statuses, []
            Proxy.fault = self.path.removeprefix("/fault/")
            self.answer(200, [], json.dumps(seen).encode())
        elif self.fault == "none" or self.path.startswith("/moved/"):
            self.forward(self.path.removeprefix("/moved"))
        elif self.fault == "error":
            self.answer(503, [], b"Down for repairs")
        elif self.fault == "garbage":
            self.answer(200, [], b"<html>Sign in to this network</html>")
        elif self.fault == "redirect":
            self.answer(307, [("Location", f"/moved{self.path}")], b"")
        elif self.fault == "trickle":
            self.trickle()
        elif self.fault != "drop":
            raise ValueError(self.fault)

    do_POST = do_GET

    def forward(self, path: str) -> None:
        server = HTTPConnection("127.0.0.1", REGISTRY if "/repos/" in path else SIDECAR)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.request(self.command, path, body or None, dict(self.headers))
        reply = server.getresponse()
        Proxy.statuses.append(reply.status)
        kept = [it for it in reply.getheaders() if it[0].startswith(("etag", "voicemd"))]
        self.answer(reply.status, kept, reply.read())

    def trickle(self) -> None:
        """A sound answer in the end, so that only a deadline on the whole request refuses it."""
        body = b'{"prompt": "late"' + b" " * 40 + b"}"
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % len(body))
        with suppress(OSError):
            for byte in body:
                self.wfile.write(bytes([byte]))
                time.sleep(0.2)

    def answer(self, status: int, headers: list[tuple[str, str]], body: bytes) -> None:
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", str(len(body))), ("Connection", "close")]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", PORT), Proxy).serve_forever()
