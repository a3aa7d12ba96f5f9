"""The application under uvicorn, on a socket that is already listening."""

import socket
from collections.abc import Collection

import uvicorn

from pentodb.web.app import create_app
from pentodb.web.limits import Limits
from pentodb.web.searches import Searches
from pentodb.web.served import Served


class Explorer(uvicorn.Server):
    def __init__(
        self,
        served: Served,
        host: str,
        listener: socket.socket,
        limits: Limits | None = None,
        origins: Collection[str] = (),
    ) -> None:
        limits = limits or Limits()
        served.prepare()
        self._listener = listener
        self._searches = Searches(limits)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        app = create_app(served, self._searches, host, limits, origins)
        super().__init__(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))

    def serve_until_stopped(self) -> None:
        try:
            self.run([self._listener])
        finally:
            self._searches.close()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._searches.stop_all()  # uvicorn waits for every open request
        await super().shutdown(sockets)
