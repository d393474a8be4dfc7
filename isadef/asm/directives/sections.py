"""Directives that choose a section."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from isadef.asm.contents import usual_kind
from isadef.asm.dialect import Directive
from isadef.asm.sources import split_list, string, string_bytes, symbol_name
from isadef.objects import object_file as elf
from isadef.runtime.expressions import ParseError
from isadef.support.diagnostics import suggestion

if TYPE_CHECKING:
    from isadef.asm.reader import Reader

_FLAGS = {
    "a": elf.SHF_ALLOC,
    "w": elf.SHF_WRITE,
    "x": elf.SHF_EXECINSTR,
    "M": elf.SHF_MERGE,
    "S": elf.SHF_STRINGS,
    "G": elf.SHF_GROUP,
    "T": elf.SHF_TLS,
    "o": elf.SHF_LINK_ORDER,
    "R": elf.SHF_GNU_RETAIN,
    "e": elf.SHF_EXCLUDE,
}
_FLAG_WORDS = {"#alloc": "a", "#write": "w", "#execinstr": "x", "#tls": "T", "#exclude": "e"}
_TYPES = {
    "progbits": elf.SHT_PROGBITS,
    "nobits": elf.SHT_NOBITS,
    "note": elf.SHT_NOTE,
    "init_array": elf.SHT_INIT_ARRAY,
    "fini_array": elf.SHT_FINI_ARRAY,
    "preinit_array": elf.SHT_PREINIT_ARRAY,
}


def _section(reader: Reader, text: str) -> None:
    written, *rest = split_list(text) or [""]
    name = symbol_name(written) if written.startswith('"') else written
    if not name or (name is written and re.search(r"\s", name)):
        raise ParseError('expected NAME[, "FLAGS"[, @TYPE]]')
    kind, usual_flags = usual_kind(name)
    has_flags, has_kind = bool(rest), len(rest) > 1 and not rest[0].startswith("#")
    flags = usual_flags | _flags(reader, rest)

    def take(what: str) -> str:
        if not rest:
            raise ParseError(f"these flags need {what} next")
        return rest.pop(0)

    kind = _type(reader, rest.pop(0)) if has_kind else kind
    entry_size = (
        reader.symbols.integer(take("the size of an entry")) if flags & elf.SHF_MERGE else 0
    )
    linked = take("a symbol") if flags & elf.SHF_LINK_ORDER else ""
    group = symbol_name(take("the group's name")) if flags & elf.SHF_GROUP else ""
    is_comdat = bool(group and rest[:1] == ["comdat"] and rest.pop(0))
    if rest and (rest[0] != "unique" or len(rest) != 2):
        raise ParseError(f"unexpected '{rest[0]}'")

    count = len(reader.sections.all)
    contents = reader.sections.get(name, group, rest[1] if rest else "")
    section = contents.section
    if len(reader.sections.all) > count:
        section.type, section.flags, section.entry_size = kind, flags, entry_size
        section.group, section.is_comdat = reader.symbols[group] if group else None, is_comdat
        if linked not in ("", "0"):
            other = reader.symbols[symbol_name(linked)]
            reader.defer(lambda: setattr(section, "linked", other.section))
    elif (has_flags and flags != section.flags) or (has_kind and kind != section.type):
        raise ParseError(f"{name} already has other flags or another type")
    reader.switch(contents)


def _flags(reader: Reader, rest: list[str]) -> int:
    letters = ""
    while rest and rest[0] in _FLAG_WORDS:
        letters += _FLAG_WORDS[rest.pop(0)]
    if rest and not letters:
        letters = string(rest.pop(0))
    if letters[:1].isdigit():
        return reader.symbols.integer(letters) % 2**32
    if unknown := set(letters) - _FLAGS.keys():
        raise ParseError(f"unknown section flag '{min(unknown)}'; there are {''.join(_FLAGS)}")
    return sum(_FLAGS[letter] for letter in set(letters))


def _type(reader: Reader, written: str) -> int:
    name = written.strip('@%"')
    if name[:1].isdigit():
        return reader.symbols.integer(name) % 2**32
    if name not in _TYPES:
        raise ParseError(f"unknown section type '{written}'{suggestion(name, _TYPES)}")
    return _TYPES[name]


def _usual(name: str, reader: Reader, text: str) -> None:
    if text and reader.symbols.integer(text):
        raise ParseError("subsections are not supported; give the section a name of its own")
    reader.switch(reader.sections.get(name))


def _push(reader: Reader, text: str) -> None:
    reader.sections.stack.append((reader.sections.current, reader.sections.previous))
    _section(reader, text)


def _pop(reader: Reader, text: str) -> None:
    if not reader.sections.stack:
        raise ParseError(".popsection without .pushsection")
    reader.switch(*reader.sections.stack.pop())


def _ident(reader: Reader, text: str) -> None:
    contents = reader.sections.get(".comment")
    contents.section.flags, contents.section.entry_size = elf.SHF_MERGE | elf.SHF_STRINGS, 1
    if not contents.size:
        reader.sections.fill(contents, b"\0")
    reader.sections.fill(contents, string_bytes(text) + b"\0")


DIRECTIVES: dict[str, Directive] = {
    **{name: partial(_usual, name) for name in (".text", ".data", ".rodata", ".bss")},
    ".section": _section,
    ".pushsection": _push,
    ".popsection": _pop,
    ".previous": lambda reader, _: reader.switch(reader.sections.previous),
    ".ident": _ident,
}
