import html
import re
from dataclasses import replace

import pytest

from tests.support.harness import HOUR, SOON, running
from tests.support.pages import signed_in, submit, text_of
from weatherwyze.demo.weather import Conditions
from weatherwyze.policy.documents import with_value
from weatherwyze.policy.export import export_policy, policy_values
from weatherwyze.policy.load import parse_policy, validate_policy
from weatherwyze.policy.revisions import shipped_policy
from weatherwyze.web.policy_forms import form_for, seen_by
from weatherwyze.web.policy_frame import edit_address

pytestmark = pytest.mark.anyio

SHIPPED = policy_values(shipped_policy())
ROOFING = ("work", "roofing")
GUSTS, HEAT = (*ROOFING, "limits", "wind_gust"), (*ROOFING, "limits", "heat_index")
MACHINE = "<b>Lift</b> 60/J"


@pytest.fixture
async def client(harness):
    async with signed_in(harness) as opened:
        yield opened


def hidden(response, *names):
    found = (re.search(f'name="{name}" value="([^"]*)"', response.text) for name in names)
    return {name: html.unescape(value[1]) for name, value in zip(names, found, strict=True)}


async def fill(client, path, opened=None, **fields):
    opened = opened or await client.get(edit_address(*path))
    typed = {name.replace("__", "-"): text for name, text in fields.items()}
    return await submit(client, edit_address(*path), **hidden(opened, "was"), **typed)


async def sign(client, reason="Tighter"):
    seen = hidden(await client.get("/policy/draft/preview"), "in_force", "drafted", "loosened")
    return await submit(client, "/policy/draft/preview", reason=reason, **seen)


def test_every_form_sent_back_untouched_changes_nothing():
    paths = [(), *(("alerts", name) for name in SHIPPED["alerts"])]
    for name, work in SHIPPED["work"].items():
        paths += [
            ("work", name),
            *(("work", name, key, each) for key in ("limits", "alerts") for each in work.get(key, ())),
        ]
    for path in paths:
        form = form_for(path, seen_by(path, SHIPPED))
        assert form.wanted(form.shown()) == form.was, path


def test_a_form_keeps_the_keys_that_it_does_not_show():
    step = {"above": "100 degF", "rest": "10 min", "later": 1}
    was = with_value({}, HEAT, {"caution_above": "90 degF", "later": 2, "steps": [step]})
    form = form_for(HEAT, was)
    assert form.wanted(form.typed({"steps-0-rest": "20"})) == with_value(
        was, (*HEAT, "steps"), [step | {"rest": "20 min"}]
    )


def test_a_deleted_step_leaves_a_later_ones_problem_at_its_own_field():
    steps = [{"above": "100 degF", "rest": "10 min"}, {"above": "105 degF", "rest": "20 min"}]
    form = form_for(HEAT, with_value({}, HEAT, {"steps": steps}))
    typed = form.typed({"steps-0-delete": "on"})
    assert form.wanted(typed) == with_value({}, HEAT, {"steps": steps[1:]})
    assert form.field_path((*HEAT, "steps", "0", "rest"), typed) == (*HEAT, "steps", "1", "rest")


REFUSED = [
    (GUSTS, {"stop_above": "20"}, "caution_above", "The Caution must come before the Stop."),
    (GUSTS, {"stop_above__unit": ""}, "stop_above", "Choose a unit."),
    (GUSTS, {"stop_above": "3,5"}, "stop_above", "Enter a number"),
    (GUSTS, {"stop_above": "900"}, "stop_above", "Use a value between 0 and 310.686 mph."),
    (GUSTS, {"lookback": "30", "lookback__unit": "h"}, "lookback", "Use a value from 0 min to 24 h."),
    (GUSTS, {"source": "x" * 2001}, "source", "This is too long."),
    (GUSTS, {"stop_above": "", "caution_above": ""}, None, "Give a figure"),
    (ROOFING, {"aliases": "Trench"}, "aliases", "already belongs to Excavation"),
    (("alerts", "Tornado Warning"), {"indoor": "note"}, "indoor", "This warning stops all work"),
    (("alerts", "Frog Warning"), {"indoor": "note"}, None, "A new alert needs a level"),
    (("customer", "x" * 101), {}, None, "A name is 1 to 100"),
    ((), {"stop_within": "25"}, "caution_within", "at least the Stop’s"),
    (
        (*ROOFING, "limits", "temperature"),
        {"steps__0__above": "100", "steps__0__above__unit": "degF", "steps__0__rest": "60"},
        "steps-0-rest",
        "to 55 min.",
    ),
]


async def test_a_refusal_is_shown_at_its_field_with_what_was_typed_and_saves_nothing(client):
    for path, fields, name, sentence in REFUSED:
        answer = await fill(client, path, **fields)
        assert (answer.status_code, sentence in text_of(answer)) == (400, True), fields
        assert re.findall(r'name="([\w-]+)" aria-invalid', answer.text) == ([name] if name else [])
        assert all(text in answer.text for text in fields.values())
    assert "Changes" not in text_of(await client.get("/policy/draft"))


async def test_a_machine_is_added_signed_compared_printed_exported_and_undone(client, harness):
    plate = ("equipment", MACHINE, "limits", "wind_gust")
    await fill(client, plate, stop_above="12.5", stop_above__unit="m/s", basis="manufacturer")
    assert (await sign(client, reason=" ")).status_code == 400
    assert "Revision 1 · Signed by environment" in text_of(await sign(client, "New lift"))
    assert harness.service.policy.find_equipment(MACHINE).limits[0].thresholds[0].value == 45

    compared = await client.get("/policy/compare?old=0&new=1")
    assert f"{MACHINE} › Gusts Not set → Stop above 12.5 m/s" in text_of(compared)
    assert MACHINE not in compared.text
    assert "above 12.5 m/s Manufacturer" in text_of(await client.get("/policy/binder?revision=1"))
    assert parse_policy((await client.get("/policy/export")).text).digest == harness.service.policy.digest

    assert f"{MACHINE} Removed Looser" in text_of(await submit(client, "/policy/draft/restore", revision=0))
    assert "They follow each release" in text_of(await sign(client, "Sold"))
    assert "Not in force" in text_of(await client.get("/policy/binder?revision=1"))
    assert re.search(
        "Revision 2 In force Sold .* Revision 1 New lift", text_of(await client.get("/policy/revisions"))
    )
    assert (await client.get("/policy/binder?revision=3")).status_code == 404


async def test_a_looser_policy_is_shown_against_the_defaults(client):
    await fill(client, GUSTS, stop_above="40")
    assert "Looser than the shipped defaults: 1" in text_of(page := await sign(client))
    assert "Roofing › Gusts › Stop above 35 mph → 40 mph" in text_of(page)


async def test_two_tabs_on_one_form_lose_nothing(client):
    opened = await client.get(edit_address(*GUSTS))
    await fill(client, GUSTS, opened, stop_above="30", source="Contract")
    page = await fill(client, GUSTS, opened, stop_above="33", caution_above="20")
    assert "The other: 30 mph Yours: 33 mph" in text_of(page)
    assert "Preview and sign" not in text_of(page)
    page = await submit(client, "/policy/draft/decide", keep="mine", **hidden(page, "conflict"))
    assert all(words in text_of(page) for words in ("→ 33 mph", "→ 20 mph", "→ Contract", "Preview and sign"))
    assert "Changes" not in text_of(await submit(client, "/policy/draft/discard"))


async def test_two_sound_edits_that_clash_cannot_be_signed(client, harness):
    async with signed_in(harness, harness.service.keys.add("South officer", "admin")) as south:
        await fill(south, GUSTS, caution_above="33")
        await fill(client, GUSTS, stop_above="30")
        await sign(client)
        page = await south.get("/policy/draft/preview", follow_redirects=True)
        assert "Roofing › Gusts › Caution above : The Caution must come before" in text_of(page)
        await fill(south, GUSTS, caution_above="28")
        assert "Signed by South officer" in text_of(await sign(south))


async def test_a_new_kind_starts_from_another_and_can_be_removed(client):
    page = await submit(client, "/policy/draft/work", name=" Solar ", like="roofing")
    assert "above 26 mph above 35 mph" in text_of(page)
    again = await submit(client, "/policy/draft/work", name="Solar", like="indoor")
    assert (again.status_code, "already has this name" in text_of(again)) == (400, True)
    assert "Wind Advisory Caution" in text_of(
        await fill(client, ("work", "Solar", "alerts", "Wind Advisory"), level="caution")
    )
    assert "Changes" not in text_of(await fill(client, ("work", "Solar"), remove="1"))


async def test_an_import_goes_into_the_draft_and_a_bad_one_names_its_fault(client):
    async def send(content):
        return await submit(client, "/policy/draft/import", files={"file": ("ours.toml", content)})

    stricter = validate_policy(with_value(SHIPPED, (*GUSTS, "stop_above"), "30 mph"))
    assert "Changes: 1" in text_of(await send(export_policy(stricter).encode()))
    for content, fault in (
        (b"[work.roof.limits.wind_gust]\nstop_above = 35", "stop_above: 35 has no unit"),
        (b"\xff\xfe", "not UTF-8"),
        (b"#" * 1_000_100, "over 1 MB"),
    ):
        answer = await send(content)
        assert (answer.status_code, fault in text_of(answer), "Changes: 1" in text_of(answer)) == (
            400,
            True,
            True,
        )


async def test_a_damaged_form_or_address_is_refused(client):
    assert (await submit(client, edit_address(*GUSTS), was="[")).status_code == 400
    for path in (("work",), ("work", "diving"), (*ROOFING, "limits", "mood")):
        assert (await client.get(edit_address(*path))).status_code == 404


async def test_everyone_reads_and_only_an_admin_edits(harness):
    harness.book(work="Gutter swap"), harness.book(work="gutter  SWAP"), harness.book()
    async with signed_in(harness, harness.service.keys.add("Desk", "supervisor")) as client:
        page = await client.get("/policy")
        assert re.search("gutter swap Kind of work · Bookings: 2", text_of(page), re.IGNORECASE)
        assert "/policy/draft" not in page.text
        assert (await client.get("/policy/draft")).status_code == 403
        for action in ("map", "work", "decide", "restore", "import", "discard", "edit", "preview"):
            assert (await submit(client, f"/policy/draft/{action}")).status_code == 403


async def test_a_policy_file_makes_the_pages_read_only(client, tmp_path):
    await fill(client, GUSTS, stop_above="30")
    await sign(client)
    (path := tmp_path / "ours.toml").write_text('[work.mast.limits.wind_gust]\nstop_above = "44 mph"')
    async with running(policy=path) as harness, signed_in(harness) as admin:
        page = text_of(await admin.get("/policy"))
        assert "cannot be edited here" in page
        assert "gusts above 44 mph" in page
        assert "Revision 1" not in page
        assert (await submit(admin, "/policy/draft/restore", revision=0)).status_code == 409


async def test_every_shipped_source_is_shown_in_french(client):
    limits = [limit for work in shipped_policy().works.values() for limit in work.limits]
    cited = [each for limit in limits for each in (limit, *limit.steps)]
    assert [each.source for each in cited if each.source_in("fr") == each.source_in("en")] == []
    binder = text_of(await client.get("/policy/binder", headers={"Accept-Language": "fr"}))
    assert "la plaque de l’appareil prévaut" in binder and "Our own" not in binder


async def test_the_preview_lists_a_day_that_gets_looser_while_its_job_stays_a_stop(client, harness):
    def weather(_latitude, _longitude, hour):
        return replace(Conditions(), gust_kmh={SOON + HOUR: 120, SOON + 25 * HOUR: 60}.get(hour, 18))

    harness.world.weather = weather
    job = harness.book(hours=28, daily_hours="07:00-18:00")
    await harness.service.bookings.current([job.id])
    await fill(client, GUSTS, stop_above="50")
    shown = text_of(await client.get("/policy/draft/preview"))
    assert re.search(r"Job Looser Tomorrow, .* Stop → Caution .*gusts of 37 mph", shown, re.IGNORECASE)
