"""Folders depend one way, as docs/tour.md says."""
import re

import pytest
from clewlib import ROOT

# Each layer, and what its files may include besides their own layer. The first match counts.
LAYERS = {
    "kernel/probe/": ("kernel/debug/", "kernel/", "boot/", "lib/"),
    "kernel/debug/": ("kernel/", "boot/", "lib/"),
    "kernel/": ("boot/", "lib/"),
    "boot/": ("kernel/", "lib/"),
    "user/xv6/": ("user/", "kernel/", "lib/"),  # as in xv6, these show the kernel's constants
    "user/": ("lib/",),
    "lib/": (),
}


def layer_of(path):
    return next((layer for layer in LAYERS if path.startswith(layer)), None)


@pytest.mark.parametrize("layer", LAYERS)
def test_includes_go_one_way(layer):
    allowed = {layer, None, *LAYERS[layer]}
    files = [path for path in (ROOT / layer).rglob("*.[chS]")
             if layer_of(str(path.relative_to(ROOT))) == layer]
    assert files
    assert [(path.name, header) for path in files
            for header in re.findall(r'#include "(.*)"', path.read_text())
            if layer_of(header) not in allowed] == []
