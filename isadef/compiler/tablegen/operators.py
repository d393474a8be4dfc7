"""The bang operators: which operands each takes, and the type of its result."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from isadef.compiler.tablegen import folding, sequences, syntax
from isadef.compiler.tablegen.applications import (
    Cases,
    Conditional,
    Iteration,
    Operation,
    ShortCircuit,
    truth,
)
from isadef.compiler.tablegen.calls import OperatorCall
from isadef.compiler.tablegen.conversions import cast_site
from isadef.compiler.tablegen.expressions import LISTS
from isadef.compiler.tablegen.folding import Fold, arithmetic, comparison, shift
from isadef.compiler.tablegen.source import TableGenError
from isadef.compiler.tablegen.types import BIT, DAG, INT, STRING, ListType, RecordType, Type
from isadef.compiler.tablegen.values import Value, type_of
from isadef.support.diagnostics import suggestion

if TYPE_CHECKING:
    from isadef.compiler.tablegen.evaluator import ValueEvaluator


def apply_operator(evaluator: ValueEvaluator, node: syntax.Bang, wanted: Type | None) -> Value:
    if node.name not in OPERATORS:
        raise TableGenError(
            f"unknown operator '{node.name}'{suggestion(node.name, OPERATORS)}", node.at
        )
    if node.type and node.name not in _TAKE_A_TYPE:
        raise TableGenError(f"{node.name} takes no type in angle brackets", node.type.at)
    return OPERATORS[node.name](OperatorCall(evaluator, node, wanted))


def _unary(fold: Fold, result: Type, call: OperatorCall) -> Value:
    call.count(1)
    return call.apply(fold, result, call.operand(0))


def _fixed(fold: Fold, result: Type, types: tuple[Type | None, ...], call: OperatorCall) -> Value:
    call.count(len(types))
    call.gives(result)
    return call.apply(fold, result, *[call.typed(n, type_) for n, type_ in enumerate(types)])


def _chain(fold: Fold, type_: Type, call: OperatorCall, settled_by: int | None = None) -> Value:
    """An associative operator, which takes any number of operands."""
    call.count(2, None)
    call.gives(type_)
    operands = [call.typed(index, type_) for index in range(len(call.args))]
    kind = Operation if settled_by is None else ShortCircuit
    return call.reduce(fold, type_, operands, kind, settled_by)


def _compare(compare: Callable[[Any, Any], bool]) -> Callable[[OperatorCall], Value]:
    fold, takes_records = comparison(compare), compare in (operator.eq, operator.ne)

    def build(call: OperatorCall) -> Value:
        call.count(2)
        call.gives(BIT)
        left = call.typed(0)
        type_ = type_of(left)
        is_record = takes_records and isinstance(type_, RecordType)
        if not (is_record or type_ is STRING or type_.converts_to(INT)):
            kinds = "a number, a string or a record" if takes_records else "a number or a string"
            raise call.wrong(0, kinds, left)
        return call.apply(fold, BIT, left, call.typed(1, type_))

    return build


def _cast(call: OperatorCall) -> Value:
    call.count(1)
    site = cast_site(call.type_argument(), call.at)
    return Operation.apply(site, call.evaluator.context, call.operand(0))


def _is_a(call: OperatorCall) -> Value:
    call.count(1)
    return call.apply(folding.is_a, INT, call.operand(0), detail=call.type_argument())


def _exists(call: OperatorCall) -> Value:
    call.count(1)
    return call.apply(folding.exists, INT, call.exactly(0, STRING), detail=call.type_argument())


def _instances(call: OperatorCall) -> Value:
    call.count(0, 1)
    type_ = call.class_argument()
    pattern = call.exactly(0, STRING) if call.args else ".*"
    return call.apply(folding.instances, type_.list, pattern, detail=type_)


def _measure(fold: Fold, call: OperatorCall) -> Value:
    call.count(1)
    value = call.typed(0)
    if type_of(value) not in (STRING, DAG) and not isinstance(type_of(value), ListType):
        raise call.wrong(0, "a string, a list or a dag", value)
    return call.apply(fold, INT, value)


def _end(fold: Fold, call: OperatorCall) -> Value:
    call.count(1)
    items = call.list(0)
    element = type_of(items).element
    if isinstance(items, LISTS) and items and items[0] is not None:
        element = type_of(items[0])
    return call.apply(fold, element if fold is sequences.head else element.list, items)


def _flatten(call: OperatorCall) -> Value:
    call.count(1)
    type_ = type_of(items := call.list(0))
    inner = type_.element
    return call.apply(sequences.flatten, inner if isinstance(inner, ListType) else type_, items)


def _lists(fold: Fold, most: int | None, call: OperatorCall) -> Value:
    call.count(2, most)
    type_, operands = call.wanted, []
    for index in range(len(call.args)):
        operands.append(value := call.typed(index, type_))
        if not isinstance(type_of(value), ListType):
            raise call.wrong(index, "a list", value)
        type_ = call.evaluator.common_type(type_, type_of(value)) if type_ else type_of(value)
    assert type_
    return call.reduce(fold, type_, operands)


def _splat(call: OperatorCall) -> Value:
    call.count(2)
    type_ = type_of(value := call.typed(0)).list
    call.gives(type_)
    return call.apply(sequences.splat, type_, value, call.exactly(1, INT))


def _interleave(call: OperatorCall) -> Value:
    call.count(2)
    call.gives(STRING)
    type_ = type_of(items := call.list(0))
    if type_ is not STRING.list and not type_.converts_to(INT.list):
        raise call.wrong(0, "a list of strings or numbers", items)
    return call.apply(folding.interleave, STRING, items, call.exactly(1, STRING))


def _range(call: OperatorCall) -> Value:
    call.count(1, 3)
    call.gives(INT.list)
    first = call.typed(0)
    if isinstance(type_of(first), ListType) and len(call.args) == 1:
        first = call.evaluator.apply("!size", folding.size, INT, call.at, first)
    elif type_of(first) is not INT:
        raise call.wrong(0, "an int, or a list alone", first)
    rest = [call.exactly(index, INT) for index in range(1, len(call.args))]
    start, end, step, *_ = (first, *rest, 1) if rest else (0, first, 1)
    return call.apply(sequences.count_up, INT.list, start, end, step)


def _search(fold: Fold, result: Type, second: Type, default: int, call: OperatorCall) -> Value:
    call.count(2, 3)
    call.gives(result)
    text, middle = call.exactly(0, STRING, unset=True), call.exactly(1, second, unset=True)
    last = call.exactly(2, INT, unset=True) if len(call.args) == 3 else default
    return call.apply(fold, result, text, middle, last)


def _substitute(call: OperatorCall) -> Value:
    call.count(3)
    old, new, within = call.operand(0), call.operand(1, call.wanted), call.operand(2, call.wanted)
    if within is None:
        raise call.wrong(2, "a value with a type", within)
    return call.apply(folding.substitute, type_of(within), old, new, within)


def _if(call: OperatorCall) -> Value:
    call.count(3)
    holds = truth(test := call.operand(0))
    branches = [
        call.arm(call.args[1], call.wanted, is_taken=holds is True),
        call.arm(call.args[2], call.wanted, is_taken=holds is False),
    ]
    return call.apply(folding.choose, call.unite(branches), test, *branches, kind=Conditional)


def _cond(call: OperatorCall) -> Value:
    operands: list[Value] = []
    is_reached = True
    for clause in call.args:
        assert isinstance(clause, syntax.Clause)
        holds = truth(test := call.arm(clause.condition, None, is_taken=is_reached))
        operands += test, call.arm(clause.value, call.wanted, is_taken=is_reached and holds is True)
        is_reached = is_reached and holds is False
    return call.apply(folding.first_case, call.unite(operands[1::2]), *operands, kind=Cases)


def _for_each(call: OperatorCall) -> Value:
    call.count(3)
    type_ = type_of(items := call.typed(1))
    is_filter, wanted = call.name == "!filter", call.wanted
    if not isinstance(type_, ListType) and (is_filter or type_ is not DAG):
        raise call.wrong(1, "a list" if is_filter else "a list or a dag", items)
    if wanted and (wanted is not DAG if type_ is DAG else not isinstance(wanted, ListType)):
        call.gives(type_)
    hint = None
    if isinstance(wanted, ListType):
        hint = INT if is_filter else wanted.element
    names, body = call.body({0: type_.element if isinstance(type_, ListType) else DAG}, hint)
    if type_ is not DAG and not is_filter:
        if body is None:
            raise call.wrong(2, "a value with a type", body)
        type_ = type_of(body).list
    fold = sequences.keep if is_filter else sequences.for_each
    return call.apply(fold, type_, items, body, detail=names, kind=Iteration)


def _fold_left(call: OperatorCall) -> Value:
    call.count(5)
    type_ = type_of(start := call.typed(0))
    items = call.list(1)
    names, body = call.body({2: type_, 3: type_of(items).element}, None)
    if type_of(body) is not type_:
        raise call.wrong(4, f"a value of the start's type, {type_}", body)
    return call.apply(sequences.fold_left, type_, start, items, body, detail=names, kind=Iteration)


def _dag(call: OperatorCall) -> Value:
    call.count(3)
    head, args, names = (call.operand(index) for index in range(3))
    if args is not None and not isinstance(type_of(args), ListType):
        raise call.wrong(1, "a list", args)
    if type_of(names) is not STRING.list and (names is not None or args is None):
        raise call.wrong(2, "a list of strings", names)
    return call.apply(sequences.build_dag, DAG, head, args, names)


def _get_operator(call: OperatorCall) -> Value:
    call.count(1)
    type_ = call.class_argument() if call.node.type else call.evaluator.class_type()
    return call.apply(sequences.get_operator, type_, call.operand(0))


def _set_operator(call: OperatorCall) -> Value:
    return _fixed(sequences.set_operator, DAG, (DAG, call.evaluator.class_type()), call)


def _get_argument(call: OperatorCall) -> Value:
    call.count(2)
    call.gives(type_ := call.type_argument())
    return call.apply(
        sequences.get_argument, type_, call.typed(0, DAG), call.typed(1), detail=type_
    )


def _set_argument(call: OperatorCall) -> Value:
    call.count(3)
    dag, key = call.operand(0), call.operand(1)
    if type_of(key) not in (INT, STRING):
        raise call.wrong(1, "a position or a name", key)
    if call.name == "!setdagarg":
        return call.apply(sequences.set_argument, DAG, dag, key, call.operand(2))
    return call.apply(sequences.set_name, DAG, dag, key, call.exactly(2, STRING, unset=True))


def _binary(fold: Fold) -> Callable[[OperatorCall], Value]:
    return partial(_fixed, fold, INT, (INT, INT))


_TAKE_A_TYPE = {"!cast", "!isa", "!exists", "!instances", "!getdagop", "!getdagarg"}
OPERATORS: dict[str, Callable[[OperatorCall], Value]] = {
    "!add": partial(_chain, arithmetic(operator.add), INT),
    "!mul": partial(_chain, arithmetic(operator.mul), INT),
    "!and": partial(_chain, arithmetic(operator.and_), INT, settled_by=0),
    "!or": partial(_chain, arithmetic(operator.or_), INT, settled_by=-1),
    "!xor": partial(_chain, arithmetic(operator.xor), INT),
    "!sub": _binary(arithmetic(operator.sub)),
    "!div": _binary(arithmetic(folding.divide)),
    "!shl": _binary(shift(operator.lshift)),
    "!sra": _binary(shift(operator.rshift)),
    "!srl": _binary(shift(lambda a, b: a % (1 << 64) >> b)),
    "!not": partial(_unary, folding.negate, INT),
    "!logtwo": partial(_unary, folding.log_two, INT),
    **{
        f"!{name}": _compare(getattr(operator, name))
        for name in ("eq", "ne", "lt", "le", "gt", "ge")
    },
    "!if": _if,
    "!cond": _cond,
    "!cast": _cast,
    "!isa": _is_a,
    "!exists": _exists,
    "!instances": _instances,
    "!initialized": partial(_unary, folding.is_initialized, INT),
    "!repr": partial(_unary, folding.represent, STRING),
    "!size": partial(_measure, folding.size),
    "!empty": partial(_measure, folding.is_empty),
    "!strconcat": partial(_chain, folding.join_strings, STRING),
    "!interleave": _interleave,
    "!tolower": partial(_unary, folding.lower, STRING),
    "!toupper": partial(_unary, folding.upper, STRING),
    "!substr": partial(_search, folding.substring, STRING, INT, (1 << 63) - 1),
    "!find": partial(_search, folding.find, INT, STRING, 0),
    "!match": partial(_fixed, folding.match, BIT, (STRING, STRING)),
    "!subst": _substitute,
    "!head": partial(_end, sequences.head),
    "!tail": partial(_end, sequences.tail),
    "!listconcat": partial(_lists, sequences.join_lists, None),
    "!listremove": partial(_lists, sequences.remove, 2),
    "!listsplat": _splat,
    "!listflatten": _flatten,
    "!range": _range,
    "!foreach": _for_each,
    "!filter": _for_each,
    "!foldl": _fold_left,
    "!con": partial(_chain, sequences.join_dags, DAG),
    "!dag": _dag,
    "!getdagop": _get_operator,
    "!setdagop": _set_operator,
    "!getdagopname": partial(_unary, sequences.get_label, STRING),
    "!setdagopname": partial(_fixed, sequences.set_label, DAG, (DAG, STRING)),
    "!getdagarg": _get_argument,
    "!getdagname": partial(_fixed, sequences.get_name, STRING, (DAG, INT)),
    "!setdagarg": _set_argument,
    "!setdagname": _set_argument,
}
