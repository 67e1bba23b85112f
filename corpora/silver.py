"""Make silver-en-web, if the data folder lacks it: English text that a teacher has labelled."""

import argparse
import shutil
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import srsly
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_esl.cli.messages import say
from spacy_esl.components.base.pretrained import find_pipeline
from spacy_esl.corpus import Sentence, read_corpus
from spacy_esl.distillation.labelling import label
from spacy_esl.errors import EslError
from spacy_esl.streaming import Job
from spacy_esl.streaming.inputs import Reading

from .table import CORPORA, read_articles

FOLDER = "silver-en-web"
# The most words taken from each folder that is there.
WORDS = {
    "text-en-wikinews": 850_000,
    "text-en-wikipedia": 400_000,
    "text-en-oanc": 250_000,
    "text-en-ami": 100_000,
}


def make_silver(data: Path, teacher: str) -> None:
    """The folder appears whole. The labels are kept beside it until then, for a rerun to find."""
    find_pipeline(teacher)
    labelled, ewt = data / f"{FOLDER}-labelled", CORPORA["ewt"]

    def label_all(texts: Iterable[str], name: str) -> list[Path]:
        say(f"Labelling {FOLDER}/{name} with {teacher}")
        with TemporaryDirectory() as folder:
            srsly.write_jsonl(file := Path(folder, "text.jsonl"), ({"text": t} for t in texts))
            return label(Job(teacher), file, Reading(), labelled / name)

    random = Random(0)
    texts = list(_paragraphs(read_corpus(ewt.path(data, "train"))))
    for name, n_words in WORDS.items():
        texts += _sample(data / name, n_words, random)
    random.shuffle(texts)
    with TemporaryDirectory(dir=data) as temporary:
        (train := Path(temporary, FOLDER, "train")).mkdir(parents=True)
        for file in label_all(texts, "train"):
            shutil.copy(file, train)
        for split in "dev", "test":
            files = label_all(_paragraphs(read_corpus(ewt.path(data, split))), split)
            docs = (doc for file in files for doc in DocBin().from_disk(file).get_docs(Vocab()))
            DocBin(docs=docs).to_disk(train.with_name(f"{split}-web.spacy"))
        train.parent.rename(data / FOLDER)
    shutil.rmtree(labelled)


def _sample(folder: Path, n_words: int, random: Random) -> list[str]:
    """Whole articles, with their headlines."""
    articles = [
        f"{each.get('title', '')}\n\n" + each["text"].replace("\n", "\n\n")
        for file in sorted(folder.glob("*.jsonl*"))
        for each in read_articles(file)
    ]
    random.shuffle(articles)
    totals = accumulate(len(article.split()) for article in articles)
    return articles[: len(list(takewhile(lambda total: total <= n_words, totals)))]


def _paragraphs(sentences: Iterable[Sentence]) -> Iterator[str]:
    texts: list[str] = []
    for sentence in sentences:
        if texts and any(line.startswith(("# newpar", "# newdoc")) for line in sentence.comments):
            yield " ".join(texts)
            texts = []
        texts.append(sentence.text)
    yield " ".join(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has ud-en-ewt and text-en-*")
    parser.add_argument("--teacher", default="en_core_web_trf", help="installed, or its folder")
    options = parser.parse_args()
    if (options.data / FOLDER).exists():
        return say(f"{options.data / FOLDER} is there already.")
    try:
        make_silver(options.data, options.teacher)
    except (EslError, ValueError) as error:
        parser.exit(1, f"Error: Cannot make {FOLDER}: {error}\n")


if __name__ == "__main__":
    main()
