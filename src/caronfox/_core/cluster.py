"""`Workers` on a Dask cluster. Dask schedules, retries and moves the data; this only submits."""

import logging
import pickle
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import count, islice, takewhile
from typing import Any, TypeVar

from caronfox._version import __version__
from caronfox.errors import CaronFoxError, CaronFoxWarning

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10.0
_PATIENCE_SECONDS = 5.0  # Between looks at whether any worker is left.
_KEPT_SHARED = 8  # The latest shared objects stay on the cluster, for further calls.
# Tasks sent ahead: enough to keep all workers busy behind one slow task, and to grow a cluster.
_LEAST_AHEAD, _AHEAD_PER_THREAD = 16, 4


class _Sealed:
    """Hides a value from Dask, which would rebuild containers and take strings for task keys."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unpack(pickled: _Sealed) -> _Sealed:
    return _Sealed(pickle.loads(pickled.value))


def _call(shared: _Sealed, work: _Sealed) -> Any:
    version, task, item = work.value
    if version != __version__:
        raise CaronFoxError(f"a worker has caronfox {__version__}; install {version} on them all")
    return task(shared.value, item)


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: deque[tuple[object, Any]] = deque(maxlen=_KEPT_SHARED)
        self._warned = False
        self.count = self._threads()

    def _threads(self) -> int:
        return max(1, int(sum(self._client.nthreads().values())))

    def _send(self, shared: object) -> Any:
        for value, future in self._sent:
            if value is shared:
                return future
        import cloudpickle

        # Scattered data dies with its workers. The scheduler keeps a task, and can run it again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(
                _unpack, _Sealed(cloudpickle.dumps(shared)), key=f"shared-{uuid.uuid4().hex}"
            )
        self._sent.append((shared, future))
        return future

    def _wait(self, future: Any) -> None:
        """Wait for a task. Dask waits for new workers without a word, so say when none is left."""
        while not future.done():
            with suppress(TimeoutError):
                future.exception(timeout=_PATIENCE_SECONDS)
            if not future.done() and not self._warned and not self._client.nthreads():
                self._warned = True
                message = "the Dask scheduler has no workers; waiting for one"
                warnings.warn(message, CaronFoxWarning, stacklevel=2)

    def map(self, task: Callable[[S, T], R], shared: S, items: Iterable[T]) -> Iterator[R]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        sent, waiting = self._send(shared), iter(items)
        name = getattr(task, "__name__", "task").strip("_")
        running: deque[Any] = deque()
        try:
            # Tasks go out and results come back in lots, as each call costs a round trip.
            for turn in count():
                self.count = self._threads()
                ahead = _LEAST_AHEAD + _AHEAD_PER_THREAD * self.count
                lot = [_Sealed((__version__, task, item)) for item in islice(waiting, ahead)]
                if lot:
                    keys = [f"{name}-{uuid.uuid4().hex}" for _ in lot]
                    shares = [sent] * len(lot)
                    running += self._client.map(_call, shares, lot, key=keys, priority=-turn)
                while len(running) > (ahead if lot else 0):
                    self._wait(running[0])
                    ready = list(takewhile(lambda future: future.status == "finished", running))
                    for result in self._client.gather(ready or [running[0]]):
                        running.popleft().release()
                        yield result
                if not lot:
                    return
        except KilledWorker as error:
            raise CaronFoxError(
                "one task killed several Dask workers in a row; give them more memory"
            ) from error
        except (CancelledError, CommClosedError) as error:
            raise CaronFoxError("the Dask scheduler went away, or cancelled the work") from error
        except ModuleNotFoundError as error:
            raise CaronFoxError(
                f"{error} on the cluster; install caronfox on the scheduler and on every worker"
            ) from error
        finally:
            for future in running:
                future.release()


def _connect(address: str) -> Any:
    from distributed import Client

    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)  # Dask logs a traceback of the failure that it raises.
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise CaronFoxError(f"{address} is not an address like tcp://HOST:8786: {error}") from error
    except OSError as error:
        raise CaronFoxError(f"no Dask scheduler answers at {address}") from error
    finally:
        logger.setLevel(level)


@contextmanager
def cluster(scheduler: Any) -> Iterator[_Cluster]:
    """The workers behind an address, or behind a `Client`, which is left open."""
    try:
        from distributed import Client
    except ImportError as error:
        raise CaronFoxError("a scheduler needs Dask: pip install 'caronfox[dask]'") from error

    if isinstance(scheduler, Client):
        client = scheduler
        if client.asynchronous or client.status != "running":
            raise CaronFoxError("the Dask Client must be open, and not asynchronous")
    elif isinstance(scheduler, str) and scheduler.strip():
        client = _connect(scheduler)
    else:
        raise CaronFoxError(f"scheduler must be an address or a Dask Client, not {scheduler!r}")
    try:
        yield _Cluster(client)
    finally:
        if client is not scheduler:
            client.close()
