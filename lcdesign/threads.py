"""Settings that libraries keep for the whole process, made safe for verbs that run on several threads."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _thread_pools(modules_imported: int) -> tuple[ThreadpoolController, ThreadpoolController]:
    """Those of BLAS and of OpenMP. Finding them is slow, and only an import can add one."""
    pools = ThreadpoolController()
    return pools.select(user_api="blas"), pools.select(user_api="openmp")


class _BlasLimit:
    """BLAS has one limit for the whole process, so it is lifted only when the last thread is done."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._earlier: dict[ThreadpoolController, Any] = {}

    def hold(self, pools: ThreadpoolController) -> None:
        with self._lock:
            self._holders += 1
            self._earlier.setdefault(pools, pools.limit(limits=1))
            with pools.limit():  # threadpoolctl ignores other threads until this one has left a `with` block
                pass

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            while self._earlier and not self._holders:
                with self._earlier.popitem()[1]:  # leaving it restores the earlier limit
                    pass


_BLAS = _BlasLimit()


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums run in one order on one thread, so results do not depend on the number of cores."""
    blas, openmp = _thread_pools(len(sys.modules))
    own = openmp.limit(limits=1)  # OpenMP has a limit for each thread
    _BLAS.hold(blas)
    try:
        yield
    finally:
        _BLAS.release()
        own.restore_original_limits()


_SILENCED: ContextVar[tuple[type[Warning], ...]] = ContextVar("silenced", default=())


class _AsksThisThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return issubclass(category, _SILENCED.get())


class _Silenced(Warning, metaclass=_AsksThisThread):
    """To a warnings filter, every category that the thread at hand has silenced."""


@contextmanager
def no_warnings(category: type[Warning] = Warning) -> Iterator[None]:
    """For this thread alone. With `catch_warnings`, two threads can leave the user's warnings off for good."""
    warnings.simplefilter("ignore", _Silenced)
    before = _SILENCED.set((*_SILENCED.get(), category))
    try:
        yield
    finally:
        _SILENCED.reset(before)
