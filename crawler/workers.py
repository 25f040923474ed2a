"""Extraction on local workers or a Dask cluster.

This process only picks each template's sample. A page travels with that sample, so it is read the same in any batch.
"""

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
from contextlib import ExitStack
from functools import lru_cache, partial
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from learner.ads.batch import in_batches
from learner.core.errors import UnreadableError, UserError
from learner.inputs.documents import Document
from learner.inputs.files import Report
from learner.kb.atomic import read_folder
from learner.kb.folder import DOMAIN, OWN_FRAMES, KnowledgeBase
from learner.pages.page import Page
from learner.pages.sampling import learned, read_by_site
from learner.read.extraction import extract, records_of, table_of
from learner.read.site_reader import SAMPLE_PAGES
from learner.read.template_reader import PageAds, TemplateReader

# Each document, and with a page its template's sample, packed.
Batch = list[tuple[Document, bytes | None]]
# The lines, and the problems to report.
BatchOutput = tuple[list[dict[str, Any]], list[str]]
# Gives the outputs in the order of the batches.
Engine = Callable[[Iterator[Batch]], Iterator[BatchOutput]]
BATCH_SIZE = 8_000_000  # Characters of HTML.
DOCUMENT_SIZE = 1_000  # What even an empty document costs.
TEXT_WEIGHT = 10  # Text is this much slower to read than HTML.
AHEAD = 2  # Batches under way for each worker, so that none idles and memory stays flat.
MAX_DEATHS = 3  # With no batch finished in between. It is then the input that kills them.
PATIENCE = 30  # Seconds to wait for a scheduler, or for a cluster that has no worker.


def extracted_lines(
    kb: KnowledgeBase, documents: Iterable[Document], report: Report, workers: int = 1, cluster: str | None = None
) -> Generator[dict[str, Any], None, None]:
    with ExitStack() as stack:
        engine: Engine | None = None
        if cluster:
            engine = partial(_on_cluster, stack.enter_context(_connect(cluster)), _packed(kb))
        elif workers > 1:
            engine = partial(_on_processes, workers, _packed(kb))
        for table, group in groupby(documents, table_of):
            if table is not None or not engine:  # A table's rows cost less to read than to send.
                yield from (record.as_line(kb.fields) for record in extract(kb, group, report))
                continue
            sampled = read_by_site(group, _packed_sample, sample=SAMPLE_PAGES, by_template=True)
            for lines, problems in engine(in_batches(sampled, _size, BATCH_SIZE)):
                for problem in problems:
                    report(problem)
                yield from lines


def _packed_sample(site: str, pages: list[Page]) -> Callable[[Page], bytes]:
    packed = zlib.compress(pickle.dumps((site, [(page.html, page.url) for page in pages])), 1)
    return lambda page: packed


def _size(entry: tuple[Document, bytes | None]) -> int:
    return DOCUMENT_SIZE + len(entry[0].html or "") + TEXT_WEIGHT * len(entry[0].text or "")


def _work(packed: bytes, batch: Batch) -> BatchOutput:
    kb, problems = _unpacked(packed, threading.get_ident()), list[str]()

    def found() -> Iterator[tuple[Document, PageAds | None]]:
        for document, sample in batch:
            try:
                yield document, _reader(kb, sample)(Page(document.html or "", document.url)) if sample else None
            except UnreadableError as error:
                problems.append(f"{document.id}: {error}")

    return [record.as_line(kb.fields) for record in records_of(kb, found())], problems


@lru_cache(maxsize=256)
def _reader(kb: KnowledgeBase, sample: bytes) -> Callable[[Page], PageAds]:
    site, pages = pickle.loads(zlib.decompress(sample))
    return learned(partial(TemplateReader, kb), site, [Page(*page) for page in pages])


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
    _ = kb.domain, kb.base, kb.model, kb.own_frames, kb.taught_sites
    return kb


def _on_processes(workers: int, packed: bytes, waiting: Iterator[Batch]) -> Iterator[BatchOutput]:
    unfinished: deque[Batch] = deque()
    deaths = 0
    while deaths < MAX_DEATHS:
        pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
        futures: deque[Future[BatchOutput]] = deque()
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
    raise UserError(f"workers keep dying near {unfinished[0][0][0].id}; they may lack memory")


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


def _on_cluster(client: Any, packed: bytes, waiting: Iterator[Batch]) -> Iterator[BatchOutput]:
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


def _work_on(packed: bytes, batch: bytes) -> BatchOutput:
    return _work(packed, pickle.loads(batch))


def _threads(client: Any) -> int:
    if not (threads := sum(client.nthreads().values())):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise UserError(f"the cluster has had no worker for {PATIENCE} s") from None
    return threads or 1
