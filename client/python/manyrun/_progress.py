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
    """The user's own listener, or a bar: by default, only in a terminal or a notebook."""
    if callable(progress):
        yield progress
        return
    if progress is None and not _is_interactive():
        yield _explain_queueing()
        return
    if progress is not None and not progress:
        yield lambda _: None
        return

    with _Bar(unit=" replications", leave=False, delay=_SECONDS_BEFORE_A_BAR, miniters=0) as bar:

        def show(update: Progress) -> None:
            bar.total = update.expected
            bar.set_description_str(_describe(update), refresh=False)
            bar.update(update.done - bar.n)

        yield show


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _explain_queueing() -> Listener:
    """Where there is no bar, a wait in the queue is logged once."""
    is_explained = False

    def explain(update: Progress) -> None:
        nonlocal is_explained
        if update.queue_position and not is_explained:
            is_explained = True
            logging.getLogger("manyrun").warning("The experiment is %s.", _describe(update))

    return explain


def _describe(update: Progress) -> str:
    if update.queue_position:
        return f"queued, at place {update.queue_position:,}"
    phrases = ["finding the warm-up"] if update.piloting else []
    if update.stage:
        phrases.append(update.stage)
    if update.HasField("simulated_time"):
        end = f" of {update.until:.6g}" if update.HasField("until") else ""
        phrases.append(f"at time {update.simulated_time:.6g}{end}")
    return ", ".join(phrases)
