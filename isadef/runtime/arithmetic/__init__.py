"""The types and intrinsics of the semantics language, on plain integers and on arrays."""
