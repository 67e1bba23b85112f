"""What a word's vector predicts of its labels, by ridge regression."""

import numpy as np
from scipy.linalg import solve

from ..._util.arrays import Floats, Ints
from ..words import Column

MAX_LABELS = 100  # Only the commonest are predicted, so that a pair of them fits in a code.
N_HIDDEN = 1000  # Random rectified features, which let the regression bend.
PENALTY = 1.0
LEADS = (0.15, 0.5)  # The bounds of bins, for how far the best label is ahead of the next.
BLOCK = 10_000


def label_codes(matrix: Floats, rows: Ints, keys: Ints, labels: Column) -> tuple[Ints, Ints]:
    """For each key, its best label, and its best two with the first one's lead. Both count from 1.

    `rows` has each key's row of the matrix. `keys` and `labels` have an item for each word of a
    corpus. A key of the corpus is predicted as if it had been left out, so that its codes are no
    better than a new word's.
    """
    names = list(labels.counts())[:MAX_LABELS]
    numbers = labels.lookup({name: number for number, name in enumerate(names)})
    seen, places = np.unique(keys, return_inverse=True)
    shares = np.zeros((len(seen), len(names) + 1), np.float32)  # The last is for rarer labels.
    np.add.at(shares, (places, numbers), 1)
    shares /= shares.sum(axis=1, keepdims=True)

    projection = np.random.default_rng(0).standard_normal((matrix.shape[1], N_HIDDEN), np.float32)
    projection /= np.sqrt(N_HIDDEN / 4)

    def expanded(vectors: Floats) -> Floats:
        ones = np.ones((len(vectors), 1), np.float32)
        return np.hstack([vectors, ones, np.maximum(vectors @ projection, 0)])

    inputs = expanded(matrix[rows[seen]])
    gram = (inputs.T @ inputs).astype(float) + PENALTY * np.eye(inputs.shape[1])
    inverse = solve(gram, np.eye(len(gram)), assume_a="pos").astype(np.float32)
    weights = inverse @ (inputs.T @ shares)
    blocks = np.split(matrix, range(BLOCK, len(matrix), BLOCK))
    codes = np.concatenate([_encode(expanded(block) @ weights) for block in blocks])[rows]
    # Least squares has a closed form for leaving one example out.
    leverages = np.einsum("ij,ij->i", inputs @ inverse, inputs)[:, None]
    codes[seen] = _encode((inputs @ weights - leverages * shares) / (1 - leverages))
    return codes[:, 0], codes[:, 1]


def _encode(scores: Floats) -> Ints:
    """The two codes of each row of scores, int32[n_rows, 2]."""
    order = np.argsort(-scores, axis=1, kind="stable")[:, :2]
    best, second = np.take_along_axis(scores, order, axis=1).T
    lead = np.digitize(best - second, LEADS)
    runner_up = np.where(lead < len(LEADS), order[:, 1], 0)  # One far behind says nothing.
    pair = (order[:, 0] * scores.shape[1] + runner_up) * (len(LEADS) + 1) + lead
    return np.stack([order[:, 0], pair], axis=1).astype(np.int32) + 1
