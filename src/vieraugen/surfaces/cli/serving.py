"""The long-running commands: the web server and the worker."""

import logging
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli import shell
from vieraugen.surfaces.cli.shell import opened, tell
from vieraugen.texts import say

if TYPE_CHECKING:
    from vieraugen.core.context import Context

app = typer.Typer()
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


@app.command()
def serve(
    port: Port = shell.PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
) -> None:
    """Start the web pages and a worker, and print a link that logs in."""
    import socket

    import uvicorn

    from vieraugen.core.worker import working
    from vieraugen.errors import Refused
    from vieraugen.surfaces.cli.model_progress import warm_up
    from vieraugen.surfaces.web.app import create_app

    _log_to_terminal()
    _share_one_heap()
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise Refused("cli.port_taken", port=port, cause=error.strerror) from None
    # asyncio does this only for sockets of its own. Without it, an answer's body waits 40 ms for
    # the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, opened() as ctx, working(ctx):
        pages = create_app(ctx, shell.wiring.pages(ctx))
        tell(say("cli.open_this", link=_login_link(ctx, listener.getsockname()[1])))
        threading.Thread(target=warm_up, args=[ctx], daemon=True).start()
        # No access log: it would hold the login link.
        config = uvicorn.Config(
            pages, log_level="warning", access_log=False, timeout_graceful_shutdown=2
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


@app.command()
def login(
    port: Port = shell.PORT,
    token: Annotated[
        bool, typer.Option("--token", help="Print a value for VIERAUGEN_TOKEN instead.")
    ] = False,
) -> None:
    """Print a new link that logs in to a running server."""
    from vieraugen.core.team import api_tokens

    with opened() as ctx:
        if token:
            tell(api_tokens.create(ctx, api_tokens.Wish(name="login --token", days=365), None)[1])
        else:
            tell(_login_link(ctx, port))


@app.command()
def worker() -> None:
    """Run queued jobs, without the web pages."""
    from vieraugen.core.worker import working

    _log_to_terminal()
    with opened() as ctx, working(ctx), suppress(KeyboardInterrupt):
        tell(say("cli.worker_runs"))
        threading.Event().wait()


def _login_link(ctx: "Context", port: int) -> str:
    from vieraugen.core.actors import issue_token

    with ctx.store.write() as db:
        token = issue_token(db, ctx.actor, "link", ctx.now())
    return f"{shell.address(ctx, port)}/login?token={token}"


def _log_to_terminal() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("vieraugen").setLevel(logging.INFO)


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own, and what one has freed is of no use to the others."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        m_arena_max = -8  # from malloc.h
        ctypes.CDLL(None).mallopt(m_arena_max, 1)
