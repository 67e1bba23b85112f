import re
from pathlib import Path

import numpy as np

from spacy_esl.tasks.training import fit
from spacy_esl.tasks.words import Column, Words, bounds_of, yes_or_no

from . import grammar

ARCHITECTURE = Path(__file__).parents[1] / "docs/architecture.md"


def lowered_and_gold(sentences):
    forms = [form for sentence in sentences for form in sentence.forms]
    words = Words(bounds_of(list(map(len, sentences))), {"form": Column.of(map(str.lower, forms))})
    capitals = yes_or_no(np.array([form.istitle() for form in forms]))
    return words, words.with_columns({"capital": capitals})


def test_the_example_task_learns():
    (code,) = re.findall(r"```python\n(.*?)```", ARCHITECTURE.read_text("utf-8"), re.DOTALL)
    exec(code, example := {})
    task = fit(example["Capitals"](), *lowered_and_gold(grammar.sentences(100)))
    words, gold = lowered_and_gold(grammar.sentences(30, seed=1))
    assert task.score(task.predict(words), gold)["capitals_acc"] > 0.99
