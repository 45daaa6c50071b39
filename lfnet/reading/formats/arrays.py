"""Parquet, NumPy and MATLAB files, whose cells have types."""

import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pandas as pd

from lfnet.errors import InputError
from lfnet.reading.cells.counters import names_time
from lfnet.reading.formats.parts import chosen, note_others, opening
from lfnet.reading.layout.sideways import refuse_wide, sideways
from lfnet.reading.limits import require_room, require_within
from lfnet.reading.names import quoted
from lfnet.reading.options import ReadOptions

# A variable is one array for each trial, and most have just one.
Variables = dict[str, list[np.ndarray]]

_NAMES = re.compile(r"name|label|chan|signal|col|header|var", re.IGNORECASE)
_NOT_NAMES = re.compile(r"unit|type|desc|comment|note", re.IGNORECASE)


def read_parquet(file: IO[bytes], options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """The table and its index."""
    import pyarrow.parquet

    with opening("Parquet"):
        source = pyarrow.parquet.ParquetFile(file)
        require_room(source.metadata.num_rows, source.metadata.num_columns)
        return source.read().to_pandas(self_destruct=True, split_blocks=True)


def read_numpy(file: IO[bytes], options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """One array, or an archive of them. Pickled objects are never loaded."""
    with opening("a NumPy array without Python objects"):
        size = file.seek(0, 2)
        if zipfile.is_zipfile(file):
            size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        require_within(size, "bytes")
        file.seek(0)
        content = np.load(file, allow_pickle=False)
        arrays = {"": content} if isinstance(content, np.ndarray) else dict(content)
    return _from_variables({name: [array] for name, array in arrays.items()}, options, notes)


def read_matlab(file: IO[bytes], options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """Variables and the fields of structures. A cell or structure array holds trials."""
    from scipy.io import loadmat, whosmat

    with opening("a MATLAB file of version 7 or older (save it with -v7)"):
        require_within(sum(math.prod(shape) for _, shape, _ in whosmat(file)), "cells")
        content = loadmat(file, simplify_cells=True)
    variables = {name: value for name, value in content.items() if not name.startswith("__")}
    return _from_variables(dict(_flattened([variables], "")), options, notes)


def _flattened(trials: list[Any], name: str) -> Iterator[tuple[str, list[np.ndarray]]]:
    first = trials[0]
    if all(isinstance(trial, dict) for trial in trials):
        for key in first:
            yield from _flattened([trial.get(key) for trial in trials], f"{name}.{key}".lstrip("."))
        return
    cells = list(first.flat) if isinstance(first, np.ndarray) and first.dtype == object else first
    nested = isinstance(cells, list) and all(isinstance(c, dict | np.ndarray) for c in cells)
    if len(trials) == 1 and nested and cells:
        yield from _flattened(cells, name)
    else:
        yield (
            name,
            [np.asarray(trial if isinstance(trial, np.ndarray) else None) for trial in trials],
        )


def _from_variables(variables: Variables, options: ReadOptions, notes: list[str]) -> pd.DataFrame:
    """The largest matrix, with the names and times that match it; or else the longest vectors."""
    sizes = {
        name: sum(array.size for array in trials)
        for name, trials in variables.items()
        if all(array.dtype.kind in "biufcVMm" and array.ndim and array.size for array in trials)
    }
    if not sizes:
        raise InputError("it holds no array of numbers")
    require_within(max(sizes.values()), "cells")
    name = max(sizes, key=lambda name: (sizes[name], variables[name][0].ndim))
    shapes = [array.shape for array in variables[name]]
    if options.sheet is None and len(shapes[0]) == 1 and not variables[name][0].dtype.names:
        used = [name for name in sizes if [array.shape for array in variables[name]] == shapes]
        frames = _from_vectors({name: variables[name] for name in used})
        if others := [name for name in variables if name not in used]:
            notes.append(f"Read the longest vectors, not {quoted(others, None)}.")
    else:
        signals = {n: size for n, size in sizes.items() if not _are_times(n, variables[n][0])}
        name = chosen("variable", signals or sizes, options.sheet)
        frames, used = _from_matrices(name, variables, options)
        note_others("variable", name, (other for other in variables if other not in used), notes)
    if len(frames) == 1:
        return frames[0]
    if len({frame.shape[1] for frame in frames}) > 1:
        raise InputError(
            f"the trials of {name!r} differ in their number of signals; save them apart"
        )
    runs = np.repeat(np.arange(len(frames)) + 1, list(map(len, frames)))
    return pd.concat(frames, ignore_index=True).assign(run=runs)


def _from_vectors(vectors: Variables) -> list[pd.DataFrame]:
    """Each vector is a column. So is each cell of a lone cell array, if they are equally long."""
    structs = {name[: name.rfind(".") + 1] for name in vectors}
    prefix = structs.pop() if len(structs) == 1 else ""
    names = [name.removeprefix(prefix) or "0" for name in vectors]
    trials = list(zip(*vectors.values(), strict=True))
    if len(names) == 1 and len(trials) > 1 and len({len(vector) for (vector,) in trials}) == 1:
        return [pd.DataFrame(np.vstack(trials).T)]
    return [pd.DataFrame(dict(zip(names, trial, strict=True))) for trial in trials]


def _from_matrices(
    name: str, variables: Variables, options: ReadOptions
) -> tuple[list[pd.DataFrame], list[str]]:
    """Each trial's matrix under the names and times saved beside it, and the variables used."""
    frames = []
    for array in variables[name]:
        if array.ndim > (2 if array.dtype.kind != "V" else bool(array.dtype.names)):
            raise InputError(f"the array has shape {array.shape}; save a matrix for each recording")
        with opening("a table"):
            native = array.astype(array.dtype.newbyteorder("="), copy=False)
            frame = pd.DataFrame(native, copy=False)
        frames.append(frame.T if options.transpose else frame)
    vectors = {n: trials for n, trials in variables.items() if all(a.ndim == 1 for a in trials)}
    labels = _name_lists(vectors)
    clocks = {
        tuple(map(len, trials * (len(frames) if len(trials) == 1 else 1))): other
        for other, trials in vectors.items()
        if other.rpartition(".")[2] == options.time or _are_times(other, trials[0])
    }
    heights, widths = zip(*(frame.shape for frame in frames), strict=True)
    if options.transpose is None and widths[0] not in labels and heights not in clocks:
        if heights[0] in labels or widths in clocks or len(set(widths)) > len(set(heights)):
            raise sideways()
        refuse_wide(heights[0], widths[0])
    names, clock = labels.get(widths[0]), clocks.get(heights)
    for place, frame in enumerate(frames):
        if names is not None and frame.shape[1] == widths[0]:
            frame.columns = _numbered([str(label).strip() for label in vectors[names][0]])
        if clock is not None:
            times = vectors[clock][place % len(vectors[clock])]
            frame.insert(0, clock.rpartition(".")[2], times, allow_duplicates=True)
    return frames, [str(names), str(clock)]


def _name_lists(vectors: Variables) -> dict[int, str]:
    """For each length, the list of words most likely to name signals, and not to give units."""
    merits = {
        name: (bool(_NAMES.search(name.rpartition(".")[2])), len(set(map(str, words))))
        for name, (words, *_) in vectors.items()
        if words.dtype.kind in "OU" and not _NOT_NAMES.search(name.rpartition(".")[2])
    }
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    return {len(vectors[name][0]): name for name in ranked[::-1]}


def _numbered(names: list[str]) -> list[str]:
    counts = Counter(names)
    return [n if counts[n] == 1 else f"{n} ({place})" for place, n in enumerate(names, 1)]


def _are_times(name: str, array: np.ndarray) -> bool:
    return array.ndim == 1 and (array.dtype.kind in "Mm" or names_time(name.rpartition(".")[2]))
