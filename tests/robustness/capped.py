"""Runs the `weatherwyze` command in a process that cannot map more than MEMORY bytes."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support.harness import KEY
from weatherwyze.demo.services import urls_under

pytest.importorskip("resource", reason="this system cannot cap a process's memory", exc_type=ImportError)

MEGABYTE = 1_000_000
MEMORY = 1000 * MEGABYTE
HUNG_AFTER = 120  # seconds: it ends a hang, and measures no speed
_LAUNCH = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, ({MEMORY}, {MEMORY}))
from weatherwyze.cli.main import main
main()
"""


def _process(arguments, folder, sources, settings):
    ours = {
        "api_key": KEY,
        "database_url": f"sqlite:///{folder}/capped.db",
        **urls_under(sources),
        **settings,
    }
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WEATHERWYZE_")}
    environment |= {f"WEATHERWYZE_{name.upper()}": str(value) for name, value in ours.items()}
    # Both reserve address space for each core, which would make the cap depend on the machine.
    environment |= {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    return {"args": [sys.executable, "-c", _LAUNCH, *map(str, arguments)], "env": environment}


def run(*arguments, folder, sources, **settings):
    """`sources` is the root of a loopback server. Other keywords are settings."""
    process = _process(arguments, folder, sources, settings)
    return subprocess.run(**process, capture_output=True, text=True, timeout=HUNG_AFTER)


@contextmanager
def serving(folder, sources, **settings):
    """Yields the service's address. The service must outlive the block, and log no crash."""
    log = folder / "service.log"
    arguments = _process(["serve", "--port", 0], folder, sources, settings)
    with log.open("w") as sink, subprocess.Popen(**arguments, stdout=sink, stderr=sink) as process:
        try:
            give_up = time.monotonic() + HUNG_AFTER
            while not (address := re.search(r"(http://127\.0\.0\.1:\d+)/ ", log.read_text())):
                assert process.poll() is None and time.monotonic() < give_up, log.read_text()
                time.sleep(0.05)
            yield address[1]
            assert process.poll() is None and "Traceback" not in log.read_text(), log.read_text()
        finally:
            process.kill()


def pad(archive, name, size):
    """Adds `size` spaces to a ZIP file, without holding them all."""
    with archive.open(name, "w") as part:
        for done in range(0, size, MEGABYTE):
            part.write(b" " * min(MEGABYTE, size - done))
