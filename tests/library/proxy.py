"""A reverse proxy that strips a prefix, as nginx's `location /a/ { proxy_pass http://b/; }`."""

import re
import select
import socket
import socketserver
from contextlib import contextmanager, suppress
from threading import Thread


def relay(one, other):
    with suppress(ConnectionError):
        while True:
            source = select.select([one, other], [], [])[0][0]
            if not (data := source.recv(65536)):
                return
            (other if source is one else one).sendall(data)


@contextmanager
def proxy(upstream, prefix):
    """Gives the proxy's address. Anything outside `prefix` gets 404."""
    port, prefix = int(upstream.rpartition(":")[2]), prefix.encode()

    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            head = b""
            while (line := self.rfile.readline()).strip():
                head += line
            if not head:  # Browsers connect ahead of need.
                return
            method, target, rest = head.split(b" ", 2)
            if target == prefix:
                self.answer(b"301 Moved\r\nLocation: %s/" % prefix)
            elif not target.startswith(prefix + b"/"):
                self.answer(b"404 Not Found")
            else:
                # One request to a connection, so that each is rewritten.
                rest = re.sub(rb"(?i)connection: keep-alive", b"Connection: close", rest)
                with socket.create_connection(("127.0.0.1", port)) as server:
                    server.sendall(b"%s %s %s" % (method, target.removeprefix(prefix), rest))
                    server.sendall(b"X-Forwarded-For: 127.0.0.1\r\n\r\n")
                    relay(self.request, server)

        def answer(self, status):
            self.wfile.write(b"HTTP/1.0 %s\r\nContent-Length: 0\r\n\r\n" % status)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
