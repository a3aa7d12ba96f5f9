"""What the server will do for one request. Past a limit, it refuses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    query_bytes: int = 8192
    search_seconds: float = 60
    searches: int = 4


class Refusal(Exception):
    """A request that will not be answered, and the HTTP status that says so."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
