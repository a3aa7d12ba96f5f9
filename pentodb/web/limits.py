"""What the server will do for one request. Past a limit, it refuses."""

QUERY_BYTES = 8192
SEARCH_SECONDS = 60
SEARCHES = 4
PART_REVIEW_SECONDS = 10


class Refusal(Exception):
    """A request that will not be answered, and the HTTP status that says so.

    One that is worth trying again has a `code` too, since a stream cannot change its status.
    """

    def __init__(self, status: int, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    def to_dict(self) -> dict[str, str]:
        return {"error": str(self)} | ({"code": self.code} if self.code else {})
