"""Ctrl-C, a hang-up or a kill ends a command quietly, by unwinding it, so that drafts and workers go too."""

import gc
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_SECONDS_TO_TIDY = 2
_SECONDS_TO_END = 15


class _Stop:
    """The handler of every signal. The first one sets the exit code."""

    exit_code = 0
    _tidying_until = 0.0

    def __call__(self, number: int, _frame: object) -> None:
        if time.monotonic() < self._tidying_until:  # a closing terminal hangs up twice
            return
        self._tidying_until = time.monotonic() + _SECONDS_TO_TIDY
        sys.stderr = io.StringIO()  # a library that is cut short, above all in its import, may report a fault
        self.request(number)
        sys.exit(self.exit_code)

    def request(self, number: int) -> None:
        if not self.exit_code:
            self.exit_code = 128 + number
            threading.Thread(target=self._insist, daemon=True).start()

    def _insist(self) -> None:
        """A library may swallow the exit, and a signal just before a blocking read goes unseen."""
        for _ in range(10 * _SECONDS_TO_END):
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGTERM)
            else:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            time.sleep(0.1)
        os._exit(self.exit_code)


def _keep_ctrl_c_from_rdkit(stop: _Stop) -> None:
    """RDKit takes Ctrl-C while it searches or embeds, and goes on with half an answer. It never sees a blocked one."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # every later thread inherits this
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            threading.Thread(target=lambda: stop.request(signal.sigwait({signal.SIGINT})), daemon=True).start()


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    # After a stop, the process that tidies up behind the workers would report each lock that it removes.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    stop = _Stop()
    known = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    # What nohup or a shell's & has turned off stays off.
    numbers = [number for number in known if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN]
    try:
        for number in numbers:
            signal.signal(number, stop)
        _keep_ctrl_c_from_rdkit(stop)
        yield
    except BaseException:
        if not stop.exit_code:
            raise
    finally:
        for number in numbers:  # only Python's own exit is left
            signal.signal(number, signal.SIG_IGN)
    if stop.exit_code:
        gc.collect()  # closes a stream that was left half read, and so ends its workers
        sys.exit(stop.exit_code)
