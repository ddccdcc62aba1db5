"""Things that a model can do with its values, for time_values.py.

A case is its set-up and one operation. The operation may use `n`, the number of items; `i`, which
counts round from 0 to n - 1; and `total`, a number to add results to.
"""

NUMBERS = "q = [random() for _ in range(n)]"
WHOLE = "q = list(range(n))"
WORDS = "q = [f'no {k}' for k in range(n)]"
JOBS = """\
@dataclass
class Job:
    number: int
    due: float
q = [Job(k, random()) for k in range(n)]"""
PLAIN = """\
class Ward:
    def __init__(self):
        self.load = random()
q = [Ward() for _ in range(n)]"""
PAIRS = "q = [(random(), k) for k in range(n)]"
DICT = "d = {k: random() for k in range(n)}"
SET = "s = set(range(n))"
TEXT = "text = 'a' * n"

CASES = {
    # Draws.
    "choice": (NUMBERS, "total += choice(q)"),
    "choice_range": ("", "total += choice(range(n))"),
    "choice_weights": (NUMBERS, "total += choice(range(n), weights=q)"),
    "choice_items": (f"{NUMBERS}\nitems = list(range(n))", "total += choice(items, weights=q)"),
    "choice_parameter": ("q = param([1.0] * n)", "total += choice(range(len(q)), weights=q)"),
    "choice_rows": (
        "rows = [[random() for _ in range(n)] for _ in range(8)]",
        "total += choice(range(n), weights=rows[i % 8])",
    ),
    "choice_changing": (NUMBERS, "q[i] = random()\ntotal += choice(range(n), weights=q)"),
    "choice_listed_range": ("", "total += choice(list(range(n)))"),
    "choice_dict": (DICT, "total += choice(list(d), weights=list(d.values()))"),
    "empirical": (NUMBERS, "total += empirical(q)"),
    "empirical_rows": (
        "rows = [[random() for _ in range(n)] for _ in range(8)]",
        "total += empirical(rows[i % 8])",
    ),
    "sample": (NUMBERS, "total += sample(q, 2)[0]"),
    "sample_range": ("", "total += sample(range(n), 2)[0]"),
    "shuffle": (NUMBERS, "shuffle(q)"),
    "gamma_shapes": (NUMBERS, "total += gamma(shape=1 + q[i], scale=1)"),
    "lognormal_means": (NUMBERS, "total += lognormal(mean=1 + q[i], sd=1)"),
    "poisson_means": (NUMBERS, "total += poisson(20 * q[i])"),
    # Sorting.
    "sorted": (NUMBERS, "total += sorted(q)[0]"),
    "sorted_fresh": (NUMBERS, "total += sorted([random() for _ in q])[0]"),
    "sorted_key": (JOBS, "total += sorted(q, key=lambda job: job.due)[0].due"),
    "sorted_pairs": (PAIRS, "total += sorted(q)[0][0]"),
    "sorted_words": (WORDS, "total += len(sorted(q, reverse=True)[0])"),
    "sort_again": (NUMBERS, "q.append(random())\nq.sort()\nq.pop(0)"),
    "nsmallest": (f"import heapq\n{NUMBERS}", "total += heapq.nsmallest(3, q)[0]"),
    "heap": (
        f"import heapq\n{NUMBERS}\nq.sort()",
        "heapq.heappush(q, heapq.heappop(q) + random())",
    ),
    "heap_pairs": (
        f"import heapq\n{PAIRS}\nq.sort()",
        "heapq.heappush(q, (heapq.heappop(q)[0] + random(), i))",
    ),
    "bisect": (f"import bisect\n{NUMBERS}\nq.sort()", "total += bisect.bisect(q, random())"),
    "insort": (
        f"import bisect\n{NUMBERS}\nq.sort()",
        "bisect.insort(q, q.pop(0) + random())",
    ),
    # Scans and copies.
    "min": (NUMBERS, "total += min(q)"),
    "min_key": (JOBS, "total += min(q, key=lambda job: job.due).due"),
    "min_pairs": (PAIRS, "total += min(q)[0]"),
    "sum": (NUMBERS, "total += sum(q)"),
    "in": (NUMBERS, "total += 2 in q"),
    "in_words": (WORDS, "total += 'other' in q"),
    "in_objects": (f"{PLAIN}\nother = Ward()", "total += other in q"),
    "in_records": (JOBS, "total += Job(-1, 0) in q"),
    "in_range": ("", "total += i in range(n)"),
    "count": (WHOLE, "total += q.count(i)"),
    "remove_record": (JOBS, "job = q[n // 2]\nq.remove(job)\nq.append(job)"),
    "comprehension": (NUMBERS, "total += len([x for x in q if x < 2])"),
    "copy": (NUMBERS, "total += len(q.copy())"),
    "slice": (NUMBERS, "total += len(q[1:])"),
    "repeat": ("", "total += len([0] * n)"),
    "list_of_range": ("", "total += len(list(range(n)))"),
    "equal": (f"{NUMBERS}\nother = list(q)", "total += q == other"),
    "reversed_first": (NUMBERS, "for x in reversed(q):\n    total += x\n    break"),
    "mean": (f"import statistics\n{NUMBERS}", "total += statistics.mean(q)"),
    "stdev": (f"import statistics\n{NUMBERS}", "total += statistics.stdev(q)"),
    # The ends of a list.
    "pop_first": (NUMBERS, "q.append(q.pop(0))"),
    "pop_second": (NUMBERS, "q.append(q.pop(1))"),
    "insert_first": (NUMBERS, "q.insert(0, q.pop())"),
    "delete_first_two": (NUMBERS, "del q[:2]\nq.extend([1, 2])"),
    "deque": (f"from collections import deque\n{NUMBERS}\nd = deque(q)", "d.rotate(1)"),
    "window": (f"from collections import deque\n{NUMBERS}\nd = deque(q, maxlen=n)", "d.append(i)"),
    # Dicts and sets.
    "dict_get": (DICT, "total += d[i]"),
    "dict_queue": (DICT, "key = next(iter(d))\ndel d[key]\nd[key + n] = 1"),
    "dict_in_keys": (DICT, "total += i in d.keys()"),
    "dict_length": (DICT, "total += len(d.keys())"),
    "dict_max": (DICT, "total += max(d, key=lambda k: d[k])"),
    "dict_update": (DICT, "d.update({i: 1})"),
    "dict_sum": (DICT, "total += sum(d.values())"),
    "dict_copy": (DICT, "total += len(dict(d))"),
    "set_pop": (SET, "s.add(s.pop())"),
    "set_and": (SET, "total += len(s & {i, -1})"),
    "set_and_small_first": (SET, "total += len({i, -1} & s)"),
    "set_minus": (SET, "total += len({i, -1} - s)"),
    "set_subset": (SET, "total += {i} <= s"),
    "set_disjoint": (SET, "total += {-1}.isdisjoint(s)"),
    "set_or_in_place": (SET, "both = s\nboth |= {i}"),
    # Strings.
    "text_append": (TEXT, "total += len(text + str(i))"),
    "text_item": (TEXT, "total += text[i] == 'a'"),
    "text_format": ("", "total += len(f'ward {i}')"),
    "text_join": (WORDS, "total += len(','.join(q))"),
    # Arithmetic.
    "power": (NUMBERS, "total += q[i] ** 1.5"),
    "power_any": (NUMBERS, "total += q[i] ** 0.37"),
    "power_whole": (NUMBERS, "total += q[i] ** 3"),
    "power_of_constant": ("", "total += 0.999 ** i"),
    "square": (NUMBERS, "total += q[i] ** 2"),
    "sqrt": (NUMBERS, "total += sqrt(q[i])"),
    "exp": (NUMBERS, "total += exp(q[i])"),
    "log": (NUMBERS, "total += log(q[i])"),
    "sin": (NUMBERS, "total += sin(q[i])"),
    "hypot": (f"import math\n{NUMBERS}", "total += math.hypot(q[i], 2)"),
    "modulo": (NUMBERS, "total += (1e4 * q[i]) % 24"),
    "round": (NUMBERS, "total += round(q[i], 2)"),
}
