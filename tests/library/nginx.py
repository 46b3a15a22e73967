"""A real nginx in front of a server."""

import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.server.clients import eventually

BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; {buffers}
    map $http_upgrade $connection_upgrade {{ default upgrade; '' close; }}
    server {{ listen 127.0.0.1:{port}; location /chat/ {{ proxy_pass {upstream}/; {settings} }} }}
}}
"""


@contextmanager
def nginx(upstream, settings=""):
    """Gives the address at which `upstream` is published, which ends in /chat."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def listening():
        assert server.poll() is None, "nginx did not start"
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    with TemporaryDirectory() as folder:
        buffers = " ".join(f"{name}_temp_path {name};" for name in BUFFERS)
        text = CONFIGURATION.format(
            buffers=buffers, port=port, upstream=upstream, settings=settings
        )
        Path(folder, "nginx.conf").write_text(text)
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with subprocess.Popen(
            [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        ) as server:
            try:
                eventually(listening)
                yield f"http://127.0.0.1:{port}/chat"
            finally:
                server.terminate()
