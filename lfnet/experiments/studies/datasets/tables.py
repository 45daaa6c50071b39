"""From each publisher's files to a table with time down the rows."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from lfnet.report.csv import write_csv

# In the order of the file's columns.
_CURRENCIES = (
    "AUD EUR NZD GBP BRL CAD CNY HKD INR KRW MXN ZAR SGD DKK JPY MYR NOK SEK LKR CHF TWD THB"
)

_PROMOTERS = {
    **dict.fromkeys(["gmk", "pyrG", "amn", "purM"], "nucleotide biosynthesis"),
    **dict.fromkeys(["wrbA", "cspD", "dps", "cbpA"], "stationary phase"),
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, and what is known of it.

    truth: the true links (`source`, `target`).
    agents: the columns of each agent that has several.
    teams: a known partition of the agents.
    """

    table: pd.DataFrame
    truth: pd.DataFrame | None = None
    agents: dict[str, list[str]] = field(default_factory=dict)
    teams: dict[str, str] = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        """Write `series.csv`, and those of `truth.csv`, `groups.csv` and `teams.csv` that apply."""
        write_csv(self.table, folder / "series.csv", index=True)
        members = [(column, agent) for agent, columns in self.agents.items() for column in columns]
        others = {
            "truth.csv": self.truth,
            "groups.csv": pd.DataFrame(members, columns=["signal", "group"]),
            "teams.csv": pd.DataFrame(self.teams.items(), columns=["agent", "team"]),
        }
        for name, table in others.items():
            if table is not None and len(table):
                write_csv(table, folder / name)


def exchange_rates(quotes: Path) -> Dataset:
    """Table II's currencies. Holidays, which lack a quote for some or all, are dropped."""
    names = ["date", *_CURRENCIES.split()]
    rates = pd.read_csv(
        quotes, header=0, names=names, index_col=0, parse_dates=True, na_values="ND"
    )
    per_dollar = rates.loc[pd.DatetimeIndex(rates.index).year == 2007].dropna().assign(USD=1.0)
    per_franc = per_dollar.drop(columns="CHF").div(per_dollar["CHF"], axis=0)
    return Dataset(per_franc.sort_index(axis=1))


def irma(expression: Path, network: Path) -> Dataset:
    """Relative mRNA levels after the switch from glucose to galactose."""
    table = pd.read_csv(expression, index_col=0).rename(index=str.strip).T
    truth = pd.read_csv(network, header=0, names=["source", "target", "sign"])
    return Dataset(table.reset_index(drop=True).rename_axis("step"), truth[["source", "target"]])


def diauxic(matrices: Path) -> Dataset:
    """The promoters of Example 6. The source has scaled each one's activity to at most 1."""
    from scipy.io import loadmat

    content = loadmat(matrices, simplify_cells=True)
    names = [str(name).strip() for name in content["EcocycNameofCLUST"]]
    table = pd.DataFrame(content["DIAUXIE_DATA_CLUST"].T, columns=names)[list(_PROMOTERS)]
    return Dataset(table.rename_axis("step"), teams=dict(_PROMOTERS))


def football(tracks: Path) -> Dataset:
    """Positions from 0 to 100 on each axis, at 20 frames a second. The ball has no team."""
    rows = pd.read_csv(tracks)
    rows["agent"] = np.where(rows["team"].isna(), "ball", rows["team"] + rows["player"].astype(str))
    table = rows.pivot(index="frame", columns="agent", values=["x", "y"])
    table.columns = pd.Index([f"{agent}_{axis}" for axis, agent in table.columns])
    agents = {agent: [f"{agent}_x", f"{agent}_y"] for agent in sorted(set(rows["agent"]))}
    teams = rows.groupby("agent")["team"].first().dropna().to_dict()
    return Dataset(table.sort_index(axis=1), agents=agents, teams=teams)


def platoon(recording: Path) -> Dataset:
    """Speeds in m/s, from the front car to the back one."""
    speeds = pd.read_csv(recording, skiprows=5, index_col="Time").filter(like="Speed")
    cars = [name.replace("Speed", "car") for name in speeds.columns]
    truth = pd.DataFrame({"source": cars[:-1], "target": cars[1:]})
    return Dataset(speeds.set_axis(cars, axis=1).rename_axis("seconds"), truth)
