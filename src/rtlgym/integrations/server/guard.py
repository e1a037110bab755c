"""What a request must pass before its body is parsed: the token, and the limits on size."""

import base64
import hmac
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rtlgym.integrations.server.grading_queue import RETRY_SOON
from rtlgym.tools.limits import MIB

MAX_BODY_BYTES = 16 * MIB
_MAX_HELD_BYTES = 512 * MIB
"""Of all the bodies that have not been answered yet."""
_OPEN_PATHS = ("/health", "/docs", "/openapi.json")


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, token: str | None, registry: CollectorRegistry) -> None:
        self._app, self._token = app, token
        self._held_bytes = 0
        self._responses = Counter("rtlgym_responses", "HTTP responses.", ["code"], registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = 0

        async def receive_within_limits() -> Message:
            nonlocal size
            message = await receive()
            size += (count := len(message.get("body", b"")))
            self._held_bytes += count
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"the body is larger than the limit of {MAX_BODY_BYTES // MIB} MB")
            if self._held_bytes > _MAX_HELD_BYTES:
                raise HTTPException(503, f"{_MAX_HELD_BYTES // MIB} MB of requests are waiting already", RETRY_SOON)
            return message

        async def send_and_count(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._responses.labels(message["status"]).inc()
            await send(message)

        app = self._app
        if self._token and scope["path"] not in _OPEN_PATHS and not _has_token(Headers(scope=scope), self._token):
            detail = "send the server's token as `Authorization: Bearer TOKEN`, or as the password in its URL"
            app = JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        try:
            await app(scope, receive_within_limits, send_and_count)
        finally:
            self._held_bytes -= size


def _has_token(headers: Headers, token: str) -> bool:
    """OpenRLHF and slime cannot set a header, but their client turns a password in the URL into Basic credentials."""
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    given = credentials.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            given = base64.b64decode(credentials).partition(b":")[2]
    return hmac.compare_digest(given, token.encode())
