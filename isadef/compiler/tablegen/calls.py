"""One use of a bang operator, and the checks that operators make of their operands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from isadef.compiler.tablegen import syntax
from isadef.compiler.tablegen.applications import Operation, Site
from isadef.compiler.tablegen.expressions import Variable
from isadef.compiler.tablegen.folding import Fold
from isadef.compiler.tablegen.scopes import Scope
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.types import ListType, RecordType, Type
from isadef.compiler.tablegen.values import Value, described, type_of

if TYPE_CHECKING:
    from isadef.compiler.tablegen.evaluator import ValueEvaluator


class OperatorCall:
    def __init__(self, evaluator: ValueEvaluator, node: syntax.Bang, wanted: Type | None) -> None:
        self.evaluator, self.node, self.wanted = evaluator, node, wanted
        self.name, self.args, self.at = node.name, node.args, node.at

    def count(self, least: int, most: int | None = 0) -> None:
        """Check the number of operands: just `least` by default, and any more with None."""
        given = len(self.args)
        if given < least or (most is not None and given > max(least, most)):
            more = ""
            if most is None:
                more = " or more"
            elif most > least:
                more = f" to {most}"
            noun = "operand" if least == 1 and not more else "operands"
            raise TableGenError(f"{self.name} takes {least}{more} {noun}, not {given}", self.at)

    def gives(self, type_: Type) -> None:
        if self.wanted and not type_.converts_to(self.wanted):
            message = f"expected a value of type {self.wanted}, but {self.name} gives {type_}"
            raise TableGenError(message, self.at)

    def wrong(self, index: int, expected: str, value: Value) -> TableGenError:
        return TableGenError(
            f"{self.name} needs {expected}, found {described(value)}", self.args[index].at
        )

    def type_argument(self) -> Type:
        if self.node.type is None:
            raise TableGenError(f"{self.name} needs a type, as in {self.name}<Type>(...)", self.at)
        return self.evaluator.type(self.node.type)

    def class_argument(self) -> RecordType:
        if not isinstance(type_ := self.type_argument(), RecordType):
            raise TableGenError(f"{self.name} needs a class, found the type {type_}", self.at)
        return type_

    def operand(self, index: int, hint: Type | None = None) -> Value:
        return self.evaluator.value(self.args[index], hint)

    def arm(self, node: syntax.Node, hint: Type | None, is_taken: bool) -> Value:
        """Evaluate an arm of a choice. Unless it is sure to be taken, its errors are deferred."""
        keeper = self.evaluator.context.keeper
        with keeper.speculating(keeper.is_speculating or not is_taken):
            return self.evaluator.value(node, hint)

    def typed(self, index: int, like: Type | None = None) -> Value:
        """An operand other than `?`, whose type goes with `like`."""
        value = self.evaluator.value(self.args[index], like)
        if value is None or (like and not self.evaluator.common_type(like, type_of(value))):
            raise self.wrong(index, f"a value of type {like}" if like else "a value", value)
        return value

    def exactly(self, index: int, type_: Type, unset: bool = False) -> Value:
        value = self.operand(index)
        if type_of(value) is not type_ and not (unset and value is None):
            raise self.wrong(index, f"a value of type {type_}", value)
        return value

    def list(self, index: int) -> Value:
        if not isinstance(type_of(value := self.operand(index)), ListType):
            raise self.wrong(index, "a list", value)
        return value

    def unite(self, branches: Sequence[Value]) -> Type:
        types: Sequence[Type] = [type_of(branch) for branch in branches if branch is not None]
        if not types:
            raise TableGenError(f"{self.name} has no type, as all its values are '?'", self.at)
        united = types[0]
        for type_ in types[1:]:
            if not (common := self.evaluator.common_type(united, type_)):
                message = f"the values of {self.name} have different types: {united} and {type_}"
                raise TableGenError(message, self.at)
            united = common
        return united

    def body(self, types: Mapping[int, Type], hint: Type | None) -> tuple[tuple[str, ...], Value]:
        """Bind the variables that `types` gives by operand index, and evaluate the last operand."""
        evaluator = self.evaluator
        outer, record = evaluator.scope, evaluator.context.record
        scope = Scope(outer, record)
        for index, type_ in types.items():
            name = self.args[index]
            if not isinstance(name, syntax.Name):
                raise TableGenError(f"{self.name} needs the name of a variable here", name.at)
            if name.text in evaluator.iterators or (record and name.text in record.types):
                raise TableGenError(f"the variable '{name.text}' is already defined", name.at)
            evaluator.iterators.append(name.text)
            scope.locals[name.text] = Variable(name.text, type_)
        evaluator.scope = scope
        body = self.operand(-1, hint)
        evaluator.scope = outer
        del evaluator.iterators[-len(types) :]
        return tuple(scope.locals), body

    def apply(
        self,
        fold: Fold,
        type_: Type,
        *operands: Value,
        detail: object = None,
        kind: type[Operation] = Operation,
    ) -> Value:
        site = Site(self.name, fold, type_, self.at, detail)
        return kind.apply(site, self.evaluator.context, *operands)

    def reduce(
        self,
        fold: Fold,
        type_: Type,
        operands: Sequence[Value],
        kind: type[Operation] = Operation,
        detail: object = None,
    ) -> Value:
        """Apply a binary operator to many operands, from the right."""
        result = operands[-1]
        for operand in operands[-2::-1]:
            result = self.apply(fold, type_, operand, result, detail=detail, kind=kind)
        return result
