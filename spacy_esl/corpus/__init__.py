"""Reading and writing corpora, and converting between their sentences and Docs."""

from .cluster_records import write_cluster_offsets, write_cluster_words
from .conll2012 import write_conll2012
from .detect import gives_words, is_treebank
from .documents import group_documents
from .from_docs import copy_predictions, from_doc
from .read import read_corpus, read_docs
from .sentence import Chunk, EmptyNode, Mention, Sentence, SurfaceToken
from .source import Source, open_sources
from .to_docs import to_doc
from .write import write_chunks, write_conllu, write_conllx, write_docbin

__all__ = [
    "Chunk",
    "EmptyNode",
    "Mention",
    "Sentence",
    "Source",
    "SurfaceToken",
    "copy_predictions",
    "from_doc",
    "gives_words",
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
