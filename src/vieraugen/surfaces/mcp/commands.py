"""`vieraugen mcp`."""

from contextlib import suppress

import typer

from vieraugen.surfaces.cli.shell import opened

app = typer.Typer()


@app.command()
def mcp() -> None:
    """Serve MCP on standard input and output. The client can read and propose, never approve."""
    import asyncio

    from vieraugen.surfaces.mcp.transports import over_stdio

    with opened() as ctx, suppress(KeyboardInterrupt):
        asyncio.run(over_stdio(ctx))
