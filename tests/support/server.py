"""A scripted OpenAI-compatible server, over real HTTP on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ENDLESS = 100_000_000  # bytes, after which even an endless reply ends


@dataclass
class Reply:
    """An answer in full. By default it is a chat completion that holds `content`."""

    content: str | dict | list | None = ""  # a dict is dumped as JSON
    finish_reason: str | None = "stop"
    usage: dict | bool = True  # True: four characters a token; False: left out
    message: dict = field(default_factory=dict)  # more fields, such as `refusal`
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: str | bytes | dict | list | None = None  # sent in place of a completion
    delay: float = 0.0  # seconds, cut short when the server stops
    drop: bool = False  # close the connection and send nothing
    endless: bool = False  # go on writing after the body, until the client hangs up


def error(status, message="scripted fault", code=None, param=None, **headers):
    """An error in OpenAI's form. `retry_after=0` sets the header Retry-After."""
    return Reply(
        status=status,
        body={"error": {"message": message, "type": "error", "code": code, "param": param}},
        headers={name.replace("_", "-"): str(value) for name, value in headers.items()},
    )


def in_turn(*answers):
    """An `answer` that gives these one after another, and then the last for ever."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


def thinking(answer, tokens, usage=True):
    """An `answer` that first spends tokens on hidden thoughts, and obeys the reply limit.

    Its `billed` lists the prompt and completion tokens of each reply, reported or not.
    """

    def script(request):
        content = answer(request) if callable(answer) else answer
        limit = request.get("max_tokens") or request["max_completion_tokens"]
        need = tokens + len(str(content)) // 4 + 1
        counts = {"prompt_tokens": len(prompt_of(request)) // 4 + 1}
        counts["completion_tokens"] = min(need, limit)
        script.billed.append(tuple(counts.values()))
        ending = (content, "stop") if need <= limit else ("", "length")
        return Reply(*ending, usage=usage and counts)

    script.billed = []
    return script


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


class Server:
    """`with Server(answer) as server`, where `answer(request)` gives a str, dict or `Reply`."""

    def __init__(self, answer):
        self.answer = answer
        self.requests = []  # bodies, in order
        self.headers = []  # of each request, with names in lower case
        self.paths = []
        self.prompt_tokens = self.completion_tokens = 0  # as reported
        self.padding = 0  # bytes that endless replies got rid of
        self._errors = []
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def __enter__(self):
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self._thread = threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._http.shutdown()
        self._http.server_close()
        self._thread.join()
        if self._errors:
            raise self._errors[0]

    def _reply(self, request, headers, path):
        with self._lock:
            self.requests.append(request)
            self.headers.append({name.lower(): value for name, value in headers.items()})
            self.paths.append(path)
        try:
            reply = self.answer(request)
        except Exception as fault:  # the test's own, so it is raised in the test
            self._errors.append(fault)
            return error(418, f"the script failed: {fault!r}")
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _completion(self, request, reply):
        content = json.dumps(reply.content) if isinstance(reply.content, dict) else reply.content
        usage = reply.usage
        if usage is True:
            usage = {
                "prompt_tokens": len(prompt_of(request)) // 4 + 1,
                "completion_tokens": len(content or "") // 4 + 1,
            }
        message = {"role": "assistant", "content": content, **reply.message}
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
        body = {"id": "1", "object": "chat.completion", "created": 0, "choices": [choice]}
        if usage:
            with self._lock:
                self.prompt_tokens += usage.get("prompt_tokens", 0)
                self.completion_tokens += usage.get("completion_tokens", 0)
        return body | {"model": request.get("model")} | ({"usage": usage} if usage else {})


class _Http(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """A client may hang up, or be killed, at any time."""


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        script = self.server.script
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = script._reply(request, self.headers, self.path)
        if script._stopped.wait(reply.delay) or reply.drop:
            return
        body = script._completion(request, reply) if reply.body is None else reply.body
        if not isinstance(body, str | bytes):
            body = json.dumps(body)
        data = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (headers | reply.headers).items():
            if not (reply.endless and name == "Content-Length"):
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
        while reply.endless and script.padding < _ENDLESS:
            script.padding += self.wfile.write(b"x" * 2**16)

    def log_message(self, *_):
        pass
