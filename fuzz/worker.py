"""One target under libFuzzer: `python -m fuzz.worker TARGET FOLDER`, or `TARGET FILE` to replay."""

import sys
import warnings
from pathlib import Path

import atheris


def main() -> None:
    name, inputs = sys.argv[1], Path(sys.argv[2])
    with atheris.instrument_imports(include=["spacy_esl"], enable_loader_override=False):
        from .models import ModelTarget
        from .readers import READERS

        target = ModelTarget() if name == "model" else READERS[name]
    if inputs.is_dir():
        for number, seed in enumerate(target.seeds):
            (inputs / f"seed-{number}").write_bytes(seed)
    warnings.simplefilter("ignore")
    atheris.Setup([sys.argv[0], *sys.argv[2:]], target.run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
