import time
from typing import Annotated

import typer

import lcdesign
from lcdesign.cli import options
from lcdesign.cli.messages import say

EXAMPLE = options.example("app")


def run(
    port: Annotated[int | None, typer.Option(help="Listen here if it is free; 8765 by default.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Draw molecules, screen lists, mix colours and read textures in your browser. Nothing leaves this computer."""
    with lcdesign.start_app(port, browser=not no_browser) as app:
        print(app.address, flush=True)
        if port and app.port != port:
            say(f"Port {port} is not free, so this is {app.port}.")
        say("The app is at that address, which is its key: keep it to yourself. Ctrl-C stops it, and deletes uploads.")
        while True:
            time.sleep(3600)
