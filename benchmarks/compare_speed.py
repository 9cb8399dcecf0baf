"""`segkit compare` over 1,000 runs of 1,712 recordings, whose scores are random."""

import numpy as np
from common import SEGKIT, measure, scratch, table

from segkit.experiments.settings import resolve
from segkit.metrics.values import Values
from segkit.store.store import Store

rng, activities = np.random.default_rng(0), {f"v{i}": f"a{i % 10}" for i in range(1712)}
defaults = resolve([{"dataset": "synthetic"}])[0].params
with scratch() as folder:
    with Store(folder / "runs.db", create=True) as store:
        for i in range(1000):
            run = store.start({**defaults, "window": 1 + i // 5, "seed": i % 5}, "data", activities, {}, None, False)
            scores = {
                variant: {
                    metric: Values(rng.uniform(0, 100, 1712), np.ones(1712)) for metric in ("mof", "iou", "f1", "edit")
                }
                for variant in [*defaults["clusterers"].split(","), "equal"]
            }
            store.finish(run, "complete", "tsa", scores)
    command = [*SEGKIT, "compare", "--by", "window", "--db", folder / "runs.db", "--format"]
    rows = [[form, *min(measure([*command, form]) for _ in range(3))] for form in ("table", "json")]
table("200 settings x 5 seeds x 4 clusterers", ["format", "seconds", "peak MB"], rows, 2)
