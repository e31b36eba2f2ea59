import os
import shutil
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import protogrove
from protogrove import TableEncoder
from protogrove._columns.text import embedder, sentences

MINILM = "Xenova/all-MiniLM-L6-v2"


def vectors(model, texts):
    encoder = TableEncoder(text="t", embedder=model)
    return encoder.inverse_transform(encoder.fit_transform(pd.DataFrame({"t": texts})))


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.fixture
def embedded(monkeypatch):
    """The number of texts in each batch that a model ran on."""
    sizes, run = [], embedder.Embedder.run

    def counting(self, ids):
        sizes.append(len(ids))
        return run(self, ids)

    monkeypatch.setattr(embedder.Embedder, "run", counting)
    return sizes


@pytest.mark.parametrize(
    ("declared", "pool"),
    [
        ({}, lambda t: t.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda t: t[0]),
        ({"pooling_mode_max_tokens": True}, lambda t: t.max(0)),
        ({"pooling_mode": "lasttoken"}, lambda t: t[-1]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda t: np.arange(1, len(t) + 1) @ t),
        ({"pooling_mode": ["cls", "mean"]}, lambda t: np.r_[t[0], t.mean(0)]),
    ],
)
def test_the_declared_pooling(toy, declared, pool):
    toy.write("1_Pooling/config.json", declared)
    texts = ["my invoice", "the parcel was delayed", "reset my password please"]
    expected = [unit(pool(toy.tokens(text))) for text in texts]
    assert np.allclose(vectors(toy.folder, texts), expected, atol=1e-3)


def test_the_declared_prompt_and_length(toy):
    toy.write("sentence_bert_config.json", {"max_seq_length": 3})
    usage = {"prompts": {"ask": "please "}, "default_prompt_name": "ask"}
    toy.write("config_sentence_transformers.json", usage)
    found = vectors(toy.folder, ["<b>my invoice</b> was delayed", "parcel"])[0]
    assert np.allclose(found, unit(toy.tokens("please my invoice").mean(0)), atol=1e-3)


def test_each_text_is_embedded_once_over_all_runs(toy, tickets, embedded, cache):
    texts = [*tickets.message, *tickets.message, None, ""]
    first = vectors(toy.folder, texts)
    assert sum(embedded) == 1 + tickets.message.nunique()  # One run finds the vectors' length.
    embedded.clear()
    assert np.array_equal(vectors(toy.folder, texts), first) and sum(embedded) == 1
    assert b"invoice" not in (cache / "vectors-1.sqlite").read_bytes()


def test_another_model_gets_no_kept_vector(toy):
    first = vectors(toy.folder, ["invoice", "parcel"])
    toy.table *= -1
    toy.write_graph()
    assert np.allclose(vectors(toy.folder, ["invoice", "parcel"]), -first)


def test_the_cache_keeps_to_its_bound(cache, monkeypatch):
    monkeypatch.setattr(sentences, "MOST_BYTES", 100_000)
    store, block = sentences.VectorCache("00"), np.ones((50, 384), np.float16)
    texts = [str(number) for number in range(500)]
    for start in range(0, 500, 50):
        store.keep(texts[start : start + 50], block)
    known = store.fill(texts, np.empty((500, 384), np.float16))
    assert known[-50:].all() and not known[:300].any()
    assert (cache / "vectors-1.sqlite").stat().st_size < 200_000
    with closing(sqlite3.connect(cache / "vectors-1.sqlite")) as connection:
        assert connection.execute("SELECT count(*) FROM vectors").fetchone() == (known.sum(),)


def test_a_damaged_or_no_cache_costs_no_result(toy, cache, monkeypatch):
    (cache / "vectors-1.sqlite").write_text("not a database, by a long way")
    with pytest.warns(UserWarning, match="vectors-1.sqlite"):
        found = vectors(toy.folder, ["invoice", "parcel"])
    monkeypatch.setenv("PROTOGROVE_CACHE", "off")
    assert np.array_equal(vectors(toy.folder, ["invoice", "parcel"]), found)


def test_a_model_file_names_its_embedder_and_says_when_it_is_gone(toy, tickets, tmp_path):
    encoder = TableEncoder(text="message", embedder=toy.folder)
    model = make_pipeline(encoder, protogrove.NeuralGas(3)).fit(tickets)
    protogrove.save(model, tmp_path / "model.npz")
    expected, loaded = model.predict(tickets), protogrove.load(tmp_path / "model.npz")
    assert np.array_equal(loaded.predict(tickets), expected)
    toy.folder = toy.folder.rename(tmp_path / "moved")
    with pytest.raises(ValueError, match="which is not there"):
        loaded.predict(tickets)
    loaded[0].set_params(embedder=toy.folder)
    assert np.array_equal(loaded.predict(tickets), expected)
    toy.write("1_Pooling/config.json", {"pooling_mode": "cls"})
    with pytest.raises(ValueError, match="not those that the model was fitted with"):
        loaded.predict(tickets)


def test_commands_with_an_embedder(shell, toy, tickets):
    tickets.to_csv("tickets.csv", index=False)
    options = "--text", "message", "--embedder", toy.folder
    shell.text("cluster", "tickets.csv", *options, "--clusters", 3)
    shutil.move(toy.folder, "moved")
    assert "--embedder" in shell.error("predict", "tickets-cluster/model.npz", "tickets.csv")
    shell.text("predict", "tickets-cluster/model.npz", "tickets.csv", "--embedder", "moved")
    first, again = (shell.cells(f"tickets-{step}/labels.csv") for step in ("cluster", "predict"))
    assert first.equals(again.drop(columns="unfamiliar"))
    assert (first.groupby("team").cluster.nunique() == 1).all()


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda toy: (toy.folder / "model.onnx").unlink(), "has no onnx/model.onnx"),
        (lambda toy: (toy.folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda toy: (toy.folder / "model.onnx").write_text("a pointer"), "cannot be loaded"),
        (lambda toy: (toy.folder / "modules.json").write_text("[{"), "modules.json' is damaged"),
        (lambda toy: toy.write("modules.json", [{"type": "a.Dense"}]), "layers after its pooling"),
        (lambda toy: toy.write("1_Pooling/config.json", {"pooling_mode": "x"}), "unknown pooling"),
        (lambda toy: shutil.rmtree(toy.folder), "neither a folder nor"),
    ],
)
def test_a_folder_that_is_no_model(toy, harm, cause):
    harm(toy)
    with pytest.raises(ValueError, match=cause):
        vectors(toy.folder, ["invoice", "parcel"])


def test_without_the_extra(shell, toy, tickets, monkeypatch):
    tickets.to_csv("tickets.csv", index=False)
    for module in ("onnxruntime", "huggingface_hub", "tokenizers", "platformdirs"):
        monkeypatch.setitem(sys.modules, module, None)
    error = shell.error("cluster", "tickets.csv", "--text", "message", "--embedder", toy.folder)
    assert "protogrove[text]" in error
    assert TableEncoder(ignore="team").fit(tickets).columns_ == ["message"]


@pytest.fixture(scope="module")
def minilm():
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download(MINILM, "onnx/model.onnx")
    except OSError as error:
        pytest.skip(f"{MINILM} cannot be fetched: {error}")
    return MINILM


def test_a_real_model_knows_meaning_and_is_recorded_by_revision(minilm, tmp_path, monkeypatch):
    monkeypatch.setenv("PROTOGROVE_CACHE", "off")
    texts = ["I lost my card", "What is the weather like?", "My Visa has gone missing", "x " * 900]
    table, encoder = pd.DataFrame({"t": texts}), TableEncoder(text="t", embedder=minilm)
    X = encoder.fit_transform(table)
    assert X.shape == (4, 384) and (X[1:] @ X[0]).argmax() == 1
    protogrove.save(encoder, tmp_path / "model.npz")
    assert (tmp_path / "model.npz").stat().st_size < 500_000
    loaded = protogrove.load(tmp_path / "model.npz")
    assert np.array_equal(loaded.transform(table[2:3]), X[2:3])
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    with pytest.raises(ValueError, match=f"{minilm} at revision [0-9a-f]{{40}}, which is not on"):
        loaded.transform(table)


def test_a_real_model_gives_the_published_vectors(minilm, shared_data):
    texts = pd.read_csv(shared_data / "text" / "banking77.csv.gz").text[:40]
    expected = np.load(shared_data / "text" / "banking77.npy")[:40]
    assert np.allclose(vectors(minilm, texts), expected, atol=2e-3)


def test_lower_case_a_prompt_that_is_not_pooled_and_fewer_elements(toy):
    toy.write("sentence_bert_config.json", {"do_lower_case": True})
    toy.write("1_Pooling/config.json", {"pooling_mode_mean_tokens": True, "include_prompt": False})
    usage = {"prompts": {"ask": "please "}, "default_prompt_name": "ask", "truncate_dim": 4}
    toy.write("config_sentence_transformers.json", usage)
    texts = ["My INVOICE", "the parcel"]
    expected = [unit(toy.tokens(text.lower()).mean(0)[:4]) for text in texts]
    assert np.allclose(vectors(toy.folder, texts), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "adjusted"),
    [
        ("sentence-transformers/all-MiniLM-L6-v2", {"most_tokens": 256}),
        ("intfloat/e5-small-v2", {"prompt": "query: "}),
    ],
)
def test_a_copy_follows_its_authors(toy, name, adjusted):
    toy.write("config.json", {"_name_or_path": name})
    assert embedder.adjustments(toy.folder, "x", embedder.config_of(toy.folder, "x")) == adjusted


def test_a_saved_model_keeps_its_own_length(toy, tmp_path):
    table = pd.DataFrame({"t": ["invoice " * 256 + "parcel " * 200, "password"]})
    encoder = TableEncoder(text="t", embedder=toy.folder).fit(table)
    protogrove.save(encoder, tmp_path / "m.npz")
    before = encoder.transform(table)
    toy.write("config.json", {"_name_or_path": "all-MiniLM-L6-v2"})
    assert np.allclose(vectors(toy.folder, table.t)[0], unit(toy.tokens("invoice")[0]), atol=1e-3)
    assert np.array_equal(protogrove.load(tmp_path / "m.npz").transform(table), before)


def test_texts_that_the_model_cannot_read_are_refused(toy):
    with pytest.raises(ValueError, match="does not know 75% of the tokens in column 't'"):
        vectors(toy.folder, ["meine Rechnung", "Paket invoice"])


def test_int32_inputs_and_external_weights_behind_links(toy, tmp_path):
    toy.write_graph(
        "INT32", save_as_external_data=True, location="model.onnx_data", size_threshold=0
    )
    (folder := tmp_path / "snapshot").mkdir()
    for at, file in enumerate(list(toy.folder.iterdir())):
        (folder / file.name).symlink_to(file.rename(tmp_path / f"blob{at}"))
    found = vectors(folder, ["invoice", "parcel"])
    assert np.allclose(found[0], unit(toy.tokens("invoice")[0]), atol=1e-3)


def test_telemetry_is_off_before_the_runtime_is_imported(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setattr(embedder, "import_module", lambda _: os.environ["ORT_DISABLE_TELEMETRY"])
    assert embedder.optional("onnxruntime") == "1"
