"""AMDGPU's code objects: ELF conventions, bundles and relocations."""
