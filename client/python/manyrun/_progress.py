"""Shows how far an experiment has got."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from manyrun.v1.results_pb2 import Progress

Listener = Callable[[Progress], object]

_SECONDS_BEFORE_A_BAR = 0.5


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # Starts no thread.


@contextmanager
def listener(progress: bool | Listener | None) -> Iterator[Listener]:
    """The user's own listener, or a bar: by default, only where somebody is looking."""
    if callable(progress):
        yield progress
        return
    if progress is None and not _is_watched():
        yield _explain_queueing()
        return
    if progress is not None and not progress:
        yield lambda _: None
        return

    with _Bar(unit=" replications", leave=False, delay=_SECONDS_BEFORE_A_BAR, miniters=0) as bar:

        def show(news: Progress) -> None:
            bar.total = news.expected
            bar.set_description_str(_describe(news), refresh=False)
            bar.update(news.done - bar.n)

        yield show


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _explain_queueing() -> Listener:
    """Where there is no bar, a wait in the queue is logged once."""
    is_explained = False

    def explain(news: Progress) -> None:
        nonlocal is_explained
        if news.queue_position and not is_explained:
            is_explained = True
            logging.getLogger("manyrun").warning("The experiment is %s.", _describe(news))

    return explain


def _describe(news: Progress) -> str:
    if news.queue_position:
        return f"queued, at place {news.queue_position:,}"
    phrases = ["finding the warm-up"] if news.piloting else []
    if news.HasField("simulated_time"):
        end = f" of {news.until:.6g}" if news.HasField("until") else ""
        phrases.append(f"at time {news.simulated_time:.6g}{end}")
    return ", ".join(phrases)
