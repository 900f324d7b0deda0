"""What locks cost, with the checks and without."""
from harness import ROOT, scenario
from measure import COUNTED, Figure, guest_counts

GUEST = ROOT / "tests/order/guest"


def measure():
    counts = guest_counts(scenario("bench_locks", folder=GUEST, **COUNTED))
    yield Figure("acquire and release", counts["spin"], target=150,
                 peers={"xv6": 710, "lockdep": 884})
    yield Figure("the same under 3 spinlocks", counts["spin under spin"], target=200,
                 peers={"lockdep": 1340})
    yield Figure("the same under 3 sleep locks", counts["spin under sleep"], target=200)
    yield Figure("acquiresleep and releasesleep", counts["sleep"], peers={"lockdep": 1060})
    yield Figure("acquireread and releaseread", counts["read"])
    yield Figure("lock_forget, and an acquire that adds an edge", counts["new edge"])

    counts = guest_counts(scenario("bench_locks", folder=GUEST, settings={"LOCKCHECK": 0},
                                   **COUNTED))
    yield Figure("acquire and release, LOCKCHECK=0", counts["spin"], target=40,
                 peers={"Linux": 27})
