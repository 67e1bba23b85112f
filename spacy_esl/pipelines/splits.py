"""From corpora, gold and silver, to the Examples to train on and those to stop on."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab, create_vocab

from ..components.base.examples import SilverExample
from ..corpus import read_docs
from ..extensions import set_multiwords
from ..tasks.repeats import first_copies
from ..tasks.words import bounds_of

HELD_OUT_EVERY = 10  # With no dev file, the last of every so many blocks of Docs is held out.
SENTENCES_PER_BLOCK = 20  # At least: a Doc is never cut.
FEWEST_BLOCKS = 20  # A smaller corpus cannot spare any.
SILVER_HELD_OUT = 30_000  # Words, roughly, at most. Scoring more would only take time.
SILVER_BLOCKS, LONGEST_BLOCK = 200, 100  # Longer blocks share fewer texts with their neighbours.
N_RUNS = 60  # In which gold and silver alternate, so that every fold has its share of both.

Corpus = str | Path | Iterable[Doc]


def split(
    nlp: Language, train: Corpus, dev: Corpus | None, silver: Corpus = ()
) -> tuple[list[Example], list[Example]]:
    """The Examples to train on, and those to stop on.

    Some of the silver is among the latter, for the components that the gold cannot judge.
    """
    gold = _examples(train, nlp, Example)
    examples, held_out = hold_out(gold) if dev is None else (gold, _examples(dev, nlp, Example))
    more, more_held_out = hold_out_silver(_examples(silver, nlp, SilverExample))
    return _interleaved(examples, more), held_out + more_held_out


def held_out_docs(docs: Iterable[Doc]) -> list[Doc]:
    """Those of some Docs on which training stops when it is given no dev set."""
    return [example.reference for example in hold_out([Example(doc, doc) for doc in docs])[1]]


def corpus_vocab(nlp: Language) -> Vocab:
    """A vocab to read corpora into, so that their strings are not saved with the pipeline."""
    return create_vocab(nlp.lang, nlp.Defaults)


def bare_copy(doc: Doc) -> Doc:
    """The Doc's words and sentences, in its own vocab, which is not saved with the pipeline."""
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    copy = Doc(doc.vocab, words, spaces, sent_starts=[token.is_sent_start for token in doc])
    set_multiwords(copy)
    return copy


def hold_out(
    examples: list[Example], every: int = HELD_OUT_EVERY, block_size: int = SENTENCES_PER_BLOCK
) -> tuple[list[Example], list[Example]]:
    """The Examples that are kept, and the others. A repeated Doc goes with its first copy."""
    examples = [example for example in examples if len(example.reference)]
    arrays = [example.reference.to_array(["ORTH", "SENT_START"]) for example in examples]
    if not arrays:
        return [], []
    firsts = first_copies(bounds_of(list(map(len, arrays))), [np.concatenate(arrays)[:, 0]])
    blocks: dict[int, int] = {}
    n_blocks = size = 0
    for number in np.unique(firsts).tolist():
        blocks[number] = n_blocks
        size += max(1, int((arrays[number][:, 1] == 1).sum()))
        if size >= block_size:
            n_blocks, size = n_blocks + 1, 0
    sides: tuple[list[Example], list[Example]] = [], []
    for first, example in zip(firsts.tolist(), examples, strict=True):
        sides[blocks[first] % every == every - 1].append(example)
    return sides if n_blocks >= FEWEST_BLOCKS else (examples, [])


def hold_out_silver(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """As `hold_out`, with a smaller share, since silver data is plentiful."""
    n_words = sum(len(example.reference) for example in examples)
    every = min(max(FEWEST_BLOCKS, n_words // SILVER_HELD_OUT), SILVER_BLOCKS)
    block_size = min(max(SENTENCES_PER_BLOCK, len(examples) // SILVER_BLOCKS), LONGEST_BLOCK)
    return hold_out(examples, every, block_size)


def _examples(source: Corpus, nlp: Language, kind: type[Example]) -> list[Example]:
    docs = read_docs(source, corpus_vocab(nlp)) if isinstance(source, str | Path) else source
    if any(nlp.get_pipe_config(name).get("train_tags") == "predicted" for name in nlp.pipe_names):
        return [kind(bare_copy(doc), doc) for doc in docs]
    # Otherwise training reads only the reference, so a second copy of each Doc would be wasted.
    return [kind(doc, doc) for doc in docs]


def _interleaved(*corpora: Sequence[Example]) -> list[Example]:
    return [
        example
        for run in range(N_RUNS)
        for each in corpora
        for example in each[run * len(each) // N_RUNS : (run + 1) * len(each) // N_RUNS]
    ]
