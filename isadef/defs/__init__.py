"""The descriptions that ship with isadef."""
