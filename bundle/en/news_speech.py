"""Label the speech in Wikinews by rule, from the trees and entities of `en_core_web_trf`.

A paragraph is used only if the rules account for all its quotation marks and verbs of saying.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
import srsly
from spacy.tokens import Doc, DocBin, Span, Token

from corpora.quotations import Article
from spacy_esl.quotation import DIRECT, Key, Quotation, in_order, type_by_marks

from .reported_speech import VERBS

SAYING = VERBS | {
    "accuse", "advise", "agree", "answer", "ask", "believe", "caution", "chant", "comment",
    "continue", "elaborate", "emphasize", "estimate", "exclaim", "indicate", "joke", "mention",
    "observe", "pledge", "proclaim", "read", "reiterate", "remark", "respond", "reveal", "rule",
    "shout", "speculate", "tweet", "urge", "vow", "yell",
}  # fmt: skip
OFTEN_NOT_SAYING = {"add", "continue", "maintain", "observe", "read", "respond", "rule", "write"}
CALLING = {"call", "describe", "label", "brand", "term", "dismiss", "praise", "condemn", "hail"}
MARKS, STOPS = set('"“”'), set(".?!")
LONGEST_SCARE_QUOTE = 2  # Words.
_OTHER_MARKS = re.compile(r"[‘`«]|(?<!\w)'(?!s\b)")


class Unclear(Exception):
    """The rules cannot tell what a paragraph reports."""


def news_speech(data: Path) -> Iterator[Article]:
    """The clear paragraphs of each article that has a direct quotation among them."""
    vocab = spacy.blank("en").vocab
    files = sorted((data / "silver-en-web/train").glob("*.spacy"))
    parsed = {doc.text: doc for file in files for doc in DocBin().from_disk(file).get_docs(vocab)}
    for record in srsly.read_gzip_jsonl(data / "text-en-wikinews/wikinews.jsonl.gz"):
        lines = [record["title"], *record["text"].splitlines()]
        article = _labelled(f"wikinews {record['id']}", [parsed.get(line) for line in lines])
        if any(each.type == DIRECT for each in article.key.quotations):
            yield article


def _labelled(name: str, paragraphs: Sequence[Doc | None]) -> Article:
    text, quotations = "", []
    last: Quotation | None = None  # In the paragraph just before.
    for doc in paragraphs:
        try:
            found = Paragraph(doc).quotations() if doc else None
        except Unclear:
            found = None
        if doc is None or found is None or (found and not found[0].speaker and not last):
            last = None
            continue
        for quotation in found:
            placed = _in_characters(quotation, doc, len(text))
            last = placed._replace(speaker=placed.speaker or (last and last.speaker))
            quotations.append(last)
        last = last if found else None
        text += doc.text + "\n\n"
    return Article(name, text.rstrip(), Key(sorted(quotations, key=in_order)))


def _in_characters(quotation: Quotation, doc: Doc, shift: int) -> Quotation:
    typed = quotation._replace(type=type_by_marks([doc[a:b].text for a, b in quotation.parts]))
    return typed.mapped(lambda a, b: (doc[a:b].start_char + shift, doc[a:b].end_char + shift))


class Paragraph:
    """Its `pieces` are the spans between double marks, and its `verbs` lie outside them."""

    def __init__(self, doc: Doc) -> None:
        marks = [token.i for token in doc if token.text in MARKS]
        if len(marks) % 2 or len(marks) != sum(map(doc.text.count, MARKS)):
            raise Unclear
        self.doc = doc
        self.pieces = [doc[a : b + 1] for a, b in zip(marks[::2], marks[1::2], strict=True)]
        self.quoted = {token.i for piece in self.pieces for token in piece}
        narration = [token for token in doc if token.i not in self.quoted]
        if any(piece[0].whitespace_ or len(piece) < 3 for piece in self.pieces):
            raise Unclear
        if _OTHER_MARKS.search("".join(token.text_with_ws for token in narration)):
            raise Unclear
        self.verbs = [token for token in narration if _is_saying(token)]

    def quotations(self) -> list[Quotation]:
        """In tokens. One that is the whole paragraph has no speaker."""
        found = list(filter(None, map(self._report, self.verbs)))
        for piece in self.pieces:
            if not any(each.start <= piece.start and piece.end <= each.end for each in found):
                self._add(piece, found)
        cues = {each.cue[0] for each in found if each.cue}
        if any(verb.i not in cues and verb.lemma_ not in OFTEN_NOT_SAYING for verb in self.verbs):
            raise Unclear
        return sorted(found, key=in_order)

    def _report(self, verb: Token) -> Quotation | None:
        """The indirect or mixed speech that is a verb's clause, if it has one."""
        if verb.lower_ == "according":
            return self._according_to(verb)
        clauses = [child for child in verb.children if child.dep_ == "ccomp"]
        if not clauses:
            return None
        content = self._with_whole_marks(_trimmed(_phrase(clauses[0])))
        if all(token.i in self.quoted or token.is_punct for token in content):
            return None
        speaker = self._subject(verb)
        if len(clauses) > 1 or verb in content or speaker[0] in content:
            raise Unclear
        return _quotation(content, verb.i, speaker)

    def _according_to(self, verb: Token) -> Quotation:
        phrase, sentence = _trimmed(_phrase(verb)), _trimmed(verb.sent)
        sources = [token for token in phrase if token.dep_ == "pobj"]
        if not sources or phrase.start != verb.i or verb.head != sentence.root:
            raise Unclear
        if phrase.start == sentence.start:
            content = self.doc[phrase.end : sentence.end]
        elif phrase.end == sentence.end:
            content = self.doc[sentence.start : phrase.start]
        else:
            raise Unclear
        content = self._with_whole_marks(_trimmed(content))
        return _quotation(content, verb.i, _core(sources[0]))._replace(cue=(verb.i, verb.i + 2))

    def _add(self, piece: Span, found: list[Quotation]) -> None:
        """Account for a piece that is in no clause of reported speech."""
        doc, place = self.doc, (piece.start, piece.end)
        lead, trail = self._tag_before(piece), self._tag_after(piece)
        cues = {each.cue[0] for each in found if each.cue}
        tag = lead or trail
        verbs = [verb for verb in self.verbs if verb in tag and verb.i not in cues]
        ending = (doc[piece.end] if trail.text.startswith(",") else piece[-2]).text
        is_sentence = piece[1].text[0].isupper() and (ending in STOPS or trail.text in STOPS)
        earlier = sorted((each for each in found if each.end <= piece.start), key=in_order)
        last = earlier[-1] if earlier else None
        # A tag may report more of its own: "...," she said, adding that it was late. "..."
        direct = [each for each in earlier if each.type == DIRECT and each.cue]
        tagged = next((each for each in direct[::-1] if each.cue and each.cue[0] >= each.end), None)
        if _is_title(piece) and not (lead and lead[-1].text in ",:" and verbs):
            return
        if lead and verbs and (lead[-1].text in ",:" or lead[-1] == verbs[-1]):
            found.append(_quotation(piece, verbs[-1].i, self._subject(verbs[-1]), DIRECT))
        elif not lead and verbs and (ending == "," or ending in STOPS):
            if ending != "," and verbs[0].i > piece.end + 3:
                raise Unclear
            found.append(_quotation(piece, verbs[0].i, self._subject(verbs[0]), DIRECT))
        elif tagged and self._n_stops(tagged.end, piece.start) <= 1:
            if (lead and lead[-1].text != ",") or not (lead or is_sentence):
                raise Unclear
            found[found.index(tagged)] = tagged._replace(parts=(*tagged.parts, place))
        elif not lead and is_sentence and len(trail) <= 1 and len(piece) > 6:
            if piece.start and (not last or self._n_stops(last.end, piece.start) > 1):
                raise Unclear
            found.append(Quotation((place,), DIRECT, None, last and last.speaker))
        elif calls := [token for token in lead if _is_calling(token)]:
            found.append(_quotation(piece, calls[-1].i, self._subject(calls[-1]), DIRECT))
        elif not lead or verbs or len(piece) - 2 > LONGEST_SCARE_QUOTE:
            raise Unclear

    def _n_stops(self, start: int, end: int) -> int:
        return sum(token.text in STOPS for token in self.doc[start:end])

    def _tag_before(self, piece: Span) -> Span:
        """The rest of its sentence, back to any other speech."""
        start = piece.start
        while start and not self._ends_tag(start - 1):
            start -= 1
        return self.doc[start : piece.start]

    def _tag_after(self, piece: Span) -> Span:
        end = piece.end
        while end < len(self.doc) and piece[-2].text != "." and not self._ends_tag(end):
            end += 1
        has_stop = end == piece.end < len(self.doc) and self.doc[end].text in STOPS
        return self.doc[piece.end : end + 1 if has_stop else end]

    def _ends_tag(self, i: int) -> bool:
        if i not in self.quoted:
            return self.doc[i].text in STOPS
        piece = next(each for each in self.pieces if each.start <= i < each.end)
        return not _is_title(piece) or piece[-2].text in STOPS

    def _subject(self, verb: Token) -> Span:
        """Who speaks. A participle or a second verb has the subject of the verb above it."""
        roles = {child.dep_: child for child in verb.children}
        if roles.keys() & {"neg", "nsubjpass", "auxpass"}:
            raise Unclear
        subject = roles.get("nsubj")
        if subject is None and verb.dep_ in ("advcl", "conj", "xcomp"):
            return self._subject(verb.head)
        if subject is None or subject.i in self.quoted or subject.tag_ in ("WP", "WDT"):
            raise Unclear
        return _core(subject)

    def _with_whole_marks(self, span: Span) -> Span:
        start, end = span.start, span.end
        for piece in self.pieces:
            if piece.start < span.end and span.start < piece.end:
                start, end = min(start, piece.start), max(end, piece.end)
        if start == end:
            raise Unclear
        return self.doc[start:end]


def _quotation(content: Span, cue: int, speaker: Span, type_: str = "") -> Quotation:
    parts = ((content.start, content.end),)
    return Quotation(parts, type_, (cue, cue + 1), (speaker.start, speaker.end))


def _is_saying(token: Token) -> bool:
    return token.lower_ == "according" or (token.pos_ == "VERB" and token.lemma_ in SAYING)


def _is_calling(token: Token) -> bool:
    return token.lemma_ in CALLING and token.tag_ in ("VBD", "VBZ", "VBG")


def _is_title(piece: Span) -> bool:
    words = [token for token in piece if token.is_alpha]
    is_name = all(token.ent_type_ for token in words)
    return bool(words) and words[-1].text[0].isupper() and is_name


def _phrase(head: Token) -> Span:
    return head.doc[head.left_edge.i : head.right_edge.i + 1]


def _core(head: Token) -> Span:
    """A noun phrase up to its first comma or clause, or to the end of a name in apposition."""
    phrase = _phrase(head)
    names = [each for each in head.rights if each.dep_ == "appos" and each.ent_type_ == "PERSON"]
    if names and head.ent_type_ != "PERSON":
        return _trimmed(head.doc[phrase.start : names[0].i + 1])
    clauses = [child.left_edge.i for child in head.rights if child.dep_ in ("relcl", "acl")]
    breaks = [token.i for token in head.doc[head.i : phrase.end] if token.text in ",(:;"]
    return _trimmed(head.doc[phrase.start : min([phrase.end, *clauses, *breaks])])


def _trimmed(span: Span) -> Span:
    words = [token.i for token in span if not token.is_punct or token.text in "%)"]
    if not words:
        raise Unclear
    return span.doc[words[0] : words[-1] + 1]
