"""A client that we did not write, over real TLS on 127.0.0.1."""

import asyncio
import socket
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from ipaddress import ip_address

import pytest
import uvicorn
from azure.core.credentials import AccessToken
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from PowerPlatform.Dataverse.client import DataverseClient
from PowerPlatform.Dataverse.core.errors import HttpError

from tests.support.harness import DAY, HOUR, KEY, SOON
from tests.support.odata import BIND, hours, zulu
from weatherwyze.api.app import create_api

pytestmark = pytest.mark.anyio
BOOKING = "bookableresourcebooking"


class KeyAsToken:
    def get_token(self, *scopes, **options):
        return AccessToken(KEY, 2**32)


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - DAY, now + DAY)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)


@asynccontextmanager
async def served(app, certificate):
    config = uvicorn.Config(app, ssl_certfile=certificate, log_config=None, lifespan="off", ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"https://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await serving


def create_update_page_and_delete(url):
    with DataverseClient(url, KeyAsToken()) as client:
        records = client.records
        site = {"msdyn_name": "00420", "msdyn_postalcode": "48226", "wwz_work": "roofing"}
        order = {BIND: f"/msdyn_workorders({records.create('msdyn_workorder', site)})"}
        ids = [
            records.create(BOOKING, {"name": f"Job {n}", **hours(SOON + n * HOUR), **order}) for n in range(6)
        ]

        records.update(BOOKING, ids[1], {"name": "Moved", **hours(SOON + DAY)})
        moved = records.retrieve(BOOKING, ids[1], expand=["msdyn_workorder"])
        assert (moved["wwz_status"], moved["msdyn_workorder"]["msdyn_name"]) == ("go", "00420")

        later = f"starttime gt {zulu(SOON)}"
        pages = records.list_pages(
            BOOKING, filter=later, select=["name"], orderby=["starttime desc"], page_size=2
        )
        names = [[record["name"] for record in page] for page in pages]
        assert names == [["Moved", "Job 5"], ["Job 4", "Job 3"], ["Job 2"]]

        records.delete(BOOKING, ids[0])
        assert records.retrieve(BOOKING, ids[0]) is None
        with pytest.raises(HttpError, match="there is no booking"):
            records.update(BOOKING, ids[0], {"name": "Gone"})


async def test_it_creates_updates_pages_and_deletes(harness_on_each_database, tmp_path, monkeypatch):
    certificate = tmp_path / "loopback.pem"
    write_certificate(certificate)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    async with served(create_api(harness_on_each_database.service), certificate) as url:
        await asyncio.to_thread(create_update_page_and_delete, url)
