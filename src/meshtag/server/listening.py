"""The socket, and uvicorn on it."""

import socket

import uvicorn
from fastapi import FastAPI

from meshtag.errors import MeshtagError
from meshtag.server.guards import is_loopback


def listen(host: str, port: int) -> socket.socket:
    """Connections queue from now on, and are answered once the server runs."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, TypeError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise MeshtagError(f"cannot listen on {host}, port {port}: {cause}; see --host and --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return is_loopback(listener.getsockname()[0])


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server(app: FastAPI) -> uvicorn.Server:
    """Start it with `run([listener])`."""
    return uvicorn.Server(
        uvicorn.Config(app, ws="none", log_level="warning", access_log=False, timeout_graceful_shutdown=5)
    )
