"""Freeze a tiny pipeline and its predictions, so that later releases must go on agreeing with it.

It writes the fixtures that the current format lacks. A released one is never written again.
"""

import argparse
import base64
import io
import random
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
from spacy.language import Language
from spacy.tokens import Doc

from corpora.quote_samples import read_samples
from spacy_esl.corpus import to_doc, write_docbin
from spacy_esl.corpus.quote_records import make_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.extensions import get_multiwords
from spacy_esl.learn.storage import FORMAT_VERSION
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from tests import grammar
from tests.components.helpers import TEXT, scrambled
from tests.coref.stories import stories
from tests.test_old_models import FIXTURES, as_conllu, predictions

# Between them, every kind of task that is trained here.
PIPELINES = {
    "second-order": (["senter", "tagger", "chunker", "parser"], {}),
    "private-tagger": (["parser"], {"parser.algorithm": "chu-liu-edmonds"}),
    "transitions": (
        ["tagger", "chunker", "parser"],
        {"chunker.decoder": "viterbi", "parser.algorithm": "stack-lazy"},
    ),
    "ensemble": (
        ["tagger", "ensemble"],
        {"ensemble.members": ["eisner", "arc-eager", "two-planar"], "ensemble.choose": False},
    ),
}
SMALL = {"tagger.model.budget": 8, "parser.model.budget": 12, "coref.model.budget": 40}
STORY = 'Mira lifts the jar. "I paint the boat," she said. Tomas said that he finds the jar.'


def freeze(nlp: Language, texts: list[str], corpus: list[Doc] | None = None) -> dict:
    archive, frozen = io.BytesIO(), {}
    with TemporaryDirectory() as folder, zipfile.ZipFile(archive, "w") as files:
        nlp.to_disk(folder)
        if corpus:
            write_docbin(corpus, Path(folder, "corpus.spacy"))
            frozen["corpus"] = as_conllu(Path(folder, "corpus.spacy"))
        for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
            entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())  # With a fixed date.
            files.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return frozen | {
        "predictions": {text: predictions(nlp(text)) for text in texts},
        "zip_base64": base64.encodebytes(archive.getvalue()).decode().split(),
    }


def for_sentences() -> Iterator[tuple[str, dict]]:
    rng = random.Random(0)
    texts = [TEXT, *(" ".join(scrambled(rng, 20)) for _ in range(3))]
    for name, (components, settings) in PIPELINES.items():
        nlp = blank_pipeline("xx", components, settings=settings)
        vocab = corpus_vocab(nlp)
        docs = [to_doc(sentence, vocab) for sentence in grammar.sentences(80)]
        train_pipeline(nlp, docs[:60], docs[60:])
        # Contractions are recorded one way for treebanks, and another for text.
        corpus = [next(doc for doc in docs if get_multiwords(doc)), nlp(TEXT)]
        yield name, freeze(nlp, texts, corpus if name == "second-order" else None)


def for_documents() -> Iterator[tuple[str, dict]]:
    samples, rng = list(read_samples("en-news")), random.Random(0)
    texts = [STORY, samples[-1].text, " ".join(rng.choices(STORY.split(), k=60))]
    nlp = blank_pipeline("xx", ["tagger", "parser", "coref"], preset="fast", settings=SMALL)
    docs = stories(corpus_vocab(nlp), 30, trees=True)
    train_pipeline(nlp, docs[:25], docs[25:])
    yield "coref", freeze(nlp, texts, [nlp(STORY)])
    nlp = blank_pipeline("xx", ["quotes"], settings={"quotes.model.budget": 16})
    reader = TextReader(corpus_vocab(nlp), "xx")
    docs = [make_doc(reader, text, key.quotations, key.clusters) for _, text, key in samples[:15]]
    yield "quotes", freeze(train_pipeline(nlp, docs[:12], docs[12:]), texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    for suffix, pipelines in ("", for_sentences), ("-documents", for_documents):
        path = FIXTURES / f"format-{FORMAT_VERSION}{suffix}.json"
        if not path.exists():
            srsly.write_json(path, dict(pipelines()))
            print(f"Wrote {path}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
