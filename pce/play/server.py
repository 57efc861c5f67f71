"""The web server. It knows of seats and their links, and nothing of the game."""

import asyncio
import errno
import socket
from collections.abc import Awaitable, Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from pce.envs.errors import InputError
from pce.play.stages import Input
from pce.play.visit import Visit
from pce.viewer.page import page
from pce.viewer.replay import read_replay

try:
    import uvicorn
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.exceptions import HTTPException
    from starlette.requests import ClientDisconnect, Request
    from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
    from starlette.routing import BaseRoute, Mount, Route
    from starlette.staticfiles import StaticFiles
except ModuleNotFoundError as error:
    raise InputError(
        f"playing in a browser needs {error.name}. Install pce with the extra `play`: "
        'in a clone, that is `pip install ".[play]"`.'
    ) from None

USUAL_PORT = 8642
MOST_BYTES = 128 * 2**10  # of a request's body
MOST_CONNECTIONS = 1000
WEB = Path(__file__).with_name("web")

_PATIENCE = 0.3  # seconds for which an answer waits for the partner, before it says "thinking"
_OWN_FILES = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'"
_ONE_FILE = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
)
_HEADERS = [
    ("Cache-Control", "no-cache, private"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "DENY"),
]

Seats = Mapping[str, tuple[Visit, int]]  # by the token in the seat's link
Handler = Callable[[Request], Awaitable[Response]]
Body = TypeVar("Body", bound=BaseModel)


def page_file(name: str) -> Response:
    return FileResponse(WEB / name, headers={"Content-Security-Policy": _OWN_FILES})


def nowhere() -> HTTPException:
    return HTTPException(404, "This link leads nowhere. Check that you have all of it.")


async def body_of(request: Request, model: type[Body]) -> Body:
    """What one of our own pages has posted."""
    headers = request.headers
    origin = urlsplit(headers["origin"]).netloc if "origin" in headers else headers.get("host")
    # A proxy may change the host, so the browser's own verdict comes first.
    usual = "same-origin" if origin == headers.get("host") else "cross-site"
    if headers.get("sec-fetch-site", usual) != "same-origin":
        raise HTTPException(403, "A page of another site cannot act here.")
    if headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise HTTPException(415, "Send JSON, as application/json.")
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > MOST_BYTES:
                raise HTTPException(413, f"A request holds at most {MOST_BYTES >> 10} kB.")
        return model.model_validate_json(body)
    except ClientDisconnect:
        raise HTTPException(400, "The request was cut short.") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:100] or "request"
        raise HTTPException(400, f"{where}: {first['msg']}.") from None


def application(seats: Seats, folder: Path, more: Sequence[BaseRoute] = ()) -> Starlette:
    """`folder` is where the paths of the rounds' traces start from."""

    def seat_of(request: Request) -> tuple[Visit, int]:
        if found := seats.get(request.path_params["token"]):
            return found
        raise nowhere()

    async def seat_page(request: Request) -> Response:
        seat_of(request)
        return page_file("seat.html")

    async def screen(request: Request) -> Response:
        visit, seat = seat_of(request)
        await run_in_threadpool(visit.screen, seat)  # which may start a round
        return await settled(request, visit, seat)

    async def take(request: Request) -> Response:
        visit, seat = seat_of(request)
        await run_in_threadpool(visit.take, seat, await body_of(request, Input))
        return await settled(request, visit, seat)

    async def settled(request: Request, visit: Visit, seat: int) -> Response:
        if not visit.at_rest.done():
            await asyncio.wait([asyncio.wrap_future(visit.at_rest)], timeout=_PATIENCE)
        data = await run_in_threadpool(visit.screen, seat)
        headers = {"ETag": f'"{sha256(data).hexdigest()[:20]}"'}
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=304, headers=headers)
        return Response(data, media_type="application/json", headers=headers)

    def replay(request: Request) -> Response:
        visit, seat = seat_of(request)
        row = visit.outcome(visit.stage(seat))
        if visit.programme.farewell or not (row and row.trace):
            raise HTTPException(404, "There is no replay to show now.")
        shown = page("Your episode", [read_replay(folder / row.trace)])
        return HTMLResponse(shown, headers={"Content-Security-Policy": _ONE_FILE})

    def refused(_: Request, error: Exception) -> Response:
        return PlainTextResponse(str(error), 422)

    def unsaved(_: Request, error: Exception) -> Response:
        return PlainTextResponse("The server could not save this. Please try again.", 507)

    async def root(_: Request) -> Response:
        raise nowhere()

    routes = [
        Route("/", root),
        Route("/seat/{token}", seat_page),
        Route("/seat/{token}/screen", screen),
        Route("/seat/{token}/input", take, methods=["POST"]),
        Route("/seat/{token}/replay", replay),
        Mount("/play/web", StaticFiles(directory=WEB)),
        Mount("/viewer/web", StaticFiles(packages=[("pce.viewer", "web")])),
    ]
    return Starlette(
        routes=[*routes, *more], exception_handlers={InputError: refused, OSError: unsaved}
    )


def listening(host: str, port: int | None) -> tuple[socket.socket, str]:
    """A socket that takes connections, and its address. By default the port is any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError) as error:
        if port is None and getattr(error, "errno", None) == errno.EADDRINUSE:
            return listening(host, 0)
        why = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}, port {port or USUAL_PORT}: {why}. Change --host or --port."
        ) from None
    # Its connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound, f"http://{f'[{host}]' if ':' in host else host}:{bound.getsockname()[1]}"


def server_of(app: Starlette) -> uvicorn.Server:
    """There is no access log, since it would hold addresses, ids and the seats' links."""
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="error",
        lifespan="off",
        ws="none",
        headers=_HEADERS,
        server_header=False,
        limit_concurrency=MOST_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
