"""Who is talking to whom, which "I" and "you" depend on.

Known speakers say so. Elsewhere it is guessed from quotation marks, and only roughly: these are
features, and `esl_quotes` comes later in a pipeline.
"""

from libc.stdint cimport uint32_t

from spacy_esl.tasks.coref.records cimport IS_CAPITALISED, PRONOUN, is_among, spread
from spacy_esl.tasks.features.punctuation.marks cimport Piece
from spacy_esl.tasks.features.spelling cimport SEED, hash_text

cdef enum:
    CUE_REACH = 3  # Words that may lie between a quotation and the speaker after it.
    ASIDE = 25  # Words of narration after which the same speaker may go on,
    SCENE = 60  # and after which the conversation is over.

cdef uint32_t SINGULAR = hash_text("Sing")


cdef int add_speakers(vector[Mention]& mentions, CorefText text) except -1:
    """Fill in what the records of a text's mentions say of speakers."""
    cdef size_t i
    for i in range(mentions.size()):
        mentions[i].voice = mentions[i].hearer = -1
    if text.words.has("speaker"):
        add_known_speakers(mentions, text)
    with nogil:
        add_quoted_speakers(mentions, text)
    return 0


# A run of words with one known speaker, or with none.
cdef struct Turn:
    int start
    int document
    int number  # In its document.
    uint32_t speaker


cdef int list_turns(vector[Turn]& turns, CorefText text) except -1:
    cdef const uint32_t* speakers = text.attribute("speaker")
    cdef int word, document, number = 0
    with nogil:
        for word in range(text.n_words):
            document = text.records[word].document
            if word == 0 or document != text.records[word - 1].document:
                number = 0
            elif speakers[word] != speakers[word - 1]:
                number += 1
            else:
                continue
            turns.push_back(
                Turn(word, document, number, 0 if speakers[word] == SEED else speakers[word])
            )
    return 0


cdef int add_known_speakers(vector[Mention]& mentions, CorefText text) except -1:
    cdef vector[uint32_t] egos = text.facts.egos, callers = text.facts.callers
    cdef vector[Turn] turns
    list_turns(turns, text)
    add_named_speakers(mentions, text, turns)
    cdef int i, turn = 0, last_turn = turns.size() - 1
    cdef Mention* mention
    with nogil:
        for i in range(<int>mentions.size()):
            mention = &mentions[i]
            while turn < last_turn and turns[turn + 1].start <= mention.start:
                turn += 1
            mention.turn, mention.speaker = turns[turn].number, turns[turn].speaker
            if turns[turn].number > 0:
                mention.speaker_before = turns[turn - 1].speaker
            if turn < last_turn and turns[turn + 1].number > 0:
                mention.speaker_after = turns[turn + 1].speaker
            if mention.kind != PRONOUN or is_quoted(mention) or not mention.speaker:
                continue
            if (mention.person == 1 and mention.number == SINGULAR) or is_among(mention.text, egos):
                mention.named = mention.ego = mention.speaker
            if mention.person == 2 or is_among(mention.text, callers):
                mention.caller = mention.speaker
    return 0


cdef int add_named_speakers(
    vector[Mention]& mentions, CorefText text, const vector[Turn]& turns
) except -1:
    """Find the speaker in its document whom each mention names, in full or in part."""
    cdef list names = text.words["speaker"].to_list(), lower = text.words.lower.to_list()
    cdef dict speakers = {}
    cdef Mention* mention
    cdef size_t i
    for i in range(turns.size()):
        parts = names[turns[i].start].lower().replace("_", " ").split()
        for part in (*parts, "".join(parts)):
            speakers[turns[i].document, part] = turns[i].speaker
    for i in range(mentions.size()):
        mention = &mentions[i]
        whole, head = "".join(lower[mention.start:mention.end]), lower[mention.head]
        mention.named = (
            speakers.get((mention.document, whole)) or speakers.get((mention.document, head), 0)
        )
    return 0


# The mention that seems to say a quotation, or -1.
cdef struct Cue:
    int mention
    bint is_attached  # As in "...," she said.


# Two sides take turns, until a long stretch of narration begins another conversation.
cdef struct Conversation:
    int number  # In its document.
    int turn  # Likewise.
    int side  # 0 or 1.
    int cues[2]  # The latest mention that spoke for each side, or -1.


cdef inline bint is_quoted(const Mention* mention) noexcept nogil:
    return mention.quotation & 1


cdef inline uint32_t nickname(const Conversation* talk, int side) noexcept nogil:
    """A value for a side's unknown speaker that is never 0."""
    return spread(2 * talk.number + side + 1)


cdef int add_quoted_speakers(vector[Mention]& mentions, CorefText text) except -1 nogil:
    cdef vector[int] subjects  # The mentions that may be cues.
    cdef Conversation talk
    cdef Piece quotation
    cdef Cue cue = Cue(-1, False), last_cue
    cdef int q, i, n_before = 0, n = mentions.size()
    if text.quotations.empty():
        return 0
    for i in range(n):
        if not is_quoted(&mentions[i]) and (mentions[i].is_subject or not text.is_parsed):
            subjects.push_back(i)
    subjects.push_back(-1)
    i = 0
    for q in range(<int>text.quotations.size()):
        quotation = text.quotations[q]
        while subjects[n_before] >= 0 and mentions[subjects[n_before]].start < quotation.start:
            n_before += 1
        last_cue = cue
        cue = find_cue(
            mentions.data(), text, q, subjects[n_before - 1] if n_before else -1, subjects[n_before]
        )
        take_turn(&talk, text, q, last_cue.is_attached and not cue.is_attached)
        if cue.mention >= 0:
            talk.cues[talk.side] = cue.mention
            if not mentions[cue.mention].speaker:
                mentions[cue.mention].named = nickname(&talk, talk.side)
        while i < n and mentions[i].start < quotation.end:
            if is_quoted(&mentions[i]):
                add_voice(mentions.data(), i, &talk)
            i += 1
    return 0


cdef Cue find_cue(
    const Mention* mentions, CorefText text, int q, int before, int after
) noexcept nogil:
    """Choose between the subjects on either side of quotation `q`. Either may be -1."""
    cdef Piece quotation = text.quotations[q]
    cdef int limit = text.n_words
    if q + 1 < <int>text.quotations.size():
        limit = text.quotations[q + 1].start
    cdef bint follows = (
        after >= 0
        and mentions[after].start < min(limit, quotation.end + CUE_REACH + 1)
        and mentions[after].document == text.records[quotation.start].document
    )
    # A splitter may well cut between a question and "she asked".
    if follows and (
        mentions[after].sentence == text.records[quotation.end - 1].sentence
        or not text.case[quotation.end] & IS_CAPITALISED
    ):
        return Cue(after, True)
    if before >= 0 and mentions[before].sentence == text.records[quotation.start].sentence:
        return Cue(before, False)
    return Cue(after if follows else -1, False)


cdef void take_turn(Conversation* talk, CorefText text, int q, bint may_go_on) noexcept nogil:
    """Move on to quotation `q`. A speaker `may_go_on` after a cue, unless another cue follows."""
    cdef int start = text.quotations[q].start
    cdef Piece last = text.quotations[max(q - 1, 0)]
    if q == 0 or text.records[start].document != text.records[last.start].document:
        talk.number = talk.turn = 0
    elif start - last.end > SCENE:
        talk.number += 1
        talk.turn += 1
    else:
        if not may_go_on or start - last.end > ASIDE:
            talk.turn += 1
            talk.side = 1 - talk.side
        return
    talk.side = 0
    talk.cues[0] = talk.cues[1] = -1


cdef void add_voice(Mention* mentions, int i, const Conversation* talk) noexcept nogil:
    cdef Mention* mention = &mentions[i]
    mention.voice, mention.hearer = talk.cues[talk.side], talk.cues[1 - talk.side]
    if mention.voice >= 0:
        mentions[mention.voice].speaks = True
    if not mention.speaker:
        mention.turn = talk.turn
        mention.speaker = nickname(talk, talk.side)
        mention.speaker_before = mention.speaker_after = nickname(talk, 1 - talk.side)
