import io
import json
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest

from protogrove import load
from protogrove._model_file import archive
from tests.model_file.examples import KEPT, KINDS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def contents(kind):
    return archive.read(KEPT / f"{kind}.npz")


def refusal(path):
    with pytest.raises(ValueError, match=r"^Cannot load '.*model\.npz': ") as caught:
        load(path)
    return str(caught.value)


def with_member(path, name, data, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(KEPT / "SCENT.npz") as source, zipfile.ZipFile(path, "w") as copy:
        for other in set(source.namelist()) - {name}:
            copy.writestr(other, source.read(other))
        copy.writestr(name, data, compression)


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize("data", [b"", b"a,b\n1,2\n", pickle.dumps({"a": 1})])
def test_other_files_are_named_as_such(data, path):
    path.write_bytes(data)
    assert "not a protogrove model" in refusal(path)


def test_so_are_other_archives(path):
    np.savez(path, X=np.zeros(3))
    assert "not a protogrove model" in refusal(path)
    np.savez(path, **{f"part{i}": 0 for i in range(2_000)})
    assert "too many parts" in refusal(path)


def test_a_file_cut_anywhere(path):
    whole = (KEPT / "SCENT.npz").read_bytes()
    for length in [*range(4, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert "cut short" in refusal(path)


def test_a_flipped_bit_is_refused_or_changes_nothing(path):
    whole, original, refused = (
        (KEPT / "NeuralGas.npz").read_bytes(),
        load(KEPT / "NeuralGas.npz"),
        0,
    )
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << place % 8
        path.write_bytes(flipped)
        try:
            np.testing.assert_equal(vars(load(path)), vars(original))
        except ValueError as error:
            assert str(error).startswith("Cannot load")
            refused += 1
    assert refused > 0.8 * len(whole)  # The rest is zip's bookkeeping, such as dates.


def test_an_edit_that_leaves_a_valid_archive(path):
    with_member(path, "0.prototypes.npy", as_npy(contents("SCENT").arrays["0.prototypes"] + 1))
    assert "checksum does not match" in refusal(path)


def test_a_newer_version(path):
    archive.write(path, archive.Contents({"version": 4, "anything": "else"}, {}))
    assert "newer format version 4" in refusal(path)


def test_pickled_objects_are_never_read(path):
    with_member(path, "0.prototypes.npy", as_npy(np.array([{}], object)))
    assert "not a plain array" in refusal(path)


@pytest.mark.parametrize("how", ["file", "header", "claim", "compressed"])
def test_an_oversized_file_takes_no_memory(how, path):
    if how == "file":
        with path.open("wb") as file:
            file.write(b"PK\x03\x04")
            file.truncate(archive.MOST_BYTES + 1)
    elif how == "claim":
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
        with_member(path, "0.prototypes.npy", buffer.getvalue())
    else:
        name = "header.npy" if how == "header" else "0.prototypes.npy"
        with_member(path, name, as_npy(np.zeros(3_000_000)), zipfile.ZIP_DEFLATED)
    load(KEPT / "SCENT.npz")  # Imports are not what is measured.
    tracemalloc.start()
    message, peak = refusal(path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert {"claim": "size that it claims", "compressed": "compressed"}.get(how, "large") in message
    assert peak < 1e6


# From here on the checksum is right, so each fault must be found for what it is.


@pytest.mark.parametrize("kind", KINDS)
def test_every_array_is_checked(kind, path):
    header, arrays, _ = contents(kind)
    for name, array in arrays.items():
        faults = [array[None], array[:0], array.astype(complex)]
        if array.size:
            faults.append(np.full_like(array, np.nan if array.dtype.kind == "f" else -2))
        # No other field has the length of the epochs, or of the metric's rank.
        if array.size and name not in ("0.positive_decisions", "0.metric"):
            faults.append(np.concatenate([array, array], axis=-1))
        others = {other: arrays[other] for other in arrays if other != name}
        for altered in [others, *({**others, name: fault} for fault in faults)]:
            archive.write(path, archive.Contents(header, altered))
            assert "damaged" in refusal(path), name


@pytest.mark.parametrize("kind", KINDS)
def test_every_entry_of_the_header_is_checked(kind, path):
    header, arrays, _ = contents(kind)
    step = header["steps"][-1]
    for holder in (step["values"], step["parameters"], step):
        for key, value in holder.items():
            if key == "name" and kind != "Pipeline":
                continue
            holder[key] = [{"a": [1]}]
            archive.write(path, archive.Contents(header, arrays))
            assert "damaged" in refusal(path), key
            holder[key] = value


@pytest.mark.parametrize(
    ("kind", "name", "place", "value", "message"),
    [
        ("SCENT", "0.tree_parent", 0, 10**6, "out of range"),
        ("SCENT", "0.tree_parent", 0, 0, "after its parent"),
        ("SCENT", "0.tree_parent", 0, -1, "after its parent"),
        ("SCENT", "0.tree_parent", -1, 0, "after its parent"),
        ("SCENT", "0.tree_parent", 0, 1, "leaves are not its prototypes"),
        ("TreeClustering", "0.leaf_clusters", 0, 99, "out of range"),
        ("TreeClustering", "0.leaf_clusters", slice(3), [0, 1, 0], "not a cut of the tree"),
        ("PrototypeClassifier", "0.prototype_classes", 0, 2, "order of classes"),
        ("LVQ", "0.prototype_classes", 0, 3, "out of range"),
        ("SelfOrganizingMap", "0.positions", (5, 0), 1e6, "no grid"),
        ("TableEncoder", "0.spread", 0, 0, "out of range"),
    ],
)
def test_indices_are_checked_before_a_kernel_sees_them(kind, name, place, value, message, path):
    altered = contents(kind)
    altered.arrays[name][place] = value
    archive.write(path, altered)
    assert message in refusal(path)


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("SCENT", '"SCENT"', '"load"', "does not know the estimator 'load'"),
        ("SCENT", '"noise"', '"__class__"', "does not know the parameter"),
        ("SCENT", '"n_jobs": null', '"n_jobs": 0', "n_jobs must be"),
        ("SCENT", '"steps"', '"stops"', "one or two steps"),
        ("LVQ", '"elm"', '"ash"', "a label twice"),
        ("Pipeline", '"vector": 2', '"vector": 2000000000', "do not make up its features"),
    ],
)
def test_a_header_that_does_not_fit(kind, old, new, message, path):
    header, arrays, _ = contents(kind)
    archive.write(path, archive.Contents(json.loads(json.dumps(header).replace(old, new)), arrays))
    assert message in refusal(path)
