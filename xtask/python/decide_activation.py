"""Asks the reference's library whether a contract applies; its command line has no such question.

Usage: decide_activation.py QUESTIONS.json
"""

import json
import sys
from pathlib import Path
from typing import TypedDict

from voicemd.activation import should_apply_voice
from voicemd.contract import load_contract


class Question(TypedDict):
    file: str
    category: str
    request: str
    is_selected: bool
    is_exact: bool


def applies(question: Question) -> bool:
    return bool(
        should_apply_voice(
            load_contract(explicit=question["file"]),
            question["category"],
            marker_text=question["request"],
            explicit=question["is_selected"],
            exact_output=question["is_exact"],
        )
    )


if __name__ == "__main__":
    questions = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(json.dumps([applies(question) for question in questions]))
