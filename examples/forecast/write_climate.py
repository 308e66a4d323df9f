"""Runs on the PC: writes a made-up greenhouse's hourly log, as spring.csv and summer.csv."""

from datetime import datetime, timedelta

import numpy as np

random = np.random.default_rng(0)
for path, month, days, usual in (("spring.csv", 3, 40, 12), ("summer.csv", 7, 10, 27)):
    with open(path, "w") as file:
        print("time,humidity,temperature", file=file)
        weather = 0.0
        for hour in range(24 * days):
            weather = 0.98 * weather + random.normal(0, 0.3)
            sun = -np.cos((hour - 3) * 2 * np.pi / 24)
            humidity, temperature = random.normal([70 - 15 * sun, usual + 5 * sun], [2, 0.1])
            time = datetime(2025, month, 1) + timedelta(hours=hour)
            print(f"{time},{humidity:.0f},{temperature + weather:.1f}", file=file)
