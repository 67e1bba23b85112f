"""Basic features as compiled functions, found by name once for each model."""

from spacy_esl.errors import EslError


cdef class FunctionList:
    """The functions of some features, in their order."""


cdef class FunctionTable:
    """The features of one kind of part. The module that fills it knows their functions' type."""

    def __init__(self, str part):
        self.part, self.places, self.selections = part, {}, {}

    @property
    def names(self):
        return tuple(self.places)

    cdef add(self, str name, Function function):
        self.places[name] = self.functions.size()
        self.functions.push_back(function)

    cdef FunctionList select(self, tuple names):
        cdef FunctionList selected = self.selections.get(names)
        if selected is None:
            selected = FunctionList()
            for name in names:
                if name not in self.places:
                    raise EslError(f"A {self.part} has no feature {name!r}.")
                selected.functions.push_back(self.functions[self.places[name]])
            self.selections[names] = selected
        return selected
