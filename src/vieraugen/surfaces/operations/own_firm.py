"""From the demo, serves a new and empty home beside it, until the demo's server ends."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

from vieraugen.core import actors
from vieraugen.core.context import Context
from vieraugen.core.preferences import HomeMarks
from vieraugen.errors import Refused
from vieraugen.settings import default_home

_OF_THE_DEMO = ("VIERAUGEN_DATABASE_URL", "VIERAUGEN_TOKEN")
_guard = threading.Lock()
_started: "list[tuple[subprocess.Popen[str], str]]" = []


@dataclass(frozen=True)
class OwnFirm:
    """`link` logs in, while the server that was started from here runs."""

    home: Path
    command: str
    exists: bool
    may_start: bool
    link: str | None


def state(ctx: Context) -> OwnFirm:
    home = default_home()
    if home == ctx.settings.home:
        home = home.with_name(f"{home.name}-firm")
    with ctx.store.read() as db:
        owner, is_demo = actors.owner(db), HomeMarks.load(db).demo
    at_this_machine = owner is not None and owner.id == ctx.actor.id and not ctx.settings.public_url
    # A login to the demo must never become a login to a firm that has records already.
    exists = home.exists() and any(home.iterdir())
    running = (link for server, link in _started if server.poll() is None)
    return OwnFirm(
        home,
        command_for(home),
        exists,
        may_start=is_demo and at_this_machine and not exists,
        link=next(running, None) if at_this_machine else None,
    )


def command_for(home: Path) -> str:
    named = "" if home == default_home() else f"VIERAUGEN_HOME={shlex.quote(str(home))} "
    program = Path(sys.executable).with_name("vieraugen")
    return f"{named}{shlex.quote(str(program))} serve"


def start(ctx: Context) -> None:
    """Returns when the new server is listening."""
    with _guard:
        firm = state(ctx)
        if firm.link:
            return
        if not firm.may_start:
            raise Refused("guide.start_by_command", command=firm.command)
        inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_DEMO}
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "vieraugen", "serve", "--port", "0"],
            env=inherited | {"VIERAUGEN_HOME": str(firm.home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert server.stdout
        links = (re.search(r"http://\S+/login\S+", line) for line in server.stdout)
        link = next(filter(None, links), None)
        if link is None:
            server.wait()
            raise Refused("guide.start_failed", command=firm.command)
        _started.append((server, link[0]))
        # What it says from now on goes to the terminal, so that the pipe never fills.
        threading.Thread(
            target=shutil.copyfileobj, args=[server.stdout, sys.stdout, 1], daemon=True
        ).start()


def stop() -> None:
    while _started:
        server, _ = _started.pop()
        server.terminate()
        server.wait()
