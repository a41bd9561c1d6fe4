"""Time the app in Chromium, from the user's event to the answer on the page, and draw its picture for the docs.

`python -m benchmarks.app`. Use an otherwise idle machine.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks import DOCS, markdown
from benchmarks.workloads import bent_cores, rods, seconds, shell, simulated_sheet

_MOLECULES, _LIST = 20, 10_000
# From an event of the pointer until the page has changed and been laid out.
_WATCH = """([type, place]) => {
  window.waited = new Promise(done => addEventListener(type, event => {
    document.querySelector(place).addEventListener("answered", () => {
      document.body.offsetHeight;
      done(performance.now() - event.timeStamp);
    }, { once: true });
  }, { once: true, capture: true }));
}"""
_JUMP = """async share => {
  const scroller = document.querySelector("#screen-result .scroller"), start = performance.now();
  scroller.scrollTop = share * (scroller.scrollHeight - scroller.clientHeight);
  const { left, top, bottom } = scroller.getBoundingClientRect();
  const isFilled = y => document.elementFromPoint(left + 50, y).closest(".block");
  do await new Promise(requestAnimationFrame); while (![top + 80, bottom - 20].every(isFilled));
  return performance.now() - start;
}"""


@contextmanager
def opened(scale: float = 1) -> Iterator[Page]:
    app = subprocess.Popen([sys.executable, "-m", "lcdesign", "app", "--no-browser"], stdout=subprocess.PIPE, text=True)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 680}, device_scale_factor=scale)
            page.goto(app.stdout.readline())
            page.wait_for_selector("#sketcher[data-ready]")
            yield page
    finally:
        app.terminate()
        app.wait()


def edits(page: Page, smiles: list[str]) -> list[float]:
    """Each molecule is loaded, and a carbon is drawn on to the end of a chain with the mouse."""
    page.click("nav >> text=Molecule")
    page.evaluate("""async () => {
      const { CanvasEditor } = await import("./static/sketcher/openchemlib.js");
      const set = CanvasEditor.prototype.setMolecule;
      CanvasEditor.prototype.setMolecule = function (molecule) { window.drawn = molecule; set.call(this, molecule); };
    }""")
    canvas, times = page.locator("#sketcher canvas").last.bounding_box(), []
    for one in smiles:
        page.fill("#typed", one)
        page.wait_for_timeout(600)
        ends = page.evaluate("""() => (drawn.ensureHelperArrays(1), [...Array(drawn.getAllAtoms()).keys()])
          .filter(a => drawn.getAtomicNo(a) === 6 && drawn.getConnAtoms(a) === 1)
          .map(a => [drawn.getAtomX(a), drawn.getAtomY(a)])""")
        for x, y in ends[:1]:
            page.mouse.move(canvas["x"] + x, canvas["y"] + y)
            page.evaluate(_WATCH, ["pointerup", "#answer"])
            page.mouse.click(canvas["x"] + x, canvas["y"] + y)
            times.append(page.evaluate("waited"))
    return times


def drags(page: Page) -> list[float]:
    page.click("nav >> text=Colour")
    page.wait_for_selector("#point")
    box, times = page.locator(".map").bounding_box(), []
    page.locator("#point").hover()
    page.mouse.down()
    for x, y in np.random.default_rng(0).uniform((0.4, 0.3), (0.55, 0.75), (100, 2)):
        page.evaluate(_WATCH, ["pointermove", "#reading"])
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        times.append(page.evaluate("waited"))
    page.mouse.up()
    return times


def screened(page: Page, path: os.PathLike) -> float:
    """From choosing the file until its first rows are drawn."""
    page.click("nav >> text=List")
    start = time.perf_counter()
    page.set_input_files("#screen input[type=file]", path)
    page.wait_for_selector("#screen .progress")
    page.wait_for_selector("#screen-result:not(.stale) .block", timeout=300_000)
    return time.perf_counter() - start


def _spread(what: str, times: list[float], goal: str) -> dict[str, Any]:
    return {
        "In the app": what,
        "Median": f"{np.median(times):.0f} ms",
        "9 in 10 within": f"{np.quantile(times, 0.9):.0f} ms",
        "Goal": goal,
    }


def timings() -> list[dict]:
    bent, straight = bent_cores(_MOLECULES).read_text().split(), rods(_MOLECULES).read_text().split()[1:]
    path = bent_cores(_LIST)
    with opened() as page:
        rows = [
            _spread("An edit of a rod", edits(page, straight), "< 100 ms"),
            _spread("An edit of a five-ring bent-core", edits(page, bent), "< 100 ms"),
            _spread("A dragged blend", drags(page), "< 30 ms"),
        ]
        turns = [(screened(page, path), seconds(lambda: shell("screen", path, "-o", "o.csv"))) for _ in range(3)]
        ours, theirs = np.median(turns, axis=0)
        figure = f"{ours:.1f} s; {theirs:.1f} s; {ours / theirs:.2f}×"
        rows.append({"In the app": f"A list of {_LIST:,}; `screen` to csv", "Median": figure, "Goal": "≤ 1.3×"})
        page.locator("#screen-result .scroller").scroll_into_view_if_needed()
        jumps = [page.evaluate(_JUMP, share) for share in np.random.default_rng(0).random(30)]
        rows.append(_spread("A jump within that list, until its rows are drawn", jumps, ""))
        page.click("#own")
        page.set_input_files("#measure input[type=file]", simulated_sheet(300))
        page.wait_for_selector("#own.active")
        page.wait_for_selector(".progress", state="detached", timeout=300_000)
        rows.append(_spread("An edit of a bent-core, with 300 compounds of one's own", edits(page, bent), "< 100 ms"))
    return rows


def picture() -> None:
    with opened(scale=1.25) as page:
        page.click("text=Fluoro ester")
        page.wait_for_selector(".parts")
        page.mouse.click(1000, 20)
        page.wait_for_timeout(500)
        page.screenshot(path=DOCS / "app.png", clip={"x": 0, "y": 0, "width": 1366, "height": 660})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        print(markdown(timings()))
    picture()
