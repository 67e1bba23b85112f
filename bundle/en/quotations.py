"""The bundled quotation model's corpus: LitBank, our own model-labelled samples, the speech that
rules find in Wikinews, and the indirect speech in the treebanks that the parser learns from.

LitBank is tokenized and shows no paragraphs, and the samples are few. So each comes in several
layouts. Copies lie side by side, which keeps them in one fold.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise
from pathlib import Path
from random import Random

from spacy.tokens import Doc
from spacy.vocab import Vocab

from corpora.gum import usable_gum
from corpora.quotations import Article, read_litbank
from corpora.quote_samples import FOLDER, read_samples
from corpora.table import CORPORA
from spacy_esl.corpus import read_corpus
from spacy_esl.corpus.formats.quotations import make_doc
from spacy_esl.corpus.raw_text import TextReader
from spacy_esl.quotation import DIRECT, Key, Quotation, Range

from .news_speech import news_speech
from .reported_speech import reported_speech

Edits = dict[Range, str]  # What replaces each range of characters.

DEV_EVERY = 10  # Of the news samples.
N_ARTICLES, N_DEV_ARTICLES = 1000, 100  # Of Wikinews.
# LitBank has the openings of these novels, on which speakers' names are scored.
IN_PDNC = ("45_anne", "160_the_awakening", "208_daisy", "2641_a_room", "5230_the_invisible")
# Opening and closing marks, outer and then inner.
STYLES = (("“", "”", "‘", "’"), ("‘", "’", "“", "”"), ("'", "'", '"', '"'), ("''", "''", "'", "'"))
_OPENS = re.compile(r"""(?:^|(?<=[\s(]))["']+(?=\w)""")
_SENTENCE_BREAK = re.compile(r"""(?<= [.?!]) (?=[A-Z“‘])|(?<=[.?!] [”’"']) (?=[A-Z“‘])""")
_INNER_BREAK = re.compile(r"(?<=[a-z]{3}\.) (?=[A-Z])")
_LOOSE_SPACE = re.compile(
    r" (?=[.,;:?!)”’]|n['’]t\b|'(?:s|d|ll|re|ve|m)\b|-- )|(?<=[(“‘]) |(?<=--) "
)


def quotation_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    """Docs to train on, and to stop on. `data` holds the bundle's corpora."""
    random, texts = Random(0), TextReader(vocab, "en")

    def as_docs(articles: Iterable[Article], *, direct_only: bool) -> list[Doc]:
        return [
            make_doc(texts, text, key.quotations, key.clusters, direct_only=direct_only)
            for _, text, key in articles
        ]

    def corpus(split: str, samples: list[Article], derived: Iterable[Article]) -> list[Doc]:
        groups = [as_docs(_layouts(book, random), direct_only=True) for book in books(data, split)]
        groups += [as_docs(_variants(each, random), direct_only=False) for each in samples]
        groups += [as_docs([each], direct_only=False) for each in derived]
        random.shuffle(groups)
        return [doc for group in groups for doc in group]

    trees = chain(
        read_corpus(data / "ud-en-ewt/train.conllu"), usable_gum(data / "ud-en-gum/train.conllu.gz")
    )
    news = list(read_samples("en-news"))
    held_out = news[DEV_EVERY - 1 :: DEV_EVERY]
    samples = [each for each in news if each not in held_out] + list(read_samples("en-stories"))
    articles = list(news_speech(data))
    drawn = random.sample(articles, min(len(articles), N_DEV_ARTICLES + N_ARTICLES))
    articles = [_varied(each, random) for each in drawn]
    derived = chain(reported_speech(trees), articles[N_DEV_ARTICLES:])
    return corpus("train", samples, derived), corpus("dev", held_out, articles[:N_DEV_ARTICLES])


def books(data: Path, split: str) -> Iterator[Article]:
    """LitBank's, with each interrupted quotation as one."""
    found = read_litbank(CORPORA["litbank-quotes"].path(data, split))
    return (_joined(book) for book in found if not book.name.startswith(IN_PDNC))


def printed(book: Article, random: Random) -> Article:
    """With the spacing of print, and likely paragraphs."""
    return _edited(book, _closed_up(book) | dict.fromkeys(_paragraph_breaks(book, random), "\n\n"))


def _varied(article: Article, random: Random) -> Article:
    """With some speech run over paragraphs, and one time in four with other verbs and marks."""
    text, breaks = article.text, {}
    for quotation in article.key.quotations:
        start, end = quotation.parts[-1]
        inner = [found.span() for found in _INNER_BREAK.finditer(text, start, end)]
        if quotation.type == DIRECT and inner and random.random() < 0.15:
            breaks[random.choice(inner)] = "\n\n" + text[start]
    article = _edited(article, breaks)
    if random.random() < 0.75:
        return article
    return _restyled(_with_other_verbs(article, random), random.choice(STYLES))


def _variants(sample: Article, random: Random) -> Iterator[Article]:
    yield sample
    yield _restyled(_with_other_verbs(sample, random), STYLES[0])
    other = _restyled(_with_other_verbs(sample, random), random.choice(STYLES))
    yield _edited(other, _replacing(r"\n\n", other.text, random.choice(["\n", "\n", " "])))
    yield from (each for each in _paragraphs(sample) if random.random() < 0.5)


def _layouts(book: Article, random: Random) -> Iterator[Article]:
    """As printed and, for every other book, as tokenized."""
    if random.random() < 0.5:
        yield book
    yield printed(book, random)


def _joined(book: Article) -> Article:
    """LitBank has each piece as a quotation. Make one of those that only a tag divides."""
    joined: list[Quotation] = []
    for quotation in book.key.quotations:
        last = joined[-1] if joined else None
        if last and last.speaker and last.speaker == quotation.speaker:
            is_tag = last.end <= last.speaker[0] < quotation.start
            if is_tag and len(re.findall(r" [.?!] ", book.text[last.end : quotation.start])) < 2:
                joined[-1] = last._replace(parts=last.parts + quotation.parts)
                continue
        joined.append(quotation)
    return book._replace(key=Key(joined, book.key.clusters))


def _closed_up(book: Article) -> Edits:
    """The spaces that tokenizing put in."""
    text, edits = book.text, _replacing(_LOOSE_SPACE, book.text, "")
    parts = [part for quotation in book.key.quotations for part in quotation.parts]
    starts, lasts = {start for start, _ in parts}, {end - 1 for _, end in parts}
    is_open = False
    for mark in (found.start() for found in re.finditer(r"""(?<!\S)["'](?!\S)""", text)):
        opens = mark in starts or (mark not in lasts and text[mark] == '"' and not is_open)
        is_open = opens if text[mark] == '"' else is_open
        space = mark + 1 if opens else mark - 1
        edits |= {(space, space + 1): ""} if 0 <= space < len(text) else {}
    return edits


def _paragraph_breaks(book: Article, random: Random) -> Iterator[Range]:
    """One wherever the speaker changes, as in print, and a few more in narration."""
    text, key = book.text, book.key
    for last, following in pairwise([None, *key.quotations, None]):
        start, end = last.end if last else 0, following.start if following else len(text)
        stops = [found.start() for found in _SENTENCE_BREAK.finditer(text, start, end + 1)]
        stops = [stop for stop in stops if stop > start + 1 or text[start - 3] == "."]
        breaks = {stop for stop in stops[1:] if random.random() < 0.2}
        is_reply = last and following and not key.is_same_speaker(last.speaker, following.speaker)
        if following and following.speaker and (is_reply or len(stops) > 2):
            leads = start <= following.speaker[0] < end and random.random() < 0.7
            before = [stop for stop in stops if stop < following.speaker[0]] if leads else []
            stands_alone = start + 1 == end or text[end - 2] in ".?!"
            breaks |= set(before[-1:] or ([end - 1] if stands_alone else stops[-1:]))
        yield from ((place, place + 1) for place in breaks if text[place] == " ")


def _with_other_verbs(sample: Article, random: Random) -> Article:
    verbs = (FOLDER / "en-verbs.txt").read_text("utf-8").split()
    cues = {each.cue for each in sample.key.quotations if each.cue}
    said = [cue for cue in sorted(cues) if sample.text[slice(*cue)] == "said"]
    return _edited(sample, {cue: random.choice(verbs) for cue in said if random.random() < 0.5})


def _restyled(sample: Article, style: tuple[str, ...]) -> Article:
    """With other marks in place of straight ones."""
    text, edits = sample.text, {}
    openings = {place for found in _OPENS.finditer(text) for place in range(*found.span())}
    for found in re.finditer(r"""(?<!\d)"|(?<!\w)'(?!\d)|(?<![s\d])'(?!\w)""", text):
        opening, closing = style[2:4] if found[0] == "'" else style[:2]
        edits[found.span()] = opening if found.start() in openings else closing
    return _edited(sample, edits)


def _paragraphs(sample: Article) -> Iterator[Article]:
    """Those that stand alone, since many users pass a paragraph or a sentence at a time."""
    for start, end in (found.span() for found in re.finditer(r".+", sample.text)):
        own = [each for each in sample.key.quotations if each.start < end and start < each.end]
        spans = [span for each in own for span in (*each.parts, each.cue, each.speaker) if span]
        if end - start < len(sample.text) and all(start <= span[0] < end for span in spans):
            outside = dict.fromkeys([(0, start), (end, len(sample.text))], "")
            yield _edited(sample._replace(key=Key(own)), outside)


def _replacing(pattern: str | re.Pattern[str], text: str, new: str) -> Edits:
    return {found.span(): new for found in re.finditer(pattern, text)}


def _edited(article: Article, edits: Edits) -> Article:
    """Edits may not overlap, or hold the edge of any span inside them."""
    ranges = sorted(each for each in edits if each[0] < each[1])
    ends = [end for _, end in ranges]
    shifts = [0, *accumulate(len(edits[start, end]) - end + start for start, end in ranges)]
    kept = zip([0, *ends], [*(start for start, _ in ranges), len(article.text)], strict=True)
    news = [*map(edits.__getitem__, ranges), ""]
    text = "".join(article.text[slice(*old)] + new for old, new in zip(kept, news, strict=True))

    def moved(start: int, end: int) -> Range:
        return start + shifts[bisect_right(ends, start)], end + shifts[bisect_right(ends, end)]

    quotations = [each.mapped(moved) for each in article.key.quotations]
    clusters = [[moved(*span) for span in cluster] for cluster in article.key.clusters]
    return Article(article.name, text, Key(quotations, clusters))
