"""The settings for signing in to the dashboard, and who may reach it without."""

import difflib
import ipaddress
import tomllib
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from smilereel.errors import SmilereelError
from smilereel.workspace.layout import Workspace

SECRETS = ".streamlit/secrets.toml"


class SignIn(BaseModel, extra="forbid", str_min_length=1):
    """The [auth] section of the secrets, which names an OpenID Connect provider."""

    redirect_uri: str
    cookie_secret: str
    client_id: str
    client_secret: str
    server_metadata_url: str
    client_kwargs: dict[str, Any] = {}

    @classmethod
    def of(cls, workspace: Workspace) -> Self | None:
        """Read the settings. A slip in them is an error, and never turns sign-in off."""
        path = workspace.root / SECRETS
        try:
            secrets = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except (ValueError, OSError) as error:
            raise SmilereelError(f"{SECRETS} cannot be read: {error}") from None
        if "auth" not in secrets:
            sections = [each for each in secrets.values() if isinstance(each, dict)]
            if any("server_metadata_url" in keys for keys in (secrets, *sections)):
                raise SmilereelError(f"{SECRETS}: sign-in's keys belong in a section called [auth]")
            return None
        try:
            return cls.model_validate(secrets["auth"])
        except ValidationError as error:
            faults = (_fault(each["loc"], each["type"]) for each in error.errors())
            raise SmilereelError(f"{SECRETS}: in [auth], {'; '.join(faults)}") from None


def check_exposure(workspace: Workspace) -> None:
    address = workspace.params.servers.dashboard_address
    if not SignIn.of(workspace) and not is_loopback(address):
        raise SmilereelError(
            f"The dashboard would be open to anyone who can reach {address}. Set up sign-in in "
            f"{SECRETS} first (docs/dashboard.md), or use 127.0.0.1."
        )


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def _fault(place: tuple[int | str, ...], kind: str) -> str:
    """Say what is wrong with a key, without repeating its value, which may be a secret."""
    key = str(place[0]) if place else "the section"
    if kind == "extra_forbidden":
        near = difflib.get_close_matches(key, SignIn.model_fields, 1)
        return f"{key} is not a setting" + (f" (did you mean {near[0]}?)" if near else "")
    return f"{key} is {'missing' if kind == 'missing' else 'empty or of the wrong kind'}"
