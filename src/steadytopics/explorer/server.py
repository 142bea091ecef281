"""Serving a model to this machine's browser."""

import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing, suppress

import uvicorn

from steadytopics.errors import SteadyTopicsError
from steadytopics.explorer.app import create_app
from steadytopics.explorer.guard import Tokens
from steadytopics.explorer.workspace import Workspace

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642  # The same every time if it is free, so that bookmarks last.


def listening(port: int | None) -> socket.socket:
    """A socket on loopback, at `port` or else at a free one."""
    if port is None:
        with suppress(SteadyTopicsError):
            return listening(USUAL_PORT)
    try:
        listener = socket.create_server((LOOPBACK, port or 0), backlog=512)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise SteadyTopicsError(
            f"Cannot listen on port {port}: {cause}. Choose another with --port."
        ) from None
    # Or a short page waits 40 ms behind its own headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket, token: str) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"


def server_for(workspace: Workspace, tokens: Tokens) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(workspace, tokens),
        log_level="warning",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)


def serve(workspace: Workspace, port: int | None, announce: Callable[[str, str], None]) -> None:
    """Serve until interrupted.

    Once it accepts connections, `announce` is given an address to print and one to start a browser with.
    """
    # An update gives up Python's lock at every array operation, and waits this long to get it back.
    sys.setswitchinterval(0.0002)
    # Closing the terminal is to end the command, and Uvicorn winds down in good order only on SIGTERM.
    if hasattr(signal, "SIGHUP") and callable(signal.getsignal(signal.SIGHUP)):
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    tokens = Tokens()
    with closing(workspace), listening(port) as listener, suppress(KeyboardInterrupt):
        announce(address(listener, tokens.lasting), address(listener, tokens.single_use))
        server_for(workspace, tokens).run([listener])
