"""Prints whether each YAML file is valid under a JSON Schema.

Usage: validate_yaml.py SCHEMA.json FILE.yaml...
"""

import json
import sys
from pathlib import Path

import yaml
from jsonschema import Draft202012Validator

if __name__ == "__main__":
    schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    texts = [Path(name).read_text(encoding="utf-8") for name in sys.argv[2:]]
    print(json.dumps([validator.is_valid(yaml.safe_load(text)) for text in texts]))
