"""Fit a predicted tree around the arcs that a Doc has already."""

import numpy as np

from ..._util.arrays import Ints
from ...decode.first_order import decode_batch
from ..words import UNKNOWN_HEAD, Words

REPAIR_REACH = 64  # How far a word looks for a new head, when preset arcs displace its own.


def keep_preset(words: Words, heads: Ints) -> Ints:
    """The tree that has the preset arcs, and as many of the predicted ones as they allow."""
    assert words.heads is not None
    result = heads.copy()
    clashes = (words.heads != UNKNOWN_HEAD) & (words.heads != heads)
    for sentence in np.unique(np.searchsorted(words.bounds, np.flatnonzero(clashes), "right") - 1):
        start, end = words.bounds[sentence : sentence + 2]
        result[start:end] = _reconciled(words.heads[start:end], heads[start:end])
    return result


def _reconciled(preset: Ints, predicted: Ints) -> Ints:
    """The heads of a tree that keeps the preset ones, and then the predicted: int32[n_words].

    Decode over a few arcs for each word, so that the cost is in step with the length.
    """
    n = len(preset)
    own = np.arange(1, n + 1)
    reach = min(REPAIR_REACH, n)
    # Every other piece of the preset forest can hang from this word, so they can all be kept.
    hub = 1 + np.argmax(np.select([preset == 0, preset == UNKNOWN_HEAD], [2, 1]))
    offered = np.column_stack(
        [own[:, None] + np.arange(-reach, reach + 1), preset, predicted, np.tile([0, hub], (n, 1))]
    )
    keys = np.append(own[:, None] * (n + 1) + offered.clip(0, n), predicted * np.int64(n + 1) + own)
    keys.sort()
    deps, heads = np.divmod(keys[np.diff(keys, prepend=-1) > 0], n + 1)
    is_arc = (deps > 0) & (deps != heads)
    deps, heads = deps[is_arc], heads[is_arc]
    is_reversed = (heads > 0) & (predicted[heads - 1] == deps)  # That is better than a new arc.
    scores = -np.abs(deps - heads) / (n + 1) ** 2
    scores[is_reversed] += 1
    scores[predicted[deps - 1] == heads] += 2
    scores[preset[deps - 1] == heads] += 4 * (n + 1)
    first_arc = np.searchsorted(deps, np.arange(1, n + 2))
    return decode_batch([n], first_arc, heads, scores, "chu-liu-edmonds")
