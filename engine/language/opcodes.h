// The instruction set. These lists generate the enum, the interpreter's dispatch, the stubs that
// machine code calls, and the disassembler.
//
// An entry is X(Name, "signature"). The signature has a letter for each field of an Instruction,
// in the order to, a, b, c, d, e; fields past its end are unused.
//
//   w  a register that the instruction writes, after it has read all its inputs
//   v  a value that it reads: a register or a static (see Operand)
//   g  a global that it writes
//   r  the first of a run of registers
//   i  an integer: a count, an option, or an index into one of the Program's tables
//   j  a jump, as a distance in instructions from this one
//   -  unused
//
// Operands have the types that the checker gave them. The VM checks the rest: None, ranges,
// domains and frozen lists.

#ifndef MANYRUN_ENGINE_LANGUAGE_OPCODES_H_
#define MANYRUN_ENGINE_LANGUAGE_OPCODES_H_

// clang-format off

// Arithmetic on numbers, as in Python.
#define MANYRUN_NUMBER_OPCODES(X)                                                                  \
  X(Add, "wvv")                                                                                    \
  X(Subtract, "wvv")                                                                               \
  X(Multiply, "wvv")                                                                               \
  X(Divide, "wvv")                                                                                 \
  X(FloorDivide, "wvv")                                                                            \
  X(Modulo, "wvv")                                                                                 \
  X(Power, "wvv")                                                                                  \
  X(Negate, "wv")                                                                                  \
  X(Min, "wvv")             /* NaN if either is */                                                 \
  X(Max, "wvv")                                                                                    \
  X(Abs, "wv")                                                                                     \
  X(Floor, "wv")                                                                                   \
  X(Ceil, "wv")                                                                                    \
  X(Truncate, "wv")                                                                                \
  X(Round, "wv")                                                                                   \
  X(RoundToDigits, "wvv")                                                                          \
  X(Sqrt, "wv")                                                                                    \
  X(Exp, "wv")                                                                                     \
  X(Log, "wv")                                                                                     \
  X(Sin, "wv")                                                                                     \
  X(Cos, "wv")

// Only Loop, ForRange and ForList may jump backwards: they count the work that a model does.
#define MANYRUN_CONTROL_OPCODES(X)                                                                 \
  X(Move, "wv")                                                                                    \
  X(CheckAssigned, "-vi")   /* fails if a is Unassigned; b names it, in texts */                   \
  X(CheckOrdered, "-vv")    /* makes an output undefined if either key is NaN */                   \
  X(Jump, "j")                                                                                     \
  X(JumpIfTrue, "jv")       /* of a number */                                                      \
  X(JumpUnlessTrue, "jv")                                                                          \
  X(JumpIfLess, "jvv")      /* of numbers; If and Unless are opposites even for NaN */             \
  X(JumpUnlessLess, "jvv")                                                                         \
  X(JumpIfAtMost, "jvv")                                                                           \
  X(JumpUnlessAtMost, "jvv")                                                                       \
  X(JumpIfEqual, "jvv")                                                                            \
  X(JumpUnlessEqual, "jvv")                                                                        \
  X(JumpIfSame, "jvv")      /* identity: handles, None, Unassigned */                              \
  X(JumpUnlessSame, "jvv")                                                                         \
  X(Loop, "j")                                                                                     \
  X(StartRange, "-rvvv")    /* sets up three registers at a for range(b, c, d) */                  \
  X(ForRange, "jrw")        /* if the range at a has a next number, puts it in b and jumps */      \
  X(StartList, "-rv")       /* sets up two registers at a to walk the list or tuple b */           \
  X(ForList, "jrw")         /* if the walk at a has a next item, puts it in b and jumps */         \
  X(Call, "wir")            /* function a, whose registers start at b with the arguments; */       \
                            /* register b - 1 is overwritten with the way back */                  \
  X(Return, "-v")           /* in a process's own function, ends the process */                    \
  X(EndFragment, "-v")      /* the result of a fragment (see Program) */                           \
  X(Fail, "-ir")            /* a model error: format a, with its values at b */                    \
  X(Print, "jir")           /* when tracing, runs the fragment that follows and prints format */   \
                            /* a with the values that it left at b; always jumps */

// Lists, tuples and records: all are cells of values.
#define MANYRUN_CELL_OPCODES(X)                                                                    \
  X(NewCell, "wrii")        /* of the b values at a; c is a Shape */                               \
  X(GetField, "wvi")        /* of a record or tuple */                                             \
  X(SetField, "-viv")                                                                              \
  X(GetItem, "wvv")         /* of a list or tuple; negative indices count from the end */          \
  X(SetItem, "-vvv")        /* a[b] = c */                                                         \
  X(Length, "wv")                                                                                  \
  X(CheckLength, "-vi")     /* fails unless the list a unpacks into b names */                     \
  X(Append, "-vv")                                                                                 \
  X(Extend, "-vv")          /* a += b, in place */                                                 \
  X(Insert, "-vvv")         /* a.insert(b, c) */                                                   \
  X(Pop, "wvv")             /* a.pop(b) */                                                         \
  X(Remove, "-vv")                                                                                 \
  X(Clear, "-v")                                                                                   \
  X(IndexOf, "wvv")         /* a.index(b) */                                                       \
  X(Contains, "wvv")        /* b in a */                                                           \
  X(Least, "wv")            /* of a list or tuple of numbers, as Min; Unassigned if it is empty */ \
  X(Greatest, "wv")                                                                                \
  X(Concatenate, "wvv")     /* a new cell of a's shape */                                          \
  X(Repeat, "wvv")          /* a new cell of a's shape: a * b; with b = 1, a copy */               \
  X(RepeatInPlace, "-vv")   /* a *= b */                                                           \
  X(Sort, "wvvv")           /* a new list: a in stable order of the keys b, falling if c */        \
  X(Equals, "wvv")          /* Python's == on values of any type: 1 or 0 */                        \
  X(Order, "wvv")           /* of tuples or lists: -1, 0 or 1; NaN if a NaN decides */

// Reading the state of the replication.
#define MANYRUN_QUERY_OPCODES(X)                                                                   \
  X(Now, "w")                                                                                      \
  X(Age, "w")                                                                                      \
  X(Me, "w")                                                                                       \
  X(Alive, "wv")                                                                                   \
  X(ResourceCapacity, "wv")                                                                        \
  X(ResourceBusy, "wv")                                                                            \
  X(ResourceFree, "wv")                                                                            \
  X(ResourceQueueLength, "wv")                                                                     \
  X(ResourceBusyTime, "wv")                                                                        \
  X(ContainerLevel, "wv")                                                                          \
  X(StoreSize, "wv")                                                                               \
  X(StoreItems, "wv")       /* a new list, in the order that the items would leave */              \
  X(SignalQueueLength, "wv")                                                                       \
  X(ScheduleValue, "wv")                                                                           \
  X(LevelValue, "wv")                                                                              \
  X(Metric, "wir")          /* the one named by format a, with its values at b */                  \
  X(Window, "w")

// Draws. a is the site; the arguments follow, in the order of the distribution's constructor.
#define MANYRUN_DRAW_OPCODES(X)                                                                    \
  X(Random, "wi")                                                                                  \
  X(Uniform, "wivv")            /* low, high */                                                    \
  X(RandInt, "wivv")            /* low, high */                                                    \
  X(Bernoulli, "wiv")           /* p */                                                            \
  X(Exponential, "wiv")         /* mean */                                                         \
  X(ExponentialByRate, "wiv")   /* rate */                                                         \
  X(Normal, "wivv")             /* mean, sd */                                                     \
  X(TruncatedNormal, "wivvvv")  /* mean, sd, low, high */                                          \
  X(Lognormal, "wivv")          /* mu, sigma */                                                    \
  X(LognormalByMoments, "wivv") /* mean, sd */                                                     \
  X(Triangular, "wivvv")        /* low, mode, high */                                              \
  X(Pert, "wivvv")              /* low, mode, high */                                              \
  X(Beta, "wivv")               /* a, b */                                                         \
  X(Gamma, "wivv")              /* shape, scale */                                                 \
  X(Erlang, "wivv")             /* k, mean */                                                      \
  X(Weibull, "wivv")            /* shape, scale */                                                 \
  X(Pareto, "wivv")             /* shape, scale */                                                 \
  X(Poisson, "wiv")             /* mean */                                                         \
  X(Binomial, "wivv")           /* n, p */                                                         \
  X(Geometric, "wiv")           /* p */

// Changes that never block.
#define MANYRUN_EFFECT_OPCODES(X)                                                                  \
  X(SetGlobal, "gv")                                                                               \
  X(Parameter, "jiw")       /* if parameter a has been given, puts it in b and jumps */            \
  X(DefaultParameter, "wiv")/* gives parameter a the value b; the result is b, frozen */           \
  X(Choice, "wivv")         /* site a, values b, weights c or None */                              \
  X(NewResource, "wivvi")   /* declaration a, capacity or Schedule b, overtime c, Preempt d */     \
  X(NewContainer, "wivv")   /* declaration a, capacity b, initial c */                             \
  X(NewStore, "wiv")        /* declaration a, capacity b */                                        \
  X(NewSignal, "wi")                                                                               \
  X(NewTally, "wiv")        /* declaration a, list of quantiles b or None */                       \
  X(NewCounter, "wi")                                                                              \
  X(NewLevel, "wiv")        /* declaration a, initial b */                                         \
  X(NewSchedule, "wvvv")    /* values a, step b, period c or None; if b is None, a holds pairs */  \
  X(NameObjects, "-vi")     /* names the new objects in a, nested lists too, after text b */       \
  X(Spawn, "-ir")           /* function a, with its arguments at b */                              \
  X(SpawnWithHandle, "wir")                                                                        \
  X(Arrivals, "-irvvi")     /* as Spawn; rate or Schedule c, until d, site e */                    \
  X(Interrupt, "-vv")       /* process a, cause b */                                               \
  X(Stop, "")                                                                                      \
  X(Reraise, "-r")          /* the exception at a (see Handler) */                                 \
  X(Release, "-vv")         /* resource a, amount b */                                             \
  X(LeaveWith, "-vv")       /* as Release, but allows for units lost to eviction */                \
  X(SetCapacity, "-vv")                                                                            \
  X(Down, "-v")                                                                                    \
  X(Up, "-v")                                                                                      \
  X(Fire, "-vv")                                                                                   \
  X(Observe, "-vv")                                                                                \
  X(CounterAdd, "-vv")                                                                             \
  X(LevelSet, "-vv")                                                                               \
  X(LevelAdd, "-vv")

// Calls that may block, and so raise. Their result may be written before they raise, so if that
// could be caught it goes to a temporary. A timeout of inf is no timeout.
#define MANYRUN_BLOCKING_OPCODES(X)                                                                \
  X(Delay, "-v")                                                                                   \
  X(Seize, "wvvvv")         /* resource a, timeout b, amount c, priority d */                      \
  X(Use, "wvvvvv")          /* as Seize; duration e */                                             \
  X(SeizeAny, "wvvvv")      /* list a, timeout b, list `after` c or None, priority d */            \
  X(ContainerPut, "-vvv")   /* container a, timeout b, amount c */                                 \
  X(ContainerGet, "-vvv")                                                                          \
  X(StorePut, "-vvvv")      /* store a, timeout b, item c, priority d */                           \
  X(StoreGet, "wvvjjr")     /* store a, timeout b; fragments for where c and key d, or 0 for */    \
                            /* none, which find the item in register e */                          \
  X(SignalWait, "wvv")      /* signal a, timeout b */                                              \
  X(Join, "-vv")            /* process a, timeout b */                                             \
  X(JoinAny, "wvv")         /* list a, timeout b */                                                \
  X(WaitUntil, "-jv")       /* fragment a, timeout b */

// What a fragment, and any function that it calls, is made of.
#define MANYRUN_FRAGMENT_OPCODES(X)                                                                \
  MANYRUN_NUMBER_OPCODES(X) MANYRUN_CONTROL_OPCODES(X) MANYRUN_CELL_OPCODES(X)                     \
  MANYRUN_QUERY_OPCODES(X)

// The VM puts these in place of calls that leave options alone. Operands keep their fields.
#define MANYRUN_QUICK_OPCODES(X)                                                                   \
  X(End, "")                /* a Return in a function that is never called */                      \
  X(ReleaseOne, "-v")                                                                              \
  X(LeaveWithOne, "-v")
#define MANYRUN_QUICK_BLOCKING_OPCODES(X)                                                          \
  X(DelayInSource, "-v")    /* in a loop that makes work for others */                             \
  X(DelayAndRelease, "-vv") /* before a release of one unit of b, which it may do and skip */      \
  X(SeizeOne, "wv")                                                                                \
  X(SeizeOneOrGiveUp, "wvv")                                                                       \
  X(SeizeOneRanked, "wvv-v")                                                                       \
  X(UseOneRanked, "wvv-vv")                                                                        \
  X(UseOne, "wv---v")                                                                              \
  X(UseOneOrGiveUp, "wvv--v")                                                                      \
  X(ContainerPutPlain, "-v-v")                                                                     \
  X(ContainerGetPlain, "-v-v")                                                                     \
  X(StorePutPlain, "-v-v")                                                                         \
  X(StoreGetPlain, "wv")

#define MANYRUN_OPCODES(X)                                                                         \
  MANYRUN_FRAGMENT_OPCODES(X) MANYRUN_DRAW_OPCODES(X) MANYRUN_EFFECT_OPCODES(X)                    \
  MANYRUN_BLOCKING_OPCODES(X) MANYRUN_QUICK_OPCODES(X) MANYRUN_QUICK_BLOCKING_OPCODES(X)

// clang-format on

#endif  // MANYRUN_ENGINE_LANGUAGE_OPCODES_H_
