"""A study's two addresses: the participants' entrance, and the researcher's page."""

from secrets import compare_digest
from typing import Annotated

from pydantic import BaseModel, Field

from pce.play import server  # first, since it says what to install
from pce.play.study import Study

# isort: split
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route


class _Joining(BaseModel, strict=True, extra="forbid"):
    key: Annotated[str, Field(min_length=16, max_length=100)]
    id: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    scripted: bool = False


class _Deleting(BaseModel, strict=True, extra="forbid"):
    participant: int


def study_application(study: Study) -> Starlette:
    def behind(key: str, handler: server.Handler) -> server.Handler:
        async def guarded(request: Request) -> Response:
            if not compare_digest(
                request.path_params["key"].encode(errors="replace"), key.encode()
            ):
                raise server.nowhere()
            return await handler(request)

        return guarded

    async def entrance(_: Request) -> Response:
        return server.page_file("entrance.html")

    async def consent(_: Request) -> Response:
        return JSONResponse(study.file.model_dump(include={"title", "consent", "id_parameter"}))

    async def join(request: Request) -> Response:
        asked = await server.body_of(request, _Joining)
        token = await run_in_threadpool(study.join, asked.key, asked.id, asked.scripted)
        return JSONResponse({"token": token})

    async def overview(_: Request) -> Response:
        return server.page_file("researcher.html")

    async def progress(_: Request) -> Response:
        return JSONResponse(await run_in_threadpool(study.progress))

    async def delete(request: Request) -> Response:
        asked = await server.body_of(request, _Deleting)
        await run_in_threadpool(study.delete, asked.participant)
        return await progress(request)

    public, private = study.record.entry_key, study.record.researcher_key
    routes = [
        Route("/study/{key}", behind(public, entrance)),
        Route("/study/{key}/consent", behind(public, consent)),
        Route("/study/{key}/join", behind(public, join), methods=["POST"]),
        Route("/researcher/{key}", behind(private, overview)),
        Route("/researcher/{key}/progress", behind(private, progress)),
        Route("/researcher/{key}/delete", behind(private, delete), methods=["POST"]),
    ]
    return server.application(study.seats, study.folder, routes)
