"""The long-running commands: the web server and the worker."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from vieraugen.surfaces.cli import heap, shell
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

    from vieraugen.errors import Refused
    from vieraugen.surfaces.web.app import create_app

    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        raise Refused("cli.port_taken", port=port, cause=error.strerror) from None
    # asyncio does this only for sockets of its own. Without it, an answer's body waits 40 ms for
    # the client to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, _at_work() as ctx:
        pages = create_app(ctx, shell.wiring.pages(ctx))
        tell(say("cli.open_this", link=_login_link(ctx, listener.getsockname()[1])))
        threading.Thread(target=_warm_up, args=[ctx], daemon=True).start()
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
    with _at_work(), suppress(KeyboardInterrupt):
        tell(say("cli.worker_runs"))
        threading.Event().wait()


@contextmanager
def _at_work() -> "Iterator[Context]":
    from vieraugen.core.worker import working

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("vieraugen").setLevel(logging.INFO)
    heap.share_among_threads()
    with opened() as ctx:
        _ = ctx.registry.desks  # A desk that cannot be loaded stops the start, not a later job.
        with working(ctx):
            yield ctx


def _warm_up(ctx: "Context") -> None:
    from vieraugen.surfaces.cli.model_progress import warm_up

    warm_up(ctx)
    heap.settle()


def _login_link(ctx: "Context", port: int) -> str:
    from vieraugen.core.actors import issue_token

    with ctx.store.write() as db:
        token = issue_token(db, ctx.actor, "link", ctx.now())
    return f"{shell.address(ctx, port)}/login?token={token}"
