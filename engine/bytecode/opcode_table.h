// The instruction set: one row for each opcode, which holds all the facts about it. The rows
// generate the enum, the interpreter's dispatch and the stubs that machine code calls. The
// compiler's passes, the verifiers and the deadlock finder read the facts, through opcode.h.
//
// A row is X(Name, "signature", traits, reads), and no column may be left out. opcode.h describes
// the last two. The signature has a letter for each field of an Instruction, in the order to, a, b,
// c, d, e. Fields past its end are unused.
//
//   Results   w  a register, written after all inputs are read       g  a global
//             s  the registers of a new iterator (see ResultWidth)
//   Values    n  a number       x  a number that is usually whole    v  a value of any type
//             c  a cell         o  a simulation object or process                    t  an iterator
//             r  the first of a run of consecutive registers
//   Indices   F  a function     S  a draw site      P  a parameter   D  an object's declaration
//             T  a text         M  a message (Format), whose values are the run
//   Others    i  an integer     j  a jump, as a distance in instructions        -  unused
//
// A value is in a register or a static (see Operand), and has the type that the checker gave it.
// The VM checks the rest: None, ranges, domains and frozen lists.

#ifndef MANYRUN_ENGINE_BYTECODE_OPCODE_TABLE_H_
#define MANYRUN_ENGINE_BYTECODE_OPCODE_TABLE_H_

// clang-format off

// Arithmetic on numbers, as in Python.
#define MANYRUN_NUMBER_OPCODES(X)                                                                  \
  X(Add, "wnn", kKeepsWhole, kNothing)                                                             \
  X(Subtract, "wnn", kKeepsWhole, kNothing)                                                        \
  X(Multiply, "wnn", kKeepsWhole, kNothing)                                                        \
  X(Divide, "wnn", kFails, kNothing)                                                               \
  X(FloorDivide, "wxx", kFails | kGivesWhole, kNothing)                                            \
  X(Modulo, "wxx", kFails | kKeepsWhole, kNothing)                                                 \
  X(Power, "wnn", kFails, kNothing)                                                                \
  X(Negate, "wn", kKeepsWhole, kNothing)                                                           \
  X(Min, "wnn", kKeepsWhole, kNothing)            /* NaN if either is NaN */                       \
  X(Max, "wnn", kKeepsWhole, kNothing)                                                             \
  X(Abs, "wn", kKeepsWhole, kNothing)                                                              \
  X(Floor, "wn", kFails | kGivesWhole, kNothing)                                                   \
  X(Ceil, "wn", kFails | kGivesWhole, kNothing)                                                    \
  X(Truncate, "wn", kFails | kGivesWhole, kNothing)                                                \
  X(Round, "wn", kFails | kGivesWhole, kNothing)                                                   \
  X(RoundToDigits, "wnn", kFails, kNothing)                                                        \
  X(Sqrt, "wn", kFails, kNothing)                                                                  \
  X(Exp, "wn", kFails, kNothing)                                                                   \
  X(Log, "wn", kFails, kNothing)                                                                   \
  X(Sin, "wn", kFails, kNothing)                                                                   \
  X(Cos, "wn", kFails, kNothing)

// Moves, checks, jumps and calls. Only Loop may jump backwards.
#define MANYRUN_CONTROL_OPCODES(X)                                                                 \
  X(Move, "wv", kPure, kNothing)                                                                   \
  X(CheckAssigned, "-vT", kFails, kNothing)       /* fails if a is Unassigned; b is its name */    \
  /* CheckAttribute: fails if a is Unassigned; b is the whole message */                           \
  X(CheckAttribute, "-vT", kFails, kNothing)                                                       \
  X(CheckNotNone, "-v", kFails, kNothing)         /* fails if a is None */                         \
  X(ShapeOf, "wv", kFails | kGivesWhole, kNothing) /* of the cell a; fails if it is None */        \
  /* CheckOrdered: makes an output undefined if either key is NaN */                               \
  X(CheckOrdered, "-nn", kFails, kNothing)                                                         \
  X(Jump, "j", kNeverContinues, kNothing)                                                          \
  /* JumpIfTrue: each JumpIf is followed by its exact opposite, even for NaN */                    \
  X(JumpIfTrue, "jn", kPure, kNothing)                                                             \
  X(JumpUnlessTrue, "jn", kPure, kNothing)                                                         \
  X(JumpIfLess, "jnn", kPure, kNothing)                                                            \
  X(JumpUnlessLess, "jnn", kPure, kNothing)                                                        \
  X(JumpIfAtMost, "jnn", kPure, kNothing)                                                          \
  X(JumpUnlessAtMost, "jnn", kPure, kNothing)                                                      \
  X(JumpIfEqual, "jnn", kPure, kNothing)                                                           \
  X(JumpUnlessEqual, "jnn", kPure, kNothing)                                                       \
  X(JumpIfSame, "jvv", kPure, kNothing)           /* tests identity */                             \
  X(JumpUnlessSame, "jvv", kPure, kNothing)                                                        \
  X(Loop, "ji", kNeverContinues, kNothing)        /* counts a steps of work */                     \
  X(StartRange, "sxxx", kFails, kNothing)         /* an iterator over range(a, b, c) */            \
  /* ForRange: jumps if a has run out, or else gives its next number; c is its step, or 0 */       \
  X(ForRange, "jtwi", kActs | kGivesWhole, kNothing)                                               \
  X(StartList, "sc", kPure, kItemsOfA)            /* an iterator over a list or tuple */           \
  /* ForList: jumps if a has run out, or else gives its next item */                               \
  X(ForList, "jtw", kActs, kNothing)                                                               \
  /* Call: the callee's frame starts at b; b - 1 gets the return address */                        \
  X(Call, "wFr", kActs | kRaises, kNothing)                                                        \
  /* Return: in a process's own function, ends the process */                                      \
  X(Return, "-v", kNeverContinues, kNothing)                                                       \
  /* CallInCycle: a recursive call, which adds c to the depth. See Function::is_recursive */       \
  X(CallInCycle, "wFri", kActs | kRaises, kNothing)                                                \
  X(ReturnInCycle, "-v", kNeverContinues, kNothing) /* from a recursive function */                \
  X(EndCallback, "-v", kNeverContinues, kNothing) /* returns a to the VM */                        \
  X(Fail, "-Mr", kFails | kNeverContinues, kNothing) /* a model error */                           \
  /* RunPrint: if there is a trace, evaluates the callback a, which ends with a Print */           \
  X(RunPrint, "-Fr", kActs | kRunsCallback, kNothing)                                              \
  X(Print, "-Mr", kActs, kNothing)                                                                 \
  /* WatchGlobal: tells the condition that is being evaluated, if any, what it has read */         \
  X(WatchGlobal, "g", kActs, kNothing)                                                             \
  /* Watch: the same for what the opcode c reads of a and b; d is 1 + its input's slot, or 0 */    \
  X(Watch, "-vvii", kActs, kNothing)                                                               \
  X(Note, "-vi", kActs, kNothing)                 /* puts a in slot b. See ConditionInputs */

// Lists, tuples and records, which are all cells of values on the heap.
#define MANYRUN_CELL_OPCODES(X)                                                                    \
  X(NewCell, "wrii", kPure, kNothing)             /* of the b values at a; c is a Shape */         \
  X(GetField, "wci", kFails, kField)              /* of a record or tuple */                       \
  X(SetField, "-civ", kSetsVariable, kNothing)                                                     \
  /* GetItem: of a list or tuple; a negative index counts from the end */                          \
  X(GetItem, "wcx", kFails, kItem)                                                                 \
  X(SetItem, "-cxv", kChangesList, kNothing)      /* a[b] = c */                                   \
  X(Length, "wc", kGivesWhole, kLength)                                                            \
  /* CheckLength: fails unless the list a unpacks into b names */                                  \
  X(CheckLength, "-ci", kFails, kLength)                                                           \
  X(Append, "-cv", kChangesList, kNothing)                                                         \
  X(Extend, "-cc", kChangesList, kItemsOfB)       /* a += b, in place */                           \
  X(Insert, "-cnv", kChangesList, kNothing)       /* a.insert(b, c) */                             \
  X(Pop, "wcn", kChangesList, kNothing)           /* a.pop(b) */                                   \
  X(Remove, "-cv", kChangesList | kCallsMethods, kContents)                                        \
  X(Clear, "-c", kChangesList, kNothing)                                                           \
  X(IndexOf, "wcv", kCallsMethods | kGivesWhole, kContents) /* a.index(b) */                       \
  X(Contains, "wcv", kCallsMethods | kGivesWhole, kContents) /* b in a */                          \
  X(Concatenate, "wcc", kFails, kContents)        /* a new cell of a's shape */                    \
  X(Repeat, "wcn", kFails, kItemsOfA)             /* a new cell of a's shape, a * b */             \
  X(RepeatInPlace, "-cn", kChangesList, kNothing) /* a *= b */                                     \
  /* Sort: a new list: a in stable order of the keys b, descending if c */                         \
  X(Sort, "wccn", kCallsMethods, kContents)                                                        \
  X(Equals, "wvv", kCallsMethods | kGivesWhole, kContents) /* ==, on values of any type */         \
  /* Order: of values of any type: -1, 0 or 1, or NaN if a NaN decides */                          \
  X(Order, "wvv", kCallsMethods, kContents)

// The rest of Python's `math`, and bitwise operators.
#define MANYRUN_MATH_OPCODES(X)                                                                    \
  X(Tan, "wn", kFails, kNothing)                                                                   \
  X(Asin, "wn", kFails, kNothing)                                                                  \
  X(Acos, "wn", kFails, kNothing)                                                                  \
  X(Atan, "wn", kPure, kNothing)                                                                   \
  X(Sinh, "wn", kFails, kNothing)                                                                  \
  X(Cosh, "wn", kFails, kNothing)                                                                  \
  X(Tanh, "wn", kPure, kNothing)                                                                   \
  X(Log10, "wn", kFails, kNothing)                                                                 \
  X(Log2, "wn", kFails, kNothing)                                                                  \
  X(Log1p, "wn", kFails, kNothing)                                                                 \
  X(Expm1, "wn", kFails, kNothing)                                                                 \
  X(Erf, "wn", kPure, kNothing)                                                                    \
  X(GammaFunction, "wn", kFails, kNothing)                                                         \
  X(LogGamma, "wn", kFails, kNothing)                                                              \
  X(Atan2, "wnn", kPure, kNothing)                /* y a, x b */                                   \
  X(Hypot, "wnn", kPure, kNothing)                                                                 \
  X(BitAnd, "wnn", kFails | kGivesWhole, kNothing) /* these three need whole numbers */            \
  X(BitOr, "wnn", kFails | kGivesWhole, kNothing)                                                  \
  X(BitXor, "wnn", kFails | kGivesWhole, kNothing)

// Slices and deques. Each bound of a slice is a number or None.
#define MANYRUN_SEQUENCE_OPCODES(X)                                                                \
  X(Slice, "wvvvv", kFails, kItemsOfA)            /* a[b:c:d], of a string, list or tuple */       \
  X(SetSlice, "-cvvvc", kChangesList, kContents)  /* a[b:c:d] = e */                               \
  X(DeleteSlice, "-cvvv", kChangesList, kNothing) /* del a[b:c:d] */                               \
  X(Reverse, "-c", kChangesList, kNothing)        /* in place */                                   \
  X(ToTuple, "wc", kFails, kItemsOfA)             /* of the items of a list or tuple */            \
  X(RangeView, "wnnn", kFails, kNothing)          /* range(a, b, c), as a list only to read */     \
  X(NewDeque, "wv", kFails, kNothing)             /* an empty list whose maxlen is a, or None */   \
  X(PushFront, "-cv", kChangesList, kNothing)     /* a.appendleft(b) */

// Strings. They are interned, so JumpIfSame tests whether two are equal. An operand that is a string
// is never None unless its row says so. Lengths and positions count code points.
#define MANYRUN_STRING_OPCODES(X)                                                                  \
  X(Format, "wMr", kCallsMethods, kContents)      /* an f-string */                                \
  X(FormatWith, "wvv", kCallsMethods, kContents)  /* format(a, b) */                               \
  X(StringLength, "wv", kGivesWhole, kNothing)                                                     \
  X(StringItem, "wvx", kFails, kNothing)          /* a[b] */                                       \
  X(Characters, "wv", kFails, kNothing)           /* a new list */                                 \
  X(StringConcatenate, "wvv", kFails, kNothing)   /* a + b */                                      \
  X(StringRepeat, "wvn", kFails, kNothing)        /* a * b */                                      \
  X(StringContains, "wvv", kGivesWhole, kNothing) /* b in a */                                     \
  X(ParseFloat, "wv", kFails, kNothing)           /* float(a) */                                   \
  X(ParseInt, "wv", kFails | kGivesWhole, kNothing) /* int(a) */                                   \
  X(Split, "wvvn", kFails, kNothing)              /* separator b or None, maxsplit c or -1 */      \
  X(JoinStrings, "wvc", kFails, kItemsOfB)        /* a.join(b) */                                  \
  X(Strip, "wvv", kPure, kNothing)                /* the characters b, or whitespace if None */    \
  X(StripLeft, "wvv", kPure, kNothing)                                                             \
  X(StripRight, "wvv", kPure, kNothing)                                                            \
  X(Lower, "wv", kFails, kNothing)                                                                 \
  X(Upper, "wv", kFails, kNothing)                                                                 \
  X(StartsWith, "wvv", kFails | kGivesWhole, kNothing) /* b is a string, or a tuple of them */     \
  X(EndsWith, "wvv", kFails | kGivesWhole, kNothing)                                               \
  X(Replace, "wvvvn", kFails, kNothing)           /* a.replace(b, c, d); d is -1 for all */        \
  X(Find, "wvvn", kFails | kGivesWhole, kNothing) /* a.find(b, c) */                               \
  X(Ord, "wv", kFails | kGivesWhole, kNothing)                                                     \
  X(Chr, "wn", kFails, kNothing)                                                                   \
  X(IsDigit, "wv", kGivesWhole, kNothing)         /* a.isdigit() */                                \
  X(IsAlpha, "wv", kGivesWhole, kNothing)                                                          \
  X(IsSpace, "wv", kGivesWhole, kNothing)

// Dicts, and sets, which are dicts whose values are None. Both keep the order of insertion. The dict
// or set is a, and is never None. A key is b, and fails if it cannot be hashed.
#define MANYRUN_DICT_OPCODES(X)                                                                    \
  /* NewDict: a is a Shape; b indexes Program::int_enums to name its keys, or is -1 */             \
  X(NewDict, "wii", kPure, kNothing)                                                               \
  X(DictGet, "wcv", kFails, kKey)                 /* fails if the key b is missing */              \
  X(DictGetOr, "wcvv", kFails, kKey)              /* gives c if it is */                           \
  X(DictContains, "wcv", kFails | kGivesWhole, kKey)                                               \
  X(DictSet, "-cvv", kChangesList, kNothing)      /* a[b] = c */                                   \
  X(SetAdd, "-cv", kChangesList, kNothing)                                                         \
  X(DictPop, "wcv", kChangesList, kNothing)       /* gives the value; fails if b is missing */     \
  X(DictClear, "-c", kChangesList, kNothing)                                                       \
  X(DictLength, "wc", kGivesWhole, kLength)                                                        \
  X(DictCopy, "wc", kFails, kItemsOfA)                                                             \
  X(DictLastKey, "wc", kFails, kLength)           /* the newest; fails if there is none */         \
  X(StartDict, "sc", kPure, kItemsOfA)            /* an iterator over its keys */                  \
  /* ForDict: jumps if a has run out, or else gives its next key; fails if the keys changed */     \
  X(ForDict, "jtw", kActs, kNothing)                                                               \
  X(DictValue, "wt", kActs, kNothing)             /* for the key that the iterator a last gave */  \
  X(SetDictFactory, "-cv", kActs, kNothing)       /* makes the new dict a a defaultdict */         \
  X(DictFactory, "wc", kPure, kLength)            /* a defaultdict's function, or None */

// Reading the state of the replication.
#define MANYRUN_QUERY_OPCODES(X)                                                                   \
  X(Now, "w", kPure, kNothing)                                                                     \
  X(Age, "w", kPure, kNothing)                                                                     \
  X(Me, "w", kActs, kNothing)                     /* gives the process a handle, if it has none */ \
  X(Alive, "wo", kFails, kProcess)                                                                 \
  X(ResourceCapacity, "wo", kFails, kObject)                                                       \
  X(ResourceBusy, "wo", kFails, kObject)                                                           \
  X(ResourceFree, "wo", kFails, kObject)                                                           \
  X(ResourceQueueLength, "wo", kFails | kGivesWhole, kObject)                                      \
  X(ResourceBusyTime, "wo", kFails, kObject)                                                       \
  X(ContainerLevel, "wo", kFails, kObject)                                                         \
  X(StoreSize, "wo", kFails | kGivesWhole, kObject)                                                \
  /* StoreItems: a new list, in the order that the items would leave */                            \
  X(StoreItems, "wo", kFails, kObject)                                                             \
  X(SignalQueueLength, "wo", kFails | kGivesWhole, kObject)                                        \
  X(StockCapacity, "wo", kFails, kObject)         /* of a store or container */                    \
  X(StockQueueLength, "wo", kFails | kGivesWhole, kObject)                                         \
  X(ResourceWaiting, "wo", kFails, kObject)       /* these two give new lists of processes */      \
  X(ResourceHolders, "wo", kFails, kObject)                                                        \
  X(EventTriggered, "wo", kFails | kGivesWhole, kObject)                                           \
  X(EventValue, "wo", kFails, kObject)                                                             \
  X(ProcessResult, "wo", kFails, kProcess)        /* what its function returned */                 \
  X(ScheduleValue, "wo", kFails, kObject)                                                          \
  X(LevelValue, "wo", kFails, kObject)                                                             \
  X(CounterValue, "wo", kFails, kObject)                                                           \
  X(TallyCount, "wo", kFails | kGivesWhole, kObject)                                               \
  X(TallyMean, "wo", kFails, kObject)                                                              \
  X(StateValue, "wo", kFails, kObject)                                                             \
  X(ProcessId, "wo", kFails | kGivesWhole, kProcess)                                               \
  X(Replication, "w", kActs | kGivesWhole, kNothing) /* notes that chance has played a part */     \
  X(Metric, "wMr", kCallsMethods, kNothing)       /* the metric whose name is the message */       \
  X(Window, "w", kPure, kNothing)

// Random draws. The arguments are in the order of the distribution's constructor.
#define MANYRUN_DRAW_OPCODES(X)                                                                    \
  X(Random, "wS", kActs, kNothing)                                                                 \
  X(Uniform, "wSnn", kActs, kNothing)             /* low, high */                                  \
  X(RandInt, "wSnn", kActs | kGivesWhole, kNothing) /* low, high */                                \
  X(Bernoulli, "wSn", kActs | kGivesWhole, kNothing) /* p */                                       \
  X(Exponential, "wSn", kActs, kNothing)          /* mean */                                       \
  X(ExponentialByRate, "wSn", kActs, kNothing)    /* rate */                                       \
  X(Normal, "wSnn", kActs, kNothing)              /* mean, sd */                                   \
  X(TruncatedNormal, "wSnnnn", kActs, kNothing)   /* mean, sd, low, high */                        \
  X(Lognormal, "wSnn", kActs, kNothing)           /* mu, sigma */                                  \
  X(LognormalByMoments, "wSnn", kActs, kNothing)  /* mean, sd */                                   \
  X(Triangular, "wSnnn", kActs, kNothing)         /* low, mode, high */                            \
  X(Pert, "wSnnn", kActs, kNothing)               /* low, mode, high */                            \
  X(Beta, "wSnn", kActs, kNothing)                /* a, b */                                       \
  X(Gamma, "wSnn", kActs, kNothing)               /* shape, scale */                               \
  X(Erlang, "wSnn", kActs, kNothing)              /* k, mean */                                    \
  X(Weibull, "wSnn", kActs, kNothing)             /* shape, scale */                               \
  X(Pareto, "wSnn", kActs, kNothing)              /* shape, scale */                               \
  X(LogLogistic, "wSnn", kActs, kNothing)         /* shape, scale */                               \
  X(Poisson, "wSn", kActs | kGivesWhole, kNothing) /* mean */                                      \
  X(Binomial, "wSnn", kActs | kGivesWhole, kNothing) /* n, p */                                    \
  X(Geometric, "wSn", kActs | kGivesWhole, kNothing) /* p */

// Actions that never block.
#define MANYRUN_EFFECT_OPCODES(X)                                                                  \
  X(SetGlobal, "gv", kSetsVariable, kNothing)                                                      \
  /* Parameter: if the parameter has been given, puts it in b and jumps */                         \
  X(Parameter, "jPw", kPure, kNothing)                                                             \
  /* DefaultParameter: settles it, from the default b and the tuple c of its fields' defaults */   \
  X(DefaultParameter, "wPvv", kActs, kNothing)                                                     \
  X(CheckParameter, "-Pvvvv", kActs, kNothing)    /* choices, low, high and step, or None */       \
  X(Choice, "wScv", kActs, kNothing)              /* values b, weights c or None */                \
  X(Empirical, "wSc", kActs, kNothing)            /* values b */                                   \
  /* NewResource: capacity or Schedule b, overtime c, Preempt d */                                 \
  X(NewResource, "wDvni", kActs, kNothing)                                                         \
  X(NewContainer, "wDnn", kActs, kNothing)        /* capacity b, initial c */                      \
  X(NewStore, "wDn", kActs, kNothing)             /* capacity b */                                 \
  X(NewSignal, "wD", kActs, kNothing)                                                              \
  X(NewEvent, "wD", kActs, kNothing)                                                               \
  X(SetCutoff, "-oi", kActs, kNothing)            /* of the new resource a; b is a Preempt */      \
  X(NewTally, "wDv", kActs, kNothing)             /* list of quantiles b or None */                \
  X(NewLog, "wD", kActs, kNothing)                                                                 \
  X(NewCounter, "wD", kActs, kNothing)                                                             \
  X(NewLevel, "wDn", kActs, kNothing)             /* initial b */                                  \
  X(NewState, "wDci", kActs, kNothing)            /* states b, which c names as for NewDict */     \
  /* NewWeeklySchedule: spans a with values b, otherwise c, holidays d */                          \
  X(NewWeeklySchedule, "wccnc", kActs, kNothing)                                                   \
  /* NewSchedule: values a, step b, period c or None; pairs in a if b is None */                   \
  X(NewSchedule, "wcvv", kActs, kNothing)                                                          \
  /* NameObjects: names the new objects in a, nested lists too */                                  \
  X(NameObjects, "-vT", kActs, kNothing)                                                           \
  X(SetName, "-ov", kActs, kNothing)              /* of the new object a; b may be None */         \
  /* SelectStream: by the key b; nothing may block or draw between it and the site's draw */       \
  X(SelectStream, "-Sv", kActs, kNothing)                                                          \
  X(Spawn, "-Fr", kStartsProcesses, kNothing)                                                      \
  X(SpawnWithHandle, "wFr", kStartsProcesses, kNothing)                                            \
  X(Arrivals, "-FrvnS", kStartsProcesses, kNothing) /* rate or Schedule c, until d */              \
  X(Interrupt, "-on", kWakes, kNothing)           /* process a, cause b */                         \
  X(Stop, "", kActs, kNothing)                                                                     \
  X(Reraise, "-r", kRaises | kNeverContinues, kNothing) /* the exception at a (see Handler) */     \
  X(Release, "-on", kActs, kNothing)              /* resource a, amount b */                       \
  /* LeaveWith: as Release, but allows for units lost to eviction */                               \
  X(LeaveWith, "-on", kActs, kNothing)                                                             \
  /* LatestRequest: a number for the request that the process has just been granted */             \
  X(LatestRequest, "w", kActs, kNothing)                                                           \
  /* LeaveWithRest: as LeaveWith, but only of the request c and those after it */                  \
  X(LeaveWithRest, "-onn", kActs, kNothing)                                                        \
  /* LeaveWithAll: the same, for resources a and amounts b or None; then serves them */            \
  X(LeaveWithAll, "-cvn", kActs, kNothing)                                                         \
  X(HandOver, "-oon", kWakes, kNothing)           /* resource a, process b, amount c */            \
  X(SetPriority, "-on", kWakes, kNothing)         /* of the request of the process a */            \
  X(Succeed, "-ov", kWakes, kNothing)                                                              \
  /* BeginUnless: for the blocking call that follows: event a or None; gives its timeout b */      \
  X(BeginUnless, "wvn", kActs, kNothing)                                                           \
  X(EndUnless, "", kActs, kNothing)                                                                \
  /* SetBatchSize: for the StoreGetBatch that follows: at most a, at least b or None */            \
  X(SetBatchSize, "-nv", kActs, kNothing)                                                          \
  X(SetCapacity, "-on", kWakes, kNothing)                                                          \
  X(Down, "-o", kWakes, kNothing)                                                                  \
  X(Up, "-o", kWakes, kNothing)                                                                    \
  X(Fire, "-on", kWakes, kNothing)                                                                 \
  /* LogCell: if rows are being logged, puts b in column a of the LogRow that follows */           \
  X(LogCell, "-iv", kActs, kNothing)                                                               \
  X(LogRow, "-o", kActs, kNothing)                                                                 \
  X(Observe, "-on", kActs, kNothing)                                                               \
  X(CounterAdd, "-on", kActs, kNothing)                                                            \
  /* CounterChanged: wakes conditions. It follows each CounterAdd if the model reads counters */   \
  X(CounterChanged, "-o", kSetsVariable, kNothing)                                                 \
  X(TallyChanged, "-o", kSetsVariable, kNothing)  /* likewise, after each Observe */               \
  X(StateSet, "-ov", kSetsVariable, kNothing)                                                      \
  X(LevelSet, "-on", kSetsVariable, kNothing)                                                      \
  X(LevelAdd, "-on", kSetsVariable, kNothing)

// Calls that may block, and so may raise. Their result may be written before they raise. A timeout
// of inf is no timeout.
#define MANYRUN_BLOCKING_OPCODES(X)                                                                \
  X(Delay, "-n", kAlwaysBlocks, kNothing)                                                          \
  /* Seize: resource a, timeout b, amount c, priority d */                                         \
  X(Seize, "wonnn", kRequests, kNothing)                                                           \
  X(Use, "wonnnn", kRequests | kAlwaysBlocks, kNothing) /* as Seize; duration e */                 \
  /* SeizeAny: resources a, timeout b, `after` c or None, priority d */                            \
  X(SeizeAny, "wcnvn", kRequests, kNothing)                                                        \
  /* SeizeAll: resources a, timeout b, amounts c or None, priority d */                            \
  X(SeizeAll, "wcnvn", kRequests, kNothing)                                                        \
  /* ContainerPut: container a, timeout b, amount c, priority d */                                 \
  X(ContainerPut, "-onnn", kPuts, kNothing)                                                        \
  X(ContainerGet, "-onnn", kGets, kNothing)                                                        \
  X(StorePut, "-onvn", kPuts, kNothing)           /* store a, timeout b, item c, priority d */     \
  /* StoreGet: store a, timeout b, callbacks `where` c and `key` d, whose item comes first */      \
  X(StoreGet, "wonFFr", kGets | kRunsCallback, kNothing)                                           \
  X(StoreGetBatch, "wonF-r", kGets | kRunsCallback, kNothing) /* as StoreGet */                    \
  X(GetAny, "wcn", kGets, kNothing)               /* stores a, timeout b */                        \
  X(EventWait, "won", kMayBlock, kNothing)        /* event a, timeout b */                         \
  X(SignalWait, "won", kMayBlock, kNothing)       /* signal a, timeout b */                        \
  X(Join, "-on", kJoins, kNothing)                /* process a, timeout b */                       \
  X(JoinAny, "wcn", kJoins, kNothing)             /* processes a, timeout b */                     \
  X(WaitUntil, "-Fnr", kMayBlock | kRunsCallback, kNothing) /* condition a, timeout b */

// Specialised forms of the calls above, for when their options are left alone. Each operand keeps
// its field.
#define MANYRUN_QUICK_OPCODES(X)                                                                   \
  /* End: a Return in a function that is never called */                                           \
  X(End, "", kNeverContinues, kNothing)                                                            \
  X(ReleaseOne, "-o", kActs, kNothing)                                                             \
  X(LeaveWithOne, "-o", kActs, kNothing)                                                           \
  X(DelayInSource, "-n", kAlwaysBlocks, kNothing) /* in a loop that makes work for others */       \
  X(DelayAndRelease, "-no", kAlwaysBlocks, kNothing) /* also does the release of b that follows */ \
  X(SeizeOne, "wo", kRequests, kNothing)                                                           \
  X(SeizeOneOrGiveUp, "won", kRequests, kNothing)                                                  \
  X(SeizeOneRanked, "won-n", kRequests, kNothing)                                                  \
  X(UseOneRanked, "won-nn", kRequests | kAlwaysBlocks, kNothing)                                   \
  X(UseOne, "wo---n", kRequests | kAlwaysBlocks, kNothing)                                         \
  X(UseOneOrGiveUp, "won--n", kRequests | kAlwaysBlocks, kNothing)                                 \
  X(ContainerPutPlain, "-o-n", kPuts, kNothing)                                                    \
  X(ContainerGetPlain, "-o-n", kGets, kNothing)                                                    \
  X(StorePutPlain, "-o-v", kPuts, kNothing)                                                        \
  X(StoreGetPlain, "wo", kGets, kNothing)

#define MANYRUN_OPCODES(X)                                                                         \
  MANYRUN_NUMBER_OPCODES(X) MANYRUN_CONTROL_OPCODES(X) MANYRUN_CELL_OPCODES(X)                     \
  MANYRUN_MATH_OPCODES(X) MANYRUN_SEQUENCE_OPCODES(X) MANYRUN_STRING_OPCODES(X)                    \
  MANYRUN_DICT_OPCODES(X)                                                                          \
  MANYRUN_QUERY_OPCODES(X) MANYRUN_DRAW_OPCODES(X) MANYRUN_EFFECT_OPCODES(X)                       \
  MANYRUN_BLOCKING_OPCODES(X) MANYRUN_QUICK_OPCODES(X)

// clang-format on

#endif  // MANYRUN_ENGINE_BYTECODE_OPCODE_TABLE_H_
