"""A walk through the mentions: each one's candidate antecedents, and the clusters so far."""

from libc.string cimport memcpy, memset

cimport cython

from spacy_esl.tasks.coref.mention_features cimport mention_rows
from spacy_esl.tasks.coref.mentions cimport N_KEYS
from spacy_esl.tasks.coref.records cimport NAME, PERSON, PRONOUN, bit, clash
from spacy_esl.tasks.coref.relations cimport Relations, fits, relate, salience
from spacy_esl.tasks.features.spelling cimport hash_text

from functools import lru_cache

from spacy_esl.errors import EslError
from spacy_esl.tasks.coref.relations import RELATIONS

cdef enum:
    NEAR_FOR_PRONOUNS = 20
    NEAR_FOR_OTHERS = 10
    PER_CLUSTER = 2
    SALIENT = 10  # Further back: names, and clusters that have been mentioned again.
    FARTHEST = 150  # Mentions looked at for those.
    # Where arcs are proposed by fit: the nearest mentions, which need not fit, the arcs to any that
    # do, and the arcs in all, with those to salient clusters.
    ANY_FOR_PRONOUNS = 6
    FITTING_FOR_PRONOUNS = 16
    MOST_FOR_PRONOUNS = 24
    ANY_FOR_OTHERS = 3
    FITTING_FOR_OTHERS = 8
    MOST_FOR_OTHERS = 12
    PER_KEY = 3
    STEPS_PER_KEY = 12
    FAR = 50  # The rank of a cluster that was not reached by looking back.
    NO_RANK = 40  # That by subject of a cluster with no subject, and likewise by pronoun.
    LOWEST_HEAD_RANK = 3

cdef uint32_t ROOT = 0xFFFFFFFEU, OBJECT = hash_text("obj")

SIDES = ("anaphor", "antecedent")


# What clusters are ranked by.
cdef struct Standing:
    int latest
    int last_subject
    int last_pronoun
    int salience


cdef inline bint match(uint32_t ours, uint32_t theirs) noexcept nogil:
    return ours == theirs != 0


cdef inline bint is_barred_pronoun(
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


cdef inline bint is_own_object(
    const Mention* mentions, const Entity* entities, const Mention* a, const Entity* entity
) noexcept nogil:
    """Whether a link would break Principle B: in "Mira saw her", the two are different."""
    cdef int subject = a.binders[0]
    if a.kind != PRONOUN or not a.sex or a.binder_path != OBJECT:
        return False
    return 0 <= subject < a - mentions and entities[subject].first == entity.first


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


cdef inline Arc new_arc(int antecedent, int latest, int rank, int agreeing_rank) noexcept nogil:
    return Arc(antecedent, latest, rank, agreeing_rank, 0, FAR, FAR, FAR, FAR)


cdef inline bint is_salient(const Mention* mention, const Entity* entity) noexcept nogil:
    return entity.size > 1 or mention.kind == NAME or entity.animacy == PERSON


cdef void add_to_entity(Entity* entity, const Mention* mentions, int i) noexcept nogil:
    """Note what a mention says of its referent. A pronoun knows better than a guess."""
    cdef const Mention* a = mentions + i
    entity.category = entity.category or a.category
    entity.title_sex = entity.title_sex or a.title_sex
    entity.governors |= bit(a.governor_stem)
    if a.is_subject:
        entity.last_subject = i
    if a.kind == PRONOUN and a.sex:
        entity.sex = a.sex
    entity.sex = entity.sex or a.sex
    if not entity.animacy or a.kind == PRONOUN and a.sex and a.animacy == PERSON:
        entity.animacy = a.animacy
    if a.kind != PRONOUN:
        entity.last_phrase = i
    if a.surname and not entity.forename and (a.forename or not entity.surname):
        entity.forename, entity.surname = a.forename, a.surname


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
        self.proposes_by_fit = mentions.text.facts.proposes_by_fit
        self.entities.resize(self.n_mentions)
        self.latest.resize(self.n_mentions)
        self.seen_by.assign(self.n_mentions, -1)

    cdef bint is_ruled_out(self, const Mention* a, const Entity* entity) noexcept nogil:
        if self.proposes_by_fit and clash(a.title_sex, entity.title_sex):
            return True
        if self.proposes_by_fit and is_own_object(self.mentions, self.entities.data(), a, entity):
            return True
        return is_barred_pronoun(self.mentions, a, entity)

    cdef int propose(self, int anaphor, Arc* arcs) noexcept nogil:
        """List and count the arcs, the root's first. All earlier mentions have been attached."""
        cdef int n
        arcs[0] = new_arc(-1, -1, 0, 0)
        if self.proposes_by_fit:
            n = self.add_alike(anaphor, arcs, self.add_fitting(anaphor, arcs, 1))
            self.rank_clusters(anaphor, arcs, n)
        else:
            n = self.add_alike(anaphor, arcs, self.add_near(anaphor, arcs, 1))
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
            if self.is_ruled_out(a, entity):
                continue
            agrees = not clash(a.number, entity.number) and not clash(a.gender, entity.gender)
            arcs[n] = new_arc(other, self.latest[first], rank, agreeing_rank if agrees else FAR)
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

    cdef int add_fitting(self, int anaphor, Arc* arcs, int n) noexcept nogil:
        cdef const Mention* a = &self.mentions[anaphor]
        cdef const Entity* entity
        cdef bint is_pronoun = a.kind == PRONOUN, is_fitting, is_wanted
        cdef int n_any = ANY_FOR_PRONOUNS if is_pronoun else ANY_FOR_OTHERS
        cdef int n_fitting = FITTING_FOR_PRONOUNS if is_pronoun else FITTING_FOR_OTHERS
        cdef int most = MOST_FOR_PRONOUNS if is_pronoun else MOST_FOR_OTHERS
        cdef int other, first, rank = 0, agreeing_rank = 0
        for other in range(anaphor - 1, max(anaphor - FARTHEST, 0) - 1, -1):
            if self.mentions[other].document != a.document or n > most:
                break
            first = self.entities[other].first
            entity = &self.entities[self.latest[first]]
            is_fitting = fits(a, entity) and not clash(a.category, entity.category)
            is_wanted = is_fitting or anaphor - other <= n_any
            if not is_wanted or self.is_ruled_out(a, entity):
                continue
            arcs[n] = new_arc(other, self.latest[first], rank, agreeing_rank if is_fitting else FAR)
            if self.seen_by[first] == anaphor:
                if n <= n_fitting and count_cluster(arcs, n) < PER_CLUSTER:
                    n += 1
                continue
            self.seen_by[first] = anaphor
            if n <= n_fitting or is_salient(&self.mentions[other], entity):
                n += 1
            rank += 1
            if is_fitting:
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
                if self.is_ruled_out(a, &self.entities[self.latest[cluster]]):
                    continue
                n_found += 1
                arcs[n] = new_arc(other, self.latest[cluster], FAR, FAR)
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

    cdef void rank_clusters(self, int anaphor, Arc* arcs, int n) noexcept nogil:
        """Rank each cluster that fits among the others that do."""
        cdef const Mention* a = &self.mentions[anaphor]
        cdef Standing standings[MOST_ARCS]
        cdef int places[MOST_ARCS]
        cdef const Entity* entity
        cdef Standing* own
        cdef int k, other, latest, n_clusters = 0
        for k in range(1, n):
            latest, places[k] = arcs[k].latest, -1
            entity = &self.entities[latest]
            if not fits(a, entity):
                continue
            places[k] = 0
            while places[k] < n_clusters and standings[places[k]].latest != latest:
                places[k] += 1
            n_clusters = max(n_clusters, places[k] + 1)
            standings[places[k]] = Standing(
                latest,
                entity.last_subject,
                entity.last_pronoun,
                salience(a, &self.mentions[latest], entity),
            )
        for k in range(1, n):
            if places[k] < 0:
                continue
            own = &standings[places[k]]
            arcs[k].fitting_rank = arcs[k].subject_rank = 0
            arcs[k].pronoun_rank = arcs[k].salience_rank = 0
            for other in range(n_clusters):
                if standings[other].latest > own.latest:
                    arcs[k].fitting_rank += 1
                if standings[other].last_subject > own.last_subject:
                    arcs[k].subject_rank += 1
                if standings[other].last_pronoun > own.last_pronoun:
                    arcs[k].pronoun_rank += 1
                if standings[other].salience > own.salience:
                    arcs[k].salience_rank += 1
            if own.last_subject < 0:
                arcs[k].subject_rank = NO_RANK
            if own.last_pronoun < 0:
                arcs[k].pronoun_rank = NO_RANK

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
        cdef int last
        if antecedent >= 0:
            last = self.latest[self.entities[antecedent].first]
            entity[0] = self.entities[last]
            entity.salience = salience(a, &self.mentions[last], entity)
        else:
            memset(entity, 0, sizeof(Entity))
            entity.first = anaphor
            entity.last_pronoun = entity.last_subject = entity.last_phrase = -1
        self.latest[entity.first] = anaphor
        add_to_entity(entity, self.mentions, anaphor)
        entity.salience += a.prominence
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
