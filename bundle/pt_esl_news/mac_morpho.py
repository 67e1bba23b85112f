"""Mac-Morpho's sentences, with the words that Bosque would give them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from spacy_esl.corpus import Sentence


def with_words_of(treebank: Sequence[Sentence], tagged: Iterable[Sentence]) -> Iterator[Sentence]:
    """The tagged sentences, with each contraction split. Mac-Morpho leaves those in names whole."""
    contractions = _contractions(treebank)
    for sentence in tagged:
        forms, tags = [], []
        for form, tag in zip(sentence.forms, sentence.xpos, strict=True):
            words = contractions.get(form, [form])
            forms += words
            tags += [tag] * len(words)
        yield Sentence(forms, xpos=tags)


def _contractions(treebank: Sequence[Sentence]) -> dict[str, Sequence[str]]:
    """The words of each token that is more often split than not."""
    readings = Counter(
        (token.form, tuple(sentence.forms[token.start : token.end]))
        for sentence in treebank
        for token in sentence.tokens()
    )
    commonest = {form: words for (form, words), _ in reversed(readings.most_common())}
    return {form: words for form, words in commonest.items() if len(words) > 1}
