"""Random graphs with every awkward kind of edge, and scipy's answers for them."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

COSTS = {
    "whole": lambda rng, count: rng.integers(0, 6, count).astype(float),
    "mostly free": lambda rng, count: (rng.random(count) < 0.3).astype(float),
    "tenths": lambda rng, count: rng.integers(0, 8, count) / 10,
    "real": lambda rng, count: rng.random(count),
    "any size": lambda rng, count: 10 ** rng.uniform(-12, 18, count),
}


class Case:
    """A directed graph, which may have loops, repeats, and costs of zero and infinity."""

    def __init__(self, nodes, tails, heads, costs):
        self.nodes = nodes
        self.arrays = tails, heads, costs
        self.outward = [[] for _ in range(nodes)]
        self.inward = [[] for _ in range(nodes)]
        self.cheapest = {}
        for tail, head, cost in zip(*(np.asarray(a).tolist() for a in self.arrays), strict=True):
            self.outward[tail].append((head, cost))
            self.inward[head].append((tail, cost))
            if cost < self.cheapest.get((tail, head), math.inf):
                self.cheapest[tail, head] = cost
        self.neighbors = self.outward.__getitem__
        self.predecessors = self.inward.__getitem__

    def distances(self, sources=None):
        ends = np.array(list(self.cheapest), np.int32).reshape(-1, 2).T
        entries = np.array(list(self.cheapest.values()), float), tuple(ends)
        return dijkstra(csr_matrix(entries, (self.nodes, self.nodes)), indices=sources)

    def check_path(self, path, source, target, cost):
        assert (path[0], path[-1]) == (source, target)
        assert len(set(path)) == len(path)
        assert sum(self.cheapest[edge] for edge in pairwise(path)) == close_to(cost)


def close_to(cost):
    return pytest.approx(cost, rel=1e-9, abs=0)


def random_case(rng, most_nodes, costs):
    nodes = int(rng.integers(1, most_nodes + 1))
    count = int(nodes * rng.uniform(0.5, 4))
    values = np.where(rng.random(count) < 0.05, np.inf, COSTS[costs](rng, count))
    return Case(nodes, *rng.integers(nodes, size=(2, count)), values)


def admissible(rng, distances):
    """Lower bounds that are far from consistent: each is none, some or all of the truth."""
    shares = rng.choice([0, 0.5, 0.9, 1 - 1e-12], distances.shape)
    hopeless = rng.choice([0, 7, np.inf], distances.shape)
    return np.where(distances < np.inf, np.nan_to_num(distances) * shares, hopeless).tolist()
