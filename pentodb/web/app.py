"""The routes: the page, and the JSON API that it calls."""

import asyncio
import mimetypes
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pentodb import InputError, Level, PentodbError, Position, Stop, piece_looks
from pentodb.web import limits
from pentodb.web.effort import search_effort
from pentodb.web.guards import Guards
from pentodb.web.limits import Refusal
from pentodb.web.searches import Json, Searches
from pentodb.web.served import Served

_FLAGS = {"true": True, "1": True, "": True, "false": False, "0": False}
_LONG_LIST = 5000  # looking up this many moves takes a fifth of a second
# Set here because the system's own list may be wrong, and browsers refuse a file of the wrong type.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(
    served: Served, searches: Searches, host: str, origins: Collection[str]
) -> Starlette:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    api, rules = _Api(served, searches), served.db.rules
    setup = {
        "width": rules.width,
        "height": rules.height,
        "pieces": piece_looks(rules),
        "holes": rules.holes,
        "hands": rules.hands,
        "misere": rules.misere,
        "draws": rules.draws,
        "levels": list(Level),
        "longest_request": limits.QUERY_BYTES,
        "flags": served.flags(),
    }
    lookups = _by_path(api.query, api.effort, api.openings, api.stats)
    searching = _by_path(api.solve, api.analyze, api.review, api.move)
    # An open page reloads when this header changes: the server was restarted with other rules.
    headers = {"Pentodb-Rules": quote(str(rules))}
    return Starlette(
        routes=[
            *(Route(path, endpoint) for path, endpoint in (lookups | searching).items()),
            Route("/setup.json", JSONResponse(setup)),
            Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
        ],
        middleware=[Middleware(Guards, host, searching, lookups, origins, headers)],
        exception_handlers=dict.fromkeys([PentodbError, Refusal, HTTPException], _error_response),
    )


def _by_path(*endpoints: Callable[[Request], object]) -> dict[str, Callable[[Request], object]]:
    return {f"/api/{endpoint.__name__}": endpoint for endpoint in endpoints}


class _Api:
    """Starlette runs the plain methods in threads, and the async ones on its event loop."""

    def __init__(self, served: Served, searches: Searches) -> None:
        self._served, self._db, self._searches = served, served.db, searches
        self._long_list = asyncio.Lock()

    def _position(self, request: Request, name: str, *others: str) -> Position:
        _allow_only(request, name, *others)
        return self._db.rules.parse(" ".join(request.query_params.getlist(name)))

    async def query(self, request: Request) -> Response:
        position, moves = self._position(request, "position", "moves"), _flag(request, "moves")
        notes = {} if position.in_order else {"in_order": False}

        def look_up() -> Response:
            return JSONResponse(self._db.query(position, moves=moves).to_dict() | notes)

        if not moves or position.count_moves() < _LONG_LIST:
            return await run_in_threadpool(look_up)
        # Long lists are made one at a time, and skipped if the user has moved on meanwhile.
        async with self._long_list:
            if await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(look_up)

    def effort(self, request: Request) -> Response:
        return JSONResponse({"effort": search_effort(self._position(request, "position"))})

    def openings(self, request: Request) -> Response:
        _allow_only(request, "length")
        return JSONResponse(self._served.openings(_flag(request, "length")))

    def stats(self, request: Request) -> Response:
        _allow_only(request)
        return JSONResponse(self._served.stats())

    async def solve(self, request: Request) -> Response:
        position, length = self._position(request, "position", "length"), _flag(request, "length")
        return await self._searches.respond(
            request, lambda stop, _: self._db.solve(position, length=length, stop=stop).to_dict()
        )

    async def analyze(self, request: Request) -> Response:
        position = self._position(request, "position", "length", "stream")
        length = _flag(request, "length")

        def work(stop: Stop, emit: Callable[[Json], None]) -> Json:
            analysis = self._db.analysis(position, length=length, stop=stop)
            known = set(analysis.known.moves or ())
            for entry in analysis:
                if entry not in known:
                    emit(entry.to_dict())
            return analysis.answer().to_dict()

        return await self._searches.respond(request, work, stream=_flag(request, "stream"))

    async def review(self, request: Request) -> Response:
        game = self._position(request, "game", "stream")

        def work(stop: Stop, emit: Callable[[Json], None]) -> Json:
            # The first moves of so large a game cannot be solved, so judge what fits in the time.
            is_too_large = search_effort(game.rules.start) == "too_large"
            seconds = limits.PART_REVIEW_SECONDS if is_too_large else None
            return self._db.review(
                game, time_limit=seconds, so_far=lambda r: emit(r.to_dict()), stop=stop
            ).to_dict()

        return await self._searches.respond(request, work, stream=_flag(request, "stream"))

    async def move(self, request: Request) -> Response:
        position = self._position(request, "position", "level", "time_limit")
        level = request.query_params.get("level", Level.PERFECT)
        seconds = _time_limit(request)

        def work(stop: Stop, _: Callable[[Json], None]) -> Json:
            move = self._db.choose_move(position, level=level, time_limit=seconds, stop=stop)
            return {"position": str(position), "move": move}

        return await self._searches.respond(request, work)


def _allow_only(request: Request, *names: str) -> None:
    """A misspelt parameter must not be answered as if it had been left out."""
    for given in request.query_params:
        if given not in names:
            allowed = f"there are: {', '.join(names)}" if names else "this route takes none"
            raise InputError(f"there is no parameter {given[:40]!r}; {allowed}")


def _flag(request: Request, name: str) -> bool:
    text = request.query_params.get(name, "false")
    if text.lower() not in _FLAGS:
        raise InputError(f"{name} is true or false, not {text[:40]!r}")
    return _FLAGS[text.lower()]


def _time_limit(request: Request) -> float | None:
    """Short of the server's own limit, which would end the search with no move."""
    text = request.query_params.get("time_limit")
    try:
        return None if text is None else min(float(text), 0.9 * limits.SEARCH_SECONDS)
    except ValueError:
        raise InputError(f"time_limit is a number of seconds, not {text!r:.40}") from None


async def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, Refusal):
        return JSONResponse(error.to_dict(), error.status)
    return JSONResponse({"error": str(error)}, 400 if isinstance(error, InputError) else 500)
