"""Breakdowns and planned maintenance, which take a resource down and bring it up again."""

from collections.abc import Callable

from manyrun.model import (
    Counter,
    Interrupt,
    Preempted,
    Resource,
    State,
    Tally,
    Timeout,
    delay,
    exponential,
    floor,
    inf,
    now,
    spawn,
    wait_until,
)
from manyrun.parts._arguments import member_name, not_negative, positive

_unkeyed = 0  # How many Breakdowns have been made without a `stream`.


class _Downtime:
    def __init__(
        self,
        part: str,
        resource: Resource,
        basis: str,
        crew: Resource | None,
        priority: float,
        name: str | None,
        report: bool,
    ) -> None:
        if basis not in ("calendar", "busy"):
            raise ValueError(f'{part}: `basis` must be "calendar" or "busy", but it is "{basis}"')
        if crew is resource:
            raise ValueError(f"{part}: the `crew` cannot be the resource that it has to bring up")
        self._resource = resource
        self._counts_busy_time = basis == "busy"
        self._crew = crew
        self._priority = priority
        self.state = State(
            ["up", "waiting", "service"], name=member_name(name, "state"), report=report
        )
        self.stops = Counter(name=member_name(name, "stops"), report=report)
        self.downtime = Tally(name=member_name(name, "downtime"), report=report)

    def _wait_for_wear(self, amount: float) -> None:
        """Blocks until the resource's units have been busy for `amount` more, between them."""
        due = self._resource.busy_time + amount
        try:
            while self._resource.busy_time < due * (1 - 1e-14):  # Sums of times are rounded.
                self._wait_for_change(due - self._resource.busy_time)
        except Timeout:
            pass

    def _wait_for_change(self, wear_left: float) -> None:
        busy = self._resource.busy
        wait_until(lambda: self._resource.busy != busy, timeout=wear_left / busy if busy else inf)

    def _service(self, work: float) -> None:
        """Does the work on a resource that has just gone down, and brings it up."""
        began = now()
        self.stops.add()
        if self._crew is None:
            self.state.set("service")
            delay(work)
        else:
            self._work_with(self._crew, work)
        self.state.set("up")
        self.downtime.observe(now() - began)
        self._resource.up()

    def _work_with(self, crew: Resource, work: float) -> None:
        while True:
            self.state.set("waiting")
            try:
                with crew.seize(priority=self._priority):
                    self.state.set("service")
                    delay(work)
                return
            except Preempted as dropped:  # The resource still needs the rest.
                work = dropped.remaining


class Breakdowns(_Downtime):
    """Makes a resource fail at random, and has it repaired, by a unit of `crew` if there is one.

    Give `mtbf` and `mttr` for exponential times with those means, or functions that draw the times.
    The time to a failure runs from the last repair, in "calendar" time or in "busy" time.
    """

    def __init__(
        self,
        resource: Resource,
        *,
        mtbf: float | None = None,
        mttr: float | None = None,
        time_to_failure: Callable[[], float] | None = None,
        time_to_repair: Callable[[], float] | None = None,
        basis: str = "calendar",
        crew: Resource | None = None,
        priority: float = 0,
        stream: object = None,
        name: str | None = None,
        report: bool = True,
    ) -> None:
        global _unkeyed
        super().__init__("Breakdowns", resource, basis, crew, priority, name, report)
        if (mtbf is None) == (time_to_failure is None):
            raise ValueError("Breakdowns: give either `mtbf` or `time_to_failure`")
        if (mttr is None) == (time_to_repair is None):
            raise ValueError("Breakdowns: give either `mttr` or `time_to_repair`")
        if stream is None and name is None:
            _unkeyed += 1
        key = f"{stream}" if stream is not None else name or f"#{_unkeyed}"
        if mtbf is not None:
            life = inf if mtbf == inf else positive("Breakdowns", "mtbf", mtbf)
            time_to_failure = _exponential_times(life, f"Breakdowns.mtbf {key}")
        if mttr is not None:
            mean = not_negative("Breakdowns", "mttr", mttr)
            time_to_repair = _exponential_times(mean, f"Breakdowns.mttr {key}")
        spawn(self._fail, time_to_failure, time_to_repair)

    def _fail(self, draw_life: Callable[[], float], draw_repair: Callable[[], float]) -> None:
        while True:
            life = draw_life()
            if life == inf:
                return
            not_negative("Breakdowns", "time_to_failure", life)
            repair = not_negative("Breakdowns", "time_to_repair", draw_repair())
            if self._counts_busy_time:
                self._wait_for_wear(life)
            else:
                delay(life)
            self._resource.down()
            self._service(repair)


def _exponential_times(mean: float, key: str) -> Callable[[], float]:
    return lambda: exponential(mean, stream=key) if 0 < mean < inf else mean


class Maintenance(_Downtime):
    """Stops a resource for planned work, done by a unit of `crew` if there is one.

    It is due at `first`, and then `every` so much "calendar" time or "busy" time. It takes
    `duration`, or what `time_to_maintain` draws. Jobs in progress finish first, unless `preempt`.
    """

    def __init__(
        self,
        resource: Resource,
        *,
        every: float,
        duration: float | None = None,
        time_to_maintain: Callable[[], float] | None = None,
        first: float | None = None,
        basis: str = "calendar",
        preempt: bool = False,
        crew: Resource | None = None,
        priority: float = 0,
        name: str | None = None,
        report: bool = True,
    ) -> None:
        super().__init__("Maintenance", resource, basis, crew, priority, name, report)
        if (duration is None) == (time_to_maintain is None):
            raise ValueError("Maintenance: give either `duration` or `time_to_maintain`")
        if duration is not None:
            time_to_maintain = _fixed_times(not_negative("Maintenance", "duration", duration))
        self._every = inf if every == inf else positive("Maintenance", "every", every)
        self._first = every if first is None else not_negative("Maintenance", "first", first)
        self._preempts = preempt
        self._has_claimed = False
        spawn(self._maintain, time_to_maintain)

    def _maintain(self, draw_work: Callable[[], float]) -> None:
        due = self._first
        turn = 0
        while due < inf:
            if self._counts_busy_time:
                self._wait_for_wear(due)
            else:
                delay(max(due - now(), 0))
            work = not_negative("Maintenance", "time_to_maintain", draw_work())
            self._take_down()
            self._service(work)
            if self._counts_busy_time or self._every == inf:
                due = self._every
            else:  # The timetable stands, less the turns that fell during this one.
                turn = max(turn, floor((now() - self._first) / self._every)) + 1
                due = self._first + turn * self._every

    def _take_down(self) -> None:
        self._has_claimed = False
        while not (self._has_claimed or self._preempts) and self._resource.busy:
            self._drain(self._resource.capacity)
        if not self._has_claimed:
            self._resource.down()

    def _drain(self, units: float) -> None:
        """Blocks until the jobs in progress have ended, or the capacity is no longer `units`."""
        resource = self._resource
        if 0 < units < inf:
            claim = spawn(self._claim, units)
            wait_until(lambda: self._has_claimed or resource.capacity != units)
            claim.interrupt()
        else:
            wait_until(lambda: not resource.busy or resource.capacity != units)

    def _claim(self, units: float) -> None:
        """A request for every unit, at the head of the queue, keeps new jobs from starting."""
        try:
            with self._resource.seize(units, priority=-inf):
                self._resource.down()
                self._has_claimed = True
        except Interrupt:
            pass


def _fixed_times(time: float) -> Callable[[], float]:
    return lambda: time
