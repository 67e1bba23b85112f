"""The probability of each speaker at each turn of a conversation, by forward-backward.

A state is a speaker and the one addressed, who is the last other person to have spoken. From one
turn to the next the speaker goes on, the one addressed replies, or a third person joins in.
Person 0 is anyone who is not listed, and so may address themself.
"""

from typing import NamedTuple

import numpy as np

from .._util.arrays import Doubles

GOES_ON, REPLIES, JOINS = MOVES = range(3)


class Scores(NamedTuple):
    """Log potentials. In place of those, `marginals` returns probabilities."""

    speakers: Doubles  # [n_turns, n_people]
    addressed: Doubles  # [n_turns, n_people]
    moves: Doubles  # [n_turns, 3]: into each turn. The first turn has none.


def marginals(scores: Scores) -> tuple[Scores, float]:
    """The probability of each speaker, addressee and move, and the log of the total weight."""
    n_turns, n_people = scores.speakers.shape
    allowed = 1 - np.eye(n_people)
    allowed[0, 0] = 1
    weights = np.exp(scores.speakers)[:, :, None] * np.exp(scores.addressed)[:, None, :] * allowed
    moves = np.exp(scores.moves)
    arrivals = np.zeros((n_turns, len(MOVES), n_people, n_people))
    forward, totals = weights.copy(), np.zeros(n_turns)
    for turn in range(n_turns):
        if turn:
            last = forward[turn - 1]
            # Whoever joins in addresses the last speaker, and was not the one addressed.
            arrivals[turn] = last, last.T, last.sum(axis=1) - last.T
            arrivals[turn, JOINS, 0] = last.sum(axis=1)
            arrivals[turn] *= moves[turn, :, None, None] * weights[turn]
            forward[turn] = arrivals[turn].sum(axis=0)
        totals[turn] = forward[turn].sum()
        forward[turn] /= totals[turn]
    backward = np.ones_like(forward)
    for turn in range(n_turns - 1, 0, -1):
        ahead = weights[turn] * backward[turn] / totals[turn]
        joining = ahead.sum(axis=0)[:, None] - ahead.T
        joining[:, 0] = ahead.sum(axis=0)
        stay, reply, join = moves[turn]
        backward[turn - 1] = stay * ahead + reply * ahead.T + join * joining
    states = forward * backward
    taken = np.einsum("tmsa,tsa->tm", arrivals, backward) / totals[:, None]
    return Scores(states.sum(axis=2), states.sum(axis=1), taken), float(np.log(totals).sum())
