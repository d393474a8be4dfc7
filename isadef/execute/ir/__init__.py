"""The executor's intermediate representation: a dataflow graph for each basic block."""
