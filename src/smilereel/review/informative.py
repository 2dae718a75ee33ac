"""Put faces in the order in which labelling them should teach a model most."""

import numpy as np

from smilereel.arrays import Bools, Floats

LOOK = 16  # numbers that say how a face looks
RANDOM_ONE_IN = 4


def looks_of(descriptors: Floats) -> Floats:
    """Shorten descriptors by a fixed random projection, which keeps their distances."""
    return descriptors @ np.random.default_rng(0).normal(size=(descriptors.shape[1], LOOK))


def most_informative(looks: Floats, doubts: Floats, is_random: Bools, count: int) -> list[int]:
    """Choose faces one by one, each with the most doubt times distance from those already chosen.

    The distance is between directions, as a face that the model cannot read has a short descriptor.
    Every fourth face is one of the random ones, since only ordinary faces show a team's scale.
    """
    directions = looks / np.maximum(np.linalg.norm(looks, axis=1, keepdims=True), 1e-9)
    distances = np.full(len(looks), 2.0)
    free = np.ones(len(looks), bool)
    chosen = []
    for place in range(1, min(count, len(looks)) + 1):
        if place % RANDOM_ONE_IN == 0 and (free & is_random).any():
            best = int(np.argmax(free & is_random))
        else:
            best = int(np.argmax(np.where(free, doubts * distances, -1)))
        chosen.append(best)
        free[best] = False
        distances = np.minimum(distances, np.linalg.norm(directions - directions[best], axis=1))
    return chosen
