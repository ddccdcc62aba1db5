"""A fleet of vehicles on a network.

A vehicle drives in a process of its own, a link at a time, so nothing that happens to its customer
can leave it between two places. It can be given a new goal at any time, and turns to that at the
end of its link.
"""

from manyrun.model import (
    Counter,
    Event,
    Interrupt,
    Level,
    Process,
    Resource,
    Tally,
    delay,
    me,
    now,
    spawn,
)
from manyrun.parts._arguments import member_name, not_negative, positive
from manyrun.parts._network import Network


class _Travel:
    """One kind of travel, empty or loaded: its speed and its metrics."""

    def __init__(self, speed: float, name: str | None, report: bool) -> None:
        self.speed = speed
        self.moving = Level(name=member_name(name, "moving"), report=report)
        self.distance = Counter(name=member_name(name, "distance"), report=report)

    def cover(self, length: float) -> None:
        self.moving.add(1)
        delay(length / self.speed)
        self.moving.add(-1)
        self.distance.add(length)


class Vehicle:
    """One vehicle of a fleet, as `Fleet.request` gives it."""

    def __init__(self, fleet: "Fleet", number: int, home: str) -> None:
        self.number = number
        self.home = home
        self.place = home  # Where it is, or else the end of the link that it is on.
        self._fleet = fleet
        self._customer: Process | None = None
        self._goal = home
        self._travel = fleet.empty
        self._trip: Process | None = None
        self._reaches_place_at = 0.0

    def move(self, to: str, *, loaded: bool = True) -> None:
        """Blocks while it takes the shortest path to a place."""
        self._check_customer("move")
        self._head_for(to, self._fleet.loaded if loaded else self._fleet.empty)
        if self._trip is not None:
            self._trip.join()

    def release(self) -> None:
        """Frees it for the next request."""
        self._check_customer("release")
        self._customer = None
        # A request that is waiting must get it before it can set off for home.
        self._fleet.vehicles.release()
        self._head_for(self.home if self._fleet._returns_home else self.place, self._fleet.empty)

    def _check_customer(self, method: str) -> None:
        if self._customer is None or self._customer != me():
            raise ValueError(f"Vehicle: only the process that has requested it can `{method}` it")

    def _time_to(self, place: str) -> float:
        distance = self._fleet.network.distance(self.place, place)
        return max(self._reaches_place_at - now(), 0) + distance / self._fleet.empty.speed

    def _head_for(self, goal: str, travel: _Travel) -> None:
        self._goal = self._fleet.network._known(goal)
        self._travel = travel
        if self._trip is None and goal != self.place:
            self._trip = spawn(self._drive)

    def _drive(self) -> None:
        while self.place != self._goal:
            self.place, length = self._fleet.network._paths_to(self._goal).first_link[self.place]
            self._reaches_place_at = now() + length / self._travel.speed
            self._travel.cover(length)
        self._trip = None


class Fleet:
    """Vehicles that carry one load at a time. `homes` says how many start at each place.

    A request gets the nearest free vehicle, or else queues by priority and then in order. A free
    vehicle stays where it is, unless `return_home`.
    """

    def __init__(
        self,
        network: Network,
        homes: dict[str, int],
        *,
        speed: float,
        loaded_speed: float | None = None,
        return_home: bool = False,
        name: str | None = None,
        report: bool = True,
    ) -> None:
        self.network = network
        self._returns_home = return_home
        self.empty = _Travel(positive("Fleet", "speed", speed), member_name(name, "empty"), report)
        if loaded_speed is not None:
            speed = positive("Fleet", "loaded_speed", loaded_speed)
        self.loaded = _Travel(speed, member_name(name, "loaded"), report)
        self._all: list[Vehicle] = []
        for home, count in homes.items():
            network._known(home)
            if not (count >= 0 and count % 1 == 0):
                raise ValueError(f'Fleet: there cannot be {count} vehicles at "{home}"')
            for _ in range(count):
                self._all.append(Vehicle(self, len(self._all) + 1, home))
        if not self._all:
            raise ValueError("Fleet: it needs at least one vehicle")
        self.vehicles = Resource(len(self._all), name=member_name(name, "vehicles"), report=report)
        self.response = Tally(name=member_name(name, "response"), report=report)

    def transport(
        self,
        origin: str,
        destination: str,
        *,
        load: float = 0,
        unload: float = 0,
        priority: float = 0,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> float:
        """Requests a vehicle, loads, moves, unloads and releases. Returns the time to pick-up."""
        not_negative("Fleet", "load", load)
        not_negative("Fleet", "unload", unload)
        asked = now()
        vehicle = self.request(origin, priority=priority, timeout=timeout, unless=unless)
        waited = now() - asked
        try:
            if load:
                delay(load)
            vehicle.move(destination)
            if unload:
                delay(unload)
        finally:
            vehicle.release()
        return waited

    def request(
        self,
        at: str,
        *,
        priority: float = 0,
        timeout: float | None = None,
        unless: Event | None = None,
    ) -> Vehicle:
        """Blocks until a vehicle has come to a place. `timeout` limits the wait for a free one."""
        self.network._known(at)
        asked = now()
        self.vehicles.seize(priority=priority, timeout=timeout, unless=unless)
        vehicle = self._nearest_free(at)
        vehicle._customer = me()
        try:
            vehicle.move(at, loaded=False)
        except Interrupt:
            vehicle.release()
            raise
        self.response.observe(now() - asked)
        return vehicle

    def _nearest_free(self, place: str) -> Vehicle:
        free = [vehicle for vehicle in self._all if vehicle._customer is None]
        times = [vehicle._time_to(place) for vehicle in free]
        return free[times.index(min(times))]
