"""The tokenizer `spacy_esl.LearnedTokenizer.v1`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..errors import CorpusError, EslError, ModelError
from ..learn.storage import MAGIC, seal, unseal
from ..limits import MAX_UNSPACED_CHARACTERS
from ..tasks.segmentation.boundaries import cut_text
from ..tasks.segmentation.tokenizer import Tokenizer, as_text, shows_spacing, token_f
from ..tasks.task import Task
from ..tasks.training import EpochReport, train
from ..tasks.words import Words
from ..tokenizing import SafeTokenizer, warn_of_long_run
from .base.examples import References
from .base.special_cases import Norms, SpecialCases, as_pieces
from .base.state import MALFORMED

CACHED_WORDS = 1 << 16
LONGEST_CACHED = 32  # Characters.
_LONG_TOKEN = bytes(MAX_UNSPACED_CHARACTERS)


class _Orths(dict[str, int | str]):
    """The IDs of recent words. A Doc is made from these several times faster than from strings."""

    def __init__(self, vocab: Vocab) -> None:
        self.strings = vocab.strings

    def __missing__(self, word: str) -> str:
        """The word itself, from which the Doc makes its lexeme."""
        if len(word) <= LONGEST_CACHED:
            if len(self) >= CACHED_WORDS:
                self.clear()
            self[word] = self.strings[word]
        return word


class _RuleSetting:
    """An attribute of spaCy's tokenizer. Changing it changes the tokens that it would there."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, tokenizer: Any, owner: type | None = None) -> Any:
        return self if tokenizer is None else getattr(tokenizer.own_rules, self.name)

    def __set__(self, tokenizer: "LearnedTokenizer", value: Any) -> None:
        setattr(tokenizer.own_rules, self.name, value)
        tokenizer.follow_own_rules()


class LearnedTokenizer:
    """Splits text as a corpus does. Until it is trained, it follows the language's rules.

    It can be adjusted as spaCy's tokenizer is. The user's special cases and patterns win.
    """

    rules = _RuleSetting()
    prefix_search = _RuleSetting()
    suffix_search = _RuleSetting()
    infix_finditer = _RuleSetting()
    token_match = _RuleSetting()
    url_match = _RuleSetting()
    faster_heuristics = _RuleSetting()
    find_prefix = _RuleSetting()
    find_suffix = _RuleSetting()
    find_infix = _RuleSetting()

    def __init__(self, vocab: Vocab, defaults: Any, options: Mapping[str, Any]) -> None:
        """`defaults` are the language's, and `options` the task's."""
        self.vocab, self.defaults = vocab, defaults
        self.task = Tokenizer(**options)
        self._orths = _Orths(vocab)
        self._set_special_cases({})
        self._has_own_rules = False

    def __call__(self, text: str) -> Doc:
        if not self.task.models:
            return self.own_rules(text)
        cuts = self.task.find_cuts(text)
        if self._has_own_rules:
            self._apply_own_rules(text, cuts)
        if self._special_cases:
            self._special_cases.apply(text, cuts)
        if len(text) > MAX_UNSPACED_CHARACTERS:
            _cut_long_tokens(text, cuts)
        words, spaces = cut_text(text, cuts)
        try:
            doc = self._make_doc(words, spaces)
        except UnicodeEncodeError as error:
            surrogate = error.object[error.start]
            raise EslError(
                f"The text has a lone surrogate, U+{ord(surrogate):X}, at offset "
                f"{text.index(surrogate)}. It is half a character, which a Doc cannot hold."
            ) from None
        self._norms.apply(doc, words, spaces)
        return doc

    def __reduce__(self) -> tuple[Any, ...]:
        return LearnedTokenizer, (self.vocab, self.defaults, {}), self.to_bytes()

    def __setstate__(self, data: bytes) -> None:
        self.from_bytes(data)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def explain(self, text: str) -> list[tuple[str, str]]:
        """Each token other than whitespace, after "TOKEN": no one pattern accounts for it."""
        return [("TOKEN", token.text) for token in self(text) if not token.is_space]

    def add_special_case(self, string: str, substrings: Iterable[Mapping[Any, str]]) -> None:
        """Split a string into these tokens, each given by ORTH and optionally NORM."""
        substrings = list(substrings)
        self.own_rules.add_special_case(string, substrings)
        self._set_special_cases({**self._special_cases.cases, string: as_pieces(substrings)})

    @cached_property
    def own_rules(self) -> SafeTokenizer:
        """The language's rules, with the user's changes. Making them is slow, so it is put off."""
        rules = SafeTokenizer.from_defaults(self.vocab, self.defaults)
        for string, pieces in self._special_cases.cases.items():
            rules.add_special_case(string, [piece.as_attributes() for piece in pieces])
        return rules

    def follow_own_rules(self) -> None:
        """From now on, let `own_rules` decide wherever they differ from the language's."""
        self._has_own_rules = True
        usual = self.defaults.tokenizer_exceptions or {}
        cases = self.own_rules.rules.items()
        self._set_special_cases(
            {string: as_pieces(case) for string, case in cases if case != usual.get(string)}
        )

    @property
    def is_trained(self) -> bool:
        return bool(self.task.models)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        pkuseg_model: Any = None,
        pkuseg_user_dict: Any = None,
    ) -> None:
        """Train, unless that is done: spaCy's training loop never updates a tokenizer.

        The last two settings are ignored. Chinese's default config passes them to any tokenizer.
        """
        if not self.is_trained:
            gold = self.gold_tokens(get_examples())
            if gold.n_sentences > 1 or shows_spacing(gold):  # Not spaCy's stand-in for a corpus.
                self.fit(gold)

    def gold_tokens(self, examples: Iterable[Example]) -> Words:
        """The tokens to learn. A multiword token is one, unless the language's rules make it its
        words, as they do "don't"."""
        references = References(examples)
        whole = references.surface(lambda text: True)
        is_split: dict[str, bool] = {}
        for pair in whole["form"].join(whole["words"]).counts():
            form, *words = pair.split("\t")
            if len(words) > 1:
                tokens = self._usual_rules(form.lower().replace("’", "'"))
                agree = "".join(words) == form and list(map(len, tokens)) == list(map(len, words))
                is_split[form] = agree and is_split.get(form, True)
        return references.surface(lambda text: not is_split.get(text))

    def fit(
        self, gold: Words, dev: Words | None = None, report: EpochReport | None = None
    ) -> dict[str, float]:
        """The dev scores, after training or training further on what `gold_tokens` gave."""
        if not shows_spacing(gold):
            raise CorpusError(
                "The corpus has a space after every word, so it does not show a tokenizer what "
                "raw text is like. CoNLL-U does, with SpaceAfter=No."
            )
        exceptions = (self.defaults.tokenizer_exceptions or {}).items()
        # Every letter is listed with a full stop, which says nothing.
        self.task.listed = [
            text for text, case in exceptions if len(case) == 1 and len(text.rstrip(".")) > 1
        ]
        if self.is_trained:
            self.task.extend(gold, gold)
        else:
            self.task.design(gold, gold)
        return train(self.task, gold, gold, None if dev is None else (dev, dev), report)

    def score_rules(self, gold: Words) -> float:
        """The F1 of the language's rules on some tokens."""
        tokens = self._usual_rules(as_text(gold)[0])
        return token_f([token.text for token in tokens], gold["form"].to_list())

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        cases = self._special_cases.cases
        state = {"task": self.task.to_state(), "special_cases": cases}
        if self._has_own_rules:
            state["rules"] = self.own_rules.to_bytes(exclude=["vocab"])
        return seal(state)

    def from_bytes(self, data: bytes, *, exclude: Sequence[str] = ()) -> "LearnedTokenizer":
        return self._load(data, "these bytes")

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "LearnedTokenizer":
        return self._load(Path(path).read_bytes(), str(path))

    def _load(self, data: bytes, source: str) -> "LearnedTokenizer":
        try:
            state = unseal(data) if data.startswith(MAGIC) else _state_of_rules(data)
            task = Task.from_state(state["task"])
            if not isinstance(task, Tokenizer):
                raise ModelError(f"it holds a {task.kind}")
            if task.models:
                task.find_cuts("")  # Whatever is wrong with the model shows now.
            self._set_special_cases(state["special_cases"])
            vars(self).pop("own_rules", None)
            self._has_own_rules = "rules" in state
            if self._has_own_rules:
                self.own_rules = SafeTokenizer(self.vocab)
                self.own_rules.from_bytes(state["rules"], exclude=["vocab"])
        except MALFORMED as error:
            cause = error if isinstance(error, ModelError) else f"it is malformed ({error!r})"
            raise ModelError(f"Cannot load a tokenizer from {source}: {cause}.") from error
        self.task = task
        return self

    @cached_property
    def _usual_rules(self) -> SafeTokenizer:
        return SafeTokenizer.from_defaults(Vocab(), self.defaults)

    @cached_property
    def _norms(self) -> Norms:
        rules = self.own_rules.rules if self._has_own_rules else self.defaults.tokenizer_exceptions
        return Norms([*map(as_pieces, (rules or {}).values()), *self._special_cases.cases.values()])

    def _make_doc(self, words: list[str], spaces: list[bool]) -> Doc:
        orths: list[Any] = list(map(self._orths.__getitem__, words))
        try:
            return Doc(self.vocab, orths, spaces)
        except KeyError:  # A memory zone has dropped a string, or another thread has yet to add it.
            self._orths.clear()
            return Doc(self.vocab, words, spaces)

    def _set_special_cases(self, cases: Mapping[str, Iterable[Sequence[Any]]]) -> None:
        self._special_cases = SpecialCases(cases)
        vars(self).pop("_norms", None)

    def _apply_own_rules(self, text: str, cuts: bytearray) -> None:
        own = self.own_rules(text)
        wanted, usual = _edges(own), _edges(self._usual_rules(text))
        for offset in wanted ^ usual:
            cuts[offset] = offset in wanted
        if (match := self.token_match) is not None:
            for token in own:
                if match(token.text):
                    cuts[token.idx : token.idx + len(token) + 1] = [1, *bytes(len(token) - 1), 1]


def _state_of_rules(data: bytes) -> dict[str, Any]:
    """The state of a tokenizer that was saved after being replaced by one of spaCy's."""
    if "infix_finditer" not in srsly.msgpack_loads(data):
        raise ModelError("it is neither a spacy-esl model nor spaCy's rules")
    return {"task": Tokenizer().to_state(), "special_cases": {}, "rules": data}


def _edges(doc: Doc) -> set[int]:
    return {token.idx + shift for token in doc for shift in (0, len(token))}


def _cut_long_tokens(text: str, cuts: bytearray) -> None:
    """Some of spaCy's lexical attributes take time that grows with the square of a token."""
    start = cuts.find(_LONG_TOKEN)
    while start >= 0:
        end = start + MAX_UNSPACED_CHARACTERS - 1
        if not text[end].isspace():
            warn_of_long_run()
            cuts[end] = 1
        start = cuts.find(_LONG_TOKEN, end)
