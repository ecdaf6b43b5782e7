"""`judgecal review`: serve the page on this computer until Ctrl-C."""

import getpass
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from judgecal.core.errors import Mistake
from judgecal.core.paths import shown
from judgecal.core.text import count, listing
from judgecal.web.app import make_app
from judgecal.web.session import Session

_HOST = "127.0.0.1"


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """An access log would bury the address, and repeat its token."""


def login_name() -> str:
    try:
        return getpass.getuser()
    except (
        OSError,
        KeyError,
        ImportError,
    ):  # an account without a name, as in a container
        return "reviewer"


class Server:
    def __init__(self, desk: Session, who: str, port: int) -> None:
        token, self._turn = secrets.token_urlsafe(24), threading.Lock()
        # Bound here because werkzeug, given a port that is taken, ends the program with its own message.
        try:
            listener = socket.create_server((_HOST, port))
        except OSError:
            raise Mistake(
                f"Port {port} is in use or not allowed. Choose another, or leave out"
                " --port to get a free one."
            ) from None
        with listener:
            port = listener.getsockname()[1]
            app = make_app(desk, token, who, self._turn)
            self._server = make_server(
                _HOST,
                port,
                app,
                threaded=True,
                request_handler=_Quiet,
                fd=listener.fileno(),
            )
        self.address = f"http://{_HOST}:{port}/{token}/"

    def serve(self, *, browser: bool) -> None:
        if browser:  # some browsers do not return until they are closed
            threading.Thread(
                target=webbrowser.open, args=(self.address,), daemon=True
            ).start()
        self._server.serve_forever()

    def close(self) -> None:
        """Let a save that is under way finish, and let no other begin."""
        self._server.server_close()
        with suppress(KeyboardInterrupt):
            self._turn.acquire()


def farewell(desk: Session) -> str:
    saved = desk.saved
    parts = [
        count(n, noun)
        for n, noun in (
            (saved["label"], "label"),
            (saved["sort"], "sorted disagreement"),
            (saved["undo label"] + saved["undo sort"], "undo"),
        )
        if n
    ]
    what = (
        f"Saved {listing(parts)} to {shown(desk.journal.path)}."
        if parts
        else "Nothing new was saved."
    )
    return f"{what} Next: judgecal run {desk.spec_name}"
