"""The one check that every request passes, whether for a page, a picture or a download."""

from html import escape
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from smilereel.errors import SmilereelError
from smilereel.servers import visitors
from smilereel.servers.sign_in import SignIn, is_loopback
from smilereel.workspace.layout import Workspace

HEALTH, LOGIN, LOGOUT, CALLBACK = "/_stcore/health", "/sign-in", "/sign-out", "/oauth2callback"
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
NOTICE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>smilereel</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root {{ color-scheme: light dark; font: 18px/1.5 system-ui, sans-serif }}
body {{ max-width: 32rem; margin: 20vh auto; padding: 0 1rem }}
a {{ background: #d95f0e; color: white; padding: .5rem 1.2rem; border-radius: .5rem }}
a {{ display: inline-block; text-decoration: none }}
</style>
<h1>smilereel</h1><p>{text}</p>{button}</html>"""


def notice(text: str, status: int, sign_in_to: str | None = None) -> Response:
    """Make a page that says one thing, perhaps with a button that signs in and goes on."""
    button = ""
    if sign_in_to is not None:
        button = f'<a role="button" href="{LOGIN}?{urlencode({"next": sign_in_to})}">Sign in</a>'
    page = NOTICE.format(text=escape(text), button=button)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def token_of(connection: HTTPConnection, workspace: Workspace) -> str:
    return connection.cookies.get(visitors.cookie_name(workspace), "")


def set_token(response: Response, workspace: Workspace, token: str, secure: bool = False) -> None:
    name = visitors.cookie_name(workspace)
    response.set_cookie(name, token, COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")


class Guard:
    """With sign-in, admit only those who are signed in; without it, only this machine."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._workspace = Workspace.current()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == HEALTH:
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        if refusal := self._refusal(connection):
            await (refusal if scope["type"] == "http" else WebSocketClose())(scope, receive, send)
            return
        is_page = "text/html" in connection.headers.get("accept", "")
        is_new = is_page and not token_of(connection, self._workspace)

        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if not scope["path"].startswith("/static/"):  # Streamlit's own scripts
                    headers.setdefault("Cache-Control", "private, no-cache")
                    headers.add_vary_header("Cookie")
                if is_new and scope["path"] != CALLBACK:
                    set_token(carrier := Response(), self._workspace, visitors.new_token())
                    headers.append("Set-Cookie", carrier.headers["Set-Cookie"])
            await send(message)

        await self._app(scope, receive, send_privately)

    def _refusal(self, connection: HTTPConnection) -> Response | None:
        try:
            sign_in = SignIn.of(self._workspace)
        except SmilereelError as error:
            return notice(f"Sign-in is not set up properly, so nobody is let in. {error}", 503)
        if not _is_from_our_page(connection):
            return notice("That request came from another site.", 403)
        path = connection.scope["path"]  # not the URL's, which is put together from a header
        if sign_in is None:
            # A page elsewhere can reach loopback under its own name, so the name is checked too.
            names = (
                connection.client.host if connection.client else "",
                connection.url.hostname or "",
            )
            if all(map(is_loopback, names)):
                return None
            return notice(
                "This dashboard has no sign-in, so it only answers on its own machine.", 403
            )
        if path in (LOGIN, LOGOUT, CALLBACK):
            return None
        if visitors.visitor_with(self._workspace, token_of(connection, self._workspace)):
            return None
        return notice(
            "Please sign in.", 401, f"{quote(path)}?{connection.url.query}".removesuffix("?")
        )


def _is_from_our_page(connection: HTTPConnection) -> bool:
    """Another site cannot add a header to a request, so our own writes all carry one."""
    scope = connection.scope
    is_write = scope["path"].startswith("/api/") and scope.get("method") not in ("GET", "HEAD")
    return not is_write or "X-Smilereel" in connection.headers
