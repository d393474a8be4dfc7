// The schema: what an instruction set is made of. Every description starts by including it.

#ifndef ISADEF_TD
#define ISADEF_TD

include "schema/processors.td"
include "schema/types.td"
include "schema/registers.td"
include "schema/rules.td"
include "schema/operands.td"
include "schema/modifiers.td"
include "schema/semantics.td"
include "schema/instructions.td"
include "schema/rewrites.td"
include "schema/hazards.td"
include "schema/waits.td"
include "schema/control_flow.td"
include "schema/memory_model.td"
include "schema/mir.td"
include "schema/instruction_set.td"

#endif
