"""List a pipeline's templates by importance, and draw its decision trees."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..components.base.analysis import analyse
from ..components.pipe import EslPipe
from ..errors import EslError
from ..inspection.importance import Importance, measure_importance
from ..learn.templates import Template, parse_template
from ..learn.tree_summary import TreeSummary

BAR_WIDTH = 20


class Branch(NamedTuple):
    text: str
    below: Sequence["Branch"] = ()


@dataclass(frozen=True)
class ModelTemplates:
    """One linear model's templates, with the share of each if that was measured."""

    name: str
    shares: dict[str, float | None]  # Greatest first.
    tree: TreeSummary | None

    @property
    def is_ranked(self) -> bool:
        return None not in self.shares.values()

    def table(self, top: int | None = None) -> str:
        shown = list(self.shares.items())[:top]
        greatest = shown[0][1]
        lines = [
            f"{share:7.1%}  {'█' * round(BAR_WIDTH * share / greatest):{BAR_WIDTH}}  {template}"
            if share is not None and greatest
            else f"  {template}"
            for template, share in shown
        ]
        if n_more := len(self.shares) - len(shown):
            lines.append(f"  and {n_more} more")
        title = f"{self.name}: {len(self.shares)} templates"
        if not self.is_ranked:
            title += ", unranked"
        return "\n".join([title, *lines])

    def drawing(self, top: int | None = None) -> str:
        """The saved tree or else the templates, merged where they share features, as text."""
        if self.tree:
            root = _decision("all cases", self.tree)
            return "\n".join([f"{self.name}: the top of a decision tree", root.text, *_draw(root)])
        shown = {parse_template(name): share for name, share in list(self.shares.items())[:top]}
        title = f"{self.name}: no tree was saved, so these are templates, merged where they agree"
        return "\n".join([title, *_draw(Branch("", _merge(shown)))])


def list_templates(nlp: Language, docs: Sequence[Doc] = ()) -> list[ModelTemplates]:
    """Each model's templates, ranked on these annotated Docs or else on the dev data."""
    models = []
    for name, component in nlp.pipeline:
        if isinstance(component, EslPipe):
            importance = _importance(component, docs)
            for model, templates in component.templates.items():
                known = importance.get(model, {})
                ranked = sorted(templates, key=lambda template: -known.get(template, 0))
                shares = {template: known.get(template) for template in ranked}
                tree = component.state.trees.get(model)
                if tree and (inspector := component.inspector):
                    tree = _with_answer_names(tree, inspector.tree_answers)
                models += [ModelTemplates(f"{name}/{model}", shares, tree)] if shares else []
    if not models:
        raise EslError("The pipeline has no spacy-esl component, and so no templates.")
    return models


def _importance(component: EslPipe, docs: Sequence[Doc]) -> Importance:
    state = component.state
    for batch, words in analyse(state, [doc for doc in docs if len(doc)], (), component.name):
        if len(words):
            return measure_importance(state.task, component.read_context(batch, words))
    return component.statistics.importance if component.statistics else {}


def _with_answer_names(node: TreeSummary, names: Mapping[str, str]) -> TreeSummary:
    branches = [(value, _with_answer_names(below, names)) for value, below in node["branches"]]
    return {
        **node,
        "answer": names.get(node["answer"], node["answer"]),
        "branches": branches,
    }


def _decision(condition: str, node: TreeSummary) -> Branch:
    below = [_decision(f"{node['feature']} = {value}", each) for value, each in node["branches"]]
    if below and (rest := node["n_cases"] - sum(each["n_cases"] for _, each in node["branches"])):
        below.append(Branch(f"other values of {node['feature']}  ({rest:,})"))
    return Branch(
        f"{condition}  →  {node['answer']}  ({node['share']:.0%} of {node['n_cases']:,})", below
    )


def _merge(shares: dict[Template, float | None]) -> list[Branch]:
    """The templates as a trie, commonest feature first, since they do not record their paths."""
    branches, rest = [], {names: share for names, share in shares.items() if names}
    while rest:
        ((feature, _),) = Counter(name for names in rest for name in names).most_common(1)
        inside = {
            tuple(name for name in names if name != feature): rest.pop(names)
            for names in list(rest)
            if feature in names
        }
        mark = "" if () not in inside else "  ●" if inside[()] is None else f"  ● {inside[()]:.1%}"
        branches.append(Branch(feature + mark, _merge(inside)))
    return branches


def _draw(branch: Branch) -> Iterator[str]:
    for number, each in enumerate(branch.below, 1):
        fork, stem = ("└─ ", "   ") if number == len(branch.below) else ("├─ ", "│  ")
        yield fork + each.text
        yield from (stem + line for line in _draw(each))
