"""The application under uvicorn, on a socket that is already listening."""

import socket
from collections.abc import Collection

import uvicorn

from pentodb.web.app import create_app
from pentodb.web.searches import Searches
from pentodb.web.served import Served


class Explorer(uvicorn.Server):
    def __init__(
        self, served: Served, host: str, listener: socket.socket, origins: Collection[str]
    ) -> None:
        served.prepare()
        self._listener = listener
        self._searches = Searches()
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        app = create_app(served, self._searches, host, origins)
        super().__init__(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))

    def serve_until_stopped(self) -> None:
        try:
            self.run([self._listener])
        finally:
            self._searches.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._searches.stop_all()  # uvicorn waits for every open request
        await super().shutdown(sockets)
