"""Holds a folder's statements and links to in-toto's own libraries: FOLDER PUBLIC.pem..."""

import hashlib
import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key
from google.protobuf.json_format import Parse, ParseDict
from in_toto.models.metadata import Metadata
from in_toto_attestation.predicates.provenance.v1.provenance_pb2 import Provenance
from in_toto_attestation.v1.statement import Statement
from in_toto_attestation.v1.statement_pb2 import Statement as StatementMessage
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey


def payload(file: Path, keys: list[SSlibKey]) -> bytes:
    """The statement in an envelope that each of the keys has signed."""
    envelope = Envelope.from_dict(json.loads(file.read_bytes()))
    envelope.verify(keys, len(keys))
    # This parser refuses a field that the specification does not have.
    Statement.copy_from_pb(Parse(envelope.payload, StatementMessage())).validate()
    return bytes(envelope.payload)


def main(folder: Path, key_files: list[Path]) -> None:
    publics = [load_pem_public_key(file.read_bytes()) for file in key_files]
    keys = []
    for public in publics:
        der = public.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        keys.append(SSlibKey.from_crypto(public, keyid=hashlib.sha256(der).hexdigest()))
    # An endorsement has another signer.
    files = set(folder.glob("*.intoto.jsonl")) - set(folder.glob("*.endorsement.*"))
    payloads = {file.name: payload(file, keys) for file in files}
    ParseDict(json.loads(payloads["PROVENANCE.intoto.jsonl"])["predicate"], Provenance())

    links = sorted(folder.glob("*.link"))
    for link in links:
        for key in map(SSlibKey.from_crypto, publics):
            Metadata.load(str(link)).verify_signature({"keyid": key.keyid, **key.to_dict()})
    print(len(links))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
