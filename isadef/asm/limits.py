"""How much a source may ask for. docs/guide/assembler.md states these."""

NESTING = 256
"""Macros, repetitions and included files, one inside another."""
EXPANDED_LINES = 2_000_000
EXPANDED_CHARACTERS = 1 << 27
EXPANDED_WORK = 1 << 24
"""Characters of the assignments, directives and macro calls that expansions carry out."""
WORK_PER_STATEMENT = 16
LINE_LENGTH = 1 << 20
"""Of a line that an expansion makes."""
OUTPUT_BYTES = 1 << 28
RESERVED_BYTES = 1 << 40
"""Of a section that holds no data, such as .bss."""
ALIGNMENT = 1 << 24
SECTIONS = 30_000
ERRORS = 1000
PASSES = 12
"""Readings of a source whose sizes depend on labels that come later."""
