"""One ordered, bounded map over chunks: local or on Dask, with optional checkpoints."""

import gc
import hashlib
import os
import pickle
import signal
import sys
import threading
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, TypeVar

from lcdesign import __version__, storage
from lcdesign.errors import InputError, import_extra
from lcdesign.threads import no_warnings, one_thread

T = TypeVar("T")
R = TypeVar("R")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_installed: Callable[[Any], Any]  # in a worker process, the function of the map that started it


class Progress(Protocol):
    """A front end's way to show a stream as it passes. `size` says how many of `unit` an item stands for."""

    def __call__(self, items: Iterable[T], unit: str, total: int | None, size: Callable[[T], int]) -> Iterable[T]: ...


def _unwatched(items: Iterable[T], unit: str, total: int | None, size: Callable[[T], int]) -> Iterable[T]:
    return items


@dataclass(frozen=True)
class Workers:
    """Where chunks run: on `jobs` local cores (all by default), or on a Dask `scheduler`.

    Finished chunks are kept in the folder `checkpoint`, from which the same call resumes. `progress` is given
    each long stream to pass on, as in `lambda items, unit, total, size: tqdm(items, total=total)`.
    """

    jobs: int | None = None
    scheduler: str | None = None
    checkpoint: str | Path | None = None
    progress: Progress = field(default=_unwatched, repr=False)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError("`jobs` must be at least 1")


LOCAL = Workers()


def _done(result: R) -> Future[R]:
    future: Future[R] = Future()
    future.set_result(result)
    return future


@dataclass(frozen=True)
class _Pool:
    submit: Callable[[Any], Any]
    slots: int
    wants_help: Callable[[int], bool]  # given how many chunks are out: should this process take the next?


_ALONE = _Pool(_done, 0, lambda _: True)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def map_chunks(function: Callable[[T], R], chunks: Iterable[T], workers: Workers = LOCAL) -> Iterator[R]:
    """Yield `function(chunk)` in order, holding only a few chunks at a time."""
    stream = iter(chunks)
    head = list(islice(stream, 2))
    checkpoints = _Checkpoints(Path(workers.checkpoint), function) if workers.checkpoint else None
    pending: deque[tuple[Any, Path | None]] = deque()

    def finish() -> R:
        future, path = pending.popleft()
        result = future.result()
        if path:
            _Checkpoints.save(path, result)
        return result

    with ExitStack() as stack:
        if workers.scheduler:
            pool = stack.enter_context(_dask_pool(function, workers.scheduler))
        elif len(head) > 1 and workers.jobs != 1:
            pool = stack.enter_context(_local_pool(function, workers.jobs))
        else:
            pool = _ALONE
        for chunk in chain(head, stream):
            path = checkpoints.path(chunk) if checkpoints else None
            if path and (kept := _Checkpoints.load(path)):
                future, path = _done(kept[0]), None
            elif pool.wants_help(sum(not f.done() for f, _ in pending)):
                future = _done(_call(function, chunk))
            else:
                future = pool.submit(chunk)
            pending.append((future, path))
            while pending and (pending[0][0].done() or len(pending) > 2 * pool.slots + 4):
                yield finish()
        while pending:
            yield finish()


def _call(function: Callable[[T], R], chunk: T) -> R:
    """A chunk makes many objects and few cycles, so the collector waits until it is over."""
    # There is one collector, which threads that took turns with it could leave off.
    pauses_collector = gc.isenabled() and threading.current_thread() is threading.main_thread()
    try:
        if pauses_collector:
            gc.disable()
        with one_thread():
            return function(chunk)
    finally:
        if pauses_collector:
            gc.enable()


def _install(function: bytes, lifeline: Any) -> None:
    """Only the parent holds the other end of the pipe `lifeline`, so it closes however the parent ends."""
    global _installed
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C, and stops us

    def leave_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    _installed = pickle.loads(function)


def _call_installed(chunk: Any) -> Any:
    return _call(_installed, chunk)


def _block_signals() -> None:
    """A terminal signals all our processes. Those that this thread starts are deaf from their first moment."""
    from multiprocessing import resource_tracker

    if sys.platform != "win32":
        signals = {signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM}
        signal.pthread_sigmask(signal.SIG_BLOCK, signals)
        resource_tracker.ensure_running()  # loky would start it, and that unblocks Ctrl-C
        signal.pthread_sigmask(signal.SIG_BLOCK, signals)


@contextmanager
def _local_pool(function: Callable[[Any], Any], jobs: int | None) -> Iterator[_Pool]:
    """This process counts as a worker, which hides the others' start-up; joblib's Parallel waits for it."""
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing import Pipe

    from joblib.externals.loky import ProcessPoolExecutor, cpu_count

    others = min(jobs or sys.maxsize, cpu_count()) - 1
    if not others:
        yield _ALONE
        return
    with ExitStack() as stack:
        lifeline, _held_end = map(stack.enter_context, Pipe(duplex=False))

        def start() -> tuple[Any, Future]:
            _block_signals()
            setup = (pickle.dumps(function), lifeline)
            executor = ProcessPoolExecutor(others, initializer=_install, initargs=setup, env=_ONE_THREAD)
            stack.callback(executor.shutdown, kill_workers=True)
            return executor, executor.submit(int)  # a short job is over before any worker has started

        try:
            # Ctrl-C interrupts only the main thread, so this one never leaves a worker half started.
            with ThreadPoolExecutor(1) as starter:
                executor, started = starter.submit(start).result()
            slots = 2 * others
            yield _Pool(
                partial(executor.submit, _call_installed), slots, lambda out: out >= slots or not started.done()
            )
        except BrokenExecutor as error:
            raise InputError("a worker process died, perhaps for lack of memory; try fewer `jobs`") from error


_unpickled = lru_cache(maxsize=2)(pickle.loads)


def _call_pickled(function: bytes, chunk: Any) -> Any:
    return _call(_unpickled(function), chunk)


@contextmanager
def _dask_pool(function: Callable[[Any], Any], address: str) -> Iterator[_Pool]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler with workers at {address}: {error}") from error
    with client:
        # A task, unlike scattered data, is made again when the worker that held it dies.
        with no_warnings(UserWarning):  # of a large graph: the model, sent once
            shared = client.submit(bytes, pickle.dumps(function))
        slots = 2 * sum(client.nthreads().values())
        try:
            yield _Pool(lambda chunk: client.submit(_call_pickled, shared, chunk, pure=False), slots, lambda _: False)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise InputError(f"the Dask cluster lost the job: {error}") from error


class _Checkpoints:
    """Finished chunks, named by a hash of the work, so that another model or input never reuses them."""

    def __init__(self, folder: Path, function: Callable[[Any], Any]) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self.job = self._digest((__version__, function))

    @staticmethod
    def _digest(value: Any) -> str:
        import joblib

        return joblib.hash(value, hash_name="sha1")

    def path(self, chunk: Any) -> Path:
        return self.folder / f"{hashlib.sha256((self.job + self._digest(chunk)).encode()).hexdigest()[:32]}.chunk"

    @staticmethod
    def load(path: Path) -> list[Any]:
        """The result in a list, which is empty if the file is missing or damaged."""
        with suppress(*storage.DAMAGE), zipfile.ZipFile(path) as archive:
            return storage.decode(storage.read_manifest(archive)["model"], archive)
        return []

    @staticmethod
    def save(path: Path, result: Any) -> None:
        draft = path.with_suffix(f".{os.urandom(6).hex()}")
        try:
            storage.write_archive(draft, [result])
            draft.replace(path)
        except OSError as error:
            raise InputError(f"cannot keep checkpoints in {path.parent}: {error.strerror}") from error
        finally:
            draft.unlink(missing_ok=True)
