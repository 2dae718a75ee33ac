"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Image = NDArray[np.uint8]  # (height, width) grey or (height, width, 3) BGR
Complex = NDArray[np.complexfloating[Any, Any]]
Column = NDArray[Any]  # of a table: numbers or text
Rows = Ints | Bools  # picks rows of another array, by number or by mask
