"""Tables with no column of numbers, in text files and workbooks."""

import csv
import io

import numpy as np
import openpyxl
import pytest

RNG = np.random.default_rng(0)
TEAMS = RNG.choice(["sales", "post", "accounts"], 40).tolist()
PLANS = RNG.choice(["basic", "family"], 40).tolist()
ORDERS = [f"order {100 + row} came {row % 9} days late" for row in range(40)]
LETTERS = [
    f'# Case {row}\n\nDear all, it broke; "again", in 2019, 5, 7\nor\tso|' + "and on " * row
    for row in range(39)
] + ["Total: nothing has come, ever"]
TABLES = {
    "numbers in sentences": {"text": ORDERS, "team": TEAMS},
    "letters": {"text": LETTERS, "team": TEAMS},
    "letters last": {"team": TEAMS, "What would you like to tell us?": LETTERS},
    "few labels": {"text": ORDERS, "team": [*TEAMS[:9], *[""] * 31]},
    "hashtags": {"text": [f"#late {text}" for text in ORDERS], "team": [*TEAMS[:9], *[""] * 31]},
    "categories": {"plan": PLANS, "team": TEAMS, "paper": ["True", "False"] * 20},
    "ends on average": {"grade": ["good", "poor", "good"] * 13 + ["average"], "team": TEAMS},
    "tags": {"team": TEAMS, "tags": [f"{a};{b}|x" for a, b in zip(PLANS, TEAMS)]},
    "a stray number": {"text": [*ORDERS[:30], "5", *ORDERS[31:]], "team": TEAMS},
    "some digits": {"children": ["3+", "3+", "0", "1", "2"] * 8, "plan": PLANS},
}
AROUND = {
    "bare": ([], []),
    "title": ([["Tickets of 2024"], []], []),
    "settings": ([["Exported", "today"], ["By", "the help desk"], []], []),
    "note": ([], [[], ["Source: the help desk"]]),
}


def rows_of(table):
    return [list(table), *map(list, zip(*table.values()))]


def as_csv(rows, sep=","):
    text = io.StringIO()
    csv.writer(text, delimiter=sep).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("around", AROUND)
@pytest.mark.parametrize("name", TABLES)
def test_every_cell_is_found(read, tmp_path, name, around):
    above, below = AROUND[around]
    rows = [*above, *rows_of(TABLES[name]), *below]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    for source in [*(as_csv(rows, sep) for sep in ",;\t"), tmp_path / "t.xlsx"]:
        assert read(source).cells.to_dict("list") == TABLES[name]


@pytest.mark.parametrize("texts", [ORDERS, LETTERS], ids=["orders", "letters"])
def test_one_column_of_texts(read, texts):
    assert read(as_csv(rows_of({"text": texts}))).cells.to_dict("list") == {"text": texts}


def test_one_text_a_line_with_commas_that_no_one_quoted(read):
    texts = [text + ", again" * (row % 3) for row, text in enumerate(ORDERS)]
    assert read("\n".join(["text", *texts])).cells.to_dict("list") == {"text": texts}


@pytest.mark.parametrize("name", ["numbers in sentences", "categories"])
def test_a_first_row_like_the_others_is_no_header(read, name):
    found = read(as_csv(rows_of(TABLES[name])[1:]))
    assert (found.table.names[1], len(found.cells)) == ("column_2", 40)


def test_a_blank_line_first_of_class_rows_makes_no_header(read):
    rows = rows_of(TABLES["numbers in sentences"])
    for at in 1, 2, 3:
        assert len(read(as_csv([*rows[:at], [], *rows[at:]])).cells) == 40


def test_a_last_text_with_no_score_is_no_note(read):
    assert len(read(as_csv(rows_of({"text": ORDERS, "stars": [1, 5, 3] * 13 + [""]}))).cells) == 40


def test_words_and_numbers_between_spaces_are_still_a_table(read):
    rows = "".join(f"{a} {b} {row % 7} x\n" for row, (a, b) in enumerate(zip(PLANS, TEAMS)))
    assert read(rows).cells.shape == read("Plans\na b c d\n" + rows).cells.shape == (40, 4)


def test_categories_between_spaces(read):
    assert read(as_csv(rows_of(TABLES["categories"]), " ")).cells.shape == (40, 3)
