"""What the verifier needs to know of AMDGPU's kernels and indirect jumps."""
