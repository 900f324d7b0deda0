"""The manual's commands run, and its links lead somewhere."""
import os
import re
import subprocess

import pytest
from clewlib import ROOT
from harness import CLEW

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# A block after a comment "<!-- not run: why -->" is left out.
BLOCK = re.compile(r"(<!-- not run: .*? -->\n+)?^```sh\n(.*?)^```", re.M | re.S)

# Many examples are meant to end in a report or in lost points. make's targets have tests of their
# own, and some never end, so here they only have to exist.
RUNNER = f"""#!/bin/sh
"{CLEW}" "$@"
status=$?
case "$1 $status" in *" 3" | "grade 1") exit 0 ;; esac
exit $status
"""
PRELUDE = f'make() {{ command make -s -C "{ROOT}" help | grep -q "^make $1 "; }}\n'


def script(page):
    return "".join(text for excuse, text in BLOCK.findall(page.read_text()) if not excuse)


@pytest.mark.parametrize("page", filter(script, PAGES), ids=lambda page: page.name)
def test_commands(page, tmp_path):
    runner = tmp_path / "tools/clew"
    runner.parent.mkdir()
    runner.write_text(RUNNER)
    runner.chmod(0o755)
    subprocess.run(["sh", "-exc", PRELUDE + script(page)], cwd=tmp_path, check=True, timeout=900,
                   stdin=subprocess.DEVNULL,
                   env={**os.environ, "PATH": f"{runner.parent}:{os.environ['PATH']}:/usr/sbin"})


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_kind_of_report_has_its_section():
    kinds = re.findall(r'\[REPORT_\w+\] = "(.*?)"', (ROOT / "kernel/debug/report.c").read_text())
    assert len(kinds) == 11
    text = (ROOT / "docs/reports.md").read_text()
    assert [kind for kind in kinds if f"BUG: {kind}: " not in text] == []
