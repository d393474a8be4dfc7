"""The names of a description that a platform's source spells in its strings."""

import ast
import re
from pathlib import Path

from isadef.compiler.model.check_mir import MirNames

_UPPER = re.compile(r"[A-Z]\w*")


def words_in(folder):
    """Those of whole strings, conditions and lists; prose and docstrings have lower-case words."""
    found = set()
    for path in Path(folder).rglob("*.py"):
        if path.name not in ("names.py", "platform.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    words = re.split(r"[ |!]+", node.value.strip("!"))
                    found.update(words if all(map(_UPPER.fullmatch, words)) else ())
    return found


def names_in(folder, isa):
    words, mir = words_in(folder), MirNames(isa)
    return {
        "features": words & isa.space.features.keys(),
        "traits": words & {each.name for each in isa.records.derived_from("Trait")},
        "opcodes": {x for x in words if mir.is_described(x) or x in mir.requests},
        "records": words & isa.declarations.keys(),
    }
