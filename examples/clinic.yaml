# The clinic expects a tenth more patients. Would a sixth doctor make up for that?
name: Clinic staffing
model: clinic.sim
until: 600
replications: 200
leading_metrics: [stay.mean, reneged, doctor.wait.mean, doctor.utilization]

# The first is the textbook's clinic, and the others are compared with it.
scenarios:
  - {name: today, parameters: {doctors: 5, patients_per_hour: 10}}
  - {name: busier, parameters: {doctors: 5, patients_per_hour: 11}}
  - {name: busier + doctor, parameters: {doctors: 6, patients_per_hour: 11}}
