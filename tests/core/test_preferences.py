"""A stored secret goes only where it went when it was typed."""

import pytest
from pydantic import SecretStr
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.browser import serving
from vieraugen.errors import BadInput, ModelError
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on

SECRET, OURS, OTHER = "first secret", "https://ours.example", "https://other.example"
SMTP, OAUTH = {"smtp_host": "ours.example"}, {"oauth_token_url": OURS}


def stored(ctx, section):
    with ctx.store.read() as db:
        return ctx.registry.preferences[section].load(db)


@pytest.mark.parametrize(
    ("section", "secret", "first", "change"),
    [
        ("mail", "password", SMTP, {"smtp_host": "other.example"}),
        ("mail", "password", SMTP, {"smtp_port": 2525}),
        ("mail", "password", SMTP, {"smtp_security": "plain"}),
        ("mail", "password", SMTP, {"imap_host": "other.example"}),
        ("mail", "oauth_client_secret", OAUTH, {"oauth_token_url": OTHER}),
        ("mail", "oauth_client_secret", OAUTH, {"graph_url": OTHER}),
        ("mail", "oauth_refresh_token", OAUTH, {"imap_host": "other.example"}),
        ("model", "api_key", {"model": "openai:large"}, {"base_url": OTHER}),
        ("model", "api_key", {"model": "openai:large", "base_url": OURS}, {"base_url": ""}),
        ("claims_service", "odata_password", {"odata_url": OURS}, {"odata_url": OTHER}),
        ("claims_service", "odata_token", {"odata_url": OURS}, {"odata_url": OTHER}),
        ("web_search", "brave_key", {}, {"brave_url": OTHER}),
    ],
)
def test_a_changed_address_needs_the_secret_again(office, section, secret, first, change):
    office.configure(section, first | {secret: SECRET})
    before = stored(office.ctx, section)
    with pytest.raises(BadInput, match="again"):
        office.configure(section, change)
    assert stored(office.ctx, section) == before

    office.configure(section, change | {secret: SECRET})
    assert stored(office.ctx, section).model_dump(include=set(change)) == change


def test_every_secret_says_where_it_goes(ctx):
    for kind in ctx.registry.preferences.values():
        fields = kind.model_fields.items()
        secrets = {n for n, field in fields if SecretStr.__name__ in str(field.annotation)}
        assert set(kind().destinations()) == secrets


def test_any_other_change_keeps_the_secret_and_so_does_dropping_a_server(office):
    office.configure("mail", SMTP | {"imap_host": "ours.example", "password": SECRET})
    office.configure("mail", {"imap_host": "", "sender_name": "Büro"})
    assert stored(office.ctx, "mail").password.get_secret_value() == SECRET


def test_the_page_and_the_command_ask_for_it_too(web, cli, ctx):
    web.post("/settings/mail", data=SMTP | {"password": SECRET})
    page = web.post("/settings/mail", data={"smtp_host": "other.example"})
    assert (page.status_code, "again" in page.text) == (422, True)
    assert cli("mail", "set", "--smtp-host=other.example").status == 1
    assert cli("mail", "set", "--smtp-host=other.example", "--password=").status == 0
    assert stored(ctx, "mail").password is None


def test_the_environments_key_does_not_go_to_an_address_from_the_settings(office, monkeypatch):
    heard = []

    def refuse(request):
        heard.append(request.headers["authorization"])
        return JSONResponse({}, 400)

    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    with serving(Starlette(routes=[Route("/{path:path}", refuse, methods=["POST"])])) as url:
        office.configure("model", {"model": "openai:large", "base_url": url})
        with pytest.raises(ModelError):
            block_on(office.ctx.models.named(None).complete(Prompt("Answer.", "Hello")))
    assert heard == ["Bearer none"]
