cdef class Menus:
    cdef readonly int n_labels
    cdef readonly int n_menus
    cdef const int[::1] bounds
    cdef const int[::1] labels

    cdef inline int size(self, int menu) noexcept nogil:
        return self.bounds[menu + 1] - self.bounds[menu]

    cdef inline const int* items(self, int menu) noexcept nogil:
        return &self.labels[self.bounds[menu]]
