"""Settings of the pages."""

import re
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from weatherwyze.settings import PREFIX, FromEnvironment

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ANY_TENANT = re.compile(r"/(common|organizations|consumers)(/|$)", re.IGNORECASE)


class WebSettings(FromEnvironment):
    # Off by default: each tile tells its server where the dispatcher is looking.
    map_tiles: str | None = Field(None, pattern=r"^https?://[A-Za-z0-9.-]+(:[0-9]+)?/\S*\{z\}\S*$")
    map_credit: str = ""
    oidc_issuer: str | None = None  # text, since it must equal a token's `iss` to the letter
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    public_url: HttpUrl | None = None  # the provider sends people back to it

    @property
    def tile_origin(self) -> str:
        return "/".join(self.map_tiles.split("/")[:3]) if self.map_tiles else ""

    @property
    def public_root(self) -> str:
        return str(self.public_url or "").rstrip("/")

    @field_validator("oidc_issuer")
    @classmethod
    def _is_one_organisation(cls, issuer: str | None) -> str | None:
        if issuer and not _is_private(issuer):
            raise ValueError("it must begin with https://")
        if issuer and "/.well-known/" in issuer:
            raise ValueError("leave out /.well-known/openid-configuration")
        if issuer and _ANY_TENANT.search(urlsplit(issuer).path):
            raise ValueError("name your own tenant's ID, or any organisation could give its people roles")
        return issuer

    @model_validator(mode="after")
    def _has_all_for_sign_in(self) -> Self:
        own = ("oidc_issuer", "oidc_client_id", "oidc_client_secret")
        if any(getattr(self, name) for name in own):
            if missing := [PREFIX + name.upper() for name in (*own, "public_url") if not getattr(self, name)]:
                raise ValueError(f"sign-in with OpenID Connect also needs {' and '.join(missing)}")
            if not _is_private(self.public_root):
                raise ValueError(f"sign-in with OpenID Connect needs an https:// {PREFIX}PUBLIC_URL")
        return self


def _is_private(address: str) -> bool:
    """Whether what is sent there cannot be read on the way."""
    url = urlsplit(address)
    return bool(url.hostname) and (
        url.scheme == "https" or (url.scheme == "http" and url.hostname in LOOPBACK)
    )
