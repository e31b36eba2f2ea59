import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.pipeline import make_pipeline

import protogrove
from protogrove._describe.topics import Keywords

pytestmark = pytest.mark.usefixtures("hurried")


def keywords(own, others):
    inside = np.arange(len(own) + len(others)) < len(own)
    vectors = np.where(inside, 1, -1).astype(np.float32)[:, None]
    return Keywords(pa.array(own + others, pa.large_string()), vectors).of(inside, ~inside, 6)


def test_keywords_by_hand():
    own = ["the exchange rate is bad", "what exchange rate?", "the Exchange Rate, 12", "fees 12"]
    others = ["the card is lost", "what card", "the fees", "the pin"]
    assert keywords(own * 3, others * 3)[0] == ("exchange rate", 0.75, 0)
    assert {"the", "12", "rate", "fees"}.isdisjoint(k.phrase for k in keywords(own * 3, others * 3))


def test_forms_of_a_word_are_said_once():
    found = keywords(["a transfer"] * 6 + ["a transfers"] * 4 + ["a pin"] * 3, ["a card"] * 9)
    assert [keyword.phrase for keyword in found] == ["transfer", "pin"]


def test_a_phrase_without_spaces():
    own = ["我的信用卡丢了", "信用卡怎么办", "请寄信用卡", "换信用卡吧"]
    assert [k.phrase for k in keywords(own, ["我的包裹丢了", "怎么办", "请寄包裹"])] == ["信用卡"]


def test_texts_with_no_word_have_no_keyword():
    assert keywords(["?", "!"], ["", "12"]) == []


def check_topics(found, table, subjects):
    assert len(found["clusters"]) == 3
    for cluster in found["clusters"]:
        (team,) = set(table.team[table.message.isin(cluster["typical_texts"])])
        assert len(cluster["typical_texts"]) == 3 and len(cluster["keywords"]) >= 3
        assert set(" ".join(cluster["keywords"]).split()) <= set(subjects[team])
        assert [trait["value"] for trait in cluster["traits"]] == cluster["keywords"]
        assert cluster["name"] == ", ".join(cluster["keywords"][:3])


def test_topics_in_every_output(shell, tickets, subjects):
    tickets[["message"]].to_csv("tickets.csv", index=False)
    command = "cluster", "tickets.csv", "--clusters", 3, "--force"
    check_topics(found := shell.json(*command), tickets, subjects)
    summary, profile = shell.text(*command), shell.cells("tickets-cluster/profile.csv")
    assert "message[" not in summary + profile.to_csv()
    for cluster, (_, row) in zip(found["clusters"], profile.iterrows()):
        assert row.keywords == ", ".join(cluster["keywords"])
        assert row.typical_text_1 == cluster["typical_texts"][0]
        assert row.typical_text_1[:30] in summary and cluster["keywords"][0] in summary
    assert not shell.json("predict", "tickets-cluster/model.npz", "tickets.csv")["drift"][
        "detected"
    ]


@pytest.mark.parametrize("form", ["one column", "numbered columns"])
def test_topics_for_a_table_with_its_own_vectors(shell, tickets, subjects, form):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(3, 40))[np.arange(180) % 3] + rng.normal(0, 0.1, (180, 40))
    own = {"v": list(vectors)} if form == "one column" else pd.DataFrame(vectors).add_prefix("v_")
    tickets[["message"]].assign(**own).to_parquet("tickets.parquet")
    check_topics(shell.json("cluster", "tickets.parquet", "--clusters", 3), tickets, subjects)


def test_text_beside_other_columns(shell, tickets):
    hours = np.arange(180) % 3 * 10 + np.random.default_rng(0).normal(size=180)
    tickets.assign(hours=hours).to_csv("tickets.csv", index=False)
    assert "--text message gives it more weight" in shell.text(
        "cluster", "tickets.csv", "--out", "plain"
    )
    summary = shell.text("cluster", "tickets.csv", "--text", "message", "--clusters", 3)
    assert "message counts as much as the other columns" in summary and "high hours" in summary


def test_awkward_texts_stay_text(shell, tickets):
    odd = ["", "N/A", "???", "=1+1 invoice", "[red]parcel[/] \x1b[2J 😀", "password, " * 20_000]
    tickets.loc[: len(odd) - 1, "message"] = odd
    tickets.loc[6:, "message"] = "=" + tickets.message + " </script>"
    tickets[["message"]].assign(id=range(180)).to_csv("tickets.csv", index=False)
    summary = shell.text("cluster", "tickets.csv", "--text", "message", "--clusters", 3)
    assert "with no known word" in summary and "\x1b" not in summary
    labels = shell.cells("tickets-cluster/labels.csv")
    assert list(labels.message[:6]) == [*odd[:3], "'=1+1 invoice", *odd[4:]]
    assert list(labels.cluster[:3] == "") == [True, True, False]
    assert not shell.cells("tickets-cluster/profile.csv").typical_text_1.str.startswith("=").any()


def test_from_texts_to_labels(shell, tickets):
    tickets[["message"]].to_csv("tickets.csv", index=False)
    assert "--text message" in shell.text("suggest", "tickets.csv", "--text", "message", "-n", 12)
    sheet = shell.cells("tickets-suggest/to-label.csv")
    truth = sheet.message.map(dict(tickets.values))
    sheet.assign(label=truth.where(sheet.suggested != "")).to_csv("typed.csv", index=False)
    shell.text("label", "typed.csv", "--target", "label", "--text", "message")
    page = Path("typed-label/report.html").read_text(encoding="utf-8")
    nearest = json.JSONDecoder().raw_decode(page.partition('"nearest":')[2])[0]
    labelled = set(sheet.message[sheet.suggested != ""])
    assert nearest and {text for _, text in nearest.values()} <= labelled
    assert list(protogrove.load("typed-label/model.npz").predict(tickets)) == list(tickets.team)


def test_a_topic_with_no_label_is_named_by_keywords(shell, tickets, subjects):
    labels = tickets.team.where((tickets.index < 30) & (tickets.team != "login"))
    tickets.assign(team=labels).to_csv("tickets.csv", index=False)
    summary = shell.text("label", "tickets.csv", "--target", "team", "--text", "message")
    said = summary.partition("has no label")[2][:200]
    assert any(word in said for word in subjects["login"]) and "message[" not in summary


def test_explain_names_columns_and_the_nearest_labelled_text(tickets):
    table = tickets.assign(luck=np.random.default_rng(0).normal(size=180)).set_axis(range(5, 185))
    y = table.team.where(table.index < 20)
    encoder = protogrove.TableEncoder(ignore="team", text="message", text_weight=9)
    model = make_pipeline(encoder, protogrove.PrototypeClassifier(random_state=0)).fit(table, y)
    found, X = protogrove.explain(model, table, y), encoder.transform(table)
    assert list(found.predicted) == list(model.predict(table)) and found.index.equals(table.index)
    assert (found.column_1 == "message").mean() > 0.9 and found.column_3.isna().all()
    distances = np.linalg.norm(X[:, None] - X[:15], axis=2) + 1e9 * np.eye(180, 15)
    nearest = table.iloc[distances.argmin(axis=1)]
    assert list(found.nearest_row) == list(nearest.index)
    assert list(found.nearest_text) == list(nearest.message)
    assert list(found.nearest_label) == list(nearest.team)
    assert "nearest_row" not in protogrove.explain(model, table)
    for count in (0, 1):
        few = protogrove.explain(model, table, y.where(table.index < 5 + count))
        assert few.nearest_text.notna().sum() == 179 * count
    with pytest.raises(TypeError, match="Pipeline"):
        protogrove.explain(model[-1], X)
