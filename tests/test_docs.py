"""Every command that the manual or a `--help` shows must run."""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer
from conftest import DATA, ROOT
from typer.testing import CliRunner

import lcdesign
from lcdesign.cli import build_app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(group, path=()):
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


COMMANDS = dict(commands(typer.main.get_command(build_app())))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(line):
    """In this process, so that the libraries are imported once."""
    result = CliRunner().invoke(build_app(), shlex.split(line)[1:], catch_exceptions=False)
    assert result.exit_code == 0 and result.output, (line, result.output)
    return result.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:sh|console|python)")], ids=lambda p: p.name)
def test_the_manuals_examples(page, folder):
    """A console block shows real output: all of it, or its first lines before one of three dots."""
    for block in blocks(page, "(?:sh|console)"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:] or block.splitlines():
            line, *shown = example.strip().splitlines()
            printed = run(line).strip().splitlines()
            assert not shown or shown == ([*printed[: len(shown) - 1], "..."] if shown[-1] == "..." else printed)
    for code in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", code], check=True)
    assert all(path.stat().st_size for path in folder.iterdir() if path.is_file())


def test_the_released_manuals_examples(folder):
    for line in (ROOT / "tests" / "released" / "commands.txt").read_text(encoding="utf-8").splitlines():
        run(line)
    subprocess.run([sys.executable, ROOT / "tests" / "released" / "script.py"], check=True)


@pytest.mark.parametrize("path", [path for path in COMMANDS if path != ("app",)], ids=" ".join)  # see test_app_trust
def test_each_help_has_an_example_that_runs(path, folder, request):
    examples = re.findall(r"^  (lcdesign .*)", COMMANDS[path].epilog, re.MULTILINE)
    assert examples and all(word in examples[-1] for word in path)
    if path == ("data", "get"):  # the same, without the network
        request.getfixturevalue("public_data")
        examples = [f"{examples[0]} --from {shlex.quote(str(request.getfixturevalue('shared')))}"]
    if path == ("data", "refit"):
        request.getfixturevalue("public_data")
    for line in examples:
        run(line)


@pytest.mark.parametrize("name", [name for name in lcdesign.__all__ if name.islower()])
def test_each_verb_documents_its_parameters_with_an_example_that_runs(name, folder):
    verb = getattr(lcdesign, name)
    assert all(re.search(rf"\b{parameter}\b", verb.__doc__) for parameter in inspect.signature(verb).parameters)
    example = doctest.DocTestParser().get_doctest(verb.__doc__, {"lcdesign": lcdesign}, name, None, 0)
    assert example.examples and not doctest.DocTestRunner().run(example).failed


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"`[^`\n]+`", "", page.read_text(encoding="utf-8"))
        for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (page, anchor)
