"""What the components of a pipeline declare, whether they are of this package or not."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language

from .pipe import EslPipe

TAG_ATTRIBUTES = ("token.tag", "token.pos", "token.morph")
# Another package's component declares no scope, so one that assigns these is given documents.
DOCUMENT_ATTRIBUTES = ("doc.spans", "doc._.coref_clusters")


def our_components(nlp: Language) -> dict[str, EslPipe]:
    """The enabled components that are built on this package, by name and in order."""
    return {name: each for name, each in nlp.pipeline if isinstance(each, EslPipe)}


def assigns(nlp: Language, name: str) -> Sequence[str]:
    """The attributes that a component sets, by spaCy's names, such as "token.tag"."""
    component = nlp.get_pipe(name)
    if isinstance(component, EslPipe):
        return component.assigns
    return list(nlp.get_pipe_meta(name).assigns)


def assigned(nlp: Language) -> list[str]:
    """The attributes that any enabled component sets, in the pipeline's order."""
    return list(dict.fromkeys(each for name in nlp.pipe_names for each in assigns(nlp, name)))


def document_components(nlp: Language) -> list[str]:
    """The names of the enabled components whose scope is the document."""
    return [name for name in nlp.pipe_names if _scope(nlp, name) == "document"]


def reads_documents(nlp: Language) -> bool:
    """Whether a corpus must reach the pipeline as whole documents, and not sentence by sentence."""
    return bool(document_components(nlp))


def gold_tag_options(nlp: Language) -> dict[str, Any]:
    """Keywords for `nlp.pipe`, with which our taggers only fill gaps and any others are off."""
    ours = our_components(nlp)
    others = [name for name in nlp.pipe_names if name not in ours]
    return {
        "component_cfg": {name: {"gold_tags": True} for name in ours},
        "disable": [name for name in others if set(assigns(nlp, name)) & set(TAG_ATTRIBUTES)],
    }


def _depends_on(component: EslPipe, other: EslPipe) -> bool:
    """Whether the component reads an attribute that the other introduces.

    A parser both requires sentences and assigns them, so it does not introduce them.
    """
    return not (set(other.assigns) - set(other.requires)).isdisjoint(component.requires)


def in_dependency_order(components: Mapping[str, EslPipe]) -> list[str]:
    """The names in the order given, but with each after those that it depends on.

    Where there is a choice, one that overwrites its own input waits until the others have read
    that, and one that declares nothing that it assigns comes last.
    """

    def lateness(name: str) -> tuple[bool, bool]:
        component = components[name]
        return not component.assigns, bool(set(component.assigns) & set(component.requires))

    waiting = sorted(components, key=lateness)
    ordered = []
    while waiting:
        ready = (
            name
            for name in waiting
            if not any(_depends_on(components[name], components[other]) for other in waiting)
        )
        ordered.append(next(ready, waiting[0]))
        waiting.remove(ordered[-1])
    return ordered


def _scope(nlp: Language, name: str) -> str:
    assigns_documents = not set(assigns(nlp, name)).isdisjoint(DOCUMENT_ATTRIBUTES)
    return getattr(nlp.get_pipe(name), "scope", "document" if assigns_documents else "sentence")
