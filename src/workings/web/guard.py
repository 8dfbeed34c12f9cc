"""What every request passes through, and how one is refused."""

import traceback
from collections.abc import Sequence

from fastapi.responses import JSONResponse, Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workings.explain.values import printable
from workings.web.tasks import unexpected

MOST_REQUEST_BYTES = 64_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Checks a request's host name and size, and answers in one sentence for any exception that nothing else took."""

    def __init__(self, app: ASGIApp, hosts: Sequence[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        responder = self._objection(Headers(scope=scope)) or self._app
        try:
            await responder(scope, receive, send_with_headers)
        except Exception:
            traceback.print_exc()
            fault = unexpected()
            await refusal(fault.sentence, fault.status)(scope, receive, send_with_headers)

    def _objection(self, headers: Headers) -> Response | None:
        """Another site can point its own name at this address, so the name is checked."""
        if _host_name(headers.get("host", "")) not in self._hosts:
            return refusal("This server does not go by that name. Whoever started it can allow another.", 400)
        if "transfer-encoding" in headers:
            return refusal(f"A request must state its length, of up to {MOST_REQUEST_BYTES:,} bytes.", 413)
        if int(headers.get("content-length", "0")) > MOST_REQUEST_BYTES:
            return refusal(f"This is too long: the server takes up to {MOST_REQUEST_BYTES:,} bytes.\nShorten it.", 413)
        return None


def refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": "\n".join(map(printable, message.split("\n")))}, status)


def _host_name(header: str) -> str:
    """Without the port, or the brackets of an IPv6 address."""
    host = header.lower()
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
