"""How much a source may ask for. docs/guide/assembler.md states these."""

NESTING = 256
"""How deep macros, repetitions and included files may nest."""
EXPANDED_LINES = 2_000_000
EXPANDED_CHARACTERS = 1 << 27
EXPANDED_WORK = 1 << 24
"""Characters of the assignments, directives and macro calls that expansions carry out."""
WORK_PER_STATEMENT = 16
LINE_LENGTH = 1 << 20
"""The most characters in a line that an expansion makes."""
OUTPUT_BYTES = 1 << 28
RESERVED_BYTES = 1 << 40
"""The largest size of a section that holds no data, such as .bss."""
ALIGNMENT = 1 << 24
SECTIONS = 30_000
ERRORS = 1000
PASSES = 12
"""The most passes over a source whose sizes depend on later labels."""
