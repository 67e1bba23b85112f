cdef class LabelSets:
    cdef readonly int n_labels
    cdef readonly int n_sets
    cdef const int[::1] bounds
    cdef const int[::1] labels

    cdef inline int size(self, int label_set) noexcept nogil:
        return self.bounds[label_set + 1] - self.bounds[label_set]

    cdef inline const int* items(self, int label_set) noexcept nogil:
        return &self.labels[self.bounds[label_set]]
