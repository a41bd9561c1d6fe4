"""The `lcdesign` command. Its modules parse, call and print; they import the work only when it is run."""

import gc
import os
import signal
import sys
from importlib import import_module

import typer

from lcdesign import __version__
from lcdesign.cli.messages import say
from lcdesign.errors import InputError

COMMANDS = ("screen", "series", "design", "descriptors", "train", "compare", "color", "mixture", "texture", "data")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"lcdesign {__version__}")
        raise typer.Exit


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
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
            False, "--version", callback=_show_version, is_eager=True, help="Show the version."
        ),
    ) -> None:
        """Design liquid crystals: screen molecules, formulate colours, read textures."""

    for name in names:
        module = import_module(f"lcdesign.cli.commands.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, no_args_is_help=True)
        else:
            app.command(name, epilog=module.EXAMPLE, context_settings=getattr(module, "SETTINGS", None))(module.run)
    return app


def main() -> None:
    # Imports and molecules make many objects and few cycles; the default threshold spends a tenth of the time looking.
    gc.set_threshold(500_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwinds, so that drafts are removed
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        build_app(tuple(name for name in COMMANDS if sys.argv[1:2] == [name]) or COMMANDS)(prog_name="lcdesign")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except InputError as error:
        say(*f"error: {error}".split("\n"))
        sys.exit(1)
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except MemoryError:
        sys.exit("error: out of memory; try a smaller input or fewer --jobs")
    finally:
        gc.freeze()  # spares the collector a last walk over every module at exit
