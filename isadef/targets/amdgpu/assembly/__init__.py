"""AMDGPU's assembler directives."""
