"""Reads the YAML around functions. What passes do not need is kept as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from isadef.mir.body import BodyReader
from isadef.mir.dialect import MirDialect, MirError
from isadef.mir.ir import MachineFunction
from isadef.mir.syntax import MirSyntaxError
from isadef.support.diagnostics import Diagnostic, Location
from isadef.support.files import normalize_text

_SWITCHES = ("tracksRegLiveness", "isSSA", "noVRegs", "legalized", "selected")
_KEY = re.compile(r"([A-Za-z][\w-]*)\s*:(?=\s|$)(.*)")
_ENTRY = re.compile(r"([\w-]+)\s*:\s*('[^']*'|\"[^\"]*\"|\[[^\]]*\]|[^,}\s]+)")
_DEFINITION = re.compile(r'^ *define ([^@\n]*)@("[^"\n]*"|[\w.$-]+)', re.MULTILINE)
_REFERENCE = re.compile(r"(?<=['\"])%(?:bb\.\d{1,9}|\w+)(?=['\"])")


def read_module(
    dialect: MirDialect, text: str, file: str
) -> tuple[str, dict[str, MachineFunction]]:
    """The text of the LLVM IR that may come first, and the functions."""
    lines = normalize_text(text).split("\n")
    preamble, functions = "", {}
    for start, end in _documents(lines):
        if start and lines[start - 1].split()[:2] == ["---", "|"]:
            preamble = "\n".join(lines[start:end]).rstrip("\n")
            continue
        function = MachineFunction(dialect, file, lines)
        if not _FunctionReader(function, lines).read(start, end):
            continue
        if function.name in functions:
            message = f"there is already a function named '{function.name}'"
            raise MirError(
                Diagnostic("error", "mir.syntax", message, function.location(function.line))
            )
        functions[function.name] = function
    if not functions and not preamble:
        raise MirError(Diagnostic("error", "mir.syntax", "it holds no function", Location(file)))
    for prefix, name in _DEFINITION.findall(preamble):
        if defined := functions.get(name.strip('"')):
            defined.ir_prefix = tuple(prefix.split())
    return preamble, functions


def _documents(lines: list[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for at, line in enumerate(lines):
        if line.startswith(("---", "...")) and not line[3:4].strip():
            yield start, at
            start = at + 1
    yield start, len(lines)


def _check_key(key: str, value: str) -> None:
    """Refuse a likely typo in a top-level key, since unknown keys are passed through."""
    if key in _SWITCHES and value not in ("true", "false"):
        raise MirSyntaxError(f"{key} must be true or false", value)
    if key != "body" and value == "|":
        raise MirSyntaxError("only 'body:' takes a block of text", key)
    if key in _SWITCHES or len(key) >= 30:
        return
    for known in _SWITCHES:
        if SequenceMatcher(None, key.lower(), known.lower()).quick_ratio() > 0.9:
            raise MirSyntaxError(f"there is no key '{key}'; did you mean '{known}'?", key)


class _FunctionReader:
    def __init__(self, function: MachineFunction, lines: list[str]) -> None:
        self._function = function
        self._lines = lines
        self._body = BodyReader(function)

    def read(self, start: int, end: int) -> bool:
        """Read the YAML document in a range of lines. False if it has only comments."""
        function = self._function
        try:
            keys = self._keys(start, end)
            if keys:
                self._read_keys(keys)
        except MirSyntaxError as malformed:
            location = function.location(self._body.line)
            if malformed.piece and (column := location.text.find(malformed.piece)) >= 0:
                location = location._replace(column=column + 1, length=len(malformed.piece))
            raise MirError(Diagnostic("error", "mir.syntax", malformed.message, location)) from None
        return bool(keys)

    def _keys(self, start: int, end: int) -> dict[str, list[tuple[int, str]]]:
        """Each top-level key's lines, with their numbers."""
        keys: dict[str, list[tuple[int, str]]] = {}
        current, margin = None, None
        for number, line in enumerate(self._lines[start:end], start + 1):
            if line.lstrip()[:1] in ("", "#"):
                continue
            self._body.line = number
            if margin is None:
                margin = len(line) - len(line.lstrip())
            line = line[margin:] if not line[:margin].strip() else line
            if match := _KEY.fullmatch(line):
                if match[1] in keys:
                    raise MirSyntaxError(f"the key '{match[1]}' is given twice", match[1])
                _check_key(match[1], match[2].partition("#")[0].strip())
                current = keys[match[1]] = [(number, re.sub(r"\s#.*", "", match[2]).strip())]
            elif current is not None and line[0] in " \t-":
                current.append((number, line.rstrip()))
            else:
                raise MirSyntaxError("expected a key, such as 'name:' or 'body: |'")
        return keys

    def _read_keys(self, keys: dict[str, list[tuple[int, str]]]) -> None:
        function, body = self._function, self._body
        function.line = body.line = keys.get("name", next(iter(keys.values())))[0][0]
        function.name = keys["name"][0][1].strip("'\"") if "name" in keys else ""
        if not function.name:
            raise MirSyntaxError("a function needs a 'name:'")
        (body.line, style), *lines = keys.pop("body", [(function.line, "")])
        if style not in ("|", "|-", "|+", "", "''"):
            raise MirSyntaxError(
                "expected '|' after 'body:', and the blocks on the lines below", style
            )
        # Only llc gives this key, and it writes blocks in any order of their numbers.
        body.declare_blocks(lines, keeps_numbers="hasEHContTarget" in keys)
        self._read_registers(keys.get("registers", []))
        for key, entries in keys.items():
            body.line, text = entries[0][0], "\n".join(line for _, line in entries)
            function.header[key] = (
                "" if key == "registers" else _REFERENCE.sub(self._renumbered, text)
            )
        body.read(lines)

    def _renumbered(self, reference: re.Match[str]) -> str:
        if reference[0].startswith("%bb."):
            return str(self._body.block(reference[0]))
        return str(self._body.register(reference[0]))

    def _read_registers(self, lines: list[tuple[int, str]]) -> None:
        entries: list[tuple[int, dict[str, str]]] = []
        for number, line in lines:
            if line.lstrip().startswith("-"):
                entries.append((number, {}))
            if entries:
                entries[-1][1].update((key, x.strip("'\"")) for key, x in _ENTRY.findall(line))
        body, hints = self._body, []
        for number, entry in entries:
            body.line = number
            if not entry.get("id", "").isdecimal() or "class" not in entry:
                raise MirSyntaxError("an entry of 'registers:' needs an id and a class")
            register = body.virtual(entry["id"])
            body.classify(register, entry["class"])
            register.flags = entry.get("flags", "").strip("[] ")
            hints.append((body.line, register, entry.get("preferred-register")))
        for number, register, hint in hints:
            body.line = number
            register.hint = body.register(hint) if hint else None
