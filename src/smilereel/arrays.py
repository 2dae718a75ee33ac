"""Names for the array types that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[Any]
Image = NDArray[Any]  # uint8, (height, width) grey or (height, width, 3) BGR
