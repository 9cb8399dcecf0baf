"""Every study on the Breakfast and 50Salads samples, as one table each. Needs SEGKIT_DATA."""

import json
import subprocess
import time

import numpy as np
from common import SEGKIT, scratch, table

records, seconds = {}, {}
for dataset in ("breakfast", "50salads"):
    with scratch() as folder:
        started = time.perf_counter()
        command = [*SEGKIT, "study", "all", "--dataset", dataset, "--db", folder / "runs.db", "--format", "json"]
        records[dataset] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        seconds[dataset] = time.perf_counter() - started

for study in ("reproduction", "methods"):
    rows = {}
    for found in records.values():
        for r in (r for r in found if r["study"] == study):
            name = "equal split" if r["baseline"] else f"{r['method']} + {r['clusterer']}"
            rows.setdefault(name, {})[r["params"]["dataset"]] = [
                f"{r['mof']:.1f} ± {r['mof_std']:.1f}",
                r["iou"],
                r["f1"],
            ]
    columns = ["", *(f"{dataset} {metric}" for dataset in records for metric in ("MoF", "IoU", "F1"))]
    table(study, columns, [[name, *(cell for cells in row.values() for cell in cells)] for name, row in rows.items()])

for study in ("loss", "window", "kernels", "bandwidth", "granularity"):
    rows, columns = {}, [study]
    for dataset, found in records.items():
        chosen = [r for r in found if r["study"] == study and not r["baseline"]]
        columns += [f"{dataset}, mean of four", "twfinch alone"] * bool(chosen)
        for value in dict.fromkeys(r[study] for r in chosen):
            mof = {r["clusterer"]: r["mof"] for r in chosen if r[study] == value}
            rows.setdefault(str(value), []).extend([np.mean(list(mof.values())), mof["twfinch"]])
    table(f"{study}, MoF", columns, [[value, *cells] for value, cells in rows.items()])
table("Seconds for `study all`", list(seconds), [list(seconds.values())])
