"""Machines, memory and the wave scheduler."""
