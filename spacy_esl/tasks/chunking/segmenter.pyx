"""Chunk sentences: score the words, shortlist segments by them, and score those as wholes."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

from spacy_esl._util.buffers cimport all_within, checked_bounds, flags_of, ints_of, items, values_of
from spacy_esl._util.polling cimport allow_interrupt
from spacy_esl.decode.segments cimport (
    FIRST, N_PLACES, ONLY, OUTSIDE, Segment,
    best_segments, group_by_end, shortlist_segments, word_label,
)
from spacy_esl.learn.perceptron cimport Learner, Problem
from spacy_esl.learn.scorer cimport Scorer
from spacy_esl.tasks.layout cimport Layout

import numpy as np

from spacy_esl.errors import EslError

ROLES = ("first", "last", "previous")  # The last is the first word of the segment before.
EXTRAS = ("length", "tags", "words", "previous_label")
WORD_LOSS, CHUNK_LOSS = 0.1, 0.6  # In margins: of a wrong word, and of a false or missed chunk.

cdef enum:
    BEAM = 4  # Segments that may share an end.
    LONGEST = 10  # Words that `length`, `tags` and `words` take in.
    UNKNOWN = -1
    NOTHING = -1  # Before a sentence's first segment.


@cython.final
cdef class SegmentRows:
    """`tags` is a segment's tags with repeats merged, and `words` its text."""

    cdef Layout layout
    cdef const uint32_t* tags
    cdef const uint32_t* words
    cdef tuple arrays  # Keeps the pointers valid.

    def __init__(self, Layout layout not None, tags, words):
        if layout.extras != EXTRAS or not len(tags) == len(words) == layout.n_words:
            raise EslError(f"Segments need a tag for each word, and the features {EXTRAS}.")
        self.layout, self.arrays = layout, (tags, words)
        self.tags, self.words = values_of(tags, layout.n_words), values_of(words, layout.n_words)

    def rows(self, const int[:, ::1] parts):
        """A row for each start, end, previous start and previous label."""
        starts, ends, earlier, _ = np.asarray(parts).T
        if np.any((starts < 0) | (ends <= starts) | (ends > self.layout.n_words)) or np.any(
            (earlier < NOTHING) | (earlier >= starts)
        ):
            raise EslError("Every segment must lie within the words, after the previous one.")
        result = np.empty((parts.shape[0], self.layout.width), dtype=np.uint32)
        cdef uint32_t[:, ::1] rows = result
        cdef Py_ssize_t k
        for k in range(parts.shape[0]):
            self.fill(&rows[k, 0], parts[k, 0], parts[k, 1])
            self.fill_previous(&rows[k, 0], parts[k, 2], parts[k, 3])
        return result

    cdef void fill(self, uint32_t* row, int start, int end) noexcept nogil:
        cdef uint32_t tags = 0, words = 0
        cdef int word, length = min(end - start, <int>LONGEST)
        for word in range(start, start + length):
            words = (words ^ self.words[word]) * 0x9E3779B1U
            if word == start or self.tags[word] != self.tags[word - 1]:
                tags = (tags ^ self.tags[word]) * 0x9E3779B1U
        self.layout.fill(row, 0, start)
        self.layout.fill(row, 1, end - 1)
        row += self.layout.first_extra
        row[0], row[1], row[2] = length, tags, words

    cdef void fill_previous(self, uint32_t* row, int start, int label) noexcept nogil:
        self.layout.fill(row, 2, self.layout.nobody if start == NOTHING else start)
        row[self.layout.first_extra + 3] = label


@cython.final
cdef class Segmenter:
    """Some sentences, and scorers for their words, segments and links between segments."""

    cdef readonly tuple scorers
    cdef Scorer by_word, by_segment, by_link
    cdef SegmentRows segment_rows
    cdef Layout layout
    cdef object bounds
    cdef const int* starts
    cdef int n_sentences
    cdef float reach
    # Of the current sentence.
    cdef int offset, n
    cdef vector[float] scores, links
    cdef vector[Segment] segments
    cdef vector[int] by_end, first_links, path
    cdef vector[uint32_t] row

    def __init__(
        self, scorers, Layout layout not None, bounds, SegmentRows segment_rows not None,
        float reach
    ):
        self.scorers = tuple(scorers)
        self.by_word, self.by_segment, self.by_link = [<Scorer?>scorer for scorer in scorers]
        if (
            self.by_word.width != layout.width
            or (layout.n_roles, segment_rows.layout.n_roles) != (1, len(ROLES))
            or not self.by_segment.width == self.by_link.width == segment_rows.layout.width
            or self.by_link.n_labels != self.by_segment.n_labels
            or self.by_word.n_labels != 1 + N_PLACES * (self.by_segment.n_labels - 1)
            or layout.n_words != segment_rows.layout.n_words
            or not reach > 0
        ):
            raise EslError("The scorers and the features of a segmenter do not fit together.")
        self.layout, self.segment_rows, self.reach = layout, segment_rows, reach
        self.bounds, self.n_sentences = bounds, len(bounds) - 1
        self.starts = checked_bounds(bounds, layout.n_words)
        self.row.resize(max(layout.width, segment_rows.layout.width))

    def decode(self, preset_labels):
        """The best label for each word. Preset labels are kept, and -1 leaves a word free."""
        cdef const int* presets = self.checked_labels(preset_labels)
        result = np.zeros(self.layout.n_words, np.int32)
        cdef int* labels = ints_of(result, self.layout.n_words)
        cdef vector[Segment] best
        cdef Segment segment
        cdef int sentence, word
        with nogil:
            for sentence in range(self.n_sentences):
                allow_interrupt(0)
                self.score_words(sentence)
                self.favour(&presets[self.offset], INFINITY)
                self.shortlist()
                self.choose(self.has_overlaps(), best)
                for segment in best:
                    for word in range(segment.start, segment.end):
                        labels[self.offset + word] = word_label(&segment, word)
        return result

    def decode_with_margins(self, preset_labels, float bias):
        """As `decode`, with `bias` added to each chunk's score, and each word's margin.

        That is how far behind the best cover without its chunk is, as a share of the reach.
        """
        cdef int sentence, n = self.layout.n_words
        cdef const int* presets = self.checked_labels(preset_labels)
        label_array, margin_array = np.zeros(n, np.int32), np.zeros(n, np.float32)
        cdef int* labels = ints_of(label_array, n)
        cdef float* margins = <float*>items(margin_array, n, sizeof(float))
        with nogil:
            for sentence in range(self.n_sentences):
                allow_interrupt(0)
                self.score_words(sentence)
                self.decide(presets, bias, labels, margins)
        return label_array, margin_array

    def revise(self, preset_labels, float bias, hint_array, bonus_array, label_array, margin_array):
        """Decode again, in place, the sentences whose labels differ from any hints (-1 is none).

        A word's bonus is added to the score of its hint.
        """
        cdef int sentence, word, n = self.layout.n_words
        cdef const int* presets = self.checked_labels(preset_labels)
        cdef const int* hints = self.checked_labels(hint_array)
        cdef const float* bonuses = <float*>items(bonus_array, n, sizeof(float))
        cdef int* labels = ints_of(label_array, n)
        cdef float* margins = <float*>items(margin_array, n, sizeof(float))
        cdef size_t width = self.by_word.n_labels
        with nogil:
            for sentence in range(self.n_sentences):
                if are_followed(hints, labels, self.starts[sentence], self.starts[sentence + 1]):
                    continue
                allow_interrupt(0)
                self.score_words(sentence)
                for word in range(self.offset, self.offset + self.n):
                    if hints[word] != UNKNOWN:
                        self.scores[(word - self.offset) * width + hints[word]] += bonuses[word]
                self.decide(presets, bias, labels, margins)

    cdef int decide(
        self, const int* presets, float bias, int* labels, float* margins
    ) except -1 nogil:
        """Fill in the labels and margins of the sentence whose words have just been scored."""
        cdef size_t word, label, width = self.by_word.n_labels
        cdef vector[Segment] best
        cdef vector[int] path
        cdef float margin
        cdef int k
        for word in range(<size_t>self.n):
            label = 1
            while label < width:
                self.scores[word * width + label + FIRST] += bias
                self.scores[word * width + label + ONLY] += bias
                label += N_PLACES
        self.favour(&presets[self.offset], INFINITY)
        self.shortlist()
        cdef bint has_rivals = self.has_overlaps()
        self.choose(has_rivals, best)
        path.swap(self.path)
        for k in path:
            margin = 1
            if has_rivals and self.segments[k].label != OUTSIDE:
                margin = min(self.lead(path, k) / self.reach, 1)
            for word in range(<size_t>self.segments[k].start, <size_t>self.segments[k].end):
                labels[self.offset + word] = word_label(&self.segments[k], word)
                margins[self.offset + word] = margin
        return 0

    cdef float lead(self, const vector[int]& path, int k) except? -1 nogil:
        """How far a path is ahead of the best one without its segment k."""
        cdef float total = self.total(path), own = self.segments[k].score
        self.segments[k].score = -INFINITY
        best_segments(self.n, self.segments, self.links.data(), self.path)
        self.segments[k].score = own
        return INFINITY if self.path.empty() else max(total - self.total(self.path), 0)

    cdef float total(self, const vector[int]& path) noexcept nogil:
        """The score of a path through segments that have been scored as wholes."""
        cdef float total = 0
        cdef size_t place
        cdef int link
        for place in range(path.size()):
            link = self.first_links[path[place]]
            if place:
                link += path[place - 1] - self.by_end[self.segments[path[place]].start]
            total += self.segments[path[place]].score + self.links[link]
        return total

    cdef const int* checked_labels(self, array) except NULL:
        cdef const int* labels = ints_of(array, self.layout.n_words)
        if not all_within(labels, self.layout.n_words, UNKNOWN, self.by_word.n_labels):
            raise EslError("Expected a known label, or -1, for each word.")
        return labels

    cdef const uint32_t* word_row(self, int word) noexcept nogil:
        self.layout.fill(self.row.data(), 0, self.offset + word)
        return self.row.data()

    cdef int score_words(self, int sentence) except -1 nogil:
        cdef size_t word, width = self.by_word.n_labels
        self.offset = self.starts[sentence]
        self.n = self.starts[sentence + 1] - self.offset
        self.scores.resize(self.n * width)
        for word in range(<size_t>self.n):
            self.by_word.score_all(self.word_row(word), &self.scores[word * width])
        return 0

    cdef void favour(
        self, const int* labels, float amount, const uint8_t* unmarked=NULL
    ) noexcept nogil:
        """Take an amount off all but these labels, where they are known.

        Any types that are flagged as `unmarked` are as good as being outside.
        """
        cdef size_t word, width = self.by_word.n_labels
        cdef int label
        for word in range(<size_t>self.n):
            if unmarked and labels[word] == OUTSIDE:
                for label in range(1, <int>width):
                    if not unmarked[(label - 1) // N_PLACES]:
                        self.scores[word * width + label] -= amount
            elif labels[word] != UNKNOWN:
                for label in range(<int>width):
                    self.scores[word * width + label] -= amount if label != labels[word] else 0

    cdef int shortlist(self) except -1 nogil:
        cdef int n_types = self.by_segment.n_labels - 1
        return shortlist_segments(
            self.n, n_types, self.scores.data(), self.reach, BEAM, self.segments
        )

    cdef bint has_overlaps(self) noexcept nogil:
        """Whether any segments in the shortlist overlap."""
        cdef size_t k
        for k in range(1, self.segments.size()):
            if self.segments[k].start < self.segments[k - 1].end:
                return True
        return False

    cdef float sum_words(self, const Segment* segment) noexcept nogil:
        cdef float total = 0
        cdef int word
        for word in range(segment.start, segment.end):
            total += self.scores[<size_t>word * self.by_word.n_labels + word_label(segment, word)]
        return total

    cdef int choose(self, bint as_wholes, vector[Segment]& best) except -1 nogil:
        """The best cover from the shortlist, by the words' scores alone or by all."""
        if as_wholes:
            self.score_segments()
        best_segments(self.n, self.segments, self.links.data() if as_wholes else NULL, self.path)
        best.clear()
        cdef int k
        for k in self.path:
            best.push_back(self.segments[k])
        return 0

    cdef int score_segments(self) except -1 nogil:
        cdef Segment* segment
        cdef float score
        cdef int k, earlier
        group_by_end(self.n, self.segments, self.by_end)
        self.links.clear()
        self.first_links.clear()
        for k in range(<int>self.segments.size()):
            segment = &self.segments[k]
            self.by_segment.score_some(self.row_of(segment), &segment.label, 1, &score)
            segment.score += score
            self.first_links.push_back(self.links.size())
            if segment.start == 0:
                self.by_link.score_some(self.row_after(NULL), &segment.label, 1, &score)
                self.links.push_back(score)
            for earlier in range(self.by_end[segment.start], self.by_end[segment.start + 1]):
                self.row_after(&self.segments[earlier])
                self.by_link.score_some(self.row.data(), &segment.label, 1, &score)
                self.links.push_back(score)
        return 0

    cdef const uint32_t* row_of(self, const Segment* segment) noexcept nogil:
        self.segment_rows.fill(
            self.row.data(), self.offset + segment.start, self.offset + segment.end
        )
        return self.row.data()

    cdef const uint32_t* row_after(self, const Segment* previous) noexcept nogil:
        """The row of the latest segment, now with what comes before it."""
        if previous:
            self.segment_rows.fill_previous(
                self.row.data(), self.offset + previous.start, previous.label
            )
        else:
            self.segment_rows.fill_previous(self.row.data(), NOTHING, NOTHING)
        return self.row.data()


cdef class SegmentProblem(Problem):
    """Each sentence is an example. Where right labels are unknown, the best that fit stand in.

    `unmarked` is bool[n_sentences, n_types]: the types that may lie among the words outside.
    """

    cdef Segmenter segmenter
    cdef const int[::1] right
    cdef object unmarked_array
    cdef const uint8_t* unmarked
    cdef size_t n_types
    cdef float word_margin, chunk_margin
    cdef vector[Segment] target, predicted
    cdef vector[float] scores
    cdef vector[int] target_labels, predicted_labels

    def __init__(self, Segmenter segmenter not None, right, unmarked=None):
        super().__init__(segmenter.scorers, segmenter.n_sentences)
        segmenter.checked_labels(right)
        self.segmenter, self.right = segmenter, right
        self.unmarked_array, self.n_types = unmarked, segmenter.by_segment.n_labels - 1
        if unmarked is not None and unmarked.any():
            self.unmarked = flags_of(unmarked, segmenter.n_sentences * self.n_types)
        margin = sum([learner.margin for learner in self.learners])
        self.word_margin, self.chunk_margin = WORD_LOSS * margin, CHUNK_LOSS * margin

    cdef int contrast(self, int sentence) except -1 nogil:
        self.segmenter.score_words(sentence)
        cdef const int* right = &self.right[self.segmenter.offset]
        cdef const uint8_t* unmarked = NULL
        if self.unmarked:
            unmarked = &self.unmarked[sentence * self.n_types]
        self.scores = self.segmenter.scores
        self.segmenter.favour(right, INFINITY, unmarked)
        self.segmenter.shortlist()
        self.segmenter.choose(self.segmenter.has_overlaps(), self.target)
        if self.target.empty():  # The right labels are not a valid sequence.
            return 0
        self.segmenter.scores.swap(self.scores)
        self.segmenter.favour(right, -self.word_margin, unmarked)
        self.segmenter.shortlist()
        if not self.is_listed():
            # The cut would have lost the target, whatever its segments' own scores.
            self.segmenter.choose(False, self.predicted)
            self.contrast_words()
            self.list_target()
        self.add_chunk_margins(unmarked)
        self.segmenter.choose(True, self.predicted)
        self.contrast_segments(self.target, self.predicted, 1)
        self.contrast_segments(self.predicted, self.target, -1)
        return self.contrast_words()

    cdef void add_chunk_margins(self, const uint8_t* unmarked) noexcept nogil:
        """F1 counts a false chunk and a missed one, however few words are to blame."""
        cdef size_t k, place = 0
        cdef Segment* segment
        for k in range(self.segmenter.segments.size()):
            segment = &self.segmenter.segments[k]
            while self.target[place].end < segment.end:
                place += 1
            if segment.label == OUTSIDE or (unmarked and unmarked[segment.label - 1]):
                continue
            if self.right[self.segmenter.offset + segment.start] >= 0:
                segment.score += self.chunk_margin * (1 - 2 * same(segment, &self.target[place]))

    cdef bint is_listed(self) noexcept nogil:
        cdef size_t k, found = 0
        for k in range(self.segmenter.segments.size()):
            if found < self.target.size():
                found += same(&self.segmenter.segments[k], &self.target[found])
        return found == self.target.size()

    cdef int list_target(self) except -1 nogil:
        cdef vector[Segment] others
        cdef size_t k = 0
        cdef Segment right
        cdef bint listed
        others.swap(self.segmenter.segments)
        for right in self.target:
            listed = False
            while k < others.size() and others[k].end <= right.end:
                listed |= same(&others[k], &right)
                self.segmenter.segments.push_back(others[k])
                k += 1
            if not listed:
                right.score = self.segmenter.sum_words(&right)
                self.segmenter.segments.push_back(right)
        return 0

    cdef int contrast_words(self) except -1 nogil:
        cdef int word, n_wrong = 0
        cdef const uint32_t* row
        spell_out(self.target, self.target_labels)
        spell_out(self.predicted, self.predicted_labels)
        for word in range(self.segmenter.n):
            if self.target_labels[word] != self.predicted_labels[word]:
                row = self.segmenter.word_row(word)
                (<Learner>self.segmenter.by_word).push(row, self.target_labels[word], 1)
                (<Learner>self.segmenter.by_word).push(row, self.predicted_labels[word], -1)
                n_wrong += 1
        return n_wrong

    cdef int contrast_segments(
        self, vector[Segment]& path, vector[Segment]& other, int direction
    ) except -1 nogil:
        """Push the segments and links of one path that the other does not have."""
        cdef size_t k, place = 0
        cdef bint shared, previous_shared = True
        cdef const uint32_t* row
        for k in range(path.size()):
            while other[place].end < path[k].end:
                place += 1
            shared = same(&path[k], &other[place])
            if not (shared and previous_shared):
                self.segmenter.row_of(&path[k])
                row = self.segmenter.row_after(&path[k - 1] if k else NULL)
                (<Learner>self.segmenter.by_link).push(row, path[k].label, direction)
                if not shared:
                    (<Learner>self.segmenter.by_segment).push(row, path[k].label, direction)
            previous_shared = shared
        return 0


cdef inline bint same(const Segment* first, const Segment* second) noexcept nogil:
    return first.start == second.start and first.end == second.end and first.label == second.label


cdef bint are_followed(const int* hints, const int* labels, int start, int end) noexcept nogil:
    cdef int word
    for word in range(start, end):
        if hints[word] != UNKNOWN and hints[word] != labels[word]:
            return False
    return True


cdef int spell_out(const vector[Segment]& path, vector[int]& labels) except -1 nogil:
    cdef size_t k
    cdef int word
    labels.clear()
    for k in range(path.size()):
        for word in range(path[k].start, path[k].end):
            labels.push_back(word_label(&path[k], word))
    return 0
