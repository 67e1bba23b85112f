import random

import pytest
import spacy
from spacy.tokens import Doc

from spacy_esl.components.base.batch import Batch
from spacy_esl.tasks.features.punctuation.marks import marked_pieces
from spacy_esl.tasks.features.punctuation.tokens import Punctuation

NLP = spacy.blank("en")


def readings(text):
    """The texts of all the candidates, and of the likely ones."""
    doc = NLP(text) if isinstance(text, str) else Doc(NLP.vocab, text)
    batch = Batch([doc])
    punctuation = Punctuation(batch.segment())
    tokens = batch.token_of.tolist()
    return [
        [
            doc[tokens[start] : tokens[end - 1] + 1].text
            for start, end in each[["start", "end"]].tolist()
        ]
        for each in marked_pieces(punctuation)
    ]


@pytest.mark.parametrize(
    "marks", ['""', "“”", "„“", "„”", "””", "«»", "»«", "''", "‘’", "‚‘", "‹›", ("``", "''")]
)
def test_each_tradition_pairs_its_marks(marks):
    first, second = (f"{marks[0]}{words}{marks[1]}" for words in ("Come in,", "and sit."))
    spaced = f"{first} she said, {second} He sat."
    if marks[0] in ("‹", "``"):  # The English tokenizer does not split these off.
        words = [marks[0], "Come", "in", ",", marks[1], "she", "said", "."]
        assert readings(words)[1] == [" ".join(words[:5])]
    else:
        assert readings(spaced)[1] == [first, second]


@pytest.mark.parametrize(
    ("text", "likely"),
    [
        ('The 12" pipe burst. "Shut the valve," said Mira.', ['"Shut the valve,"']),
        ('"Fetch the 12" pipe," said Mira.', ['"Fetch the 12" pipe,"']),
        ("The boys' coats and the girls' hats don't fit.", []),
        ("'The boys' coats don't fit,' she said.", ["'The boys' coats don't fit,'"]),
        ('“Mind the step," he said.', ['“Mind the step,"']),
        ("Il dit : « Bonjour. » Puis : « Adieu. »", ["« Bonjour. »", "« Adieu. »"]),
        ("\"He said, 'Go,' and left.\"", ["\"He said, 'Go,' and left.\"", "'Go,'"]),
        ("“He said “go” and left.”", ["“He said “go” and left.”"]),
        ('"One.\n\n"Two.\n\n"Three," she said.', ['"One.\n\n"Two.\n\n"Three,"']),
        ('"Never closed.\n\nHe left. "Fine," she said.', ['"Never closed.', '"Fine,"']),
        ("— Wait — said Ana. — Please.\n\nShe — tired — sat.", ["— Wait", "— Please."]),
        ('"Oh, well"--he coughed--"not now."', ['"Oh, well"--he', 'coughed--"not now."']),
    ],
)
def test_the_likely_reading(text, likely):
    assert readings(text)[1] == likely


@pytest.mark.parametrize(
    ("text", "piece"),
    [
        ('"One.\n\n"Two," she said.', '"One.'),
        ('"One.\n\n"Two," she said.', '"Two,"'),
        ('It rained. Go home," she said.', 'Go home,"'),
        ('"Go home. She left. It rained.', '"Go home.'),
        ("— Go home, she said.", "— Go home,"),
    ],
)
def test_other_readings_are_offered(text, piece):
    assert piece in readings(text)[0]


def test_tokenized_straight_marks_pair_off():
    words = ['"', "Go", ",", '"', "he", "said", ".", '"', "Now", ".", '"', '"', "No", ".", '"']
    assert readings(words)[1] == ['" Go , "', '" Now . "', '" No . "']


def test_wrapped_lines_are_not_paragraphs():
    text = '"I went down to the\nriver and sat there.\nNobody came by all\nday," she said.'
    assert readings(text)[0] == [text[:-10]]


def test_any_run_of_marks_gives_a_bounded_number_of_pieces():
    choose = random.Random(0)
    symbols = [*"\"\"''“”‘’«»„—.,", "word", "Word", "7", " ", " ", " ", "\n\n"]
    for _ in range(100):
        text = "x" + "".join(choose.choices(symbols, k=60))
        candidates, likely = readings(text)
        assert set(likely) <= set(candidates)
        assert len(candidates) < 12 * len(text)
