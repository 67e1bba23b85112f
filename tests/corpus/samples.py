"""The same two documents in each coreference format."""

from .conftest import with_tabs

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
