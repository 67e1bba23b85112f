"""Lists of the labels that a part may take. Scoring only those keeps large label sets fast."""

from spacy_esl._util.buffers cimport all_within, ints_of

from itertools import chain

import numpy as np

from spacy_esl.errors import EslError


cdef class LabelSets:
    """Numbered lists of labels: each ascending, and none empty."""

    def __init__(self, label_sets, int n_labels):
        label_sets = [sorted(set(label_set)) for label_set in label_sets]
        if not all([each and min(each) >= 0 and max(each) < n_labels for each in label_sets]):
            raise EslError(f"Every label set needs one or more labels from 0 to {n_labels - 1}.")
        self.n_labels = n_labels
        self.n_sets = len(label_sets)
        self.bounds = np.cumsum([0] + [len(label_set) for label_set in label_sets], dtype=np.int32)
        self.labels = np.fromiter(chain.from_iterable(label_sets), dtype=np.int32)

    def __reduce__(self):
        return LabelSets, (self.to_lists(), self.n_labels)

    def to_lists(self):
        labels = np.asarray(self.labels).tolist()
        return [labels[self.bounds[k]:self.bounds[k + 1]] for k in range(self.n_sets)]

    def sizes(self):
        return np.diff(self.bounds)

    def check(self, set_ids, Py_ssize_t n_rows, int n_labels):
        """Refuse anything but one known label set for each row of a scorer with so many labels."""
        if n_labels != self.n_labels:
            raise EslError(f"These label_sets are for {self.n_labels} labels, not {n_labels}.")
        if len(set_ids) != n_rows or not all_within(
            ints_of(set_ids, n_rows), n_rows, 0, self.n_sets
        ):
            raise EslError(f"Expected {n_rows} label_set numbers from 0 to {self.n_sets - 1}.")
