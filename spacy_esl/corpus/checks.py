"""Everything that is wrong with a corpus, and what it holds, from one pass over it."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from spacy.tokens import Doc
from spacy.vocab import Vocab

from .. import limits
from ..decode.trees import is_projective
from ..errors import CorpusError
from ..quotes import get_quotes
from .documents import document_name, find_clusters, group_sentences
from .io.source import Source, open_sources
from .raw_text import ReadOptions, TextReader
from .read import Item, read_source
from .sentence import Chunk, Sentence

# Each label set's column in a Sentence, and the most labels that can be learned.
LABEL_SETS = {
    "UPOS tags": ("upos", limits.MAX_TAGS),
    "XPOS tags": ("xpos", limits.MAX_TAGS),
    "feature sets": ("feats", limits.MAX_TAGS),
    "relations": ("deprels", limits.MAX_RELATIONS),
    "chunk types": ("phrases", limits.MAX_CHUNK_TYPES),
    "entity types": ("entities", limits.MAX_CHUNK_TYPES),
}


@dataclass
class Report:
    """Errors keep a corpus from being used. Warnings do not."""

    name: str
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)
    statistics: dict[str, int] = field(default_factory=dict)


def check_corpora(
    paths: Sequence[str | Path],
    *,
    format: str | None = None,
    encoding: str | None = None,
    lang: str | None = None,
) -> list[Report]:
    """A report on each corpus. The first is for training, and the others are compared with it."""
    surveys = [_Survey(str(path), format, TextReader(Vocab(), lang)) for path in paths]
    for survey in surveys:
        survey.read(encoding)
        if survey is not surveys[0]:
            survey.compare(surveys[0])
    return [survey.report for survey in surveys]


class _Survey:
    def __init__(self, path: str, format: str | None, texts: TextReader) -> None:
        self.path, self.format, self.texts = path, format, texts
        self.report = Report(Source(path).name)
        self.counts: Counter[str] = Counter()
        self.forms: Counter[str] = Counter()
        self.labels: dict[str, Counter[str]] = {name: Counter() for name in LABEL_SETS}
        self.speakers: set[str] = set()
        self.places: dict[int, list[str]] = {}  # Of the sentences, by a hash of their words.
        self.longest = 0

    def read(self, encoding: str | None) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda text, *_, **__: self.report.warnings.append(str(text))
            try:
                for source in open_sources(self.path, encoding, self._note):
                    self._read_file(source)
            except CorpusError as error:
                self._note(error)
        if not self.forms and not self.report.errors:
            self.report.errors.append(f"{self.report.name}: the corpus is empty")
        self._check_labels()
        sizes = {"different words": len(self.forms), "words in the longest sentence": self.longest}
        sizes |= {name: len(labels) for name, labels in self.labels.items()}
        sizes |= {f"{name} entities": n for name, n in self.labels["entity types"].most_common()}
        sizes |= {"speakers": len(self.speakers)}
        self.report.statistics = {name: n for name, n in {**self.counts, **sizes}.items() if n}

    def compare(self, train: "_Survey") -> None:
        shared = [key for key in self.places if key in train.places]
        n_shared = sum(len(self.places[key]) for key in shared)
        n_unseen = sum(count for form, count in self.forms.items() if form not in train.forms)
        self.report.statistics |= {"sentences also in training": n_shared, "unseen words": n_unseen}
        for key in shared:
            self._warn(self.places[key][0], f"the same sentence is at {train.places[key][0]}")
        for name, labels in self.labels.items():
            # New combinations of features are normal.
            if name != "feature sets" and (unseen := labels.keys() - train.labels[name].keys()):
                examples = ", ".join(sorted(unseen)[:10])
                self._warn(self.report.name, f"{name} not in training ({len(unseen)}): {examples}")

    def _note(self, error: CorpusError) -> None:
        self.report.errors.append(str(error))

    def _warn(self, place: str, message: str) -> None:
        self.report.warnings.append(f"{place}: {message}")

    def _read_file(self, source: Source) -> None:
        self.counts["files"] += 1
        try:
            items = read_source(source, ReadOptions(self.texts), self.format)
            for group in group_sentences(chain.from_iterable(map(self._add_item, items))):
                for sentence in group:
                    self._add_sentence(sentence)
                if group[0].mentions is not None:
                    self._add_clusters(group)
        except CorpusError as error:
            self._note(error)

    def _add_item(self, item: Item) -> list[Sentence]:
        """The item's sentences, once its quotations are counted."""
        for quote in get_quotes(item.content) if isinstance(item.content, Doc) else ():
            self.counts.update(
                {
                    "quotations": 1,
                    f"{quote.type} quotations": 1,
                    "quotations in several parts": int(len(quote.parts) > 1),
                    "quotations with a cue": int(quote.cue is not None),
                    "quotations with a speaker": int(quote.speaker is not None),
                }
            )
        return item.sentences()

    def _add_sentence(self, sentence: Sentence) -> None:
        if sentence.format and sentence.format not in self.report.formats:
            self.report.formats.append(sentence.format)
        forms = [normalize("NFC", form) for form in sentence.forms]
        self.forms.update(forms)
        self.places.setdefault(hash(tuple(forms)), []).append(sentence.location)
        self.speakers.update(filter(None, sentence.speakers))
        self.longest = max(self.longest, len(sentence))
        for name, (column, _) in LABEL_SETS.items():
            values = getattr(sentence, column) or ()
            labels = (each.label if isinstance(each, Chunk) else each for each in values)
            self.labels[name].update(filter(None, labels))
        heads = sentence.heads or []
        self.counts.update(
            {
                "documents": int(document_name(sentence) is not None),
                "sentences": 1,
                "words": len(sentence),
                "multiword tokens": len(sentence.multiwords),
                "empty nodes": len(sentence.empty_nodes),
                "trees": int(bool(heads)),
                "trees with crossing arcs": int(bool(heads) and not is_projective(heads)),
                "chunks": len(sentence.phrases or ()),
                "entities": len(sentence.entities or ()),
            }
        )
        if (n_roots := heads.count(0)) > 1:
            self._warn(sentence.location, f"{n_roots} roots, of which a Doc keeps one")
        if heads and len(sentence) > limits.MAX_PARSED_WORDS:
            self._warn(
                sentence.location, f"{len(sentence):,} words, which a parser takes in pieces"
            )

    def _add_clusters(self, document: Sequence[Sentence]) -> None:
        clusters = find_clusters(document)
        self.counts.update(
            mentions=sum(map(len, clusters)),
            clusters=len(clusters),
            singletons=sum(len(cluster) == 1 for cluster in clusters),
        )
        for sentence in document:
            for (start, end), n in Counter(each[:2] for each in sentence.mentions or ()).items():
                if n > 1:
                    text = " ".join(sentence.forms[start:end])[:60]
                    self._warn(sentence.location, f"the mention {text!r} is in {n} clusters")

    def _check_labels(self) -> None:
        n_words = self.counts["words"]
        for name, (_, most) in LABEL_SETS.items():
            labels = self.labels[name]
            if len(labels) > most or limits.is_runaway(len(labels), n_words):
                self.report.errors.append(
                    f"{self.report.name}: {len(labels):,} different {name} in {n_words:,} words, "
                    f"such as {labels.most_common()[-1][0]!r}; is it the right column?"
                )
