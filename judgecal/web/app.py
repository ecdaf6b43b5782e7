"""The web application: who may come in, and what each address does."""

import hmac
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from judgecal.core.errors import Mistake
from judgecal.core.paths import shown
from judgecal.core.text import encodable
from judgecal.web import views
from judgecal.web.session import LONGEST_NAME, LONGEST_NOTE, PageRequest, Session

LARGEST_REQUEST = 64_000  # bytes

_STATIC = Path(__file__).parent / "static"
_FILES = {
    "": (_STATIC / "page.html", "text/html"),
    "page.js": (_STATIC / "page.js", "text/javascript"),
    "page.css": (_STATIC / "page.css", "text/css"),
    "look.css": (
        Path(__file__).parent.parent / "report" / "templates" / "look.css",
        "text/css",
    ),
}
_HEADERS = {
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
_WAY_IN = (
    "Copy the whole address that 'judgecal review' printed into the browser's address"
    " bar."
)


def _text(message: str, status: int) -> Response:
    return Response(encodable(message), status, mimetype="text/plain")


def _json(view: views.View) -> Response:
    return Response(msgspec.json.encode(view), mimetype="application/json")


def _refusal(token: str) -> str | None:
    host = request.headers.get("Host", "")
    if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
        return "This page is served only under this computer's own address."
    site, origin = (
        request.headers.get("Sec-Fetch-Site", "none"),
        request.headers.get("Origin"),
    )
    if site not in ("none", "same-origin") or origin not in (None, f"http://{host}"):
        return "This page cannot be used from another site."
    given = request.path.removeprefix("/").partition("/")[0]
    if not hmac.compare_digest(encodable(given).encode(), token.encode()):
        return (
            "This address is incomplete, or belongs to an earlier review: each start"
            " has a new one."
        )
    return None


def make_app(desk: Session, token: str, who: str, turn: threading.Lock) -> Flask:
    """`turn` is held while a request has the desk."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    file = encodable(shown(desk.journal.path))
    deeds: dict[str, Callable[[PageRequest], views.View]] = {
        "open": desk.open,
        "save": desk.save,
        "undo": desk.undo,
        "skip": desk.skip,
    }

    @app.before_request
    def guard() -> Response | None:
        return (
            _text(f"{refusal} {_WAY_IN}", 403) if (refusal := _refusal(token)) else None
        )

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        return _text(f"{error.name}. {error.description}", error.code or 500)

    @app.get(f"/{token}/")
    @app.get(f"/{token}/<name>")
    def page(name: str = "") -> Response:
        path, kind = _FILES.get(name) or abort(404, _WAY_IN)
        return Response(path.read_bytes(), mimetype=kind)

    @app.get(f"/{token}/about")
    def about() -> Response:
        return _json(
            {
                "title": encodable(desk.spec.title),
                "rubrics": list(map(views.rubric, desk.spec.criteria)),
                "holdout": desk.spec.has_holdout,
                "who": who,
                "file": file,
                "run": f"judgecal run {desk.spec_name}",
                "longest": {"who": LONGEST_NAME, "note": LONGEST_NOTE},
            }
        )

    @app.post(f"/{token}/<name>")
    def act(name: str) -> Response:
        deed = deeds.get(name) or abort(404, _WAY_IN)
        if request.mimetype != "application/json":
            abort(415, "Send JSON.")
        try:
            ask = msgspec.json.decode(request.get_data(), type=PageRequest)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            abort(400, f"{error}. Reload this page.")
        try:
            with turn:
                return _json(deed(ask))
        except Mistake as mistake:
            return _text(str(mistake), 409)
        except OSError as error:
            advice = (
                "Close it if a spreadsheet has it open, and check that the disk is not"
                " full."
            )
            return _text(
                f"{shown(Path(error.filename or file))}: {error.strerror}. {advice}",
                503,
            )

    return app
