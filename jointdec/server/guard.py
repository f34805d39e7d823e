"""What every request passes through: checks of its sender and size, and errors as JSON."""

import asyncio
import logging
import traceback
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jointdec.base.errors import Error, LimitError
from jointdec.server import limits
from jointdec.server.access import Access

_HEADERS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'",
}
_DRAINING_SECONDS = 2

log = logging.getLogger("jointdec")


class Guard:
    """ASGI middleware. The application behind it gets only whole bodies of an allowed size."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            self._access.check_headers(request.headers)
            unread: list[Message] = [{"type": "http.request", "body": await _read_body(request)}]
        except ClientDisconnect:
            return
        except (HTTPException, Error) as error:
            await _refuse_unread(error_response(error), receive, send_with_headers)
            return

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        try:
            await self._app(scope, receive_again, send_with_headers)
        except Exception as error:
            # Only the type and the stack are logged, because the message may quote the user's text.
            stack = "".join(traceback.format_tb(error.__traceback__))
            log.warning("a request failed with %s at\n%s", type(error).__name__, stack.rstrip())
            failure = HTTPException(500, "the server failed; its log says where")
            await error_response(failure)(scope, receive, send_with_headers)


def error_response(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 413 if isinstance(error, LimitError) else 400)


async def _read_body(request: Request) -> bytes:
    announced = int(request.headers.get("content-length", 0))
    for size in announced, len(request.scope["query_string"]):
        limits.check_size(size, limits.BODY_BYTES, "bytes")
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                limits.check_size(len(body), limits.BODY_BYTES, "bytes")
    except TimeoutError:
        raise HTTPException(408, f"the body took over {limits.BODY_SECONDS} seconds") from None
    return bytes(body)


async def _refuse_unread(response: Response, receive: Receive, send: Send) -> None:
    """Answer at once, but discard the rest of the body before closing the connection.

    Most clients read nothing until they have sent everything. If the connection closed under them,
    they would report a broken pipe in place of the answer.
    """
    headers = [*response.raw_headers, (b"connection", b"close")]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAINING_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
