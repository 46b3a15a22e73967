"""A real PostgreSQL server for the tests, in a temporary folder on a free loopback port."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


def free_port():
    """A port that the system gives to nobody else while a server starts on it.

    A connection closed from this end keeps it in TIME_WAIT for a minute. Servers can still bind it.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
        return address[1]


def memory_folder():
    """A database is hundreds of files, and deleting those from a disk can take a second."""
    shared = Path("/dev/shm")
    return shared if shared.is_dir() and shutil.disk_usage(shared).free > 2**31 else None


def programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    found = debian[-1] if debian else shutil.which("pg_ctl")
    assert found, "The tests need PostgreSQL's server programs; `make test` installs them."
    return Path(found).resolve().parent


class Postgres:
    def __init__(self, folder=None):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="steadychat-postgres-", dir=folder)
        self.numbers = itertools.count()
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.control("start")

    def run(self, program, *arguments):
        command = [programs() / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def control(self, action):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -F"
        self.run("pg_ctl", "-w", "-m", "fast", "-l", f"{self.folder}/log", "-o", options, action)

    def new_database(self):
        server, name = f"postgresql://postgres@127.0.0.1:{self.port}", f"db{next(self.numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    @contextmanager
    def database(self):
        db = self.new_database()
        yield db
        server, _, name = db.rpartition("/")
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def pgbouncer(self, db):
        """The address of `db` through a PgBouncer in transaction mode."""
        port, settings = free_port(), Path(self.folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "The tests need PgBouncer; `make test` installs it."
        command = [program, settings]
        with subprocess.Popen(command, user=self.user, stderr=subprocess.PIPE, text=True) as pooler:
            try:
                assert any("process up" in line for line in pooler.stderr)
                yield db.replace(f":{self.port}/", f":{port}/")
            finally:
                pooler.kill()

    def close(self):
        self.control("stop")
        shutil.rmtree(self.folder)
