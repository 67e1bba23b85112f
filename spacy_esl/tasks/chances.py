"""Probabilities as a column of words."""

import numpy as np

from .._util.arrays import Doubles
from .words import Column

PROBABILITIES = [str(thousandths / 1000) for thousandths in range(1001)]


def chances_column(chances: Doubles) -> Column:
    """To three places. NaN is unknown."""
    thousandths = np.nan_to_num(np.rint(1000 * chances), nan=len(PROBABILITIES))
    return Column([*PROBABILITIES, ""], thousandths.astype(np.int32))


def read_chances(column: Column) -> Doubles:
    return np.array([float(string or "nan") for string in column.strings])[column.ids]
