"""A slow and simple implementation of docs/language.md, which runs a model as plain Python.

It shares no idea with the engine: a process is a thread, and every list is searched in full.
"""

import contextlib
import itertools
import threading
from math import inf
from types import SimpleNamespace

STEP, AFTER_STEPS, ORDINARY, CONDITION, TIMEOUT = range(5)  # The order within an instant.


class Timeout(Exception):
    pass


class Interrupt(Exception):
    def __init__(self, cause, remaining=0):
        self.cause, self.remaining = cause, remaining


class Preempted(Exception):
    def __init__(self, remaining):
        self.remaining = remaining


class Ended(BaseException):
    """Unwinds the processes that outlive the run."""


class World:
    def __init__(self):
        self.now = 0
        self.events = []
        self.conditions = []
        self.processes = []
        self.resources = []
        self.running = None
        self.over = False
        self.turn = threading.Semaphore(0)
        self.tick = itertools.count().__next__

    def after(self, delay, phase, action):
        event = (self.now + delay, phase, self.tick(), action)
        self.events.append(event)
        return event

    def cancel(self, event):
        if event in self.events:
            self.events.remove(event)

    def run(self, until):
        while True:
            event = min(self.events, default=(inf, STEP))
            true = [p for p, condition in self.conditions if condition()]
            if true and event[:2] > (self.now, CONDITION):
                true[0].settle()
                true[0].resume()
            elif event[0] <= until:
                self.advance(event[0])
                self.events.remove(event)
                event[3]()
            else:
                break
        self.advance(until)

    def advance(self, time):
        for resource in self.resources:
            resource.account(time - self.now)
        self.now = time

    def close(self):
        self.over = True
        for process in self.processes:
            if process.alive:
                process.resume()

    def delay(self, t):
        process = self.running
        process.take_interrupt(t)
        process.start_work(t, t)
        process.block()

    def wait_until(self, condition, timeout=inf):
        self.running.take_interrupt()
        if not condition():
            self.running.wait_in(self.conditions, condition, timeout)

    def join_any(self, processes, timeout=inf):
        me = self.running
        me.take_interrupt()
        if ended := [p for p in processes if not p.alive]:
            return ended[0]
        for p in processes:
            p.joiners.append(me)
        me.withdraw = lambda: [p.joiners.remove(me) for p in processes]
        return me.block(timeout)

    def seize_any(self, resources, priority=0, after=None, timeout=inf):
        me = self.running
        me.take_interrupt()
        request = me.new_request(1, priority)
        after = after or [0] * len(resources)
        at_once = [r for r, wait in zip(resources, after, strict=True) if wait == 0]
        for resource in at_once:
            if resource.has_room(request) and all(request.place < q.place for q in resource.queue):
                resource.hold(request)
                return Held(resource, request, resource)

        def join(resource):
            resource.queue.append(request)
            resource.serve()

        later = {
            r: self.after(wait, ORDINARY, lambda r=r: join(r))
            for r, wait in zip(resources, after, strict=True)
            if wait > 0
        }

        def try_idle_resources():
            """Returns whether any could serve someone, at this instant, without evicting."""
            for resource in filter(lambda r: r.has_room(request), resources):
                if later.get(resource) in self.events and later[resource][0] == self.now:
                    self.cancel(later[resource])
                    resource.queue.append(request)
                if request in resource.queue and resource.has_room(resource.head()):
                    resource.grant(resource.head())
                    self.after(0, AFTER_STEPS, resource.serve)
                    return True
            return False

        request.try_idle_resources = try_idle_resources

        def withdraw():
            for event in later.values():
                self.cancel(event)
            for resource in resources:
                resource.leave(request)

        me.withdraw, me.touched = withdraw, resources
        for resource in at_once:
            resource.queue.append(request)
        for resource in at_once:
            resource.serve()
        resource = me.block_unless_served(timeout)
        return Held(resource, request, resource)


class Process:
    def __init__(self, world, function, arguments):
        self.world = world
        self.alive = True
        self.joiners = []
        self.interrupts = []
        self.withdraw = None  # Set while it waits: undoes the waiting.
        self.touched = []  # What may be able to serve others once it has withdrawn.
        self.timer = self.work = self.outcome = None
        self.unbegun = 0  # The duration of a `use` that has yet to be granted.
        self.turn = threading.Semaphore(0)
        world.processes.append(self)
        threading.Thread(target=self.live, args=(function, arguments), daemon=True).start()
        world.after(0, ORDINARY, self.resume)

    def live(self, function, arguments):
        self.turn.acquire()
        try:
            if not self.world.over:
                function(*arguments)
                while self.joiners:
                    self.joiners[0].wake(self)
        except Ended:
            pass
        finally:
            self.alive = False
            self.world.turn.release()

    def resume(self):
        self.world.running = self
        self.turn.release()
        self.world.turn.acquire()

    def block(self, timeout=inf):
        if self.withdraw and not self.work and timeout < inf:
            self.timer = self.world.after(timeout, TIMEOUT, lambda: self.wake(Timeout()))
        self.world.turn.release()
        self.turn.acquire()
        if self.world.over:
            raise Ended
        outcome, self.outcome = self.outcome, None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def block_unless_served(self, timeout):
        if self.withdraw or isinstance(self.outcome, Exception):
            return self.block(timeout)
        self.world.cancel(next(event for event in self.world.events if event[3] == self.resume))
        outcome, self.outcome = self.outcome, None
        return outcome

    def wait_in(self, queue, want, timeout, owner=None):
        queue.append((self, want))
        self.withdraw = lambda: queue.remove((self, want))
        self.touched = [owner] if owner else []
        return self.block(timeout)

    def settle(self):
        """Stops waiting, and returns what should then look at its queue."""
        self.withdraw()
        self.world.cancel(self.timer)
        touched = self.touched
        self.withdraw, self.timer, self.work, self.touched = None, None, None, []
        return touched

    def wake(self, outcome=None):
        touched = self.settle()
        self.outcome = outcome
        self.world.after(0, ORDINARY, self.resume)
        for thing in touched:
            thing.serve()

    def take_interrupt(self, remaining=0):
        if self.interrupts:
            raise Interrupt(self.interrupts.pop(0), remaining)

    def new_request(self, amount, priority, duration=None):
        tick = self.world.tick()
        return SimpleNamespace(
            process=self,
            amount=amount,
            place=(priority, tick),
            duration=duration,
            first=True,
            try_idle_resources=lambda: False,
        )

    def start_work(self, left, whole, using=None):
        """`using` is the resource and request of a `use`."""

        def finish():
            self.settle()
            self.resume()

        event = self.world.after(left, ORDINARY, finish)
        self.work = SimpleNamespace(end=event[0], left=None, whole=whole, using=using)
        self.withdraw = lambda: self.world.cancel(event)
        self.touched = []
        for resource in self.holdings():
            resource.serve()

    def holdings(self):
        """The latest requested first."""
        everything = [(holder, r) for r in self.world.resources for holder in r.holders]
        held = [(holder.place[1], r) for holder, r in everything if holder.process is self]
        return [resource for _, resource in sorted(held, reverse=True)]

    def remaining(self):
        if not self.work:
            return self.unbegun
        return self.work.end - self.world.now if self.work.left is None else self.work.left

    def abandon(self, error):
        if self.work and self.work.using:
            resource, request = self.work.using
            if request in resource.holders:
                resource.holders.remove(request)
                self.touched = [*self.touched, resource]
        self.wake(error)

    def interrupt(self, cause=0):
        if self.withdraw:
            self.abandon(Interrupt(cause, self.remaining()))
        elif self.alive:
            self.interrupts.append(cause)

    def join(self, timeout=inf):
        self.world.join_any([self], timeout)


class Held(contextlib.AbstractContextManager):
    def __init__(self, resource, request, result):
        self.resource, self.request, self.result = resource, request, result

    def __enter__(self):
        return self.result

    def __exit__(self, *error):
        if self.request in self.resource.holders and not self.resource.world.over:
            self.resource.holders.remove(self.request)
            self.resource.serve()


class Resource:
    def __init__(self, world, capacity, preempt=None, overtime=True):
        self.world, self.preempt, self.overtime = world, preempt, overtime
        self.queue, self.holders = [], []
        self.downs = 0
        self.metrics = dict.fromkeys(("granted", "preempted", "overtime"), 0)
        self.areas = dict.fromkeys(("busy", "capacity", "queue"), 0)
        world.resources.append(self)
        self.nominal = capacity
        if isinstance(capacity, list):  # A schedule.
            self.follow(capacity)

    def follow(self, steps):
        self.nominal = steps[0][1]
        self.world.after(0, AFTER_STEPS, self.serve)
        if steps[1:]:
            self.world.after(steps[1][0] - steps[0][0], STEP, lambda: self.follow(steps[1:]))

    capacity = property(lambda self: 0 if self.downs > 0 else self.nominal)
    busy = property(lambda self: sum(holder.amount for holder in self.holders))
    queue_length = property(lambda self: len(self.queue))

    def account(self, time):
        self.areas["busy"] += time * self.busy
        self.areas["capacity"] += time * self.capacity
        self.areas["queue"] += time * self.queue_length
        self.metrics["overtime"] += time * max(self.busy - self.capacity, 0)

    def has_room(self, request, freed=0):
        return self.busy - freed + request.amount <= self.capacity

    def head(self):
        return min(self.queue, key=lambda request: request.place)

    def leave(self, request):
        if request in self.queue:
            self.queue.remove(request)

    def hold(self, request):
        self.metrics["granted"] += request.first
        request.first = False
        request.granted = self.world.tick()
        self.holders.append(request)

    def victims(self):
        working = [
            holder
            for holder in self.holders
            if (work := holder.process.work) and work.left is None and work.end > self.world.now
        ]
        return sorted(working, key=lambda h: (h.place[0], h.granted), reverse=True)

    def evict(self, holder, mode):
        process, work = holder.process, holder.process.work
        self.metrics["preempted"] += 1
        self.holders.remove(holder)
        if mode == "drop":
            process.abandon(Preempted(process.remaining()))
            return
        work.left = work.whole if mode == "restart" else process.remaining()
        process.withdraw()
        process.withdraw, process.touched = lambda: self.leave(holder), [self]
        self.queue.append(holder)

    def serve(self):
        while (
            self.busy > self.capacity and (self.downs > 0 or not self.overtime) and self.victims()
        ):
            self.evict(self.victims()[0], "resume")
        while self.queue:
            head = self.head()
            victims = [v for v in self.victims() if self.preempt and v.place[0] > head.place[0]]
            if not self.has_room(head, sum(victim.amount for victim in victims)):
                return
            needed = []
            while not self.has_room(head, sum(victim.amount for victim in needed)):
                needed.append(victims.pop(0))
            if needed and head.first and head.try_idle_resources():
                continue
            for victim in needed:
                self.evict(victim, self.preempt)
            if head in self.queue:
                self.grant(head)

    def grant(self, request):
        process, first = request.process, request.first
        self.queue.remove(request)
        self.hold(request)
        if not first:
            process.start_work(process.work.left, process.work.whole, process.work.using)
        elif request.duration is not None:
            process.settle()
            process.start_work(request.duration, request.duration, (self, request))
        else:
            process.wake(self)

    def request(self, amount, priority, timeout, duration=None):
        me = self.world.running
        me.take_interrupt(duration or 0)
        request = me.new_request(amount, priority, duration)
        self.queue.append(request)
        me.withdraw, me.touched, me.unbegun = lambda: self.leave(request), [self], duration or 0
        self.serve()
        try:
            me.block_unless_served(timeout)
        finally:
            me.unbegun = 0
        return Held(self, request, None)

    def seize(self, amount=1, priority=0, timeout=inf):
        return self.request(amount, priority, timeout)

    def use(self, duration, amount=1, priority=0, timeout=inf):
        with self.request(amount, priority, timeout, duration):
            pass

    def set_capacity(self, n):
        self.nominal = n
        self.serve()

    def down(self):
        self.downs += 1
        self.serve()

    def up(self):
        self.downs -= 1
        self.serve()


class Container:
    def __init__(self, world, capacity, initial):
        self.world, self.capacity, self.level = world, capacity, initial
        self.puts, self.gets = [], []

    def fits(self, change):
        return 0 <= self.level + change <= self.capacity

    def move(self, queue, change, timeout):
        self.world.running.take_interrupt()
        if queue or not self.fits(change):
            self.world.running.wait_in(queue, change, timeout, self)
        else:
            self.level += change
            self.serve()

    def serve(self):
        for queue in self.gets, self.puts:
            if queue and self.fits(queue[0][1]):
                self.level += queue[0][1]
                queue[0][0].wake()

    def put(self, amount, timeout=inf):
        self.move(self.puts, amount, timeout)

    def get(self, amount, timeout=inf):
        self.move(self.gets, -amount, timeout)


class Store:
    def __init__(self, world, capacity):
        self.world, self.capacity = world, capacity
        self.items, self.puts, self.gets = [], [], []

    size = property(lambda self: len(self.items))

    def enter(self, item, priority):
        self.items.append((priority, self.world.tick(), item))

    def take(self, where, key):
        """Returns a list of the item taken, if any."""
        accepted = [entry for entry in sorted(self.items) if where(entry[2])]
        if not accepted:
            return []
        entry = min(accepted, key=lambda entry: key(entry[2]))
        self.items.remove(entry)
        return [entry[2]]

    def serve(self):
        for process, want in self.gets:
            if taken := self.take(*want):
                return process.wake(taken[0])
        if self.puts and self.size < self.capacity:
            self.enter(*self.puts[0][1])
            self.puts[0][0].wake()

    def put(self, item, priority=0, timeout=inf):
        self.world.running.take_interrupt()
        if self.size == self.capacity:
            self.world.running.wait_in(self.puts, (item, priority), timeout, self)
        else:
            self.enter(item, priority)
            self.serve()

    def get(self, where=lambda item: True, key=lambda item: 0, timeout=inf):
        self.world.running.take_interrupt()
        if taken := self.take(where, key):
            self.serve()
            return taken[0]
        return self.world.running.wait_in(self.gets, (where, key), timeout, self)


class Signal:
    def __init__(self, world):
        self.world, self.waiting = world, []

    def wait(self, timeout=inf):
        self.world.running.take_interrupt()
        return self.world.running.wait_in(self.waiting, None, timeout)

    def fire(self, value=0):
        while self.waiting:
            self.waiting[0][0].wake(value)


def run(source, until):
    """Returns what the model printed, as (time, text), and some metrics of its resources."""
    world = World()
    printed = []
    names = {kind.__name__: kind for kind in (Timeout, Interrupt, Preempted)}
    for kind in Resource, Container, Store, Signal:
        names[kind.__name__] = lambda *a, kind=kind, **k: kind(world, *a, **k)
    for name in "delay", "wait_until", "join_any", "seize_any":
        names[name] = getattr(world, name)
    names["Schedule"] = list
    names["spawn"] = lambda function, *arguments: Process(world, function, arguments)
    names["print"] = lambda *words: printed.append((world.now, " ".join(map(str, words))))
    exec(source, names)
    world.run(until)
    metrics = {}
    for name, thing in names.items():
        if isinstance(thing, Resource):
            metrics |= {f"{name}.{key}": value for key, value in thing.metrics.items()}
            metrics |= {f"{name}.{key}.mean": area / until for key, area in thing.areas.items()}
    world.close()
    return printed, metrics
