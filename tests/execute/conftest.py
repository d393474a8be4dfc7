from tests.execute.cross_check import exits  # noqa: F401
