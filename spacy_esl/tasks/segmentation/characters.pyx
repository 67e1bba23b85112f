"""Read a text as the tokenizer sees it, without what should make no difference to its tokens.

Accents are composed, ligatures spelt out and invisible characters skipped. Any emoji sequence is
one EMOJI. Any whitespace is one SPACE, but a blank line is like the end of the text. Saved models
rely on these values.
"""

from spacy_esl.tasks.features.spelling cimport hash_text

from unicodedata import category, decomposition, name, normalize

cdef enum Role:
    UNSEEN  # Not looked up yet.
    PLAIN
    BLANK  # Up to here, a character never belongs to the one before it.
    COMPOUND  # It stands for other characters.
    PICTURE
    COMBINING
    INVISIBLE

cdef enum:
    LONGEST_CLUSTER = 32  # More marks are skipped, since ordering them takes quadratic time.
    ZERO_WIDTH_JOINER = 0x200D
    FIRST_FLAG_LETTER = 0x1F1E6
    LAST_FLAG_LETTER = 0x1F1FF


cdef struct Entry:
    Role role
    Character character


# By code point. Memory is used only for the pages that are written.
cdef Entry[0x110000] entries
cdef Character EDGE_CHARACTER = Character(EDGE, EDGE, EDGE, 0, False, False, False)
cdef Character SPACE_CHARACTER = Character(SPACE, SPACE, SPACE, 0, False, False, False)
cdef Character EMOJI_CHARACTER = Character(EMOJI, EMOJI, EMOJI, 0, False, False, False)

FOLDED = {
    variant: usual
    for usual, variants in {'"': "“”„‟״", "'": "‘’‚‛׳", "-": "‐‑", "—": "―"}.items()
    for variant in variants
}


cdef str spelt_out(str letter):
    is_ligature = letter.isalpha() and decomposition(letter).startswith("<")
    return normalize("NFKC" if is_ligature or letter == "…" else "NFC", letter)


cdef Role role_of(str letter):
    cdef int point = ord(letter)
    if letter.isspace():
        return BLANK
    if category(letter) == "Cf" or 0xFE00 <= point <= 0xFE0F:  # Or a variation selector.
        return INVISIBLE
    # Or a skin tone, or the vowel or the end of a decomposed Korean syllable.
    if category(letter)[0] == "M" or 0x1F3FB <= point <= 0x1F3FF or 0x1160 <= point <= 0x11FF:
        return COMBINING
    is_dingbat = 0x2300 <= point < 0x2500 or 0x2600 <= point < 0x2C00
    if 0x1F000 <= point < 0x1FB00 or is_dingbat and category(letter) == "So":
        return PICTURE
    return PLAIN if spelt_out(letter) == letter else COMPOUND


cdef Character describe(str letter):
    cdef Character character = Character(0, 0, 0, 0, letter.isalpha(), letter.isupper(), False)
    letter = "0" if letter.isdecimal() else FOLDED.get(letter, letter)
    character.code = ord(letter.casefold()[0])
    if letter == "0":
        character.is_alphanumeric = True
        character.kind = character.group = hash_text("digit")
    elif not letter.isalpha():
        character.kind, character.group = hash_text(category(letter)), character.code
    elif letter.isupper() or letter.islower():
        character.kind = hash_text("upper" if letter.isupper() else "lower")
        character.group = hash_text("cased")
    else:
        script = name(letter, "").replace("-", " ").partition(" ")[0]
        character.kind = character.group = hash_text(script)
    return character


cdef inline const Entry* entry_of(Py_UCS4 letter) except NULL:
    cdef Entry* entry = &entries[<int>letter]
    if entry.role == UNSEEN:
        entry.character = describe(letter)
        entry.role = role_of(letter)
    return entry


cdef inline bint is_flag_letter(Py_UCS4 letter) noexcept:
    return FIRST_FLAG_LETTER <= <int>letter <= LAST_FLAG_LETTER


cdef inline int cluster_end(str text, int start) except -1:
    """The end of what a reader takes for one character."""
    cdef int end = start + 1
    cdef Role role
    if end < len(text) and is_flag_letter(text[start]) and is_flag_letter(text[end]):
        end += 1
    while end < len(text):
        role = entry_of(text[end]).role
        if role == PICTURE and <int>text[end - 1] == ZERO_WIDTH_JOINER:
            if entry_of(text[start]).role != PICTURE:
                break
        elif role != COMBINING and role != INVISIBLE:
            break
        end += 1
    return end


cdef int add_cluster(str cluster, vector[Character]& characters) except -1:
    cdef Py_UCS4 letter
    cdef Character character
    cdef size_t first = characters.size()
    if entry_of(cluster[0]).role == PICTURE or "\N{COMBINING ENCLOSING KEYCAP}" in cluster:
        characters.push_back(EMOJI_CHARACTER)
        return 0
    visible = [spelt_out(letter) for letter in cluster if entry_of(letter).role != INVISIBLE]
    for letter in <str>normalize("NFC", "".join(visible)):
        character = entry_of(letter).character
        if characters.size() > first:
            if entry_of(letter).role == COMBINING:
                character = characters.back()
                character.code = letter
            character.is_glued = True
        characters.push_back(character)
    return 0


cdef inline int whitespace_end(str text, int start, int* n_line_breaks) except -1:
    """The end of some whitespace, with any invisible characters inside it or ending the text."""
    cdef int i, end = start
    cdef Role role
    cdef Py_UCS4 letter
    n_line_breaks[0] = 0
    for i in range(start, len(text)):
        letter = text[i]
        role = entry_of(letter).role
        if role == BLANK:
            end = i + 1
            if letter in "\u2029\f":
                n_line_breaks[0] += 2
            elif letter in "\r\u2028\x85" or letter == "\n" and (i == 0 or text[i - 1] != "\r"):
                n_line_breaks[0] += 1
        elif role != INVISIBLE:
            return end
    return len(text)


cdef inline void add_edge(vector[Character]& characters, int offset):
    cdef Character edge = EDGE_CHARACTER
    edge.offset = offset
    characters.insert(characters.end(), <size_t>PADDING, edge)


cdef inline int add_simple(str text, int start, vector[Character]& characters) except -1:
    """Add plain characters and single spaces, of which most text is made. Returns where it
    stopped, which is before the end of the text."""
    cdef const Entry* entry = entry_of(text[start])
    cdef const Entry* following
    cdef int i, last = len(text) - 1
    for i in range(start, last):
        following = entry_of(text[i + 1])
        if entry.role == PLAIN and following.role <= BLANK:
            characters.push_back(entry.character)
        elif text[i] == " " and following.role == PLAIN:
            characters.push_back(SPACE_CHARACTER)
        else:
            return i
        characters[characters.size() - 1].offset = i
        entry = following
    return last


cdef int read_characters(str text, vector[Character]& characters) except -1:
    """Fill `characters`, which start and end with PADDING edges."""
    if len(text) >= 1 << 30:
        raise ValueError(f"A text of {len(text):,} characters is too long to tokenize.")
    cdef int base, end, n_line_breaks, n = len(text)
    cdef int start = whitespace_end(text, 0, &n_line_breaks)
    cdef size_t k, first
    cdef const Entry* entry
    characters.clear()
    characters.reserve(n + 2 * PADDING)
    add_edge(characters, 0)
    while start < n:
        start = add_simple(text, start, characters)
        base = start
        while entry_of(text[base]).role == INVISIBLE:  # A visible one follows.
            base += 1
        entry, first = entry_of(text[base]), characters.size()
        if entry.role == BLANK:
            end = whitespace_end(text, start, &n_line_breaks)
            if n_line_breaks > 1 or end == n:
                add_edge(characters, start)
            else:
                characters.push_back(SPACE_CHARACTER)
        else:
            end = cluster_end(text, base)
            if entry.role == PLAIN and end == base + 1:
                characters.push_back(entry.character)
            else:
                add_cluster(text[base : min(end, base + LONGEST_CLUSTER)], characters)
        for k in range(first, characters.size()):
            characters[k].offset = start
        start = end
    add_edge(characters, n)
    return 0
