import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import protogrove
from protogrove import TableEncoder
from protogrove._columns.text import words
from protogrove._columns.text.tokens import is_prose, tokens_of


def split(*texts):
    tokens = tokens_of(pa.array(texts, pa.large_string()))
    return [[tokens.words[w] for w in own] for own in np.split(tokens.word, tokens.starts[1:-1])]


def agreement(X, truth):
    return adjusted_rand_score(truth, KMeans(3, n_init=3, random_state=0).fit_predict(X))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can\u2019t use C++, or C#!", "i can't use c++ or c#"),
        ('<p class="a">Fish &amp; chips<br/></p> https://a.example/b?c=1', "fish chips"),
        ("if x<5 and y>3", "if x 5 and y 3"),
        ("<div>", "div"),
        ("great😀👍🏽", "great 😀 👍"),
        ("我的ATM卡丢了。", "我的 atm 卡丢了"),
        ("मेरा कार्ड", "मेरा कार्ड"),
        ("\uff21\uff34\uff2d cafe\u0301", "atm café"),
        ("?!", ""),
    ],
)
def test_words_of_a_text(text, expected):
    assert split(text) == [expected.split()]


@given(st.lists(st.text("aB1 \n'<>&;#é中ก😀", max_size=20), min_size=1, max_size=4))
def test_a_text_has_the_same_words_among_others(texts):
    assert split(*texts) == [split(text)[0] for text in texts]


def test_subjects_come_apart(tickets):
    encoder = TableEncoder(ignore="team")
    assert agreement(encoder.fit_transform(tickets), tickets.team) == 1
    assert (encoder.columns_, encoder.ignored_) == (["message"], {"team": "ignored on request"})


@pytest.mark.parametrize(
    "subjects",
    [
        ["发票 退款 收费 付款 收据", "密码 账户 锁定 重置 登录", "包裹 快递 物流 仓库 延误"],
        ["ใบเสร็จ คืนเงิน ราคา ชำระ ภาษี", "รหัสผ่าน บัญชี ล็อก ผู้ใช้ อีเมล", "พัสดุ จัดส่ง ล่าช้า คลัง กล่อง"],
    ],
)
def test_scripts_without_spaces(subjects):
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    texts = ["".join(rng.choice(subjects[kind].split(), 4)) for kind in truth]
    assert agreement(TableEncoder(text="t").fit_transform(pd.DataFrame({"t": texts})), truth) == 1


def test_a_misspelled_word_is_near_its_subject(tickets):
    encoder = TableEncoder(ignore="team", text="message").fit(tickets)
    new = encoder.transform(pd.DataFrame({"message": ["pasword", "DELIVERIES", "refunded"]}))
    nearest = (new @ encoder.transform(tickets).T).argmax(axis=1)
    assert list(tickets.team[nearest]) == ["login", "shipping", "billing"]


def test_order_repeats_and_company_change_nothing(tickets, monkeypatch):
    X = TableEncoder(ignore="team", text="message", scale="none").fit_transform(tickets)
    other = pd.concat([tickets[::-1], tickets[:1].loc[[0] * 50]])
    encoder = TableEncoder(ignore="team", text="message").fit(other)
    monkeypatch.setattr(words, "_BATCH_CHARACTERS", 2_000)
    again = encoder.inverse_transform(encoder.transform(tickets))
    assert np.allclose(again @ again.T, X @ X.T, atol=0.02)
    assert np.array_equal(encoder.transform(tickets[7:8])[0], encoder.transform(tickets)[7])


@given(
    st.lists(st.none() | st.text("ab ?中😀", max_size=9) | st.integers(), min_size=1, max_size=8)
)
def test_any_cells_give_finite_features_or_a_clear_refusal(cells):
    table = pd.DataFrame({"t": pd.Series(cells, dtype=object)})
    try:
        X = TableEncoder(text="t").fit_transform(table)
    except ValueError as error:
        assert any(cause in str(error) for cause in ("has no words", "constant", "only one row"))
    else:
        assert len(X) == len(cells) and np.isfinite(X).all()


def test_one_text_in_all_rows_is_constant():
    table = pd.DataFrame({"t": ["The same", "the same!"] * 5, "x": np.arange(10) ** 0.5})
    assert TableEncoder(text="t").fit(table).ignored_ == {"t": "constant"}


def test_markup_and_great_length_leave_a_text_where_it_is(tickets):
    encoder, text = TableEncoder(ignore="team", text="message").fit(tickets), tickets.message[0]
    forms = [text, f"<div><b>{text.upper()}</b>&nbsp;</div>", f"{text} " * 30_000]
    X = encoder.transform(pd.DataFrame({"message": forms}))
    assert np.allclose(X, X[0], atol=0.03)


@pytest.mark.parametrize("scale", ["standard", "auto", "none"])
@pytest.mark.parametrize("weight", [1, 0.25])
def test_a_text_counts_as_its_weight_says(tickets, scale, weight):
    table = tickets.assign(**dict(zip("ab", np.random.default_rng(0).normal(0, 50, (2, 180)))))
    variance = (
        TableEncoder(ignore="team", text="message", text_weight=weight, scale=scale)
        .fit_transform(table)
        .var(0)
    )
    assert variance[:-2].sum() == pytest.approx(weight * variance[-2:].sum())


def test_a_saved_model_gives_the_same_features_and_holds_no_rare_word(tickets, tmp_path):
    tickets.loc[0, "message"] += " zyxwvut"
    model = make_pipeline(TableEncoder(text=["message"]), protogrove.NeuralGas(3)).fit(tickets)
    protogrove.save(model, tmp_path / "model.npz")
    loaded = protogrove.load(tmp_path / "model.npz")
    assert np.array_equal(loaded[0].transform(tickets), model[0].transform(tickets))
    assert b"zyxw" not in (tmp_path / "model.npz").read_bytes()


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"text": "mesage"}, "message"),
        ({"text": "message", "ignore": "message"}, "both text and left out"),
        ({"text": "message", "text_weight": 0}, "text_weight must be"),
        ({"embedder": "some/model", "ignore": "message"}, "needs a column"),
        ({"text": "message", "embedder": 3}, "embedder must be"),
        ({"use": "numeric"}, "use=.all."),
    ],
)
def test_wrong_wishes_are_named(tickets, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        TableEncoder(**parameters).fit(tickets)


def test_what_looks_like_prose(tickets):
    assert is_prose(tickets.message)
    assert is_prose(pd.Series([f"我的信用卡丢了怎么办{n}" for n in range(30)]))
    assert not is_prose(tickets.team)
    assert not is_prose(pd.Series([f"Ann Lee {n}" for n in range(30)]))
    assert not is_prose(pd.Series(["I do not agree at all", "I agree with all of it"] * 20))


def test_texts_that_come_again_get_the_same_vectors_and_no_pickle_holds_them():
    texts = pd.DataFrame({"text": [f"parcel {n % 7} came late to room {n}" for n in range(60)]})
    encoder = TableEncoder(text="text").fit(texts)
    stored = pickle.dumps(encoder)
    assert b"came late" not in stored
    again = texts[::-3]
    assert np.array_equal(encoder.transform(again), pickle.loads(stored).transform(again))
