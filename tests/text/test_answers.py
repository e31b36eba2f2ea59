import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from protogrove import TableEncoder, TreeClustering
from protogrove._describe.topics import Keywords


def clusters(table):
    return TreeClustering(random_state=0).fit_predict(TableEncoder().fit_transform(table))


def test_rows_with_no_abstract_join_their_topics(tickets):
    abstract = tickets.message + " " + np.roll(tickets.message, 3)
    table = pd.DataFrame({"title": np.roll(tickets.message, 6), "abstract": abstract})
    table.loc[::4, "abstract"] = None
    assert adjusted_rand_score(tickets.team, clusters(table)) > 0.95


@pytest.mark.parametrize("answers", [["No comment", "no comment.", "Nothing"], ["Keine Angabe"]])
def test_stock_answers_stand_apart(tickets, answers):
    tickets.loc[::3, "message"] += " no keine"
    tickets.loc[::5, "team"] = "none"
    tickets.loc[::5, "message"] = np.resize(answers, 36)
    assert adjusted_rand_score(tickets.team, clusters(tickets[["message"]])) > 0.95


def test_a_short_answer_with_a_subject_stays_with_it(tickets):
    tickets.loc[:60:3, "message"] = "invoice refund"
    features = TableEncoder().fit_transform(tickets[["message"]])
    assert (features[63:] @ features[0]).argmax() % 3 == 0


def test_long_numbers_and_addresses_are_never_terms(tickets):
    tickets.loc[:5, "message"] += (
        " card 4111 1111 1111 1111 or 5500005555555559, zoe.quill@mailbox.example, 12 Yewtree Road"
    )
    terms = TableEncoder().fit(tickets[["message"]])._encoding.texts[0].terms
    assert " card" in terms
    assert not [t for t in terms if any(s in t for s in ("1", "5", "zoe", "quil", "mail", "yew"))]


def test_keywords_name_a_subject():
    texts = ["but my invoice, I've paid their bill", "a parcel is late"] * 10
    first = np.arange(20) % 2 == 0
    keywords = Keywords(pa.array(texts, pa.large_string()), np.where(first, 1.0, -1)[:, None])
    found = {keyword.phrase for keyword in keywords.of(first, ~first, 6)}
    assert found == {"invoice", "paid", "bill"}
