"""What a probe adds to a call of a kernel function."""
import shlex

from harness import ROOT, run
from measure import COUNTED, Figure, guest_counts

LEAF = 'kernel.function("subject_leaf")'
SCRIPTS = {
    "empty": f"probe {LEAF} {{ }}",
    "count": f"global n probe {LEAF} {{ n++ }}",
    "both": f"probe {LEAF}, {LEAF}.return {{ }}",
    "sample": f"global s probe {LEAF} {{ s <<< 1 }}",
    "array": f"global a probe {LEAF} {{ a[pid()]++ }}",
}


def measure():
    commands = ["subject overhead disarmed"] + [
        shlex.join(["stap", "-e", script, "-c", f"subject overhead {name}"])
        for name, script in SCRIPTS.items()]
    counts = guest_counts(run("; ".join(commands), folder=ROOT / "tests/stap/guest", **COUNTED))
    yield Figure("a disarmed probe site", counts["disarmed"], target=1)
    yield Figure("a probe hit, empty handler", counts["empty"], target=90, peers={"kprobe": 94})
    yield Figure("a probe hit, n++", counts["count"], target=150)
    yield Figure("entry and return probes", counts["both"], target=250, peers={"kretprobe": 347})
    yield Figure("a probe hit, s <<< 1", counts["sample"])
    yield Figure("a probe hit, a[pid()]++", counts["array"])
