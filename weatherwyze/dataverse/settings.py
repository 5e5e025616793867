"""Which tenant to sync with, from WEATHERWYZE_DATAVERSE_* environment variables."""

from typing import Annotated, NamedTuple
from uuid import UUID

from pydantic import AnyUrl, Field, SecretStr, UrlConstraints

from weatherwyze.dataverse.sign_in import Credentials
from weatherwyze.settings import PREFIX, FromEnvironment, SettingsError

HttpsUrl = Annotated[AnyUrl, UrlConstraints(allowed_schemes=["https"], host_required=True)]

_NEEDED = ("dataverse_url", "dataverse_tenant_id", "dataverse_client_id", "dataverse_client_secret")


class TenantSettings(FromEnvironment):
    dataverse_url: HttpsUrl | None = None
    dataverse_tenant_id: UUID | None = None
    dataverse_client_id: UUID | None = None
    dataverse_client_secret: SecretStr | None = None
    dataverse_authority: HttpsUrl = AnyUrl("https://login.microsoftonline.com")
    dataverse_write_back: bool = False
    # On by default would save a step, but a tile template or a flow that predates it would miss the expiry.
    dataverse_heartbeat: bool = False
    # The key with which the tenant calls this service. Only set-up reads it.
    dataverse_key: Annotated[SecretStr, Field(min_length=16, max_length=200)] | None = None


class Tenant(NamedTuple):
    credentials: Credentials
    write_back: bool
    heartbeat: bool


def configured_tenant() -> Tenant | None:
    """None when nothing is set. Half a configuration is an error, and not a reason to run without."""
    settings = TenantSettings.load()
    if not (settings.dataverse_write_back or any(getattr(settings, name) for name in _NEEDED)):
        return None
    return required_tenant()


def required_tenant() -> Tenant:
    settings = TenantSettings.load()
    url, secret = settings.dataverse_url, settings.dataverse_client_secret
    if not (url and secret and settings.dataverse_tenant_id and settings.dataverse_client_id):
        missing = (PREFIX + name.upper() for name in _NEEDED if not getattr(settings, name))
        raise SettingsError(f"to connect to a tenant, set {', '.join(missing)}")
    credentials = Credentials(
        _origin(url),
        f"{_origin(settings.dataverse_authority)}/{settings.dataverse_tenant_id}",
        str(settings.dataverse_client_id),
        secret,
    )
    return Tenant(credentials, settings.dataverse_write_back, settings.dataverse_heartbeat)


def _origin(url: AnyUrl) -> str:
    """Administrators paste the address of an app, or of the Web API, path and all."""
    return f"https://{url.host}" + ("" if url.port == 443 else f":{url.port}")
