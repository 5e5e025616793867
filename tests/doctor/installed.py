"""For .ci/installs: the doctor of an installed wheel must read every feed, here from invented services."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.loopback import loopback
from weatherwyze.demo.places import TOWNS, US_PLACES
from weatherwyze.demo.services import InventedServices, urls_under
from weatherwyze.demo.weather import World
from weatherwyze.domain.spans import system_clock
from weatherwyze.feeds.registry import FEEDS


def main(command):
    services = InventedServices(World(system_clock, towns=list(TOWNS), us_places=list(US_PLACES)))
    with loopback(services.handle) as server:
        settings = urls_under(server.url) | {"database_url": os.environ["WEATHERWYZE_DATABASE_URL"]}
        environment = {f"WEATHERWYZE_{name.upper()}": value for name, value in settings.items()}
        printed = subprocess.run(
            [command, "doctor"], env=environment, cwd=Path(command).parent, stdout=subprocess.PIPE, text=True
        )
    passed = [line.split(":")[0].split()[-1] for line in printed.stdout.splitlines() if line.startswith("ok")]
    if printed.returncode or not set(FEEDS).issubset(passed):
        sys.exit(printed.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
