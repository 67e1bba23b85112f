"""How large an input may be. Each limit is well above anything real."""

# Past these, the input is refused.
MAX_TOKEN_CHARACTERS = 10_000  # A word in a corpus.
MAX_SENTENCE_WORDS = 100_000  # A sentence in a corpus.
MAX_DOCUMENT_CHARACTERS = 10_000_000  # One line, record or paragraph.
MAX_TAGS = 20_000
PLAUSIBLE_LABELS = 1_000  # More tags than this need four words each, on average.
MAX_RELATIONS = 1_000
MAX_CHUNK_TYPES = 250
MAX_EXPANSION = 200  # Of a compressed file. Text expands 3 to 20 times.
FREE_EXPANSION_BYTES = 64 << 20  # Up to this size, a file may expand any number of times.

# Past these, the input is worked on in pieces, with a warning.
MAX_PARSED_WORDS = 1_000  # A sentence, for a parser. The pieces' roots join the first's.
MAX_TEXT_CHARACTERS = 500_000  # A text file's Doc. It is cut at a blank line, or a line's end.
MAX_UNSPACED_CHARACTERS = 2_000  # Raw text with no whitespace, for the tokenizer.
MAX_DOCUMENT_WORDS = 250_000  # A corpus's document, for coreference. It is cut between sentences.


def max_decompressed(n_compressed: int) -> int:
    """The most bytes that so many compressed ones may become."""
    return max(FREE_EXPANSION_BYTES, MAX_EXPANSION * n_compressed)


def is_runaway(n_labels: int, n_words: int) -> bool:
    """Whether there are more labels than any tag set is known to need, with few words to each."""
    return n_labels > max(PLAUSIBLE_LABELS, n_words / 4)


def too_many(what: str, limit: int) -> str:
    """The cause for an error, given such as "words in a sentence"."""
    return f"more than {limit:,} {what}, which is the limit"
