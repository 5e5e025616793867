import re
import subprocess
import sys
import time
from contextlib import aclosing

import httpx
import pytest

from tests.support.harness import HOUR, NOW, SettableClock
from tests.support.pages import counts_of, text_of
from weatherwyze.board.listing import Filters, read_board
from weatherwyze.demo.service import fill_board, open_demo

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("hours_later", [0, 9, 17, 4 * 24 + 5])
@pytest.mark.slow
async def test_the_board_has_every_status_whenever_the_demo_starts(tmp_path, hours_later):
    async with aclosing(open_demo(tmp_path, SettableClock(NOW + hours_later * HOUR))) as service:
        await fill_board(service)
        counts = (await read_board(service, Filters(), 1)).counts
    assert sum(counts.values()) == 40
    assert counts["go"] >= 25 and counts["stop"] >= 3 and counts["caution"] >= 2
    assert (counts["unknown"], counts["early"]) == (2, 1)


def test_the_printed_link_opens_the_full_board(monkeypatch):
    monkeypatch.setenv("WEATHERWYZE_MAP_TILES", "https://tiles.example.com/{z}/{x}/{y}.png")
    command = [sys.executable, "-c", "from weatherwyze.cli.main import main; main()", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(found[0] for line in demo.stdout if (found := re.search(r"http://\S+", line)))
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
                board = client.get(link)
                grey = {counts_of(board)["unknown"]}
                for _ in range(10):  # through the watch's first sweeps
                    time.sleep(0.5)
                    grey.add(counts_of(client.get(board.url))["unknown"])
        finally:
            demo.terminate()
    assert sum(counts_of(board).values()) == 40
    assert counts_of(board)["go"] >= 25
    assert grey == {2}
    assert "Demo: invented weather." in text_of(board)
    assert "tiles.example.com" not in board.text
