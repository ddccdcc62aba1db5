"""A conveyor, accumulating or not.

No item's position is ever updated. Distances are measured in the motor's running time, which stands
still whenever the belt does, and only two readings of it matter at once: when the leading item
reaches the end, and when the entrance is clear. One process, the drive, runs the motor from each to
the next. So an item costs the same however many are on the belt.

Items that have closed up all move off together. So an item reaches the end one crossing after it
entered, or one headway after the item ahead left, whichever is later.
"""

from collections import deque

from manyrun.model import (
    Event,
    Interrupt,
    Preempted,
    Process,
    Resource,
    State,
    Tally,
    ceil,
    delay,
    inf,
    me,
    now,
    seize_all,
    spawn,
)
from manyrun.parts._arguments import member_name, positive


class _Item:
    def __init__(self, due: float) -> None:
        self.due = due  # When it would reach the end of an empty belt, in running time.
        self.entered = now()
        self.arrived: Event = Event()
        self.is_taken_off = False


class Conveyor:
    """A belt that carries items in order, each of which takes up `spacing` of its `length`.

    When an item waits at the end, those behind it close up if the conveyor is `accumulating`, and
    otherwise the whole belt stops. It also stops while `motor` is down.
    """

    def __init__(
        self,
        *,
        length: float,
        speed: float,
        spacing: float,
        accumulating: bool = True,
        name: str | None = None,
        report: bool = True,
    ) -> None:
        positive("Conveyor", "speed", speed)
        if positive("Conveyor", "spacing", spacing) > positive("Conveyor", "length", length):
            raise ValueError(f"Conveyor: a `spacing` of {spacing} exceeds the `length` of {length}")
        self.capacity = ceil(length / spacing * (1 - 1e-12))
        self.space = Resource(self.capacity, name=member_name(name, "space"), report=report)
        self.state = State(
            ["empty", "moving", "blocked", "stopped"],
            name=member_name(name, "state"),
            report=report,
        )
        self.transit = Tally(name=member_name(name, "transit"), report=report)
        self.motor = Resource(1, cutoff="drop", name=member_name(name, "motor"), report=False)
        self._entrance = Resource(1, name=member_name(name, "_entrance"), report=False)

        self._accumulates = accumulating
        self._crossing = length / speed
        self._headway = spacing / speed
        # How far the last item on a full belt sticks out of the entrance.
        self._overhang = max(self.capacity * spacing - length, 0) / speed
        self._items: deque[_Item] = deque()
        self._item_of: dict[Process, _Item] = {}
        self._end_clear_at = 0.0
        self._entrance_clear_at = inf  # It is inf while the entrance is open.
        self._drive = spawn(self._run)

    def convey(
        self,
        to: Resource | None = None,
        *,
        priority: float = 0,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> float:
        """Enters, rides and exits. Returns the time waited to enter, which `timeout` limits.

        With `to`, the item stays at the end until it has seized that resource, which it keeps.
        """
        waited = self.enter(priority=priority, timeout=timeout, unless=unless)
        try:
            self.ride()
            if to is not None:
                to.seize(priority=priority)
        finally:
            self.exit()
        return waited

    def enter(
        self, *, priority: float = 0, timeout: float | None = None, unless: Event | None = None
    ) -> float:
        """Waits for room, and puts this process's item on the belt. Returns the time waited."""
        if me() in self._item_of:
            raise ValueError("Conveyor: this process is already on it, and must `exit` first")
        waited = seize_all(
            [self.space, self._entrance], priority=priority, timeout=timeout, unless=unless
        )
        self._entrance.hand_over(self._drive)
        item = _Item(self.motor.busy_time + self._crossing)
        self._items.append(item)
        self._item_of[me()] = item
        self._entrance_clear_at = self.motor.busy_time + self._headway
        self._drive.interrupt()
        return waited

    def ride(self, *, timeout: float | None = None, unless: Event | None = None) -> None:
        """Blocks until this process's item is at the end, where it stays until `exit`."""
        self._own_item("ride").arrived.wait(timeout=timeout, unless=unless)

    def exit(self) -> None:
        """Takes this process's item off. Short of the end, that leaves a gap that travels on."""
        item = self._own_item("exit")
        del self._item_of[me()]
        self.space.release()
        if item.arrived.triggered:
            self.transit.observe(now() - item.entered)
            self._discharge()
            self._drive.interrupt()
        else:
            item.is_taken_off = True

    def _own_item(self, method: str) -> _Item:
        item = self._item_of.get(me())
        if item is None:
            raise ValueError(f"Conveyor: this process must `enter` before it can `{method}`")
        return item

    def _discharge(self) -> None:
        reading = self.motor.busy_time
        if len(self._items) == self.capacity:
            self._entrance_clear_at = max(self._entrance_clear_at, reading + self._overhang)
        self._end_clear_at = reading + self._headway
        self._items.popleft()

    def _is_blocked(self) -> bool:
        return len(self._items) > 0 and self._items[0].arrived.triggered

    def _next_arrival(self) -> float:
        if not self._items or self._is_blocked():
            return inf
        return max(self._items[0].due, self._end_clear_at)

    def _next_opening(self) -> float:
        return self._entrance_clear_at if len(self._items) < self.capacity else inf

    def _run(self) -> None:
        while True:
            try:
                self._advance(self._move())
            except (Interrupt, Preempted):  # An item came or went, or the motor went down.
                self._advance(0)

    def _move(self) -> float:
        """Runs the motor until something is due, and returns the reading that it has reached."""
        if not self._items or (self._is_blocked() and not self._accumulates):
            self.state.set("blocked" if self._items else "empty")
            delay(inf)
        self.state.set("stopped")
        with self.motor.seize():
            self.state.set("blocked" if self._is_blocked() else "moving")
            target = min(self._next_arrival(), self._next_opening())
            delay(max(target - self.motor.busy_time, 0))
        return target

    def _advance(self, reached: float) -> None:
        """Does what is due, or so nearly due that only rounding keeps it back."""
        reached = max(reached, self.motor.busy_time) * (1 + 1e-14)
        if self._next_arrival() <= reached:
            if self._items[0].is_taken_off:
                self._discharge()
            else:
                self._items[0].arrived.succeed()
        if self._next_opening() <= reached:
            self._entrance_clear_at = inf
            self._entrance.release()
