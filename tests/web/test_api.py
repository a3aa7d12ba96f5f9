import json
import mimetypes
import shutil
import signal
import subprocess

import httpx
import pytest

from pentodb import InputError, Pentodb, serve
from pentodb.rules import Rules
from pentodb.solve.solver import Solver
from pentodb.web import app, limits, server
from pentodb.web.effort import search_effort
from pentodb.web.guards import is_our_host
from pentodb.web.origins import read_origins
from tests.support.commands import cli, run
from tests.support.games import GAME, random_position, state_of, wins
from tests.support.known import DOCS
from tests.support.servers import PATIENCE, EndlessAnalysis, held_back, serving
from tools.serving import PENTODB

OPENING = "I:a1a2a3a4a5"
BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64)", "Accept-Language": "en"}


def client_of(url):
    # Plain HTTP needs no certificates, and loading them costs more than most tests.
    return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, verify=False)


@pytest.fixture(scope="module")
def shared(url):
    """For the tests that need no database of their own."""
    with client_of(url) as connected:
        yield connected


@pytest.fixture
def client(tmp_path):
    with (
        serving(tmp_path / "db", SEARCHES=1) as explorer,
        client_of(explorer.url) as connected,
    ):
        yield connected


def printed(tmp_path, *words):
    lines = run(tmp_path, *words, "--no-book", "--json").stdout.splitlines()  # as the server is
    return [json.loads(line) for line in lines]


def test_the_api_gives_what_the_commands_print(client, tmp_path):
    def get(route, **parameters):
        return client.get(f"/api/{route}", params=parameters).raise_for_status().json()

    assert get("query", position=OPENING)["value"] == "unknown"
    before = get("openings")
    assert get("solve", position=OPENING)["source"] == "search"
    assert [get("query", position=OPENING, moves=1)] == printed(
        tmp_path, "query", OPENING, "--moves"
    )
    assert (
        get("analyze", position=OPENING)["moves"]
        == printed(tmp_path, "analyze", OPENING)[0]["moves"]
    )
    measured = get("solve", position=OPENING, length=1)
    assert len(measured["line"]) == measured["plies_left"] == 3
    assert [get("solve", position=OPENING, length=1)] == printed(
        tmp_path, "solve", OPENING, "--length"
    )
    assert all(move["plies_left"] for move in get("analyze", position=OPENING, length=1)["moves"])
    assert [get("review", game=GAME)] == printed(tmp_path, "review", GAME)
    assert before != get("openings") == printed(tmp_path, "openings")
    assert [get("stats")] == printed(tmp_path, "stats")
    assert not wins(state_of(f"{OPENING} {get('move', position=OPENING)['move']}"))


def test_a_stream_gives_each_value_and_then_the_answer(client):
    text = client.get("/api/analyze", params={"position": OPENING, "stream": "true"}).text
    *values, answer = map(json.loads, text.splitlines())
    assert len(values) > 100 and all(value in answer["moves"] for value in values)


@pytest.mark.parametrize(
    "position", ["a1a2a3a4", "<b>hello</b>", "N:a1a2a3a4a5", "f1f2f3f4f5", "\0"]
)
def test_a_bad_position_gets_the_command_lines_message(shared, solved, position):
    message = cli("query", position, "--db", solved).stderr.removeprefix("Error: ").strip()
    for route in ("query", "solve", "analyze", "move", "review"):
        response = shared.get(
            f"/api/{route}", params={"game" if route == "review" else "position": position}
        )
        assert (response.status_code, response.json()) == (400, {"error": message})


@pytest.mark.parametrize(
    ("path", "options", "status", "message"),
    [
        ("/api/query?positon=start", {}, 400, "no parameter 'positon'"),
        ("/api/openings?piece=X", {}, 400, "no parameter 'piece'; there are: length"),
        ("/api/stats?ply=2", {}, 400, "no parameter 'ply'; this route takes none"),
        ("/api/solve?pieces=pieces.txt", {}, 400, "no parameter 'pieces'"),
        ("/api/effort?board=9x9", {}, 400, "no parameter 'board'"),
        ("/api/query?moves=maybe", {}, 400, "true or false"),
        ("/api/move?level=hard", {}, 400, "no level 'hard'"),
        ("/api/move?time_limit=soon", {}, 400, "a number of seconds, not 'soon'"),
        ("/api/move?time_limit=nan", {}, 400, "time limit"),
        ("/api/move?time_limit=-1", {}, 400, "time limit"),
        ("/", {"headers": {"Host": "elsewhere.example"}}, 400, "--host"),
        ("/api/solve", {"headers": {"Sec-Fetch-Site": "cross-site"}}, 403, "other sites"),
        ("/api/nothing", {}, 404, "Not Found"),
        ("/api/query", {"content": b"start"}, 413, "no body"),
        (f"/api/query?position={'a1' * 5000}", {}, 414, "the limit is 8192"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals_say_why(shared, path, options, status, message):
    response = shared.request("GET", path, **options)
    assert response.status_code == status and message in response.json()["error"]


def test_without_fetch_metadata_only_programs_and_our_own_page_may_search(shared):
    ours, other = str(shared.base_url), "http://elsewhere.example"
    for headers, lookup, search in [
        ({}, 200, 200),
        ({"User-Agent": "Mozilla/5.0 (Windows NT 10.0) PowerShell/7.4"}, 200, 200),
        (BROWSER | {"X-Requested-With": "pentodb"}, 200, 200),
        (BROWSER | {"Referer": f"{ours}?position=start"}, 200, 200),
        (BROWSER | {"Sec-Fetch-Site": "none"}, 200, 200),
        (BROWSER, 200, 403),
        (BROWSER | {"X-Requested-With": "com.example.webview"}, 200, 403),
        (BROWSER | {"Referer": f"{other}/{ours}"}, 403, 403),
        (BROWSER | {"Origin": other}, 403, 403),
        (BROWSER | {"Origin": "null"}, 403, 403),
    ]:
        statuses = [
            shared.get(f"/api/{route}", headers=headers).status_code for route in ("query", "solve")
        ]
        assert statuses == [lookup, search], headers


def test_an_allowed_origin_may_call_the_lookups_and_nothing_else(shared, solved):
    ours = "http://localhost:5173"

    def ask(client, path, origin=ours, method="GET", **more):
        headers = BROWSER | {"Origin": origin, "Sec-Fetch-Site": "cross-site"} | more
        response = client.request(method, path, headers=headers)
        return response.status_code, response.headers.get("access-control-allow-origin")

    preflight = {"method": "OPTIONS", "Access-Control-Request-Method": "GET"}
    assert ask(shared, "/api/query") == ask(shared, "/api/query", **preflight) == (403, None)
    with serving(solved, origins={ours}) as explorer, client_of(explorer.url) as client:
        for route in ("query", "effort", "openings", "stats"):
            assert ask(client, f"/api/{route}") == (200, ours)
        assert ask(client, "/api/query", **preflight) == (200, ours)
        assert ask(client, "/api/query?position=oops") == (400, ours)
        for route in ("solve", "analyze", "review", "move"):
            path = f"/api/{route}"
            assert ask(client, path) == ask(client, path, **preflight) == (403, None)
        for other in ("http://localhost:5174", "https://localhost:5173", "null"):
            assert ask(client, "/api/query", other) == (403, None)
        assert ask(client, "/setup.json") == (200, None)


def test_an_origin_is_read_as_a_browser_writes_it(tmp_path):
    typed = ["HTTP://LocalHost:5173/", " https://bücher.example:443", "http://[::1]:80"]
    written = {"http://localhost:5173", "https://xn--bcher-kva.example", "http://[::1]"}
    assert read_origins(typed) == written
    for bad in ("*", "null", "", "localhost:5173", "file:///a.html", "http://*.a", "http://a:b"):
        result = run(tmp_path, "serve", "--allow-origin", bad)
        assert result.exit_code == 2 and "is not an origin" in result.stderr
    with pytest.raises(InputError, match=r"whole site.*give http://localhost:5173$"):
        serve(tmp_path, allow_origin="http://localhost:5173/mine.html")


def test_the_pages_files_keep_their_types_whatever_the_machine_says(tmp_path):
    types = {"main.js": "text/javascript", "page.css": "text/css", "icon.svg": "image/svg+xml"}
    for name in types:
        mimetypes.add_type("text/plain", name[name.index(".") :])
    with serving(tmp_path) as explorer, client_of(explorer.url) as client:
        served = {name: client.get(name).headers["content-type"].split(";")[0] for name in types}
    assert served == types


def test_the_api_answers_from_what_is_on_disk_now(client, tmp_path):
    def tables():
        return [client.get(f"/api/{r}").raise_for_status().json() for r in ("stats", "openings")]

    stats, openings = tables()
    assert client.get("/api/solve", params={"position": OPENING}).json()["source"] == "search"
    assert tables()[1] != openings

    shutil.rmtree(tmp_path / "db")
    assert tables() == [stats | {"bytes": 0}, openings]
    assert client.get("/api/query", params={"position": OPENING}).json()["value"] == "unknown"
    assert not (tmp_path / "db").exists()

    with Pentodb(tmp_path / "other", board="5x5", workers=1) as other:
        other.solve("X:c2b3c3d3c4")
    (tmp_path / "other").rename(tmp_path / "db")
    assert tables() == [*printed(tmp_path, "stats"), printed(tmp_path, "openings")]
    assert tables()[0]["positions"] > 0

    shutil.rmtree(tmp_path / "db")
    assert client.get("/api/solve", params={"position": OPENING}).json()["source"] == "search"
    assert printed(tmp_path, "query", OPENING)[0]["source"] == "database"


def test_the_book_is_still_there_when_the_database_has_gone(tmp_path):
    with serving(tmp_path / "db", Rules(), book=True) as explorer, client_of(explorer.url) as api:
        shutil.rmtree(tmp_path / "db")
        assert api.get("/api/stats").json()["book"]["positions"] > 200_000


@pytest.mark.parametrize(
    ("header", "bound", "ours"),
    [
        ("LOCALHOST:8000", "127.0.0.1", True),
        ("[::1]:8000", "127.0.0.1", True),
        ("localhost.elsewhere.example", "127.0.0.1", False),
        ("192.0.2.7:8000", "127.0.0.1", False),
        ("", "127.0.0.1", False),
        ("192.0.2.7:8000", "0.0.0.0", True),
        ("elsewhere.example", "0.0.0.0", False),
        ("study.example:8000", "study.example", True),
    ],
)
def test_which_host_headers_name_the_server(header, bound, ours):
    assert is_our_host(header, bound) == ours


def test_a_busy_server_refuses_searches_until_their_client_leaves(client, monkeypatch):
    analysis = EndlessAnalysis(monkeypatch)
    with client.stream("GET", "/api/analyze", params={"position": OPENING, "stream": "true"}):
        assert analysis.started.acquire(timeout=PATIENCE)
        refused = client.get("/api/solve")
        assert refused.status_code == 429 and "at most 1" in refused.json()["error"]
        assert client.get("/api/query").status_code == 200
    assert analysis.stopped.acquire(timeout=PATIENCE / 2)
    assert client.get("/api/solve").json()["value"] == "win"


def test_a_client_that_gives_up_waiting_stops_its_search(client, monkeypatch):
    analysis = EndlessAnalysis(monkeypatch)
    client.get("/api/query")
    with pytest.raises(httpx.ReadTimeout):
        client.get("/api/analyze", params={"position": OPENING}, timeout=0.5)
    assert analysis.stopped.acquire(timeout=PATIENCE / 2)


def test_a_search_past_the_time_limit_is_refused_and_proves_nothing(tmp_path):
    with (
        serving(tmp_path, Rules(), SEARCH_SECONDS=0.1) as explorer,
        client_of(explorer.url) as client,
    ):
        refused = client.get("/api/solve")
        assert refused.status_code == 504 and "limit of 0.1 s" in refused.json()["error"]
        assert refused.json()["code"] == "time_limit"
        assert client.get("/api/analyze?stream=true").json() == refused.json()
        assert client.get("/api/query").json()["value"] == "unknown"


def test_a_move_with_a_time_limit_comes_where_a_proof_would_not(tmp_path):
    with serving(tmp_path, Rules()) as explorer, client_of(explorer.url) as client:
        assert client.get("/api/move?time_limit=0.05").json()["move"] in Rules().start.legal_moves()


def test_a_search_is_thought_quick_where_it_takes_seconds():
    def efforts(rules, *plies):
        return [search_effort(random_position(rules, ply, ply)) for ply in plies]

    assert efforts(Rules(), 0, 1, 2, 3, 99) == ["long", "long", "quick", "quick", "quick"]
    assert efforts(Rules("6x7"), 0) == ["quick"]
    assert efforts(Rules("12x12", pieces="hexominoes"), 0, 2, 12) == [*["too_large"] * 2, "quick"]


def test_a_game_too_large_to_solve_has_its_last_moves_reviewed(tmp_path, monkeypatch):
    monkeypatch.setattr(app, "search_effort", lambda position: "too_large")
    game = random_position(Rules(), 1)
    with (
        serving(tmp_path, Rules(), PART_REVIEW_SECONDS=0.5) as explorer,
        client_of(explorer.url) as client,
    ):
        first, *_, last = client.get("/api/review", params={"game": str(game)}).json()["moves"]
    assert (first["mistake"], last["mistake"]) == (None, False)


def test_a_search_of_too_many_moves_is_refused_for_good(client, monkeypatch):
    def refuse(*_, **__):
        raise InputError("too many placements fit")

    monkeypatch.setattr(Solver, "searching", refuse)
    assert client.get("/api/solve").status_code == 400
    refusal = client.get("/api/analyze?stream=true").json()
    assert refusal == {"error": "too many placements fit", "code": "input"}


def test_a_stream_says_so_if_pentodb_itself_fails(client, monkeypatch, caplog):
    monkeypatch.setattr(Pentodb, "analysis", None)
    assert "a fault in pentodb" in client.get("/api/analyze?stream=true").json()["error"]
    assert "TypeError" in caplog.text


def test_a_long_list_is_not_made_for_a_client_that_has_left(client, monkeypatch):
    monkeypatch.setattr(app, "_LONG_LIST", 0)
    plies, query = [], Pentodb.query

    def recording(db, position, **options):
        plies.append(position.ply)
        return query(db, position, **options)

    monkeypatch.setattr(Pentodb, "query", recording)
    with held_back(Pentodb, "query") as asked:
        for position in ("start", OPENING):
            with pytest.raises(httpx.ReadTimeout):
                client.get("/api/query", params={"position": position, "moves": 1}, timeout=0.2)
        asked()
        client.get("/setup.json")  # by now the server has seen both leave
    client.get("/api/query", params={"position": GAME, "moves": 1})  # it queues behind them
    assert plies == [0, 3]


def test_the_page_is_never_stale_and_may_load_nothing_from_elsewhere(shared):
    assert shared.get("/main.js").headers["cache-control"] == "no-cache"
    assert "default-src 'self'" in shared.get("/").headers["content-security-policy"]


def test_a_port_in_use_is_a_clear_error(tmp_path):
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = run(tmp_path, "serve", "--port", str(port))
    assert result.exit_code == 2 and f"port {port} is already in use" in result.stderr
    assert "0 to 65535" in run(tmp_path, "serve", "--port", "70000").stderr


def test_a_missing_extra_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pentodb\[web\]"):
        serve(tmp_path, port=0)


def test_the_command_serves_on_loopback_and_stops_in_mid_search(tmp_path):
    command = [*PENTODB, "serve", "--port", "0", "--db", tmp_path, "--no-book", "--workers", "1"]
    command += ["--allow-origin", site := "http://localhost:5173"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            url = process.stdout.readline().split()[3]
            assert url.startswith("http://127.0.0.1:")
            with client_of(url) as client:
                assert client.get("/api/query", headers={"Origin": site}).status_code == 200
            with client_of(url) as client, client.stream("GET", "/api/analyze?stream=1") as search:
                process.send_signal(signal.SIGTERM)
                assert "shutting down" in json.loads(search.read())["error"]
            assert process.wait(PATIENCE) == 130 and "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_the_manual_states_the_limits():
    manual = (DOCS / "web.md").read_text("utf-8")
    assert f"{limits.QUERY_BYTES} bytes" in manual and f"{limits.SEARCH_SECONDS} s" in manual
    assert f"{limits.SEARCHES} at once" in manual and f"{limits.PART_REVIEW_SECONDS} s" in manual
