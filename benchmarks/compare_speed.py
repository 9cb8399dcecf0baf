"""`segkit compare` over 1,000 runs of 1,712 recordings, and `segkit report` on 100. Their scores are random."""

import numpy as np
from common import SEGKIT, measure, scratch, table

from segkit import Segmentation
from segkit.experiments.settings import resolve
from segkit.metrics.values import Values
from segkit.store.records import Outcome
from segkit.store.store import Store

rng, activities = np.random.default_rng(0), {f"v{i}": f"a{i % 10}" for i in range(1712)}
defaults = resolve([{"dataset": "synthetic"}])[0].params
variants = defaults["clusterers"].split(",")
truth, found = (Segmentation.from_labels(np.repeat(rng.integers(7, size=count), 2100 // count)) for count in (7, 21))
outcomes = [
    Outcome(name, truth=truth, segmentations=dict.fromkeys(variants, found), k_asked=dict.fromkeys(variants, 7))
    for name in activities
]
with scratch() as folder:
    with Store(folder / "runs.db", create=True) as store:
        for i in range(1000):
            run = store.start({**defaults, "window": 1 + i // 5, "seed": i % 5}, "data", activities, {}, None, False)
            scores = {
                variant: {
                    metric: Values(rng.uniform(0, 100, 1712), np.ones(1712)) for metric in ("mof", "iou", "f1", "edit")
                }
                for variant in [*variants, "equal"]
            }
            store.record({run: outcomes} if i < 100 else {})
            store.finish(run, "complete", "tsa", scores)
    command = [*SEGKIT, "compare", "--by", "window", "--db", folder / "runs.db", "--format"]
    rows = [[form, *min(measure([*command, form]) for _ in range(3))] for form in ("table", "json")]
    report = [*SEGKIT, "report", *range(1, 101), "--db", folder / "runs.db", "-o", folder / "report.html"]
    rows.append(["report of 100 runs", *measure(report)])
    print(f"The report has {(folder / 'report.html').stat().st_size / 1e6:.1f} MB.")
table("200 settings x 5 seeds x 4 clusterers", ["format", "seconds", "peak MB"], rows, 2)
