"""What one open board costs the server each time that it refreshes."""

import statistics

from tests.benchmarks.figures import show_amount
from tests.benchmarks.installation import installed
from tests.support.harness import KEY
from tests.support.pages import counts_of, rows_of

ROUNDS = 15
VIEWS = {
    "the first page": "/",
    "the last page": "/?page=9999",
    "a search": "/?q=roofing+job",
    "today's Go": "/?day=today&status=go",
}


def cpu_of(client, address):
    """The server's seconds of CPU for one page, over all its threads."""
    before = client.get("/bench/cpu").json()
    client.get(address).raise_for_status()
    return client.get("/bench/cpu").json() - before


def refreshes(grid, count):
    with installed(grid, count) as installation, installation.serving() as client:
        installation.upstream.replace_some_alerts()
        installation.cycle(client)
        client.post("/sign-in", data={"key": KEY})
        counts = counts_of(client.get("/"))
        assert (sum(counts.values()), counts["unknown"]) == (count, 0), counts
        for name, address in VIEWS.items():
            assert rows_of(client.get(address)), name
            seconds = statistics.median(cpu_of(client, address) for _ in range(ROUNDS))
            show_amount(f"A board of {count:,}: {name}", seconds, "s of CPU", 0.1)
    print(f"  {counts}")
