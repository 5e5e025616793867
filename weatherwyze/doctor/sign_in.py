"""Whether the OpenID provider answers, and knows this client. Nobody is signed in."""

from collections.abc import AsyncIterator

from weatherwyze.doctor.environment import invalid, usable, variable
from weatherwyze.doctor.examination import Examination, Finding
from weatherwyze.people.provider import CALLBACK, Attempt, NotVouchedFor, Provider, ProviderDown
from weatherwyze.web.settings import WebSettings

_SUBJECT = "Sign-in"
_ISSUER = "Check WEATHERWYZE_OIDC_ISSUER, and that this machine can reach it."
_CLIENT = "Check WEATHERWYZE_OIDC_CLIENT_ID and WEATHERWYZE_OIDC_CLIENT_SECRET (its value; secrets expire)."


def examine_sign_in() -> Examination:
    return Examination(_SUBJECT, _findings(), _ISSUER)


async def _findings() -> AsyncIterator[Finding]:
    if "oidc_issuer" in invalid(WebSettings):
        yield Finding(_SUBJECT, "failed", f"not tried, since {variable('oidc_issuer')} is not valid")
        return
    settings = usable(WebSettings)
    if not (settings.oidc_issuer and settings.oidc_client_id and settings.oidc_client_secret):
        yield Finding(_SUBJECT, "not set up", "WEATHERWYZE_OIDC_ISSUER is not set, so people use keys")
        return
    secret, back = settings.oidc_client_secret.get_secret_value(), settings.public_root + CALLBACK
    yield await _tried(Provider(settings.oidc_issuer, settings.oidc_client_id, secret, back))


async def _tried(provider: Provider) -> Finding:
    """Offers a code that was never issued. The refusal says whether the code or the client is at fault."""
    attempt, refusal = Attempt.new(), "no refusal"
    try:
        await provider.address_for(attempt)
        await provider.person_for(attempt, "weatherwyze-doctor")
    except ProviderDown as error:
        return Finding(_SUBJECT, "failed", f"no OpenID provider answers there ({error})", _ISSUER)
    except NotVouchedFor as error:
        refusal = str(error)
    if refusal in ("invalid_client", "unauthorized_client"):
        return Finding(_SUBJECT, "failed", f"the provider refuses this client ({refusal})", _CLIENT)
    # A provider may look at the code before the secret.
    advice = f"Sign in once to prove the secret, the roles and the redirect URI, PUBLIC_URL{CALLBACK}."
    if refusal == "invalid_grant":
        return Finding(_SUBJECT, "ok", "the provider answers, and has not refused this client", advice)
    return Finding(_SUBJECT, "warning", f"the provider's answer to a trial is unusual ({refusal})", advice)
