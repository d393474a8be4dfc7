"""One reading of a source, line by line. Directives are functions that act on the reader."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from isadef.asm import limits
from isadef.asm.contents import Contents, Sections
from isadef.asm.dialect import Directive, dialect_for
from isadef.asm.directives import DIRECTIVES, conditions, data
from isadef.asm.directives.symbols import assign
from isadef.asm.emitter import Emitter
from isadef.asm.fixups import Fixups
from isadef.asm.report import Abandoned, AssemblyReport
from isadef.asm.rewriting import LineRewriter
from isadef.asm.sources import (
    NAME,
    STRING,
    Comments,
    Frame,
    SourceLine,
    split_statements,
    symbol_name,
)
from isadef.asm.symbols import Symbols
from isadef.objects.object_file import SHT_NOBITS, Section, Symbol
from isadef.runtime.expressions import Integer, ParseError
from isadef.runtime.isa import Processor
from isadef.support.diagnostics import suggestion
from isadef.support.files import normalize_text

if TYPE_CHECKING:
    from isadef.asm.directives.macros import Macro
    from isadef.asm.line_table import LineTable

_COMPILED = re.compile(rf"\t\.set (?=\w)({NAME}), (0|[1-9][0-9]{{0,17}})|({NAME}):", re.ASCII)
"""A constant or a lone label, as compilers write them by the thousand."""
_HEAD = re.compile(rf"({NAME}|\d++|{STRING})\s*+(:(?!:)|=(?!=))?\s*+")


class Options(NamedTuple):
    include_dirs: Sequence[str]
    verify: bool
    record: bool
    keep_going: bool
    included: Mapping[str, str]
    triple: str
    named_cpu: Processor
    """The processor as the caller gave it, before the source turned any feature on."""


class Reader:
    def __init__(
        self, cpu: Processor, options: Options, guesses: Sequence[int], branch_sizes: dict[int, int]
    ) -> None:
        self.cpu = cpu
        self.options = options
        self.byte_order = cpu.conventions.byte_order
        self.comments = Comments(cpu.conventions.comment_markers)
        self.report = AssemblyReport()
        self.sections: Sections = Sections()
        self.symbols = Symbols(self.here)
        self.macros: dict[str, Macro] = {}
        self.alternate_macros = False
        self.macro_calls = 0
        self.conditions: list[tuple[SourceLine, bool]] = []
        """Each `.if` whose branch is being read, and whether that is its `.else`."""
        self.frame = Frame("")
        self.deferred: list[tuple[SourceLine, Callable[[], None]]] = []
        """What to do when every symbol is defined."""
        self.assignments: dict[str, SourceLine] = {}
        self.file_symbols: list[Symbol] = []
        self.guessed: list[tuple[SourceLine, Integer, int]] = []

        self._guesses = guesses
        self._expanded_lines = self._expanded_characters = self._work = 0
        self.branch_sizes = branch_sizes
        """Each relaxed branch's form, by the branch's number. It is kept between passes."""
        self.lines: LineTable | None = None
        self.emitter = Emitter(self)
        self.rewriter = LineRewriter(self, branch_sizes)
        self.dialect = dialect_for(self)
        self.fixups = Fixups(self)
        sized = {name: data.integers(size) for name, size in self.dialect.data_sizes.items()}
        self._directives: dict[str, Directive] = DIRECTIVES | sized | self.dialect.directives
        if self.rewriter.mnemonics:
            self._directives.setdefault(".option", self.rewriter.option)

    def here(self) -> tuple[Section, int]:
        return self.sections.current.section, self.sections.current.size

    def place(self) -> SourceLine:
        return SourceLine(self.frame, self.frame.index)

    def read(self, name: str, text: str) -> None:
        self.frame = self.file_frame(name, text)
        while True:
            frame = self.frame
            self._read_lines(frame)
            if self.frame is frame:
                self._close_conditions(frame)
                if not frame.parent:
                    return
                self.frame = frame.parent.frame

    def file_frame(self, name: str, text: str) -> Frame:
        if "\0" in text:
            self.report.error(SourceLine(Frame(name), 0), "this is a binary file, not assembly")
            raise Abandoned
        text, unclosed = self.comments.blank_blocks(normalize_text(text))
        frame = Frame(name, text)
        if unclosed:
            self.report.error(SourceLine(frame, unclosed - 1), "this comment has no */")
        return frame

    def enter(self, frame: Frame, cause: str, site: SourceLine | None = None) -> None:
        """Push a file or an expansion, to be read before the rest of the current one."""
        frame.parent, frame.cause = site or self.place(), cause
        frame.depth, frame.open_ifs = self.frame.depth + 1, len(self.conditions)
        if frame.depth > limits.NESTING:
            self.abandon(f"macros and includes nest more than {limits.NESTING} deep")
        self.frame = frame

    def charge(self, lines: int, characters: int) -> None:
        """Count an expansion's size against the limits, before its text is built."""
        self._expanded_lines += lines
        self._expanded_characters += characters
        if self._expanded_lines > limits.EXPANDED_LINES:
            self.abandon(f"the source expands to more than {limits.EXPANDED_LINES:,} lines")
        if self._expanded_characters > limits.EXPANDED_CHARACTERS:
            self.abandon(f"the source expands to more than {limits.EXPANDED_CHARACTERS >> 20} MiB")

    def abandon(self, message: str) -> None:
        self.report.error(self.place(), message, "syntax.limit")
        raise Abandoned

    def switch(self, contents: Contents, previous: Contents | None = None) -> None:
        self.sections.previous = previous or self.sections.current
        self.sections.current = contents
        if contents.section.type == SHT_NOBITS:
            self.emitter.forget()  # so that one that strays here is looked at

    def is_conditional(self, word: str) -> bool:
        return word.lower() in conditions.DIRECTIVES

    def eventual(self, text: str) -> int:
        """Evaluate a size. If it depends on later labels, guess; the next pass corrects it."""
        value = self.symbols.expression(text)
        try:
            return self.symbols.known(value, text)
        except ParseError:
            at = len(self.guessed)
            guess = self._guesses[at] if at < len(self._guesses) else 0
            self.guessed.append((self.place(), value, guess))
            return guess

    def defer(self, action: Callable[[], None]) -> None:
        self.deferred.append((self.place(), action))

    def statement(self, text: str, line: str = "") -> None:
        """Run one statement. `line` is its whole line if it is alone there, or empty."""
        while (head := _HEAD.match(text)) and head[2] == ":":
            name = symbol_name(head[1]) if text[0] == '"' else head[1]
            contents = self.sections.current
            self.symbols.define_label(name, contents.section, contents.size)
            text, line = text[head.end() :], ""
            if not text:
                return
        if not head:
            raise ParseError(f"expected a label, a directive or an instruction, not '{text[:40]}'")
        word, rest = head[1], text[head.end() :]
        if self.frame.parent and (head[2] or word[0] == "." or word in self.macros):
            self._work += len(text) + limits.WORK_PER_STATEMENT
            if self._work > limits.EXPANDED_WORK:
                self.abandon("macros and repetitions carry out too many statements")
        if head[2]:
            assign(self, symbol_name(word), rest)
        elif word in self.macros:
            self.macros[word].call(self, rest)
        elif directive := self._directives.get(word) or self._directives.get(word.lower()):
            directive(self, rest)
        elif word.lower() in self.rewriter.mnemonics:
            self.rewriter.statement(text)
        elif word[0] == "." and not self.emitter.knows(word):
            hint = suggestion(word.lower(), [*self._directives, *self.macros])
            self.report.error(self.place(), f"unknown directive '{word}'{hint}", piece=word)
        else:
            self.emitter.statement(word, rest, text, line)

    def _read_lines(self, frame: Frame) -> None:
        """Read to the end of the frame, or until another is pushed."""
        known, contents = self.emitter.known_lines.get, self.sections.current
        output = contents.data
        encode, is_compiled = self.emitter.usual_line, _COMPILED.fullmatch
        for line in frame.rest:
            if (encoded := known(line)) is not None or (encoded := encode(line)) is not None:
                output += encoded
                continue
            try:
                if not (match := is_compiled(line)):
                    self._read_line(line)
                elif name := match[1]:
                    self.symbols.assign(name, int(match[2]))
                    self.emitter.variable_changed(name)
                else:
                    self.symbols.define_label(match[3], contents.section, contents.size)
            except ParseError as mismatch:
                self.report.error(self.place(), mismatch.message)
            if self.frame is not frame:
                return
            contents = self.sections.current
            output = contents.data

    def _read_line(self, line: str) -> None:
        text, frame = self.comments.strip(line).strip(), self.frame
        if not text or text[0] == "#":
            self.emitter.known_lines[line] = b""
        elif (
            self.comments.separates and ";" in text and (parts := split_statements(text)) != [text]
        ):
            self.enter(
                Frame(frame.file, "\n".join(parts), frame.line_number(frame.index), span=1), ""
            )
        else:
            self.statement(text, line)

    def _close_conditions(self, frame: Frame) -> None:
        is_one_line = frame.parent and not frame.cause
        while len(self.conditions) > frame.open_ifs and not is_one_line:
            self.report.error(self.conditions.pop()[0], "this .if has no .endif")
