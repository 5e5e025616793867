"""The service as docs/operations.md deploys it: two replicas on PostgreSQL, behind Caddy."""

import os
import re
import ssl
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from sqlalchemy import delete, func, insert, select

from tests.benchmarks.installation import reserved_port
from weatherwyze.db.columns import metadata
from weatherwyze.db.database import Database

MANUAL = Path(__file__).parents[2] / "docs/operations.md"
# With the name `localhost`, Caddy signs its own certificate and contacts nobody.
_ON_LOOPBACK = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"


def copy_database(source_url, target_url):
    """From SQLite to an empty PostgreSQL database."""
    with (
        closing(Database(source_url)) as source,
        closing(Database(target_url)) as target,
        source.reading() as reading,
        target.writing() as writing,
    ):
        for table in metadata.sorted_tables:
            writing.execute(delete(table))
            for rows in reading.execute(select(table)).mappings().partitions(500):
                writing.execute(insert(table), rows)
            if (counter := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, counter.name)
                writing.execute(select(func.setval(sequence, func.max(counter))))


class Replica:
    def __init__(self, installation, port, settings):
        self._installation, self._settings = installation, settings
        self.port, self.peak_megabytes = port, 0

    def start(self):
        self._process = self._installation.launch(self.port, **self._settings)

    def kill(self):
        if self._process.poll() is None:
            status = Path(f"/proc/{self._process.pid}/status").read_text()
            self.peak_megabytes = max(
                self.peak_megabytes, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000
            )
            self._process.kill()
            self._process.wait()


class Deployment:
    """The first replica leads, since it starts first."""

    def __init__(self, installation, **settings):
        self._installation, self._settings = installation, settings

    @contextmanager
    def running(self):
        with ExitStack() as started:
            proxy_port, *ports = (started.enter_context(reserved_port()) for _ in range(3))
            self.url = f"https://localhost:{proxy_port}"
            settings = self._settings | {"public_url": self.url}
            self.replicas = [Replica(self._installation, port, settings) for port in ports]
            for replica in self.replicas:
                replica.start()
                started.callback(replica.kill)
                _wait_for(lambda port=replica.port: httpx.get(f"http://127.0.0.1:{port}/readyz").is_success)
            folder = Path(started.enter_context(TemporaryDirectory()))
            (folder / "Caddyfile").write_text(_ON_LOOPBACK + self._site())
            own_files = {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
            proxy = subprocess.Popen(
                ["caddy", "run"], cwd=folder, env=os.environ | own_files, stderr=subprocess.DEVNULL
            )
            started.enter_context(proxy)
            started.callback(proxy.kill)
            _wait_for((authority := folder / "caddy/pki/authorities/local/root.crt").exists)
            self._trust = ssl.create_default_context(cafile=authority)
            with self.browser() as browser:
                _wait_for(lambda: browser.get("/healthz").is_success)
            yield self

    def browser(self):
        return httpx.Client(base_url=self.url, verify=self._trust, timeout=60)

    def _site(self):
        [site] = re.findall(r"```caddyfile\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
        addresses = {
            "weather.example.com": self.url,
            "127.0.0.1:8000": f"127.0.0.1:{self.replicas[0].port}",
            "127.0.0.1:8001": f"127.0.0.1:{self.replicas[1].port}",
        }
        return re.sub("|".join(map(re.escape, addresses)), lambda found: addresses[found[0]], site)


def _wait_for(is_so):
    for _ in range(600):
        with suppress(httpx.TransportError):
            if is_so():
                return
        time.sleep(0.5)
    raise TimeoutError("The deployment did not start.")
