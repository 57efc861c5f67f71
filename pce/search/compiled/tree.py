"""The search tree. It knows of moves, keys and values, and nothing of houses."""

from math import erfc, exp, inf, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pce.search.compiled.compiler import compiled
from pce.search.compiled.records import Records, record

ROOT = 0
NODE = record("parent", "key", "visits", "first", "count")  # `parent` and `first` are edges
# `value` is the sum of the simulations' values, and `squares` that of their squares.
EDGE = record("node", "move", "visits", value=np.float64, prior=np.float64, squares=np.float64)
_USUAL_VARIANCE, _ITS_WEIGHT = 16.0, 2  # what is assumed of a value before it is seen to vary


class Tree(NamedTuple):
    """Nodes lie in a hash table, found by the edge that leads to them and by what was seen."""

    nodes: Records
    edges: Records
    used: NDArray[np.int64]  # one number: the edges handed out so far
    c_init: float
    c_base: float


def new_tree(nodes: int, edges: int, c_init: float, c_base: float) -> Tree:
    table = np.zeros(2 * nodes + 3, NODE)  # never more than half full
    return Tree(table, np.zeros(edges, EDGE), np.zeros(1, np.int64), float(c_init), float(c_base))


@compiled
def score(
    parent_visits: int, visits: int, value: float, prior: float, c_base: float, c_init: float
) -> float:
    """The selection score of a child with summed `value`. Unvisited children go first."""
    if visits == 0:
        return inf
    exploration = log((1 + parent_visits + c_base) / c_base) + c_init
    return value / visits + exploration * prior * sqrt(parent_visits) / (1 + visits)


@compiled
def select(tree: Tree, node: int) -> int:
    """The node's edge with the highest score; of equals, the first."""
    parent = tree.nodes[node]
    best, highest = parent.first, -inf
    for index in range(parent.first, parent.first + parent.count):
        edge = tree.edges[index]
        own = score(parent.visits, edge.visits, edge.value, edge.prior, tree.c_base, tree.c_init)
        if own > highest:
            best, highest = index, own
    return int(best)


@compiled
def regret(tree: Tree) -> float:
    """The value that is expected to be lost by taking the root's most visited edge now."""
    count, leader, total = tree.nodes[ROOT].count, 0, 0.0
    for index in range(count):
        if tree.edges[index].visits == 0:
            return inf
        if tree.edges[index].visits > tree.edges[leader].visits:
            leader = index
    best = tree.edges[leader].value / tree.edges[leader].visits
    for index in range(count):
        if index != leader:
            lead = best - tree.edges[index].value / tree.edges[index].visits
            spread = sqrt(_squared_error(tree, leader) + _squared_error(tree, index))
            z = lead / spread
            total = max(
                total, spread * exp(-z * z / 2) / sqrt(2 * pi) - lead * erfc(z / sqrt(2)) / 2
            )
    return total


@compiled
def _squared_error(tree: Tree, index: int) -> float:
    edge = tree.edges[index]
    scatter = edge.squares - edge.value**2 / edge.visits + _ITS_WEIGHT * _USUAL_VARIANCE
    return float(scatter / (edge.visits - 1 + _ITS_WEIGHT) / edge.visits)


@compiled
def child(tree: Tree, edge: int, key: int) -> int:
    """The node that an edge and a key, which is above 0, lead to. It is made if it is new."""
    slots = len(tree.nodes) - 1
    slot = (key + 7919 * edge) % slots
    while True:
        node = tree.nodes[slot + 1]
        if node.key == 0:
            node.parent, node.key = edge, key
        if node.parent == edge and node.key == key:
            return slot + 1
        slot = (slot + 1) % slots


@compiled
def add_edge(tree: Tree, node: int, move: int, prior: float) -> None:
    """Offer one more move at a node. A node's edges must be added one after another."""
    parent, edge = tree.nodes[node], tree.edges[tree.used[0]]
    if parent.count == 0:
        parent.first, parent.visits = tree.used[0], 0
    edge.node, edge.move, edge.prior = node, move, prior
    parent.count += 1
    tree.used[0] += 1


@compiled
def back_up(tree: Tree, last: int, value: float) -> None:
    """Credit a simulation's value to its last edge, and to all above it."""
    while True:
        edge = tree.edges[last]
        edge.visits += 1
        edge.value += value
        edge.squares += value * value
        tree.nodes[edge.node].visits += 1
        if edge.node == ROOT:
            return
        last = tree.nodes[edge.node].parent
