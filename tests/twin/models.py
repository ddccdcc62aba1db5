"""Makes up models in which nearly everything happens at the same few instants."""

import random

RESOURCES = ["a", "b", "c"]
STATE = ", ".join(f"{r}.busy, {r}.queue_length" for r in RESOURCES) + ", tank.level, shelf.size"
HELPERS = """
def fault(r, t):
    r.down()
    delay(t)
    r.up()
def keeper(r, amount, t):
    try:
        delay(t)
    except Preempted as e:
        print('preempted', e.remaining)
    if me() in r.holders:
        r.release(amount)
def digits(processes):
    number = 0
    for p in processes:
        number = (number * 8 + (team.index(p) + 1 if p in team else 7)) % 100000
    return number
"""


def indent(lines):
    return ["    " + line for line in lines]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.count = self.random.randint(2, 6)
        self.steps = 0
        self.shelf_size = self.pick([2, 3])
        # Each model dwells on a few kinds of step, so that they meet.
        kinds = [self.seize, self.use, self.seize_any, self.breakdown, self.capacity]
        kinds += [self.interrupt, self.join, self.container, self.store, self.signal, self.until]
        self.kinds = [self.delay, *self.random.sample(kinds, 3), *self.random.sample(kinds[:4], 2)]
        # Some of these take every resource off its fast path, so half the models have none.
        self.is_basic = seed % 2 == 0
        if not self.is_basic:
            more = [self.seize_all, self.set_priority, self.hand_over, self.lists, self.batch]
            more += [self.get_any, self.event, self.seize_all]
            self.kinds += self.random.sample(more, 3)
        if self.batch in self.kinds or self.get_any in self.kinds:
            self.kinds += [self.store, self.put]

    def number(self, most):
        return self.random.randint(0, most)

    def timeout(self):
        timeout = self.pick(["", f"timeout={self.number(4)}, "])
        if self.event in self.kinds and self.number(1):
            return f"{timeout}unless=news[{self.number(2)}]"
        return timeout

    def other(self):
        return f"team[{self.number(self.count - 1)}]"

    def terms(self):
        return f"amount={self.pick([1, 1, 2])}, priority={self.number(2)}, {self.timeout()}"

    def delay(self, free):
        return [f"delay({self.number(4)})"]

    def seize(self, free):
        r = self.pick(free)
        inner = self.block([other for other in free if other != r])
        return [f"with {r}.seize({self.terms()}):", *indent(inner)]

    def use(self, free):
        return [f"{self.pick(free)}.use({self.number(4)}, {self.terms()})"]

    def seize_any(self, free):
        among = self.random.sample(free, min(2, len(free)))
        after = self.pick([[self.pick([0, 0, 1, 2]) for _ in among], [1] * len(among)])
        terms = f"priority={self.number(2)}, after={after}, {self.timeout()}"
        inner = self.block([r for r in free if r not in among])
        return [f"with seize_any([{', '.join(among)}], {terms}):", *indent(inner)]

    def seize_all(self, free):
        among = self.random.sample(free, min(self.pick([1, 2, 2, 3]), len(free)))
        amounts = [self.pick([1, 1, 2]) for _ in among]
        terms = f"{amounts}, priority={self.number(2)}, {self.timeout()}"
        inner = self.block([r for r in free if r not in among])
        return [f"with seize_all([{', '.join(among)}], {terms}):", *indent(inner)]

    def set_priority(self, free):
        return [f"{self.other()}.set_priority({self.number(3) - 1})"]

    def hand_over(self, free):
        r, amount = self.pick(free), self.pick([1, 1, 2])
        inner = [f"heir = spawn(keeper, {r}, {amount}, {self.number(4)})"]
        inner += self.pick([[], [f"delay({self.number(2)})"]])
        inner += ["if heir.alive:", f"    {r}.hand_over(heir, {amount})", *self.delay(free)]
        return [f"with {r}.seize({amount}, {self.number(2)}, {self.timeout()}):", *indent(inner)]

    def lists(self, free):
        r = self.pick(RESOURCES)
        stocks = "tank.queue_length, shelf.queue_length"
        return [f"print(digits({r}.waiting), digits({r}.holders), {stocks})"]

    def put(self, free):
        store = self.pick(["shelf", "shelf", "tray"]) if self.get_any in self.kinds else "shelf"
        return [f"{store}.put({self.number(9)}, priority={self.number(1)}, {self.timeout()})"]

    def batch(self, free):
        n = 1 + self.number(2)
        least = f"at_least={self.number(min(n, self.shelf_size))}, "
        choosy = self.pick(["", "", "where=lambda x: x % 3 != 0, "])
        return [
            f"for item in shelf.get_batch({n}, {least}{choosy}{self.timeout()}):",
            "    print(item)",
        ]

    def get_any(self, free):
        stores = self.pick(["shelf, tray", "tray, shelf", "tray"])
        return [
            f"source, item = get_any([{stores}], {self.timeout()})",
            "print(int(source is tray), item)",
        ]

    def event(self, free):
        event = f"news[{self.number(2)}]"
        succeed = [f"if not {event}.triggered:", f"    {event}.succeed({self.number(9)})"]
        return self.pick(
            [succeed, succeed, [f"item = {event}.wait({self.timeout()})", "print(item)"]]
        )

    def breakdown(self, free):
        return [f"spawn(fault, {self.pick(RESOURCES)}, {self.number(3)})"]

    def capacity(self, free):
        return [f"{self.pick(RESOURCES)}.set_capacity({self.number(3)})"]

    def interrupt(self, free):
        return [f"{self.other()}.interrupt({self.number(9)})"]

    def join(self, free):
        one = f"{self.other()}.join(timeout={self.number(4)})"
        some = f"join_any([{self.other()}, {self.other()}], timeout={self.number(4)})"
        first = [one] if self.is_basic else [f"item = {one}", "print(item)"]
        return self.pick([first, [f"ended = {some}", "print(team.index(ended))"]])

    def container(self, free):
        terms = ("" if self.is_basic else f"priority={self.number(2) - 1}, ") + self.timeout()
        return [f"tank.{self.pick(['put', 'get'])}({1 + self.number(2)}, {terms})"]

    def store(self, free):
        if self.number(1):
            return self.put(free)
        choosy = self.pick(["", "where=lambda x: x % 2 == 0, ", "key=lambda x: -(x // 3), "])
        return [f"item = shelf.get({choosy}{self.timeout()})", "print(item)"]

    def signal(self, free):
        wait = [f"item = bell.wait({self.timeout()})", "print(item)"]
        return self.pick([wait, [f"bell.fire({self.number(9)})"]])

    def until(self, free):
        r = self.pick(RESOURCES)
        what = [f"{r}.busy", f"{r}.queue_length", f"{r}.capacity", "tank.level", "shelf.size"]
        if not self.is_basic:
            what += ["tank.queue_length", "shelf.queue_length", "news[0].triggered"]
        if self.lists in self.kinds:
            what += [f"len({r}.waiting)", f"len({r}.holders)"]
        test = f"{self.pick(what)} {self.pick(['==', '!='])} {self.number(2)}"
        return [f"wait_until(lambda: {test}, {self.timeout()})"]

    def guarded(self, lines):
        self.steps += 1
        report = f"print({self.steps}, {STATE})"
        return [
            *["try:", *indent(lines)],
            *["except Timeout:", "    print('timeout')"],
            *["except Interrupt as e:", "    print('interrupt', e.cause, e.remaining)"],
            *["except Preempted as e:", "    print('preempted', e.remaining)"],
            report,
        ]

    def step(self, free):
        if self.number(9) == 0:
            return self.dead(free)
        return self.pick(self.kinds)(free) if free else self.delay(free)

    def dead(self, free):
        """Code that the compiler can tell will never run."""
        loop = [self.pick(["for i in range(2):", "for i in [1, 2]:", "while tank.level:"])]
        opening = self.pick(["if OFF:", "while OFF:", "if OFF and tank.level:"])
        return [opening, *indent(loop + indent(self.guarded(self.step(free))))]

    def block(self, free):
        """Ends in work, and lets what that raises out."""
        first = self.guarded(self.step(free)) if self.number(1) else []
        return first + self.delay(free)

    def resource(self):
        times = [0, *sorted(self.random.sample(range(1, 14), 4))]
        shifts = [(time, self.number(3)) for time in times] + [(15, 2)]
        capacity = self.pick([2, 2, 3, f"Schedule({shifts})"])
        preempt = self.pick([None, "resume", "restart", "drop"])
        cutoff = "resume" if self.is_basic else self.pick(["resume", "restart", "drop"])
        terms = f"preempt={preempt!r}, overtime={self.pick([True, False])}, cutoff={cutoff!r}"
        return f"Resource({capacity}, {terms})"

    def model(self):
        lines = [f"{r} = {self.resource()}" for r in RESOURCES]
        lines += ["tank = Container(4, 2)", f"shelf = Store({self.shelf_size})", "tray = Store(1)"]
        lines += ["bell = Signal()", "news = [Event() for i in range(3)]", "OFF = False", HELPERS]
        for i in range(self.count):
            lines.append(f"def p{i}():")
            for _ in range(2 + self.number(4)):
                lines += indent(self.guarded(self.step(RESOURCES)))
            lines.append(f"    return {i}")
        lines.append(f"team = [{', '.join(f'spawn(p{i})' for i in range(self.count))}]")
        lines += ["if False:", "    shelf.put(0)", "    tray.put(0)"]  # Gives the items a type.
        return "\n".join(lines) + "\n"
