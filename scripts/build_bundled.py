"""Train the bundled English pipeline on UD English-EWT and the commercially usable part of GUM."""

import argparse
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language
from spacy.tokens import Doc

from spacy_esl.cli.messages import format_scores, say
from spacy_esl.components.pretrained import BUNDLED
from spacy_esl.corpus import Sentence, read_corpus, to_doc
from spacy_esl.pipelines import blank_pipeline, corpus_vocab, train_pipeline
from spacy_esl.saving import save_pipeline

from .noun_chunks import with_noun_chunks
from .usable_gum import usable_gum

COMPONENTS = ["senter", "tagger", "chunker", "parser"]
# One type of chunk needs few templates.
SETTINGS = {"chunker.noun_chunks": True, "chunker.model.budget": 48}
META = {
    "name": "esl",
    "version": version("spacy-esl"),
    "spacy_version": ">=3.8,<4",
    "description": "English, with the tags, trees and noun phrases of Universal Dependencies.",
    "license": "CC BY-SA 4.0",
    "sources": [
        {
            "name": "UD English-EWT r2.16",
            "url": "https://github.com/UniversalDependencies/UD_English-EWT",
            "license": "CC BY-SA 4.0",
            "author": "Silveira, Manning, de Marneffe, Schneider and others",
        },
        {
            "name": "UD English-GUM r2.16, without its non-commercial genres",
            "url": "https://github.com/UniversalDependencies/UD_English-GUM",
            "license": "Annotation CC BY 4.0; texts CC BY, CC BY-SA or public domain, by genre",
            "author": "Zeldes and students at Georgetown University",
        },
    ],
}


def as_docs(sentences: Iterable[Sentence], nlp: Language) -> list[Doc]:
    vocab = corpus_vocab(nlp)
    return [to_doc(with_noun_chunks(sentence), vocab) for sentence in sentences]


def build(data: Path, folder: Path) -> None:
    nlp = blank_pipeline("en", COMPONENTS, preset="accurate", settings=SETTINGS)
    train = as_docs(read_corpus(data / "ud-en-ewt/train.conllu"), nlp)
    train += as_docs(usable_gum(data / "ud-en-gum/train.conllu.gz"), nlp)
    dev = as_docs(read_corpus(data / "ud-en-ewt/dev.conllu"), nlp)
    train_pipeline(nlp, train, dev, lambda name, n, dev: say(f"{name} {n} {format_scores(dev)}"))
    nlp.meta.update(META)
    save_pipeline(nlp, folder, forms={token.text for doc in train for token in doc})


def synchronize(new: Path, old: Path) -> Iterator[str]:
    """Make `old` equal `new`, touching only what differs, and say what that was."""
    names = [{f.relative_to(top) for f in top.rglob("*") if f.is_file()} for top in (new, old)]
    for name in sorted(names[1] - names[0]):
        (old / name).unlink()
        yield f"Removed {name}"
    for name in sorted(names[0]):
        data = (new / name).read_bytes()
        if name not in names[1] or data != (old / name).read_bytes():
            (old / name).parent.mkdir(parents=True, exist_ok=True)
            (old / name).write_bytes(data)
            yield f"Wrote {name}: {len(data):,} bytes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds ud-en-ewt and ud-en-gum")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        build(options.data, Path(folder))
        print("\n".join(synchronize(Path(folder), BUNDLED / "en")) or "Nothing changed.")


if __name__ == "__main__":
    main()
