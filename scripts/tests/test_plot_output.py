"""The files that `ffnbench plot` writes, and its report in a browser."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from browser import Browser
from made_up import PROGRAM, ROOT, ffnbench, make_run, save, set_latency, set_status

PYTHON = Path(os.environ.get("FFNBENCH_PYTHON") or ROOT / ".toolchain/plots/bin/python")
LABEL = "</script><b id=x>'\"&amp;=1"
KINDS = """summary latency-by-batch throughput-by-batch speedup-by-batch speedup budget-by-batch fusion-by-batch
precision memory history"""

needs_altair = pytest.mark.skipif(not PYTHON.exists(), reason="scripts/test.sh has not installed Altair")


def installed_tree(folder):
    """bin/ and share/, with no checkout in sight."""
    (folder / "bin").mkdir(parents=True)
    shutil.copytree(ROOT / "scripts/plots", folder / "share/ffnbench/plots")
    shutil.copy(ROOT / "scripts/plot.py", folder / "share/ffnbench")
    return shutil.copy(PROGRAM, folder / "bin")


@pytest.fixture(scope="module")
def plots(tmp_path_factory):
    """Every kind of figure, from an empty environment and in the default folder."""
    folder = tmp_path_factory.mktemp("wörk dir")
    axes = "--d 256 --batch 1..16*4 --block gelu,swiglu --precision f32,bf16 --kernel best,unfused"
    runs = [
        make_run("--d 256 --batch 1", version="0.0.9", start_time="2026-01-01T00:00:00Z"),
        make_run(axes),
        make_run(axes, "Emulator", 1, 0.01, software=True, label=LABEL),
    ]
    set_latency(runs[0]["results"][0], 5)
    set_status(runs[2]["results"][0], "wrong")
    set_status(runs[2]["results"][1], "unsupported")
    runs[1]["results"][2]["warnings"] = [LABEL]
    env = {"FFNBENCH_PYTHON": PYTHON} if "FFNBENCH_PYTHON" in os.environ else {}
    done = ffnbench("plot", save(folder / "results", *runs), "--pages", "1", cwd=folder, env=env)
    assert done.stdout == "Wrote 12 figures as png and svg, and plots/report.html\n"
    return folder / "plots"


@pytest.fixture(scope="module")
def page(plots, tmp_path_factory):
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("no Chromium is on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    try:
        browser.open(plots / "report.html")
        yield browser
    finally:
        browser.close()


def words_in(svg):
    return list(ElementTree.parse(svg).getroot().itertext())


@needs_altair
def test_every_kind_of_figure_is_written_with_its_text_intact(plots):
    names = [*KINDS.split(), "roofline-1-chip", "roofline-2-emulator-software-script-b-id-x-amp-1"]
    expected = {f"{name}.{extension}" for name in names for extension in ("png", "svg")}
    assert {path.name for path in plots.iterdir()} == expected | {"report.html"}
    for name in names:
        assert (plots / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert not re.search(r"undefined|NaN|null|None", " ".join(words_in(plots / f"{name}.svg")))
    words = words_in(plots / "latency-by-batch.svg")
    assert {f"Emulator (software) (“{LABEL}”)", "Latency of one block", "100 µs", "1 ms", "Crosses: 1 wrong"} <= set(
        words
    )


@needs_altair
def test_the_charts_are_valid_vega_lite(plots):
    data = re.search(r'<script id="data"[^>]*>(.*?)</script>', (plots / "report.html").read_text())[1]
    charts = json.loads(data)["charts"]
    chosen = [charts[name] | {"datasets": {"rows": []}} for name in ("summary", "history", "speedup")]
    for chart in chosen:
        del chart["config"]["legend"]["layout"]  # which goes through to Vega, though Vega-Lite's schema lacks it
    check = "import altair, json, sys\nfor chart in json.load(sys.stdin): altair.Root.validate(chart)"
    done = subprocess.run([PYTHON, "-c", check], input=json.dumps(chosen), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@needs_altair
def test_the_report_draws_every_chart_with_no_network_and_no_complaint(plots, page):
    drawn = page.evaluate("""(async () => {
      for (const chart of document.querySelectorAll(".chart")) {
        chart.scrollIntoView();
        for (let tries = 0; tries < 3000 && !chart.querySelector("svg text"); ++tries)
          await new Promise((resume) => setTimeout(resume, 10));
      }
      return document.querySelectorAll(".chart svg").length;
    })()""")
    assert drawn == len(list(plots.glob("*.svg")))
    assert page.heard("Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded") == []
    urls = [event["request"]["url"] for event in page.heard("Network.requestWillBeSent")]
    assert [url for url in urls if not url.startswith("data:")] == [(plots / "report.html").as_uri()]


@needs_altair
def test_a_tooltip_names_its_case_and_a_label_stays_text(page):
    tip = page.evaluate("""(async () => {
      const chart = document.querySelector("[data-name=summary]");
      chart.scrollIntoView();
      const marks = () => [...chart.querySelectorAll(".role-mark.mark-symbol path")];
      while (!marks().length) await new Promise((resume) => setTimeout(resume, 10));
      const mark = marks().find((path) => path.__data__.tooltip.device.startsWith("Emulator"));
      mark.dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
      return document.getElementById("vg-tooltip-element").textContent;
    })()""")
    assert LABEL in tip
    assert "/forward/best/cold" in tip
    assert LABEL in page.evaluate("document.getElementById('devices').textContent")
    assert page.evaluate("document.getElementById('x')") is None


def column(page, name):
    return page.evaluate(f"""(() => {{
      const [head, ...rows] = [...document.getElementById("table").rows].map((row) => [...row.cells]);
      return rows.map((row) => row[head.findIndex((cell) => cell.textContent === "{name}")].textContent);
    }})()""")


def type_filter(page, words):
    page.evaluate("document.getElementById('filter').select()")
    page.call("Input.insertText", text=words)


@needs_altair
@pytest.mark.parametrize(
    ("words", "matches"),
    [
        ("SwiGLU bf16", 12),
        ("batch=1 emulator", 8),
        ("f16", 0),
        ("wrong", 1),
        ("flagged", 1),
        ("superseded", 1),
        ("</script> (", 24),
    ],
)
def test_the_filter_keeps_the_rows_that_have_every_word(page, words, matches):
    type_filter(page, words)
    assert len(column(page, "device")) == matches
    assert page.evaluate("document.getElementById('count').textContent") == f"{matches} of 49 results"


@needs_altair
def test_the_table_sorts_by_value_and_its_menus_filter(page):
    type_filter(page, "emulator gelu best")
    click = "[...document.querySelectorAll('th button')].find((each) => each.textContent === 'latency').click()"
    for descending in (False, True):
        page.evaluate(click)
        *timed, untimed = [cell.split() for cell in column(page, "latency")]
        latencies = [float(number) * {"µs": 1, "ms": 1000}[unit] for number, unit in timed]
        assert (latencies, untimed) == (sorted(latencies, reverse=descending), [])
    page.evaluate("outcome.value = 'wrong'; outcome.dispatchEvent(new Event('change'))")
    assert column(page, "notes") == ["made wrong"]
    page.evaluate("outcome.value = ''")


@needs_altair
def test_an_installed_tree_draws_a_pdf_and_keeps_what_the_folder_held(tmp_path):
    program = installed_tree(tmp_path / "a tree")
    (tmp_path / "a tree/share/ffnbench/python").symlink_to(PYTHON.parents[1])
    run = make_run("--batch 1")
    set_status(run["results"][0], "crashed")
    out = save(tmp_path / "out", run)
    (out / "history.png").write_text("older")
    done = ffnbench("plot", out, "-o", out, "--format", "pdf", program=program)
    assert sorted(path.name for path in out.iterdir()) == ["history.png", "report.html", "run00.json", "summary.pdf"]
    assert (out / "summary.pdf").read_bytes().startswith(b"%PDF")
    assert "not of this plot: history.png" in done.stderr
    assert "No case has a time: 1 crashed" in (out / "report.html").read_text()


@pytest.mark.parametrize("has_python", [False, True])
def test_a_missing_python_or_altair_is_met_with_the_command_that_installs_them(tmp_path, has_python):
    if has_python:  # -S hides all packages
        (tmp_path / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "$@"\n')
        (tmp_path / "python3").chmod(0o755)
    arguments = ["plot", save(tmp_path / "results", make_run("--batch 1")), "-o", tmp_path / "out"]
    said = ffnbench(*arguments, program=installed_tree(tmp_path / "tree"), env={"PATH": tmp_path}, code=1).stderr
    assert ("cannot load altair" if has_python else "cannot start python3") in said
    assert f"python3 -m venv {tmp_path}/tree/share/ffnbench/python && " in said
    said = ffnbench(*arguments, env={"FFNBENCH_PYTHON": tmp_path / "python3"}, code=1).stderr
    assert re.search(r"scripts/run\.sh'? plot", said)
