import re

import pytest

from tests.support.harness import running
from tests.support.pages import signed_in, submit, text_of
from weatherwyze.people.crews import Crew, all_crews, put_crews

pytestmark = pytest.mark.anyio


async def stored(harness):
    return await harness.service.database.read(all_crews)


async def test_an_admin_adds_edits_and_removes_a_crew(harness):
    name = "Équipe <Nord>/Est & fils"
    async with signed_in(harness) as client:
        listed = await submit(client, "/crews/edit", new="yes", name=name, phone="514 555-0101")
        assert "+15145550101" in listed.text and "<Nord>" not in listed.text
        form = await client.get(re.search(r'href="(/crews/edit\?[^"]+)"', listed.text)[1])
        assert 'value="+15145550101"' in form.text

        assert "exists" in text_of(await submit(client, "/crews/edit", new="yes", name=name.upper()))
        refused = await submit(client, "/crews/edit", name=name, phone="555-0102", territory="Laval")
        assert "not one phone number" in text_of(refused) and 'value="Laval"' in refused.text
        assert await stored(harness) == [Crew(name, "+15145550101")]

        await submit(client, "/crews/edit", name=name, territory="Laval")
        assert await stored(harness) == [Crew(name, territory="Laval")]
        await submit(client, "/crews/remove", name=name)
        assert await stored(harness) == []


async def test_a_supervisor_reads_the_list_and_a_reader_does_not(harness):
    keys = harness.service.keys
    async with signed_in(harness, keys.add("North supervisor", "supervisor")) as client:
        page = await client.get("/crews")
        assert (page.status_code, "/crews/edit" in page.text) == (200, False)
        for address in ("/crews/edit", "/crews/remove", "/crews/import"):
            refused = await submit(client, address, name="Ash")
            assert (refused.status_code, "needs the admin role" in text_of(refused)) == (403, True)
    async with signed_in(harness, keys.add("Wall screen", "reader")) as client:
        assert (await client.get("/crews")).status_code == 403


async def test_booked_crews_that_a_stop_would_not_reach_are_listed(database_url):
    known = [Crew("Ash", "+13135550101"), Crew("Cedar"), Crew("Fir", email="fir@example.com")]
    async with running(database_url=database_url, sms_url="never used") as harness:
        for crew in ("ash", "Birch", "BIRCH", "birch ", "Cedar", "Cedar", None, "Fir"):
            harness.book(crew=crew)
        harness.book(crew="Elm", progress="completed")
        await harness.service.database.write(put_crews, known)
        async with signed_in(harness) as client:
            page = text_of(await client.get("/crews"))
    assert (
        "Open bookings BIRCH It is not in the list. 3 Add Cedar It has no phone or e-mail address. 2 Edit "
        "No crew These bookings name no crew. 1 "
        "Fir No gateway is set up for its phone or e-mail address. 1 Edit In the list: 3"
    ) in page


async def test_an_import_keeps_what_it_does_not_give(harness):
    ash = Crew("Ash", "+13135550101", "ash@example.com", "fr", territory="North")
    birch = Crew("Birch", "+13135550102")
    await harness.service.database.write(put_crews, [ash, birch])
    text = (
        f"Crew,Phone,Territory,Notes\nASH,,South,{'x' * 20_000}\nBirch,555,East,\n"
        "Cedar,3135550103,,\nCedar,,West,\n"
    )
    async with signed_in(harness) as client:
        first, again = [
            text_of(await submit(client, "/crews/import", files={"file": ("crews.csv", text)}))
            for _ in range(2)
        ]
    assert "1 added, 1 updated, 0 unchanged. Rows left out: 1. Row 3: “555” is not one phone" in first
    assert "0 added, 0 updated, 2 unchanged" in again
    cedar = Crew("Cedar", "+13135550103", territory="West")
    assert await stored(harness) == [ash._replace(territory="South"), birch, cedar]
