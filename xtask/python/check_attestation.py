"""Holds a folder's provenance and links to in-toto's own libraries: FOLDER PUBLIC.pem."""

import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_public_key
from google.protobuf.json_format import Parse, ParseDict
from in_toto.models.metadata import Metadata
from in_toto_attestation.predicates.provenance.v1.provenance_pb2 import Provenance
from in_toto_attestation.v1.statement import Statement
from in_toto_attestation.v1.statement_pb2 import Statement as StatementMessage
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey


def main(folder: Path, key_file: Path) -> None:
    public = load_pem_public_key(key_file.read_bytes())
    envelope = Envelope.from_dict(json.loads((folder / "PROVENANCE.intoto.jsonl").read_bytes()))
    (key_id,) = envelope.signatures
    envelope.verify([SSlibKey.from_crypto(public, keyid=key_id)], 1)

    # Both parsers refuse a field that the specification does not have.
    Statement.copy_from_pb(Parse(envelope.payload, StatementMessage())).validate()
    ParseDict(json.loads(envelope.payload)["predicate"], Provenance())

    key = SSlibKey.from_crypto(public)
    links = sorted(folder.glob("*.link"))
    for link in links:
        Metadata.load(str(link)).verify_signature({"keyid": key.keyid, **key.to_dict()})
    print(len(links))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
