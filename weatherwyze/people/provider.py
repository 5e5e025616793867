"""Asks an OpenID provider who someone is, by the code flow with PKCE. No token is kept or logged."""

import asyncio
import hmac
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic
from typing import Any, NamedTuple

import httpx2
import structlog
from authlib.integrations.starlette_client import OAuth, OAuthError

from weatherwyze.people.keys import digest_of
from weatherwyze.people.person import Person, person_from

CALLBACK = "/sign-in/callback"  # where the provider sends people back to
ANSWER_SECONDS = 10.0
_REMEMBERED_SECONDS = 60.0  # so a provider's new keys, and its outage, are soon noticed
_MOST_AT_ONCE = 8  # a stranger can set these requests off
_ENTRA_CODE = re.compile(r"AADSTS\d+")

log = structlog.get_logger()


class ProviderDown(Exception):
    """It did not answer, or not as a provider does. The message is the type of the error."""


class NotVouchedFor(Exception):
    """It refused, or its answer failed a check. The message is OAuth's code for that."""


class Attempt(NamedTuple):
    """One try at signing in. The browser alone holds its secret, so any replica can finish it."""

    secret: str

    @classmethod
    def new(cls) -> "Attempt":
        return cls(secrets.token_urlsafe(32))

    def derived(self, purpose: str) -> str:
        return digest_of(f"{purpose}:{self.secret}")

    def has_state(self, state: str) -> bool:
        sent = state.encode(errors="replace")
        return bool(self.secret) and hmac.compare_digest(sent, self.derived("state").encode())


class Provider:
    def __init__(self, issuer: str, client_id: str, client_secret: str, return_address: str) -> None:
        self._return_address = return_address
        self._registration: dict[str, Any] = {
            "issuer": issuer,
            "client_id": client_id,
            "client_secret": client_secret,
            "server_metadata_url": f"{issuer.rstrip('/')}/.well-known/openid-configuration",
            "client_kwargs": {
                "scope": "openid profile",
                "code_challenge_method": "S256",
                "verify": httpx2.create_ssl_context(),  # made once, since that holds up the event loop
            },
        }
        self._turns = asyncio.Semaphore(_MOST_AT_ONCE)
        self._client: Any = None
        self._made_at = 0.0

    async def address_for(self, attempt: Attempt) -> str:
        """Where to send the browser."""
        proofs = {purpose: attempt.derived(purpose) for purpose in ("state", "nonce", "code_verifier")}
        async with self._asking() as client:
            return str((await client.create_authorization_url(self._return_address, **proofs))["url"])

    async def person_for(self, attempt: Attempt, code: str) -> Person:
        """Authlib checks the ID token's signature, issuer, audience, nonce and expiry."""
        async with self._asking() as client:
            token = await client.fetch_access_token(
                self._return_address, code=code, code_verifier=attempt.derived("code_verifier")
            )
            claims = await client.parse_id_token(token, attempt.derived("nonce"))
            if claims is None:
                raise OAuthError("no_id_token")
        return person_from(claims)

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[Any]:
        if self._client is None or monotonic() - self._made_at > _REMEMBERED_SECONDS:
            self._client, self._made_at = OAuth().register("provider", **self._registration), monotonic()
        try:
            async with asyncio.timeout(ANSWER_SECONDS), self._turns:
                yield self._client
        except OAuthError as error:
            log_refusal(str(error.error), str(error.description))
            raise NotVouchedFor(str(error.error)[:40]) from None
        except Exception as error:  # a reply of the wrong shape surfaces as almost any type
            log.warning("sign_in_provider_down", cause=type(error).__name__)
            raise ProviderDown(type(error).__name__) from None


def log_refusal(error: str, description: str) -> None:
    """Only its codes, since a provider's description may quote what it was sent."""
    log.warning("sign_in_refused", cause=error[:40], entra_codes=_ENTRA_CODE.findall(description)[:3])
