"""Long work runs in other processes, so that it can be stopped at any point, and never holds up a drawing."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lcdesign.app.workspace import Store, Workspace
from lcdesign.errors import InputError

MOST_AT_ONCE, _MOST_IDLE = 6, 2
RUNNING, DONE, FAILED, CANCELLED = "running", "done", "failed", "cancelled"
Status = dict[str, Any]


class _Worker:
    def __init__(self, root: Path) -> None:
        # It works among uploads, and without the safe path Python would import one called random.py.
        paths = {"PYTHONSAFEPATH": "1", "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "lcdesign.app.worker", str(root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | paths,
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
        )

    def run(self, task: object) -> Iterator[Status]:
        assert self.process.stdin and self.process.stdout
        status: Status = {"state": RUNNING}
        try:
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
            while status["state"] == RUNNING:
                yield (status := pickle.load(self.process.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.stop()
            yield {"state": FAILED, "message": "The work stopped short, perhaps for lack of memory. Try less at once."}

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        """Its own workers end with it."""
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


@dataclass
class Job:
    store: Store
    worker: _Worker
    status: Status = field(default_factory=lambda: {"state": RUNNING})
    started: float = field(default_factory=time.monotonic)
    ended: threading.Event = field(default_factory=threading.Event)

    def report(self, wait: float) -> Status:
        self.ended.wait(wait)
        status = self.status | {"id": self.store.id, "seconds": round(time.monotonic() - self.started)}
        return status | ({"html": self.store.answer.read_text("utf-8")} if status["state"] == DONE else {})


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self.all: dict[str, Job] = {}
        self._workspace, self._lock, self._is_closed = workspace, threading.Lock(), False
        # One always waits, with its libraries loaded. It also deletes the uploads if the app is killed.
        self._idle = [_Worker(workspace.root)]

    def start(self, task: Callable[[Store], object], when_done: Callable[[Store], None] | None = None) -> Job:
        with self._lock:
            if sum(not job.ended.is_set() for job in self.all.values()) >= MOST_AT_ONCE:
                raise InputError(f"{MOST_AT_ONCE} jobs are running, the limit; wait for one, or cancel it")
            self._idle = [worker for worker in self._idle if worker.is_alive]
            job = Job(self._workspace.new_store(), self._idle.pop() if self._idle else _Worker(self._workspace.root))
            self.all[job.store.id] = job
        threading.Thread(target=self._follow, args=(job, task(job.store), when_done), daemon=True).start()
        return job

    def _follow(self, job: Job, task: object, when_done: Callable[[Store], None] | None) -> None:
        for status in job.worker.run(task):
            with self._lock:
                if job.status["state"] == RUNNING:
                    if status["state"] == DONE and when_done:
                        when_done(job.store)
                    job.status = status
        if job.status["state"] != DONE:
            self._workspace.discard(job.store)
        with self._lock:
            if job.worker.is_alive and len(self._idle) < _MOST_IDLE and not self._is_closed:
                self._idle.append(job.worker)
            else:
                job.worker.stop()
            if not self._idle and not self._is_closed:
                self._idle.append(_Worker(self._workspace.root))
        job.ended.set()

    def cancel(self, job: Job) -> None:
        with self._lock:
            if job.status["state"] == RUNNING:
                job.status = {"state": CANCELLED}
                job.worker.stop()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._idle:
                worker.stop()
        for job in list(self.all.values()):
            self.cancel(job)
