import textwrap

import numpy as np
import pytest
import spacy

from spacy_esl.components.base.batch import Batch
from spacy_esl.tasks.features.usage import Usage
from spacy_esl.tasks.segmentation.lines import STANDALONE, find_blocks

PROSE = (
    "The harbour board met on Friday in Port Ellen, where Captain Ross of the Northern Star gave "
    "his report: the pier - built in 1887. It had stood for 120 years (or so) - was unsafe. "
    'Dr. Amos said, "We must act." The vote was 7 to 2. Work starts in May.'
)
# Each is a list of blocks, some of which have wrapped lines.
LAYOUTS = [
    ["2.1 Water quality", "Samples were taken weekly at three sites."],
    ["Council approves a new budget after a long debate", "The vote was close."],
    ["• Fast delivery", "• Free returns", "• Friendly staff"],
    ["1. Open the lid", "2. Add water", "3. Press the button"],
    ["You will need:", "- two eggs", "- a cup of flour", "- some milk"],
    ["Shopping", "milk", "eggs", "brown bread"],
    ["apples", "grapes", "lemons"],
    [
        "Ann: are you coming to the show",
        "Bob: not sure yet, I have to",
        "Ann: ok let me know by six",
    ],
    [
        "[10:32] <ann> it broke again",
        "[10:33] <bob> which build",
        "[10:35] <ann> the one from today",
    ],
    ["are you coming tonight", "not sure yet", "ok let me know when you can"],
    ["Hi Tom,", "Thanks for the file. I will read it tonight.", "Best regards,", "Anna Berg"],
    ["# Install", "run the script and wait until it is\ndone with the files.", "## Usage"],
    ["| name | age |", "|------|-----|", "| anna | 31 |", "| omar | 45 |"],
    ["first name\tcity of birth\tknown for", "anna maria\tbuenos aires\tthe painting"],
    ["Results", "=======", "the yield rose in every field."],
    ["Ingredients", "2 cups flour", "1 tsp salt", "3 large eggs", "Mix them well."],
    [
        "the notes are on the page that\nhttps://example.org/"
        + "long/" * 20
        + "\nleads to, and in the box by the\ndoor."
    ],
    ["Anna Berg", "12 Mill Lane", "Oslo, Norway"],
    ["From: Anna Berg", "To: Omar Said", "Subject: the lease"],
    [
        "Terms",
        "(a) The tenant shall keep the garden in good\n    order and shall pay for the water.",
        "(b) The landlord shall repair the roof and the\n    Main Street gate within a month",
        "(c) Either party may end the lease.",
    ],
    ["> The ferry was late again this morning and so\n> we missed the train.", ">", "> Anna"],
    ["She has sold\nthe boat to a man from the coast, or so I hear."],
]


@pytest.fixture(scope="module")
def blocks():
    nlp = spacy.blank("en")
    usage = Usage.count([Batch([nlp(f"{PROSE} " * 20)]).texts])

    def find(text):
        doc = nlp(text)
        batch = Batch([doc])
        bounds, _ = find_blocks(batch.texts, usage.codes(batch.texts))
        firsts, lasts = batch.tokens[bounds[:-1]], batch.tokens[bounds[1:] - 1]
        return [doc[first : last + 1].text for first, last in zip(firsts, lasts, strict=True)]

    return find


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout[0][:20])
def test_headings_items_rows_and_turns_end_at_their_line_break(blocks, layout, newline):
    layout = [block.replace("\n", newline) for block in layout]
    assert blocks(newline.join(layout)) == layout


@pytest.mark.parametrize(
    "text", [PROSE, PROSE.lower(), PROSE.upper()], ids=["as is", "lower", "upper"]
)
def test_wrapped_prose_is_one_block_at_any_width(blocks, text):
    wrapped = [textwrap.fill(text, width) for width in range(20, 121)]
    assert [each for each in wrapped if len(blocks(each)) > 1] == []


@pytest.mark.parametrize("blank", ["\n\n", "\r\n\r\n", "\n \t\n", " \n\n\n  ", "\u2029"])
def test_each_paragraph_is_judged_alone(blocks, blank):
    paragraphs = ["\n".join(layout) for layout in LAYOUTS] + ["and so on", "until the end"]
    assert blocks(blank.join(paragraphs)) == [b for each in paragraphs for b in blocks(each)]


def test_a_long_run_of_equals_signs_needs_no_backtracking():
    run = "=" * 100_000
    assert STANDALONE.match(f"{run} Results {run}")
    assert not STANDALONE.match(f"{run} Results")


def test_a_long_paragraph_survives_a_word_with_a_break_in_it_and_chance_numbers():
    lines = ["The board met and heard that the cost of the pier had gone up for the"] * 300
    lines[100] = lines[200] = "12. Northern Star and that the cost of the pier had gone up for them"
    lines[50], lines[51] = f"{lines[50][:-4]} 40", f"000 {lines[51][4:]}"
    doc = spacy.blank("en")("\n".join(lines))
    number = next(token.i for token in doc if token.text == "40")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[number : number + 3])
    texts = Batch([doc]).texts
    bounds, _ = find_blocks(texts, np.zeros(len(texts), dtype=np.uint32))
    assert bounds.tolist() == [0, len(texts)]
