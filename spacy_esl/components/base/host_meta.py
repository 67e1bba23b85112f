"""Complete a saved pipeline's meta.json, where `spacy package` finds credit and requirements."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from spacy.util import load_config, split_requirement

AND = " AND "  # Between the licences of a package's parts.
# What spaCy's own tokenizers import, by the setting that makes them do so.
TOKENIZER_REQUIREMENTS: dict[tuple[str, Any], list[str]] = {
    ("@tokenizers", "spacy.ja.JapaneseTokenizer"): ["sudachipy", "sudachidict_core"],
    ("@tokenizers", "spacy.ko.KoreanTokenizer"): ["natto-py"],
    ("@tokenizers", "spacy.th.ThaiTokenizer"): ["pythainlp"],
    ("use_pyvi", True): ["pyvi"],
    ("segmenter", "jieba"): ["jieba"],
    ("segmenter", "pkuseg"): ["spacy-pkuseg"],
}


class Credit(NamedTuple):
    """The licence of a pipeline that weights were taken from, and its sources."""

    license: str
    sources: list[dict[str, str]]

    @classmethod
    def of(cls, meta: Mapping[str, Any]) -> "Credit":
        """If the pipeline has an author, it is the first of the sources."""
        sources = _sources(meta)
        if meta.get("author"):
            own = {key: meta[key] for key in ("author", "url", "license") if meta.get(key)}
            sources.insert(0, {"name": f"{meta.get('lang')}_{meta.get('name')}", **own})
        return cls(meta.get("license") or "", sources)

    @classmethod
    def read(cls, pipeline: Path) -> "Credit":
        """It is empty if the folder is no pipeline's, as when a component was saved alone."""
        return cls.of(read_meta(pipeline))


def read_meta(pipeline: Path) -> dict[str, Any]:
    is_saved = (pipeline / "meta.json").is_file() and (pipeline / "config.cfg").is_file()
    return srsly.read_json(pipeline / "meta.json") if is_saved else {}


def complete_meta(pipeline: Path, credits: Iterable[Credit]) -> None:
    """Add the credits, and the packages that the tokenizer needs."""
    if not (before := read_meta(pipeline)):
        return
    meta = dict(before)
    for credit in credits:
        licences = [*(meta.get("license") or "").split(AND), *credit.license.split(AND)]
        meta["license"] = AND.join(dict.fromkeys(filter(None, licences)))
        names = {source.get("name") for source in _sources(meta)}
        if new := [source for source in credit.sources if source.get("name") not in names]:
            meta["sources"] = _sources(meta) + new
    declared = meta.get("requirements", [])
    names = {split_requirement(each)[0] for each in declared}
    if needed := [each for each in _tokenizer_requirements(pipeline) if each not in names]:
        meta["requirements"] = declared + needed
    if meta != before:
        srsly.write_json(pipeline / "meta.json", meta)


def _tokenizer_requirements(pipeline: Path) -> list[str]:
    tokenizer = load_config(pipeline / "config.cfg").get("nlp", {}).get("tokenizer", {})
    return [
        package
        for (key, value), packages in TOKENIZER_REQUIREMENTS.items()
        if tokenizer.get(key) == value
        for package in packages
    ]


def _sources(meta: Mapping[str, Any]) -> list[dict[str, str]]:
    """spaCy also allows bare names."""
    return [{"name": each} if isinstance(each, str) else each for each in meta.get("sources") or ()]
