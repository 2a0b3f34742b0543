"""Names for the array types that the packages pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
# A NumPy or a JAX array. They share no static type, and naming JAX's would import it.
Array: TypeAlias = Any
