"""Logging in through an OpenID Connect provider: the code flow with PKCE, state and nonce."""

import hmac
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from pydantic import SecretStr

from vieraugen.core.team import identities
from vieraugen.core.team.identities import Identity
from vieraugen.errors import Forbidden, NotFound, Refused
from vieraugen.surfaces.web import login
from vieraugen.surfaces.web.shell import absolute, site_of

log = logging.getLogger(__name__)
public = APIRouter(prefix="/login/oidc")
# The browser carries what its return must match, so any `serve` process can finish the login.
_COOKIE, _KEPT = "vieraugen_oidc", ("state", "nonce", "code_verifier")
_SECONDS_TO_LOG_IN = 600


@public.get("")
async def start(request: Request, back: str = "/") -> Response:
    provider = _provider(request)
    with _explained():
        asked = await provider.create_authorization_url(_callback(request))
    response = RedirectResponse(asked["url"], 303)
    kept = urlencode({name: asked[name] for name in _KEPT} | {"back": back[:500]})
    login.set_cookie(request, response, _COOKIE, kept, _SECONDS_TO_LOG_IN)
    return response


@public.get("/callback")
async def finish(request: Request, state: str = "", code: str = "", error: str = "") -> Response:
    ctx, kept = site_of(request).ctx, dict(parse_qsl(request.cookies.get(_COOKIE, "")))
    try:
        complete = all(name in kept for name in _KEPT)
        if not (complete and hmac.compare_digest(state.encode(), kept["state"].encode())):
            raise Refused("login.oidc_stray")
        if error or not code:
            raise Refused("login.oidc_failed", cause=error[:80] or "invalid_request")
        identity = await _identity(request, code, kept)
        actor = await run_in_threadpool(identities.holder, ctx, identity)
        back = kept.get("back", "/")
        response = await run_in_threadpool(login.start_session, request, actor, "oidc", back)
    except (Forbidden, Refused) as refusal:
        response = await run_in_threadpool(login.login_page, request, 401, refusal.text)
    response.delete_cookie(_COOKIE)
    return response


async def _identity(request: Request, code: str, kept: dict[str, str]) -> Identity:
    provider = _provider(request)
    with _explained():
        token = await provider.fetch_access_token(
            _callback(request), code=code, code_verifier=kept["code_verifier"]
        )
        if "id_token" not in token:
            raise Refused("login.oidc_failed", cause="no id_token")
        # Checks the signature, issuer, audience, expiry and nonce.
        claims = token["userinfo"] = await provider.parse_id_token(token, kept["nonce"])
        # In the code flow, a provider may keep the address for UserInfo (Core, 5.4).
        profile = claims if "email" in claims else await provider.userinfo(token=token)
    if profile.get("sub") != claims["sub"]:  # Core, 5.3.2
        raise Refused("login.oidc_failed", cause="sub")
    verified = profile.get("email") if profile.get("email_verified") is True else None
    return Identity(claims["iss"], claims["sub"], verified)


def _callback(request: Request) -> str:
    return absolute(request, f"{public.prefix}/callback")


def _provider(request: Request) -> Any:
    settings = site_of(request).ctx.settings
    if not (settings.oidc_issuer and settings.oidc_client_id):
        raise NotFound("login.oidc_unset")
    return _client(settings.oidc_issuer, settings.oidc_client_id, settings.oidc_client_secret)


@cache
def _client(issuer: str, client_id: str, secret: SecretStr | None) -> Any:
    """Kept, since it remembers the provider's metadata and keys."""
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret and secret.get_secret_value(),
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 15},
    )


@contextmanager
def _explained() -> Iterator[None]:
    import httpx2
    from authlib.common.errors import AuthlibBaseError

    try:
        yield
    except (AuthlibBaseError, httpx2.HTTPError, ValueError) as error:
        log.warning("the OpenID Connect login failed: %s", error)
        cause = error.error if isinstance(error, AuthlibBaseError) else type(error).__name__
        raise Refused("login.oidc_failed", cause=cause) from None
