"""CLaP (claspy) on the `tssb` series: its covering, and its time. Needs SEGKIT_DATA.

claspy pins an older NumPy than segkit's development set-up has, so run this in an environment of its own, with only
claspy installed. `steps_speed.py` times segkit on the same series.
"""

import os
import time
from pathlib import Path

import numpy as np
from claspy.state_detection import AgglomerativeCLaPDetection
from covering import covering


def states(values: np.ndarray) -> np.ndarray:
    try:
        return AgglomerativeCLaPDetection(n_jobs=2).fit_predict(values)
    except Exception:  # it raises when it finds no change
        return np.zeros(len(values), int)


root = Path(os.environ["SEGKIT_DATA"], "tssb")
files = sorted((root / "features").glob("*.npy"))
states(np.load(files[0])[:, 0].astype(float))  # compiles
scores, started = [], time.perf_counter()
for path in files:
    truth = np.array((root / "groundTruth" / path.stem).read_text().split())
    scores.append(covering(states(np.load(path)[:, 0].astype(float)), truth))
seconds = time.perf_counter() - started
print(f"covering {np.mean(scores):.1f}, on every third series {np.mean(scores[2::3]):.1f}; {seconds:.1f} s in all")
