"""The process that does the app's jobs, one after another."""

import gc
import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

from lcdesign.app.jobs import DONE, FAILED, RUNNING, Status


def _own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Whatever a library prints or reads goes elsewhere."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for number in (0, 1):
        os.dup2(nowhere, number)
    return pipes


def main(root: str) -> None:
    gc.set_threshold(500_000)
    incoming, outgoing = _own_pipes()
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """The pipe closes however the app ends."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                tasks.put(pickle.load(incoming))
        shutil.rmtree(root, ignore_errors=True)
        os._exit(0)

    def tell(status: Status) -> None:
        with suppress(OSError):  # the app is gone, and `listen` is tidying up
            pickle.dump(status, outgoing)
            outgoing.flush()

    def progress(items: Iterable[Any], unit: str, total: int | None, size: Callable[[Any], int]) -> Iterator[Any]:
        done = 0
        for item in items:
            done += size(item)
            tell({"state": RUNNING, "done": done, "total": total, "unit": unit})
            yield item

    threading.Thread(target=listen, daemon=True).start()
    from lcdesign.app.pages.tasks import TASKS, warm_up
    from lcdesign.app.wording import refusal

    warm_up()
    while True:
        kind, form = pickle.loads(tasks.get())
        try:
            form.store.desk.mkdir()
            os.chdir(form.store.desk)
            tempfile.tempdir = str(form.store.folder)
            form.store.answer.write_text(TASKS[kind](replace(form, progress=progress)), "utf-8", "replace")
            status = {"state": DONE}
        except Exception as error:  # noqa: BLE001  (the page says it, and the next job goes on)
            status = {"state": FAILED} | refusal(error)
        os.chdir(root)  # Windows deletes no folder that a process is in
        tell(status)


if __name__ == "__main__":
    main(sys.argv[1])
