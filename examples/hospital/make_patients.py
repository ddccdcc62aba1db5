#!/usr/bin/env python3
"""Writes patients.csv: four weeks of made-up patients, as a hospital's records might give."""

import csv
import math
import random
from datetime import datetime, timedelta
from pathlib import Path

START = datetime(2027, 1, 4)  # A Monday.
DAYS = 28
COLUMNS = ["Patient", "Arrived", "Acuity", "Treatment", "Ward", "Operation", "Stay"]

EMERGENCIES_BY_WEEKDAY = [180, 165, 160, 158, 160, 150, 156]
SHARE_BY_HOUR = [5, 4, 3, 3, 2, 2, 3, 4, 8, 12, 14, 15]
SHARE_BY_HOUR += [14, 14, 13, 13, 13, 14, 14, 13, 12, 10, 8, 6]
BOOKINGS_A_WEEKDAY = 7
ACUITIES = {  # Its share of patients, mean minutes with a doctor, and the chance of admission.
    "Resuscitation": (2, 70, 0.9),
    "Emergent": (13, 45, 0.55),
    "Urgent": (40, 32, 0.27),
    "Standard": (45, 20, 0.04),
}
WARDS = {  # Its share of emergency admissions, mean days of stay, and the chance of an operation.
    "Ash": (28, 3.0, 0),
    "Birch": (14, 4.5, 0),
    "Cedar": (12, 4.0, 0),
    "Elm": (15, 8.5, 0),
    "Hazel": (13, 3.5, 0.5),
    "Larch": (7, 5.5, 0.7),
    "Willow": (11, 1.8, 0),
}

chance = random.Random(2027)


def duration(mean_minutes: float, sigma: float) -> str:
    minutes = math.ceil(chance.lognormvariate(math.log(mean_minutes) - sigma**2 / 2, sigma))
    return f"{minutes // 60}:{minutes % 60:02}"


def emergency(day: datetime) -> tuple[datetime, list[str]]:
    (hour,) = chance.choices(range(24), SHARE_BY_HOUR)
    (acuity,) = chance.choices(list(ACUITIES), [row[0] for row in ACUITIES.values()])
    _, treatment, admitted = ACUITIES[acuity]
    admission = ["", "", ""]
    if chance.random() < admitted:
        (ward,) = chance.choices(list(WARDS), [row[0] for row in WARDS.values()])
        _, stay, operated = WARDS[ward]
        operation = duration(110, 0.4) if chance.random() < operated else ""
        admission = [ward, operation, duration(stay * 1440, 0.7)]
    arrived = day + timedelta(hours=hour, minutes=chance.randrange(60))
    return arrived, [acuity, duration(treatment, 0.5), *admission]


def booking(day: datetime) -> tuple[datetime, list[str]]:
    admission = [chance.choice(["Hazel", "Larch"]), duration(130, 0.35), duration(2.5 * 1440, 0.5)]
    return day + timedelta(hours=7, minutes=chance.randrange(60)), ["Booked", "", *admission]


def main() -> None:
    patients = []
    for day in (START + timedelta(days=i) for i in range(DAYS)):
        patients += [emergency(day) for _ in range(EMERGENCIES_BY_WEEKDAY[day.weekday()])]
        patients += [booking(day) for _ in range(BOOKINGS_A_WEEKDAY if day.weekday() < 5 else 0)]
    with Path(__file__).with_name("patients.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for number, (arrived, cells) in enumerate(sorted(patients), 1):
            writer.writerow([f"{number:05}", f"{arrived:%d/%m/%Y %H:%M}", *cells])


if __name__ == "__main__":
    main()
