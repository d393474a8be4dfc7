from tests.execute.cross_check import both_back_ends  # noqa: F401
