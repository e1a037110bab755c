"""Taking a port, and serving on it until SIGTERM or Ctrl-C."""

import ipaddress
import signal
import socket

import uvicorn
from fastapi import FastAPI

from rtlgym.errors import InputError
from rtlgym.progress import notice

_KEEP_ALIVE_SECONDS = 75
"""Longer than clients keep an idle connection, so that none sends a request on one that we are closing."""


def bind(host: str, port: int, token: str | None) -> socket.socket:
    """A socket that does not listen yet, so that a taken port is found before the problems are read."""
    if token and not (token.isascii() and token.isprintable() and " " not in token):
        raise InputError("the token must be printable ASCII with no spaces")
    try:
        places = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, kind, protocol, _, address = min(places, key=lambda place: place[0])
        if not token and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(
                f"other machines can reach {address[0]}, so it needs a token: set RTLGYM_TOKEN, or leave --host out"
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error
    return listener


def serve(app: FastAPI, listener: socket.socket) -> None:
    """On a signal, take no new request, and return once those in flight are answered."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, lifespan="off", ws="none", timeout_keep_alive=_KEEP_ALIVE_SECONDS
    )
    server = uvicorn.Server(config)
    # Once it has stopped, uvicorn raises the signal again. By default that would kill us before we clean up.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    listener.listen(config.backlog)
    host, port = listener.getsockname()[:2]
    notice(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    server.run([listener])
