"""Instruction bodies, checked and lowered to a typed IR."""
