"""What dev data shows of a trained task: how far to trust it, and which templates count.

It is saved as readable text beside the weights, so measuring again leaves those as they are.
"""

import json
import warnings
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..._util.files import replacing
from ...errors import ModelError
from ...learn.calibration import Calibration

STATISTICS_FILE = "calibration.json"
VERSION = 1  # Of the signals that inspectors give. A calibration holds only for its own.
NO_DEV = (
    "Give `spacy-esl train` a --dev file, or give `spacy train` the line `dev = ${paths.dev}` "
    "under [initialize.components.%s]."
)


@dataclass(frozen=True)
class DevStatistics:
    confidence: Calibration | None = None
    importance: dict[str, dict[str, float]] = field(default_factory=dict)  # By model and template.

    def to_state(self) -> dict[str, Any]:
        return {"version": VERSION, **asdict(self)}

    @classmethod
    def from_state(cls, saved: dict[str, Any]) -> "DevStatistics":
        if saved["version"] != VERSION:
            raise ModelError("it was calibrated by a newer release: upgrade spacy-esl")
        importance = {
            model: {template: float(share) for template, share in shares.items()}
            for model, shares in saved["importance"].items()
        }
        return cls(saved["confidence"] and Calibration(**saved["confidence"]), importance)


def uncalibrated(name: str) -> ModelError:
    return ModelError(
        f"{name} needs dev data to calibrate its confidence. {NO_DEV % name} "
        "For a pipeline that is trained already, run `spacy-esl calibrate`."
    )


def write_statistics(folder: Path, statistics: DevStatistics | None, fingerprint: str) -> None:
    path = folder / STATISTICS_FILE
    if statistics is None:
        path.unlink(missing_ok=True)
    else:
        saved = {"model": fingerprint, **statistics.to_state()}
        with replacing(path) as draft:
            draft.write_bytes(f"{json.dumps(saved)}\n".encode())


def read_statistics(folder: Path, fingerprint: str) -> DevStatistics | None:
    path = folder / STATISTICS_FILE
    try:
        saved = json.loads(path.read_bytes())
        if saved["model"] == fingerprint:
            return DevStatistics.from_state(saved)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, ModelError) else f"it is malformed ({error!r})"
        raise ModelError(f"Cannot load {path}: {cause}. The model works without it.") from error
    warnings.warn(f"{path} was made for another model, so it is ignored.", stacklevel=2)
    return None
