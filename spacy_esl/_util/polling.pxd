"""Lets Ctrl-C into loops that run without the GIL."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.module cimport PyImport_ImportModule

cdef extern from * nogil:
    """
    #include <chrono>

    static inline bool esl_is_due() {
        static thread_local std::chrono::steady_clock::time_point next;
        auto now = std::chrono::steady_clock::now();
        if (now < next) return false;
        next = now + std::chrono::milliseconds(100);
        return true;
    }
    """
    bint is_due "esl_is_due"()


cdef inline int allow_interrupt(Py_ssize_t step) except -1 nogil:
    """Call between sentences with 0, or between small steps with their number."""
    if step % 64 == 0 and is_due():
        with gil:
            PyErr_CheckSignals()
            PyImport_ImportModule("spacy_esl._util.interrupts").check_interrupt()
    return 0
