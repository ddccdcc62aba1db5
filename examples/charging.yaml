# The station has six chargers. How many more would pay for themselves?
name: Charging station
model: charging.sim
until: 510
warmup: 10
sweep:
  chargers: {from: 6, to: 10}
replications: 200
leading_metrics: [profit, share_lost]
