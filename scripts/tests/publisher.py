"""What stands in for a publisher: archives, keys, and a server of files on loopback."""

import functools
import io
import subprocess
import tarfile
import threading
import unittest
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def archive(top: str, files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(f"{top}/{path}")
            member.size, member.mode = len(content), 0o755
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def openssl(*args: str | Path) -> bytes:
    return subprocess.check_output(["openssl", *args])


def new_key(path: Path) -> bytes:
    """Writes a private key, and returns the public one."""
    openssl("genpkey", "-algorithm", "ed25519", "-out", path)
    return openssl("pkey", "-in", path, "-pubout")


class FileServer(ThreadingHTTPServer):
    def __init__(self, test: unittest.TestCase, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), functools.partial(Files, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[str] = []
        # The statuses with which the next requests fail.
        self.failures: list[int] = []
        test.enterContext(self)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        test.addCleanup(self.shutdown)


class Files(SimpleHTTPRequestHandler):
    server: FileServer

    def do_GET(self) -> None:
        self.server.requests.append(self.path)
        if self.server.failures:
            self.send_error(self.server.failures.pop())
        else:
            super().do_GET()

    def log_message(self, format: str, *args: object) -> None:
        pass
