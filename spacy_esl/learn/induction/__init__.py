"""The one inducer: Entropy-Guided Feature Induction, and the alternatives to it.

See Fernandes and Milidiú, "Entropy-Guided Feature Induction for Structure Learning".
"""

from collections.abc import Collection, Sequence

import numpy as np

from ..._util.arrays import Flags
from ..choices import Choices
from ..scorer import TEMPLATE_LIMIT
from ..settings import Settings
from ..templates import Template, basic_templates, quadratic_templates, written_templates
from .cross_validation import N_FOLDS
from .paths import plain_templates
from .search import search_templates

# With fewer decisions than this, held-out ones say nothing. Learning the sample by heart is then
# the most that a model can do, and what someone trying a few sentences expects.
FEWEST_TO_HOLD_OUT = 1000
MAX_CHOICES = 120_000  # Induction looks at no more, so that its time is bounded.
MAX_ROWS = 400_000  # A task that has more choices describes only a sample, to bound memory too.


def sample_for_induction(n_choices: int, seed: int) -> Flags:
    """Which of so many choices are worth describing for `find_templates`, bool[n_choices]."""
    return np.random.default_rng(seed).random(n_choices) * n_choices < MAX_ROWS


def find_templates(
    choices: Choices,
    settings: Settings,
    *,
    beside: Sequence[Template] = (),
    among: Collection[str] | None = None,
    needing: Collection[str] | None = None,
    fewest: int = FEWEST_TO_HOLD_OUT,
) -> list[Template]:
    """The templates that the settings ask for.

    A second kind of part is induced `beside` the templates of the first, which it should add
    to and not repeat. Its own are drawn from the features in `among`, and each has one of those
    in `needing`. With under `fewest` choices, the templates are those that learn them by heart.
    """

    def fits(template: Template) -> bool:
        return needing is None or any(name in needing for name in template)

    if not isinstance(settings.templates, str):
        return list(filter(fits, written_templates(settings.templates, choices.features)))
    columns = [k for k, name in enumerate(choices.features) if among is None or name in among]
    features = [choices.features[column] for column in columns]
    if settings.templates == "quadratic":
        return list(filter(fits, quadratic_templates(features)))
    singles = list(filter(fits, basic_templates(features)))
    if settings.templates == "basic":
        return singles

    open_choices = np.flatnonzero(choices.n_options() > 1).astype(np.int32)
    if not len(open_choices):
        return singles[: settings.budget]
    random = np.random.default_rng(settings.seed)
    choices = choices.take(np.sort(random.permutation(open_choices)[:MAX_CHOICES]))
    if settings.templates == "efi-plain":
        paths = plain_templates(choices.rows[:, columns], choices.classes(), features)
        return list(filter(fits, paths))[:TEMPLATE_LIMIT] or singles
    if len(choices) < fewest:
        choices = choices.take(np.tile(np.arange(len(choices), dtype=np.int32), N_FOLDS))
    return search_templates(choices, list(dict.fromkeys(features)), settings, beside, fits)
