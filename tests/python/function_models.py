"""Models for function_test.py. Workers import this, so it does not import manyrun."""

import random

import simpy


def clinic(seed, doctors=2, patients=150):
    """M/M/c with a load of 1.5. In the long run, 2, 3 and 4 doctors give waits of 1.29, 0.16 and
    0.03, and so costs of 14.9, 4.6 and 4.3; 5 and 6 cost just over 5 and 6."""
    arrivals, services = random.Random(seed), random.Random(seed + 2**32)
    env = simpy.Environment()
    desk = simpy.Resource(env, doctors)
    waits = []

    def patient(minutes):
        arrived = env.now
        with desk.request() as turn:
            yield turn
            waits.append(env.now - arrived)
            yield env.timeout(minutes)

    def door():
        for _ in range(patients):
            yield env.timeout(arrivals.expovariate(1.5))
            env.process(patient(services.expovariate(1)))

    env.process(door())
    env.run()
    wait = sum(waits) / len(waits)
    return {"wait": wait, "cost": doctors + 10 * wait}
