"""How probable each link is, all the way back to the phrase that it leads to.

A mention's anchor is the first mention up its tree that is no pronoun, or else the top one. The
probability of reaching it sums over all arcs into the cluster, each weighed by its own.
"""

from libc.math cimport expf, isnan, logf

cimport cython

from spacy_esl._util.buffers cimport ints_of, items
from spacy_esl.tasks.coref.records cimport N_RANKERS, NAME, PERSON, PRONOUN, THING, Mention

import numpy as np

cdef enum:
    MANY = 20  # Greater counts are alike.
    LONG_DOCUMENT = 100

cdef float TINY = 1e-3

cdef Signals example
cdef Signals[::1] examples = <Signals[:1]>&example
SIGNALS = np.asarray(examples).dtype.names
cdef int N_SIGNALS = len(SIGNALS)


cdef inline float log_odds(float probability) noexcept nogil:
    return logf((probability + TINY) / (max(1 - probability, <float>0) + TINY))


cdef int percentage(const Signals* signals, const float* weights) noexcept nogil:
    cdef float odds = 0
    cdef int k
    for k in range(N_SIGNALS):
        odds += weights[k] * (<const float*>signals)[k]
    return 0 if isnan(odds) else <int>(100 / (1 + expf(-odds)) + 0.5)


@cython.final
cdef class Beliefs:
    """What `link` notes of the links that it chooses among these mentions."""

    def __init__(self, Mentions mentions not None):
        self.mentions = mentions
        self.anchors.assign(len(mentions), -1)
        self.reaches.assign(len(mentions), 1)
        self.steps.assign(len(mentions), 1)
        self.signals.resize(len(mentions))
        cdef size_t i
        for i in range(mentions.records.size()):
            self.document_lengths.resize(mentions.records[i].document + 1)
            self.document_lengths[mentions.records[i].document] += 1

    cdef void note(
        self, Pairs pairs, int anaphor, const Arc* arcs, const float* scores, int n, int chosen,
        float temperature,
    ) noexcept nogil:
        """Take in a mention's arcs, of which the `chosen` one scores best and is not the root's."""
        cdef const Mention* mentions = pairs.mentions
        cdef float weight, total = 0, to_cluster = 0, to_anchor = 0
        cdef int k, other
        for k in range(n):
            weight, other = expf((scores[k] - scores[chosen]) / temperature), arcs[k].antecedent
            total += weight
            if arcs[k].latest == arcs[chosen].latest:
                to_cluster += weight
                if mentions[other].kind == PRONOUN:
                    weight *= self.reaches[other]
                to_anchor += weight
        cdef int anchor = arcs[chosen].antecedent
        if mentions[anchor].kind == PRONOUN and self.anchors[anchor] >= 0:
            self.steps[anaphor] += self.steps[anchor]
            anchor = self.anchors[anchor]
        self.anchors[anaphor], self.reaches[anaphor] = anchor, to_anchor / total
        cdef const Mention* a = mentions + anaphor
        cdef const Mention* b = mentions + anchor
        self.signals[anaphor] = Signals(
            1,
            log_odds(to_anchor / total),
            logf(to_anchor / total + 10 * TINY),
            log_odds(to_cluster / total),
            log_odds(expf((scores[0] - scores[chosen]) / temperature) / total),
            a.score / 100.0,
            logf(1 + a.sentence - b.sentence),
            logf(min(self.steps[anaphor], <int>MANY)),
            logf(min(b.n_alike, <int>MANY)),
            logf(b.end - b.start),
            logf(min(self.document_lengths[a.document], <int>LONG_DOCUMENT)),
            b.kind == NAME,
            b.is_subject,
            b.depth > 0,
            a.animacy == PERSON,
            a.animacy == THING,
            a.is_possessive,
            a.quotation & 1,
            a.head_word == b.head_word,
            a.core == b.core,
            a.sex == b.sex != 0,
            a.names != 0 and a.names & ~b.names == 0,
        )

    def evidence(self):
        """Each mention's anchor or -1, int32[n_mentions], and float32[n_mentions, n_signals]."""
        cdef size_t i, n = self.anchors.size()
        anchors, signals = np.empty(n, np.int32), np.empty((n, N_SIGNALS), np.float32)
        cdef int* own_anchors = ints_of(anchors, n)
        cdef Signals* own_signals = <Signals*>items(signals, n * N_SIGNALS, sizeof(float))
        for i in range(n):
            own_anchors[i], own_signals[i] = self.anchors[i], self.signals[i]
        return anchors, signals

    def links(self, weights):
        """int32[4, n_links]: the mentions' starts and ends, words back to anchors, percentages.

        `weights` is float32[n_rankers, n_signals], for the log odds of each ranker's links.
        """
        cdef const float* all_weights = <float*>items(weights, N_RANKERS * N_SIGNALS, sizeof(float))
        cdef const Mention* mentions = self.mentions.records.data()
        cdef vector[int] linked
        cdef int i, place
        for i in range(<int>self.anchors.size()):
            if self.anchors[i] >= 0:
                linked.push_back(i)
        cdef int n = linked.size()
        table = np.empty((4, n), np.int32)
        cdef int* rows = ints_of(table, 4 * n)
        for place in range(n):
            i = linked[place]
            rows[place], rows[n + place] = mentions[i].start, mentions[i].end
            rows[2 * n + place] = mentions[i].start - mentions[self.anchors[i]].start
            rows[3 * n + place] = percentage(
                &self.signals[i], all_weights + mentions[i].ranker * N_SIGNALS
            )
        return table
