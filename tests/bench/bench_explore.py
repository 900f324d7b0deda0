"""How fast schedules are tried, by the host's clock, with the boot and the first run included."""
import time

from clewlib import schedules
from clewlib.options import Options
from measure import Figure


def rate(words, runs):
    options, watch = Options(), schedules.Watch()
    with schedules.explorer_images(options, words, watch) as images:
        start = time.monotonic()
        found = schedules.search(images, options, words, watch, 1, runs, print)
        assert found.result["ending"] == "passed"
        return runs / (time.monotonic() - start)


def measure():
    yield Figure("explore a small scenario", rate({"scenario": "check_then_act_fixed"}, 2000),
                 unit="schedules/s", target=100, at_least=True)
    yield Figure("explore `echo a | cat`", rate({"run": "echo a | cat"}, 200), unit="schedules/s")
