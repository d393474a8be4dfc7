// The scalar unit: arithmetic, control flow and scalar memory.
