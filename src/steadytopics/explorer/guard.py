"""Keeping other sites out. Any page open in the browser can send requests to loopback."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_BYTES = 500_000_000
TOO_LARGE = f"That is over the limit of {UPLOAD_BYTES // 10**6} MB. Use `steadytopics update` for it."
# Any port, so that a tunnel works.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = _refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, with_headers)


def _refusal(method: str, headers: Headers) -> PlainTextResponse | None:
    host = headers.get("host", "")
    # Another site can point a name of its own at 127.0.0.1, but cannot hide that name.
    if not _OWN_HOST.fullmatch(host):
        return PlainTextResponse("The explorer answers only at localhost or 127.0.0.1.", 400)
    if method in ("GET", "HEAD"):
        return None
    # Browsers say where every write comes from. What says nothing is a program on this machine.
    own = f"http://{host}"
    if headers.get("origin", own) != own or headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return PlainTextResponse("Only the explorer's own pages may change the model.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("Send the request with a Content-Length.", 411)
    if int(headers.get("content-length", 0)) > UPLOAD_BYTES:
        return PlainTextResponse(TOO_LARGE, 413)
    return None
