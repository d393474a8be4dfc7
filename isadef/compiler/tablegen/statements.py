"""Runs the statements of a description, in order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from isadef.compiler.tablegen import fields, folding, limits, syntax
from isadef.compiler.tablegen.applications import Conditional, Site
from isadef.compiler.tablegen.bindings import Bindings
from isadef.compiler.tablegen.conversions import for_field, mismatch
from isadef.compiler.tablegen.definitions import Check, Definition, Parameter
from isadef.compiler.tablegen.evaluator import Arguments, ValueEvaluator
from isadef.compiler.tablegen.expansion import Entry, Loop, LoopExpander, Multiclass, records_in
from isadef.compiler.tablegen.expressions import BITS, LISTS, Variable
from isadef.compiler.tablegen.keeper import Keeper
from isadef.compiler.tablegen.scopes import Scope
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.templates import bind
from isadef.compiler.tablegen.types import BIT, INT, STRING, BitsType, ListType, RecordType
from isadef.compiler.tablegen.values import (
    NO_VALUE,
    Expr,
    TooLarge,
    Value,
    described,
    known_list,
    type_of,
)
from isadef.support.diagnostics import suggestion

Body = syntax.Node | tuple[syntax.Node, ...]
Setting = tuple[str, Sequence[int] | None, Value, int]


class Interpreter(ValueEvaluator):
    def __init__(self, keeper: Keeper) -> None:
        super().__init__(keeper)
        self.expander = LoopExpander(keeper)
        self.multiclasses: dict[str, Multiclass] = {}
        self.multiclass: Multiclass | None = None
        self.loops: list[Loop] = []
        self.lets: list[Setting] = []

    def run(self, body: Body) -> None:
        for node in body if isinstance(body, tuple) else (body,):
            self.keeper.steps = 0
            try:
                _HANDLERS[node.__class__](self, node)
            except TooLarge as error:
                raise TableGenError(str(error), node.at) from None
            except MemoryError:
                raise TableGenError("this needs more memory than there is", node.at) from None
            except RecursionError:
                raise TableGenError("this nests or recurses too deeply", node.at) from None

    @contextmanager
    def _nested(self, record: Definition | None = None) -> Iterator[Scope]:
        outer, outer_record = self.scope, self.context.record
        self.scope, self.context.record = Scope(outer, record), record
        yield self.scope
        self.scope, self.context.record = outer, outer_record

    def _add(self, entry: Entry) -> None:
        pattern = self.multiclass.entries if self.multiclass else None
        if self.loops:
            self.loops[-1].entries.append(entry)
        elif isinstance(entry, Loop):
            self.expander.expand([entry], Bindings(self.keeper, None, {}), pattern is None, pattern)
        elif pattern is not None:
            pattern.append(entry)
        else:
            self.expander.define(entry)

    def _only_outside(self, what: str, node: syntax.Node, of_loops: bool = True) -> None:
        if self.multiclass or (of_loops and self.loops):
            place = "a multiclass" if self.multiclass else "foreach or if"
            raise TableGenError(f"a {what} cannot be defined inside {place}", node.at)

    # Classes and defs

    def _class(self, node: syntax.Class) -> None:
        self._only_outside("class", node)
        name, at = node.name.text, node.name.at
        is_declared = name in self.keeper.classes
        record = self.keeper.classes.setdefault(name, Definition(name, at, self.keeper.no_parents))
        if record.values or record.parameters or record.lineage.parents:
            first = ("the first definition is here", record.places[0])
            raise TableGenError(f"the class '{name}' is already defined", at, first)
        if name in self.type_names:
            raise TableGenError(f"a type named '{name}' is already defined", at)
        record.places, record.parameters = (at,), {}
        with self._nested(record):
            own_name = self._parameters(node.parameters, f"{name}:", record.parameters)
            self._fill(record, node, own_name)
        if is_declared:
            self.keeper.retrace(record)

    def _parameters(
        self, nodes: Iterable[syntax.Declaration], prefix: str, parameters: dict[str, Parameter]
    ) -> Variable:
        """Declare template arguments. The result stands for NAME."""
        own_name = self.scope.bound["NAME"] = Variable(f"{prefix}NAME", STRING)
        for node in nodes:
            name, type_ = _declared_name(node), self.type(node.type)
            if name in parameters:
                raise TableGenError(
                    f"the template argument '{name}' is already defined", node.name.at
                )
            given = self.value(node.value, type_) if node.value else None
            self.scope.bound[name] = Variable(prefix + name, type_)
            default = for_field(given, type_, node.name.at)
            if default is NO_VALUE:
                raise mismatch(f"the template argument '{name}'", type_, given, node.name.at)
            parameters[name] = Parameter(prefix + name, type_, default, not _is_complete(default))
        return own_name

    def _def(self, node: syntax.Def) -> None:
        name = self._record_name(node.name)
        is_anonymous = name is None
        name = self.keeper.anonymous_name() if is_anonymous else name
        at = _start(node.name) if node.name else node.at
        record = Definition(name, at, self.keeper.no_parents, is_anonymous)
        self._fill(record, node, name)
        self._add(record)

    def _record_name(self, node: syntax.Node | None) -> Value:
        name = self.name(node) if node else None
        if node is None or name is None:
            return None
        if type_of(name) is not STRING:
            raise TableGenError(f"a name must be a string, found {described(name)}", node.at)
        return self._prefixed(name, node.at)

    def _prefixed(self, name: Value, at: int) -> Value:
        """In a multiclass, a name that does not use NAME begins with it."""
        if self.multiclass is None:
            return name
        prefix = Variable(f"{self.multiclass.name}::NAME", STRING)
        if isinstance(name, Expr) and prefix.name in name.free:
            return name
        return self.apply("!strconcat", folding.join_strings, STRING, at, prefix, name)

    def _fill(self, record: Definition, node: syntax.Class | syntax.Def, own_name: Value) -> None:
        with self._nested(record):
            for reference in node.parents:
                parent = self._parent_class(reference)
                arguments = self.arguments(reference, parent.parameters or {})
                self._inherit(record, parent, arguments, own_name, reference.at)
            self._apply_lets(record)
            self.run(node.body)

    def _parent_class(self, node: syntax.Reference) -> Definition:
        if node.name in self.multiclasses and node.name not in self.keeper.classes:
            message = f"'{node.name}' is a multiclass, which belongs first in a defm's list"
            raise TableGenError(message, node.at)
        return self.find_class(node.name, node.at)

    def _inherit(
        self, record: Definition, parent: Definition, arguments: Arguments, own_name: Value, at: int
    ) -> None:
        name = {f"{parent.name}:NAME": own_name}
        try:
            bindings = bind(self.keeper, parent.parameters or {}, *arguments, name)
            fields.inherit(record, parent, bindings, at)
        except TableGenError as fault:
            fault.notes.append((f"as '{record.name}' derives from '{parent.name}'", at))
            raise

    def _apply_lets(self, record: Definition) -> None:
        try:
            for setting in self.lets:
                fields.assign(record, *setting)
        except TableGenError as fault:
            fault.notes += record.origins()
            raise

    def _declaration(self, node: syntax.Declaration) -> None:
        record = self.context.record
        assert record
        type_, name, at = self.type(node.type), _declared_name(node), node.name.at
        if name in self.scope.locals:
            raise TableGenError(f"a variable named '{name}' is already defined", at)
        fields.declare(record, name, type_, node.is_loose, at)
        if node.value:
            fields.assign(record, name, None, self.value(node.value, type_), at)

    def _assignment(self, node: syntax.Assignment) -> None:
        record = self.context.record
        assert record
        type_, bits = fields.field_type(record, node.name, node.at), self._bit_list(node)
        if bits and isinstance(type_, BitsType):
            type_ = self.bits_type(len(bits), node.at)
        fields.assign(record, node.name, bits, self.value(node.value, type_), node.at)

    def _bit_list(self, node: syntax.Assignment) -> list[int] | None:
        return self.numbers(node.bits.items)[::-1] if node.bits else None

    # Multiclasses

    def _multiclass(self, node: syntax.Multiclass) -> None:
        self._only_outside("multiclass", node)
        name = node.name.text
        if name in self.multiclasses:
            raise TableGenError(f"the multiclass '{name}' is already defined", node.name.at)
        if node.body == () or not (node.body or node.parents):
            raise TableGenError(
                "a multiclass needs at least one statement, or a parent", node.name.at
            )
        self.multiclass = self.multiclasses[name] = multiclass = Multiclass(name, {}, [])
        self.in_multiclass = True
        with self._nested():
            own_name = self._parameters(node.parameters, f"{name}::", multiclass.parameters)
            for parent in node.parents:
                multiclass.entries.extend(self._expand(parent, own_name, False, None))
            for statement in node.body or ():
                if isinstance(statement, syntax.Deftype):
                    self._only_outside("type", statement)
                self.run(statement)
        self.multiclass, self.in_multiclass = None, False

    def _expand(
        self, node: syntax.Reference, name: Value, final: bool, at: int | None
    ) -> list[Entry]:
        multiclass = self.multiclasses.get(node.name)
        if multiclass is None:
            is_class = node.name in self.keeper.classes
            hint = "; it is a class" if is_class else suggestion(node.name, self.multiclasses)
            raise TableGenError(f"no multiclass is named '{node.name}'{hint}", node.at)
        arguments = self.arguments(node, multiclass.parameters)
        bindings = bind(
            self.keeper, multiclass.parameters, *arguments, {f"{node.name}::NAME": name}
        )
        held = len(self.multiclass.entries) if self.multiclass else None
        if held is not None and held + len(multiclass.entries) > limits.MULTICLASS_ENTRIES:
            raise TableGenError(
                f"a multiclass has more than {limits.MULTICLASS_ENTRIES:,} defs", node.at
            )
        entries: list[Entry] = []
        try:
            self.expander.expand(multiclass.entries, bindings, final, entries, at)
        except TableGenError as fault:
            fault.notes.append(("made by this defm", node.at))
            raise
        return entries

    def _defm(self, node: syntax.Defm) -> None:
        name = self._record_name(node.name)
        if name is None:
            name = self._prefixed(self.keeper.anonymous_name(), node.at)
        entries: list[Entry] = []
        in_classes = False
        for index, reference in enumerate(node.parents):
            in_classes = in_classes or (index > 0 and reference.name in self.keeper.classes)
            if in_classes:
                parent = self._parent_class(reference)
                arguments = self.arguments(reference, parent.parameters or {})
                for record in records_in(entries):
                    self._inherit(record, parent, arguments, record.name_value, reference.at)
            else:
                final = not (self.multiclass or self.loops)
                entries += self._expand(reference, name, final, reference.at)
        for entry in entries:
            if self.lets:
                for record in records_in([entry]):
                    self._apply_lets(record)
            self._add(entry)

    # Names

    def _defvar(self, node: syntax.Defvar) -> None:
        name, at, record = node.name.text, node.name.at, self.context.record
        if name in self.scope.locals or (record and name in record.types):
            raise TableGenError(f"a variable or field named '{name}' is already defined", at)
        if self.scope.outer:
            self.scope.locals[name] = self.value(node.value)
        else:
            self._require_new_global(node.name)
            self.keeper.globals[name] = self.value(node.value)

    def _require_new_global(self, name: syntax.Name) -> None:
        if name.text in self.keeper.defs or name.text in self.keeper.globals:
            raise TableGenError(
                f"a def or variable named '{name.text}' is already defined", name.at
            )

    def _defset(self, node: syntax.Defset) -> None:
        self._only_outside("defset", node, of_loops=False)
        type_ = self.type(node.type)
        if not isinstance(type_, ListType):
            raise TableGenError(f"a defset needs a list type, found {type_}", node.type.at)
        self._require_new_global(node.name)
        self.keeper.open_sets.append((type_.element, node.at, []))
        self.run(node.body)
        self.keeper.globals[node.name.text] = known_list(
            self.keeper.open_sets.pop()[2], type_.element
        )

    def _deftype(self, node: syntax.Deftype) -> None:
        name = node.name.text
        if name in self.type_names or name in self.keeper.classes:
            raise TableGenError(f"a type or class named '{name}' is already defined", node.name.at)
        if isinstance(type_ := self.type(node.type), RecordType):
            raise TableGenError(f"deftype cannot rename the class '{type_}'", node.type.at)
        self.type_names[name] = type_

    # Blocks and checks

    def _let(self, node: syntax.Let) -> None:
        outer = self.lets
        self.lets = outer + [
            (each.name, self._bit_list(each), self.value(each.value), each.at)
            for each in node.assignments
        ]
        with self._nested() if isinstance(node.body, tuple) else nullcontext():
            self.run(node.body)
        self.lets = outer

    def _foreach(self, node: syntax.Foreach) -> None:
        if isinstance(node.values, syntax.Spans):
            items = known_list(self.numbers(node.values.items), INT)
        else:
            items = self.value(node.values.first)
            if node.values.last or type_of(items) is INT:
                items = known_list(self.span(items, node.values), INT)
            elif not isinstance(type_of(items), ListType):
                message = f"foreach needs a list or a range, found {described(items)}"
                raise TableGenError(message, node.values.at)
        self._loop(Loop(node.at, node.name.text, items, []), node.body)

    def _if(self, node: syntax.If) -> None:
        test = self.value(node.condition)
        site = Site("!if", folding.choose, BIT.list, node.at)
        once, never = known_list([True], BIT), known_list([], BIT)
        for body, counts in ((node.then, (once, never)), (node.otherwise, (never, once))):
            if body:
                items = Conditional.apply(site, self.context, test, *counts)
                self._loop(Loop(node.at, None, items, []), body)

    def _loop(self, loop: Loop, body: Body) -> None:
        self.loops.append(loop)
        with self._nested() as scope:
            if loop.variable:
                scope.bound[loop.variable] = Variable(loop.variable, type_of(loop.items).element)
            self.run(body)
        self._add(self.loops.pop())

    def _check(self, node: syntax.Assert | syntax.Dump) -> None:
        is_dump = isinstance(node, syntax.Dump)
        condition = self.value(node.condition) if isinstance(node, syntax.Assert) else 0
        message = self.value(node.message)
        if is_dump and isinstance(message, Definition):
            message = self.apply("!repr", folding.represent, STRING, node.at, message)
        check = Check(node.at, is_dump, condition, message)
        if self.context.record:
            self.context.record.checks += (check,)
        else:
            self._add(check)


def _declared_name(node: syntax.Declaration) -> str:
    if node.name.text == "NAME":
        raise TableGenError("NAME is reserved", node.name.at)
    return node.name.text


def _start(node: syntax.Node) -> int:
    return _start(node.left) if isinstance(node, syntax.Paste) else node.at


def _is_complete(value: Value) -> bool:
    if isinstance(value, BITS):
        return None not in value.bits
    return all(map(_is_complete, value)) if isinstance(value, LISTS) else value is not None


_HANDLERS: dict[type, Callable[[Interpreter, Any], None]] = {
    syntax.Class: Interpreter._class,
    syntax.Def: Interpreter._def,
    syntax.Declaration: Interpreter._declaration,
    syntax.Assignment: Interpreter._assignment,
    syntax.Multiclass: Interpreter._multiclass,
    syntax.Defm: Interpreter._defm,
    syntax.Defvar: Interpreter._defvar,
    syntax.Defset: Interpreter._defset,
    syntax.Deftype: Interpreter._deftype,
    syntax.Let: Interpreter._let,
    syntax.Foreach: Interpreter._foreach,
    syntax.If: Interpreter._if,
    syntax.Assert: Interpreter._check,
    syntax.Dump: Interpreter._check,
}
