"""Our chunk reader and scores against a port of the official scorer."""

import random

import pytest

from spacy_esl.corpus import read_corpus
from spacy_esl.metrics import score

conlleval = pytest.importorskip("conlleval")


@pytest.mark.parametrize("positions", ["BI", "BIES"])
def test_random_labels(tmp_path, positions):
    rng = random.Random(0)
    labels = ["O"] + [f"{position}-{kind}" for position in positions for kind in ("NP", "VP")]
    rows = []
    for _ in range(300):
        for gold in rng.choices(labels, k=rng.randint(1, 12)):
            rows.append(f"word {gold} {gold if rng.random() < 0.8 else rng.choice(labels)}")
        rows.append("")
    path = tmp_path / "chunks"
    path.write_text("\n".join(rows))

    ours = score(read_corpus(path, chunk_column=1), read_corpus(path, chunk_column=2))
    official = conlleval.evaluate(rows)["overall"]["chunks"]["evals"]
    expected = [official["prec"], official["rec"], official["f1"]]
    assert [ours["chunks_p"], ours["chunks_r"], ours["chunks_f"]] == pytest.approx(expected)
