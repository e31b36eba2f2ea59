"""Whole numbers that are codes, and those that are measurements."""

import numpy as np
import pandas as pd
import pytest

from protogrove import TableEncoder

RNG = np.random.default_rng(0)
CODES = RNG.integers(1, 40, 90)


def reason(name, values):
    frame = pd.DataFrame({"size": RNG.normal(size=len(values)), name: values})
    return TableEncoder(use="numeric").fit(frame).ignored_.get(name, "")


@pytest.mark.parametrize(
    "name",
    [
        "Store No",
        "Store No.",
        "STORE_NO",
        "storeNo",
        "CUST_CODE",
        "Batch #",
        "Lot#",
        "Order Number",
        "invoice_num",
        "ZIP",
        "postal code",
        "Kundennr",
        "Artikel-Nr.",
        "ProductKey",
        "class no",
        "StockCode",
        "orderno",
    ],
)
def test_names_of_codes(name):
    assert reason(name, CODES) == "identifier"


@pytest.mark.parametrize(
    "name",
    [
        "No of rooms",
        "No. rooms",
        "# of rooms",
        "Rooms #",
        "num_rooms",
        "Number of orders",
        "lines of code",
        "votes_no",
        "atomic number",
        "education-num",
        "NO",
        "Roadside NO",
        "casino",
        "key",
        "snr",
        "encode",
    ],
)
def test_names_of_measurements(name):
    assert not reason(name, CODES)


def test_a_flag_or_a_fraction_is_no_code():
    assert not reason("smoker_no", CODES % 2)
    assert not reason("Mach No", CODES / 10)


def test_a_counter_that_starts_again_is_an_identifier_but_a_calendar_is_not():
    counter = np.concatenate([np.arange(1, size) for size in (31, 12, 25, 20)])
    assert "each batch" in reason("piece", counter)
    assert not reason("month", np.arange(90) % 12 + 1)
    assert not reason("dose", np.arange(90) % 3)
    assert not reason("piece", RNG.permutation(counter))


def test_serial_numbers_under_the_name_of_a_date_are_no_measurement():
    assert "dates" in reason("OrderDate", 45_000 + CODES)
    assert not reason("sales to date", 45_000 + CODES)
    assert not reason("day", CODES)
