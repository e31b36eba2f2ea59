"""Measures of clusterings, trees and maps."""

from ._gamma import gamma_score
from ._prototypes import quantization_error, topographic_error
from ._purity import dendrogram_purity

__all__ = ["dendrogram_purity", "gamma_score", "quantization_error", "topographic_error"]
