"""Send results where the user asked: a terminal table, records on standard output, or a file by its extension."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from lcdesign.cli.messages import say
from lcdesign.errors import InputError, choose
from lcdesign.files.atomic import check_output

if TYPE_CHECKING:
    import pandas as pd

Frames = Iterable["pd.DataFrame"]
TABLES = ("csv", "tsv", "json", "xlsx")
PICTURES = ("html", "png", "svg")
Writer = Callable[[Frames, Path], None]


@dataclass(frozen=True)
class Destination:
    """Checked when it is made, so that a bad output fails before the work starts."""

    path: Path | None
    format: str | None = None
    inputs: Sequence[object] = ()
    kinds: Sequence[str] = TABLES
    kind: str = field(init=False)

    def __post_init__(self) -> None:
        kind = choose(self.format, ("table", *TABLES[:3]), "format") if self.format else "table"
        if self.path:
            extension = self.path.suffix.lower().lstrip(".")
            check_output(self.path, [file for i in self.inputs for file in (i if isinstance(i, list) else [i])])
            if extension not in self.kinds:
                raise InputError(f"cannot write {self.path}: end its name in .{', .'.join(self.kinds)}")
            if self.format and kind != extension:
                raise InputError(f"--format {kind} contradicts the extension of {self.path}; give only one")
            kind = extension
        object.__setattr__(self, "kind", kind)

    @classmethod
    def with_report(
        cls, path: Path | None, format: str | None, inputs: Sequence[object], report: Path | None
    ) -> list["Destination"]:
        """For commands that have both a table and a picture: `-o` takes either, and `--report` adds the picture."""
        return [
            cls(path, format, inputs, (*TABLES, *PICTURES)),
            *([cls(report, None, inputs, PICTURES)] if report else []),
        ]

    def send(
        self,
        frames: "Frames | pd.DataFrame",
        view: Callable[["pd.DataFrame"], "pd.DataFrame"] | None = None,
        draw: Writer | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """`view` condenses rows for a terminal, and `draw` writes pages and pictures."""
        import pandas as pd

        from lcdesign.files import records

        frames = [frames] if isinstance(frames, pd.DataFrame) else frames
        if self.kind == "table":
            from lcdesign.cli.terminal import print_table

            print_table(map(view, frames) if view else frames)
        elif self.path is None:
            records.write_stream(frames, sys.stdout, self.kind)
        elif self.kind in TABLES:
            records.write_file(frames, self.path)
        elif self.kind == "sdf":
            from lcdesign.molecules.formats.sdf import write_sdf

            write_sdf(frames, self.path)
        elif draw:
            draw(frames, self.path)
        sys.stdout.flush()
        say(*notes, *([f"Wrote {self.path}"] if self.path else []))


def drawn_by(report: str, *arguments: object) -> Writer:
    """The `write` of a module in `reports`, imported only if a picture or page is asked for."""
    return lambda frames, path: import_module(f"lcdesign.reports.{report}").write(frames, path, *arguments)


def watched(frames: Frames, unit: str, strict: bool = False, total: int | None = None) -> Iterator["pd.DataFrame"]:
    """Show progress, and count the bad rows."""
    from lcdesign.files.records import checked

    rows = bad = 0
    for frame in with_progress(checked(frames, strict), unit, total, len):
        rows, bad = rows + len(frame), bad + int((frame["status"] == "error").sum())
        yield frame
    if bad:
        say(f"{bad:,} of {rows:,} {unit} could not be used; see their reason.")


def with_progress(items: Iterable, unit: str, total: int | None, size: Callable = lambda _: 1) -> Iterator:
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
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(unit, total=total, completed=done)
        for item in stream:
            if sys.stdout.isatty():
                bar.stop()  # rows and bar share the screen
            yield item
            bar.start()
            bar.advance(task, size(item))
