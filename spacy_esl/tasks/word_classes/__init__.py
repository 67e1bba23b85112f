"""Lists of what words refer to: people, places and so on. A model keeps its own copy."""

from pathlib import Path

from ...errors import EslError

GENDERS = ("Masc", "Fem", "Neut", "Com")  # Those of Universal Dependencies.


def default_list(lang: str) -> Path | None:
    path = Path(__file__).with_name(f"{lang}.txt")
    return path if path.is_file() else None


def parse_classes(lines: list[str], source: str) -> dict[str, str]:
    """Each word's class, from lines of words under headings such as "[person:Fem]"."""
    classes: dict[str, str] = {}
    heading = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("[") and line.endswith("]"):
            heading = line[1:-1].strip()
            if (gender := heading.partition(":")[2]) and not set(gender.split(",")) <= set(GENDERS):
                raise EslError(
                    f"{source}, line {number}: a class may end in :{', :'.join(GENDERS)}, "
                    f"but not :{gender}."
                )
        elif line and not line.startswith("#"):
            if not heading:
                raise EslError(f"{source}, line {number}: words need a [class] above them.")
            classes = dict.fromkeys(line.split(), heading) | classes
    return classes
