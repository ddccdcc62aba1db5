# In the eight weeks around Easter, what would do most to get patients off trolleys: eight more
# beds, a second consultant on the weekend round, or a second cleaner out of hours?
name: Hospital beds
model: hospital.sim
warmup: 4w
until: 12w
parameters:
  ward_plans: {csv: hospital/wards.csv}
  roster: {csv: hospital/roster.csv}
  holidays: {csv: hospital/holidays.csv}
  records: {csv: hospital/patients.csv}
scenarios:
  - {name: today}
  - {name: more beds, parameters: {"ward_plans[Ash].beds": 54}}
  - {name: second consultant, parameters: {"roster[Weekend round].staff": 2}}
  - {name: second cleaner, parameters: {"roster[Cleaners otherwise].staff": 2}}
replications: 40
