"""Resources, with their schedules and eviction."""

from math import inf

from naive.processes import AFTER_STEPS, STEP, Held, Preempted, by_place, takes_unless


class Resource:
    def __init__(self, world, capacity, preempt=None, overtime=True, cutoff="resume"):
        self.cutoff = cutoff
        self.world, self.preempt, self.overtime = world, preempt, overtime
        self.queue, self.held = [], []
        self.downs = 0
        self.metrics = dict.fromkeys(("granted", "preempted", "overtime", "timed_out"), 0)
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
    busy = property(lambda self: sum(holder.amount for holder in self.held))
    queue_length = property(lambda self: len(self.queue))
    waiting = property(lambda self: [q.process for q in sorted(self.queue, key=by_place)])
    holders = property(lambda self: [holder.process for holder in self.held])

    def account(self, time):
        self.areas["busy"] += time * self.busy
        self.areas["capacity"] += time * self.capacity
        self.areas["queue"] += time * self.queue_length
        self.metrics["overtime"] += time * max(self.busy - self.capacity, 0)

    def has_room(self, request, freed=0):
        return self.busy - freed + request.amount <= self.capacity

    def line(self):
        """The ordinary requests."""
        return [request for request in self.queue if not request.parts]

    def head(self):
        return min(self.line(), key=by_place)

    def can_serve_part(self, part):
        return self.has_room(part) and all(part.place < other.place for other in self.line())

    def next_to_try(self):
        for request in sorted(self.queue, key=by_place):
            if all(part.resource.can_serve_part(part) for part in request.parts or []):
                return request
        return None

    def leave(self, request):
        if request in self.queue:
            self.queue.remove(request)

    def hold(self, request):
        self.metrics["granted"] += request.first
        request.first, request.parts = False, None
        request.granted = self.world.tick()
        self.held.append(request)

    def victims(self):
        working = [
            holder
            for holder in self.held
            if (work := holder.process.work) and work.left is None and work.end > self.world.now
        ]
        return sorted(working, key=lambda h: (h.place[0], h.granted), reverse=True)

    def evict(self, holder, mode):
        process, work = holder.process, holder.process.work
        self.metrics["preempted"] += 1
        self.held.remove(holder)
        if mode == "drop":
            process.abandon(Preempted(process.remaining()))
            return
        work.left = work.whole if mode == "restart" else process.remaining()
        process.withdraw()
        process.withdraw, process.touched = lambda: self.leave(holder), [self]
        process.requests = [holder]
        self.queue.append(holder)

    def serve(self):
        if self.world.later is not None:
            self.world.later.append(self)
            return
        with self.world.together():
            cuts_off = self.downs > 0 or not self.overtime
            while self.busy > self.capacity and cuts_off and self.victims():
                self.evict(self.victims()[0], self.cutoff)
            if self.line() != self.queue:
                self.world.changed.append(self)
                return
            while self.queue and self.serve_head():
                pass

    def serve_head(self):
        """Returns whether anyone was served."""
        head = self.head()
        victims = [v for v in self.victims() if self.preempt and v.place[0] > head.place[0]]
        if not self.has_room(head, sum(victim.amount for victim in victims)):
            return False
        needed = []
        while not self.has_room(head, sum(victim.amount for victim in needed)):
            needed.append(victims.pop(0))
        if needed and head.first and head.try_idle_resources():
            return True
        for victim in needed:
            self.evict(victim, self.preempt)
        if head in self.queue:
            self.grant(head)
        return True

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
        me.requests, me.counted_in = [request], [self]
        me.withdraw, me.touched, me.unbegun = lambda: self.leave(request), [self], duration or 0
        self.serve()
        try:
            me.block_unless_served(timeout)
        finally:
            me.unbegun = 0
        return Held(me, [(self, request)], None)

    @takes_unless
    def seize(self, amount=1, priority=0, timeout=inf):
        return self.request(amount, priority, timeout)

    @takes_unless
    def use(self, duration, amount=1, priority=0, timeout=inf):
        with self.request(amount, priority, timeout, duration):
            pass

    def held_by(self, process):
        return next(holder for holder in self.held if holder.process is process)

    def release(self, amount):
        """It must be the whole of the one request that the process holds, as in `hand_over`."""
        self.held.remove(self.held_by(self.world.running))
        self.serve()

    def hand_over(self, process, amount):
        holder = self.held_by(self.world.running)
        holder.process, holder.order = process, (-self.world.tick(), 0)
        self.serve()

    def set_capacity(self, n):
        self.nominal = n
        self.serve()

    def down(self):
        self.downs += 1
        self.serve()

    def up(self):
        self.downs -= 1
        self.serve()
