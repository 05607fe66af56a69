"""Reads a release's provenance, once openssl has checked its signature."""

import base64
import json
import re
import shutil
import tempfile
from pathlib import Path

from .job import run

PAYLOAD_TYPE = b"application/vnd.in-toto+json"


class BadRelease(Exception):
    """Some bytes are not those that the publisher signed."""


def can_check() -> bool:
    """Ed25519 on the command line came with OpenSSL 3, and LibreSSL lacks it."""
    if not shutil.which("openssl"):
        return False
    found = re.match(r"OpenSSL (\d+)", run("openssl", "version").stdout)
    return found is not None and int(found[1]) >= 3


def is_signed(payload: bytes, signature: bytes, key: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        message_file, signature_file = Path(folder, "message"), Path(folder, "signature")
        # What DSSE signs.
        head = b"DSSEv1 %d %b %d " % (len(PAYLOAD_TYPE), PAYLOAD_TYPE, len(payload))
        message_file.write_bytes(head + payload)
        signature_file.write_bytes(signature)
        files = ["-inkey", str(key), "-in", str(message_file), "-sigfile", str(signature_file)]
        return run("openssl", "pkeyutl", "-verify", "-pubin", "-rawin", *files).returncode == 0


def signed_digests(envelope: bytes, key: Path) -> dict[str, str]:
    """The SHA-256 of each file that the key vouches for, by its name."""
    try:
        fields = json.loads(envelope)
        # This reads both alphabets of base64.
        payload = base64.urlsafe_b64decode(fields["payload"])
        signatures = [base64.urlsafe_b64decode(entry["sig"]) for entry in fields["signatures"]]
        if not any(is_signed(payload, signature, key) for signature in signatures):
            raise BadRelease("its provenance is not signed by the key in release/public.pem")
        statement = json.loads(payload)
        if statement["predicate"]["buildDefinition"]["buildType"] != "urn:voicemd:release:v1":
            raise BadRelease("its provenance is not that of a release")
        return {subject["name"]: subject["digest"]["sha256"] for subject in statement["subject"]}
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise BadRelease("its provenance is not a signed in-toto statement") from error
