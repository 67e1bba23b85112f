"""Turn the arrays of `Doc.to_array` into columns of words, and those into arrays to write back.

`values` is always uint64[n_tokens, n_attributes], and begins with ORTH, SPACY and SENT_START.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, checked_bounds, flags_of, ints_of, keys_of
from spacy_esl.decode.trees cimport heads_are_projective
from spacy_esl.tasks.column cimport Column

from unicodedata import normalize

import numpy as np

from spacy_esl.tasks.words import BREAKS, NO, YES

cdef enum:
    ORTH, SPACY, SENT_START

cdef enum:
    INSIDE, UNKNOWN, START  # Places in `STARTS`.

cdef enum:
    CELL = 3  # Its place in `BREAKS`. The others' places count line breaks.

cdef list STARTS = [NO, "", YES], FLAGS = [NO, YES], BREAK_NAMES = list(BREAKS)
cdef object INT32 = np.dtype(np.int32), UINT64 = np.dtype(np.uint64), empty = np.empty


cdef struct Attribute:
    # One attribute of `values`.
    const uint64_t* first
    Py_ssize_t stride


cdef inline Attribute attribute(values, Py_ssize_t n_tokens, Py_ssize_t place) except *:
    cdef Py_ssize_t width = values.shape[1]
    if not 0 <= place < width:
        raise IndexError(f"There is no attribute {place}.")
    return Attribute(keys_of(values, n_tokens * width) + place, width)


cdef inline int64_t at(Attribute values, Py_ssize_t token) noexcept nogil:
    return <int64_t>values.first[token * values.stride]


cdef Column named(Attribute keys, const int* tokens, int n, string_of):
    """The strings of these tokens' keys, or of the first n. Each distinct key is looked up once."""
    cdef int i, n_bits = 4
    while 1 << n_bits < 2 * <int64_t>n and n_bits < 30:
        n_bits += 1
    cdef vector[int] table = vector[int](1 << n_bits, -1)
    cdef vector[uint64_t] distinct
    cdef uint64_t key, slot
    result = empty(n, INT32)
    cdef int* ids = ints_of(result, n)
    for i in range(n):
        key = at(keys, tokens[i] if tokens else i)
        slot = key * 0x9E3779B97F4A7C15ULL >> (64 - n_bits)
        while table[slot] >= 0 and distinct[table[slot]] != key:
            slot = (slot + 1) & (table.size() - 1)
        if table[slot] < 0:
            table[slot] = distinct.size()
            distinct.push_back(key)
        ids[i] = table[slot]
    return Column([string_of(key) for key in distinct], result)


cdef int_array(list numbers):
    """As `np.array`, which is slow to find the shape and type of a short list."""
    result = empty(len(numbers), INT32)
    cdef int* items = ints_of(result, len(numbers))
    cdef Py_ssize_t i
    for i in range(len(numbers)):
        items[i] = numbers[i]
    return result


cdef int count_breaks(str whitespace) except -1:
    """Its line breaks. A paragraph separator counts as a blank line."""
    return len(f"{whitespace}.".splitlines()) - 1 + whitespace.count("\u2029")


@cython.final
cdef class Tokens:
    """The tokens of some Docs, end to end, with all that follows from their text.

    Tasks never see whitespace, so the columns have a value for each of the other tokens. Those
    are called visible.
    """

    cdef readonly object doc_bounds  # int32[n_docs + 1]
    cdef readonly object is_space  # bool[n_tokens]
    cdef readonly object visible  # int32[n_visible]: their places among all tokens.
    cdef readonly object visible_bounds  # int32[n_docs + 1]: each Doc's share of those.
    cdef readonly object text_bounds  # The same, without the Docs that have none.
    cdef readonly Column raw_forms  # Of all tokens, as the Docs have them.
    cdef readonly dict columns  # "form", "space" and "break".
    cdef readonly dict analyses  # For the components that share these tokens to keep work in.
    cdef dict read_before  # By name: the values and place that a column was read from, and itself.
    cdef Column firsts
    cdef object values
    cdef int n_tokens, n_visible, n_docs
    cdef const int* starts_of_docs
    cdef const uint8_t* spaces
    cdef const int* token_at

    def __init__(self, values, list doc_bounds not None, string_of):
        self.values, self.doc_bounds, self.analyses = values, int_array(doc_bounds), {}
        self.read_before = {}
        self.n_tokens, self.n_docs = len(values), len(doc_bounds) - 1
        cdef int doc, token, place = 0, n_lines
        cdef const int* bounds = ints_of(self.doc_bounds, self.n_docs + 1)
        if self.n_docs < 0 or bounds[0] != 0 or bounds[self.n_docs] != self.n_tokens or any(
            [bounds[doc] > bounds[doc + 1] for doc in range(self.n_docs)]
        ):
            raise ValueError("The Docs must cover the tokens.")
        self.starts_of_docs = bounds
        self.raw_forms = named(
            attribute(values, self.n_tokens, ORTH), NULL, self.n_tokens, string_of
        )
        cdef list forms = []
        cdef vector[int] lines  # By form: its line breaks if it is whitespace, and else -1.
        cdef vector[uint8_t] is_wide  # By form: whether it could part the cells of a table.
        cdef bint could_part
        cdef str form
        for form in self.raw_forms.strings:
            forms.append(form if form.isascii() else normalize("NFC", form))
            lines.push_back(-1 if form.strip() else count_breaks(form))
            could_part = lines.back() == 0 and (len(form) > 2 or "\t" in form)
            is_wide.push_back(could_part)

        cdef const int* ids = self.raw_forms.first_id
        self.is_space = empty(self.n_tokens, bool)
        cdef uint8_t* is_space = flags_of(self.is_space, self.n_tokens)
        self.spaces = is_space
        for token in range(self.n_tokens):
            is_space[token] = lines[ids[token]] >= 0
            self.n_visible += not is_space[token]

        table = empty((4, self.n_visible), INT32)
        cdef int* token_at = ints_of(table, 4 * self.n_visible)
        cdef int* form_ids = token_at + self.n_visible
        cdef int* is_spaced = form_ids + self.n_visible
        cdef int* breaks = is_spaced + self.n_visible
        cdef Attribute has_space = attribute(values, self.n_tokens, SPACY)
        visible_bounds, text_bounds = [0], [0]
        for doc in range(self.n_docs):
            n_lines = 0
            for token in range(bounds[doc], bounds[doc + 1]):
                if is_space[token]:
                    n_lines += lines[ids[token]]
                    continue
                token_at[place], form_ids[place], breaks[place] = token, ids[token], min(n_lines, 2)
                if not n_lines and token > bounds[doc] and is_wide[ids[token - 1]]:
                    breaks[place] = CELL
                is_spaced[place] = (
                    at(has_space, token) or token + 1 == bounds[doc + 1] or is_space[token + 1]
                )
                place, n_lines = place + 1, 0
            if place > visible_bounds[doc]:
                text_bounds.append(place)
            visible_bounds.append(place)
        self.visible, self.token_at = table[0], token_at
        self.visible_bounds = int_array(visible_bounds)
        self.text_bounds = int_array(text_bounds)
        self.columns = {
            "form": Column(forms, table[1]),
            "space": Column(FLAGS, table[2]),
            "break": Column(BREAK_NAMES, table[3]),
        }

    def holds(self, values, list doc_bounds not None):
        """Whether those are the same tokens, in the same Docs."""
        if len(values) != self.n_tokens or len(doc_bounds) != self.n_docs + 1:
            return False
        cdef int place
        for place in range(self.n_docs + 1):
            if self.starts_of_docs[place] != <int>doc_bounds[place]:
                return False
        for place in (ORTH, SPACY):
            if not self.are_equal(self.values, place, attribute(values, self.n_tokens, place)):
                return False
        return True

    def character_offsets(self):
        """Where each token starts in its Doc's text, int32[n_tokens]."""
        cdef vector[int] lengths = [len(form) for form in self.raw_forms.strings]
        cdef Attribute has_space = attribute(self.values, self.n_tokens, SPACY)
        result = empty(self.n_tokens, INT32)
        cdef int* offsets = ints_of(result, self.n_tokens)
        cdef int doc, token, offset
        for doc in range(self.n_docs):
            offset = 0
            for token in range(self.starts_of_docs[doc], self.starts_of_docs[doc + 1]):
                offsets[token] = offset
                offset += lengths[self.raw_forms.first_id[token]] + (at(has_space, token) != 0)
        return result

    def document_starts(self):
        """The column that marks the first visible token of each Doc."""
        cdef int* is_first
        if self.firsts is None:
            self.firsts = Column(FLAGS, np.zeros(self.n_visible, INT32))
            is_first = ints_of(self.firsts.ids, self.n_visible)
            for first in self.text_bounds.tolist():
                if first < self.n_visible:
                    is_first[first] = True
        return self.firsts

    def read_columns(self, tuple names not None, values, string_of):
        """`columns` and "start", and under these names the attributes that follow SENT_START.

        A column whose values are as they were last time is the same, with all computed from it.
        """
        cdef dict columns = self.columns.copy()
        cdef int place = SENT_START
        columns["start"] = self.read_starts(values)
        for name in names:
            place += 1
            columns[name] = self.read_column(name, values, place, string_of)
        return columns

    cdef Column read_column(self, name, values, int place, string_of):
        cdef Attribute keys = attribute(values, self.n_tokens, place)
        earlier = self.read_before.get(name)
        if earlier is not None and self.are_equal(earlier[0], earlier[1], keys):
            return earlier[2]
        column = named(keys, self.token_at, self.n_visible, string_of)
        self.read_before[name] = values, place, column
        return column

    cdef bint are_equal(self, values, int place, Attribute others) except -1:
        cdef Attribute keys = attribute(values, self.n_tokens, place)
        cdef int token
        for token in range(self.n_tokens):
            if at(keys, token) != at(others, token):
                return False
        return True

    cdef Column read_starts(self, values):
        """The column "start", of the preset starts. One on whitespace passes to the next word."""
        cdef Attribute preset = attribute(values, self.n_tokens, SENT_START)
        earlier = self.read_before.get("start")
        if earlier is not None and self.are_equal(earlier[0], earlier[1], preset):
            return earlier[2]
        result = empty(self.n_visible, INT32)
        cdef int* starts = ints_of(result, self.n_visible)
        cdef int doc, token, place = 0
        cdef bint is_due
        for doc in range(self.n_docs):
            is_due = True
            for token in range(self.starts_of_docs[doc], self.starts_of_docs[doc + 1]):
                is_due |= at(preset, token) > 0
                if not self.spaces[token]:
                    starts[place] = START if is_due else INSIDE if at(preset, token) else UNKNOWN
                    place, is_due = place + 1, False
        column = Column(STARTS, result)
        self.read_before["start"] = values, SENT_START, column
        return column

    def read_parents(self, values, int place, is_labelled):
        """Each visible token's head among them, or -1 if it is unknown: int32[n_visible].

        The attribute at `place` is HEAD. A root heads itself, and is known only if it is labelled.
        """
        cdef Attribute offsets = attribute(values, self.n_tokens, place)
        cdef const uint8_t* labelled = flags_of(is_labelled, self.n_visible)
        cdef vector[int] place_of = vector[int](self.n_tokens, -1)
        cdef int i, _step
        cdef int64_t head
        for i in range(self.n_visible):
            place_of[self.token_at[i]] = i
        result = empty(self.n_visible, INT32)
        cdef int* parents = ints_of(result, self.n_visible)
        for i in range(self.n_visible):
            head, parents[i] = self.token_at[i], -1
            if not (labelled[i] or at(offsets, head)):
                continue
            for _step in range(self.n_tokens - self.n_visible + 1):  # Past whitespace that heads.
                head += at(offsets, head)
                if not 0 <= head < self.n_tokens:
                    break
                parents[i] = place_of[head]
                if not (self.spaces[head] and at(offsets, head)):
                    break
        return result

    def start_values(self, values, firsts):
        """SENT_START of all tokens, uint64[n_tokens], given the visible ones that start sentences.

        Whitespace ends the sentence before it, unless it was preset to start one.
        """
        cdef Attribute preset = attribute(values, self.n_tokens, SENT_START)
        cdef const int* places = self.checked_places(firsts, len(firsts))
        result = empty(self.n_tokens, UINT64)
        cdef int64_t* starts = <int64_t*>keys_of(result, self.n_tokens)
        cdef int doc, token, i
        cdef bint has_begun
        for token in range(self.n_tokens):
            starts[token] = -1
        for i in range(len(firsts)):
            starts[self.token_at[places[i]]] = 1
        for doc in range(self.n_docs):
            has_begun = False  # On whitespace, with no word yet.
            for token in range(self.starts_of_docs[doc], self.starts_of_docs[doc + 1]):
                if at(preset, token) > 0 or token == self.starts_of_docs[doc]:
                    starts[token], has_begun = 1, self.spaces[token]
                elif has_begun and not self.spaces[token]:
                    starts[token], has_begun = -1, False
        return result

    def head_values(self, parents, start_values):
        """HEAD of all tokens, uint64[n_tokens], given each visible one's head among them.

        Whitespace depends on the word before it in its sentence, or else on the one after. In a
        sentence of whitespace alone, the first token is the root.
        """
        cdef const int* heads = self.checked_places(parents, self.n_visible)
        cdef const int64_t* starts = <int64_t*>keys_of(start_values, self.n_tokens)
        result = empty(self.n_tokens, UINT64)
        cdef int64_t* offsets = <int64_t*>keys_of(result, self.n_tokens)
        cdef int token, following, place = 0, host = 0
        for token in range(self.n_tokens):
            if not self.spaces[token]:
                offsets[token], host = self.token_at[heads[place]] - token, token
                place += 1
                continue
            if starts[token] > 0:
                following = token + 1
                while (
                    following < self.n_tokens and self.spaces[following] and starts[following] < 0
                ):
                    following += 1
                host = following if following < self.n_tokens and starts[following] < 0 else token
            offsets[token] = host - token
        return result

    def string_values(self, Column column not None, key_of, of_whitespace):
        """The keys of all tokens, uint64[n_tokens], given a column over the visible ones.

        Whitespace has the key of `of_whitespace`, or that of its own text if that is None.
        """
        if column.n_words != self.n_visible:
            raise ValueError("Expected a string for each visible token.")
        cdef const int* ids = column.checked_ids()
        cdef vector[uint64_t] known = vector[uint64_t](len(column.strings))
        cdef Attribute texts = attribute(self.values, self.n_tokens, ORTH)
        result = empty(self.n_tokens, UINT64)
        cdef uint64_t* keys = keys_of(result, self.n_tokens)
        cdef uint64_t blank = 0
        cdef int token, place = 0
        if of_whitespace is not None and self.n_visible < self.n_tokens:
            blank = key_of(of_whitespace)
        for token in range(self.n_tokens):
            if self.spaces[token]:
                keys[token] = blank or at(texts, token)
                continue
            if not known[ids[place]] and column.strings[ids[place]]:
                known[ids[place]] = key_of(column.strings[ids[place]])
            keys[token] = known[ids[place]]
            place += 1
        return result

    cdef const int* checked_places(self, array, Py_ssize_t n) except NULL:
        cdef const int* places = ints_of(array, n)
        if not all_within(places, n, 0, self.n_visible):
            raise ValueError("Expected places among the visible tokens.")
        return places


def sentence_bounds(Column starts not None):
    """Where the sentences start that this column marks, and where the last ends: int32[n + 1]."""
    cdef const int* ids = starts.checked_ids()
    cdef vector[uint8_t] is_start = [string == YES for string in starts.strings]
    cdef int word
    bounds = [word for word in range(starts.n_words) if is_start[ids[word]]]
    bounds.append(starts.n_words)
    return int_array(bounds)


def heads_in_sentences(parents, bounds):
    """The heads of `Words`, from heads numbered across a batch. One in another sentence is lost."""
    cdef int sentence, word, start, end, n = len(parents)
    cdef const int* starts = checked_bounds(bounds, n)
    result = parents.copy()
    cdef int* heads = ints_of(result, n)
    for sentence in range(len(bounds) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for word in range(start, end):
            if heads[word] == word:
                heads[word] = 0
            else:
                heads[word] = heads[word] - start + 1 if start <= heads[word] < end else -1
    return result


def parents_and_crossings(heads, bounds):
    """Each word's head across the batch, with a root as its own, int32[n_words].

    Also the first word of each sentence whose arcs cross.
    """
    cdef int sentence, word, start, end, n = len(heads)
    cdef const int* starts = checked_bounds(bounds, n)
    cdef const int* own = ints_of(heads, n)
    result = empty(n, INT32)
    cdef int* parents = ints_of(result, n)
    crossing = []
    for sentence in range(len(bounds) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        if not all_within(own + start, end - start, 0, end - start + 1):
            raise ValueError("Every word needs a head within its sentence.")
        for word in range(start, end):
            parents[word] = start + own[word] - 1 if own[word] else word
        if not heads_are_projective(own + start, end - start):
            crossing.append(start)
    return result, crossing
