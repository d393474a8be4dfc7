"""From a description to a generated package. Using a target imports none of it."""
