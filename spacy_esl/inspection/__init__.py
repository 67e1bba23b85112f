"""Seeing inside trained tasks: how sure each decision is, and why it beat its runner-up."""

from ..tasks.task import Task
from .arcs import GraphInspector
from .inspector import Inspector
from .links import LinkInspector
from .moves import TransitionInspector
from .speakers import SpeakerInspector
from .tags import TagInspector
from .votes import VoteInspector

INSPECTORS: dict[str, type[Inspector]] = {
    "tagger": TagInspector,
    "graph-parser": GraphInspector,
    "transition-parser": TransitionInspector,
    "ensemble": VoteInspector,
    "coref": LinkInspector,
    "quoter": SpeakerInspector,
}


def inspector_for(task: Task) -> Inspector | None:
    return INSPECTORS[task.kind](task) if task.kind in INSPECTORS else None
