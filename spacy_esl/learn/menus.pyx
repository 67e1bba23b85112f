"""Lists of the labels that a part may take. Scoring only those keeps large label sets fast."""

from itertools import chain

import numpy as np

from spacy_esl.errors import EslError


cdef class Menus:
    """Numbered lists of labels: each ascending, and none empty."""

    def __init__(self, menus, int n_labels):
        menus = [sorted(set(menu)) for menu in menus]
        if not all([menu and 0 <= menu[0] and menu[len(menu) - 1] < n_labels for menu in menus]):
            raise EslError(f"Every menu needs one or more labels from 0 to {n_labels - 1}.")
        self.n_labels = n_labels
        self.n_menus = len(menus)
        self.bounds = np.cumsum([0] + [len(menu) for menu in menus], dtype=np.int32)
        self.labels = np.fromiter(chain.from_iterable(menus), dtype=np.int32)

    def __reduce__(self):
        return Menus, (self.to_lists(), self.n_labels)

    def to_lists(self):
        labels = np.asarray(self.labels).tolist()
        return [labels[self.bounds[menu]:self.bounds[menu + 1]] for menu in range(self.n_menus)]

    def sizes(self):
        return np.diff(self.bounds)

    def check(self, menu_ids, Py_ssize_t n_rows, int n_labels):
        """Refuse anything but one known menu for each row of a scorer with so many labels."""
        if n_labels != self.n_labels:
            raise EslError(f"These menus are for {self.n_labels} labels, not {n_labels}.")
        if len(menu_ids) != n_rows or np.any((menu_ids < 0) | (menu_ids >= self.n_menus)):
            raise EslError(f"Expected {n_rows} menu numbers from 0 to {self.n_menus - 1}.")
