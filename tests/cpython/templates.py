"""The grammar of the generated programs. Choices are separated by `;` or by the end of a line.

A capital letter in angle brackets is a gap for an expression of that kind; see LEAVES. <v> and <w>
are the variables of a comprehension or lambda.

What is printed must read alike in both languages. So numbers of the kind N are Python's integers,
and small; floats are shown with a format, conditions through `int`, and sets sorted.
"""

LEAVES = {
    # A number; one that changes nothing; and one within a method of a Shape.
    "N": "a; b; 0; 1; 2; 7; -3; job.size; shape.size",
    "X": "a; b; 1; 3; -2; len(s); len(t)",
    "Z": "x; self.size; self.rate; 2; -1; len(self.tags)",
    "F": "0.5; -2.25; a / 8; 1e3 / 7",  # A float.
    "C": "a; s; xs; d; maybe; a < b; maybe is None; node",  # A condition.
    "S": r"s; t; ''; 'a'; 'b c'; 'Año,ß'; ' x\ty '; '12'; job.name",  # A string.
    "L": "xs; ys; [3, 1, 2]; [a]; job.steps",  # A list of numbers.
    "W": "words; ['b', 'a', 'ab']; [s]",  # A list of strings.
    "D": "d; {'a': 1, 'z': 2}; {s: a}",  # A dict from strings to numbers.
    "E": "group; {1, 2, 7}; {a}",  # A set of numbers.
    "P": "pair; (1, 2); (b, a)",  # A pair of numbers.
    "I": "xs; range(3); pair; queue",  # An iterable of numbers.
    "M": "maybe; None; a; 0",  # A number or None.
    "O": "shape; shapes[0]; Shape(1); Square(2)",  # A Shape.
    "J": "job; Job(1, 'j')",  # A dataclass.
    "K": "Key(1, 'a'); Key(a, s)",  # A frozen one.
    "Q": "node; None; Node(1)",  # A Node or None.
    "U": "colour; Colour.RED; Colour.BLUE",  # A member of an Enum.
    "R": "level; Level.LOW; Level.HIGH",  # Of an IntEnum.
    "G": "f; double; abs; shape.area; tick",  # A function of a number.
    "H": "double; abs; lambda <v>: <v> % 3; lambda <v>: -<v>",  # One that changes nothing.
}

BRANCHES = {
    "N": """<N> + <N>; <N> - <N>; <N> * <N> % 101; <N> // 3; <N> % -5; -<N>; note(<N>); note(<N>)
        <N> if <C> else <N>; <N> and <N>; <N> or <N>; int(not <C>); <N> & <N>; <N> | <N> ^ b
        divmod(<N>, 4)[1]; pow(<N>, 3, 11); max(<N>, <N>); floor(<F>); ledger.calls
        len(<S>); <S>.find(<S>); <S>.rfind(<S>); <S>.count(<S>); ord((<S> + 'q')[0])
        int(str(<N>)); int(float(' 2.5e1 ')); (<S> + 'a').index('a'); <S>.find(<S>, <N> % 4)
        len(<L>); (<L> + [0])[0]; [5, *<L>][-1]; <L>.count(<N>); (<L> + [7]).index(7); sum(<I>)
        max(<I>, key=<H>, default=0); min(<I>, default=<N>); <P>[1]; total(*<P>); total()
        total(<N>, <N>, <N>); mix(*<P>); mix(<N>, times=<N> % 9); mix(second=<N>, first=<N>)
        next((<v> for <v> in <L> if <v> > <X>), <N>); next(iter(<L> + [1])); next(serial)
        len(<D>); <D>.get(<S>, <N>); sum(<D>.values()); (<D> | {'k': <N>})['k']; counts[<S>]
        max(<D>.values(), default=0); len(<E>); sum(<E>); max(<E>, default=0); len(index[<K>])
        <M> or <N>; or_else(<M>, <N>); maybe + 1 if maybe is not None else <N>
        <O>.area(<N>); <O>.size; <O>.rate; <O>.girth; len(<O>); Shape.half(<N>); Shape.made
        sum(<v>.area(<N>) for <v> in shapes); max(shapes).size; <O>.grown(<N>).area(1)
        sum(<v>.side for <v> in shapes if isinstance(<v>, Square)); Shape.area(<O>, <N>)
        <J>.size; <J>.weight; <J>.slack(<N>); <K>.row; length(<Q>); Node(<N>, <Q>).sum()
        <U>.value; int(<R>); <R> + <N>; <R>.value; len(Colour); prices[<U>]; [4, 5, 6, 7][<R>]
        <G>(<N>); twice(<G>, <N>); rules[<S>[:0] + 'one'](<N>); (lambda: <X>)(); inner(<N>)
        [<w>() for <w> in [lambda <v>=<v>: <v> for <v> in range(3)]][<N> % 3]
        sum(<w>() for <w> in [lambda: <v> for <v> in range(3)]); inner(<N>) + inner(<N>)
        same(<N>); first(<L>, <N>); fibonacci(<N> % 8); is_even(<N> % 9); biggest(<N>, <N>)
        Box(<N>).get(); sum(flatten([<L>, <L>])); bisect.bisect_left(sorted(<L>), <N>)
        bisect.bisect(sorted(<L>, key=abs), <N>, key=abs); math.gcd(<N>, <N>); math.isqrt(abs(<N>))
        math.comb(<N> % 12, <N> % 5); math.factorial(<N> % 6); math.lcm(<N> % 9, 6)
        math.trunc(<F>); math.prod(<L>[:2]) % 89; bisect.bisect_right(sorted(<W>), <S>)
        bisect.bisect_left(sorted([<J>, <J>]), <N>, key=lambda <v>: <v>.size)""",
    "X": "<X> + <X>; <X> * <X> % 13; double(<X>); <X> if <X> > 1 else <X>; d.get(t, <X>)",
    "Z": """<Z> + <Z>; <Z> * <Z> % 17; <Z> if <Z> > <Z> else <Z>; note(<Z>); Shape.half(<Z>)
        self.girth; sum(<v> + <Z> for <v> in range(2)); len(str(self)); twice(double, <Z>)
        twice(lambda <v>: <v> + self.size, <Z>); self.half(<Z>)""",
    "F": """<F> + <N>; <F> * 0.75; <N> / 4; math.hypot(<F>, <F>); math.hypot(<N>, <N>, <F>)
        statistics.mean([<N>, *<L>]); statistics.median(<L> + [1]); math.fsum([<F>, <F>])
        statistics.stdev(<L> + [1, 2]); statistics.pvariance([<F>, <F>]); math.fmod(<F>, 3)
        math.log10(abs(<F>) + 1); math.tanh(<F>); math.atan(<F>); math.dist(<P>, <P>); math.pi
        math.degrees(<N> % 4); float(str(<N>) + '.5'); math.sqrt(abs(<N>)); math.fabs(<F>)""",
    "C": """<N>; <S>; <L>; <D>; <E>; <M>; <O>; <Q>; not <C>; <C> and <C>; <C> or <C>; <N> < <N>
        <S> == <S>; <S> < <S> <= <S>; <S> in <S>; <S> in <W>; <S> not in <D>; <N> in <E>
        <S>.startswith(<S>); <S>.endswith((<S>, 'a')); <S>.isdigit(); <S>.isalpha(); <S>.isspace()
        <S>.isalnum(); <S>.isupper(); <S>.islower(); <L> == <L>; <W> < <W>; <D> == <D>; <E> == <E>
        <E> <= <E>; <E> > <E>; <E>.isdisjoint(<L>); <E>.issubset(<L>); <N> in <D>.values()
        <M> is None; <M> == <M>; <M> != <N>; <Q> is node; <O> < <O>; <O> > <O>; <O> == <O>
        <O> != <O>; <O> is shape; <O> in shapes; isinstance(<O>, Square)
        isinstance(<O>, (Cube, Ring))
        <J> == <J>; <J> < <J>; <J> >= <J>; <K> == <K>; <K> in index; (<S>, <N>) < (<S>, <N>)
        <U> is <U>; <U> != <U>; <U> in (Colour.RED, Colour.GREEN); <R> < <R>; <R> == <N>
        any(<v> in <S> for <v> in <W>); all(<L>); bool(<S>); math.isclose(<F>, <F>, abs_tol=1)
        math.isnan(<F>); <N> in queue; (<N>, <S>) in {(1, 'a'), (a, s)}""",
    "S": r"""<S> + <S>; <S> * (<N> % 3); <S>[1:]; <S>[<M>:<M>]; <S>[::-1]; <S>[<N>:<M>:-2]
        (<S> + 'é')[-1]; <S> if <C> else <S>; <S> or <S>; say(<S>); same(<S>); biggest(<S>, <S>)
        <S>.upper()[:0] + s.lower(); 'aÉb'.upper(); <S>.lower(); <S>.strip(); <S>.lstrip('a ')
        <S>.rstrip(<S>); <S>.replace(<S>, <S>)[:30]; <S>.replace('a', 'bb', 1); <S>.join(<W>)[:30]
        <S>.replace('ß', '').title(); <S>.replace('ß', '').capitalize(); <S>.zfill(<N> % 9)
        <S>.center(<N> % 9, '*'); <S>.ljust(5); <S>.rjust(<N> % 7); <S>.removeprefix(<S>)
        <S>.removesuffix(<S>); <S>.partition(<S> or ',')[2]; chr(97 + <N> % 26)
        min(<W>, default='')
        max(<W> + [<S>], key=len); first(<W>, <S>); ''.join(reversed(<S>))
        ''.join(<v> * 2 for <v> in <S> if <v> != 'a'); max(<D> | {'m': 0}, key=lambda <v>: len(<v>))
        str(<N>); str(<M>); str(<L>); str(<W>); repr(<S>); str(<D>); str(<P>); str(<O>); str(<J>)
        repr(<K>); str(<U>); <U>.name; <R>.name; Mode.FAST.value; Mode('slow').name; <O>.describe()
        f'{<X>}:{s}'; f'{<X>:+05d}|{t:>6}|{s!r:^9}'; f'{a=} {s=}'; f'{<X>:{b % 7 + 1}}'; f'{xs}{d}'
        f'{<X> * 1234:,}'; f'{<X>:#x} {<X>:b}'; f'{s:.2}{{}}'; f'{shape} {colour} {maybe} {job}'
        format(<F> + 0, '.3f'); format(<F> + 0, '9.2e'); format(<S>, '_<4'); format(<F> + 0, '.1%')
        '%s=%3d%%' % (<S>, <N>); '%-4s|%r' % (<S>, <S>); '%.2f' % (<F> + 0); '%d' % <F>
        '{} {:>4}'.format(<S>, <N>); '{1}{0}{k}'.format(a, s, k=<N>); 'a' "b" r'\n' '\u00e9'""",
    "L": """[<N>, <N>]; <L> + <L>; <L>[1:]; <L>[<M>:<M>]; <L>[::-1]; <L>[<N>::2]; <L>.copy()
        [*<I>, <N>, *<P>]; list(<I>); list(reversed(<L>)); sorted(<I>, key=<H>); sorted(<E>)
        [<v> + <N> for <v> in <I> if <C>]; [len(<v>) for <v> in <W>]; list(<D>.values())
        [<w> + len(<v>) for <v>, <w> in <D>.items()]; list(map(<G>, <L>[:])); same(<L>); <L> or <L>
        list(filter(<H>, <L>)); apply(<G>, <L>); apply(len, <W>); unique(<L>)
        [<v>.size for <v> in sorted(shapes)]; [<v>.value for <v> in Colour]; merge_sort(<L>)
        [<v> for <v> in [<M>, <M>] if <v> is not None]; heapq.nsmallest(2, <I>); drain(<L>)
        heapq.nlargest(<N> % 4, <L>, key=<H>); list(itertools.accumulate(<I>)); <J>.steps
        list(itertools.accumulate(<L>, max)); list(itertools.chain(<L>, <L>)); list(deque(<L>, 2))
        [<v> - <w> for <v>, <w> in itertools.product(<L>[:2], <P>)]; list(itertools.repeat(<N>, 2))
        [<v> - <w> for <v>, <w> in itertools.combinations(<L>[:4], 2)]
        [<v> - <w> for <v>, <w> in itertools.pairwise(<L>)]""",
    "W": """[<S>, <S>]; <W> + <W>; <W>[:<N>]; <S>.split(); <S>.split(<S> or ','); <S>.split('a', 1)
        <S>.rsplit(None, 1); <S>.splitlines(); list(<S>); sorted(<W>); sorted(<W>, key=len)
        sorted(<W>, key=lambda <v>: (-len(<v>), <v>), reverse=True); list(<D>); list(<D>.keys())
        sorted(d, key=d.get); sorted(set(<W>)); apply(str, <L>); [<v>.name for <v> in Level]
        [<v>.strip() for <v> in <W>]; [str(<v>) for <v> in shapes]; unique(<W>); merge_sort(<W>)
        drain(<W>); flatten([<W>, <W>]); [<v> * <w> for <w>, <v> in enumerate(<W>[:3])]""",
    "D": """{<S>: <N>, <S>: <N>}; {<v>: len(<v>) + <N> for <v> in <W>}; <D>.copy(); dict(<D>)
        {<v>: <w> for <v>, <w> in <D>.items() if <w> > <X>}; <D> | <D>; dict(zip(<W>, <L>))
        dict(p=<N>, q=<N>); dict.fromkeys(<W>, <N>); dict(sorted(<D>.items())); same(<D>)
        tally(<W>); tally(<S>); {str(<v>): <w> for <v>, <w> in tally(<L>).items()}; dict(counts)
        {<v>.name: <w> for <v>, <w> in prices.items()}; dict([(<S>, <N>)])""",
    "E": """{<N>, <N>}; {*<L>, <N>}; set(<I>); {<v> % 4 for <v> in <I>}; <E> | <E>; <E> & <E>
        <E> - <E>; <E> ^ <E>; <E>.union(<L>); <E>.intersection(<L>); <E>.difference(<L>, <L>)
        <E>.copy(); set(<D>.values())""",
    "P": """(<N>, <N>); divmod(<N>, 7); swap(<N>, <N>); (swap(<S>, <N>)[0], <N>); same(<P>)
        biggest(<P>, <P>); (*<P>,); <P> if <C> else <P>""",
    "I": "<L>; <P>; range(<N> % 4); <D>.values(); reversed(<L>); (<v> + <X> for <v> in <L>)",
    "M": """<N>; <N> if <C> else None; <D>.get(<S>); find(<L>, <N>); same(<M>); <M> or <M>
        next((<v> for <v> in <L> if <v> % 2), None); max(<L>, default=None); <O>.last; <J>.due
        first(<L>, None)""",
    "O": """Shape(<N>); Square(<N>); Cube(<N>, depth=<N>); Ring(); <O>.grown(<N>); same(<O>)
        <O> if <C> else <O>; min(shapes); max(<O>, <O>); shapes[<N> % len(shapes)]
        min(shapes, key=lambda <v>: <v>.girth); first(shapes, <O>)""",
    "J": """Job(<N>, <S>); Job(name=<S>, size=<N>, steps=<L>); Job(*(<N>, <S>)); min(<J>, <J>)
        Job(<N>, due=<M>); sorted([<J>, <J>, <J>])[1]; same(<J>)""",
    "K": "Key(<N> % 3, <S>[:1]); first(list(index), <K>)",
    "Q": "Node(<N>, <Q>); (<Q> or Node(0)).rest; reverse(<Q>); <Q> if <C> else None",
    "U": """Colour(<N> % 3 + 1); Colour['GREEN']; Colour[<U>.name]; list(Colour)[<N> % 3]
        same(<U>); <U> if <C> else <U>; max(prices, key=prices.get)""",
    "R": "Level(<N> % 2 + 1); Level['HIGH']; max(<R>, <R>)",
    "G": """lambda <v>: <v> + <X>; lambda <v>, <w>=<N>: note(<v> - <w>); adder(<N>); counter()
        compose(<G>, <G>); <O>.area; <J>.slack; Shape.half; <G> if <C> else <G>; rules['one']
        same(<G>); fibonacci_of_rest; same""",
    "H": "lambda <v>: (<v> + <X>) % 4",
}

# The guards keep values small, and loops short.
STATEMENTS = """note(<N>); say(<S>); say(<S>); say(str(<L>)); say(str(<W>)); say(str(<D>))
    say(str(sorted(<E>))); say(format(<F> + 0, '.4f')); note(int(not <C>)); say(str(<M>)); pause()
    a = <N> % 50; b = <N> % 20 - 9; a, b = b, <N> % 9; a, b = <P>; b += <N> % 5; a &= <N>; b ^= 5
    s = <S>[:12]; t = <S>[-6:]; s, t = t, s; if len(s) < 9: s += <S>[:4]
    s, _, t = <S>.partition(' ')
    xs = <L>[:8]; ys = <L>[-5:]; ys = xs; a, *ys = [<N> % 9] + <L>[:4]; words = <W>[:6]
    if len(xs) < 9: xs.append(<N> % 99); if len(xs) < 9: xs.extend(<P>); if xs: b = xs.pop()
    if len(xs) < 9: xs[<M>:<M>] = <L>[:3]; xs[::2] = xs[::2][::-1]; del xs[<N>:<M>]; del ys[::2]
    if xs: del xs[<X> % len(xs)]; xs.sort(); xs.sort(key=<H>, reverse=not <C>); xs.reverse()
    words.sort(key=len); if len(words) < 7: words.insert(<N>, <S>[:5])
    if s in words: words.remove(s)
    d = dict(list(<D>.items())[:6]); d[<S>[:3]] = <N> % 99; d[s] = d.get(s, 0) + 1; d.update(<D>)
    if s in d: d[s] -= <X>; if t in d: del d[t]; note(d.pop(<S>, <N>)); d |= <D>; d.clear()
    note(d.setdefault(<S>, <N>)); if d: say(str(d.popitem())); note(d[<S>] if a == 7 else 0)
    counts[<S>[:1]] += <N> % 9; index[<K>].append(<N>); prices[<U>] += 1; group = <E>
    group.add(<N>); group.discard(<N>); group |= <E>; group -= <E>; group &= <E>; group ^= <E>
    group.update(<L>); if a in group: group.remove(a); pair = <P>; maybe = <M>; maybe = None
    if maybe is not None: maybe += 1; shape = <O>; shape.size = <N> % 9; <O>.size += 1
    shape.girth = <N> % 9; shape.rate = <N> % 5; Square.rate = <N> % 5; shape.tag(<S>[:3])
    if len(shapes) < 6: shapes.append(<O>); shapes.sort(); shapes[0] = <O>; shape.last = <M>
    if isinstance(shape, Square): note(shape.side); job = <J>; job.size = <N> % 30; job.due = <M>
    if len(job.steps) < 5: job.steps.append(<N>); node = <Q>; if node: node.value = <N>
    if node is not None: node = node.rest; colour = <U>; level = <R>; f = <G>; rules[<S>] = <G>
    rules['one'] = <G>; queue.append(<N>); queue.appendleft(<N>); if queue: note(queue.popleft())
    queue.rotate(<N>); queue.extend(<L>); queue.extendleft(<P>); heapq.heapify(xs)
    heapq.heappush(heap, (<N> % 3, next(serial), <O>)); if heap: say(str(heapq.heappop(heap)[2]))
    note(heapq.heappushpop(ys, <N>)); if len(xs) < 9: bisect.insort(xs, <N>)
    if <X> == 11 and <C>: raise ValueError(<S>); assert <X> != 12, <S>"""

JUMPS = "if <C>: break; if <C>: continue"

# Each ends where a block starts. That of a loop is marked with `@`.
COMPOUNDS = [
    ["if <C>:"],
    ["if <C>:", "elif <C>:", "else:"],
    ["for a in list(<I>)[:3]:@"],
    ["for s in <W>[:3]:@", "else:"],
    ["for t in <S>[:3]:@"],
    ["for s, b in list(<D>.items())[:3]:@"],
    ["for s in dict(<D>):@"],
    ["for a, (s, b) in enumerate(<D>.copy().items()):@"],
    ["for shape in shapes[:2]:@"],
    ["for colour in Colour:@"],
    ["for f in [<G>, <G>]:@"],
    ["for maybe in [<M>, <M>]:@"],
    ["while not ledger.is_spent() and <C>:@", "else:"],
    ["try:", "finally:"],
]

VARIABLES = "a b s t _ xs ys words d group pair maybe shape job node colour level f".split()

OPENING = """\
a, b = 3, -2
s, t, _ = 'ab a', 'B', ''
xs, ys = [1, 4, 2], [6, 0]
words = ['to', 'be', 'a']
d = {'a': 5, 'B': -1}
group = {2, 3}
pair = (2, 1)
maybe: Optional[int] = None
shape = Square(3)
shapes: List['Shape'] = [Shape(2), shape, Ring()]
job = Job(5, 'weld')
node = Node(4, Node(9))
colour, level = Colour.GREEN, Level.LOW
f: Callable[[int], int] = double
tick = counter()
rules = {'one': double, 'two': lambda x: x - 1}
counts = defaultdict(int)
index = defaultdict(list)
prices = {member: 10 * member.value for member in Colour}
queue = deque([1, 2], maxlen=4)
heap = [(1, -1, shape)]
serial = itertools.count(1)
"""

CLOSING = """\
say(f'{a} {b} {s} {t} {xs} {ys} {words} {d} {sorted(group)} {pair} {maybe}')
say(f'{shape} {[str(x) for x in shapes]} {job} {length(node)} {colour} {level.name} {f(1)}')
say(f'{dict(counts)} {list(index.items())} {list(prices.values())} {list(queue)} {len(heap)}')
"""
