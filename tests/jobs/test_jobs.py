import itertools
import threading
import time

import pytest

from pentodb.errors import InputError
from pentodb.jobs import open_runner
from pentodb.jobs.runner import BATCHES_PER_WORKER


def square(number, stop):
    return number * number


def wait_for_stop(events, stop):
    started, ended = events
    started.set()
    while not stop.is_set():
        time.sleep(0.001)
    ended.set()


def test_every_batch_is_run_once():
    with open_runner(3) as runner:
        assert sorted(runner.run(square, range(100))) == [n * n for n in range(100)]
        assert list(runner.run(square, [])) == []


def test_workers_run_at_the_same_time():
    barrier = threading.Barrier(3, timeout=30)
    with open_runner(3) as runner:
        assert sorted(runner.run(lambda _, stop: barrier.wait(), range(3))) == [0, 1, 2]


def test_batches_are_drawn_only_as_needed():
    endless = itertools.count()
    with open_runner(2) as runner:
        next(runner.run(square, endless))
    assert next(endless) == 2 * BATCHES_PER_WORKER


def test_a_tick_that_raises_stops_running_work():
    started, ended = threading.Event(), threading.Event()

    def tick():
        if started.is_set():
            raise TimeoutError

    with open_runner(1) as runner:
        with pytest.raises(TimeoutError):
            list(runner.run(wait_for_stop, [(started, ended)], tick))
        assert ended.is_set()


def test_leaving_the_runner_stops_a_run_that_was_not_closed():
    started, ended = threading.Event(), threading.Event()

    def job(events, stop):
        return wait_for_stop(events, stop) if events else started.wait(30)

    with open_runner(2) as runner:
        run = runner.run(job, [None, (started, ended)])
        next(run)
        assert not ended.is_set()
    assert ended.is_set()


def test_an_error_in_a_job_reaches_the_caller():
    with open_runner(2) as runner, pytest.raises(TypeError):
        list(runner.run(square, [1, "two"]))


@pytest.mark.parametrize("workers", [0, -1, 10**6])
def test_impossible_worker_counts_are_refused(workers):
    with pytest.raises(InputError, match="workers must be"):
        open_runner(workers)
