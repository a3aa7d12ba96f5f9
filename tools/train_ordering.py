"""Trains the two networks that order moves on the 8x8 board: `python -m tools.train_ordering`.

The ply-3 network learns from positions that this script draws and solves: is the position after
the move lost? The ply-2 network learns to foresee how many such refutations a move will meet.
No position of the benchmark is ever drawn, in any orientation.
"""

import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from pentodb import Value
from pentodb.game.arrays.rules import array_rules
from pentodb.kernel import interface
from pentodb.kernel.tuning import PlyTuning
from pentodb.kernel.workspace import NETWORK_PLIES, NETWORKS_FILE
from pentodb.rules import Rules
from pentodb.solve.kernel import Kernel, kernel_for
from tools.benchmarks.baseline import benchmark_positions
from tools.records import search

RULES = Rules("8x8")
ARRAYS = array_rules(RULES)
CANONICAL = RULES.symmetry.canonical
HELD_OUT = {CANONICAL(RULES.parse(row.position).state) for row in benchmark_positions()}

Networks = dict[int, NDArray[np.float32]]
Example = tuple[NDArray[np.float32], float]
Sampler = Callable[[Kernel, np.random.Generator, Networks], list[Example]]


def draw_pair(kernel: Kernel, random: np.random.Generator) -> int:
    while True:
        first = RULES.placements[random.integers(len(RULES.placements))]
        state = (
            first | RULES.placements[random.choice(kernel.workspace().enter(ARRAYS.rows([first])))]
        )
        if CANONICAL(state) not in HELD_OUT:
            return state


def draw_moves(
    kernel: Kernel, random: np.random.Generator, state: int, count: int, bias: float
) -> list[tuple[int, NDArray[np.float32]]]:
    """Children of a state with their features, the more promising ones the more often."""
    legal = kernel.workspace().enter(ARRAYS.rows([state]))
    order = np.argsort(kernel.workspace().keys, kind="stable")
    picks = np.unique(order[(len(order) * random.random(count) ** bias).astype(int)])
    children = [(state | RULES.placements[legal[i]], kernel.workspace().features(i)) for i in picks]
    return [child for child in children if CANONICAL(child[0]) not in HELD_OUT]


def solved_fourth_moves(
    kernel: Kernel, random: np.random.Generator, networks: Networks
) -> list[Example]:
    """Fourth moves, each labelled 1 if it wins."""
    triples = draw_moves(kernel, random, draw_pair(kernel, random), 6, bias=4)
    return [
        (features, float(search(kernel, child).value is Value.LOSS))
        for triple, _ in triples
        for child, features in draw_moves(kernel, random, triple, 6, bias=4 if networks else 1.5)
    ]


def weighed_third_moves(
    kernel: Kernel, random: np.random.Generator, networks: Networks
) -> list[Example]:
    """Third moves, each labelled as the search would weigh it."""
    examples = []
    for child, features in draw_moves(kernel, random, draw_pair(kernel, random), 24, bias=2.5):
        kernel.workspace().enter(ARRAYS.rows([child]))
        refutations = (1 / (1 + np.exp(-kernel.workspace().chances))).sum()
        examples.append((features, -float(np.log(refutations + 0.1))))
    return examples


def collect(sampler: Sampler, pairs: int, seed: list[int], networks: Networks) -> list[Example]:
    def sample(number: int) -> list[Example]:
        kernel = kernel_for(RULES)
        kernel.workspace().tune({ply: PlyTuning(network=1) for ply in networks}, networks)
        return sampler(kernel, np.random.default_rng([*seed, number]), networks)

    with ThreadPoolExecutor(2) as pool:
        return [example for batch in pool.map(sample, range(pairs)) for example in batch]


def fit(kind: Any, examples: list[Example], seed: int) -> NDArray[np.float32]:
    """A trained network in the kernel's layout, with the scaling of its inputs folded in."""
    inputs = np.array([features for features, _ in examples])
    labels = np.array([label for _, label in examples], np.float32)
    scaler = StandardScaler().fit(inputs)
    sizes = (interface.HIDDEN, interface.SECOND_HIDDEN)
    model = kind(hidden_layer_sizes=sizes, batch_size=256, random_state=seed, warm_start=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in (0.004, 0.001, 0.0002):
            model.set_params(learning_rate_init=rate, max_iter=6, n_iter_no_change=100, alpha=0.003)
            model.fit(scaler.transform(inputs), labels)
    click.echo(f"{len(labels)} examples, mean {labels.mean():.3f}, loss {model.loss_:.4f}")
    model.coefs_[0] /= scaler.scale_[:, None]
    model.intercepts_[0] -= scaler.mean_ @ model.coefs_[0]
    network = np.zeros(interface.NETWORK // 4, np.float32)
    offsets = (interface.FIRST_LAYER, interface.SECOND_LAYER, interface.OUTPUT_LAYER)
    for offset, weights, biases in zip(offsets, model.coefs_, model.intercepts_, strict=True):
        layer = np.append(weights, biases)
        network[offset // 4 :][: len(layer)] = layer
    network[abs(network) < 1e-12] = 0  # denormal floats are very slow
    return network


@click.command(help=__doc__)
@click.option("--seed", default=1, show_default=True)
@click.option("--pairs", default=3000, show_default=True, help="Ply-2 positions drawn a round.")
@click.option("--output", type=click.Path(path_type=Path), default=NETWORKS_FILE)
def main(seed: int, pairs: int, output: Path) -> None:
    started = time.process_time()
    networks: Networks = {}
    solved: list[Example] = []
    # Each round draws where the networks so far expect wins, which are rare among fourth moves.
    for number, share in enumerate((0.25, 0.5, 1)):
        solved += collect(solved_fourth_moves, int(share * pairs), [seed, number, 3], networks)
        networks[3] = fit(MLPClassifier, solved, seed)
        if number:
            weighed = collect(weighed_third_moves, int(share * pairs), [seed, number, 2], networks)
            networks[2] = fit(MLPRegressor, weighed, seed)
    np.save(output, np.stack([networks[ply] for ply in NETWORK_PLIES]))
    click.echo(f"Wrote {output} after {time.process_time() - started:.0f} CPU seconds.")


if __name__ == "__main__":
    main()
