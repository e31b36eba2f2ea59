import json

import numpy as np
import pandas as pd
import pytest

from tests.cli.conftest import shell  # noqa: F401

SUBJECTS = {
    "billing": "invoice refund charge payment receipt price",
    "login": "password account locked reset username access",
    "shipping": "parcel delivery courier tracking warehouse delayed",
}
FILLER = "the my is was please with a and for it"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """The folder of kept vectors, which is never the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("PROTOGROVE_CACHE", str(folder))
    return folder


@pytest.fixture
def subjects():
    return {team: words.split() for team, words in SUBJECTS.items()}


@pytest.fixture
def tickets(subjects):
    """Three subjects that take turns, in words of their own among words that all share."""
    rng, teams = np.random.default_rng(0), list(subjects) * 60
    words = (
        [*rng.choice(subjects[team], 4, False), *rng.choice(FILLER.split(), 4)] for team in teams
    )
    return pd.DataFrame({"message": [" ".join(rng.permutation(w)) for w in words], "team": teams})


class ToyModel:
    """A folder like a sentence model's, whose token vectors are looked up in a table."""

    def __init__(self, folder):
        self.folder = folder
        self.words = ["[UNK]", *" ".join([*SUBJECTS.values(), FILLER]).split()]
        rng = np.random.default_rng(0)
        self.table = rng.normal(0, 0.2, (len(self.words), 8)).astype(np.float32)
        self.table[1:19, :3] += np.eye(3, dtype=np.float32).repeat(6, axis=0)
        vocabulary = {word: place for place, word in enumerate(self.words)}
        tokenizer = {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Whitespace"},
            "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
        }
        self.write("tokenizer.json", tokenizer)
        self.write_graph()

    def write(self, name, settings):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(settings))

    def write_graph(self, ids="INT64", **saving):
        from onnx import TensorProto, helper, numpy_helper, save

        graph = helper.make_graph(
            [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
            "toy",
            [helper.make_tensor_value_info("input_ids", getattr(TensorProto, ids), ["n", "t"])],
            [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["n", "t", 8])],
            [numpy_helper.from_array(self.table, "table")],
        )
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
        save(model, self.folder / "model.onnx", **saving)

    def tokens(self, text):
        return self.table[[self.words.index(word) for word in text.split()]]


@pytest.fixture
def toy(tmp_path_factory):
    for module in ("onnx", "onnxruntime", "tokenizers"):
        pytest.importorskip(module)
    return ToyModel(tmp_path_factory.mktemp("toy"))
