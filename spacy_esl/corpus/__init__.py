"""Reading and writing corpora, and converting between their sentences and Docs."""

from .documents import group_documents
from .formats.columns import write_chunks
from .formats.conll2012 import write_conll2012
from .formats.conllu import is_treebank
from .formats.conllu_writer import write_conllu, write_conllx
from .formats.docbin import write_docbin
from .formats.records import write_cluster_offsets, write_cluster_words
from .from_docs import copy_predictions, from_doc
from .io.source import Source, open_sources
from .read import read_corpus, read_docs
from .sentence import Chunk, EmptyNode, Mention, Sentence, SurfaceToken
from .to_docs import to_doc

__all__ = [
    "Chunk",
    "EmptyNode",
    "Mention",
    "Sentence",
    "Source",
    "SurfaceToken",
    "copy_predictions",
    "from_doc",
    "group_documents",
    "is_treebank",
    "open_sources",
    "read_corpus",
    "read_docs",
    "to_doc",
    "write_chunks",
    "write_cluster_offsets",
    "write_cluster_words",
    "write_conll2012",
    "write_conllu",
    "write_conllx",
    "write_docbin",
]
