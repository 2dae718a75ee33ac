"""Signing in and out through an OpenID Connect provider.

Streamlit's own sign-in guards only a page's script, cannot be revoked, and keeps its reasons.
"""

import logging
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from authlib.integrations.base_client import MismatchingStateError, OAuthError
from authlib.integrations.starlette_client import OAuth
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from smilereel.servers import visitors
from smilereel.servers.sign_in import SignIn
from smilereel.servers.visitors import Visitor
from smilereel.workspace.layout import Workspace

from .guard import CALLBACK, LOGIN, LOGOUT, notice, set_token, token_of

ASKED = {
    "scope": "openid email profile",
    "prompt": "select_account",
    "code_challenge_method": "S256",
}
OUR_PAGE = re.compile(r"/(?![/\\])[^\x00-\x20]*")


async def login(request: Request) -> Response:
    settings = SignIn.of(Workspace.current())
    if settings is None:
        return RedirectResponse("/")
    wanted = request.query_params.get("next", "/")
    request.session["next"] = wanted if OUR_PAGE.fullmatch(wanted) else "/"
    try:
        onward: Response = await _provider(settings).authorize_redirect(
            request, settings.redirect_uri
        )
    except Exception as error:  # Authlib lets those of several libraries through
        return _failure(request, error)
    return onward


async def callback(request: Request) -> Response:
    workspace = Workspace.current()
    settings = SignIn.of(workspace)
    if settings is None or not {"code", "error"} & set(request.query_params):
        return RedirectResponse("/")  # the provider also comes back here after signing out
    try:
        tokens = await _provider(settings).authorize_access_token(request)
        claims = tokens["userinfo"]
    except Exception as error:
        return _failure(request, error)
    visitor = Visitor(
        who=claims.get("email") or claims["sub"],
        provider=visitors.provider_of(settings),
        is_verified="email" in claims and claims.get("email_verified") not in (False, "false"),
        expires=claims["exp"],
        id_token=tokens["id_token"],
    )
    visitors.sign_out(workspace, token_of(request, workspace))
    token = visitors.new_token()
    visitors.remember(workspace, token, visitor)
    onward = RedirectResponse(request.session.pop("next", "/"))
    set_token(onward, workspace, token, secure=settings.redirect_uri.startswith("https:"))
    return onward


async def logout(request: Request) -> Response:
    workspace = Workspace.current()
    settings = SignIn.of(workspace)
    token = token_of(request, workspace)
    visitor = visitors.visitor_with(workspace, token)
    visitors.sign_out(workspace, token)
    onward = "/"
    if settings and visitor:
        with suppress(Exception):  # they are signed out here, whatever the provider can do
            metadata = await _provider(settings).load_server_metadata()
            endpoint = metadata["end_session_endpoint"]
            details = {
                "client_id": settings.client_id,
                "id_token_hint": visitor.id_token,
                "post_logout_redirect_uri": settings.redirect_uri,
            }
            onward = f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(details)}"
    response = RedirectResponse(onward)
    response.delete_cookie(visitors.cookie_name(workspace))
    return response


def _provider(settings: SignIn) -> Any:
    return OAuth().register(
        "provider",
        client_id=settings.client_id,
        client_secret=settings.client_secret,
        server_metadata_url=settings.server_metadata_url,
        client_kwargs=ASKED | settings.client_kwargs,
    )


def _failure(request: Request, error: Exception) -> Response:
    logging.getLogger(__name__).warning("Sign-in failed: %r", error)
    if isinstance(error, MismatchingStateError):
        why = "it took too long, or began at an address other than that of redirect_uri"
    elif isinstance(error, OAuthError):
        why = f"the provider answered “{error.description or error.error}” ({error.error})"
    else:
        why = (
            "the provider could not be reached, or its answer was not valid "
            f"({type(error).__name__}). Check server_metadata_url"
        )
    return notice(f"Sign-in failed: {why}.", 401, request.session.get("next", "/"))


ROUTES = [Route(LOGIN, login), Route(CALLBACK, callback), Route(LOGOUT, logout)]
