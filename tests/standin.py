"""A scripted stand-in for both APIs, on loopback. No reply here comes from a model."""

import json
import re
import socket
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DROP = object()  # reset the connection without an answer


@dataclass
class Http:
    """An answer given as it is."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        """All the words sent, system prompt first."""
        parts = [
            self.body.get("system", ""),
            *(message["content"] for message in self.body["messages"]),
        ]
        return "\n".join(
            p if isinstance(p, str) else "".join(b["text"] for b in p)
            for p in parts
            if p
        )

    @property
    def trial(self):
        return int(self.headers["x-judgecal-key"].rpartition("-")[2])


def error(status, message, kind="api_error", headers=None, **more):
    return Http(
        status,
        {"type": "error", "error": {"type": kind, "message": message, **more}},
        headers or {},
    )


def message(text, model="scripted", stop_reason="end_turn", output_tokens=20, **more):
    content = [{"type": "text", "text": text}] if text else []
    usage = {"input_tokens": 100, "output_tokens": output_tokens}
    reply = {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": model,
    }
    return (
        reply | {"content": content, "stop_reason": stop_reason, "usage": usage} | more
    )


def verdict(label, explanation="Scripted."):
    return json.dumps({"explanation": explanation, "verdict": label})


def as_told(request):
    """Gives the label of the last `[say:LABEL]` in the prompt."""
    return verdict(re.findall(r"\[say:([^\]]*)\]", request.prompt)[-1])


class StandIn(ThreadingHTTPServer):
    """A server that answers as its `script` says.

    That takes a Request and returns a reply's text, a whole message, an Http, or DROP.
    """

    daemon_threads = True
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = as_told
        self.model = "scripted"  # the name that replies carry
        self.requests = []
        self.batches = {}
        self.batches_end = True
        self.in_flight = self.peak = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that was killed is no error."""

    def answer(self, request):
        with self.lock:
            self.requests.append(request)
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
        try:
            answer = self.script(request)
        finally:
            with self.lock:
                self.in_flight -= 1
        if isinstance(answer, str) and request.path.endswith("/chat/completions"):
            choice = {
                "message": {"role": "assistant", "content": answer},
                "finish_reason": "stop",
            }
            usage = {"prompt_tokens": 100, "completion_tokens": 20}
            return Http(200, {"model": self.model, "choices": [choice], "usage": usage})
        answer = message(answer, self.model) if isinstance(answer, str) else answer
        return Http(200, answer) if isinstance(answer, dict) else answer

    def create_batch(self, request):
        """Answer a batch, with its results in reverse.

        A scripted error is an errored entry, and DROP an expired one.
        """
        results = []
        for entry in request.body["requests"]:
            answer = self.answer(
                Request(
                    "/v1/messages",
                    {"x-judgecal-key": entry["custom_id"]},
                    entry["params"],
                )
            )
            if answer is DROP:
                result = {"type": "expired"}
            elif answer.status == 200:
                result = {"type": "succeeded", "message": answer.body}
            else:
                result = {"type": "errored", "error": answer.body}
            results.insert(0, {"custom_id": entry["custom_id"], "result": result})
        name = f"msgbatch_{len(self.batches)}"
        self.batches[name] = results
        return Http(200, self._batch(name))

    def _batch(self, name):
        return {
            "id": name,
            "processing_status": "ended" if self.batches_end else "in_progress",
            "request_counts": {"processing": len(self.batches[name])},
        }

    def look_up(self, path):
        name, _, results = (
            path.removeprefix("/v1/messages/batches").lstrip("/").partition("/")
        )
        if name.startswith("?"):
            return Http(
                200, {"data": [self._batch(name) for name in reversed(self.batches)]}
            )
        if name not in self.batches:
            return error(404, "Not found", "not_found_error")
        return Http(
            200,
            "\n".join(map(json.dumps, self.batches[name]))
            if results
            else self._batch(name),
        )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(self.server.look_up(self.path))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(
            self.path,
            {name.lower(): value for name, value in self.headers.items()},
            body,
        )
        self._send(
            (
                self.server.create_batch
                if self.path.endswith("/batches")
                else self.server.answer
            )(request)
        )

    def _send(self, answer):
        if answer is DROP:
            self.connection.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
            self.close_connection = True
            return
        content = (
            answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
        ).encode()
        self.send_response(answer.status)
        for name, value in (
            {"content-type": "application/json"} | answer.headers
        ).items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
