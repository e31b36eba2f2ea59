import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from protogrove import TableEncoder, load, save
from protogrove._columns.encoder import reader_of
from protogrove._tables.spelling import canonical_spellings

SIZES = np.random.default_rng(0).normal(30, 5, 90).round(1)


def fitted(cells, name="x", **options):
    frame = pd.DataFrame({name: cells, "size": SIZES[::-1]})
    return TableEncoder(**options).fit(frame), frame


def values(cells, **options):
    encoder, frame = fitted(cells, **options)
    return reader_of(encoder).read(frame).values[:, :-1].squeeze()


def turns(*cells):
    return np.resize(np.array(cells, object), 90)


@pytest.mark.parametrize(
    ("spell", "factor"),
    [
        (lambda n, x: f"{x} cm", 1),
        (lambda n, x: f"{x}kg".replace(".", ","), 1),
        (lambda n, x: f"{x}K" if n % 2 else f"{1000 * x:.0f}", 1000),
        (lambda n, x: f"${x / 1000:.4f}M", 1000),
        (lambda n, x: f"{x}%", 0.01),
        (lambda n, x: f"{x}%" if n % 2 else f"{x / 100:.3f}", 0.01),
        (lambda n, x: f"{x}%" if n % 2 else f"{x}", 1),
        (lambda n, x: "".join(chr(ord(c) + 0xFEE0) for c in str(x)), 1),
    ],
)
def test_numbers_with_units_multiples_and_percent_signs(spell, factor):
    assert_allclose(values([spell(n, x) for n, x in enumerate(SIZES)]), SIZES * factor)


@pytest.mark.parametrize("factor", [1, 0.01])
def test_a_saved_model_reads_percent_on_the_scale_that_it_learned(factor, tmp_path):
    encoder, frame = fitted(SIZES * factor)
    save(encoder, tmp_path / "m.npz")
    found = load(tmp_path / "m.npz").transform(frame.assign(x=[f"{x}%" for x in SIZES]))
    assert_allclose(found, encoder.transform(frame))


@pytest.mark.parametrize(("forms", "cause"), [("${} ¥{}", "currencies"), ("{}cm {}in", "units")])
def test_mixed_currencies_and_units_are_left_out(forms, cause):
    cells = [form.format(x) for form, x in zip(turns(*forms.split()), SIZES)]
    assert f"several {cause}" in fitted(cells)[0].ignored_["x"]


@pytest.mark.parametrize("code", [-200, -9, 999, 9.96921e36])
def test_a_far_value_that_recurs_is_a_gap(code):
    is_code = np.arange(90) % 9 == 0
    assert_array_equal(values(np.where(is_code, code, SIZES)), np.where(is_code, np.nan, SIZES))


@pytest.mark.parametrize(
    "cells", [np.where(SIZES > 30, SIZES + 900, 0), turns(1, 2, 3, 50), np.minimum(SIZES, 35)]
)
def test_zeros_doses_and_ceilings_are_no_gaps(cells):
    assert not np.isnan(values(cells)).any()


@pytest.mark.parametrize("name", ["customerid", "CUSTID", "MRN", "phone", "ZIP5", "lipid", "paid"])
def test_repeating_numbers_under_an_identifiers_name(name):
    encoder = fitted(turns(5550123, 5550188, 5559001), name)[0]
    assert encoder.ignored_ == ({} if name in ("lipid", "paid") else {name: "identifier"})


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Satisfied",
        "Not at all likely|Slightly likely|Very likely",
        "Never|Rarely|Sometimes|Often|Always",
        "Poor|Fair|Good|Very good|Excellent",
        "Under 18|18-24|25-64|65+",
        "Less than $5,000|$5,000 to $19,999|$20,000 - $99,999|$100,000 or more",
    ],
)
def test_scales_keep_their_order(scale):
    answers = scale.split("|")
    found = values(turns(*answers[::-1], "Prefer not to say"))
    assert_array_equal(found[: len(answers) + 1], [*range(len(answers))[::-1], np.nan])


def test_an_ordered_type_keeps_its_order():
    kind = pd.CategoricalDtype(["tin", "silver", "gold"], ordered=True)
    assert values(pd.Series(turns("gold", "tin", "silver"), dtype=kind))[:3].tolist() == [2, 0, 1]


@pytest.mark.parametrize("separator", [";", ", ", "|"])
def test_each_choice_is_a_feature(separator, tmp_path):
    cells = turns("tea/jam", "jam/nuts (salted, raw)", "tea", "nuts (salted, raw)/tea/jam")
    encoder, frame = fitted([cell.replace("/", separator) for cell in cells], scale="none")
    save(encoder, tmp_path / "m.npz")
    assert list(encoder.get_feature_names_out()[:3]) == ["x=jam", "x=nuts (salted, raw)", "x=tea"]
    found = load(tmp_path / "m.npz").transform(frame)[:3, :3]
    assert found.tolist() == [[1, 0, 1], [1, 1, 0], [0, 0, 1]]


def test_a_town_with_its_state_is_one_category():
    assert len(fitted(turns("Austin, TX", "Waco, TX", "Reno, NV"))[0].categories_["x"]) == 3


@pytest.mark.parametrize("tick", ["Newsletter", 1])
def test_a_box_that_most_people_ticked_is_a_flag(tick):
    assert values(turns(None, tick, tick, tick))[:4].tolist() == [0, 1, 1, 1]


def test_na_among_codes_is_a_value_unless_cells_are_also_empty():
    assert fitted(turns("EU", "NA", "APAC"))[0].categories_["x"] == ["APAC", "EU", "NA"]
    assert fitted(turns("EU", "NA", "APAC", ""))[0].categories_["x"] == ["APAC", "EU"]


def test_spellings_of_one_value():
    assert values(turns("red", "Red.", "\uff52\uff45\uff44", "tan"))[:4].tolist() == [0, 0, 0, 1]
    assert set(canonical_spellings(["Yes", "Y", "TRUE", "no"]).values()) == {"yes", "no"}
    assert set(canonical_spellings(["Yes", "Y", "Maybe"]).values()) == {"yes", "maybe"}
    assert len(set(canonical_spellings(["t", "y", "f"]).values())) == 3


def test_a_time_with_an_offset_from_gmt_is_a_date():
    found = values([f"2025/06/01 {1 + n % 11}:00:07 PM GMT+2" for n in range(90)])
    assert pd.Timestamp(round(found[0] * 86_400), unit="s") == pd.Timestamp("2025-06-01 13:00:07")


def test_prose_counts_as_one_column_unless_it_is_named():
    words = np.random.default_rng(0).choice(["oven", "crust", "chain", "gear", "soil"], (90, 6))
    frame = fitted(list(map(" ".join, words)))[1].assign(a=SIZES, b=SIZES**2)
    for text, variance in [(None, 1), (["x"], 3)]:
        features = TableEncoder(text=text).fit_transform(frame)
        assert features[:, :-3].var(axis=0).sum() == pytest.approx(variance)


def test_names_are_no_prose():
    names = [f"Aa{chr(97 + n % 26)}, Mr. Bb{chr(97 + n // 26)} Cc" for n in range(90)]
    assert "identifier" in fitted(names)[0].ignored_["x"]


@pytest.mark.parametrize(("name", "kind"), [("seen", "date"), ("salary", "number")])
def test_recent_serial_numbers_are_dates_unless_they_are_money(name, kind):
    days = 45_292 + np.random.default_rng(0).integers(300, size=90)
    assert fitted(days, name)[0]._encoding.codecs[0].kind == kind
