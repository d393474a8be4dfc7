"""The profiler: exact counts of what a launch did."""
