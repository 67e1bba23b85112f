"""The errors that a user can cause and mend. Commands print them without a traceback."""


class EslError(ValueError):
    """Bad input or settings. The message gives the cause and, where there is one, the remedy."""


class CorpusError(EslError):
    """A corpus that cannot be read or trained on."""

    skipped = ""  # The text that a reader left out on account of this, if it read on.


class ModelError(EslError):
    """A model that is untrained, damaged or from a newer release."""
