import csv
import io

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from lfnet.report.csv import guarded, unguarded, write_csv

names = st.text("'=+-@\t\r\n ,\"a1.", min_size=1)


@given(names)
def test_guarding_can_be_undone(name):
    assert unguarded(guarded(name)) == name


@given(names)
def test_no_cell_starts_a_formula(name):
    text = io.StringIO(newline="")
    write_csv(pd.DataFrame({name: [name + "=A1"], "number": [-1.5]}), text)
    header, row = csv.reader(io.StringIO(text.getvalue(), newline=""))
    assert not row[0].lstrip().startswith(tuple("=+-@"))
    name = name.replace("\r", "\n")
    assert (unguarded(header[0]), unguarded(row[0]), row[1]) == (name, name + "=A1", "-1.5")
