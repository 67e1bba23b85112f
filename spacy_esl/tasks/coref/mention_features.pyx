"""The basic features of one mention in an arc. Saved models rely on these values.

A new feature is a function here, and a call of `define`.
"""

from spacy_esl.tasks.coref.feature_table cimport FunctionTable, Function, FunctionList
from spacy_esl.tasks.coref.records cimport Mention, rounded, score_bin
from spacy_esl.tasks.layout cimport Layout

ctypedef uint32_t (*Feature)(Mentions mentions, int i) noexcept nogil

cdef enum:
    N_ROLES = 4

# The words whose attributes a mention's features may name.
MENTION_ROLES = ("head", "first", "last", "governor")
cdef FunctionTable table = FunctionTable("mention")


cdef define(str name, Feature function):
    table.add(name, <Function>function)


cdef uint32_t kind(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].kind


cdef uint32_t word(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].word


cdef uint32_t length(Mentions mentions, int i) noexcept nogil:
    return rounded(mentions.records[i].end - mentions.records[i].start)


cdef uint32_t score(Mentions mentions, int i) noexcept nogil:
    return score_bin(mentions.records[i].score)


cdef uint32_t number(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].number


cdef uint32_t gender(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].gender


cdef uint32_t person(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].person


cdef uint32_t word_class(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].word_class


cdef uint32_t place(Mentions mentions, int i) noexcept nogil:
    """How many mentions come before it in its sentence, up to 3."""
    cdef int first = i
    while first > max(i - 3, 0):
        if mentions.records[first - 1].sentence != mentions.records[i].sentence:
            break
        first -= 1
    return i - first


cdef uint32_t depth(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].depth


cdef uint32_t speaks(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].speaks


cdef uint32_t echoes(Mentions mentions, int i) noexcept nogil:
    """One more than the sentences since the same words were last a mention, or 0."""
    cdef int echo = mentions.records[i].echo
    if echo < 0:
        return 0
    return 1 + rounded(mentions.records[i].sentence - mentions.records[echo].sentence)


cdef uint32_t core_before(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].core_repeats.before


cdef uint32_t core_after(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].core_repeats.after


cdef uint32_t last_child(Mentions mentions, int i) noexcept nogil:
    """The relation of its head's last dependent."""
    cdef int child = mentions.records[i].last_child
    return mentions.text.dep[child] if child >= 0 else 0


cdef uint32_t category(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].category


cdef uint32_t guess(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].guess


cdef uint32_t sex(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].sex


cdef uint32_t animacy(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].animacy


cdef uint32_t height(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].height


cdef uint32_t prominence(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].prominence


cdef uint32_t binder_path(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].binder_path


cdef uint32_t preposition(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].preposition


cdef uint32_t frame(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].frame


cdef uint32_t own_frame(Mentions mentions, int i) noexcept nogil:
    return mentions.records[i].own_frame


cdef uint32_t n_alike(Mentions mentions, int i) noexcept nogil:
    return rounded(mentions.records[i].n_alike)


define("kind", kind)
define("word", word)
define("length", length)
define("score", score)
define("number", number)
define("gender", gender)
define("person", person)
define("class", word_class)
define("place", place)
define("depth", depth)
define("speaks", speaks)
define("echoes", echoes)
define("core_before", core_before)
define("core_after", core_after)
define("last_child", last_child)
define("category", category)
define("guess", guess)
define("sex", sex)
define("animacy", animacy)
define("height", height)
define("prominence", prominence)
define("binder_path", binder_path)
define("preposition", preposition)
define("frame", frame)
define("own_frame", own_frame)
define("n_alike", n_alike)
MENTION_FEATURES = table.names


cdef int mention_rows(vector[uint32_t]& rows, Mentions mentions, tuple features) except -1:
    """Fill in a row of these features for each mention, one row after another."""
    cdef Layout layout = Layout(
        mentions.text.words, features, MENTION_ROLES, mentions.text.attributes
    )
    cdef FunctionList own = table.select(layout.extras)
    cdef const Mention* mention
    cdef uint32_t* row
    cdef int words[N_ROLES]
    cdef int i, k
    rows.resize(mentions.records.size() * layout.width)
    with nogil:
        for i in range(<int>mentions.records.size()):
            mention, row = &mentions.records[i], rows.data() + <size_t>i * layout.width
            words[:] = [mention.head, mention.start, mention.end - 1, mention.ancestors[0]]
            for k in range(N_ROLES):
                layout.fill(row, k, words[k] if words[k] >= 0 else layout.nobody)
            for k in range(<int>own.functions.size()):
                row[layout.first_extra + k] = (<Feature>own.functions[k])(mentions, i)
    return 0
