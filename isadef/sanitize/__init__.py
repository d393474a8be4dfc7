"""Finds races, missing waits and uninitialised values as a kernel runs."""
