"""k-means."""

import warnings
from dataclasses import dataclass

from segkit.core.arrays import Ints
from segkit.core.options import Count
from segkit.core.recording import Series


@dataclass(frozen=True)
class KMeans:
    """scikit-learn's k-means: the best of `restarts` runs from k-means++ seeds."""

    restarts: Count = 3

    def cluster(self, series: Series, k: int, seed: int) -> Ints:
        from sklearn import cluster, exceptions

        model = cluster.KMeans(min(k, len(series)), n_init=self.restarts, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):  # fewer distinct rows
            return model.fit_predict(series.features)
