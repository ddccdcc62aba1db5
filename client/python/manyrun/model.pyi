"""The built-ins of manyrun's model language, for editors and type checkers.

A model may start with `from manyrun.model import *`. It is run by manyrun, never by Python.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from math import ceil as ceil
from math import cos as cos
from math import exp as exp
from math import floor as floor
from math import inf as inf
from math import isnan as isnan
from math import log as log
from math import nan as nan
from math import pi as pi
from math import sin as sin
from math import sqrt as sqrt
from typing import Any, Generic, Literal, TypeAlias, overload

from typing_extensions import TypeVar, dataclass_transform

_T = TypeVar("_T")
_Item = TypeVar("_Item", default=Any)
_Output = TypeVar("_Output", bound=Callable[[], object])
_StreamKey: TypeAlias = float | str | Enum | tuple[_StreamKey, ...]

# Declarations

Time: TypeAlias = float
"""In an annotation: a time since time 0, which a file gives as a date or a time of day."""

Duration: TypeAlias = float
"""In an annotation: a length of time, which a file may give as "15 min" or "1:30"."""

def param(
    default: _T,
    *,
    choices: Iterable[_T] = ...,
    low: float | None = None,
    high: float | None = None,
    step: float | None = None,
    help: str = ...,
) -> _T:
    """Declares a value that a spec, `--set` or `--sweep` can change: `beds = param(12, low=1)`."""

@overload
def table(row: type[_T], *, default: list[_T] = ..., help: str = ...) -> list[_T]:
    """Declares a parameter whose rows, each a dataclass, come from a file or a data frame."""

@overload
def table(row: type[_T], *, key: str, default: list[_T] = ..., help: str = ...) -> dict[Any, _T]:
    """The same, as a dict by the field `key`."""

def output(function: _Output, /) -> _Output:
    """Makes a metric of what the function returns when a replication has ended."""

@dataclass_transform()
def record(cls: type[_T], /) -> type[_T]:
    """The same as `@dataclass`."""

def metric(name: str) -> float:
    """In an output: this replication's value of a metric, such as "desk.wait.mean"."""

def window() -> float:
    """In an output: the time from the end of the warm-up to the end of the replication."""

# Processes

class Timeout(Exception):
    """Raised in a blocking call that is still waiting at its `timeout`, or at its `unless`."""

class Interrupt(Exception):
    """Raised in a process by `Process.interrupt`."""

    cause: float
    """What was passed to `interrupt`."""
    remaining: float
    """The time that was left of the `delay` or `use`, or 0 for any other call."""

class Preempted(Exception):
    """Raised in a process that a resource evicts, if its `preempt` or `cutoff` is "drop"."""

    remaining: float
    """The time that was left of its work."""

class Process:
    """The handle of a running function, as `spawn` and `me` give it."""

    @property
    def alive(self) -> bool:
        """Whether it has not yet ended."""

    @property
    def id(self) -> int:
        """Its number, as a trace shows it: from 1, in order of spawning."""

    def join(self, *, timeout: float | None = None, unless: Event | None = None) -> Any:
        """Blocks until it has ended, and returns what its function returned."""

    def set_priority(self, priority: float) -> None:
        """Changes the priority of the request that it is waiting on, if there is one."""

    def interrupt(self, cause: float = 0) -> None:
        """Raises `Interrupt` in it. Does nothing if it has ended."""

def spawn(function: Callable[..., object], /, *args: Any, **keywords: Any) -> Process:
    """Starts `function(*args)` as a process, which runs once the caller blocks or ends."""

def arrivals(
    function: Callable[..., object],
    /,
    *args: Any,
    rate: float | Schedule,
    until: float = ...,
    stream: _StreamKey = ...,
) -> None:
    """Spawns `function(*args)` at random times (a Poisson process), from now until `until`."""

def delay(t: float) -> None:
    """Blocks for `t` units of time. `delay(inf)` lasts until an interrupt."""

def wait_until(
    condition: Callable[[], object], *, timeout: float | None = None, unless: Event | None = None
) -> None:
    """Blocks until the condition is true. It may not read the time, draw or change anything."""

def join_any(
    processes: Iterable[Process], *, timeout: float | None = None, unless: Event | None = None
) -> Process:
    """Blocks until one of the processes has ended, and returns that one."""

def now() -> float:
    """The simulated time."""

def age() -> float:
    """The time since this process was spawned."""

def me() -> Process:
    """This process's handle."""

def replication() -> int:
    """This replication's number, from 0."""

# The clock

def clock(
    unit: Literal["seconds", "minutes", "hours", "days", "weeks"], start: str | None = None
) -> None:
    """Says what a unit of time is, and when time 0 is, such as "2027-01-04 08:00"."""

def seconds(x: float) -> float:
    """That many seconds, in the model's unit."""

def minutes(x: float) -> float:
    """That many minutes, in the model's unit."""

def hours(x: float) -> float:
    """That many hours, in the model's unit."""

def days(x: float) -> float:
    """That many days, in the model's unit."""

def weeks(x: float) -> float:
    """That many weeks, in the model's unit."""

def time_of_day() -> float:
    """The time since midnight, in the model's unit."""

def weekday() -> int:
    """The day of the week: 0 for Monday."""

def stop() -> None:
    """Ends the replication, once the caller blocks or ends."""

# Objects. `name` replaces the path by which metrics name one, and `report=False` leaves them out.

class Schedule:
    """A value that changes in steps from time 0. It repeats if it has a `period`."""

    @overload
    def __init__(
        self,
        steps: Iterable[tuple[float, float]],
        period: float | None = None,
        *,
        report: bool = True,
        name: str | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self,
        values: Iterable[float],
        step: float,
        period: float | None = None,
        *,
        report: bool = True,
        name: str | None = None,
    ) -> None: ...
    @staticmethod
    def weekly(
        spans: Mapping[str, float],
        otherwise: float = 0,
        holidays: Iterable[str | float] | None = None,
    ) -> Schedule:
        """Follows a timetable such as `{"Mon-Fri 08:00-17:00": 5}`. Needs a clock."""

    @property
    def value(self) -> float:
        """Its value now."""

class _Waited(float):
    """The time waited. In a `with`, the units are released however the block is left."""

    def __enter__(self) -> float: ...
    def __exit__(self, *exception: object) -> None: ...

class Resource:
    """Identical units, such as clerks or beds, that processes queue for.

    Requests are served by priority, smaller first, and then in order of arrival. With `preempt`, an
    urgent one evicts a holder. With `overtime=False`, so does a drop in capacity. `cutoff` says
    what then happens to the work, and when the resource goes down.
    """

    def __init__(
        self,
        capacity: float | Schedule,
        preempt: Literal["resume", "restart", "drop"] | None = None,
        overtime: bool = True,
        cutoff: Literal["resume", "restart", "drop"] = "resume",
        *,
        report: bool = True,
        name: str | None = None,
    ) -> None: ...
    def use(
        self,
        duration: float,
        amount: float = 1,
        priority: float = 0,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> float:
        """Seizes, works for `duration`, and releases. Returns the time waited."""

    def seize(
        self,
        amount: float = 1,
        priority: float = 0,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> _Waited:
        """Waits for units and takes them. Returns the time waited. A `with` releases them."""

    def release(self, amount: float = 1) -> None:
        """Gives back units that this process took."""

    def hand_over(self, process: Process, amount: float = 1) -> None:
        """Gives units that this process holds to another, which must release them."""

    def set_capacity(self, n: float) -> None:
        """Sets the capacity, until the next such call or the schedule's next step."""

    def down(self) -> None:
        """Starts a breakdown, during which the capacity is 0."""

    def up(self) -> None:
        """Ends a breakdown."""

    @property
    def capacity(self) -> int:
        """How many units it has now."""

    @property
    def busy(self) -> int:
        """How many units are held."""

    @property
    def free(self) -> int:
        """How many units are not held. Never negative."""

    @property
    def queue_length(self) -> int:
        """How many requests are waiting."""

    @property
    def waiting(self) -> list[Process]:
        """The processes in its queue, in order."""

    @property
    def holders(self) -> list[Process]:
        """The processes that hold its units, in the order of their grants."""

    @property
    def busy_time(self) -> float:
        """The time that its units have been busy since time 0, summed over the units."""

class _Seized(Resource):
    """The resource that served. In a `with`, its unit is released however the block is left."""

    def __enter__(self) -> Resource: ...
    def __exit__(self, *exception: object) -> None: ...

def seize_any(
    resources: Iterable[Resource],
    priority: float = 0,
    after: Iterable[float] | None = None,
    *,
    timeout: float | None = None,
    unless: Event | None = None,
) -> _Seized:
    """Takes a unit of whichever resource can give one first, and returns that resource.

    `after` gives, for each resource, how long to wait before joining its queue.
    """

def seize_all(
    resources: Iterable[Resource],
    amounts: Iterable[float] | None = None,
    priority: float = 0,
    *,
    timeout: float | None = None,
    unless: Event | None = None,
) -> _Waited:
    """Takes units of all the resources at one instant. Returns the time waited."""

class Container:
    """An amount, such as fuel, that any process may add to or take from."""

    def __init__(
        self,
        capacity: float = ...,
        initial: float = 0,
        *,
        report: bool = True,
        name: str | None = None,
    ) -> None: ...
    def put(
        self,
        amount: float,
        priority: float = 0,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> None:
        """Waits until there is room for the whole amount, and adds it."""

    def get(
        self,
        amount: float,
        priority: float = 0,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> None:
        """Waits until the whole amount is there, and takes it."""

    @property
    def level(self) -> float:
        """How much it holds."""

    @property
    def capacity(self) -> float:
        """How much it can hold."""

    @property
    def queue_length(self) -> int:
        """How many gets are waiting."""

class Store(Generic[_Item]):
    """Items of one type. `len`, `in` and `for` look at them without taking them."""

    def __init__(
        self, capacity: float = ..., *, report: bool = True, name: str | None = None
    ) -> None: ...
    def put(
        self,
        item: _Item,
        priority: float = 0,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> None:
        """Waits for room, and adds the item. Items leave by priority, and then in order."""

    def get(
        self,
        where: Callable[[_Item], object] | None = None,
        key: Callable[[_Item], Any] | None = None,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> _Item:
        """Waits for an item that passes `where`, and takes the one with the smallest `key`."""

    def get_batch(
        self,
        n: float,
        at_least: float | None = None,
        where: Callable[[_Item], object] | None = None,
        *,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> list[_Item]:
        """Waits until `at_least` items (by default `n`) pass `where`, and takes up to `n`."""

    @property
    def capacity(self) -> float:
        """How many items it can hold."""

    @property
    def queue_length(self) -> int:
        """How many gets are waiting."""

    @property
    def size(self) -> int:
        """How many items it holds."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[_Item]: ...
    def __contains__(self, item: object) -> bool: ...

def get_any(
    stores: Iterable[Store[_T]], *, timeout: float | None = None, unless: Event | None = None
) -> tuple[Store[_T], _T]:
    """Takes an item from whichever store has one first, and returns that store and the item."""

class Event(Generic[_Item]):
    """Something that happens once, and remembers its value."""

    def __init__(self, *, report: bool = True, name: str | None = None) -> None: ...
    def succeed(self, value: _Item | None = None) -> None:
        """Makes it happen. A second call is an error."""

    def wait(self, *, timeout: float | None = None, unless: Event | None = None) -> _Item:
        """Blocks until it has happened, and returns its value."""

    @property
    def triggered(self) -> bool:
        """Whether it has happened."""

    @property
    def value(self) -> _Item | None:
        """What was passed to `succeed`, or None until then."""

class Signal:
    """Something that processes can wait for."""

    def __init__(self, *, report: bool = True, name: str | None = None) -> None: ...
    def wait(self, *, timeout: float | None = None, unless: Event | None = None) -> float:
        """Blocks until the next `fire`, and returns its value."""

    def fire(self, value: float = 0) -> None:
        """Wakes every process that is waiting."""

    @property
    def queue_length(self) -> int:
        """How many processes are waiting."""

class Tally:
    """A summary of observations: their count, mean, sd, extremes and any `quantiles`."""

    def __init__(
        self,
        quantiles: Iterable[float] | None = None,
        *,
        report: bool = True,
        name: str | None = None,
    ) -> None: ...
    def observe(self, x: float) -> None:
        """Adds an observation."""

    @property
    def count(self) -> int:
        """How many observations it has, since time 0 or the end of the warm-up."""

    @property
    def mean(self) -> float:
        """Their mean, or nan if there are none."""

class Counter:
    """A running total."""

    def __init__(self, *, report: bool = True, name: str | None = None) -> None: ...
    def add(self, n: float = 1) -> None:
        """Adds to the total."""

    @property
    def value(self) -> float:
        """Its total, since time 0 or the end of the warm-up."""

class State(Generic[_Item]):
    """Is in one of `states`, starting in the first, and measures the share of time in each."""

    def __init__(
        self, states: Iterable[_Item], *, report: bool = True, name: str | None = None
    ) -> None: ...
    def set(self, state: _Item) -> None:
        """Enters `state`."""

    @property
    def value(self) -> _Item:
        """The state that it is in."""

class Log:
    """A table with a row for each call of `add`, which `manyrun log` prints."""

    def __init__(self, *, report: bool = True, name: str | None = None) -> None: ...
    def add(self, **columns: object) -> None:
        """Adds a row. A column that it leaves out is blank."""

class Level:
    """A number that is averaged over time."""

    def __init__(
        self, initial: float = 0, *, report: bool = True, name: str | None = None
    ) -> None: ...
    def set(self, x: float) -> None:
        """Changes it to `x`."""

    def add(self, x: float) -> None:
        """Changes it by `x`."""

    @property
    def value(self) -> float:
        """Its value now."""

# Draws. Each call in the text has its own stream of random numbers, unless it gives a `stream`.
# Calls of one distribution with equal keys share a stream.

def random(*, stream: _StreamKey = ...) -> float:
    """A number between 0 and 1, never exactly either."""

def uniform(low: float, high: float, *, stream: _StreamKey = ...) -> float:
    """A number between the bounds."""

def randint(low: float, high: float, *, stream: _StreamKey = ...) -> int:
    """A whole number, with both bounds included."""

def bernoulli(p: float, *, stream: _StreamKey = ...) -> bool:
    """1 with probability `p`, and otherwise 0."""

def choice(
    values: Iterable[_T], weights: Iterable[float] | None = None, *, stream: _StreamKey = ...
) -> _T:
    """One of the values."""

@overload
def exponential(mean: float, *, stream: _StreamKey = ...) -> float:
    """An exponential with this mean."""

@overload
def exponential(*, rate: float, stream: _StreamKey = ...) -> float:
    """An exponential with the mean 1 / `rate`."""

def normal(
    mean: float, sd: float, low: float = ..., high: float = ..., *, stream: _StreamKey = ...
) -> float:
    """A normal, truncated to any bounds: a value outside them never occurs."""

@overload
def lognormal(*, mean: float, sd: float, stream: _StreamKey = ...) -> float:
    """A lognormal, given by its own mean and standard deviation."""

@overload
def lognormal(*, mu: float, sigma: float, stream: _StreamKey = ...) -> float:
    """A lognormal, given by the mean and standard deviation of its logarithm."""

def triangular(low: float, mode: float, high: float, *, stream: _StreamKey = ...) -> float:
    """A three-point estimate, with a triangular density."""

def pert(low: float, mode: float, high: float, *, stream: _StreamKey = ...) -> float:
    """A three-point estimate that gives the mode a weight of 4."""

def beta(a: float, b: float, *, stream: _StreamKey = ...) -> float:
    """A beta, between 0 and 1, with the mean a / (a + b)."""

def gamma(*, shape: float, scale: float, stream: _StreamKey = ...) -> float:
    """A gamma, with the mean shape * scale."""

def erlang(*, k: float, mean: float, stream: _StreamKey = ...) -> float:
    """The sum of `k` exponential stages. `mean` is the mean of that sum."""

def weibull(*, shape: float, scale: float, stream: _StreamKey = ...) -> float:
    """A Weibull."""

def pareto(*, shape: float, scale: float, stream: _StreamKey = ...) -> float:
    """A Pareto, whose smallest value is `scale`."""

def loglogistic(*, shape: float, scale: float, stream: _StreamKey = ...) -> float:
    """A log-logistic, whose median is `scale`."""

def empirical(values: Iterable[float], *, stream: _StreamKey = ...) -> float:
    """A number that is interpolated between the sorted values."""

def shuffle(items: list[_T], stream: _StreamKey = ...) -> None:
    """Puts the list in a random order, in place."""

def sample(values: Iterable[_T], k: int, stream: _StreamKey = ...) -> list[_T]:
    """A new list of `k` of the values, drawn without replacement."""

def poisson(mean: float, *, stream: _StreamKey = ...) -> int:
    """A Poisson count."""

def binomial(n: float, p: float, *, stream: _StreamKey = ...) -> int:
    """The successes in `n` trials."""

def geometric(p: float, *, stream: _StreamKey = ...) -> int:
    """The trials up to and including the first success, so at least 1."""
