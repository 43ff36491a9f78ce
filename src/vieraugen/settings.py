"""Settings from the environment and from `vieraugen.toml` in the home folder."""

import tomllib
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import AliasChoices, BaseModel, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from vieraugen import secrecy
from vieraugen.errors import BadInput
from vieraugen.texts import Language

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
_ENCRYPTED_OR_LOOPBACK = r"^(https://.+|http://(127\.0\.0\.1|localhost)(:\d+)?(/.*)?)$"


def _either_prefix(name: str) -> AliasChoices:
    return AliasChoices(f"vieraugen_{name}", f"claimai_{name}")


def default_home() -> Path:
    return platformdirs.user_data_path("vieraugen")


def read_toml(file: Path) -> dict[str, Any]:
    """For a file that a person writes. The error gives the cause, and the caller the place."""
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except UnicodeError:
        raise BadInput("toml.not_utf8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        is_escape = str(error).startswith(("Unescaped '\\'", "Invalid hex value"))
        raise BadInput("toml.backslash" if is_escape else "toml.invalid", cause=error) from None


class AgentSettings(BaseModel, extra="forbid"):
    model: str | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="VIERAUGEN_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        validate_by_name=True,
        frozen=True,
    )

    home: Path = Field(default_factory=default_home)
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("vieraugen"))
    database_url: SecretStr | None = None
    model: str | None = None
    model_timeout: float = Field(default=120, gt=0)
    agents: dict[str, AgentSettings] = {}
    max_hops: int = Field(default=6, ge=1, le=100, validation_alias=_either_prefix("max_hops"))
    disable_supervisor: bool = Field(
        default=False, validation_alias=_either_prefix("disable_supervisor")
    )
    disabled_desks: list[str] = []
    language: Language | None = None
    kosit_folder: Path | None = None
    metrics_token: SecretStr | None = None
    requests_per_minute: int = Field(default=6000, ge=1)
    search_by_meaning: bool = True
    public_url: str | None = None
    token: SecretStr | None = None
    oidc_issuer: str | None = Field(default=None, pattern=_ENCRYPTED_OR_LOOPBACK)
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None

    def model_post_init(self, _context: object) -> None:
        for _, value in self:
            if isinstance(value, SecretStr):
                secrecy.remember(value.get_secret_value())

    @classmethod
    def load(cls, **given: Any) -> "Settings":
        """Arguments win over the environment, and the environment over the file."""
        given = {name: value for name, value in given.items() if value is not None}
        place = "environment"
        try:
            without_file = cls(**given)
            file = without_file.home.expanduser().absolute() / "vieraugen.toml"
            place = str(file)
            stored = read_toml(file) if file.exists() else {}
            chosen = without_file.model_dump(exclude_unset=True)
            agents = stored.get("agents", {})
            if isinstance(agents, dict):
                agents |= chosen.get("agents", {})
            return cls(**{**stored, **chosen, "agents": agents, "home": file.parent})
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            raise BadInput("settings.invalid", place=place, cause=cause) from None
        except BadInput as error:
            raise BadInput("settings.invalid", place=place, cause=error.text) from None
        except ValueError as error:
            raise BadInput("settings.invalid", place=place, cause=error) from None

    @property
    def url(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.home / 'vieraugen.db'}"
