"""Put the PHM Society's 2015 plant fault logs into the `own_logs` layout.

python scripts/phm2015_to_logs.py PHM_FOLDER OUT_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd

source, out = map(Path, sys.argv[1:])
files = {path.stem: path for path in sorted(source.glob("site*c.csv")) if path.stat().st_size}
plants = {name: pd.read_csv(path, names=["time", "end", "code"]) for name, path in files.items()}
log = pd.concat(plants, names=["asset"]).reset_index("asset")[["asset", "time", "code"]]
failures = log[log.code == "PossibleOvercurrent"].rename(columns={"code": "component"})

out.mkdir(parents=True, exist_ok=True)
log.to_csv(out / "messages.csv", index=False)
failures.to_csv(out / "removals.csv", index=False)
