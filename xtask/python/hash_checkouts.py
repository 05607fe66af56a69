"""Validates and hashes every contract of some checkouts with the reference, in one process.

Usage: hash_checkouts.py PROFILE CHECKOUT...
Prints one JSON object for each checkout, from contract to hash.
"""

import json
import sys
from pathlib import Path

from voicemd.compiler import contract_sha256
from voicemd.contract import load_contract
from voicemd.validator import validate_contract


def hashes(checkout: Path, profile: str) -> dict[str, str]:
    found = {}
    for file in sorted(checkout.rglob("VOICE.md")):
        contract = load_contract(start=file.parent, include_global=False)
        if not validate_contract(contract).ok:
            raise SystemExit(f"{file} is invalid")
        name = file.parent.relative_to(checkout).as_posix()
        found[name] = contract_sha256(contract, profile=profile)
    return found


if __name__ == "__main__":
    print(json.dumps([hashes(Path(checkout), sys.argv[1]) for checkout in sys.argv[2:]]))
