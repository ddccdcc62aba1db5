# How much of the slow tail goes away if the balancer looks at two or three servers, not one?
name: Load balancing
model: webservice.sim
until: 20000
warmup: auto
sweep:
  probes: [1, 2, 3]
precision: {metrics: [latency.pooled.p99], relative: 0.04}
