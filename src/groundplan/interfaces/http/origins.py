"""Where a request comes from, and the name that it calls the server by."""

import re
from ipaddress import ip_address, ip_network

from starlette.requests import HTTPConnection

from groundplan.core.server import ServerSettings, is_loopback
from groundplan.core.words import clipped
from groundplan.interfaces.http.errors import Refusal

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::([0-9]{1,5}))?")
_OF_PROXIES = re.compile(r"(x-)?(original-)?forwarded(-.*)?|via|x-envoy-.*|.*(real|client|connecting)-ip")


def authority(text: str) -> tuple[str | None, str | None]:
    """The host and the port."""
    return (found[1] or found[2], found[3]) if (found := _AUTHORITY.fullmatch(text.lower())) else (None, None)


def address_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


def is_forwarded(request: HTTPConnection) -> bool:
    """Unless it is told to, nginx adds no header. Many of its versions then speak HTTP/1.0, which clients do not."""
    return request.scope.get("http_version") == "1.0" or any(map(_OF_PROXIES.fullmatch, request.headers))


def is_local(request: HTTPConnection) -> bool:
    """Made on this machine, and not passed on by a proxy that runs on it."""
    called = request.headers.get("host", "")
    shown = request.headers.get("origin", called).rpartition("://")[2]  # a proxy that rewrites Host leaves this
    names = (address_of(request), authority(called)[0], authority(shown)[0])
    return all(map(is_loopback, names)) and not is_forwarded(request)


def is_scraper(request: HTTPConnection, settings: ServerSettings) -> bool:
    address = address_of(request)
    is_direct = _is_address(address) and not is_forwarded(request)
    return is_direct and any(ip_address(address) in ip_network(each) for each in settings.scrapers)


def is_https(request: HTTPConnection) -> bool:
    """As the browser sees it. A proxy that ends TLS may not say so."""
    return request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https://")


def check_host(request: HTTPConnection, settings: ServerSettings) -> None:
    """Against DNS rebinding, for which a page needs a name of its own. So a bare address is harmless."""
    given = request.headers.get("host", "")
    host, _ = authority(given)
    if not (host and (host == "localhost" or host in settings.hosts or _is_address(host))):
        message = f"This server is not called {clipped(given, 100)!r}. If it should be, list that under server.hosts."
        raise Refusal(403, "foreign_host", message)


def check_site(request: HTTPConnection, settings: ServerSettings) -> None:
    """Another site's page may link to one of ours, and do nothing else. Another port of this host is another site."""
    headers = request.headers
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    kind = (request.scope.get("method"), headers.get("sec-fetch-mode"), headers.get("sec-fetch-dest", "document"))
    if kind == ("GET", "navigate", "document"):
        return
    is_foreign = site not in (None, "same-origin", "none")
    if origin is not None and not is_foreign:
        host, port = authority(origin.partition("://")[2])
        is_named = host in settings.hosts and (port is None or site == "same-origin")  # a proxy may rewrite Host
        is_foreign = not is_named and (host, port) != authority(headers.get("host", ""))
    if is_foreign:
        message = "Another site's page cannot call this server. Behind a proxy, list its name under server.hosts."
        raise Refusal(403, "cross_site", message)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
