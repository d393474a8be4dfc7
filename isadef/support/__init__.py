"""What any program needs: diagnostics, and reading and writing files."""
