"""Signs in to Microsoft Entra as an application."""

import asyncio
from functools import cached_property
from typing import NamedTuple

import msal
from pydantic import SecretStr

from weatherwyze.dataverse.errors import DataverseError

_TIMEOUT_SECONDS = 20


class Credentials(NamedTuple):
    environment: str  # https://example.crm.dynamics.com
    authority: str  # https://login.microsoftonline.com/TENANT
    client_id: str
    secret: SecretStr


class SignIn:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._turn = asyncio.Lock()

    async def token(self, *, renew: bool = False) -> str:
        """MSAL keeps the token until it is about to expire, or until `renew`."""
        async with self._turn:
            return await asyncio.to_thread(self._token, renew)

    @cached_property
    def _application(self) -> msal.ConfidentialClientApplication:
        return msal.ConfidentialClientApplication(
            self._credentials.client_id,
            self._credentials.secret.get_secret_value(),
            authority=self._credentials.authority,
            # Discovery asks Microsoft's public cloud to vouch for an authority. Ours is the
            # administrator's own setting, and may be a national cloud's.
            instance_discovery=False,
            timeout=_TIMEOUT_SECONDS,
        )

    def _token(self, renew: bool) -> str:
        try:
            if renew:
                self._application.remove_tokens_for_client()
            reply = self._application.acquire_token_for_client([f"{self._credentials.environment}/.default"])
        except (OSError, ValueError, RuntimeError, msal.exceptions.MsalError) as error:
            raise DataverseError(f"cannot sign in at {self._credentials.authority}: {error}") from error
        if "access_token" not in reply:
            cause = str(reply.get("error_description") or reply.get("error")).splitlines()[0]
            raise DataverseError(f"Microsoft Entra refused to sign in: {cause}")
        return str(reply["access_token"])
