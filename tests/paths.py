"""Where the tests' files are."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "assets/demo"
# Real corpora, which are not in the repository. Tests that need one skip without it.
DATA = ROOT.parent / "shared/data"
