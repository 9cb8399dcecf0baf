"""The numerical parts of the model of actions, against plainly right oracles."""

from itertools import combinations, product

import numpy as np
import pytest
from helpers import path_score

from segkit.actions.chain import Chain
from segkit.actions.cutting import Partitions, Tile
from segkit.actions.grouping import Pieces, merge
from segkit.actions.metric import Whitening
from segkit.actions.refining import refine
from segkit.actions.rows import even_means, row_edges
from segkit.actions.settings import Settings
from segkit.core.viterbi import viterbi


def squared_error(tile, labels):
    means = {label: np.average(tile.rows[labels == label], 0, tile.sizes[labels == label]) for label in set(labels)}
    return tile.sizes @ np.square(tile.rows - [means[label] for label in labels]).sum(axis=1)


def random_tile(seed, rows):
    rng = np.random.default_rng(seed)
    return Tile(rng.standard_normal((rows, 3)), rng.uniform(0.5, 1.5, rows))


@pytest.mark.parametrize("seed", range(5))
def test_partitions_equal_brute_force(seed):
    tile = random_tile(seed, 11)
    partitions = Partitions(tile.gains, 5)
    for count in range(2, 6):
        options = [(0, *cuts, 11) for cuts in combinations(range(1, 11), count - 1)]
        errors = {option: squared_error(tile, np.repeat(range(count), np.diff(option))) for option in options}
        assert tuple(partitions.cuts(count)) == min(errors, key=errors.get)
        assert tile.variance - partitions.totals[count - 1] == pytest.approx(min(errors.values()), rel=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_forced_merge_joins_the_pair_that_adds_least_error(seed):
    tile, cuts = random_tile(seed, 40), np.array([0, 5, 7, 18, 20, 33, 40])
    labels, excess = merge(Pieces.of([tile], [cuts]), tolerance=1e-6, floor=1e3, fewest=5, most=5)
    apart = np.repeat(range(6), np.diff(cuts))
    added = {(a, b): squared_error(tile, np.where(apart == b, a, apart)) for a, b in combinations(range(6), 2)}
    first, second = min(added, key=added.get)
    assert labels[first] == labels[second] and len(set(labels)) == 5
    assert excess + 1e-3 == pytest.approx(min(added.values()) - squared_error(tile, apart))


def test_viterbi_equals_brute_force():
    scores, moves = np.split(np.random.default_rng(0).standard_normal((9, 3)), [6])
    best = max(product(range(3), repeat=6), key=lambda p: scores[range(6), p].sum() + moves[p[:-1], p[1:]].sum())
    assert tuple(viterbi(scores, moves)) == best


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("shortest", [1, 2])
def test_the_chains_best_path_equals_brute_force(seed, shortest):
    rng = np.random.default_rng(seed)
    seen = (np.array([0, 1, 2, 1]), rng.integers(1, 2 + seed % 3, 4))  # short, so that paths outlast the table
    chain, scores = Chain.fit([seen], 3, Settings(change=seed / 2)), 3 * rng.standard_normal((7, 3))
    best = max(product(range(3), repeat=7), key=lambda path: path_score(chain, scores, path, shortest))
    edges, states = chain.best_path(scores, shortest)
    assert tuple(np.repeat(states, np.diff(edges))) == best


def test_durations_and_transitions_decide_where_the_rows_do_not():
    chain = Chain.fit([(np.array([0, 2, 1]), np.array([10, 50, 20]))] * 5, 3, Settings(change=0))
    edges, states = chain.best_path(np.zeros((80, 3)))
    assert (edges.tolist(), states.tolist()) == ([0, 10, 60, 80], [0, 2, 1])


@pytest.mark.parametrize("samples", [4, 50])
def test_whitening_is_the_inverse_root_of_the_shrunk_covariance(samples):
    noise = np.random.default_rng(0).standard_normal((samples, 9)) * np.arange(1, 10)
    covariance = noise.T @ noise
    floor = 0.3 * np.trace(covariance) / 9
    matrix = Whitening.fit(noise, 0.3).apply(np.eye(9))
    np.testing.assert_allclose(matrix @ (covariance + floor * np.eye(9)) @ matrix / floor, np.eye(9), atol=5e-3)


@pytest.mark.parametrize(("samples", "rows"), [(10, 3), (7, 7), (3, 8), (100, 13)])
def test_even_means_share_samples_exactly(samples, rows):
    values = np.random.default_rng(0).standard_normal((samples, 2))
    expected = values.repeat(rows, axis=0).reshape(rows, samples, 2).mean(axis=1)
    np.testing.assert_allclose(even_means(values, rows), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_rows_are_never_empty_and_their_edges_meet_clear_steps(seed):
    rng = np.random.default_rng(seed)
    length, frames = rng.uniform(1, 9), int(rng.integers(300, 900))
    steps = [frames // 3 + seed, 2 * frames // 3]
    signal = 5 * np.searchsorted(steps, np.arange(frames), "right")[:, None] + rng.normal(0, 0.3, (frames, 2))
    edges = row_edges(signal, length, 3)
    assert (edges[0], edges[-1]) == (0, frames) and np.diff(edges).min() >= 1 and set(steps) <= set(edges)


def test_refining_finds_a_change_of_level_or_of_spread():
    rng = np.random.default_rng(0)
    signal = np.repeat([0, 2, 2], [200, 200, 200])[:, None] + rng.normal(0, 0.1, (600, 4))
    signal[400:] += rng.normal(0, 3, (200, 4))
    assert refine(signal, np.array([0, 191, 408, 600]), 10).tolist() == [0, 200, 400, 600]
