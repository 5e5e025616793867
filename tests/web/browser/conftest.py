"""A real Chromium, on the real pages, served on loopback from invented weather."""

import asyncio
import shutil
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest
import uvicorn
from playwright.async_api import Page, async_playwright, expect

from tests.support.harness import KEY, Harness
from tests.support.pages import mixed_weather
from weatherwyze.watching import Watcher

expect.set_options(timeout=20_000)


@dataclass
class Desk:
    harness: Harness
    page: Page
    server: uvicorn.Server
    serving: asyncio.Task

    async def open(self, address="/"):
        """Checks every booking, and signs in on the way to `address`."""
        await Watcher(self.harness.service).cycle()
        await self.page.goto(address)
        await self.page.get_by_label("Your key").fill(KEY)
        await self.page.keyboard.press("Enter")
        await expect(self.page.get_by_role("link", name="Quick check").first).to_be_visible()
        await self.page.wait_for_load_state()

    async def stop_the_server(self):
        self.server.should_exit = True
        await self.serving


@pytest.fixture(scope="package")
async def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("there is no chromium on PATH")
    async with async_playwright() as playwright:
        # Playwright turns the back button's cache off, and dispatchers' browsers do not.
        launched = await playwright.chromium.launch(
            executable_path=program, ignore_default_args=["--disable-back-forward-cache"]
        )
        yield launched
        await launched.close()


@asynccontextmanager
async def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", server, task
        finally:
            server.should_exit = True
            await task


@pytest.fixture
async def desk(browser, harness):
    """Fails a test in which a script breaks, the content policy is breached, or a request leaves."""
    harness.world.weather, faults = mixed_weather, []
    async with (
        serving(harness.web) as (root, server, task),
        await browser.new_context(base_url=root, timezone_id="America/Detroit", locale="en-US") as context,
    ):
        page = await context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request", lambda request: request.url.startswith((root, "data:")) or faults.append(request.url)
        )
        yield Desk(harness, page, server, task)
    assert not faults
