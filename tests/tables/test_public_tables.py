"""Real files, each against the reading that its publisher describes."""

import pytest

# file: rows, features, missing cells, and what only a person can tell from a measurement
TABLES = {
    "penguins.csv": (344, 4, 8, {"ignore": ["year"]}),
    "winequality-red.csv": (1599, 11, 0, {"ignore": ["quality"]}),
    "imports-85.data": (205, 16, 57, {}),
    "seeds_dataset.txt": (210, 7, 0, {"ignore": ["8"]}),
    "USArrests.csv": (50, 4, 0, {}),
    "Mall_Customers.csv": (200, 3, 0, {}),
    "cpu.with.vendor.arff": (209, 6, 0, {"ignore": ["class"]}),
    "Raisin_Dataset.xlsx": (900, 7, 0, {}),
    "AnaDo_JeuDonnees_FertiliteEurope.csv": (39, 6, 0, {}),
    "AirQualityUCI.csv": (9357, 13, 16701, {}),
    "seattle-weather.csv": (1461, 4, 0, {}),
    "GLB.Ts+dSST.csv": (138, 18, 8, {}),
}


@pytest.mark.parametrize("name", TABLES)
def test_reading(read, shared_data, name):
    *expected, parameters = TABLES[name]
    features = read(shared_data / "tables" / name).features(**parameters)
    assert [*features.shape, features.isna().sum().sum()] == expected
