"""Tagged words: `word_TAG` and `word/tag` lines, and columns of words, tags and chunk labels."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from statistics import mode
from typing import NamedTuple, TextIO

from ...limits import MAX_SENTENCE_WORDS, too_many
from ..io.source import Source, without_nul
from ..raw_text import ReadOptions
from ..sentence import UNIVERSAL_TAGS, Chunk, Sentence
from ..unbroken import UNBROKEN, StopRule

CHUNK_LABEL = re.compile(r"O|[BILUES](-\S+)?")
DOCUMENT_START = "-DOCSTART-"
DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
SEPARATORS = {"underscore": "_", "slash": "/"}
LONGEST_USUAL_SENTENCE = 500  # If blank lines are further apart on average, they part documents.
FEWEST_DOUBLE_SPACED = 5  # So many sentences, all of one word, are a file with spare blank lines.

# Other spaces, such as the no-break one, may be part of a word.
_FIELD = re.compile(r"[^ \t\r\n]+")
QUOTED = re.compile(r'"([^"]|"")+"')  # As spreadsheets save a cell.
_NOT_A_ROW = re.compile(r"#\s[\w.: ]+=\s|#\s*new(doc|par)\b")
_ROLES = (
    dict.fromkeys(("word", "token", "form"), "word")
    | dict.fromkeys(("pos", "xpos", "upos", "tag", "label"), "tag")
    | dict.fromkeys(("chunk", "ner"), "label")
    | {"lemma": "lemma"}
)
_NAME_THEM = "name the columns on a first line, as in `word lemma pos chunk ner`"

_SAMPLE_WORDS = 2000
_FEWEST_WORDS = 3
_FEWEST_TAGS = 10  # Among fewer, a word that has several tags could tip the count.
_CLEAR_SHARE = 0.8
_TAG = re.compile(r"[A-Z][A-Z0-9$+|-]{0,11}|[^\w\s]{1,2}")
_JOINED_TAG = re.compile(rf"{_TAG.pattern}|[a-z][a-z$*]{{0,3}}([+-][a-z]+)*")
_KNOWN_TAGS = UNIVERSAL_TAGS | {
    "CC", "CD", "DT", "EX", "IN", "JJ", "JJR", "JJS", "MD", "NN", "NNP", "NNPS", "NNS", "POS",
    "PRP", "PRP$", "RB", "RBR", "RP", "TO", "UH", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT",
    "WP", "WRB", "N", "V", "O",
}  # fmt: skip

_PHRASE_TYPES = {"", "NP", "VP", "PP", "AP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ"}
_ENTITY_TYPES = ("PER", "ORG", "LOC", "GPE", "MISC")  # How their names start.


class _TaggedWord(NamedTuple):
    line: int
    form: str
    tag: str
    label: str = ""
    lemma: str = ""


class _Columns(NamedTuple):
    """How many columns a file has, and the index of each that is read."""

    width: int
    word: int
    tag: int | None
    label: int | None
    lemma: int | None


def most(votes: Iterable[object]) -> bool:
    """Whether more than half of the values are true."""
    counts = Counter(map(bool, votes))
    return counts[True] > counts[False]


def split_fields(line: str) -> list[str]:
    return _FIELD.findall(line)


def split_columns(line: str) -> list[str]:
    """A row's columns. With tabs between them, a word may contain spaces."""
    if "\t" not in line:
        return split_fields(line)
    values = [value.strip(" ") for value in line.split("\t")]
    are_all_quoted = line[0] == '"' and all(map(QUOTED.fullmatch, values))
    return [
        value[1:-1].replace('""', '"') if are_all_quoted or is_spreadsheet_cell(value) else value
        for value in values
    ]


def is_spreadsheet_cell(value: str) -> bool:
    """Whether a value is in quotes on account of a quote or a separator within it."""
    if not value.startswith('"') or not QUOTED.fullmatch(value):
        return False
    return '""' in value[1:-1] or value in ('","', '";"')


def _table(sample: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The role of each column, if the file names them, and the rows of words."""
    lines = [text for text in sample if text and not text.startswith(DOCUMENT_START)]
    rows = [split_columns(text) for text in lines if not _NOT_A_ROW.match(text)]
    if lines and (declared := DECLARATION.match(lines[0])):
        return _roles(declared[1].split()), rows
    roles = _roles(rows[0]) if rows else []
    return roles, rows[1:] if roles else rows


def _roles(titles: Sequence[str]) -> list[str]:
    """What each column holds, or an empty list if these are not titles."""
    roles = [_ROLES.get(title.lower(), _ROLES.get(title.lower()[:-1], "")) for title in titles]
    return roles if roles.count("word") == 1 and len(set(roles) - {""}) > 1 else []


def _label_columns(rows: Sequence[list[str]], columns: Iterable[int]) -> list[int]:
    """Those of chunk labels. Bare letters such as S and E may as well be tags."""
    cells = {i: [row[i] for row in rows if i < len(row)] for i in columns}
    return [
        i
        for i, values in cells.items()
        if most(map(CHUNK_LABEL.fullmatch, values))
        and ("-" in "".join(values) or set(values) <= set("BIO"))
    ]


def has_labels(source: Source) -> bool:
    roles, rows = _table(source.sample())
    if roles:
        return bool(_label_columns(rows, range(len(roles))))
    if source.first_line().startswith(DOCUMENT_START) and not rows:
        return True
    return most(len(row) > 1 and CHUNK_LABEL.fullmatch(row[-1]) for row in rows)


def has_tags(source: Source) -> bool:
    roles, rows = _table(source.sample())
    return bool(roles) or most(len(row) == 2 for row in rows)


def has_joined(format: str, source: Source) -> bool:
    items = (item for text in source.sample() for item in split_fields(text))
    return most(SEPARATORS[format] in item[1:-1] for item in items)


def has_plausible_tags(lines: Sequence[str], format: str) -> bool:
    """Whether lines that have a format's shape also have its content, as prose would not."""
    _, rows = _table(lines)
    if format == "columns":
        is_labelled = len(rows) > 1 and all(re.fullmatch(r"O|.-\S+", row[-1]) for row in rows)
        return is_labelled or lines[0].startswith(DOCUMENT_START)
    if format == "tags":
        is_cased = not "".join(row[0] for row in rows).isupper()
        tags, pattern = [row[-1] for row in rows if is_cased], _TAG
    else:
        parts = [item.rpartition(SEPARATORS[format]) for text in lines for item in text.split()]
        tags, pattern = [tag if word else "" for word, _, tag in parts], _JOINED_TAG
    fitting = [tag for tag in tags if pattern.fullmatch(tag)]
    has_letters = any(map(str.isalpha, "".join(fitting)))
    return has_letters and len(tags) >= _FEWEST_WORDS and len(fitting) >= _CLEAR_SHARE * len(tags)


def read_joined(format: str, source: Source, options: ReadOptions) -> Iterator[Sentence]:
    """A sentence a line or, when no line has two tagged words, a word a line."""
    separator = SEPARATORS[format]
    source.skip_blank_lines()
    sample = source.sample()

    def read(line: int, items: Iterable[str]) -> Iterator[_TaggedWord]:
        for item in items:
            form, found, tag = item.rpartition(separator)
            if found and tag and not form:
                source.warn("a tag with no word is left out, here and anywhere after", line)
            elif form.strip() and tag and " " not in tag:
                yield _TaggedWord(line, form, "" if tag == "_" else tag)
            else:
                source.report(line, f"expected word{separator}TAG, found {item[:60]!r}")

    def items(text: str, is_one_word: bool) -> list[str]:
        """Words may contain spaces where tabs or lines part them."""
        fields = split_fields(text)
        if len(fields) > 1 and not all(separator in field for field in fields):
            if "\t" in text.strip():
                return [item for item in split_columns(text) if item]
            if is_one_word and not any(separator in field for field in fields[:-1]):
                return [" ".join(fields)]
        return fields

    fields = (field for text in sample for field in split_fields(text))
    pairs = (field.rsplit(separator, 1) for field in fields if separator in field)
    _check_pairs(source, pairs, "each word must come before its tag")
    lines = source.trimmed_lines()
    is_tagged = [[separator in field for field in split_fields(text)] for text in sample if text]
    if any(any(row[:-1]) for row in is_tagged) or all(len(row) > 1 for row in is_tagged):
        groups: Iterable[list[_TaggedWord]] = (
            list(read(n, items(text, False))) for n, text in lines
        )
    else:
        words = (w for n, text in lines for w in (read(n, items(text, True)) if text else [None]))
        groups = _sentences(source, sample, words)
    return (_make_sentence(source, group, format) for group in groups if group)


def read_columns(source: Source, options: ReadOptions, format: str) -> Iterator[Sentence]:
    """A word a line, with its tag or, in "columns", its chunk labels after any tag."""
    has_chunks = format == "columns"
    source.skip_blank_lines()
    sample = source.sample()
    columns = _find_columns(source, options.chunk_column if has_chunks else None)
    has_entities = columns.label is not None and _are_entities(sample, columns.label)

    def words() -> Iterator[_TaggedWord | None]:
        is_first = True
        for line, text in source.trimmed_lines():
            if not text:
                yield None
            elif text.startswith(DOCUMENT_START):
                yield from (None, _TaggedWord(line, DOCUMENT_START, ""), None)
            elif not (text[0] == "#" and _NOT_A_ROW.match(text)):
                row = split_columns(text)
                if is_first and _roles(row):
                    pass
                elif cause := _describe_bad_row(row, columns):
                    source.report(line, cause)
                else:
                    cells = ("" if i is None or row[i] == "_" else row[i] for i in columns[2:])
                    yield _TaggedWord(line, row[columns.word], *cells)
                is_first = False

    comments: list[str] = []
    for group in _sentences(source, sample, words()):
        if len(group) == 1 and group[0].form == DOCUMENT_START:
            comments = ["# newdoc"]
            continue
        sentence = _make_sentence(source, group, format)
        sentence.comments, comments = comments, []
        if has_chunks:
            sentence.chunks = decode_chunks([word.label for word in group])
            sentence.entities = sentence.chunks if has_entities else None
        yield sentence


def _are_entities(sample: Sequence[str], column: int) -> bool:
    """Whether a column of labels has entities, not phrases: by its title, its types or its gaps."""
    roles, rows = _table(sample)
    titles = next(text for text in sample if text and DOCUMENT_START not in text) if roles else ""
    if ("ner" in titles.lower()) != ("chunk" in titles.lower()):
        return "ner" in titles.lower()
    labels = [row[column] for row in rows if column < len(row)]
    types = [label[2:].upper() for label in labels if label != "O"]
    if most(name in _PHRASE_TYPES for name in types):
        return False
    return most(name.startswith(_ENTITY_TYPES) for name in types) or 2 * len(types) <= len(labels)


def _find_columns(source: Source, chunk_column: int | None) -> _Columns:
    """The columns as the file names them, or else as CoNLL-2000 has them if nothing else fits."""
    roles, rows = _table(source.sample())
    line = next(source.preview(), (1, ""))[0]
    width = len(roles) or (2 if chunk_column is None else max(mode(list(map(len, rows)) or [2]), 2))
    rows = [row for row in rows if len(row) == width]
    word = roles.index("word") if roles else 0
    others = [i for i in range(width) if i != word]
    label = None
    if chunk_column is not None:
        if not 0 < abs(chunk_column) < width:
            raise source.error(line, f"no chunk column {chunk_column} in {width} columns")
        labels = _label_columns(rows, others)
        label = labels[-1] if roles and labels and chunk_column == -1 else chunk_column % width
        others = [i for i in others if i not in labels and (i < label or (roles and i != label))]
    if roles:
        tag = next((i for i in others if roles[i] == "tag"), None)
        return _Columns(width, word, tag, label, roles.index("lemma") if "lemma" in roles else None)
    others = [i for i in others if any(row[i] != "_" for row in rows)] or others[:1]
    if len(others) > 1:
        cause = f"columns {others[0] + 1} and {others[1] + 1} could each hold the tags"
        raise source.error(line, f"{cause}; {_NAME_THEM}")
    if others:
        _check_pairs(source, ((row[0], row[others[0]]) for row in rows), _NAME_THEM)
    return _Columns(width, word, others[0] if others else None, label, None)


def _check_pairs(source: Source, pairs: Iterable[Sequence[str]], remedy: str) -> None:
    """Refuse supposed words and tags that make more sense as something else."""
    sample = list(islice(pairs, _SAMPLE_WORDS))
    words, tags = [word for word, _ in sample], [tag for _, tag in sample]
    # A few sentences repeat too little to count, but a well-known tag set still shows.
    are_known = len(sample) > 1 and _known_share(words) >= _CLEAR_SHARE > 2 * _known_share(tags)
    lettered = [(word, tag) for word, tag in sample if word.isalpha() and not word.isupper()]
    if are_known or len(set(tags)) >= max(_FEWEST_TAGS, 2 * len(set(words))):
        cause = "the words look like tags, and the tags like words"
    elif words[:_FEWEST_WORDS] == ["1", "2", "3"] and most(map(str.isdecimal, words)):
        cause = "the words look like their numbers"
    elif len(lettered) >= _FEWEST_WORDS and most(
        w[:3].lower() == t[:3].lower() and not t.isupper() for w, t in lettered
    ):
        cause = "the tags look like lemmas"
    else:
        return
    raise source.error(next(source.preview())[0], f"{cause}; {remedy}")


def _known_share(values: Sequence[str]) -> float:
    """The share of well-known tags. Punctuation is left out, since it is often its own tag."""
    lettered = [value for value in values if any(map(str.isalpha, value))]
    known = sum(value in _KNOWN_TAGS or value[:2] in ("B-", "I-") for value in lettered)
    return known / max(len(lettered), 1)


def _sentences(
    source: Source, sample: Sequence[str], words: Iterable[_TaggedWord | None]
) -> Iterator[list[_TaggedWord]]:
    """Group words that have a line each. None is a blank line."""
    sizes = [len(list(run)) for is_filled, run in groupby(sample, bool) if is_filled]
    is_double_spaced = len(sizes) > FEWEST_DOUBLE_SPACED and max(sizes) == 1
    is_unbroken = len(sizes) == 1 or sum(sizes) > LONGEST_USUAL_SENTENCE * len(sizes)
    rule = StopRule() if is_unbroken or (is_double_spaced and not _has_wide_gap(sample)) else None
    group: list[_TaggedWord] = []
    n_blank = 0
    for word in words:
        if word is None:
            n_blank += 1
            continue
        is_marked = n_blank > (1 if is_double_spaced else 0)
        if rule and rule.starts(word.form) and not is_marked:
            source.warn(UNBROKEN)
            is_marked = True
        if group and is_marked:
            yield group
            group = []
        if len(group) == MAX_SENTENCE_WORDS:
            raise source.error(word.line, too_many("words in a sentence", MAX_SENTENCE_WORDS))
        group.append(word)
        n_blank = 0
    if group:
        yield group


def _has_wide_gap(sample: Sequence[str]) -> bool:
    return "\n\n\n" in "\n".join(sample).strip()


def _make_sentence(source: Source, words: Sequence[_TaggedWord], format: str) -> Sentence:
    lines, forms, tags, _, lemmas = map(list, zip(*words, strict=True))
    return Sentence(forms, lemmas, xpos=tags, format=format, file=source.name, line=lines[0])


def _describe_bad_row(row: list[str], columns: _Columns) -> str | None:
    if len(row) != columns.width:
        hint = "; a word with a space needs tabs between the columns"
        cause = f"expected {columns.width} columns, found {len(row)}"
        return cause + hint if len(row) > columns.width else cause
    if "" in row or row[columns.word].isspace():
        return "a column is empty"
    if columns.label is not None and not CHUNK_LABEL.fullmatch(row[columns.label]):
        return f"{row[columns.label]!r} is not a chunk label such as B-NP, I-NP or O"
    return None


def decode_chunks(labels: Sequence[str]) -> list[Chunk]:
    """The chunks of IOB1, IOB2, BILUO or IOBES labels.

    As in conlleval, a label that cannot continue the chunk before it starts a new one.
    """
    chunks: list[Chunk] = []
    open_kind = None
    for i, label in enumerate(labels):
        position, kind = label[0], label[2:] or "CHUNK"
        if position in "ILE" and kind == open_kind:
            chunks[-1] = Chunk(chunks[-1].start, i + 1, kind)
        elif position != "O":
            chunks.append(Chunk(i, i + 1, kind))
        open_kind = kind if position in "BI" else None
    return chunks


def write_chunks(sentences: Iterable[Sentence], stream: TextIO) -> None:
    """Write word, tag and IOB2 label, with tabs between them only where a word has a space."""
    for sentence in sentences:
        if any(comment.startswith("# newdoc") for comment in sentence.comments):
            write_block([f"{DOCUMENT_START} -X- O"], stream)
        tags = [
            xpos or upos or "_" for xpos, upos in zip(sentence.xpos, sentence.upos, strict=True)
        ]
        spans = sentence.entities if sentence.chunks is None else sentence.chunks
        labels = [label.replace(" ", "_") for label in iob2_labels(sentence, spans or ())]
        rows = zip(sentence.forms, tags, labels, strict=True)
        write_block([("\t" if " " in "".join(row) else " ").join(row) for row in rows], stream)


def iob2_labels(sentence: Sentence, spans: Iterable[Chunk]) -> list[str]:
    labels = ["O"] * len(sentence)
    for start, end, label in spans:
        if not 0 <= start < end <= len(labels) or set(labels[start:end]) != {"O"}:
            raise sentence.error(f"the chunk {start}:{end} overlaps another or is out of range")
        suffix = f"-{label}" if label else ""
        labels[start:end] = ["B" + suffix] + ["I" + suffix] * (end - start - 1)
    return labels


def write_block(lines: Iterable[str], stream: TextIO) -> None:
    stream.write(without_nul("\n".join(lines)) + "\n\n")
