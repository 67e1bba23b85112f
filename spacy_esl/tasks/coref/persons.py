"""Learn which pronouns are "I" and "you" from a corpus's speakers, for words with no morphology."""

import numpy as np

from ..._util.arrays import Flags
from .marks import Marks
from .spans import measure_spans
from .text import Text, known_values, previous_alike

FEWEST_CASES = 20
MOSTLY, OFTEN = 0.8, 0.4


def find_persons(text: Text, gold: Marks) -> dict[str, list[int]]:
    """The hashes of both kinds, among the model's pronouns."""
    if not text.words.has("speaker"):
        return {"egos": [], "callers": []}
    speakers = known_values(text.words["speaker"])[gold.starts]
    gold, speakers = gold.take(speakers != 0), speakers[speakers != 0]
    texts, documents = (
        measure_spans(text, gold.starts, gold.ends)["text"],
        text.documents[gold.starts],
    )
    _, clusters = np.unique(documents.astype(np.int64) << 32 | gold.values, return_inverse=True)

    def shares(cases: Flags, holds: Flags) -> dict[int, float]:
        found = {each: holds[cases & (texts == each)] for each in text.facts["pronouns"]}
        return {each: own.mean() for each, own in found.items() if len(own) >= FEWEST_CASES}

    # "I" means one person in one mouth, and another in another. Between two people, "you" nearly
    # does too, so only the steadiest pronoun is taken, and the others are judged by it.
    own, last = previous_alike(texts + speakers, documents), previous_alike(texts, documents)
    steady = shares(own >= 0, clusters[own] == clusters)
    shifting = shares((last >= 0) & (speakers[last] != speakers), clusters[last] != clusters)
    fits = {each: min(share, shifting.get(each, 0)) for each, share in steady.items()}
    if max(fits.values(), default=0) < MOSTLY:
        return {"egos": [], "callers": []}
    is_ego = texts == max(fits, key=fits.__getitem__)
    selves = np.zeros(len(gold), dtype=np.uint32)
    selves[clusters[is_ego]] = speakers[is_ego]
    meant, everywhere = selves[clusters], np.ones_like(is_ego)
    egos = shares(everywhere, meant == speakers)
    callers = shares(everywhere, (meant != 0) & (meant != speakers))
    return {
        "egos": [each for each, share in egos.items() if share >= MOSTLY],
        "callers": [each for each, share in callers.items() if share >= OFTEN],
    }
