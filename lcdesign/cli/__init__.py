"""The `lcdesign` command. Its modules parse, call and print; they import the work only when it is run."""

import gc
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from lcdesign import __version__
from lcdesign.cli.signals import stopping_cleanly

if TYPE_CHECKING:  # all else is imported once Ctrl-C is taken care of
    import typer

COMMANDS = (
    "app",
    "screen",
    "explain",
    "series",
    "design",
    "descriptors",
    "train",
    "compare",
    "color",
    "mixture",
    "texture",
    "data",
)


def build_app(names: tuple[str, ...] = COMMANDS) -> "typer.Typer":
    import typer

    from lcdesign.cli.options import OnceEach

    def show_version(asked: bool) -> None:
        if asked:
            print(f"lcdesign {__version__}")
            raise typer.Exit

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
        epilog="\b\nExample:\n  lcdesign color 20:25:55",
    )

    @app.callback()
    def root(
        version: bool = typer.Option(
            False, "--version", callback=show_version, is_eager=True, help="Show the version."
        ),
    ) -> None:
        """Design liquid crystals: screen molecules, formulate colours, read textures."""

    for name in names:
        module = import_module(f"lcdesign.cli.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, no_args_is_help=True)
        else:
            app.command(name, epilog=module.EXAMPLE, context_settings=getattr(module, "SETTINGS", None))(module.run)
        for command in getattr(module, "app", app).registered_commands:
            command.cls = OnceEach
    return app


def main() -> None:
    # Imports and molecules make many objects and few cycles; the default threshold spends a tenth of the time looking.
    gc.set_threshold(500_000)
    try:
        with stopping_cleanly():
            _run()
    finally:
        gc.freeze()  # spares the collector a last walk over every module at exit


def _run() -> None:
    from lcdesign.cli.messages import PlainStream, say
    from lcdesign.errors import InputError

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    sys.stderr = PlainStream(sys.stderr)
    if sys.stdout.isatty():  # piped records keep their cells as typed
        sys.stdout = PlainStream(sys.stdout)
    try:
        build_app(tuple(name for name in COMMANDS if sys.argv[1:2] == [name]) or COMMANDS)(prog_name="lcdesign")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except InputError as error:
        message, *problems = error.args
        say(f"error: {message}", *(f"  {problem}" for problem in problems))
        sys.exit(1)
    except OSError as error:
        say(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        sys.exit(1)
    except MemoryError:
        sys.exit("error: out of memory; try a smaller input or fewer --jobs")
