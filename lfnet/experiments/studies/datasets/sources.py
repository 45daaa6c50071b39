"""Where each public data set comes from, who made it, and on what terms."""

from dataclasses import dataclass

from lfnet.registry import Entry, Registry


@dataclass(frozen=True)
class File:
    """A file at a fixed commit of a GitHub repository."""

    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Source(Entry):
    """`path` names the function that makes a `Dataset` of the `files`."""

    credit: str
    terms: str
    files: tuple[File, ...]


_TABLES = "lfnet.experiments.studies.datasets.tables"

DATASETS = Registry(
    "data set",
    exchange_rates=Source(
        f"{_TABLES}:exchange_rates",
        "22 currencies per Swiss franc, daily through 2007",
        credit="US Federal Reserve Board, release H.10",
        terms="A US government publication, generally in the public domain",
        files=(
            File(
                "Karczel/Trend-of-Currency",
                "30572690fb56b8f4b65ee3f6fa20211cfc6e8b45",
                "Foreign_Exchange_Rates.csv",
                "f2f583adc6b89b62f4d626ff006c37a708c13c81bc9c47418b54c236f7b5072f",
            ),
        ),
    ),
    irma=Source(
        f"{_TABLES}:irma",
        "Five genes of a synthetic yeast network, with its true links",
        credit="Cantone et al., Cell 137:172-181 (2009)",
        terms="None are known for the measurements; cite the paper",
        files=(
            File(
                "jeduaardo/tese",
                "bb8b3d019db5343fe099e7dc9a9e415b5bbd383a",
                "Problemas/IRMA/ExpressionData_IRMA_1.csv",
                "a7d60cbc10c97395c19cb4d55d56934beaf326cea1f526d51dedb4a1e15ddf57",
            ),
            File(
                "jeduaardo/tese",
                "bb8b3d019db5343fe099e7dc9a9e415b5bbd383a",
                "Problemas/IRMA/refNetwork.csv",
                "c663e33e372bcba2c6464577263516187a1d240b13272d3134f807b8408ee609",
            ),
        ),
    ),
    diauxic=Source(
        f"{_TABLES}:diauxic",
        "Eight E. coli promoters, in two groups, during a diauxic shift",
        credit="Zaslaver et al., Nature Methods 3:623-628 (2006)",
        terms="None are stated with the file; cite the paper",
        files=(
            File(
                "fdsa1860/jbldSwitchID",
                "a3008145fba980f4169d9324bfe12b6d14379d2e",
                "3rdParty/Zaslaver/ClusteredData_Figure3.mat",
                "4d916a1c07b34fc47bbf37169dfc1efb476c8386ebf1b61bddec10b3860344f4",
            ),
        ),
    ),
    football=Source(
        f"{_TABLES}:football",
        "Tracks of 21 players and the ball, in one passage of Real Madrid against Barcelona",
        credit="Ricardo Tavares (Last Row), for Friends of Tracking",
        terms="Free to use; the author asks for credit and to be told, and warns of low accuracy",
        files=(
            File(
                "Friends-of-Tracking-Data-FoTD/Last-Row",
                "72129b58d0b866c21ab895d97b426333330f6294",
                "datasets/positional_data/Real_vs_Barcelona_Calma.csv",
                "920e8997c315e98d08d72d04b67752019d78470d3752431da7ca5b48ec946e64",
            ),
        ),
    ),
    platoon=Source(
        f"{_TABLES}:platoon",
        "Speeds of six cars in a line, five of them on adaptive cruise control",
        credit="European Commission Joint Research Centre, OpenACC (Makridis et al., 2021)",
        terms="Reported as CC BY 4.0 (doi:10.2905/JRC.KMH3D00); this copy has no licence file",
        files=(
            File(
                "thibault-charlottin/ACC-platoon-fuel-consumption",
                "8781ec31a976113210a9809b98345c76594c3896",
                "data/OpenACC_data/long_setting/dynamic_part2.csv",
                "5b0175af84927301b892059090d325c3fd98a26860a8726c665cffd0b47c6ab4",
            ),
        ),
    ),
)
