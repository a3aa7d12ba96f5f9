from tests.support.commands import python

# In a process of its own, so that the pool is a new one, which nothing else refers to.
SCRIPT = """
import gc, time
from pentodb.jobs.local import LocalRunner

def results():
    with LocalRunner(1) as runner:
        yield from runner.run(lambda batch, stop: batch, [1, 2])

cycle = [results()]
cycle.append(cycle)
next(cycle[0])
time.sleep(0.1)  # the thread is idle again
del cycle
gc.collect()
time.sleep(0.1)  # time for it to end, if the collector told it to
print(sorted(results()))
"""


def test_a_run_that_the_collector_ends_leaves_working_threads():
    assert python("-c", SCRIPT, timeout=60).stdout == "[1, 2]\n"
