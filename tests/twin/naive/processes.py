"""The order of events, processes, and the calls that are not methods of an object."""

import contextlib
import functools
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


def by_place(request):
    return request.place


def takes_unless(call):
    """Adds `unless=` to a method that takes `timeout=`."""

    @functools.wraps(call)
    def wrapper(self, *arguments, unless=None, **keywords):
        if unless is None:
            return call(self, *arguments, **keywords)
        if unless.triggered:
            keywords["timeout"] = 0
        me = unless.world.running
        unless.giving_up.append(me)
        try:
            return call(self, *arguments, **keywords)
        finally:
            unless.giving_up.remove(me)

    return wrapper


class World:
    def __init__(self):
        self.now = 0
        self.events = []
        self.conditions = []
        self.processes = []
        self.resources = []
        self.stocks = []
        self.changed = []  # Resources with a `seize_all` in their queue, which are served together.
        self.depth = 0  # Of calls of `together`.
        self.later = None  # While those are being served: the resources to serve afterwards.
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
        for thing in self.resources + self.stocks:
            thing.account(time - self.now)
        self.now = time

    @contextlib.contextmanager
    def together(self):
        self.depth += 1
        yield
        steps_are_over = all(event[:2] != (self.now, AFTER_STEPS) for event in self.events)
        while self.depth == 1 and self.changed and steps_are_over:
            self.serve_changed()
        self.depth -= 1

    def serve(self, things):
        with self.together():
            for thing in things:
                thing.serve()

    def serve_changed(self):
        changed, self.changed, self.later = self.changed, [], []
        while offers := [(q, r) for r in changed if (q := r.next_to_try())]:
            request, resource = min(offers, key=lambda offer: offer[0].place)
            if request.parts:
                for part in request.parts:
                    part.resource.hold(part)
                request.process.touched = []
                request.process.wake()
            elif not resource.serve_head():
                changed = [other for other in changed if other is not resource]
        later, self.later = self.later, None
        self.serve(later)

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

    @takes_unless
    def wait_until(self, condition, timeout=inf):
        self.running.take_interrupt()
        if not condition():
            self.running.wait_in(self.conditions, condition, timeout)

    @takes_unless
    def join_any(self, processes, timeout=inf):
        me = self.running
        me.take_interrupt()
        if ended := [p for p in processes if not p.alive]:
            return ended[0]
        for p in processes:
            p.joiners.append(me)
        me.withdraw = lambda: [p.joiners.remove(me) for p in processes]
        return me.block(timeout)

    def get_from(self, stores, want, timeout):
        me = self.running
        me.take_interrupt()
        for store in stores:
            if (taken := store.take(*want)) is not None:
                store.serve()
                return store, taken
        for store in stores:
            store.gets.append((me, want))
        me.withdraw = lambda: [store.gets.remove((me, want)) for store in stores]
        me.touched = stores
        return me.block(timeout)

    @takes_unless
    def get_any(self, stores, timeout=inf):
        store, taken = self.get_from(stores, (), timeout)
        return store, taken[0]

    @takes_unless
    def seize_all(self, resources, amounts, priority=0, timeout=inf):
        me = self.running
        me.take_interrupt()
        parts = [me.new_request(amount, priority) for amount in amounts]
        for i, (part, resource) in enumerate(zip(parts, resources, strict=True)):
            part.resource, part.parts, part.place = resource, parts, parts[0].place
            part.order = (parts[0].place[1], -i)
            resource.queue.append(part)
        me.withdraw = lambda: [part.resource.leave(part) for part in parts]
        me.touched, me.requests, me.counted_in = resources, parts, resources
        self.serve(resources)
        me.block_unless_served(timeout)
        return Held(me, zip(resources, parts, strict=True), None)

    @takes_unless
    def seize_any(self, resources, priority=0, after=None, timeout=inf):
        me = self.running
        me.take_interrupt()
        request = me.new_request(1, priority)
        after = after or [0] * len(resources)
        at_once = [r for r, wait in zip(resources, after, strict=True) if wait == 0]
        for resource in at_once:
            if resource.has_room(request) and all(request.place < q.place for q in resource.line()):
                resource.hold(request)
                return Held(me, [(resource, request)], resource)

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
                if request in resource.queue and resource.next_to_try().parts:
                    continue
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
        me.requests, me.counted_in = [request], resources[:1]
        for resource in at_once:
            resource.queue.append(request)
        self.serve(at_once)
        resource = me.block_unless_served(timeout)
        return Held(me, [(resource, request)], resource)


class Request(SimpleNamespace):
    __eq__ = object.__eq__


class Process:
    def __init__(self, world, function, arguments):
        self.world = world
        self.alive = True
        self.joiners = []
        self.interrupts = []
        self.withdraw = None  # Set while it waits: undoes the waiting.
        self.touched = []  # What may be able to serve others once it has withdrawn.
        self.requests = []  # What it waits on, where that has a priority.
        self.counted_in = []  # The resources that would count its timeout.
        self.timer = self.work = self.outcome = self.result = None
        self.unbegun = 0  # The duration of a `use` that has yet to be granted.
        self.turn = threading.Semaphore(0)
        world.processes.append(self)
        threading.Thread(target=self.live, args=(function, arguments), daemon=True).start()
        world.after(0, ORDINARY, self.resume)

    def live(self, function, arguments):
        self.turn.acquire()
        try:
            if not self.world.over:
                self.result = function(*arguments)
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

    def set_timer(self, timeout):
        def time_out():
            for resource in self.counted_in:
                resource.metrics["timed_out"] += 1
            self.wake(Timeout())

        self.timer = self.world.after(timeout, TIMEOUT, time_out)

    def block(self, timeout=inf):
        if self.withdraw and not self.work and timeout < inf:
            self.set_timer(timeout)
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
        self.requests, self.counted_in = [], []
        return touched

    def wake(self, outcome=None):
        touched = self.settle()
        self.outcome = outcome
        self.world.after(0, ORDINARY, self.resume)
        self.world.serve(touched)

    def set_priority(self, priority):
        if self.requests:
            for request in self.requests:
                request.place = (priority, request.place[1])
            self.world.serve(self.touched)

    def take_interrupt(self, remaining=0):
        if self.interrupts:
            raise Interrupt(self.interrupts.pop(0), remaining)

    def new_request(self, amount, priority, duration=None):
        tick = self.world.tick()
        return Request(
            process=self,
            order=(tick, 0),
            parts=None,  # Of a `seize_all`, until it is granted: its request to each resource.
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
        self.touched, self.requests = [], []
        self.world.serve(self.holdings())

    def holdings(self):
        """The latest requested first."""
        everything = [(holder, r) for r in self.world.resources for holder in r.held]
        held = [(holder.order, r) for holder, r in everything if holder.process is self]
        return [resource for _, resource in sorted(held, reverse=True)]

    def remaining(self):
        if not self.work:
            return self.unbegun
        return self.work.end - self.world.now if self.work.left is None else self.work.left

    def abandon(self, error):
        if self.work and self.work.using:
            resource, request = self.work.using
            if request in resource.held:
                resource.held.remove(request)
                self.touched = [*self.touched, resource]
        self.wake(error)

    def interrupt(self, cause=0):
        if self.withdraw:
            self.abandon(Interrupt(cause, self.remaining()))
        elif self.alive:
            self.interrupts.append(cause)

    @takes_unless
    def join(self, timeout=inf):
        return self.world.join_any([self], timeout).result


class Held(contextlib.AbstractContextManager):
    def __init__(self, process, holdings, result):
        self.process, self.holdings, self.result = process, list(holdings), result

    def __enter__(self):
        return self.result

    def __exit__(self, *error):
        if self.process.world.over:
            return
        for resource, request in self.holdings:
            if request in resource.held and request.process is self.process:
                resource.held.remove(request)
        self.process.world.serve([resource for resource, _ in self.holdings])
