"""Containers, stores, events and signals."""

from math import inf

from naive.processes import by_place, takes_unless


class Stock:
    def __init__(self, world, capacity):
        self.world, self.capacity = world, capacity
        self.puts, self.gets = [], []
        self.metrics, self.areas = {"queue.max": 0}, {"queue": 0}
        world.stocks.append(self)

    queue_length = property(lambda self: len(self.gets))

    def account(self, time):
        self.areas["queue"] += time * self.queue_length
        if time > 0:
            self.metrics["queue.max"] = max(self.metrics["queue.max"], self.queue_length)


class Container(Stock):
    def __init__(self, world, capacity, initial):
        super().__init__(world, capacity)
        self.level = initial

    def fits(self, change):
        return 0 <= self.level + change <= self.capacity

    def move(self, queue, change, priority, timeout):
        me = self.world.running
        me.take_interrupt()
        request = me.new_request(change, priority)
        if any(other.place < request.place for _, other in queue) or not self.fits(change):
            me.requests = [request]
            me.wait_in(queue, request, timeout, self)
        else:
            self.level += change
            self.serve()

    def serve(self):
        for queue in self.gets, self.puts:
            head = min((request for _, request in queue), key=by_place, default=None)
            if head and self.fits(head.amount):
                self.level += head.amount
                head.process.wake()

    @takes_unless
    def put(self, amount, priority=0, timeout=inf):
        self.move(self.puts, amount, priority, timeout)

    @takes_unless
    def get(self, amount, priority=0, timeout=inf):
        self.move(self.gets, -amount, priority, timeout)


class Store(Stock):
    def __init__(self, world, capacity):
        super().__init__(world, capacity)
        self.items = []

    size = property(lambda self: len(self.items))

    def enter(self, item, priority):
        self.items.append((priority, self.world.tick(), item))

    def take(self, where=lambda item: True, key=lambda item: 0, n=1, at_least=1):
        """Returns a list of the items taken, or None."""
        accepted = [entry for entry in sorted(self.items) if where(entry[2])]
        if len(accepted) < at_least:
            return None
        taken = sorted(accepted, key=lambda entry: key(entry[2]))[:n]
        self.items = [entry for entry in self.items if entry not in taken]
        return [entry[2] for entry in taken]

    def serve(self):
        for process, want in self.gets:
            if (taken := self.take(*want)) is not None:
                return process.wake((self, taken))
        if self.puts and self.size < self.capacity:
            self.enter(*self.puts[0][1])
            self.puts[0][0].wake()

    @takes_unless
    def put(self, item, priority=0, timeout=inf):
        self.world.running.take_interrupt()
        if self.size == self.capacity:
            self.world.running.wait_in(self.puts, (item, priority), timeout, self)
        else:
            self.enter(item, priority)
            self.serve()

    @takes_unless
    def get(self, where=lambda item: True, key=lambda item: 0, timeout=inf):
        return self.world.get_from([self], (where, key), timeout)[1][0]

    @takes_unless
    def get_batch(self, n, at_least=None, where=lambda item: True, timeout=inf):
        want = (where, lambda item: 0, n, n if at_least is None else at_least)
        return self.world.get_from([self], want, timeout)[1]


class Event:
    def __init__(self, world):
        self.world, self.waiting, self.giving_up = world, [], []
        self.triggered, self.value = False, None

    @takes_unless
    def wait(self, timeout=inf):
        self.world.running.take_interrupt()
        if not self.triggered:
            self.world.running.wait_in(self.waiting, None, timeout)
        return self.value

    def succeed(self, value=None):
        self.triggered, self.value = True, value
        while self.waiting:
            self.waiting[0][0].wake()
        for process in self.giving_up:
            is_due = process.timer and process.timer[0] == self.world.now
            if process.withdraw and not process.work and not is_due:
                self.world.cancel(process.timer)
                process.set_timer(0)


class Signal:
    def __init__(self, world):
        self.world, self.waiting = world, []

    @takes_unless
    def wait(self, timeout=inf):
        self.world.running.take_interrupt()
        return self.world.running.wait_in(self.waiting, None, timeout)

    def fire(self, value=0):
        while self.waiting:
            self.waiting[0][0].wake(value)
