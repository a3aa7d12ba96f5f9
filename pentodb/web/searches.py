"""Runs searches off the event loop: a few at a time, for a limited time, while a client waits."""

import asyncio
import json
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from pentodb import InputError, PentodbError, Stop, Stopped
from pentodb.web import limits
from pentodb.web.limits import Refusal

Json = dict[str, Any]
Work = Callable[[Stop, Callable[[Json], None]], Json]
"""Takes its stop flag and a function for partial results, and returns the answer."""

_FLUSH_SECONDS = 0.1


class Searches:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(limits.SEARCHES, "search")
        self._running: dict[Stop, asyncio.Task[Json]] = {}
        self._closing = False

    def stop_all(self) -> None:
        self._closing = True
        for stop in list(self._running):
            stop.set()

    def close(self) -> None:
        self.stop_all()
        self._threads.shutdown()

    async def respond(self, request: Request, work: Work, *, stream: bool = False) -> Response:
        """The answer as JSON; or with `stream`, a line for each partial result and then it."""
        # A stopped search is about to free its thread, so it does not count.
        if sum(not stop.is_set() for stop in self._running) >= limits.SEARCHES:
            limit = f"the server runs at most {limits.SEARCHES} searches at once"
            raise Refusal(429, f"{limit}; try again soon", "busy")
        stop = Stop()
        partial: deque[Json] = deque(maxlen=None if stream else 0)
        search = asyncio.create_task(self._run(request, lambda: work(stop, partial.append), stop))
        self._running[stop] = search
        search.add_done_callback(lambda _: self._forget(stop))
        if stream:
            return StreamingResponse(_lines(search, partial), media_type="application/x-ndjson")
        return JSONResponse(await search)

    def _forget(self, stop: Stop) -> None:
        # Reading the exception keeps asyncio from logging it if the client has already left.
        self._running.pop(stop).exception()

    async def _run(self, request: Request, work: Callable[[], Json], stop: Stop) -> Json:
        loop = asyncio.get_running_loop()
        timer = loop.call_later(limits.SEARCH_SECONDS, stop.set)
        watcher = loop.create_task(_stop_on_disconnect(request, stop))
        try:
            return await loop.run_in_executor(self._threads, work)
        except Stopped:
            if self._closing:
                raise Refusal(503, "the server is shutting down", "shutdown") from None
            advice = "What it proved is kept; the command line has no limit"
            message = f"the search passed the limit of {limits.SEARCH_SECONDS:g} s. {advice}"
            raise Refusal(504, message, "time_limit") from None
        finally:
            timer.cancel()
            watcher.cancel()


async def _stop_on_disconnect(request: Request, stop: Stop) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    stop.set()


async def _lines(search: asyncio.Task[Json], partial: deque[Json]) -> AsyncIterator[str]:
    def drain() -> str:
        return "".join(json.dumps(partial.popleft()) + "\n" for _ in range(len(partial)))

    while not search.done():
        await asyncio.wait([search], timeout=_FLUSH_SECONDS)
        if partial:
            yield drain()
    try:
        partial.append(search.result())
    except Refusal as refusal:
        partial.append(refusal.to_dict())
    except InputError as error:  # its status would have been 400
        partial.append({"error": str(error), "code": "input"})
    except PentodbError as error:
        partial.append({"error": str(error)})
    except Exception:  # a stream that just broke off would look like a server that has stopped
        logging.getLogger(__name__).exception("A search failed")
        partial.append({"error": "a fault in pentodb itself; the server's terminal shows it"})
    yield drain()
