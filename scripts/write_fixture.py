"""Freeze a tiny pipeline and its predictions, so that later releases must go on agreeing with it.

Run this once for each new format version. A released fixture is never written again.
"""

import argparse
import base64
import io
import random
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly

from spacy_esl.corpus import to_doc, write_docbin
from spacy_esl.extensions import get_multiwords
from spacy_esl.learn.storage import FORMAT_VERSION
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from tests import grammar
from tests.components.helpers import TEXT, scrambled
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


def freeze(
    components: list[str], settings: dict[str, object], texts: list[str], with_corpus: bool
) -> dict:
    nlp = blank_pipeline("xx", components, settings=settings)
    vocab = corpus_vocab(nlp)
    docs = [to_doc(sentence, vocab) for sentence in grammar.sentences(80)]
    train_pipeline(nlp, docs[:60], docs[60:])
    archive, frozen = io.BytesIO(), {}
    with TemporaryDirectory() as folder, zipfile.ZipFile(archive, "w") as files:
        nlp.to_disk(folder)
        if with_corpus:  # Contractions are recorded one way for treebanks, and another for text.
            contracted = next(doc for doc in docs if get_multiwords(doc))
            write_docbin([contracted, nlp(TEXT)], Path(folder, "corpus.spacy"))
            frozen["corpus"] = as_conllu(Path(folder, "corpus.spacy"))
        for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
            entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())  # With a fixed date.
            files.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return frozen | {
        "predictions": {text: predictions(nlp(text)) for text in texts},
        "zip_base64": base64.encodebytes(archive.getvalue()).decode().split(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--force", action="store_true", help="replace an unreleased fixture")
    force = parser.parse_args().force
    path = FIXTURES / f"format-{FORMAT_VERSION}.json"
    if path.exists() and not force:
        parser.error(f"{path} exists already")
    rng = random.Random(0)
    texts = [TEXT, *(" ".join(scrambled(rng, 20)) for _ in range(3))]
    path.parent.mkdir(exist_ok=True)
    frozen = {
        name: freeze(*recipe, texts, name == "second-order") for name, recipe in PIPELINES.items()
    }
    srsly.write_json(path, frozen)
    print(f"Wrote {path}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
