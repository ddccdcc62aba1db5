"""Places, the links between them, and their shortest paths."""

from heapq import heappop, heappush

from manyrun.model import inf


class _Paths:
    """The shortest paths to one place, by Dijkstra's algorithm on the links into each place."""

    def __init__(self, links_into: dict[str, list[tuple[str, float]]], destination: str) -> None:
        self.distance = {destination: 0.0}
        self.first_link: dict[str, tuple[str, float]] = {}  # Where it leads, and its length.
        frontier = [(0.0, destination)]
        while frontier:
            distance, place = heappop(frontier)
            if distance > self.distance[place]:
                continue
            for source, length in links_into[place]:
                if distance + length < self.distance.get(source, inf):
                    self.distance[source] = distance + length
                    self.first_link[source] = (place, length)
                    heappush(frontier, (distance + length, source))


class Network:
    """Named places, joined by two-way `links` and `one_way` links, each `(from, to, distance)`.

    Every place must be reachable from every other.
    """

    def __init__(
        self,
        links: list[tuple[str, str, float]] | None = None,
        *,
        one_way: list[tuple[str, str, float]] | None = None,
    ) -> None:
        self._links_into: dict[str, list[tuple[str, float]]] = {}
        self._links_from: dict[str, list[tuple[str, float]]] = {}
        self._paths: dict[str, _Paths] = {}  # By destination, found when first needed.
        for start, end, length in links or []:
            self._add_link(start, end, length)
            self._add_link(end, start, length)
        for start, end, length in one_way or []:
            self._add_link(start, end, length)
        self.places = list(self._links_into)
        if not self.places:
            raise ValueError("Network: it needs at least one link")
        self._check_connected(self.places[0])

    def distance(self, origin: str, destination: str) -> float:
        """The length of the shortest path."""
        return self._paths_to(destination).distance[self._known(origin)]

    def route(self, origin: str, destination: str) -> list[str]:
        """The places on the shortest path, with both ends."""
        paths = self._paths_to(destination)
        places = [self._known(origin)]
        while places[-1] != destination:
            places.append(paths.first_link[places[-1]][0])
        return places

    def _add_link(self, start: str, end: str, length: float) -> None:
        if not 0 <= length < inf:
            raise ValueError(f'Network: the link from "{start}" to "{end}" cannot be {length} long')
        for place in (start, end):
            if place not in self._links_into:
                self._links_into[place] = []
                self._links_from[place] = []
        self._links_into[end].append((start, length))
        self._links_from[start].append((end, length))

    def _check_connected(self, hub: str) -> None:
        inward = self._paths_to(hub).distance
        outward = _Paths(self._links_from, hub).distance
        for place in self.places:
            if place not in inward or place not in outward:
                start, end = (hub, place) if place in inward else (place, hub)
                raise ValueError(f'Network: there is no way from "{start}" to "{end}"')

    def _known(self, place: str) -> str:
        if place not in self._links_into:
            some = ", ".join(self.places[:10]) + (", ..." if len(self.places) > 10 else "")
            raise ValueError(f'Network: there is no place called "{place}"; it has {some}')
        return place

    def _paths_to(self, destination: str) -> _Paths:
        paths = self._paths.get(destination)
        if paths is None:
            paths = self._paths[destination] = _Paths(self._links_into, self._known(destination))
        return paths
