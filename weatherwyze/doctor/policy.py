"""Whether the policy in force loads, and which of the shipped protections it lacks."""

from collections.abc import AsyncIterator

from weatherwyze.doctor.examination import Examination, Finding
from weatherwyze.policy.load import PolicyError
from weatherwyze.policy.protections import lacking
from weatherwyze.policy.revisions import configured_policy
from weatherwyze.settings import Settings


def examine_policy(settings: Settings) -> Examination:
    advice = "Correct the file that WEATHERWYZE_POLICY names." if settings.policy else "Mend the database."

    async def findings() -> AsyncIterator[Finding]:
        try:
            policy, revision = configured_policy(settings)
        except PolicyError as error:
            detail = str(error) if settings.policy else "the database, which holds it, cannot be read"
            yield Finding("Policy", "failed", detail, advice)
            return
        origin = f"revision {revision.number}" if revision else settings.policy or "the shipped policy"
        if missing := lacking(policy):
            detail = "\n- ".join([f"{origin} lacks these protections of the shipped policy:", *missing])
            yield Finding(
                "Policy", "warning", detail, "Copy them from `weatherwyze policy export --shipped`."
            )
        else:
            yield Finding("Policy", "ok", f"{origin}, digest {policy.digest}")

    return Examination("Policy", findings(), advice)
