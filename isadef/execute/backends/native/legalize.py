"""Rewrites a template into the operations that can be lowered. A FAIL then means: bail out."""

from __future__ import annotations

from dataclasses import replace

from isadef.execute.backends.native.floats import FloatExpander
from isadef.execute.ir.block import EventKind, Failure, Update
from isadef.execute.ir.graph import FALSE, TRUE, Graph, Value, reachable
from isadef.execute.ir.ops import Op
from isadef.execute.ir.simplify import REWRITES, TEMPLATE_REWRITES
from isadef.execute.lift.template import Template
from isadef.runtime.arithmetic.types import BOOL


def legalized(template: Template, lanes: int, may_bail: bool = True) -> Template:
    graph, floats = Graph(lanes, TEMPLATE_REWRITES), FloatExpander()
    nodes = reachable([*template.nodes, template.active])
    copy = graph.substitute(nodes, lambda leaf: None, floats.expand)
    active, effects = copy(template.active), list(map(copy, template.effects))
    must_bail = floats.doubt & active if template.is_lane_wise else floats.doubt
    for effect in effects:
        if effect.op is Op.ATOMIC:
            update, doubt = _legalized_update(effect.detail.update)
            effect.detail = effect.detail._replace(update=update)
            must_bail |= FALSE if doubt.bits == 0 else TRUE
    events = [each._replace(condition=copy(each.condition)) for each in template.events]
    for event in events:
        if event.kind is EventKind.ENVIRONMENT:
            must_bail |= event.condition
    if may_bail and must_bail.bits != 0:
        effects.append(graph.fresh(Op.FAIL, BOOL, (must_bail,), Failure(""), False))
    return replace(
        template,
        shadow=template.shadow and legalized(template.shadow, lanes, may_bail=False),
        active=active,
        effects=tuple(effects),
        writes={cell: copy(value) for cell, value in template.writes.items()},
        next_pc=copy(template.next_pc),
        events=tuple(each for each in events if each.kind is not EventKind.ENVIRONMENT),
    )


def _legalized_update(update: Update) -> tuple[Update, Value]:
    floats, nodes = FloatExpander(), reachable([*update.parameters, update.result])
    copy = Graph(1, REWRITES).substitute(nodes, lambda leaf: None, floats.expand)
    return Update(tuple(map(copy, update.parameters)), copy(update.result)), floats.doubt
