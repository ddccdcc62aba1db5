# Too many lots are late. Should the fab buy another scanner, or only dispatch by critical ratio?
name: Wafer fab
model: fab.sim
until: 100d
warmup: 30d
replications: 8
parameters:
  tools: {csv: fab/tools.csv}
  steps: {csv: fab/steps.csv}
  products: {csv: fab/products.csv}
  orders: {csv: fab/orders.csv}
  wip: {csv: fab/wip.csv}
  setups: {csv: fab/setups.csv}
  min_runs: {csv: fab/min_runs.csv}
  moves: {csv: fab/moves.csv}
  breakdowns: {csv: fab/breakdowns.csv}
  maintenance: {csv: fab/maintenance.csv}
  outages: {csv: fab/outages.csv}
scenarios:
  - name: today
  - {name: another scanner, parameters: {"tools[Litho_DUV].count": 11}}
  - {name: critical ratio, parameters: {rule: CR}}
