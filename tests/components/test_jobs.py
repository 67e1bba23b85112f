import threading

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_esl.components.base.jobs import _shared_pool, run_jobs

VOCAB = Vocab()
DOCS = [Doc(VOCAB, ["word"] * (n % 7)) for n in range(50)]


@pytest.mark.parametrize("n_threads", [1, 2, 3])
@pytest.mark.parametrize("batch_size", [1, 8, 1000])
def test_docs_come_back_once_each_and_in_order(batch_size, n_threads):
    assert list(run_jobs(list, iter(DOCS), batch_size, n_threads)) == DOCS


def test_a_pipeline_keeps_to_its_threads():
    _shared_pool.cache_clear()  # A Ctrl-C as a pool starts a thread makes it lose count.
    used = set()

    def job(docs):
        used.add(threading.get_ident())
        return docs

    assert list(run_jobs(job, run_jobs(job, DOCS, 4, 2), 4, 2)) == DOCS
    assert len(used) <= 2 and threading.get_ident() not in used


def test_a_job_may_run_a_threaded_pipeline_of_its_own():
    assert list(run_jobs(lambda docs: list(run_jobs(list, docs, 2, 2)), DOCS, 8, 2)) == DOCS
