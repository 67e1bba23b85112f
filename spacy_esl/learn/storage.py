"""The saved form of a model: a versioned, checksummed envelope around plain data.

Layout: the magic bytes, the format version (2 bytes, little-endian), the SHA-256 of the rest,
then MessagePack holding only maps, lists, strings, numbers and bytes.
"""

from hashlib import sha256
from typing import Any

from srsly import msgpack

from ..errors import ModelError

MAGIC = b"spacy-esl"
# Format 2 has the same envelope, but models with features that a reader of format 1 would misread.
FORMAT_VERSION = 2
VERSION_END = len(MAGIC) + 2
HEADER_END = VERSION_END + sha256().digest_size


def seal(state: dict[str, Any], version: int = FORMAT_VERSION) -> bytes:
    body = msgpack.Packer(use_bin_type=True).pack(state)
    return MAGIC + version.to_bytes(2, "little") + sha256(body).digest() + body


def format_version(data: bytes) -> int:
    return int.from_bytes(data[len(MAGIC) : VERSION_END], "little")


def unseal(data: bytes) -> dict[str, Any]:
    if len(data) < HEADER_END or not data.startswith(MAGIC):
        raise ModelError("it is not a spacy-esl model")
    version = format_version(data)
    if not 1 <= version <= FORMAT_VERSION:
        raise ModelError(
            f"it has format {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade spacy-esl"
        )
    body = data[HEADER_END:]
    if sha256(body).digest() != data[VERSION_END:HEADER_END]:
        raise ModelError("its checksum does not match, so it was cut short or altered")
    # Naming a hook keeps out srsly's own, which can unpickle NumPy arrays.
    return msgpack.unpackb(body, raw=False, object_pairs_hook=dict)
