"""The decorator for compiled kernels, and their cache on disk."""

import hashlib
import inspect
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.runtime import rtsys
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, but infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
_FLAGS: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the result on disk if there is room for it."""
    compiled: Any = numba.njit(function, error_model="numpy", fastmath=_FAST_MATH, **_FLAGS)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(caching.NullCache):
    """Unlike numba's own, it sees edits in other files, and its failures only cost time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = _Files(self.function).load_overload(signature, context)
        except Exception:  # a cut file can raise anything
            compiled = None
            with suppress(Exception):
                _Files(self.function).flush()
        if compiled is None:
            _announce()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            _Files(self.function).save_overload(signature, compiled)


class _Stamped(caching.CompileResultCacheImpl):
    """Machine code beside the stamp of its sources.

    The stamp cannot go in numba's index: that is written first, so after a failed write it would
    vouch for the old code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.stamp = _stamp(function.__module__)

    def reduce(self, compiled: Any) -> Any:
        return self.stamp, super().reduce(compiled)

    def rebuild(self, context: Any, saved: Any) -> Any:
        return super().rebuild(context, saved[1]) if saved[0] == self.stamp else None


class _Files(caching.Cache):
    _impl_class: Any = _Stamped

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Two processes that save at once can file one signature's code under another."""
        rtsys.initialize(context)  # numba's own method would also import all of its compiler
        compiled = self._load_overload(signature, context)
        return compiled if compiled and compiled.signature.args == tuple(signature) else None


@cache
def _stamp(module: str) -> str:
    """A checksum of all that a module's kernels compile in.

    That is its source and constants, and those of each module whose kernels or tuples it uses.
    """
    digest, reached = hashlib.sha256(), [__name__, module]
    for name in reached:
        digest.update(Path(inspect.getfile(sys.modules[name])).read_bytes())
        for value in vars(sys.modules[name]).values():
            if isinstance(value, int | float):
                digest.update(repr(value).encode())
            elif (home := _home(value)) not in reached and _package(home) == _package(module):
                reached.append(home)
    return digest.hexdigest()


def _home(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    compiled_in = is_jitted(value) or (isinstance(value, type) and issubclass(value, tuple))
    return value.__module__ if compiled_in else ""


def _package(module: str) -> str:
    return module.partition(".")[0]


@cache
def _announce() -> None:
    logging.getLogger("lfnet").info("Compiling the numerical kernels. This happens once.")
