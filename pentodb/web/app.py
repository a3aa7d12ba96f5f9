"""The routes: the page, and the JSON API that it calls."""

import threading
from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pentodb import InputError, Level, Pentodb, PentodbError, Position, Stop, Value, piece_looks
from pentodb.web.guards import Guards
from pentodb.web.limits import Limits, Refusal
from pentodb.web.searches import Json, Searches

_FLAGS = {"true": True, "1": True, "": True, "false": False, "0": False}


def create_app(db: Pentodb, searches: Searches, host: str, limits: Limits) -> Starlette:
    api = _Api(db, searches)
    setup = {
        "width": db.rules.width,
        "height": db.rules.height,
        "pieces": piece_looks(db.rules),
        "levels": list(Level),
        "longest_request": limits.query_bytes,
    }
    endpoints = [api.query, api.solve, api.analyze, api.review, api.move, api.openings, api.stats]
    return Starlette(
        routes=[
            *(Route(f"/api/{endpoint.__name__}", endpoint) for endpoint in endpoints),
            Route("/setup.json", JSONResponse(setup)),
            Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
        ],
        middleware=[Middleware(Guards, host=host, limits=limits)],
        exception_handlers=dict.fromkeys([PentodbError, Refusal, HTTPException], _error_response),
    )


class _Api:
    """Starlette runs the plain methods in threads, and the async ones on its event loop."""

    def __init__(self, db: Pentodb, searches: Searches) -> None:
        self._db = db
        self._searches = searches
        self._openings: dict[int, list[Json]] = {}
        self._openings_lock = threading.Lock()

    def _position(self, request: Request, name: str, *others: str) -> Position:
        # A misspelt name must not be answered as if the start had been asked for.
        for given in request.query_params:
            if given not in (name, *others):
                allowed = ", ".join((name, *others))
                raise InputError(f"there is no parameter {given[:40]!r}; there are: {allowed}")
        return self._db.rules.parse(" ".join(request.query_params.getlist(name)))

    def query(self, request: Request) -> Response:
        position = self._position(request, "position", "moves")
        answer = self._db.query(position, moves=_flag(request, "moves"))
        return JSONResponse(answer.to_dict())

    def openings(self, request: Request) -> Response:
        # The table reads all of ply 2, so it is kept until the database learns more of plies 0-2.
        stored = sum(row.wins + row.losses for row in self._db.stats().plies if row.ply <= 2)
        with self._openings_lock:
            if stored not in self._openings:
                self._openings = {stored: [o.to_dict() for o in self._db.openings()]}
            return JSONResponse(self._openings[stored])

    def stats(self, request: Request) -> Response:
        return JSONResponse(self._db.stats().to_dict())

    async def solve(self, request: Request) -> Response:
        position = self._position(request, "position")
        return await self._searches.respond(
            request, lambda stop, _: self._db.solve(position, stop=stop).to_dict()
        )

    async def analyze(self, request: Request) -> Response:
        position = self._position(request, "position", "stream")

        def work(stop: Stop, emit: Callable[[Json], None]) -> Json:
            analysis = self._db.analysis(position, stop=stop)
            unknown = {m.move for m in analysis.known.moves or () if m.value is Value.UNKNOWN}
            for entry in analysis:
                if entry.move in unknown:
                    emit(entry.to_dict())
            return analysis.answer().to_dict()

        return await self._searches.respond(request, work, stream=_flag(request, "stream"))

    async def review(self, request: Request) -> Response:
        game = self._position(request, "game", "stream")

        def work(stop: Stop, emit: Callable[[Json], None]) -> Json:
            return self._db.review(game, so_far=lambda r: emit(r.to_dict()), stop=stop).to_dict()

        return await self._searches.respond(request, work, stream=_flag(request, "stream"))

    async def move(self, request: Request) -> Response:
        position = self._position(request, "position", "level")
        level = request.query_params.get("level", Level.PERFECT)

        def work(stop: Stop, _: Callable[[Json], None]) -> Json:
            move = self._db.choose_move(position, level=level, stop=stop)
            return {"position": str(position), "move": move}

        return await self._searches.respond(request, work)


def _flag(request: Request, name: str) -> bool:
    text = request.query_params.get(name, "false")
    if text.lower() not in _FLAGS:
        raise InputError(f"{name} is true or false, not {text[:40]!r}")
    return _FLAGS[text.lower()]


async def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, Refusal):
        return JSONResponse({"error": str(error)}, error.status)
    return JSONResponse({"error": str(error)}, 400 if isinstance(error, InputError) else 500)
