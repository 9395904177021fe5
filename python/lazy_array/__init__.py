"""NumPy's interface, run as fused OpenCL kernels on a CPU or a GPU.

    import lazy_array as np

Operations build expressions. Reading a value, or `eval`, plans them into as few kernels as it can and runs those. The
namespace follows the array API standard 2025.12 and NumPy 2.
"""

import contextlib as _contextlib
import sys as _sys

import numpy as _np

from . import _core, _deferral, _fallback, _functions

# The registry's functions come first, so that a wrapper below takes the place of the one that it is named after.
from ._functions import *
from ._table import *

# isort: split
from . import fft as fft
from . import lib as lib
from . import linalg as linalg
from . import random as random
from . import special as special
from ._array import ndarray as ndarray
from ._assembly import *
from ._compiling import *
from ._core import CompileError as CompileError
from ._core import Device as Device
from ._core import DeviceError as DeviceError
from ._creation import *
from ._dtypes import *
from ._einsum import *
from ._exchange import *
from ._files import *
from ._float_errors import *
from ._indices import *
from ._info import __array_namespace_info__ as __array_namespace_info__
from ._kernels import *
from ._numpy_names import *
from ._operators import *
from ._printing import *
from ._profile import *
from ._runtime import *
from ._sharing import *
from ._ufuncs import ufunc as ufunc
from ._views import *
from ._writes import *

_deferral.install(_sys.modules[__name__])
__getattr__ = _fallback.lookup_in(_np)

# A pickle names the class of a result such as `Keyed` by the module that held it when the pickle was written.
_sys.modules.update({f"{__name__}.{name}": _functions for name in ("_searching", "_sets", "_sorting")})

__version__ = _core.version()
__array_api_version__ = "2025.12"

# A Dask worker first meets this package when it unpickles a task or a chunk, and must then know what to do with chunks.
if "distributed" in _sys.modules:
    with _contextlib.suppress(ImportError):
        from . import dask as dask
