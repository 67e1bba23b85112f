"""Checks on graphs and scores, made before they reach the unchecked tree decoders."""

import numpy as np
from numpy.typing import ArrayLike

from .._util.arrays import Floats, Ints
from ..errors import EslError


def checked_indices(values: ArrayLike, name: str) -> Ints:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise EslError(f"`{name}` must be a row of integers, not {array.dtype} {array.shape}.")
    if array.size and not 0 <= array.min() <= array.max() <= np.iinfo(np.int32).max:
        raise EslError(f"`{name}` holds a number that is negative or too large.")
    return array.astype(np.int32)


def checked_scores(values: ArrayLike, count: int, part: str) -> Floats:
    array = np.asarray(values)
    if array.shape != (count,) or array.dtype.kind not in "iuf":
        raise EslError(f"Expected {count} {part} scores, but found {array.dtype} {array.shape}.")
    if not ((np.abs(array) <= np.finfo(np.float32).max) | (array == -np.inf)).all():
        raise EslError(f"Each {part} score must be a finite float32, or -inf to forbid the {part}.")
    return np.ascontiguousarray(array, dtype=np.float32)


def checked_graphs(
    lengths: ArrayLike, first_arc: ArrayLike, heads: ArrayLike
) -> tuple[Ints, Ints, Ints]:
    """Check a batch of graphs, laid out as `decode_batch` describes."""
    lengths = checked_indices(lengths, "lengths")
    first_arc = checked_indices(first_arc, "first_arc")
    heads = checked_indices(heads, "heads")
    n_words = int(lengths.sum(dtype=np.int64))
    if len(first_arc) != n_words + 1:
        raise EslError(f"`first_arc` needs {n_words + 1} entries, but has {len(first_arc)}.")
    n_arcs = np.diff(first_arc)
    if first_arc[0] != 0 or first_arc[-1] != len(heads) or (n_arcs < 0).any():
        raise EslError(f"`first_arc` must rise from 0 to the number of arcs, {len(heads)}.")
    positions = np.arange(1, n_words + 1) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    if (heads > np.repeat(np.repeat(lengths, lengths), n_arcs)).any():
        raise EslError("An arc's head lies beyond the end of its sentence.")
    if (heads == np.repeat(positions, n_arcs)).any():
        raise EslError("An arc leads from a word to itself.")
    words = np.repeat(np.arange(n_words), n_arcs)
    if ((heads[1:] <= heads[:-1]) & (words[1:] == words[:-1])).any():
        raise EslError("Each word's heads must ascend, with no repeats.")
    return lengths, first_arc, heads


def checked_ballots(
    lengths: ArrayLike, heads: ArrayLike, labels: ArrayLike, weights: ArrayLike
) -> tuple[Ints, Ints, Ints, Floats]:
    """Check the arguments of `count_votes`, and scale the weights to add up to 1 at most."""
    lengths = checked_indices(lengths, "lengths")
    heads, labels, weights = np.asarray(heads), np.asarray(labels), np.asarray(weights)
    shape = (len(np.atleast_1d(heads)), int(lengths.sum(dtype=np.int64)))
    if not (shape[0] and lengths.all() and heads.shape == labels.shape == shape):
        raise EslError("Each member must give a head and a label to every word of the sentences.")
    if weights.shape not in (shape, (shape[0], 1)):
        raise EslError(f"Expected weights for {shape[0]} members, but found {weights.shape}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise EslError("Weights must be finite, and none may be negative.")
    heads = checked_indices(heads.ravel(), "heads").reshape(shape)
    positions = np.arange(1, shape[1] + 1) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    if (heads > np.repeat(lengths, lengths)).any() or (heads == positions).any():
        raise EslError("A head must be the root or another word of the same sentence.")
    shares = (weights / (weights.sum(axis=0).max(initial=0) or 1)).astype(np.float32)
    return lengths, heads, np.ascontiguousarray(labels, np.int32), np.broadcast_to(shares, shape)
