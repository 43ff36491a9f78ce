"""Runs the configuration that docs/deployment.md gives."""

import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme

from tests.support.browser import app_for, login_path, serving
from tests.support.ports import free_port
from tests.support.waiting import until
from vieraugen import Office

PAGE = (Path(__file__).parents[3] / "docs" / "deployment.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder, port, upstream):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        pytest.skip("nginx is not installed")
    certificate = trustme.CA().issue_cert("office.localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    [server] = blocks("nginx")
    server = server.replace("/etc/ssl/vieraugen", str(folder))
    server = server.replace("443", f"127.0.0.1:{port}", 1).replace(
        "http://127.0.0.1:8440", upstream
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {scratch} {server} }}"
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            until(lambda: listens(port) or process.poll())
            yield
        finally:
            process.terminate()


def test_login_upload_and_streaming_work_behind_nginx(chromium, home, model, tmp_path):
    port = free_port()
    address = f"https://office.localhost:{port}"  # browsers resolve *.localhost to loopback
    large = tmp_path / "contacts.csv"
    large.write_text(
        "Name;Ort\nKranich KG;Bonn\n" + f"{' ' * 999}\n" * 1200
    )  # nginx takes 1 MB by default
    model.will_say({"tools": ["chat"]}, "Hello through the proxy.")
    with (
        Office.open(model=model, public_url=address) as office,
        serving(app_for(office.ctx)) as upstream,
        nginx(tmp_path, port, upstream),
        chromium.new_context(base_url=address, ignore_https_errors=True) as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        page.goto(login_path(office.ctx))
        cookies = browser.cookies()
        assert all(cookie["secure"] for cookie in cookies)
        # The page's script sets `work`, which only names a progress bar.
        assert [cookie["httpOnly"] for cookie in cookies if cookie["name"] != "work"] == [True]

        page.goto("/contacts/import")
        page.set_input_files("input[type=file]", large)
        with page.expect_navigation():
            page.click("main button.primary")
        assert [contact.name for contact in office.contacts.list()] == ["Kranich KG"]

        page.goto("/chat")
        page.fill("#composer textarea", "Hello")
        with page.expect_response("**/events") as stream:
            page.click("#composer button")
        assert stream.value.headers["content-type"].startswith("text/event-stream")
        page.get_by_text("Hello through the proxy.").wait_for()


def test_the_units_are_valid(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    for unit in blocks("ini"):
        name = Path(unit.partition("\n")[0]).name
        (tmp_path / name).write_text(unit.replace("/opt/vieraugen/bin/vieraugen", sys.executable))
    units = sorted(tmp_path.glob("vieraugen*"))
    checked = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert (len(units), checked.returncode) == (3, 0)
    assert "vieraugen" not in checked.stderr
