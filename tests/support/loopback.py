"""Serve a function from httpx.Request to httpx.Response over real HTTP/1.1 on 127.0.0.1."""

import socket
import ssl
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _serve(self):
        url = self.server.url + self.path
        request = httpx.Request(self.command, url, headers=self.headers.items(), content=self._read_body())
        time.sleep(self.server.latency)
        try:
            response = self.server.handle(request)
        except httpx.TransportError:
            self.close_connection = True
            return
        self.send_response_only(response.status_code)
        body = response.read()
        for name, value in response.headers.multi_items():
            # The body has been read and decoded, so these would no longer describe it.
            if name not in ("content-length", "content-encoding", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, handle, latency, tls):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.handle, self.latency, self.connections = handle, latency, set()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            # Each connection's own thread shakes hands, so a silent client holds up no other.
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self.connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):  # clients may hang up
            super().handle_error(request, client_address)


@contextmanager
def loopback(handle, *, latency=0.0, tls=None):
    """Yield a running server with a `.url`. `latency` is in seconds; `tls` is a server SSLContext.

    When `handle` raises an httpx.TransportError, the connection is dropped without an answer.
    """
    with _Server(handle, latency, tls) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
            for connection in server.connections.copy():  # a kept-alive one would go on being served
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
