"""The product's HTTP API, for the rows that need no browser."""

from contextlib import closing

import httpx

PREFIX = "/api/v1/chat"


class Api:
    def __init__(self, address):
        self.address = address
        self._client = httpx.Client(base_url=address + PREFIX, timeout=120, trust_env=False)

    def close(self):
        self._client.close()

    def get(self, path, **query):
        return self._client.get(path, params=query).raise_for_status()

    def patch(self, path, **fields):
        return self._client.patch(path, json=fields).raise_for_status()

    def post(self, path, **fields):
        return self._client.post(path, json=fields).raise_for_status()

    def upload(self, session, name, data):
        query = {"session_id": session, "name": name}
        return self._client.post("/files", params=query, content=data).raise_for_status()

    def delete(self, path):
        return self._client.delete(path).raise_for_status()

    def first_html(self, session):
        return self._client.get(f"{self.address}/c/{session}").raise_for_status()

    def live(self, session):
        return f"{self.address.replace('http', 'ws', 1)}{PREFIX}/live?session_id={session}"


def api(server):
    return closing(Api(server.address))
