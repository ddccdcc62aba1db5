"""A slow and simple implementation of docs/language.md, which runs a model as plain Python.

It shares no idea with the engine: a process is a thread, and every list is searched in full.
"""

from naive.objects import Container, Event, Signal, Stock, Store
from naive.processes import Interrupt, Preempted, Process, Timeout, World
from naive.resources import Resource


def run(source, until):
    """Returns what the model printed, as (time, text), and some metrics of its objects."""
    world = World()
    printed = []
    names = {kind.__name__: kind for kind in (Timeout, Interrupt, Preempted)}
    for kind in Resource, Container, Store, Signal, Event:
        names[kind.__name__] = lambda *a, kind=kind, **k: kind(world, *a, **k)
    for name in "delay", "wait_until", "join_any", "seize_any", "seize_all", "get_any":
        names[name] = getattr(world, name)
    names["Schedule"] = list
    names["me"] = lambda: world.running
    names["spawn"] = lambda function, *arguments: Process(world, function, arguments)
    names["print"] = lambda *words: printed.append((world.now, " ".join(map(str, words))))
    exec(source, names)
    world.run(until)
    metrics = {}
    for name, thing in names.items():
        if isinstance(thing, Resource | Stock):
            metrics |= {f"{name}.{key}": value for key, value in thing.metrics.items()}
            metrics |= {f"{name}.{key}.mean": area / until for key, area in thing.areas.items()}
    world.close()
    return printed, metrics
