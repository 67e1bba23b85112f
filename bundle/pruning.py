"""Make the largest models fit the limit on the bundle's size."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_esl.calibrating import dev_data_in
from spacy_esl.learn.scorer import Scorer
from spacy_esl.learn.table import compact

# Against the defaults, these save two fifths of the parser's bytes for 0.2 LAS on dev.
SMALLEST_WEIGHT, FINEST_SCALE = 0.65, 0.6


def prune(
    nlp: Language, name: str, dev: Sequence[Doc], smallest_weight: float = SMALLEST_WEIGHT
) -> dict[str, float]:
    """A component's dev scores, once its light weights are dropped and the rest are rounded."""
    component = nlp.get_pipe(name)
    task = component.state.task
    for _, model in task.all_models():
        old = model.scorer
        table, scale = compact(
            old.table * np.float32(old.scale),
            old.n_labels,
            shrink=True,
            smallest_weight=smallest_weight,
            finest_scale=FINEST_SCALE,
        )
        model.finish(Scorer(old.features, old.templates, old.n_labels, table, scale))
    data = dev_data_in(nlp, component, list(dev))
    task.fit_thresholds(data.words, data.gold)
    component.state.statistics = component.measure(data)
    return task.score(task.predict(data.words), data.gold)
