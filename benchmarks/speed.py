"""Speed as an app meets it, beside spaCy's pipelines: one call, batches, and a second thread."""

import gc
import random
import time
from argparse import ArgumentParser, Namespace
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_esl
from corpora.quotations import read_polnear
from spacy_esl.corpus import Sentence

from .harness.experiment import PARSED_TREEBANKS, Experiment
from .harness.options import add_data_options, bundle
from .harness.report import Cells, Figure, Results, Table
from .harness.timing import time_pipe
from .peers.spacy_cpu import train_spacy

Loader = Callable[[], Language]
# Runs one pipeline on its share of the work, and returns the CPU seconds.
Timer = Callable[[Language], float]

PEER = "en_core_web_sm"
PEER_STEPS = 300
WARM_UP = 'Mira stood up. "The ovens are hot," she said.'
CALLS_PER_TURN = 50
BATCH_SIZE = 256
THREAD_REPEATS = 3  # Once through, a test set is hardly more than one batch.
NOTES = f"""\
One thread, in CPU time: the best of {{rounds}} rounds, in which the two pipelines take turns. Each
round loads both afresh, so that no cache holds the text. The peer is {PEER}. On Bosque it is
spaCy's CPU morphologizer and parser, trained for only {PEER_STEPS} steps, since its speed does not
depend on its weights. Threads are compared in wall time, so they need two idle cores."""


def race(ours: Loader, peer: Loader, turns: Sequence[Timer], rounds: int) -> tuple[float, float]:
    """Our CPU seconds and the peer's for all the turns, each in its best round."""
    totals = []
    for _ in range(rounds):
        pipelines = ours(), peer()
        for nlp in pipelines:
            nlp(WARM_UP)
        gc.collect()
        seconds = [[turn(nlp) for nlp in pipelines] for turn in turns]
        totals.append([sum(each) for each in zip(*seconds, strict=True)])
    our_totals, peer_totals = zip(*totals, strict=True)
    return min(our_totals), min(peer_totals)


def time_calls(texts: Sequence[str], nlp: Language) -> float:
    started = time.process_time()
    for text in texts:
        nlp(text)
    return time.process_time() - started


def time_batches(inputs: Sequence[str | Doc], nlp: Language, size: int | None = None) -> float:
    started = time.process_time()
    deque(nlp.pipe(inputs, batch_size=size), maxlen=0)
    return time.process_time() - started


def time_plain_docs(sentences: Sequence[Sentence], nlp: Language) -> float:
    return time_batches([Doc(nlp.vocab, each.forms) for each in sentences], nlp, BATCH_SIZE)


def race_calls(ours: Loader, peer: Loader, options: Namespace) -> tuple[float, float]:
    """Our milliseconds for a call and the peer's, over a sample of EWT's distinct sentences."""
    texts = list(dict.fromkeys(each.text for each in Experiment("ewt", options).sentences))
    texts = random.Random(0).sample(texts, min(options.sentences, len(texts)))
    starts = range(0, len(texts), CALLS_PER_TURN)
    turns = [partial(time_calls, texts[start : start + CALLS_PER_TURN]) for start in starts]
    our_seconds, peer_seconds = race(ours, peer, turns, options.rounds)
    return 1000 * our_seconds / len(texts), 1000 * peer_seconds / len(texts)


def speedup(ours: float, peer: float) -> Cells:
    return {
        "Ours": Figure(ours, ".2f"),
        "Peer": Figure(peer, ".2f"),
        "Times as fast": Figure(peer / ours, ".2f"),
    }


def syntax_calls(options: Namespace) -> dict[str, Cells]:
    syntax = ["esl_senter", "esl_tagger", "esl_parser"]
    ours = partial(spacy_esl.load, bundle(options), enable=syntax)
    peer = partial(spacy.load, PEER, exclude=["ner", "lemmatizer"])
    return {"nlp(sentence), tags and a parse: ms": speedup(*race_calls(ours, peer, options))}


def whole_calls(options: Namespace) -> dict[str, Cells]:
    times = race_calls(partial(spacy_esl.load, bundle(options)), partial(spacy.load, PEER), options)
    return {"nlp(sentence), whole pipelines: ms": speedup(*times)}


def news_batches(options: Namespace) -> dict[str, Cells]:
    articles = read_polnear(Experiment("polnear", options).file())
    texts = [article.text for article in articles][: options.articles]
    ours, peer = partial(spacy_esl.load, bundle(options)), partial(spacy.load, PEER)
    times = race(ours, peer, [partial(time_batches, texts)], options.rounds)
    n_tokens = sum(map(len, spacy.blank("en").pipe(texts)))
    cells = speedup(*(1e6 * seconds / n_tokens for seconds in times))
    return {"nlp.pipe(news articles), whole pipelines: µs a token": cells}


def bosque_batches(preset: str, options: Namespace) -> dict[str, Cells]:
    bosque = Experiment("bosque", options)
    ours = partial(spacy.load, bosque.preset(preset).model)
    peer = partial(spacy.load, train_spacy(bosque, PEER_STEPS).model)
    times = race(ours, peer, [partial(time_plain_docs, bosque.sentences)], options.rounds)
    cells = speedup(*(1e6 * seconds / bosque.n_words for seconds in times))
    return {f"nlp.pipe(Bosque's words), {preset}: µs a word": cells}


def added_calls(options: Namespace) -> dict[str, Cells]:
    def host() -> Language:
        nlp = spacy.load(PEER)
        for factory in "esl_coref", "esl_quotes":
            nlp.add_pipe(factory, config={"pretrained": bundle(options)})
        return nlp

    added, alone = race_calls(host, partial(spacy.load, PEER), options)
    cells = {
        "Ours": Figure(added, ".2f"),
        "Peer": Figure(alone, ".2f"),
        "Times as long": Figure(added / alone, ".2f"),
    }
    return {"nlp(sentence), the peer with our coreference and quotations: ms": cells}


def thread_gain(model: Path, sentences: list[Sentence], rounds: int) -> float:
    """The wall time of one thread over that of two."""
    work = sentences * THREAD_REPEATS
    times = [[time_pipe(model, work, n_threads=n).wall for n in (1, 2)] for _ in range(rounds)]
    one, two = map(min, zip(*times, strict=True))
    return one / two


def threads(options: Namespace) -> dict[str, Cells]:
    rows = {}
    for treebank in (Experiment(name, options) for name in options.corpora):
        gain = thread_gain(treebank.preset("accurate").model, treebank.sentences, options.rounds)
        title = f"Two threads against one, accurate, {treebank.name}"
        rows[title] = {"Times as fast": Figure(gain, ".2f")}
    return rows


ROWS = {
    "syntax": syntax_calls,
    "whole": whole_calls,
    "news": news_batches,
    "accurate": partial(bosque_batches, "accurate"),
    "fast": partial(bosque_batches, "fast"),
    "added": added_calls,
    "threads": threads,
}


def add_options(parser: ArgumentParser) -> None:
    add_data_options(parser, PARSED_TREEBANKS)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sentences", type=int, default=500, help="of EWT, for single calls")
    parser.add_argument("--articles", type=int, default=30, help="of PolNeAR, for news")
    parser.epilog = "--corpora chooses the treebanks for threads."


def run(options: Namespace) -> Results:
    rows: dict[str, Cells] = {}
    for name in options.rows:
        rows |= ROWS[name](options)
    yield Table.from_rows(f"Speed, on {options.split}", rows)
    yield NOTES.format(rounds=options.rounds)
