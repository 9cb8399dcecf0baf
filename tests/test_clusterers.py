import warnings

import numpy as np
import pytest
from helpers import steps
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from segkit import Series
from segkit.clusterers.finch import Finch, TWFinch
from segkit.clusterers.spectral import Spectral
from segkit.core.arrays import unit_rows
from segkit.core.contracts import shares_labels
from segkit.registry.building import Builder
from segkit.registry.discovery import installed

ODD = {
    "zeros": np.zeros((40, 4)),
    "constant": np.ones((40, 4)),
    "one frame": np.ones((1, 4)),
    "fewer frames than K": np.eye(3),
    "one channel": steps(dims=1)[0],
    "few first neighbours": np.repeat(np.eye(2), 4, axis=0) + np.arange(8)[:, None] / 100,
}


@pytest.mark.parametrize("name", installed().names("clusterer"))
@pytest.mark.parametrize("case", ODD)
def test_odd_input_gives_at_most_k_labels_and_prints_nothing(name, case, capsys):
    clusterer, series = Builder(installed(), {}).build("clusterer", name).instance, Series.of(ODD[case])
    labels = (
        clusterer.cluster_together([series], 5, 0)[0] if shares_labels(clusterer) else clusterer.cluster(series, 5, 0)
    )
    assert labels.shape == (len(series),)
    assert 1 <= len(set(labels.tolist())) <= 5
    assert not capsys.readouterr().out


@pytest.mark.parametrize("seed", range(3))
def test_spectral_agrees_with_scikit_learn(seed):
    features = unit_rows(steps((150, 200, 120, 180), noise=0.6, seed=seed)[0])
    peer = SpectralClustering(4, assign_labels="discretize", random_state=0).fit_predict(features.astype(float))
    assert adjusted_rand_score(Spectral().cluster(Series.of(features), 4, 0), peer) > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_finch_agrees_with_finch_clust(seed):
    with warnings.catch_warnings(action="ignore"):
        from finch import FINCH
    features = steps(noise=1.0, seed=seed)[0]
    peer = FINCH(features, req_clust=4, verbose=False)[2]
    assert adjusted_rand_score(Finch().cluster(Series.of(features), 4, 0), peer) == 1


def dense_twfinch(features, k):
    times = np.arange(1, len(features) + 1) / len(features)

    def distances(labels):
        members = [labels == label for label in range(labels.max() + 1)]
        means, moments = np.array([features[m].mean(0) for m in members]), np.array([times[m].mean() for m in members])
        return cdist(means, means, "cosine") * abs(moments[:, None] - moments) + np.diag([np.inf] * len(means))

    labels = np.arange(len(features))
    while True:
        count, joined = connected_components(np.eye(labels.max() + 1)[distances(labels).argmin(1)], directed=False)
        if count < k:
            break
        labels = joined[labels]
    while labels.max() + 1 > k:
        a, b = divmod(distances(labels).argmin(), labels.max() + 1)
        labels = np.unique(np.where(labels == a, b, labels), return_inverse=True)[1]
    return labels


@pytest.mark.parametrize("seed", range(5))
def test_twfinch_agrees_with_a_dense_oracle(seed):
    features = steps(noise=1.5, seed=seed)[0]
    found = TWFinch().cluster(Series.of(features), 3 + seed, 0)
    assert adjusted_rand_score(found, dense_twfinch(features, 3 + seed)) == 1
