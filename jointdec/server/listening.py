"""The socket, and uvicorn on it."""

import logging
import socket
import warnings
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from jointdec.base.errors import Error, file_error
from jointdec.server import limits

_IDLE_SECONDS = 75  # longer than clients keep a connection, so that they are the ones to close it


class Address:
    """A host's name is resolved once, so the address that is judged is the one that is bound."""

    def __init__(self, host: str, port: int) -> None:
        self._name = f"{host}:{port}"
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise Error(f"--host must be an address of this machine, not {host!r}") from None
        # Where `localhost` has both kinds of address, more clients try the one of IPv4.
        chosen = min(found, key=lambda each: each[0] != socket.AF_INET)
        self._family, self._address = chosen[0], chosen[4]
        self.is_loopback = ip_address(self._address[0]).is_loopback

    def listen(self) -> socket.socket:
        try:
            listener = socket.create_server(self._address, family=self._family)
        except OSError as error:
            raise file_error("listen on", self._name, error) from None
        # Otherwise an answer's body would wait 40 ms for its header to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """On SIGTERM or Ctrl-C, uvicorn finishes the requests in hand and raises the signal again."""
    # Warnings and the libraries' messages may quote a request's text.
    warnings.simplefilter("ignore")
    logging.getLogger().addHandler(logging.NullHandler())
    config = uvicorn.Config(
        app,
        http="h11",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        # Some clients send their text in the query string, which this limit includes.
        h11_max_incomplete_event_size=2 * limits.BODY_BYTES,
    )
    uvicorn.Server(config).run([listener])
