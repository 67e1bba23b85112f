"""What the bundle's coreference learns from.

OntoGUM sets the scheme. LitBank, GAP and links mined from news count as partly annotated.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from corpora.gum import usable_gum
from corpora.pronouns import read_gap
from spacy_esl.clusters import set_clusters
from spacy_esl.corpus import group_documents, read_docs, to_doc
from spacy_esl.extensions import set_partial_clusters
from spacy_esl.pipelines import Progress, add_components, continue_training, corpus_vocab

from .excerpts import excerpts
from .news_links import Passage, news_passages
from .referents import guess_classes

SETTINGS = {"coref.singletons": False, "coref.root_loss": 1.2}
N_RUNS = 12  # In which the corpora alternate, so that every fold has its share of each.


def add_resolver(nlp: Language, data: Path, vectors: str, progress: Progress) -> dict[str, float]:
    """Train coreference at the end of the pipeline. Returns its dev scores."""
    train, dev = coreference_docs(data, nlp)
    add_components(nlp, ["coref"], settings=SETTINGS)
    labels = {"esl_coref": {"facts": {"guessed_classes": guess_classes(data, vectors)}}}
    continue_training(nlp, train, dev, progress, names=["esl_coref"], labels=labels)
    return nlp.meta["performance"]


def coreference_docs(data: Path, nlp: Language) -> tuple[list[Doc], list[Doc]]:
    """The Docs to train on, and those to stop and calibrate on."""
    vocab = corpus_vocab(nlp)
    gum, dev = (
        [to_doc(each, vocab) for each in group_documents(usable_gum(data / "en-ontogum" / name))]
        for name in ("train.conllu", "dev.conllu")
    )
    # Excerpts lie beside their document, which keeps them in its fold.
    random = Random(0)
    gap = gap_passages(data / "coref-en-gap/development.tsv.gz", nlp)
    news = news_passages(data / "text-en-wikinews/wikinews.jsonl.gz", nlp)
    corpora = (
        [[doc, *excerpts(doc, random)] for doc in gum],
        [[doc] for doc in litbank_docs(data / "en-litbank/coref/train.conll", vocab)],
        [[doc] for doc in _partly_annotated(chain(gap, news), vocab)],
    )
    runs = (corpus[run::N_RUNS] for run in range(N_RUNS) for corpus in corpora)
    return [doc for run in runs for docs in run for doc in docs], dev


def litbank_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    for doc in read_docs(path, vocab):
        set_partial_clusters(doc)
        yield doc


def gap_passages(path: Path, nlp: Language) -> Iterator[Passage]:
    """Each passage with one cluster: the pronoun, and the right name wherever it comes."""
    for question in read_gap(path):
        doc = nlp.get_pipe("esl_senter")(nlp.make_doc(question.text))
        names = {
            is_right: doc.char_span(*extent, alignment_mode="expand")
            for extent, is_right in question.candidates.items()
        }
        pronoun, right, wrong = doc.char_span(*question.pronoun), names.get(True), names.get(False)
        if pronoun and right and wrong:
            yield doc, [[pronoun, right, *_repeats(right, wrong)]]


def _partly_annotated(passages: Iterable[Passage], vocab: Vocab) -> Iterator[Doc]:
    """Docs with only the passages' words, sentences and clusters."""
    for source, clusters in passages:
        words, spaces = [t.text for t in source], [bool(t.whitespace_) for t in source]
        doc = Doc(vocab, words, spaces, sent_starts=[t.is_sent_start for t in source])
        set_clusters(doc, [[(m.start, m.end) for m in cluster] for cluster in clusters])
        set_partial_clusters(doc)
        yield doc


def _repeats(name: Span, other: Span) -> Iterator[Span]:
    """The runs of capitalized words that are part of a name, or that hold all of it."""
    own = {token.text for token in name}
    for is_capitalized, tokens in groupby(name.doc, lambda token: token.text[0].isupper()):
        run = list(tokens)
        words, start, end = {token.text for token in run}, run[0].i, run[-1].i + 1
        is_apart = all(end <= each.start or each.end <= start for each in (name, other))
        if is_capitalized and is_apart and (words <= own or own <= words):
            shared = [token.i for token in run if token.text in own]
            yield name.doc[shared[0] : shared[-1] + 1]
