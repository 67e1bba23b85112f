"""Word vectors from unlabelled text: a truncated SVD of pointwise mutual information.

See Levy, Goldberg and Dagan, "Improving Distributional Similarity with Lessons Learned from Word
Embeddings". Contexts are the nearest words with their offsets, which favours syntax over topic.
"""

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import svds

from ..._util.arrays import Floats, Ints
from ...errors import CorpusError
from ..words import Column, Words
from .vectors import MAX_WORDS, Vectors

OFFSETS = (-2, -1, 1, 2)
N_CONTEXTS = 2000  # The commonest words. Any other stands as its shape.
FEWEST = 2  # Occurrences of a word that gets a vector.
FEWEST_WORDS = 10
SMOOTHING = 0.75  # The power of a context's count, which keeps rare ones from dominating.
WIDTH = 100


def count_vectors(text: Words) -> Vectors:
    """Vectors for the words of a text, in lower case. Its bounds are those of paragraphs."""
    words = [word for word, n in text.lower.counts().items() if n >= FEWEST][:MAX_WORDS]
    if len(words) < FEWEST_WORDS:
        raise CorpusError(f"Only {len(words)} words of the unlabelled text occur more than once.")
    ranks = text.lower.lookup({word: rank for rank, word in enumerate(words)})
    shapes = _shapes(text)
    contexts = np.where((ranks >= 0) & (ranks < N_CONTEXTS), ranks, N_CONTEXTS + shapes)
    columns = [_count(ranks, _shifted(contexts + 1, text, offset)) for offset in OFFSETS]
    counts = hstack([*columns, _count(ranks, shapes)], format="csr")
    return Vectors(zip(words, range(len(words)), strict=True), _factorise(_positive_pmi(counts)))


def _shapes(text: Words) -> Ints:
    """A number for each word's shape, from 0."""
    forms = text["form"]
    distinct = Column(forms.strings, np.arange(len(forms.strings)))
    return np.unique(distinct.spelling()["shape"], return_inverse=True)[1].astype("i")[forms.ids]


def _shifted(contexts: Ints, text: Words, offset: int) -> Ints:
    """For each word, the context that lies so far from it, or 0 beyond its paragraph."""
    firsts = text.firsts
    return np.where(np.roll(firsts, -offset) == firsts, np.roll(contexts, -offset), 0)


def _count(ranks: Ints, contexts: Ints) -> csr_array:
    is_kept = ranks >= 0
    return csr_array((np.ones(is_kept.sum(), np.float32), (ranks[is_kept], contexts[is_kept])))


def _positive_pmi(counts: csr_array) -> csr_array:
    """Each word's associations, scaled to unit length."""
    cells, smoothed = counts.tocoo(), counts.sum(axis=0) ** SMOOTHING
    expected = counts.sum(axis=1)[cells.row] * (smoothed / smoothed.sum())[cells.col]
    values = np.log(cells.data / expected).clip(min=0)
    lengths = np.sqrt(np.bincount(cells.row, values**2)).clip(min=1e-12)
    values = (values / lengths[cells.row]).astype(np.float32)
    return csr_array((values, (cells.row, cells.col)), counts.shape)


def _factorise(matrix: csr_array) -> Floats:
    """float32[n_words, width]"""
    side = min(matrix.shape)
    start = np.random.default_rng(0).standard_normal(side, np.float32)
    left, values, _ = svds(matrix, min(WIDTH, side - 1), v0=start, tol=1e-3)
    return left * np.sqrt(values)
