"""locks, lockstat and clew graph."""
import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from harness import clew, marker, run, scenario

GUEST = Path(__file__).parent / "guest"


def at(comment):
    return marker(GUEST / "kernel/hangs.c", comment)


def test_locks_shows_holders_and_waiters():
    line = "scenario busy_library & while ! locks | grep -c wanted | grep -q 2; do true; done"
    text = re.sub(r"task \d+", "task", run(f"{line}; locks", folder=GUEST, cpus=1).ok().text)
    assert text.split("\n", 1)[1] == (
        'sleep lock "shelf" (shelf)\n'
        f'  held by task "busy_library" at {at("keeps the shelf")}\n'
        f'  wanted by task "queuer" at {at("wants the shelf")}\n'
        'rwlock "book" (book)\n'
        f'  held for reading by task "busy_library" at {at("reads the book")}\n'
        f'  wanted for writing by task "author" at {at("wants the book")}\n')


def test_lockstat_counts_and_times():
    lines = run("lockstat -a scenario counted", folder=GUEST, cpus=1, icount=True).ok().lines
    counted = [line.split() for line in lines if line.startswith("counted ")]
    assert [(row[1], row[2], row[7:]) for row in counted] == [
        ("1001", "0", []), ("1000", "0", [at("often")]), ("1", "0", [at("once")])]

    shelf = next(line for line in lines if line.startswith("shelf "))
    taken, contended, wait, longest_wait, hold, longest_hold = map(int, shelf.split()[1:])
    assert (taken, contended, wait) == (2, 1, longest_wait)
    assert 40_000 <= wait <= 51_000 and 80_000 <= hold <= 101_000 and longest_hold <= 51_000


def test_lockstat_is_off_until_asked():
    lines = run("scenario counted; lockstat; lockstat start; lockstat stop >/dev/null; "
                "scenario counted; lockstat; lockstat false", folder=GUEST).lines
    assert lines[1].startswith("Nothing has been counted")
    assert not [line for line in lines if line.startswith("counted ")]


def edges(dot):
    """Graphviz's own reading: (from, to, label, colour) for each edge, with the text as drawn."""
    graph = json.loads(subprocess.run(["dot", "-Tjson"], input=dot, text=True, check=True,
                                      capture_output=True).stdout)

    def drawn(item):
        return "\n".join(op["text"] for op in item.get("_ldraw_", []) if "text" in op).strip()
    nodes = [drawn(node) for node in graph["objects"]]
    return {(nodes[edge["tail"]], nodes[edge["head"]], drawn(edge), edge.get("color", "black"))
            for edge in graph["edges"]}


def test_graph_of_an_inversion_keeps_names_as_text():
    a, b = '"a\\N" -> x; }"', '"<b>&amp;\\"'
    assert edges(clew("graph", "odd_names", "-o-", folder=GUEST).ok().text) == {
        (a, b, at("inner"), "red"), (b, a, at("inner"), "red"),
        ('"outer"', a, at("under outer"), "black")}


def test_graph_of_a_deadlock(tmp_path):
    picture = tmp_path / "my locks.svg"
    clew("graph", "abba", "-o", picture).ok()
    texts = list(ElementTree.parse(picture).getroot().itertext())
    assert '"checking"' in texts and '"savings"' in texts
    assert sum("abba.c:" in text for text in texts) == 2


def test_graph_from_saved_reports(tmp_path):
    saved = tmp_path / "reports.jsonl"
    saved.write_bytes(f"\ufeff{json.dumps(scenario('abba').json[0])}\r\n\r\n".encode())
    assert {(edge[0], edge[1], edge[3]) for edge in
            edges(clew("graph", "--from", saved, "-o-").ok().text)} == {
        ('"checking"', '"savings"', "red"), ('"savings"', '"checking"', "red")}

    saved.write_text("BUG: deadlock\n")
    refused = clew("graph", "--from", saved, "-o-")
    assert refused.status == 2 and "does not hold reports" in refused.stderr


def test_graph_of_the_kernel_has_no_cycle():
    found = edges(clew("graph", "--run", "ls / | wc", "-o-").ok().text)
    assert ('"ptable"', '"sched"') in {edge[:2] for edge in found}
    assert {edge[3] for edge in found} == {"black"}
