"""A left join of small tables, in a fraction of the time that `merge` takes."""

import numpy as np
import pandas as pd


def joined(
    rows: pd.DataFrame, more: pd.DataFrame, keys: list[str], **absent: float
) -> pd.DataFrame:
    """`rows` with the named columns of `more`, or these values where it has no such row."""
    more = more[more[keys[0]].isin(rows[keys[0]]) & more[keys[1]].isin(rows[keys[1]])]
    theirs, ours = (
        zip(*(each[key].tolist() for key in keys), strict=True) for each in (more, rows)
    )
    numbers = {key: number for number, key in enumerate(theirs)}
    places = [numbers.get(key, -1) for key in ours]
    return rows.assign(
        **{
            name: np.append(more[name].to_numpy(float), value)[places]
            for name, value in absent.items()
        }
    )
