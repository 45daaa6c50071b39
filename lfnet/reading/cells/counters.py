"""The names and the steps by which clocks and row counters differ from signals."""

import re

import numpy as np

from lfnet.arrays import Floats

_UNIT = r"([ _]?[(\[].*[)\]]|[ _](s|ms|us|ns|sec|min|h|utc))?"
DATE_NAME = re.compile(r"date|date[ _/]?time|datum|fecha|dates|day|month|period", re.IGNORECASE)
TIME_NAME = re.compile(
    rf"(time|date|date[ _/]?time|time[ _]?(stamp|period|step|point)|datum|zeit|fecha){_UNIT}",
    re.IGNORECASE,
)
COUNTER_NAME = re.compile(
    rf"((step|frame|sample|tick|second|sec|minute|hour|day|week|month|year|time)s?"
    rf"|period|epoch|elapsed|millis|micros|ms|ts){_UNIT}",
    re.IGNORECASE,
)
ROW_NAME = re.compile(r"|unnamed: \d+|index|idx|id|row|no\.?|nr\.?|obs|#|level_0", re.IGNORECASE)
SHORT_NAME = re.compile(rf"[tkni]{_UNIT}", re.IGNORECASE)
TIME_WORD = re.compile(r"(\b|_)(time|timestamp|date|datum|zeit)(\b|_)", re.IGNORECASE)
RECORD_NAME = re.compile(
    r".*(record|rec|seq|sequence|scan|index|packet|counter)\W?(no|num\w*)?\W?", re.I
)


def names_time(name: str) -> bool:
    """Whether a column of this name is likely to hold times."""
    return bool(TIME_NAME.fullmatch(name) or COUNTER_NAME.fullmatch(name) or name == "t")


def counts(values: Floats, tolerance: float = 0.35) -> bool:
    """Whether numbers move in equal steps, apart from repeats, restarts and a few skips."""
    with np.errstate(all="ignore"):
        steps = np.diff(values)
        steps = steps[(steps != 0) & (values[1:] != values[:1])]
        if len(steps) < max(min(4, len(values) - 1), 1):
            return False
        step = np.median(steps)
        switch = len(values) > 4 and np.ptp(values) == abs(step)
        return bool(np.mean(np.abs(steps / step - 1) <= tolerance) >= 0.8) and not switch


def is_ramp(values: Floats) -> bool:
    """Whether numbers keep to a sloping line, but for rounding or a clock's jitter."""
    if len(values) < 10:
        return False
    with np.errstate(all="ignore"):
        step = (values[-1] - values[0]) / (len(values) - 1)
        if not abs(values[1] - values[0] - step) < 0.2 * abs(step):
            return False
        return bool(np.ptp(values - step * np.arange(len(values))) < 0.2 * abs(step))


def orders_rows(values: Floats, *, loosely: bool) -> bool:
    """Whether numbers could be times that are unevenly spaced, or even but shuffled."""
    distinct, steps = np.unique(values), np.diff(values)
    if not loosely:
        return len(distinct) == len(values) > 4 and bool(
            (steps > 0).all() or counts(distinct, 1e-6)
        )
    if len(distinct) < min(3, len(values)):
        return False
    one_way = max((steps >= 0).sum(), (steps <= 0).sum()) >= 0.9 * len(steps)
    on_grid = len(distinct) == len(values) or (distinct % 1 == 0).all()
    return bool(one_way or (on_grid and counts(distinct, 1e-6)))


def adds_one(values: Floats, share: float) -> bool:
    """Whether numbers rise by exactly one in this share of steps, as a counter does."""
    return len(values) > 10 and bool(np.mean(np.diff(values) == 1) >= share)
