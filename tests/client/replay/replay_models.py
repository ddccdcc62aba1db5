"""Models for the replay's tests, whose every event can be worked out by hand."""

# Process 1 is `door`, 2 is `upkeep`, and the customers are 3 to 6.
#
#  time
#     1  3 starts 20 of work at the desk.
#     2  4 queues, and gives up at 7.
#     3  5 queues.
#    10  6 preempts 3, which has 11 left.
#    15  6 puts 2 in the tank, which then has 6, and departs. 3 carries on.
#    26  3 fills the tank, and departs. 5 starts 10 of work.
#    30  The desk is down until 34, when 5 has 6 left.
#    40  5 waits for room in the tank.
#    50  The desk's shift ends.
#    60  `upkeep` takes 5 from the tank. 5 puts in its 2, which makes 5, and departs.
SHOP = """\
desk = Resource(Schedule([(0, 1), (50, 0)]), preempt="resume")
tank = Container(8, initial=4)
served = Counter()

def customer(work, priority, patience):
    try:
        desk.use(work, priority=priority, timeout=patience)
    except Timeout:
        return
    served.add()
    tank.put(2)

def door():
    for gap, work, rank, patience in [(1, 20, 1, 9), (1, 10, 1, 5), (1, 10, 1, 99), (7, 5, 0, 9)]:
        delay(gap)
        spawn(customer, work, rank, patience)

def upkeep():
    delay(30)
    desk.down()
    delay(4)
    desk.up()
    delay(26)
    tank.get(5)

spawn(door)
spawn(upkeep)
"""

# 1 has the bed and a nurse from 0 to 4, and then hands the bed to 3, which cleans it until 7.
# 2 wants the bed and both nurses from time 1, and has them from 7 to 9.
WARD = """\
bed = Resource(1)
nurses = Resource(2)
mode = State(["quiet", "busy"])

def clean():
    delay(3)
    bed.release()

def first():
    mode.set("busy")
    bed.seize()
    nurses.use(4)
    bed.hand_over(spawn(clean))

def second():
    delay(1)
    with seize_all([bed, nurses], amounts=[1, 2]):
        delay(2)
    mode.set("quiet")

spawn(first)
spawn(second)
"""

# One arrives at each whole time from 1, and is served for 1.5 by one of two servers.
STEADY = """\
servers = Resource(2)

def job():
    servers.use(1.5)

def source():
    while True:
        delay(1)
        spawn(job)

spawn(source)
"""
