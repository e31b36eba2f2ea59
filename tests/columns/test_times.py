import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from protogrove import TableEncoder
from protogrove._columns.encoder import reader_of

pytestmark = pytest.mark.filterwarnings("error")
MOMENTS = pd.Series(pd.date_range("2023-01-01", periods=200, freq="101h"))


def encoded(cells, **parameters):
    frame = pd.DataFrame({"t": cells})
    encoder = TableEncoder(use="all", **parameters)
    return encoder.fit_transform(frame), encoder.get_feature_names_out().tolist()


def read(cells, **parameters):
    frame = pd.DataFrame({"t": cells})
    return reader_of(TableEncoder(use="all", **parameters).fit(frame)).read(frame).values[:, 0]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S+02:00",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%y %H:%M",
        "%d %b %Y %H:%M:%S",
        "%B %d, %Y at %I:%M%p",
        "%a %b %d %H:%M:%S %Y",
    ],
)
def test_every_spelling_gives_the_features_of_the_type(form):
    assert_allclose(encoded(MOMENTS.dt.strftime(form))[0], encoded(MOMENTS)[0], atol=1e-9)


def test_so_do_days_as_objects_and_as_digits_and_times_with_a_zone():
    days = MOMENTS.dt.normalize()
    for cells in (
        days.dt.date,
        days.dt.strftime("%Y%m%d").astype(int),
        days.dt.strftime("%d-%b-%y"),
    ):
        assert_allclose(encoded(cells)[0], encoded(days)[0], atol=1e-9)
    assert_allclose(encoded(MOMENTS.dt.tz_localize("Asia/Tokyo"))[0], encoded(MOMENTS)[0])


@pytest.mark.parametrize(
    ("step", "cycles"),
    [("5min", []), ("1h", ["hour"]), ("1D", ["weekday"]), ("7D", ["month"]), ("MS", ["month"])],
)
def test_cycles_follow_range_and_resolution(step, cycles):
    X, names = encoded(pd.date_range("2020", periods=200, freq=step))
    assert names == ["t", *(f"t[{cycle} {part}]" for cycle in cycles for part in ("sin", "cos"))]
    assert X.var(axis=0).sum() == pytest.approx(1)


def test_an_ambiguous_day_and_month_is_refused_until_something_settles_it():
    cells = ["01/02/2024", "03/02/2024", "05/02/2024"]
    with pytest.raises(ValueError, match="in '01/02/2024', the day or the month may come first"):
        encoded(cells)
    assert np.diff(read(cells, dayfirst=True)).tolist() == [2, 2]
    assert np.diff(read(cells, dayfirst=False)).tolist() == [60, 61]
    frame = pd.DataFrame({"t": cells, "end": ["11/02/2024", "13/02/2024", "15/02/2024"]})
    encoder = TableEncoder(use="all", scale="none").fit(frame)
    assert encoder.transform(frame.head(1))[0, 0] == read(cells, dayfirst=True)[0]


def test_both_orders_in_one_column_are_refused():
    with pytest.raises(ValueError, match="day first and dates with the month first"):
        encoded(["13/02/2024", "02/14/2024", "01/02/2024"])


def test_a_cell_that_is_no_date_is_a_gap_with_a_warning():
    with pytest.warns(UserWarning, match="cells such as 'soon' are not dates"):
        X, _ = encoded([*MOMENTS.astype(str), "soon", None, "2024-02-30"])
    assert np.isfinite(X).all()


@pytest.mark.parametrize(
    "cells",
    [
        ["23:50", "00:10", "12:00"],
        ["11:50 PM", "12:10 AM", "12:00 pm"],
        ["23.50.00", "00.10.00", "12.00.00"],
        [datetime.time(23, 50), datetime.time(0, 10), datetime.time(12)],
    ],
)
def test_midnight_is_no_border(cells):
    assert_allclose(read(cells), [23 + 5 / 6, 1 / 6, 12])
    late, early, noon = encoded(cells)[0]
    assert np.linalg.norm(late - early) < np.linalg.norm(late - noon) / 10


@pytest.mark.parametrize(
    "cells",
    [
        pd.to_timedelta([90, 5, 1_500], "min"),
        ["1:30:00", "0:05:00", "25:00:00"],
        ["1h 30m", "5 min", "1 day 1 hour"],
        ["PT1H30M", "PT5M", "P1DT1H"],
        ["0 days 01:30:00", "0:05:00", "1 day, 1:00:00"],
    ],
)
def test_durations_are_seconds(cells):
    assert read(cells).tolist() == [5_400, 300, 90_000]


def test_use_numeric_leaves_them_out():
    frame = pd.DataFrame({"x": MOMENTS.index % 7 / 2, "t": MOMENTS, "d": MOMENTS - MOMENTS[0]})
    assert TableEncoder(use="numeric").fit(frame).columns_ == ["x"]


def test_a_spreadsheets_serial_numbers_are_dates_under_such_a_name():
    serial = (MOMENTS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    found = TableEncoder(use="all").fit_transform(pd.DataFrame({"Order date": serial}))
    assert_allclose(found, encoded(MOMENTS)[0], atol=1e-6)
    assert encoded(serial)[1] == ["t"]
