from tests.services.mail.conftest import authority, smtp, start_smtp, tls  # noqa: F401
