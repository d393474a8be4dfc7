"""How far a description may grow. Each is well above what LLVM's largest back ends need."""

INCLUDE_DEPTH = 100
INCLUDES = 10_000
CHARACTERS = 64 << 20
NESTING = 1_000
BITS_WIDTH = 1 << 16
ELEMENTS = 1 << 20
STRING_LENGTH = 1 << 24
VALUE_SIZE = 1 << 22
RECORDS = 500_000
EXPANSIONS = 2_000_000
STEPS = 1 << 22
PYTHON_FRAMES = 30_000
