"""`lcdesign.start_app`: listen on this computer alone, and leave nothing behind."""

import atexit
import socket
import threading
import webbrowser
from contextlib import ExitStack
from typing import Any, Self

from werkzeug.serving import WSGIRequestHandler, make_server

from lcdesign.app.guard import HOST, Guard
from lcdesign.app.jobs import Jobs
from lcdesign.app.workspace import Workspace
from lcdesign.errors import InputError

USUAL_PORT = 8765


class _Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True
    timeout = 120

    def log(self, *_: Any) -> None:
        """Every address holds the token."""


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port), backlog=128)
    except OSError:
        return socket.create_server((HOST, 0), backlog=128)


class App:
    """It runs on threads of its own until it is closed, or Python ends."""

    def __init__(self, port: int) -> None:
        with ExitStack() as stack:
            listener = stack.enter_context(_listening(port))
            self.port: int = listener.getsockname()[1]
            workspace = Workspace()
            stack.callback(workspace.delete)
            jobs = Jobs(workspace)
            stack.callback(jobs.close)

            from lcdesign.app.routes import site  # by now a worker is starting, on another core

            self.guard = Guard(site(workspace, jobs), self.port)
            server = make_server(HOST, self.port, self.guard, True, request_handler=_Handler, fd=listener.fileno())
            threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
            stack.callback(server.shutdown)
            self.close = stack.pop_all().close
        self.address, self.folder = self.guard.address, workspace.root
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"lcdesign app at {self.address}"


def start_app(port: int | None = None, browser: bool = True) -> App:
    """Start the app, and return at once. The result has its `address`, and `close()`, which deletes the uploads.

    Args:
        port: Listen here if it is free, and otherwise on any that is; 8765 by default.
        browser: Open it in the browser.

    Example:
        >>> with lcdesign.start_app(browser=False) as app:
        ...     app.address.startswith("http://127.0.0.1:")
        True
    """
    if port is not None and not 0 <= port < 2**16:
        raise InputError("`port` must be from 0 to 65535")
    app = App(USUAL_PORT if port is None else port)
    if browser:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=(app.guard.invitation(),), daemon=True).start()
    return app
