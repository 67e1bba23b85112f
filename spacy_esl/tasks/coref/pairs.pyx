"""A walk through the mentions: each one's candidate antecedents, and the clusters so far."""

from libc.string cimport memcpy, memset

cimport cython

from spacy_esl.tasks.coref.mention_features cimport mention_rows
from spacy_esl.tasks.coref.mentions cimport N_KEYS
from spacy_esl.tasks.coref.records cimport NAME, PRONOUN, bit
from spacy_esl.tasks.coref.relations cimport Relations, relate

from functools import lru_cache

from spacy_esl.errors import EslError
from spacy_esl.tasks.coref.relations import RELATIONS

cdef enum:
    NEAR_FOR_PRONOUNS = 20
    NEAR_FOR_OTHERS = 10
    PER_CLUSTER = 2
    SALIENT = 10  # Further back: names, and clusters that have been mentioned again.
    FARTHEST = 150  # Mentions looked at for those.
    PER_KEY = 3
    STEPS_PER_KEY = 12
    FAR = 50  # The rank of a cluster that was not reached by looking back.
    LOWEST_HEAD_RANK = 3

cdef uint32_t ROOT = 0xFFFFFFFEU

SIDES = ("anaphor", "antecedent")


cdef inline bint clash(uint32_t ours, uint32_t theirs) noexcept nogil:
    return ours != theirs and ours != 0 and theirs != 0


cdef inline bint match(uint32_t ours, uint32_t theirs) noexcept nogil:
    return ours == theirs != 0


cdef inline bint is_ruled_out(
    const Mention* mentions, const Mention* a, const Entity* entity
) noexcept nogil:
    """What a pronoun cannot mean, whatever the model says."""
    if a.kind != PRONOUN or entity.last_pronoun < 0:
        return False
    # A noun's gender may differ from its pronoun's, but what was "she" does not become "him".
    if clash(a.gender, entity.pronoun_gender):
        return True
    if clash(a.ego, entity.ego) or match(a.ego, entity.caller) or match(a.caller, entity.ego):
        return True
    # In one voice, neither does "I" or "you". Those two may swap, where turns are not marked.
    cdef const Mention* b = mentions + entity.last_pronoun
    cdef bint is_narrated = (a.quotation | b.quotation) & 1 == 0
    cdef bint is_one_voice = a.speaker == b.speaker and (is_narrated or a.quotation == b.quotation)
    return is_one_voice and clash(a.person, b.person) and max(a.person, b.person) == 3


cdef inline int count_cluster(Arc* arcs, int n) noexcept nogil:
    """How many earlier arcs lead to the cluster of `arcs[n]`, which takes over their ranks."""
    cdef int k, count = 0
    for k in range(1, n):
        if arcs[k].latest == arcs[n].latest:
            arcs[n].rank, arcs[n].agreeing_rank = arcs[k].rank, arcs[k].agreeing_rank
            count += 1
    return count


cdef inline void copy_row(
    uint32_t* target, const vector[uint32_t]& rows, size_t number, size_t width
) noexcept nogil:
    if width:
        memcpy(target, &rows[number * width], width * sizeof(uint32_t))


@lru_cache(maxsize=64)
def _split(tuple features):
    """The features of the anaphor, those of the antecedent, and the numbers of the relations."""
    parts = [name.partition(".") for name in features]
    sides = [tuple([rest for first, _, rest in parts if first == side]) for side in SIDES]
    relations = features[len(sides[0]) + len(sides[1]):]
    if unknown := set(relations) - set(RELATIONS):
        raise EslError(f"A pair of mentions has no feature {min(unknown)!r}.")
    return sides[0], sides[1], [RELATIONS.index(name) for name in relations]


@cython.final
cdef class Pairs:
    """The arcs between some `Mentions`, and their rows. One object serves one walk.

    The `features` are the anaphor's, then the antecedent's, then some of `RELATIONS`.
    """

    def __init__(self, Mentions mentions not None, features):
        of_anaphor, of_antecedent, self.relations = _split(tuple(features))
        self.owner, self.mentions = mentions, mentions.records.data()
        self.n_mentions, self.width = mentions.records.size(), len(features)
        self.anaphor_width, self.antecedent_width = len(of_anaphor), len(of_antecedent)
        mention_rows(self.as_anaphor, mentions, of_anaphor)
        mention_rows(self.as_antecedent, mentions, of_antecedent)
        self.entities.resize(self.n_mentions)
        self.latest.resize(self.n_mentions)
        self.seen_by.assign(self.n_mentions, -1)

    cdef int propose(self, int anaphor, Arc* arcs) noexcept nogil:
        """List and count the arcs, the root's first. All earlier mentions have been attached."""
        arcs[0] = Arc(-1, -1, 0, 0, 0)
        cdef int n = self.add_alike(anaphor, arcs, self.add_near(anaphor, arcs, 1))
        self.rank_heads(anaphor, arcs, n)
        return n

    cdef int add_near(self, int anaphor, Arc* arcs, int n) noexcept nogil:
        cdef const Mention* a = &self.mentions[anaphor]
        cdef const Entity* entity
        cdef int near = NEAR_FOR_PRONOUNS if a.kind == PRONOUN else NEAR_FOR_OTHERS
        cdef int other, first, rank = 0, agreeing_rank = 0
        cdef bint agrees
        for other in range(anaphor - 1, max(anaphor - FARTHEST, 0) - 1, -1):
            if self.mentions[other].document != a.document or n > near + SALIENT:
                break
            first = self.entities[other].first
            entity = &self.entities[self.latest[first]]
            if is_ruled_out(self.mentions, a, entity):
                continue
            agrees = not clash(a.number, entity.number) and not clash(a.gender, entity.gender)
            arcs[n] = Arc(other, self.latest[first], rank, agreeing_rank if agrees else FAR, 0)
            if self.seen_by[first] == anaphor:
                if n <= near and count_cluster(arcs, n) < PER_CLUSTER:
                    n += 1
                continue
            self.seen_by[first] = anaphor
            if n <= near or agrees and (entity.size > 1 or self.mentions[other].kind == NAME):
                n += 1
            rank += 1
            if agrees:
                agreeing_rank += 1
        return n

    cdef int add_alike(self, int anaphor, Arc* arcs, int n) noexcept nogil:
        cdef const Mention* a = &self.mentions[anaphor]
        cdef const int* alike = self.owner.alike.data()
        cdef int key, place, other, k, _step, n_found, cluster
        cdef bint is_listed
        for key in range(N_KEYS):
            place, n_found, cluster = anaphor * N_KEYS + key, 0, -1
            for _step in range(STEPS_PER_KEY):
                place = alike[place]
                if place < 0 or n_found == PER_KEY:
                    break
                other = place // N_KEYS
                if other == anaphor or self.entities[other].first == cluster:
                    continue
                cluster = self.entities[other].first
                if is_ruled_out(self.mentions, a, &self.entities[self.latest[cluster]]):
                    continue
                n_found += 1
                arcs[n] = Arc(other, self.latest[cluster], FAR, FAR, 0)
                count_cluster(arcs, n)
                is_listed = False
                for k in range(1, n):
                    is_listed |= arcs[k].antecedent == other
                if not is_listed:
                    n += 1
        return n

    cdef void rank_heads(self, int anaphor, Arc* arcs, int n) noexcept nogil:
        cdef uint32_t head = self.mentions[anaphor].head_word
        cdef int k, other, rank
        for k in range(1, n):
            if self.mentions[arcs[k].antecedent].head_word != head:
                continue
            rank = 1
            for other in range(1, n):
                if (
                    arcs[other].antecedent > arcs[k].antecedent
                    and arcs[other].latest != arcs[k].latest
                    and self.mentions[arcs[other].antecedent].head_word == head
                ):
                    rank += 1
            arcs[k].matching_rank = min(rank, <int>LOWEST_HEAD_RANK)

    cdef void fill(self, uint32_t* row, int anaphor, const Arc* arc) noexcept nogil:
        cdef Relations found
        cdef int k, n = self.anaphor_width
        copy_row(row, self.as_anaphor, anaphor, n)
        if arc.antecedent < 0:
            for k in range(n, self.width):
                row[k] = ROOT
            return
        copy_row(row + n, self.as_antecedent, arc.antecedent, self.antecedent_width)
        n += self.antecedent_width
        relate(&found, self.mentions, self.entities.data(), anaphor, arc)
        for k in range(<int>self.relations.size()):
            row[n + k] = (<uint32_t*>&found)[self.relations[k]]

    cdef void attach(self, int anaphor, int antecedent) noexcept nogil:
        """Put a mention in its antecedent's cluster, or with -1 in a new one."""
        cdef const Mention* a = &self.mentions[anaphor]
        cdef Entity* entity = &self.entities[anaphor]
        if antecedent >= 0:
            entity[0] = self.entities[self.latest[self.entities[antecedent].first]]
        else:
            memset(entity, 0, sizeof(Entity))
            entity.first, entity.last_pronoun = anaphor, -1
        self.latest[entity.first] = anaphor
        entity.size += 1
        entity.n_subjects += a.is_subject
        entity.kinds |= 1 << (a.kind & 3)
        entity.number = entity.number or a.number
        entity.gender = entity.gender or a.gender
        entity.word_class = entity.word_class or a.word_class
        entity.named = entity.named or a.named
        if a.kind != PRONOUN:
            entity.content |= a.content
            entity.names |= a.names
            entity.heads |= bit(a.head_word)
            return
        entity.last_pronoun = anaphor
        entity.ego = entity.ego or a.ego
        entity.caller = a.caller or entity.caller
        entity.pronoun_gender = a.gender or entity.pronoun_gender
        entity.pronouns |= bit(a.word)
        entity.utterances |= bit(a.word ^ a.speaker)
        entity.persons |= 1 << (a.person & 3)
        if not (entity.pronoun and a.quotation & 1):  # A quoted "I" says less than "she" did.
            entity.pronoun = a.word
        if entity.speakers[0] != a.speaker:
            entity.speakers[1], entity.spoken[1] = entity.speakers[0], entity.spoken[0]
        entity.speakers[0], entity.spoken[0] = a.speaker, a.word
