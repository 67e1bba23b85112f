"""A pipeline's model card, made from its meta.json.

Beside spaCy's own keys, it reads:

- `limits`: sentences that say what the pipeline does badly or not at all;
- `performance_on`: the data that `performance` was measured on, and what was gold;
- `evaluations`: optionally more scores, as `{data and what was gold: {name: fraction}}`;
- `use` and `terms` in each of `sources`, which `bundle.sources.cite` gives.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy_esl.components.base.pretrained import PACKAGES

from .sources import LICENCE_URL

SCORE_NAMES = {
    "token_f": "Tokens, F1",
    "sents_f": "Sentences, F1",
    "pos_acc": "Coarse tags (UPOS)",
    "tag_acc": "Fine tags",
    "morph_acc": "Morphology",
    "lemma_acc": "Lemmas",
    "dep_uas": "Heads (UAS)",
    "dep_las": "Heads and relations (LAS)",
    "chunks_f": "Noun chunks, F1",
    "ents_f": "Entities, F1",
    "coref_conll_f": "Coreference, CoNLL F1",
    "quotes_f": "Quotations with their speakers, F1",
    "quote_spans_f": "Quotations, F1",
}
MOST_LABELS_SHOWN = 100  # More are folded away.


def model_card(meta: Mapping[str, Any]) -> str:
    """The card, in Markdown."""
    name = f"{meta['lang']}_{meta['name']}"
    sections = [
        f"# {name} {meta['version']}",
        meta["description"],
        *_usage(name, meta["lang"]),
        f"Its components are {_codes(meta['pipeline'])}.",
        "## Scores",
        *_scores({meta["performance_on"]: meta["performance"], **meta.get("evaluations", {})}),
        "## Limits",
        "\n".join(f"- {limit}" for limit in meta["limits"]),
        "## Labels",
        *(_labels(pipe, labels) for pipe, labels in meta["labels"].items() if labels),
        "## Sources and licences",
        f"The pipeline is under [{meta['license']}]({LICENCE_URL}), without warranty.",
        _table(["Source", "By", "Used for", "Licence"], map(_source, meta["sources"])),
    ]
    return "\n\n".join(sections) + "\n"


def _usage(name: str, lang: str) -> list[str]:
    if name not in PACKAGES.values():
        return ["It comes with spacy-esl:", f'```python\nnlp = spacy_esl.load("{lang}")\n```']
    return [
        "It needs spacy-esl, which is not on PyPI. In a clone of spacy-esl, install both:",
        f"```sh\npip install .\npip install ./pipelines/{name}\n```",
        f'```python\nnlp = spacy.load("{name}")\n```',
    ]


def _scores(evaluations: Mapping[str, Mapping[str, float]]) -> Iterable[str]:
    for data, scores in evaluations.items():
        rows = ([SCORE_NAMES.get(key, key), f"{100 * value:.1f}"] for key, value in scores.items())
        yield f"{data}:"
        yield _table(["Measure", "%"], rows)


def _labels(pipe: str, labels: Sequence[str]) -> str:
    listed = _codes(sorted(labels))
    if len(labels) <= MOST_LABELS_SHOWN:
        return f"**{pipe}**: {listed}"
    return (
        f"<details><summary><b>{pipe}</b>: {len(labels)} labels</summary>\n\n{listed}\n</details>"
    )


def _source(source: Mapping[str, str]) -> list[str]:
    name = f"[{source['name']}]({source['url']})" if "url" in source else source["name"]
    return [name, source["author"], source["use"], f"{source['license']}. {source['terms']}"]


def _codes(names: Iterable[str]) -> str:
    # The Penn Treebank's tag for an opening quotation mark is two backticks.
    return ", ".join(f"``` {name} ```" if "`" in name else f"`{name}`" for name in names)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
