"""A real Dovecot 2.3 on loopback, with a personal and a shared namespace."""

import getpass
import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from imapclient import IMAPClient

from tests.services.mail.smtp_server import PASSWORD, TOKEN
from tests.support.ports import free_port

CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:~/mail
passdb {{
  driver = static
  mechanisms = xoauth2
  args = password={token}
}}
passdb {{
  driver = passwd-file
  args = {folder}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/homes/%u
}}
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Gesendet {{
    special_use = \\Sent
    auto = create
  }}
}}
namespace team {{
  type = public
  separator = /
  prefix = Team/
  location = maildir:{folder}/homes/team
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot:
    def __init__(self, folder):
        self.folder, self.port, self.tls_port = folder, free_port(), free_port()

    def settings(self, user):
        return {
            "imap_host": "127.0.0.1",
            "imap_port": self.tls_port,
            "username": user,
            "password": PASSWORD,
        }

    def client(self, user):
        client = IMAPClient("127.0.0.1", self.port, ssl=False, timeout=30)
        client.plain_login(user, PASSWORD)
        return client

    def wait(self):
        for _ in range(300):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        raise AssertionError("Dovecot did not start")


@contextmanager
def running(program, certificate, users):
    import grp
    import pwd

    # Dovecot handles no mail as root, and its sockets need a short path that its user can reach.
    account = pwd.getpwnam("nobody" if os.geteuid() == 0 else getpass.getuser())
    with tempfile.TemporaryDirectory() as name:
        server = Dovecot(folder := Path(name))
        folder.chmod(0o755)
        (folder / "homes").mkdir()
        os.chown(folder / "homes", account.pw_uid, account.pw_gid)
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        (folder / "users").write_text("".join(f"{u}:{{PLAIN}}{PASSWORD}\n" for u in users), "utf-8")
        configuration = CONFIGURATION.format(
            **vars(server),
            user=account.pw_name,
            group=grp.getgrgid(account.pw_gid).gr_name,
            token=TOKEN,
        )
        (folder / "dovecot.conf").write_text(configuration)
        with subprocess.Popen([program, "-F", "-c", folder / "dovecot.conf"]) as process:
            try:
                server.wait()
                yield server
            finally:
                process.terminate()
