"""What to call an entity, and the text with those names in place of pronouns.

Nothing here is learned. The rules read tags and mention labels where there are some, and otherwise
capitals and the language's word list.
"""

from .certainty import DocLinks, LinkTree
from .names import Entity
from .passage import DocText
from .replacing import Replacement, Resolution, resolve
from .word_lists import use_word_list

__all__ = [
    "DocLinks",
    "DocText",
    "Entity",
    "LinkTree",
    "Replacement",
    "Resolution",
    "resolve",
    "use_word_list",
]
