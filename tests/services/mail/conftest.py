import shutil
import ssl
import threading
from contextlib import ExitStack

import pytest
import trustme

from tests.services.mail.dovecot import running
from tests.services.mail.microsoft import Microsoft
from tests.services.mail.smtp_server import USER, SmtpServer


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def tls(authority, office, tmp_path):
    """A server's side of TLS, with a certificate that the office trusts."""
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    office.configure("mail", {"ca_file": str(tmp_path / "ca.pem")})
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
def start_smtp(tls, office):
    with ExitStack() as stack:

        def start(security):
            server = SmtpServer(security, tls)
            server.controller.start()
            stack.callback(server.controller.stop)
            office.configure("mail", server.settings)
            return server

        yield start


@pytest.fixture
def smtp(start_smtp):
    return start_smtp("starttls")


@pytest.fixture
def microsoft(tls):
    with Microsoft(tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def dovecot(authority):
    program = shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin")
    if not program:
        pytest.skip("Dovecot is not installed (dovecot-imapd)")
    with running(program, authority.issue_cert("127.0.0.1"), [USER]) as server:
        yield server


@pytest.fixture
def imap(dovecot, tls, office):
    """A mail program's connection to the empty account that the office is set to read."""
    office.configure("mail", dovecot.settings(USER))
    with dovecot.client(USER) as client:
        for folder in ("Gesendet", "INBOX"):
            client.select_folder(folder)
            client.delete_messages(client.search())
            client.close_folder()
        yield client
