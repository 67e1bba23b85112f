"""`spacy-esl convert`, which here also takes a split of PolNeAR or LitBank in its own layout."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly

from spacy_esl import cli

from .quotations import READERS

LAYOUTS = {"en-polnear/*": "polnear", "en-litbank/quotations/*": "litbank-quotes"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    options, others = parser.parse_known_args()
    corpus = options.corpus
    with TemporaryDirectory() as folder:
        for pattern, name in LAYOUTS.items():
            if corpus.match(pattern):
                articles = READERS[name](corpus)
                corpus = Path(folder, "quotes.jsonl")
                srsly.write_jsonl(corpus, (article.as_record() for article in articles))
        cli.main(["convert", str(corpus), *others])


if __name__ == "__main__":
    main()
