"""A long run: its memory, its progress and its pipeline."""

import pickle
import random
import shutil
import weakref
from functools import partial

import pytest
import spacy

import spacy_esl
from spacy_esl.errors import EslError
from spacy_esl.streaming import Job, annotator
from spacy_esl.streaming.inputs import Record
from spacy_esl.streaming.writers import as_jsonl

from ..components.helpers import TEXT
from .helpers import STORY, parse_lines, write_records


def test_new_words_do_not_pile_up(model_dir, monkeypatch):
    monkeypatch.setattr(annotator, "MAX_NEW_STRINGS", 300)
    worker = annotator.Annotator(partial(spacy.load, model_dir), as_jsonl, gold_tags=False)
    first, rng = weakref.ref(worker.pipeline()), random.Random(0)
    ceiling, results = len(first().vocab.strings) + 300, set()
    for _ in range(4):
        new_words = " ".join(rng.randbytes(5).hex() for _ in range(100))
        item = annotator.WorkItem(0, [Record("", 1, TEXT), Record("", 2, new_words)])
        results.add(worker(item).rendered[0])
        assert len(worker.pipeline().vocab.strings) <= ceiling
    assert first() is None and len(results) == 1


def test_a_pipeline_that_is_replaced_midway_is_not_mixed_in(model_dir, tmp_path, monkeypatch):
    monkeypatch.setattr(annotator, "MAX_NEW_STRINGS", -1)
    meta = shutil.copytree(model_dir, tmp_path / "model") / "meta.json"

    def change(summary):
        meta.write_text(meta.read_text() + "\n")

    job = Job(str(meta.parent), batch_words=1, progress=change)
    with pytest.raises(EslError, match="changed while it was in use"):
        job.to_file([write_records(tmp_path / "in.jsonl", 2)], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_progress_is_shown_after_each_batch(model_dir, tmp_path):
    counts = []
    job = Job(str(model_dir), batch_words=1, progress=lambda now: counts.append(now.n_tokens))
    job.to_file([write_records(tmp_path / "in.jsonl", 5)], tmp_path / "out")
    written = parse_lines((tmp_path / "out").read_text())
    assert len(set(counts)) == 5 and counts[-1] == sum(len(each["tokens"]) for each in written)


def test_a_pipeline_sent_as_bytes_gives_the_same_results():
    settings = {"components": {"esl_parser": {"confidence": True}}}
    load = partial(spacy_esl.load, "en", config=settings, disable=["esl_chunker"])
    worker = annotator.Annotator(load, as_jsonl, gold_tags=False)
    item = annotator.WorkItem(0, [Record("", 1, STORY)])
    assert pickle.loads(pickle.dumps(worker.portable()))(item) == worker(item)
