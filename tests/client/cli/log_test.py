"""`manyrun log`. The expected rows are worked out by hand."""

import csv
import io
import json
import os
import subprocess

from program import FAILING, ProgramTest, has_address_sanitizer

REQUEST = "time,process,function,resource,priority,amount,unit,granted,released,outcome"

# An endless process holds a unit throughout, so its rows end long after the later ones.
LONG = """\
desk = Resource(2)
visits = Log()

def visitor(i):
    desk.use(0.5)
    visits.add(i=i, label=f"visitor {i}")

def source():
    desk.seize()
    i = 0
    while True:
        spawn(visitor, i)
        i += 1
        delay(1)

spawn(source)
"""


class LogTest(ProgramTest):
    def table(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.call("log", *arguments)[0])))

    def check(self, model, name, expected, until=100):
        """`expected` leaves out the scenario and the replication."""
        self.write("m.sim", model)
        out, _ = self.call("log", "m.sim", *[name] * bool(name), "--until", until, "-n", 1)
        first, *rest = expected.split()
        self.assertEqual(
            out.splitlines(), [f"scenario,replication,{first}", *(f"base,0,{row}" for row in rest)]
        )

    def test_each_way_that_a_request_ends(self):
        model = """
desk = Resource(1)
def job(start, length, patience):
    delay(start)
    try:
        desk.use(length, timeout=patience)
    except (Timeout, Interrupt):
        pass
def boss():
    served = spawn(job, 10, 5, inf)
    queued = spawn(job, 11, 5, inf)
    delay(12)
    queued.interrupt()
    delay(1)
    served.interrupt()
spawn(job, 0, 3, inf)
spawn(job, 1, 3, 1)
spawn(job, 20, inf, inf)
spawn(job, 21, 1, inf)
spawn(boss)
"""
        rows = """
            0,1,job,desk,0,1,1,0,3,done
            1,2,job,desk,0,1,,,2,timed_out
            10,6,job,desk,0,1,1,10,13,interrupted
            11,7,job,desk,0,1,,,12,interrupted
            20,3,job,desk,0,1,1,20,,holding
            21,4,job,desk,0,1,,,,waiting"""
        self.check(model, "", REQUEST + rows)

    def test_an_evicted_holder_returns_in_a_new_row_unless_it_is_dropped(self):
        model = """
bed = Resource(1, preempt="{}")
def job(start, length, priority):
    delay(start)
    try:
        bed.use(length, priority=priority)
    except Preempted:
        pass
spawn(job, 0, 5, 2)
spawn(job, 1, 2, -1)
"""
        rows = " 0,1,job,bed,2,1,1,0,1,evicted 1,2,job,bed,-1,1,1,1,3,done"
        self.check(model.format("drop"), "requests", REQUEST + rows)
        self.check(model.format("resume"), "", REQUEST + rows + " 1,1,job,bed,2,1,1,3,7,done")

    def test_a_request_gets_the_lowest_free_units(self):
        model = """
beds = Resource(4e9)
def job(start, amount, length):
    delay(start)
    beds.use(length, amount=amount)
def in_pieces():
    beds.seize(3)
    delay(2)
    beds.release(2)
    delay(7)
    beds.release()
spawn(in_pieces)
spawn(job, 1, 1, 9)
spawn(job, 3, 3e9, 2)
spawn(job, 4, 1, 9)
spawn(job, 6, 1, 9)
"""
        rows = """
            0,1,in_pieces,beds,0,3,1,0,9,done
            1,2,job,beds,0,1,4,1,10,done
            3,3,job,beds,0,3000000000,2,3,5,done
            4,4,job,beds,0,1,3000000003,4,13,done
            6,5,job,beds,0,1,2,6,15,done"""
        self.check(model, "", REQUEST + rows)

    def test_a_seize_any_has_one_row(self):
        model = """
a = Resource(1)
b = Resource(1)
def job(length, patience):
    try:
        with seize_any([a, b], timeout=patience):
            delay(length)
    except Timeout:
        pass
for length, patience in [(5, inf), (2, inf), (1, 1), (1, inf)]:
    spawn(job, length, patience)
"""
        rows = """
            0,1,job,a,0,1,1,0,5,done
            0,2,job,b,0,1,1,0,2,done
            0,3,job,a,0,1,,,1,timed_out
            0,4,job,b,0,1,1,2,3,done"""
        self.check(model, "", REQUEST + rows)

    def test_a_seize_all_has_a_row_for_each_resource(self):
        model = """
a = Resource(1)
b = Resource(3)
closing = Event()
def job(start, length):
    delay(start)
    try:
        with seize_all([a, b], amounts=[1, 2], priority=start, unless=closing):
            delay(length)
    except Timeout:
        pass
def close():
    delay(7)
    closing.succeed()
for start, length in [(0, 5), (1, 4), (2, 1)]:
    spawn(job, start, length)
spawn(close)
"""
        rows = """
            0,1,job,a,0,1,1,0,5,done
            0,1,job,b,0,2,1,0,5,done
            1,2,job,a,1,1,1,5,9,done
            1,2,job,b,1,2,1,5,9,done
            2,3,job,a,2,1,,,7,timed_out
            2,3,job,b,2,2,,,7,timed_out"""
        self.check(model, "", REQUEST + rows)

    def test_units_that_are_handed_over_keep_their_numbers(self):
        model = """
beds = Resource(2)
def cleaner():
    delay(2)
    beds.release()
def short_stay():
    beds.use(1)
def patient():
    beds.seize(priority=3)
    delay(4)
    beds.hand_over(spawn(cleaner))
spawn(short_stay)
spawn(patient)
"""
        rows = """
            0,1,short_stay,beds,0,1,1,0,1,done
            0,2,patient,beds,3,1,2,0,4,handed_over
            4,3,cleaner,beds,3,1,2,4,6,done"""
        self.check(model, "", REQUEST + rows)

    def test_a_clock_adds_the_day_and_time(self):
        model = """
clock("hours"{})
def visit():
    delay(25.5)
    visits.add(n=1)
visits = Log()
spawn(visit)
"""
        for start, shown in [
            ("", "Tue day 2 01:30:00"),
            (', start="1968-02-28 08:00"', "1968-02-29 09:30:00"),
        ]:
            self.write("m.sim", model.format(start))
            (row,) = self.table("m.sim", "visits", "-n", 1)
            self.assertEqual((row["time"], row["day_and_time"]), ("25.5", shown))

    def test_processes_have_parents_unless_they_arrive(self):
        model = """
def child():
    delay(2)
def parent():
    delay(1)
    spawn(child)
    delay(inf)
spawn(parent)
"""
        self.check(
            model, "processes", "time,process,function,parent,ended 0,1,parent,, 1,2,child,1,3"
        )
        rows = self.table("queue.sim", "processes", "--until", 100, "-n", 1)
        self.assertEqual({row["parent"] for row in rows}, {""})

    def test_columns_belong_to_the_logs_that_a_call_can_reach(self):
        model = """
from enum import Enum
class Kind(Enum):
    MILD = 1
class Ward:
    def __init__(self):
        self.stays: Log = Log()
ward = Ward()
other = Log()
bed = Resource(1)
def note(log: Log, x):
    log.add(mixed=x)
def slow():
    other.add(inner=1)
    delay(2)
    return 0.25
def job():
    ward.stays.add(kind=Kind.MILD, place=bed, none=None, late=slow())
    note(ward.stays, 7)
    note(ward.stays, "seven")
    note(other, nan)
    ward.stays.add()
spawn(job)
"""
        rows = " 2,,MILD,bed,,0.25 2,7,,,, 2,seven,,,, 2,,,,,"
        self.check(model, "ward.stays", "time,mixed,kind,place,none,late" + rows)
        self.check(model, "other", "time,mixed,inner 0,,1 2,,")

    def test_text_stays_text(self):
        texts = ["=1+1", "@x", "-2", "a,b", 'say "hi"', "two\nlines", "東京", "\x1b[2J"]
        self.write(
            "m.sim", f"notes = Log()\nfor text in {texts!r}:\n    notes.add(text=text, n=-2)"
        )
        rows = self.table("m.sim", "notes", "-n", 1)
        self.assertEqual([row["text"] for row in rows[:-1]], ["'=1+1", "'@x", "'-2", *texts[3:-1]])
        self.assertNotIn("\x1b", rows[-1]["text"])
        self.assertEqual({row["n"] for row in rows}, {"-2"})

    def test_scenarios_may_differ_in_their_logs(self):
        model = """
n = param(0)
def make():
    if n == 1:
        first = Log(name="requests")
        first.add(a=1)
    if n == 2:
        second = Log(name="requests")
        second.add(b=2, a="one")
make()
"""
        self.write("m.sim", model)
        out, _ = self.call("log", "m.sim", "-n", 1, "--sweep", "n=0,1,2")
        self.assertEqual(
            out.split(), ["scenario,replication,time,a,b", "n=1,0,0,1,", "n=2,0,0,one,2"]
        )

    def test_rows_are_in_order_on_any_number_of_threads(self):
        flags = ["queue.sim", "--until", 100, "-n", 150, "--sweep", "servers=1,2"]
        rows = self.table(*flags, "--threads", 1)
        self.assertEqual(self.table(*flags, "--threads", 5), rows)
        keys = [(row["scenario"], int(row["replication"]), float(row["time"])) for row in rows]
        self.assertEqual(keys, sorted(keys))
        self.assertEqual(len({key[:2] for key in keys}), 300)
        chosen = [
            r for r in rows if r["scenario"] == "servers=2" and r["replication"] in ("3", "4")
        ]
        self.assertEqual(
            self.table(*flags, "--scenario", "servers=2", "--replication", "3:4"), chosen
        )

    def test_a_long_replication_with_a_lasting_row(self):
        self.write("m.sim", LONG)
        flags = ["--until", 70000.25, "-n", 2, "--threads", 2]
        rows = ["0,1,source,desk,0,1,1,0,,holding"]
        rows += [f"{i},{i + 2},visitor,desk,0,1,2,{i},{i}.5,done" for i in range(70000)]
        rows += ["70000,70002,visitor,desk,0,1,2,70000,,holding"]
        lines = self.call("log", "m.sim", *flags)[0].splitlines()[1:]
        self.assertTrue(lines == [f"base,{k},{row}" for k in (0, 1) for row in rows])
        lines = self.call("log", "m.sim", "visits", *flags)[0].splitlines()[1:]
        self.assertTrue(
            lines == [f"base,{k},{i}.5,{i},visitor {i}" for k in (0, 1) for i in range(70000)]
        )

    def test_memory_does_not_grow_with_the_rows(self):
        if has_address_sanitizer():
            self.skipTest("the sanitizer holds on to freed memory")
        self.write("m.sim", LONG)

        def peak_kilobytes(until):
            flags = ["--until", until, "-n", 1]
            process = self.start("log", "m.sim", *flags, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss

        # The extra rows would take 80 MB as bare numbers.
        self.assertLess(peak_kilobytes(1_000_000) - peak_kilobytes(150_000), 30_000)

    def test_it_has_the_replications_that_a_stopping_rule_gives(self):
        flags = ["queue.sim", "--until", 20, "--precision", "customer.started=10%"]
        (scenario,) = self.result(*flags)["scenarios"]
        started = next(m["mean"] for m in scenario["metrics"] if m["name"] == "customer.started")
        rows = self.table(flags[0], "processes", *flags[1:])
        self.assertEqual(len(rows), round(started * scenario["replications"]))

    def test_a_stored_experiment(self):
        flags = ["--until", 20, "-n", 3]
        expected = self.table("queue.sim", "processes", *flags)
        with self.server():
            id = self.call("submit", "queue.sim", *flags)[0].strip()
            self.call("watch", id)
            self.assertEqual(self.table("--id", id, "processes"), expected)
            self.assertIn("no FILE", self.call("log", "--id", id, "a.sim", "x", status=2)[1])

    def test_a_failure_follows_the_rows_that_led_to_it(self):
        self.write("m.sim", FAILING)
        flags = ["--until", 100, "--set", "limit=0", "-n", 50]
        out, err = self.call("log", "m.sim", "processes", *flags, status=1)
        self.assertEqual(out.splitlines()[1:], ["base,0,0,1,worker,,"])
        self.assertIn("too large", err)
        self.write("m.sim", "assert random() > 2, 'too soon'\nnotes = Log()")
        self.assertIn("too soon", self.call("log", "m.sim", "notes", status=1)[1])

    def test_a_reader_that_leaves_ends_an_endless_log(self):
        process = self.start("log", "queue.sim", "--until", 1e15, "-n", 4, "--threads", 2)
        self.assertTrue(process.stdout.readline().startswith("scenario,"))
        self.assertTrue(process.stdout.readline().startswith("base,0,"))
        process.stdout.close()
        process.wait(timeout=60)

    def test_bad_requests(self):
        for flags, message in [
            (["proceses"], "did you mean 'processes'?"),
            (["zzz"], "there are processes, requests"),
            (["--replication", "4:3"], "the last is before the first"),
            (["--replication", "x"], "--replication"),
            (["--scenario", "bse"], "base"),
        ]:
            out, err = self.call("log", "queue.sim", "--until", 9, *flags, status=2)
            self.assertEqual(out, "")
            self.assertIn(message, err)

    def test_bad_models(self):
        for line, message in [
            ("notes.add(1)", "needs the name of its column"),
            ("notes.add(time=1)", "already has `time`"),
            ("notes.add(a=1, a=2)", "twice"),
            ("notes.add(a=[1])", "cannot be a list"),
            ("notes.add(a=f)", "cannot be a function"),
            ("notes.add(a=me())", "cannot be a process"),
            ("again = Log(name='notes')", "two objects are named `notes`"),
        ]:
            self.write("m.sim", f"notes = Log()\ndef f():\n    pass\n{line}")
            process = self.start("run", "m.sim")
            self.assertIn(message, process.communicate()[1])

    def test_a_trace_is_worded_by_the_client(self):
        self.write("m.sim", "r = Resource(1)\nt = Tally()\nt.observe(4.5)\nr.down()")
        out, _ = self.call("trace", "m.sim", "--format", "json")
        events = [json.loads(line) for line in out.splitlines()[:-1]]
        self.assertEqual([event["text"] for event in events], ["t.observe(4.5)", "r.down()"])
        self.assertNotIn("method", events[0])
