"""Who may talk to the app, and what its pages may do.

The token is the first part of every path. A cookie would also be sent to any other server on this computer.
"""

import secrets
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug.utils import redirect
from werkzeug.wrappers import Response

HOST = "127.0.0.1"
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
]


class Guard:
    def __init__(self, site: WSGIApplication, port: int) -> None:
        self._site, self._token, self._invitations = site, secrets.token_urlsafe(24), set[str]()
        self._hosts = [name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")]
        self.address = f"http://{HOST}:{port}/{self._token}/"

    def invitation(self) -> str:
        """An address that works once. Other users of a computer can read what a browser was started with."""
        self._invitations.add(ticket := secrets.token_urlsafe(24))
        return self.address.replace(self._token, ticket)

    def __call__(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def start_safely(status: str, headers: list[tuple[str, str]], *fault: Any) -> Any:
            return start(status, [one for one in headers if one[0] != "Cache-Control"] + _HEADERS, *fault)

        return self._answerer(request)(request, start_safely)

    def _answerer(self, request: WSGIEnvironment) -> WSGIApplication:
        host = request.get("HTTP_HOST")
        if host not in self._hosts or request.get("HTTP_ORIGIN") not in (None, f"http://{host}"):
            return Response("lcdesign answers only its own pages, at 127.0.0.1.", 403)
        key = shift_path_info(request) or ""
        if secrets.compare_digest(key.encode(), self._token.encode()):
            return self._site
        if key in self._invitations:
            self._invitations.discard(key)
            return redirect(self.address)
        return Response("Open the whole address that lcdesign app printed. Each start has a new one.", 403)
