// The model and the spec that a new user starts from.

#ifndef MANYRUN_CLIENT_SPEC_STARTER_H_
#define MANYRUN_CLIENT_SPEC_STARTER_H_

namespace manyrun::client {

inline constexpr char kStarterModel[] =
    R"(# Customers queue for a desk, and leave if they wait too long. Times are in minutes.

clerks = param(2)  # A spec, --set or --sweep can change a param.
customers_per_hour = param(20)

desk = Resource(clerks)  # Its waits, queue and utilisation are measured for you.
visit = Tally()
gave_up = Counter()

def customer():
    try:
        desk.use(triangular(2, 4, 9), timeout=15)
    except Timeout:
        gave_up.add()
        return
    visit.observe(age())

arrivals(customer, rate=customers_per_hour / 60)
)";

// A format for fmt, which takes the model's path.
inline constexpr char kStarterSpec[] = R"(name: How many clerks?
model: {}
until: 480  # A day of eight hours.

sweep:
  clerks: [2, 3, 4]  # The others are compared with the first.

# The number of replications is chosen for you. To run until a mean is known to 1% instead:
# precision: {{metrics: [visit.mean], relative: 0.01}}
)";

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_STARTER_H_
