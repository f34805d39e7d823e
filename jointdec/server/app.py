"""The ASGI application: which path leads where."""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from jointdec.base.errors import Error
from jointdec.server.access import Access
from jointdec.server.directory import Directory
from jointdec.server.guard import Guard, error_response
from jointdec.server.protocol import Protocol

_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}


def make_app(directory: Directory, access: Access, threads: int, *, learns: bool) -> ASGIApp:
    protocol = Protocol(directory, access, threads, learns=learns)
    routes = [
        Route("/translate", protocol.translate, methods=["POST"]),
        Route("/detect", protocol.detect, methods=["POST"]),
        Route("/suggest", protocol.suggest, methods=["POST"]),
        Route("/translate_file", protocol.translate_file, methods=["POST"]),
        Route("/explain", protocol.explain, methods=["POST"]),
        Route("/languages", protocol.languages, methods=["GET", "POST"]),
        Route("/frontend/settings", protocol.settings),
        Route("/health", protocol.health),
        *_page_routes(),
    ]

    async def refuse(_: Request, error: Exception) -> Response:
        return error_response(error)

    cors = Middleware(
        CORSMiddleware,
        allow_origins=sorted(access.origins) if access.is_loopback else ["*"],
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
    )
    return Starlette(
        routes=routes,
        middleware=[cors, Middleware(Guard, access)],
        exception_handlers={HTTPException: refuse, Error: refuse},
    )


def _page_routes() -> Iterator[Route]:
    async def send(content: bytes, media_type: str, _: Request) -> Response:
        return Response(content, media_type=media_type)

    for file in files("jointdec.server").joinpath("page").iterdir():
        if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            path = "/" + file.name.removesuffix("index.html")
            yield Route(path, partial(send, file.read_bytes(), media_type))
