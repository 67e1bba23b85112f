"""The base of components whose features include tags."""

from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..errors import CorpusError, EslError
from ..tasks.features.tags import TAG_COLUMNS, check_tags, useful_tags
from ..tasks.training import fit, jackknife
from ..tasks.words import Words
from .base.analysis import digest, table_digests
from .base.examples import References, TrainingData
from .base.preprocessing import add_senter, surface_tokens, train_contractions
from .base.state import ComponentState, Upstream
from .pipe import EslPipe

TAG_SOURCES = ("jackknife", "gold", "predicted")
N_FOLDS = 5


class TagReader(EslPipe):
    """The setting `tags` names the columns to read, and `train_tags` whose tags to train on.

    - "jackknife": those of the `esl_tagger` before it, each fold tagged by a fold model that
      never saw it. With no such tagger, the component trains one of its own and runs it privately.
    - "gold": the corpus's.
    - "predicted": those that annotating components put on the predicted Docs.
    """

    requires = (*EslPipe.requires, "token.pos", "token.tag", "token.morph")
    reuses_training_data = True

    def __init__(self, nlp: Language, name: str, model: Model, **settings: Any) -> None:
        super().__init__(nlp, name, model, **settings)
        check_tags(self.cfg["tags"])
        if self.cfg["train_tags"] not in TAG_SOURCES:
            raise EslError(
                f"train_tags must be one of {', '.join(TAG_SOURCES)}, "
                f"not {self.cfg['train_tags']!r}."
            )

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        self.prepare_preprocessing(state, references, nlp)
        if self.cfg["train_tags"] == "gold":
            return TrainingData(
                _with_gold_tags(references), references.gold, ("form", *TAG_COLUMNS)
            )
        if self.cfg["train_tags"] == "predicted":
            return TrainingData(_with_host_tags(references, nlp, self.name), references.gold)
        words, gold = references.bare(), references.gold
        if not (upstream := self.upstream_models(state)):
            return TrainingData(words, gold)
        tags = useful_tags(gold, self.cfg["tags"])
        tagged = self.jackknifed_tags(upstream[0], references, tags)
        columns = {name: tagged[name] for name in TAG_COLUMNS if name in tagged.columns}
        return TrainingData(words.with_columns(columns), gold)

    def prepare_preprocessing(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> None:
        """Take the splitter and tagger from the pipeline, else from the state, else train them."""
        earlier = self.earlier_components(nlp)
        tokens = surface_tokens(references, nlp)
        add_senter(state, tokens, [component.state for component in earlier])
        if self.cfg["train_tags"] != "jackknife":
            return
        gold = references.gold
        tags = useful_tags(gold, self.cfg["tags"])
        seed = state.task.settings.seed
        if taggers := [each for each in earlier if is_tagger(each)]:
            self.depend_on(state, taggers[-1:])
        elif state.upstream.private:
            return
        elif tags:
            from ..tasks.tagging.tagger import Tagger  # Only such training needs it.

            tagger = Tagger(seed=seed, tags=tags)
            tagger.word_clusters = state.task.word_clusters
            fit(tagger, references.bare(), gold)
            fingerprint = digest(gold, "private tagger", str(seed), *table_digests(tagger))
            own = ComponentState(tagger, self.lang, fingerprint.hex())
            own.contractions = train_contractions(tokens, seed)
            state.upstream = Upstream(private=[own])
        else:
            state.contractions = train_contractions(tokens, seed)

    def jackknifed_tags(
        self, tagger: ComponentState, references: References, tags: list[str]
    ) -> Words:
        """The corpus, with each fold tagged by a copy of the tagger trained on the others."""
        words, gold = references.with_features(tagger.task.user_features).bare(), references.gold
        tags = [name for name in tags if name in tagger.task.writes]
        if not tags:  # The corpus has none of its tags, so it cannot have been trained on it.
            return tagger.task.predict(words)
        return self.training.jackknife(
            tagger.fingerprint,
            digest(gold.without(["chunk"]), *tags),
            lambda: jackknife(tagger.task.blank(tags=tags), words, gold, N_FOLDS),
        )

    def training_data(self, references: References) -> TrainingData:
        state = self.state
        if self.cfg["train_tags"] == "gold":
            return TrainingData(_with_gold_tags(references), references.gold)
        if upstream := self.upstream_models(state):
            needed = sorted({*references.features, *upstream[0].task.user_features})
            words = upstream[0].task.predict(references.with_features(needed).bare())
            return TrainingData(words, references.gold)
        words = references.predicted()
        has_tags = all(map(words.has, state.task.reads))
        return TrainingData(words if has_tags else _with_gold_tags(references), references.gold)


def is_tagger(component: EslPipe) -> bool:
    return not set(component.state.task.writes).isdisjoint(TAG_COLUMNS)


def _with_gold_tags(references: References) -> Words:
    return references.bare().with_columns({name: references.gold[name] for name in TAG_COLUMNS})


def _with_host_tags(references: References, nlp: Language | None, name: str) -> Words:
    words = references.predicted()
    if not any(map(words.has, TAG_COLUMNS)) and nlp is not None:
        # spaCy initializes on bare Docs, so the earlier components must be run here.
        docs = [example.predicted.copy() for example in references.examples]
        for _, component in nlp.components[: nlp.component_names.index(name)]:
            docs = list(
                component.pipe(docs) if hasattr(component, "pipe") else map(component, docs)
            )
        words = references.predicted(docs)
    if not any(map(words.has, TAG_COLUMNS)):
        raise CorpusError(f'{name} has train_tags = "predicted", but nothing before it gives tags.')
    return words
