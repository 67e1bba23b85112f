"""A small file in each format. The first three hold the same two documents."""

import bz2
import gzip
import lzma

from .conftest import TREEBANK, with_tabs

COREFUD = with_tabs("""\
# newdoc id = boat
# global.Entity = eid-etype-head-other
# speaker = Tomas
1 Mira _ _ NNP _ _ _ _ Entity=(e4-person-1)
2 sold _ _ VBD _ _ _ _ _
3 her _ _ PRP$ _ _ _ _ Entity=(e2-object-2(e4-person-1)
4 boat _ _ NN _ _ _ _ Entity=e2)
5 . _ _ . _ _ _ _ _

# speaker = Ana
1 She _ _ PRP _ _ _ _ Entity=(e4-person-1)
2 missed _ _ VBD _ _ _ _ _
3 it _ _ PRP _ _ _ _ Entity=(e2-object-1)
4 . _ _ . _ _ _ _ _

# newdoc id = gulls
1 Gulls _ _ NNS _ _ _ _ Entity=(e4-animal-1)
2 cry _ _ VBP _ _ _ _ _
3 as _ _ IN _ _ _ _ _
4 they _ _ PRP _ _ _ _ Entity=(e4-animal-1)
5 land _ _ VBP _ _ _ _ _

""")

ONTONOTES = """\
#begin document (bc/sea/00/sea_0001); part 000
bc/sea/00/sea_0001 0 0 Mira NNP (TOP(S(NP*) - - - Tomas (PERSON) (ARG0*) (4)
bc/sea/00/sea_0001 0 1 sold VBD (VP* sell 01 1 Tomas * (V*) -
bc/sea/00/sea_0001 0 2 her PRP$ (NP* - - - Tomas * (ARG1* (2|(4)
bc/sea/00/sea_0001 0 3 boat NN *)) - - - Tomas * *) 2)
bc/sea/00/sea_0001 0 4 /. . *)) - - - Tomas * * -

bc/sea/00/sea_0001   0   0      She   PRP  (TOP(S(NP*)  -  -  -  Ana  *  (4)
bc/sea/00/sea_0001   0   1   missed   VBD         (VP*  -  -  -  Ana  *   -
bc/sea/00/sea_0001   0   2       it   PRP       (NP*))  -  -  -  Ana  *  (2)
bc/sea/00/sea_0001   0   3        .     .          *))  -  -  -  Ana  *   -

#end document
#begin document (bc/sea/00/sea_0001); part 001
bc/sea/00/sea_0001 1 0 Gulls NNS (TOP(S(NP*) - - - - * (4)
bc/sea/00/sea_0001 1 1 cry VBP (VP* - - - - * -
bc/sea/00/sea_0001 1 2 as IN (SBAR* - - - - * -
bc/sea/00/sea_0001 1 3 they PRP (S(NP*) - - - - * (4)
bc/sea/00/sea_0001 1 4 land VBP (VP*)))))) - - - - * -

#end document
"""

WORD_RECORDS = """\
{"doc_key": "boat", "clusters": [[[2, 3], [7, 7]], [[5, 5], [0, 0], [2, 2]]], \
"sentences": [["Mira", "sold", "her", "boat", "."], ["She", "missed", "it", "."]], \
"speakers": [["Tomas", "Tomas", "Tomas", "Tomas", "Tomas"], ["Ana", "Ana", "Ana", "Ana"]]}
{"sentences": [["Gulls", "cry", "as", "they", "land"]], "clusters": [[[0, 0], [3, 3]]]}
"""

OFFSET_RECORDS = """\
{"text": "Zoë sold her boat.", "clusters": [[[0, 3], [9, 12]]], "speakers": [[0, 18, "Ana"]]}
{"id": 7, "text": "Gulls cry.", "clusters": []}
"""

QUOTE_RECORDS = """\
{"id": "a", "text": "Zoë waved.\\n\\"Come,\\" she said, \\"now.\\"", "quotes": \
[{"parts": [[11, 18], [29, 35]], "cue": [23, 27], "speaker": {"start": 19, "end": 22}}]}
{"text": "Gulls cry.", "quotes": []}
"""
BRAT_TEXT = 'Zoë waved.\n"Come," she said, "now."\n'
BRAT_NOTES = """\
T1\tContent 11 18;29 35\t"Come," "now."
T2\tCue 23 27\tsaid
T3\tSource 19 22\tshe
E1\tAttribution:T2 Content:T1 Cue:T2 Source:T3
A1\tType E1 direct
"""

CONLLX = with_tabs("""\
1 Chove chover v v-fin PR|3S 0 STA _ _
2 lá lá adv adv _ 1 ADVL _ _

1 Não não adv adv _ 0 UTT _ _
2 ! ! punc punc _ 0 PUNC 1 P

""")

TAGGED = [
    [("Zoë", "N"), ("naps", "V"), (".", ".")],
    [("Cafés", "N"), ("shut", "V"), (".", ".")],
] * 2


def _tagged(layout, between_words, between_sentences):
    lines = (between_words.join(layout.format(*word) for word in words) for words in TAGGED)
    return "".join(line + between_sentences for line in lines)


SAMPLES = {
    "conllu": with_tabs(TREEBANK).replace("Hafen", "Höfen"),
    "corefud": COREFUD.replace("Mira", "Zoë"),
    "conllx": CONLLX,
    "conll2012": ONTONOTES.replace("Mira", "Zoë"),
    "cluster-words": WORD_RECORDS.replace("Mira", "Zoë"),
    "cluster-offsets": OFFSET_RECORDS,
    "quotes": QUOTE_RECORDS,
    "underscore": _tagged("{}_{}", " ", "\n"),
    "underscore-words": _tagged("{}_{}", "\n", "\n\n"),
    "slash": _tagged("{}/{}", " ", "\n"),
    "tags": _tagged("{}\t{}", "\n", "\n\n"),
    "columns": _tagged("{0}\t{1}\tB-{1}", "\n", "\n\n"),
}

# Rarer layouts, for the fuzzer to start from.
LOOSE_SAMPLES = {
    "corefud-parts": with_tabs(
        "# global.Entity = etype-GRP\n1-2 Cats' _ _ _ _ _ _ _ Entity=(a-3)\n"
        "1 Cats _ X _ _ 0 root _ Entity=(a-1[1/2])|Speaker=Ana\n2 ' _ X _ _ 1 dep _ _\n"
        "2.1 they _ _ _ _ _ _ _ Entity=(a-2\n3 young _ X _ _ 1 dep _ Entity=(a-1[2/2])2)\n"
    ),
    "conll2012-short": "# begin document \n0\tAna\t(1(2)\n1\t!\t1)\n2\tShe\t(2)\n# end document\n",
    "conll2012-spaced": "d 0 0 海 na na na na na Old Man na na na (0)\ne 0 0 a#b#c#d N * -\n",
    "cluster-tokens": '{"tokens": ["A", ".", "B"], "speakers": ["x"], "clusters": [[[0, 2]]]}\n',
    "columns-2003": "word pos\n-DOCSTART- -X- O O\n\n# id = 1\nAna N I-NP U-PER\n. . O O\n",
}

# Ways in which people and programs save the same content.
VARIANTS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-16", "utf-32")},
    **{
        module.__name__: lambda text, module=module: module.compress(text.encode())
        for module in (gzip, bz2, lzma)
    },
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "double-spaced": lambda text: text.replace("\n", "\r\r\n"),
    "extra blank lines": lambda text: "\n" * 6000 + text.replace("\n\n", "\n\n \n") + "\n\n",
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "no last newline": str.rstrip,
    "end-of-file mark": lambda text: text + "\x1a",
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "indented": lambda text: text.replace("\n", "\n  "),
    "spaces for tabs": lambda text: text.replace("\t", " "),
    "aligned": lambda text: text.expandtabs(8),
    "padded": lambda text: text.replace("\t", " \t "),
}
