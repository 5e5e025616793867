"""A bare HTTP client: httpx would cost more than the server that it measures."""

import asyncio
import json
import re
import time

from tests.support.harness import KEY

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


def request(path, body=None):
    content = json.dumps(body).encode() if body else b""
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {KEY}\r\n"
    return (
        f"{head}Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content
    )


async def latencies(port, requests, carry_on, pause=0.0):
    """Sends the requests one after another on one connection, for as long as `carry_on()`."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    taken = []
    for each in requests:
        began = time.perf_counter()
        writer.write(each)
        head = await reader.readuntil(b"\r\n\r\n")
        body = await reader.readexactly(int(_LENGTH.search(head)[1]))
        taken.append(time.perf_counter() - began)
        assert head.startswith(b"HTTP/1.1 200") and b'"status":"unknown"' not in body, head + body
        if not carry_on():
            break
        if pause:
            await asyncio.sleep(pause)
    writer.close()
    return taken


async def rate(port, requests, seconds, connections=32):
    """Requests answered a second. The connections share the one iterator, so none is sent twice."""
    began = time.perf_counter()
    runs = await asyncio.gather(
        *(
            latencies(port, requests, lambda: time.perf_counter() < began + seconds)
            for _ in range(connections)
        )
    )
    return sum(map(len, runs)) / (time.perf_counter() - began)
