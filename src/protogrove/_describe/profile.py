"""The table of `profile.csv`: a row for each cluster."""

import pandas as pd

from .._tables.names import unused
from .outline import Outline
from .traits import parted


def profile_of(outline: Outline) -> pd.DataFrame:
    """Its number, name, rows and stability; each column's typical value; its traits and topic."""
    nodes = outline.clusters
    front = {
        "cluster": list(nodes),
        "name": list(outline.names.values()),
        "rows": list(map(outline.size, nodes.values())),
        "stability": [node.stability and round(node.stability, 2) for node in nodes.values()],
    }
    typical = pd.DataFrame([outline.sample.typical(outline.holds(node)) for node in nodes.values()])
    traits = list(outline.cluster_traits.values())
    back = {"traits": ["; ".join(map(str, own)) for own in traits]}
    if outline.sample.topics:
        back["keywords"] = [", ".join(word.phrase for word in parted(own)[0]) for own in traits]
        texts = pd.DataFrame(list(map(outline.texts, nodes.values())))
        back |= {f"typical_text_{place + 1}": list(column) for place, column in texts.items()}
    table = pd.concat([pd.DataFrame(front), typical, pd.DataFrame(back)], axis=1)
    return table.set_axis(unused(table.columns), axis=1)
