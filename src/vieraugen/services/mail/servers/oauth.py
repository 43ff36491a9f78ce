"""OAuth 2 access tokens (RFC 6749): by refresh token if one is set, else as the application."""

from vieraugen.secrecy import remember
from vieraugen.services.mail.settings import PATIENCE_SECONDS, MailError, MailSettings, secret


def access_token(settings: MailSettings, scope: str = "") -> str:
    import httpx2

    if not settings.oauth_token_url:
        raise MailError("mail.no_token_url")
    refresh_token = secret(settings.oauth_refresh_token)
    form = {
        "grant_type": "refresh_token" if refresh_token else "client_credentials",
        "refresh_token": refresh_token,
        "client_id": settings.oauth_client_id,
        "client_secret": secret(settings.oauth_client_secret),
        "scope": scope or settings.oauth_scope,
    }
    try:
        answer = httpx2.post(
            settings.oauth_token_url,
            data={name: value for name, value in form.items() if value},
            verify=settings.tls(),
            timeout=PATIENCE_SECONDS,
        ).json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise MailError("mail.no_token", url=settings.oauth_token_url, cause=error) from None
    match answer:
        case {"access_token": str(token)}:
            remember(token)
            return token
        case {"error_description": cause} | {"error": cause}:
            raise MailError("mail.no_token", url=settings.oauth_token_url, cause=cause)
    raise MailError("mail.no_token", url=settings.oauth_token_url, cause="access_token?")
