"""The HTTP server, which only this computer can reach."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from judgecal.core.errors import Mistake
from judgecal.web.app import make_app
from judgecal.web.session import Session

_HOST = "127.0.0.1"
_TOKEN_BYTES = 24


class _QuietHandler(WSGIRequestHandler):
    """Keeps no access log, which would bury the address and repeat its token."""

    def log(self, type: str, message: str, *args: Any) -> None:
        pass


class Server:
    """Serves one session, at an address that holds a new secret token."""

    def __init__(self, session: Session, who: str, port: int) -> None:
        token = secrets.token_urlsafe(_TOKEN_BYTES)
        self._session_lock = threading.Lock()
        app = make_app(session, token=token, who=who, lock=self._session_lock)
        with _listen(port) as listener:
            _, bound_port = listener.getsockname()
            self._server = make_server(
                host=_HOST,
                port=bound_port,
                app=app,
                threaded=True,
                request_handler=_QuietHandler,
                fd=listener.fileno(),
            )
        self.address = f"http://{_HOST}:{bound_port}/{token}/"

    def serve(self, *, browser: bool) -> None:
        """Answer requests until Ctrl-C. With `browser`, open the page too."""
        if browser:
            # In a thread, because some browsers do not return until they are closed.
            opener = threading.Thread(
                target=webbrowser.open, args=(self.address,), daemon=True
            )
            opener.start()
        self._server.serve_forever()

    def close(self) -> None:
        """Let a save that is under way finish, and let no other begin."""
        self._server.server_close()
        with suppress(KeyboardInterrupt):
            self._session_lock.acquire()


def _listen(port: int) -> socket.socket:
    """Bind a port, or any free one for 0.

    werkzeug could do it, but if the port is taken it exits with its own message.
    """
    try:
        return socket.create_server((_HOST, port))
    except OSError:
        raise Mistake(
            f"Port {port} is in use or not allowed. Choose another, or leave out"
            " --port to get a free one."
        ) from None
