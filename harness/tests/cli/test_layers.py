"""No folder of the harness includes a header from one above it."""

import re
from pathlib import Path

HARNESS = Path(__file__).resolve().parents[2]
TOP_DOWN = [
    *("cli", "report", "runner", "worker", "protocol", "analysis", "scenario", "models", "built_in", "results"),
    *("backend", "plan", "verify", "operands", "spec", "formats", "support"),
]


def test_dependencies_point_down():
    sources = [path.relative_to(HARNESS) for path in HARNESS.rglob("*") if path.suffix in {".h", ".cpp", ".in"}]
    includes = {
        (source, folder)
        for source in sources
        if source.parts[0] != "tests"
        for folder in re.findall(r'^#include "(\w+)/', (HARNESS / source).read_text(encoding="utf-8"), re.MULTILINE)
    }
    assert (Path("cli/main.cpp"), "support") in includes
    upward = [
        (source, folder) for source, folder in includes if TOP_DOWN.index(folder) < TOP_DOWN.index(source.parts[0])
    ]
    assert upward == []
