"""The table of `profile.csv`: a row for each cluster."""

import pandas as pd

from .._tables.names import unused
from .outline import Outline


def profile_of(outline: Outline) -> pd.DataFrame:
    """Its number, name, rows and stability; each column's typical value; and its traits."""
    nodes = outline.clusters
    front = {
        "cluster": list(nodes),
        "name": list(outline.names.values()),
        "rows": list(map(outline.size, nodes.values())),
        "stability": [node.stability and round(node.stability, 2) for node in nodes.values()],
    }
    typical = pd.DataFrame([outline.sample.typical(outline.holds(node)) for node in nodes.values()])
    back = {"traits": ["; ".join(map(str, own)) for own in outline.cluster_traits.values()]}
    table = pd.concat([pd.DataFrame(front), typical, pd.DataFrame(back)], axis=1)
    return table.set_axis(unused(table.columns), axis=1)
