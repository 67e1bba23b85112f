"""What the bundle's coreference learns from."""

from pathlib import Path
from random import Random

from spacy.tokens import Doc
from spacy.vocab import Vocab

from corpora.gum import usable_gum
from spacy_esl.corpus import group_documents, to_doc

from .excerpts import excerpts

COREFERENCE_SETTINGS = {"coref.singletons": False}


def coreference_docs(data: Path, vocab: Vocab) -> tuple[list[Doc], list[Doc]]:
    train, dev = (
        [to_doc(each, vocab) for each in group_documents(usable_gum(data / "en-ontogum" / name))]
        for name in ("train.conllu", "dev.conllu")
    )
    # Excerpts lie beside their document, which keeps them in its fold.
    random = Random(0)
    return [each for doc in train for each in (doc, *excerpts(doc, random))], dev
