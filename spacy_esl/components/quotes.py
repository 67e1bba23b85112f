"""The component `esl_quotes`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..errors import CorpusError, EslError
from ..extensions import QUOTES_KEY, TURNS_KEY
from ..metrics.quotes import MATCHING_RULE, NamedQuotation, score_names, score_quotations
from ..quotes import (
    NAME_THRESHOLD,
    PREDICTED,
    THRESHOLD_KEY,
    answer_key,
    extend_quotes,
    get_quotes,
    set_quotes,
)
from ..tasks.features.tags import TAG_COLUMNS
from ..tasks.quotes.annotation import quotations_in, with_quotations
from ..tasks.quotes.quoter import Quoter
from ..tasks.quotes.screening import default_word_lists
from ..tasks.task import Task
from ..tasks.words import Words
from ..transcripts import find_lines, with_turns
from .base.batch import Batch
from .base.examples import References, TrainingData
from .base.state import ComponentState
from .document_pipe import DocumentPipe
from .pipe import EslPipe
from .quote_spans import by_doc, read_clusters, read_quotations, read_scopes
from .span_confidence import write_speaker_confidence


class QuotesPipe(DocumentPipe):
    """Sets the span groups that `doc._.quotes` reads."""

    factory = "esl_quotes"
    requires = (*DocumentPipe.requires, "doc._.coref_clusters")
    scores: ClassVar = {
        "quote_spans_f": "Quotations",
        "quotes_f": "  with speakers",
        "direct_quote_spans_f": "Direct quotations",
        "direct_quotes_f": "  with speakers",
        "speaker_names_precision": "Names, precision",
        "speaker_names_coverage": "Names, coverage",
    }
    scored_on_text = True
    matching_rule = MATCHING_RULE
    explainer = "spacy_esl.inspection.speakers:SpeakerInspector"
    task_type = Quoter

    def __init__(
        self, nlp: Language, name: str, model: Model, *, name_threshold: float, **settings: Any
    ) -> None:
        if not 0 <= name_threshold <= 1:
            raise EslError(f"name_threshold must be from 0 to 1, not {name_threshold!r}.")
        super().__init__(nlp, name, model, **settings)
        self.name_threshold = name_threshold

    def make_task(self) -> Task:
        return Quoter(**self.options)

    def references(self, examples: Iterable[Example], features: Sequence[str]) -> References:
        references = super().references(self.annotated(examples), features)
        batch = references.batch
        gold = references.gold.with_columns({"marked": read_scopes(batch)})
        references.gold = with_quotations(gold, read_quotations(batch))
        return references

    def is_annotated(self, reference: Doc) -> bool:
        return QUOTES_KEY in reference.spans and super().is_annotated(reference)

    def read_context(self, batch: Batch, words: Words) -> Words:
        words = super().read_context(batch, words)
        return words.with_spans({"clusters": read_clusters(batch, batch.docs)})

    def read_kept(self, batch: Batch, words: Words) -> Words:
        return with_quotations(words, read_quotations(batch))

    def prepare(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> TrainingData:
        if not references.gold.has("quotes"):
            raise CorpusError(
                'The corpus has no quotations to learn. Give JSON Lines with "text" and "quotes", '
                f"brat's .txt and .ann files, or Docs with doc.spans[{QUOTES_KEY!r}]."
            )
        state.task.update_facts(word_lists=default_word_lists(self.lang))
        return self._with_found_clusters(super().prepare(state, references, nlp), references)

    def prepare_preprocessing(
        self, state: ComponentState, references: References, nlp: Language | None
    ) -> None:
        """The task ignores sentences, so it needs a splitter only for a tagger's sake."""
        if any(map(references.gold.has, TAG_COLUMNS)) or self.earlier_components(nlp):
            super().prepare_preprocessing(state, references, nlp)

    def training_data(self, references: References) -> TrainingData:
        return self._with_found_clusters(super().training_data(references), references)

    def _with_found_clusters(self, data: TrainingData, references: References) -> TrainingData:
        """The data with the clusters of the resolver before us, if any, in place of the gold."""
        words = data.words.without(["clusters", "marked"])
        earlier = self.position.earlier
        ours = [each for each in earlier if isinstance(each, EslPipe) and each.is_initialized]
        if any("doc._.coref_clusters" in each.assigns for each in ours):
            copies = [_unannotated(doc) for doc in references.batch.docs]
            for each in ours:  # The resolver needs its tagger and parser.
                copies = list(each.pipe(copies))
            words = words.with_spans({"clusters": read_clusters(references.batch, copies)})
        return replace(data, words=words)

    def set_annotations(self, docs: Iterable[Doc], results: list[tuple[Batch, Words]]) -> None:
        super().set_annotations(docs, results)
        for doc in docs:
            if not len(doc):
                set_quotes(doc, [])

    def write(self, batch: Batch, words: Words) -> None:
        store = set_quotes if self.overwrite else extend_quotes
        # A model that has no word lists is of a kind whose every speaker is named.
        label = "" if self.state.task.facts.word_lists is None else PREDICTED
        for doc, quotations in zip(batch.docs, by_doc(batch, quotations_in(words)), strict=True):
            kept = () if self.overwrite else [each.in_tokens().parts for each in get_quotes(doc)]
            lines = find_lines(doc) if TURNS_KEY in doc.spans.data else ()
            store(doc, with_turns(quotations, lines, kept) if lines else quotations, label)
            if self.name_threshold != NAME_THRESHOLD:
                doc.spans[QUOTES_KEY].attrs[THRESHOLD_KEY] = self.name_threshold
        if "speaker_confidence" in words.spans:
            write_speaker_confidence(batch, words.spans["speaker_confidence"])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = [example for example in examples if QUOTES_KEY in example.reference.spans]
        scores = score_quotations(
            (answer_key(example.reference) for example in examples),
            ([quote.in_characters() for quote in get_quotes(eg.predicted)] for eg in examples),
        )
        scores |= score_names(
            (_with_aliases(example.reference) for example in examples),
            (_with_names(example.predicted) for example in examples),
        )
        return scores if examples else dict.fromkeys(scores)


def _with_names(doc: Doc) -> list[NamedQuotation]:
    return [
        NamedQuotation(quote.in_characters(), [quote.speaker_name or ""] if quote.is_named else [])
        for quote in get_quotes(doc)
    ]


def _with_aliases(doc: Doc) -> list[NamedQuotation]:
    """The gold quotations, each with the names in its speaker's own words and cluster."""
    from ..naming.speakers import SpeakerNames

    quotes = get_quotes(doc)
    names = SpeakerNames(doc, [quote.in_tokens() for quote in quotes], [True] * len(quotes), 1.0)
    return [NamedQuotation(q.in_characters(), names.aliases(k)) for k, q in enumerate(quotes)]


def _unannotated(doc: Doc) -> Doc:
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    return Doc(doc.vocab, words, spaces)
