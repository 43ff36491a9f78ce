from tests.support.books import firm  # noqa: F401
