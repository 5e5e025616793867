import pytest

pytestmark = pytest.mark.anyio

CREWS = "/api/v1/crews"


async def test_a_crew_is_created_read_replaced_and_removed(harness_on_each_database):
    admin = harness_on_each_database.client()
    address = f"{CREWS}/Équipe Nord%2FEst 2"
    body = {"phone": "(514) 555-0101", "language": "fr", "supervisor": {"email": "nord@example.com"}}
    created = await admin.put(address, json=body)
    assert (created.status_code, created.json()["phone"]) == (201, "+15145550101")
    assert (await admin.get(f"{CREWS}/éQUIPE  nord/est 2")).json() == created.json()
    assert (await admin.put(address, json=created.json())).status_code == 200

    await admin.put(address, json={"territory": "Laval"})
    (crew,) = (await admin.get(CREWS)).json()["crews"]
    assert {k: v for k, v in crew.items() if v} == {"name": "Équipe Nord/Est 2", "territory": "Laval"}
    assert [(await admin.delete(address)).status_code for _ in range(2)] == [204, 404]
    assert (await admin.get(address)).status_code == 404
    assert (await admin.get(f"{CREWS}/a%00b")).status_code == 422


async def test_a_bad_detail_is_named_and_changes_nothing(harness):
    admin = harness.client()
    stored = (await admin.put(f"{CREWS}/Ash", json={"phone": "3135550101"})).json()
    for body, field in (
        ({"supervisor": {"phone": "313-555-0101/313-555-0102"}}, "supervisor.phone"),
        ({"phon": "3135550102"}, "phon"),
        ({"language": "es"}, "language"),
        ({"name": "Birch"}, "name"),
    ):
        reply = await admin.put(f"{CREWS}/Ash", json=body)
        assert (reply.status_code, reply.json()["detail"].partition(":")[0]) == (422, field)
    assert (await admin.get(f"{CREWS}/Ash")).json() == stored


async def test_dispatchers_see_the_numbers_and_only_an_admin_changes_them(harness):
    api, keys = harness.api, harness.service.keys
    for role, listing in (("reader", 403), ("dispatcher", 200), ("supervisor", 200)):
        client = harness.client(api, keys.add(role, role))
        assert (await client.get(CREWS)).status_code == listing
        assert (await client.delete(f"{CREWS}/Ash")).status_code == 403
        assert (await client.put(f"{CREWS}/Ash", json={})).status_code == 403
    refusal = (await client.put(f"{CREWS}/Ash", json={})).json()["detail"]
    assert refusal == "this needs the admin role, and 'supervisor' has the supervisor role"
