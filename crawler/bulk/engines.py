"""Where batches are read. Each engine gives the outcomes in the order of the batches."""

import multiprocessing
import os
import pickle
import signal
import threading
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crawler.bulk.batches import Batch, Outcome, batches, read_batch
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.inputs.files import Report
from learner.kb.atomic import read_folder
from learner.kb.folder import DOMAIN, OWN_FRAMES, KnowledgeBase
from learner.read.extraction import extract

Engine = Callable[[Iterator[Batch]], Iterator[Outcome]]
AHEAD = 2  # Batches under way for each worker, so that none idles and memory stays flat.
MAX_DEATHS = 3  # With no batch finished in between. It is then the input that kills them.
PATIENCE = 30  # Seconds to wait for a scheduler, or for a cluster that has no worker.


def extracted_lines(
    kb: KnowledgeBase, documents: Iterable[Document], report: Report, workers: int = 1, cluster: str | None = None
) -> Generator[dict[str, Any], None, None]:
    with _open_engine(kb, workers, cluster) as engine:
        for are_rows, group in groupby(documents, lambda document: document.cells is not None):
            if are_rows:
                # A table's columns are settled once for all its rows, which cost less to read than to send.
                yield from (record.as_line(kb.fields) for record in extract(kb, group))
                continue
            for outcome in engine(batches(group)):
                for problem in outcome.problems:
                    report(problem)
                yield from outcome.lines


@contextmanager
def _open_engine(kb: KnowledgeBase, workers: int, cluster: str | None) -> Iterator[Engine]:
    if cluster:
        with _connect(cluster) as client:
            yield partial(_on_cluster, client, _packed(kb))
    elif workers > 1:
        yield partial(_on_processes, workers, _packed(kb))
    else:
        yield partial(map, partial(read_batch, kb))


def _packed(kb: KnowledgeBase) -> bytes:
    """The files that extraction reads: workers need no copy of the folder, and a relearn meanwhile changes nothing."""
    # Whatever is wrong with them is reported here, once and under their real names.
    _load(kb)
    files = {name: (kb.path / name).read_bytes() for name in (DOMAIN, OWN_FRAMES) if (kb.path / name).exists()}
    for folder in ("base", "learned"):
        files |= {f"{folder}/{name}": text.encode() for name, text in (read_folder(kb.path / folder) or {}).items()}
    return zlib.compress(pickle.dumps(files), 1)


@lru_cache(maxsize=8)
def _unpacked(packed: bytes, thread: int) -> KnowledgeBase:
    with TemporaryDirectory() as folder:
        for name, content in pickle.loads(zlib.decompress(packed)).items():
            (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return _load(KnowledgeBase(folder))


def _load(kb: KnowledgeBase) -> KnowledgeBase:
    _ = kb.domain, kb.base, kb.model, kb.own_frames
    return kb


def _work(packed: bytes, batch: Batch) -> Outcome:
    return read_batch(_unpacked(packed, threading.get_ident()), batch)


def _on_processes(workers: int, packed: bytes, waiting: Iterator[Batch]) -> Iterator[Outcome]:
    unfinished: deque[Batch] = deque()
    deaths = 0
    while deaths < MAX_DEATHS:
        pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
        futures: deque[Future[Outcome]] = deque()
        try:
            while True:
                futures.extend(pool.submit(_work, packed, batch) for batch in [*unfinished][len(futures) :])
                if len(unfinished) < AHEAD * workers and (batch := next(waiting, None)):
                    unfinished.append(batch)
                elif not unfinished:
                    return
                else:
                    yield futures.popleft().result()
                    unfinished.popleft()
                    deaths = 0
        except BrokenProcessPool:
            deaths += 1
        finally:
            pool.shutdown(cancel_futures=True)
    raise UserError(f"workers keep dying near {unfinished[0].documents[0].id}; they may lack memory")


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and would otherwise outlive one that is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _connect(address: str) -> Any:
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise UserError('--cluster needs an extra: pip install "framecrawl[cluster]"') from None
    # Batches are meant to travel with their tasks.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
    try:
        return Client(address, timeout=PATIENCE)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _on_cluster(client: Any, packed: bytes, waiting: Iterator[Batch]) -> Iterator[Outcome]:
    """Dask gives a dead worker's batches to another."""
    futures: deque[Any] = deque()
    try:
        while True:
            room = max(0, AHEAD * _threads(client) - len(futures))
            # As bytes, since Dask would search a dataclass for tasks, member by member.
            futures.extend(client.submit(_work_on, packed, pickle.dumps(b), pure=False) for b in islice(waiting, room))
            if not futures:
                return
            try:
                outcome = futures[0].result(timeout=PATIENCE)
            except TimeoutError:
                continue
            futures.popleft()
            yield outcome
    except (UserError, BrokenPipeError):
        raise
    except Exception as error:
        raise UserError(f"the cluster failed: {type(error).__name__}: {error}") from None


def _work_on(packed: bytes, batch: bytes) -> Outcome:
    return _work(packed, pickle.loads(batch))


def _threads(client: Any) -> int:
    if not (threads := sum(client.nthreads().values())):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise UserError(f"the cluster has had no worker for {PATIENCE} s") from None
    return threads or 1
