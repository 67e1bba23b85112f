"""The component `esl_quotes`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import CorpusError
from ..extensions import QUOTES_KEY
from ..metrics.quotes import MATCHING_RULE, score_quotations
from ..quotes import answer_key, extend_quotes, get_quotes, set_quotes
from ..tasks.features.tags import TAG_COLUMNS
from ..tasks.quotes.annotation import quotations_in, with_quotations
from ..tasks.quotes.quoter import Quoter
from ..tasks.task import Task
from ..tasks.words import Words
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
    }
    scored_on_text = True
    matching_rule = MATCHING_RULE
    explainer = "spacy_esl.inspection.speakers:SpeakerInspector"
    task_type = Quoter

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
        for doc, quotations in zip(batch.docs, by_doc(batch, quotations_in(words)), strict=True):
            store(doc, quotations)
        if "speaker_confidence" in words.spans:
            write_speaker_confidence(batch, words.spans["speaker_confidence"])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = [example for example in examples if QUOTES_KEY in example.reference.spans]
        scores = score_quotations(
            (answer_key(example.reference) for example in examples),
            ([quote.in_characters() for quote in get_quotes(eg.predicted)] for eg in examples),
        )
        return scores if examples else dict.fromkeys(scores)


def _unannotated(doc: Doc) -> Doc:
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    return Doc(doc.vocab, words, spaces)
