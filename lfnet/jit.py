"""The decorator for compiled kernels.

numba's cache misses edits in other files, so kernels that call each other share a file.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, but infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the result on disk if there is room for it."""
    compiled = numba.njit(function, error_model="numpy", fastmath=_FAST_MATH, nogil=True)
    with suppress(RuntimeError):  # raised when no cache folder is writable
        compiled.enable_caching()
    return cast(Function, compiled)


@cache
def _announce() -> None:
    logging.getLogger("lfnet").info("Compiling the numerical kernels. This happens once.")


class _Announcer(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("lfnet."):
            _announce()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
