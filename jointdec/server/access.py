"""Who may use the server."""

import hmac
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from jointdec.base.errors import Error


@dataclass(frozen=True)
class Access:
    """On loopback, the danger is a web page that the user's own browser shows.

    Such a page can send requests to loopback, but they carry its `Origin`. If it points its own
    domain name at loopback instead, they carry that name as their `Host`. On any other address,
    the key is what keeps strangers out.
    """

    host: str  # as the user named it
    is_loopback: bool
    key: str | None = field(default=None, repr=False)
    origins: frozenset[str] = frozenset()  # foreign ones that the user allows

    def __post_init__(self) -> None:
        if not self.is_loopback and self.key is None:
            raise Error(
                f"other machines can reach {self.host}, so the server needs an API key;"
                " set JOINTDEC_API_KEY, or give --api-key-file"
            )

    def check_headers(self, headers: Headers) -> None:
        if not self.is_loopback:
            return
        host = headers.get("host", "localhost").lower()  # HTTP/1.0 has none, but browsers do.
        name, port = _name_and_port(host)
        if not self._is_own(name) and host not in (urlsplit(o).netloc for o in self.origins):
            raise HTTPException(403, "the Host header names another machine")
        for origin in map(str.lower, headers.getlist("origin")):
            scheme, _, address = origin.partition("://")
            its_name, its_port = _name_and_port(address)
            is_own = scheme == "http" and self._is_own(its_name) and its_port == port
            if not is_own and origin not in self.origins:
                raise HTTPException(403, "pages of this Origin are refused; see --allow-origin")

    def check_key(self, given: str) -> None:
        """Without a key of its own the server takes any, since some clients must send one."""
        if self.key is not None and not hmac.compare_digest(given.encode(), self.key.encode()):
            raise HTTPException(403, "the API key is wrong" if given else "give the api_key")

    def _is_own(self, name: str) -> bool:
        try:
            return ip_address(name.removeprefix("[").removesuffix("]")).is_loopback
        except ValueError:
            return name in ("localhost", self.host.lower())


def checked_origin(given: str) -> str:
    """The origin as a browser writes it."""
    origin = given.lower().removesuffix("/")
    scheme, _, address = origin.partition("://")
    if not scheme or not address or not set(address).isdisjoint("/?#*@ "):
        raise Error(f"--allow-origin must look like https://example.org, not {given!r}")
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(scheme, ""))


def _name_and_port(address: str) -> tuple[str, str]:
    name, colon, port = address.rpartition(":")
    return (name, port) if colon and port.isdecimal() else (address, "80")
