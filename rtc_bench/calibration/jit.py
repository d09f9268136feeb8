"""What the compiled kernels share: compiler settings and an exponential that vectorises."""

import hashlib
import math
import sys
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, is_jitted, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: with it, a kernel that was just compiled and one loaded from the cache sum in
# different orders, and a resumed sweep would not equal an unbroken one.
_OPTIONS = {"error_model": "numpy", "fastmath": False, "nogil": True, "no_cfunc_wrapper": True}

_JITABLE: set[Callable[..., Any]] = set()

f32 = np.float32
EXP_CUTOFF = f32(80.0)
_LOG2_E = f32(math.log2(math.e))
# Adding this rounds to a whole number, and leaves that as a biased exponent in the lowest bits.
_ROUNDER = f32(1.5 * 2**23 + 127)


def _power_series(degree: int) -> np.ndarray:
    """Chebyshev interpolation of (2^x − 1) / x on [−½, ½], so that 2^x is exact at 0."""

    def slope(x: np.ndarray) -> np.ndarray:
        at_zero = np.full_like(x, math.log(2))
        return np.divide(np.expm1(x * math.log(2)), x, out=at_zero, where=x != 0)

    fitted = np.polynomial.Chebyshev.interpolate(slope, degree, (-0.5, 0.5))
    return fitted.convert(kind=np.polynomial.Polynomial).coef.astype(f32)


# With these 2^x is right to 1e-8, and to 2e-7.
_C1, _C2, _C3, _C4, _C5, _C6 = _power_series(5)
_R1, _R2, _R3, _R4, _R5 = _power_series(4)


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, and cache the result on disk if any cache folder is writable."""
    options = _OPTIONS | options
    try:
        # numba watches only the kernel's own file, though the cached code includes what it calls
        # in others. The qualified name becomes the name of the cache file.
        function.__qualname__ += "_" + _source_digest(function.__module__)
        return numba.njit(cache=True, **options)(function)
    except (KeyError, OSError, RuntimeError):
        return numba.njit(**options)(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so compiles without numba's memory management.

    A user's first `Stopper.update` waits for these. They are handed their work space, and use plain
    loops, since numba compiles each NumPy function that a kernel calls.
    """
    return kernel(function, _nrt=False)


def jitable(function: Function) -> Function:
    """A function that is plain Python, except where a kernel calls it.

    So a solver's `py_func` runs the same steps without waiting for the compiler.
    """
    _JITABLE.add(function)
    return register_jitable(error_model="numpy")(function)


def reordering_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, and so vectorise. Not for results that are stored."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


@cache
def _source_digest(module_name: str) -> str:
    """A hash of this file, of a module, and of the modules that it imports kernels from."""
    names = vars(sys.modules[module_name])
    digest = hashlib.sha256(Path(__file__).read_bytes() + Path(names["__file__"]).read_bytes())
    functions = [value for value in names.values() if is_jitted(value) or isfunction(value)]
    origins = {one.__module__ for one in functions if is_jitted(one) or one in _JITABLE}
    for origin in sorted(origins - {module_name}):
        digest.update(_source_digest(origin).encode())
    return digest.hexdigest()[:8]


@intrinsic
def _float_from_bits(_context: Any, _bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(numba.float32))

    return numba.float32(numba.int32), generate


@intrinsic
def _multiply_add(_context: Any, _a: Any, _b: Any, _c: Any) -> Any:
    """a·b + c in float32, as one instruction where the CPU has it."""

    def generate(_: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        signature = ir.FunctionType(kind, [kind] * 3)
        function = builder.module.declare_intrinsic("llvm.fmuladd", [kind], signature)
        return builder.call(function, arguments)

    return numba.float32(numba.float32, numba.float32, numba.float32), generate


@numba.njit(inline="always", **_OPTIONS)
def exp_minus(u: np.float32) -> np.float32:
    """e^−u in float32 for 0 ≤ u < EXP_CUTOFF, and 0 at the cutoff. Callers clamp u to it."""
    power = -u * _LOG2_E
    whole = np.rint(power)
    x = power - whole
    tail = _multiply_add(x, _multiply_add(x, _multiply_add(x, _C6, _C5), _C4), _C3)
    mantissa = _multiply_add(x, _multiply_add(x, _multiply_add(x, tail, _C2), _C1), f32(1))
    value = mantissa * _float_from_bits(np.int32((np.int32(whole) + 127) << 23))
    return value if u < EXP_CUTOFF else f32(0)


@kernel
def exp_minus_all(u: np.ndarray, out: np.ndarray) -> None:
    """e^−u for a flat float32 array: 0 from u = 88 on, and capped at e^88.

    It has a shorter chain of operations than `exp_minus`, whose rounding stored results depend on.
    """
    for i in range(len(u)):
        clamped = min(max(u[i], f32(-88)), f32(88))
        rounded = _multiply_add(clamped, -_LOG2_E, _ROUNDER)
        x = _multiply_add(clamped, -_LOG2_E, _ROUNDER - rounded)
        square = x * x
        tail = _multiply_add(square, _C6, _multiply_add(x, _C5, _C4))
        tail = _multiply_add(square, tail, _multiply_add(x, _C3, _C2))
        mantissa = _multiply_add(square, tail, _multiply_add(x, _C1, f32(1)))
        out[i] = mantissa * _float_from_bits(np.int32(f32(rounded).view(np.int32) << 23))


@kernel
def exp2_all(powers: np.ndarray, out: np.ndarray) -> None:
    """2^power for a flat float32 array, to 2e-7: 0 from −127 down, and capped at 2^126."""
    for i in range(len(powers)):
        clamped = min(max(powers[i], f32(-127)), f32(126))
        rounded = clamped + _ROUNDER
        x = clamped - (rounded - _ROUNDER)
        square = x * x
        tail = _multiply_add(square, _multiply_add(x, _R5, _R4), _multiply_add(x, _R3, _R2))
        mantissa = _multiply_add(square, tail, _multiply_add(x, _R1, f32(1)))
        out[i] = mantissa * _float_from_bits(np.int32(f32(rounded).view(np.int32) << 23))
