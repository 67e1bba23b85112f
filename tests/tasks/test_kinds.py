import pytest

from spacy_esl.errors import EslError, ModelError
from spacy_esl.tasks.segmentation.senter import Senter
from spacy_esl.tasks.task import Task


def test_a_task_defined_elsewhere_is_saved_under_its_own_kind():
    class Paragraphs(Senter):
        kind = "test-paragraphs"

    class Tweaked(Senter):
        """It has no kind of its own, and must not take over its parent's."""

    assert type(Task.from_state(Paragraphs().to_state())) is Paragraphs
    assert type(Task.from_state(Tweaked().to_state())) is Senter


def test_a_kind_of_ours_cannot_be_taken():
    with pytest.raises(EslError, match="'tagger' is taken"):
        type("Mine", (Senter,), {"kind": "tagger", "__module__": __name__})


def test_an_unknown_kind_says_what_to_do():
    with pytest.raises(ModelError, match="'absent': import the code"):
        Task.from_state(Senter().to_state() | {"kind": "absent"})
