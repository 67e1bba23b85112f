"""The paper's Tables 1 to 4: basic, quadratic, hand-written and induced templates side by side.

See Fernandes and Milidiú, "Entropy-Guided Feature Induction for Structure Learning".
Each task is trained with each source of templates. To add one, give it a `Recipe` and a `Row`.
"""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import spacy

from spacy_esl.metrics import bootstrap_difference

from . import written_templates
from .coreference import CorefCorpus
from .corpora import Corpus, make_parser
from .quotes import QuoteCorpus
from .treebanks import print_table

GENERATORS = ("basic", "quadratic", "written", "efi")


class Row(NamedTuple):
    written: Sequence[str]
    quadratic_epochs: int  # Its thousands of templates make an epoch slow.
    published: Mapping[str, float]  # By generator.
    best_cited: float | None  # The paper's "state of the art".
    caveat: str  # How our data differs from the paper's.


ROWS = {
    "mac-morpho": Row(
        written_templates.TAGGING,
        *(2, {"efi": 97.12}, 96.94),
        "Version 1's official test set. The paper does not give its split, and may have trained "
        "on dev too.",
    ),
    "brown": Row(
        written_templates.TAGGING,
        *(2, {"efi": 96.72}, 96.83),
        "Our own split by file, with 190 tags. The paper's split is unknown.",
    ),
    "conll2000": Row(
        written_templates.CHUNKING,
        *(5, {"quadratic": 93.48, "efi": 94.12}, 94.21),
        "The same test set and given tags. We hold out a tenth of train. The paper decodes by "
        "Viterbi, and its quadratic figure is a kernel's.",
    ),
    "bosque-chunks": Row(
        written_templates.CHUNKING,
        *(5, {"quadratic": 86.67, "efi": 87.72}, 87.46),
        "Chunks derived by rule from Bosque 7.4, with gold tags. The paper's file is another, "
        "harder one: compare only the differences.",
    ),
    "bosque-trees": Row(
        written_templates.PARSING,
        *(1, {"written": 90.06, "efi": 90.28}, 93.03),
        "UAS on UD Bosque with gold UPOS alone and punctuation scored. The paper has the CoNLL-X "
        "trees, and reaches 92.66 with two more basic features: compare only the differences.",
    ),
    "german": Row(
        written_templates.QUOTING,
        *(4, {"efi": 76.80}, 71.26),
        "Direct quotations with their speakers in German news, from raw text. The paper's corpus "
        "is GloboQuotes, which gives entities and coreference: compare only the differences.",
    ),
    "ontogum": Row(
        written_templates.LINKING,
        *(1, {}, None),
        "The paper's Table 4 has efi 8.54 above basic, on the dev set of CoNLL-2012. Here basic "
        "templates also find the mentions, and written ones only link them.",
    ),
}
NOTES = """\
Intervals are 95%, from a paired bootstrap over sentences or documents. Speed is one run in CPU
time, Doc in to Doc out."""


def compare(corpus: Corpus | QuoteCorpus | CorefCorpus, generators: Sequence[str]) -> None:
    row, columns, counts = ROWS[corpus.name], {}, {}
    settings = {
        "basic": {"templates": "basic"},
        "quadratic": {"templates": "quadratic", "model.epochs": str(row.quadratic_epochs)},
        "written": {"templates": json.dumps(list(row.written))},
        "efi": {},
    }
    for name in generators:
        model, cost = corpus.train(name, **settings[name])
        counts[name] = corpus.count(model)[corpus.recipe.score]
        component = spacy.load(model).pipeline[-1][1]
        columns[name] = {
            "Score": f"{100 * counts[name].f:.2f}",
            "Published": f"{row.published[name]:.2f}" if name in row.published else "",
            "efi's lead": "",
            "Templates": f"{sum(map(len, component.templates.values())):,}",
            "Epochs, at most": str(component.state.task.settings.epochs),
            "Training, CPU seconds": f"{cost.cpu_seconds:,.0f}",
            "Words a second": f"{corpus.words_a_second(model):,.0f}",
        }
    for name in counts.keys() - {"efi"} if "efi" in counts else ():
        lead, low, high = (100 * x for x in bootstrap_difference(counts["efi"], counts[name]))
        columns[name]["efi's lead"] = f"{lead:+.2f} ({low:+.2f} to {high:+.2f})"
    print_table(f"{corpus.name} {corpus.options.split}, {corpus.recipe.score}", columns)
    if row.best_cited:
        print(f"The best other figure that the paper cites is {row.best_cited}.", end=" ")
    print(f"{row.caveat}\n")


def main() -> None:
    parser = make_parser(__doc__, list(ROWS))
    parser.add_argument("--templates", nargs="+", choices=GENERATORS, default=GENERATORS)
    options = parser.parse_args()
    for name in options.corpora:
        kind = {"german": QuoteCorpus, "ontogum": CorefCorpus}.get(name, Corpus)
        compare(kind(name, options), options.templates)
    print(NOTES)


if __name__ == "__main__":
    main()
