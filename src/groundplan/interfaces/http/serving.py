"""Listens on an address."""

import os
import socket

import uvicorn

from groundplan.core.errors import GroundplanError
from groundplan.interfaces.http.app import create_app
from groundplan.interfaces.http.site import Site


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
        raise GroundplanError(f"Cannot listen on {host}, port {port}: {cause}. Try --port or --host.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def server_for(site: Site) -> uvicorn.Server:
    """It keeps no access log, since an address can hold the words that someone searched the history for."""
    config = uvicorn.Config(
        create_app(site), log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=3
    )
    return uvicorn.Server(config)
