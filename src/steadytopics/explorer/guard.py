"""Keeping others out. Every account on the machine, and every page in the browser, can reach loopback."""

import re
from dataclasses import dataclass, field
from secrets import compare_digest, token_hex

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_BYTES = 500_000_000
TOO_LARGE = (
    f"That is over the limit of {UPLOAD_BYTES // 10**6} MB. The commands fit and update take any size."
)
NO_TOKEN = "Open the address that `steadytopics explore` printed, with its token. Each run has a new one."
# Any port, so that a tunnel works.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Tokens:
    """The secrets that let a browser in."""

    lasting: str = field(default_factory=token_hex)
    # For the command that starts the browser. Other accounts can read its arguments, so it works once.
    single_use: str = field(default_factory=token_hex)

    def admit(self, token: str) -> bool:
        if self.single_use and compare_digest(token.encode(), self.single_use.encode()):
            self.single_use = ""
            return True
        return compare_digest(token.encode(), self.lasting.encode())


class Guard:
    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, added = HTTPConnection(scope), dict(_HEADERS)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in added.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = _refusal(scope["method"], request.headers)
        if not refusal:
            # A browser shares cookies among ports, so two explorers need different names for theirs.
            cookie = f"steadytopics-{request.headers['host'].rpartition(']')[2].partition(':')[2]}"
            if self._tokens.admit(request.query_params.get("token", "")):
                added["Set-Cookie"] = f"{cookie}={self._tokens.lasting}; Path=/; HttpOnly; SameSite=Lax"
            elif not self._tokens.admit(request.cookies.get(cookie, "")):
                refusal = PlainTextResponse(NO_TOKEN, 403)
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
