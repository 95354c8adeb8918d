"""Stopping in good order: Ctrl-C at a moment of our choosing, and requests to end."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_REQUESTS_TO_END = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def orderly_termination() -> Iterator[None]:
    """On SIGTERM or SIGHUP, unwind the block, so that it clears up, and then die of the signal."""
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        # `timeout` sends its signal twice, and the second must not cut the clearing up short.
        unwinding = bool(received) and sys.exception() is not None
        received.append(number)
        if not unwinding:
            raise SystemExit

    ours = [s for s in _REQUESTS_TO_END if signal.getsignal(s) is signal.SIG_DFL]
    for number in ours:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """An event that the first Ctrl-C sets. A second one interrupts as usual."""
    pressed = threading.Event()
    ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not ours or threading.current_thread() is not threading.main_thread():
        yield pressed
        return

    def handle(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, handle)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
