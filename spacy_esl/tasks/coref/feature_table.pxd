from libcpp.vector cimport vector

ctypedef void* Function


cdef class FunctionList:
    cdef vector[Function] functions


cdef class FunctionTable:
    cdef str part
    cdef dict places
    cdef dict selections
    cdef vector[Function] functions

    cdef add(self, str name, Function function)
    cdef FunctionList select(self, tuple names)
