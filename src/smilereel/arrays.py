"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Image = NDArray[np.uint8]  # (height, width) grey or (height, width, 3) BGR
type Complex = NDArray[np.complexfloating[Any, Any]]
type Column = NDArray[Any]  # of a table: numbers or text
type Rows = Ints | Bools  # picks rows of another array, by number or by mask
