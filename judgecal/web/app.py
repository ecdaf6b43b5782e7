"""The web application: who may come in, and what each address does."""

import hmac
import threading
from pathlib import Path

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from judgecal.core.errors import Mistake
from judgecal.core.paths import display_path
from judgecal.core.text import encodable
from judgecal.web.about import about_view
from judgecal.web.page_requests import PageRequest
from judgecal.web.session import Session

LARGEST_REQUEST = 64_000  # bytes

_STATIC = Path(__file__).parent / "static"
_REPORT_TEMPLATES = Path(__file__).parent.parent / "report" / "templates"
_FILES = {
    "": _STATIC / "page.html",
    "page.css": _STATIC / "page.css",
    "look.css": _REPORT_TEMPLATES / "look.css",
    **{script.name: script for script in _STATIC.glob("*.js")},
}
_MIME_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
        " img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ADDRESS_HINT = (
    "Copy the whole address that 'judgecal review' printed into the browser's address"
    " bar."
)


def make_app(session: Session, token: str, who: str, lock: threading.Lock) -> Flask:
    """Make the application, whose addresses all start with `token`.

    `who` is the name that the page starts with. `lock` is held while a request uses
    the session.
    """
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    app.after_request(_add_security_headers)
    app.register_error_handler(HTTPException, _explain_http_error)

    about = about_view(session, who)
    handlers = {
        "open": session.open,
        "save": session.save,
        "undo": session.undo,
        "skip": session.skip,
    }

    @app.before_request
    def check_access() -> Response | None:
        if reason := _reason_to_refuse(token):
            return _text_response(f"{reason} {_ADDRESS_HINT}", status=403)
        return None

    @app.get(f"/{token}/")
    @app.get(f"/{token}/<name>")
    def get_file(name: str = "") -> Response:
        if name not in _FILES:
            abort(404, _ADDRESS_HINT)
        path = _FILES[name]
        return Response(path.read_bytes(), mimetype=_MIME_TYPES[path.suffix])

    @app.get(f"/{token}/about")
    def get_about() -> Response:
        return _json_response(about)

    @app.post(f"/{token}/<name>")
    def post_request(name: str) -> Response:
        if name not in handlers:
            abort(404, _ADDRESS_HINT)
        page_request = _read_page_request()
        try:
            with lock:
                view = handlers[name](page_request)
        except Mistake as mistake:
            return _text_response(str(mistake), status=409)
        except OSError as error:
            return _explain_file_error(error, review_file=about.file)
        return _json_response(view)

    return app


def _reason_to_refuse(token: str) -> str | None:
    """Why the current request may not come in, if it may not."""
    host = request.headers.get("Host", "")
    host_name, _, _ = host.partition(":")
    if host_name not in ("127.0.0.1", "localhost"):
        return "This page is served only under this computer's own address."

    site = request.headers.get("Sec-Fetch-Site", "none")
    origin = request.headers.get("Origin")
    if site not in ("none", "same-origin") or origin not in (None, f"http://{host}"):
        return "This page cannot be used from another site."

    given_token, _, _ = request.path.removeprefix("/").partition("/")
    if not hmac.compare_digest(encodable(given_token).encode(), token.encode()):
        return (
            "This address is incomplete, or belongs to an earlier review: each start"
            " has a new one."
        )
    return None


def _read_page_request() -> PageRequest:
    if request.mimetype != "application/json":
        abort(415, "Send JSON.")
    try:
        return msgspec.json.decode(request.get_data(), type=PageRequest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        abort(400, f"{error}. Reload this page.")


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_SECURITY_HEADERS)
    return response


def _explain_http_error(error: HTTPException) -> Response:
    message = f"{error.name}. {error.description}"
    return _text_response(message, status=error.code or 500)


def _explain_file_error(error: OSError, review_file: str) -> Response:
    path = Path(error.filename or review_file)
    message = (
        f"{display_path(path)}: {error.strerror}. Close it if a spreadsheet has it"
        " open, and check that the disk is not full."
    )
    return _text_response(message, status=503)


def _text_response(message: str, status: int) -> Response:
    return Response(encodable(message), status, mimetype="text/plain")


def _json_response(view: msgspec.Struct) -> Response:
    return Response(msgspec.json.encode(view), mimetype="application/json")
