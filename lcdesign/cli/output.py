"""Show a result where the user asked: a terminal table, records on standard output, or a file by its extension."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lcdesign.cli.messages import printable, say, styled, worded
from lcdesign.errors import InputError, choose
from lcdesign.files.atomic import writing_to
from lcdesign.reports import PICTURES, TABLES, save

if TYPE_CHECKING:
    from lcdesign.results import Result


@dataclass(frozen=True)
class Destination:
    kinds: Sequence[str]  # the extensions that `path` may have
    path: Path | None = None
    format: str | None = None
    report: Path | None = None
    model: Path | None = None

    @property
    def kind(self) -> str:
        return extension(self.path) if self.path else choose(self.format or "table", ("table", *TABLES[:3]), "format")

    @contextmanager
    def checked(self, inputs: Sequence[object]) -> Iterator[None]:
        """Round a command, so that a bad output fails before the work starts."""
        with writing_to(filter(None, (self.path, self.report, self.model)), inputs):
            for path, kinds in (
                (self.path, self.kinds),
                (self.report, [k for k in PICTURES if k in self.kinds] or PICTURES),
            ):
                if path and kinds and extension(path) not in kinds:
                    raise InputError(f"cannot write {path}: end its name in .{', .'.join(kinds)}")
            if self.kind != (self.format or self.kind).lower() and self.path:
                raise InputError(f"--format {self.format} contradicts the extension of {self.path}; give only one")
            yield

    def show(self, result: "Result", view: Callable[[Any], Any] | None = None) -> None:
        """`view` condenses a table for a terminal."""
        from lcdesign.cli.terminal import print_table
        from lcdesign.files.records import write_stream

        def print_asides() -> None:  # standard output holds records alone
            for table in result.asides:
                print_table([table.dropna(axis=1, how="all")], to_stderr=self.kind != "table", gap=True)

        if not result.report and self.kind in PICTURES:
            raise InputError(f"this result has no picture; end the name of {self.path} in .{', .'.join(TABLES)}")
        if not result.lead:
            print_asides()
        elif self.kind == "table":
            print(*(printable(worded(line)) for line in result.lead), sep="\n", end="\n\n")
        else:
            say(*result.lead)
        if self.report and result.rows:  # a stream can be read only once
            result = replace(result, tables=list(result.stream()), shortlist=iter, rows="")
        if self.path:
            save(result, self.path)
        elif self.kind == "table":
            print_table(
                map(view, result.stream()) if view else result.stream(), gap=bool(result.lead and result.asides)
            )
        else:
            write_stream(result.stream(), sys.stdout, self.kind)
        if result.lead:
            print_asides()
        sys.stdout.flush()
        report = self.report if result.report else None
        if report:
            save(result, report)
        say(*result.notes, *(f"Wrote {path}" for path in (self.path, report, self.model) if path))

    def show_model(self, summary: "Result") -> None:
        self.show(summary)
        if not self.model:
            say("Add -o MODEL to save the model.")


def extension(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def with_progress(items: Iterable, unit: str, total: int | None, size: Callable) -> Iterable:
    """A bar on standard error, from the second item on, where a person is watching."""
    stream = iter(items)
    done = 0
    for item in stream:
        yield item
        done += size(item)
        if sys.stderr.isatty() and done > size(item):
            break
    else:
        return
    from rich import progress
    from rich.console import Console

    count = progress.TextColumn(f"{{task.completed:,.0f}}{f' of {total:,}' if total else ''} {unit}")
    columns = (progress.BarColumn(), count, progress.TimeElapsedColumn())
    console = Console(file=styled(sys.stderr))
    with progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task(unit, total=total, completed=done)
        for item in stream:
            if sys.stdout.isatty():
                bar.stop()  # rows and bar share the screen
            yield item
            bar.start()
            bar.advance(task, size(item))
