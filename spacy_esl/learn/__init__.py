"""The engine: one inducer, one scorer, one learner. It knows no task and no spaCy."""

from .choices import Choices
from .choosing import ChoiceProblem, classify
from .induction import find_templates
from .label_sets import LabelSets
from .model import LinearModel, shuffled_epoch
from .perceptron import Problem, Structures
from .settings import Settings
from .structure import Structure
from .templates import Template

__all__ = [
    "ChoiceProblem",
    "Choices",
    "LabelSets",
    "LinearModel",
    "Problem",
    "Settings",
    "Structure",
    "Structures",
    "Template",
    "classify",
    "find_templates",
    "shuffled_epoch",
]
