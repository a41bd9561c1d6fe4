import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["NUMBA_DISABLE_JIT"] = "1"  # compiling UMAP takes a minute, and the tests' maps are tiny
# Idle threads would otherwise spin, in each of hundreds of processes, on a core that another test needs.
os.environ |= {"OPENBLAS_THREAD_TIMEOUT": "4", "OMP_WAIT_POLICY": "passive"}

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
DATA = ROOT / "data"
SHARED = ROOT.parent / "shared" / "data"
CB5 = "CCCCCc1ccc(-c2ccc(C#N)cc2)cc1"
BENT = "{0}Oc1ccc(N=Cc2ccc(C(=O)Oc3cccc(OC(=O)c4ccc(C=Nc5ccc(O{0})cc5)cc4)c3)cc2)cc1"
BENT8 = BENT.format("C" * 8)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["LCDESIGN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def filled_cache(shared, tmp_path_factory):
    import lcdesign

    folder = tmp_path_factory.mktemp("filled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LCDESIGN_CACHE", str(folder))
        lcdesign.get_data(shared)
    return folder


@pytest.fixture
def public_data(filled_cache, monkeypatch):
    monkeypatch.setenv("LCDESIGN_CACHE", str(filled_cache))


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pd.DataFrame(json.loads(self.out)) if self.out.startswith("[") else pd.read_csv(io.StringIO(self.out))

    def fails_with(self, words):
        """One line that names the cause."""
        assert self.code != 0
        assert len(self.err.strip().splitlines()) == 1, self.err
        assert words in self.err
        return True


def command(*arguments):
    return [sys.executable, "-m", "lcdesign", *map(str, arguments)]


def cli(*arguments, stdin="", **options):
    done = subprocess.run(command(*arguments), input=stdin, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    """Opens a file offline. Any script error or request for another file fails the test."""
    context, problems = browser.new_context(offline=True, viewport={"width": 1280, "height": 1000}), []

    def opened(path):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or problems.append(r.url))
        page.goto(path.as_uri())
        assert page.evaluate("[...document.images].every(i => i.loading === 'lazy' || i.naturalWidth > 0)")
        return page

    yield opened
    context.close()
    assert not problems


@pytest.fixture(scope="session")
def app():
    import lcdesign

    with lcdesign.start_app(0, browser=False) as running:
        yield running


@pytest.fixture
def page(app, browser, tmp_path, monkeypatch):
    """In a folder with the example files. A script's error, or a request to anywhere else, fails the test."""
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    context, problems = browser.new_context(viewport={"width": 1366, "height": 680}), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda fault: problems.append(fault.error))
    context.on("request", lambda one: one.url.startswith((app.address, "data:")) or problems.append(one.url))
    context.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    context.request.put(app.address + "work", data="{}", headers={"Content-Type": "application/json"})
    context.request.post(app.address + "shared", data={"forget": "yes"})
    opened = context.new_page()
    opened.goto(app.address)
    yield opened
    context.close()
    assert not problems


def temperature_in_name(name):
    from lcdesign.textures.runs.names import number_in_name

    return number_in_name(name).celsius(None)
