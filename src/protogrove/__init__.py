"""Find the groups in a table, pick the few rows worth labelling, and label the rest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import metrics
    from ._classify.prototype.classifier import PrototypeClassifier
    from ._classify.published.class_gas import ClassNeuralGas
    from ._classify.published.fuzzy import FuzzyNeuralGas
    from ._classify.published.hesitant import HesitantNeuralGas
    from ._classify.published.lvq import LVQ
    from ._classify.published.wta import WTANeuralGas
    from ._cluster.neural_gas import NeuralGas
    from ._cluster.scent import CENT, SCENT
    from ._cluster.som import SelfOrganizingMap
    from ._cluster.tree_clustering import TreeClustering
    from ._columns.encoder import TableEncoder
    from ._model_file.models import load, save
    from ._report.from_python import write_report
    from ._tree.tree import Tree
    from ._workflows.cluster import cluster
    from ._workflows.explain import explain
    from ._workflows.label import label
    from ._workflows.predict import predict
    from ._workflows.suggest import suggest
    from ._workflows.suggest_rows import suggest_rows

__version__ = "0.1.0"

__all__ = [
    "CENT",
    "LVQ",
    "SCENT",
    "ClassNeuralGas",
    "FuzzyNeuralGas",
    "HesitantNeuralGas",
    "NeuralGas",
    "PrototypeClassifier",
    "SelfOrganizingMap",
    "TableEncoder",
    "Tree",
    "TreeClustering",
    "WTANeuralGas",
    "cluster",
    "explain",
    "label",
    "load",
    "metrics",
    "predict",
    "save",
    "suggest",
    "suggest_rows",
    "write_report",
]

# Names load on first use, so that `protogrove --help` waits for neither numba nor scikit-learn.
_HOMES = {
    "CENT": "._cluster.scent",
    "ClassNeuralGas": "._classify.published.class_gas",
    "FuzzyNeuralGas": "._classify.published.fuzzy",
    "HesitantNeuralGas": "._classify.published.hesitant",
    "LVQ": "._classify.published.lvq",
    "NeuralGas": "._cluster.neural_gas",
    "PrototypeClassifier": "._classify.prototype.classifier",
    "SCENT": "._cluster.scent",
    "SelfOrganizingMap": "._cluster.som",
    "TableEncoder": "._columns.encoder",
    "Tree": "._tree.tree",
    "TreeClustering": "._cluster.tree_clustering",
    "WTANeuralGas": "._classify.published.wta",
    "cluster": "._workflows.cluster",
    "label": "._workflows.label",
    "predict": "._workflows.predict",
    "suggest": "._workflows.suggest",
    "explain": "._workflows.explain",
    "load": "._model_file.models",
    "save": "._model_file.models",
    "suggest_rows": "._workflows.suggest_rows",
    "write_report": "._report.from_python",
}


def __getattr__(name: str) -> Any:
    if name in ("metrics", "plots", "distributed"):
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
