"""Basic features of a transition parser's state.

Beside those of a word in a role, such as "s0.pos", there are features of the tree so far, such as
"label(s0_left1)", and an arc's features for two roles, such as "distance(s0,b0)".
"""

cimport cython

from spacy_esl.decode.transitions.state cimport Word
from spacy_esl.decode.transitions.system cimport N_SLOTS
from spacy_esl.tasks.layout cimport Plan
from spacy_esl.tasks.parsing.arcs cimport arc_value

import re
from functools import lru_cache

from spacy_esl.errors import EslError
from spacy_esl.tasks.parsing.arcs import arc_codes

cdef enum:
    N_RELATIVES = 6
    N_ROLES = N_SLOTS + 2 * N_RELATIVES

cdef enum:
    LABEL, LEFT_LABELS, RIGHT_LABELS, N_LEFT, N_RIGHT, MARKER, POSTMARKER, PHASE, DEPTH
    FIRST_PAIR

CODES = {
    "label": LABEL,
    "left_labels": LEFT_LABELS,
    "right_labels": RIGHT_LABELS,
    "n_left": N_LEFT,
    "n_right": N_RIGHT,
    "marker": MARKER,
    "postmarker": POSTMARKER,
}
STATE_CODES = {"phase": PHASE, "depth": DEPTH}
RELATIVES = ("head", "grandhead", "left1", "left2", "right1", "right2")


def _roles(*pair):
    others = ("s1", "s2", "b1", "b2", "b3", "x0", "x1")
    return (*pair, *others, *[f"{word}_{relative}" for word in pair for relative in RELATIVES])


MOVE_ROLES = _roles("s0", "b0")
LABEL_ROLES = _roles("head", "dep")


@cython.final
cdef class StatePlan:
    """The features of a model's layout, resolved to numbers."""

    def __init__(self, Plan plan not None, roles, classes):
        if len(roles) != N_ROLES or plan.role_bounds.size() != N_ROLES + 1:
            raise EslError(f"A parser's state has {N_ROLES} roles, not {len(roles)}.")
        cdef int role
        for role in range(N_ROLES):
            if plan.role_bounds[role] < plan.role_bounds[role + 1]:
                self.roles_used.push_back(role)
        for feature in plan.extras:
            match = re.fullmatch(r"(.+)\((\w+)(?:,(\w+))?\)", feature)
            name, first, second = match.groups() if match else (None, None, None)
            if feature in STATE_CODES:
                self.probes.push_back(Probe(STATE_CODES[feature], 0, 0))
            elif first in roles and second in roles:
                code = FIRST_PAIR + arc_codes((name,), classes, 0)[0]
                self.probes.push_back(Probe(code, roles.index(first), roles.index(second)))
            elif first in roles and second is None and name in CODES:
                self.probes.push_back(Probe(CODES[name], roles.index(first), 0))
            else:
                raise EslError(f"A parser's state has no feature {feature!r}.")


_state_plan = lru_cache(maxsize=256)(StatePlan)


@cython.final
cdef class StateRows:
    """Fills rows for one model, whose roles are `MOVE_ROLES` or `LABEL_ROLES`."""

    def __init__(self, ParserFeatures words not None, features, roles):
        self.words = words
        self.layout = Layout(words.words, features, roles, words.derived)
        self.plan = _state_plan(self.layout.plan, roles, words.grammar.classes)

    cdef void fill(
        self, uint32_t* row, const State* state, const int* slots, Reading reading
    ) noexcept nogil:
        cdef const Word* words = state.words.data()
        cdef int fillers[N_ROLES]  # The word in each role, or 0.
        cdef int places[N_ROLES]  # The same words, numbered across the batch.
        cdef int role, nobody = self.layout.nobody
        for role in range(N_SLOTS):
            fillers[role] = slots[role]
        find_relatives(words, slots[0], &fillers[<int>N_SLOTS])
        find_relatives(words, slots[1], &fillers[N_SLOTS + N_RELATIVES])
        for role in range(N_ROLES):
            places[role] = (
                reading.origin + reading.step * fillers[role] if fillers[role] else nobody
            )
        for role in self.plan.roles_used:
            self.layout.fill(row, role, places[role])

        row += self.layout.first_extra
        cdef const Word* word
        cdef Probe probe
        cdef int marker
        for probe in self.plan.probes:
            word = words + fillers[probe.role]
            if probe.code == LABEL:
                row[0] = word.label
            elif probe.code == LEFT_LABELS or probe.code == RIGHT_LABELS:
                row[0] = word.child_labels[probe.code - LEFT_LABELS]
            elif probe.code == N_LEFT:
                row[0] = word.n_left
            elif probe.code == N_RIGHT:
                row[0] = word.n_right
            elif probe.code == MARKER or probe.code == POSTMARKER:
                marker = word.markers[probe.code - MARKER]
                row[0] = self.words.names[reading.origin + reading.step * marker] if marker else 0
            elif probe.code == PHASE:
                row[0] = state.joining + 2 * state.plane + 4 * state.just_switched
            elif probe.code == DEPTH:
                row[0] = min(max(state.n_read - state.n_arcs, 0), 5)
            elif fillers[probe.role] and fillers[probe.other_role]:
                row[0] = arc_value(
                    self.words, probe.code - FIRST_PAIR, places[probe.role],
                    places[probe.other_role], 0
                )
            else:
                row[0] = 0xFFFFFFFFU
            row += 1


cdef inline void find_relatives(const Word* words, int word, int* relatives) noexcept nogil:
    relatives[0] = words[word].head
    relatives[1] = words[words[word].head].head
    relatives[2], relatives[3] = words[word].leftmost[0], words[word].leftmost[1]
    relatives[4], relatives[5] = words[word].rightmost[0], words[word].rightmost[1]
