"""Learn how to encode a table."""

from typing import Any

import numpy as np

from .._rows.sampling import subset
from .baseline import Baseline
from .choosing import Choices, choose
from .encoding import Encoding
from .frames import as_frame, has_names
from .gaps import centers_for
from .layout import Layout
from .scaling import Plan, bends_for, fit_scale, known
from .tails import fences_for

_MEASURES = ("number", "date", "duration")
_CELLS, _FEWEST_ROWS = 2**22, 1_000


def fit_encoding(X: Any, choices: Choices) -> Encoding:
    """For a table whose numbers have decimal points."""
    frame = as_frame(X)
    codecs, ignored = choose(frame, choices)
    layout = Layout(codecs)
    if choices.text or choices.use == "all":  # Features take many times the room of the cells.
        size = max(_CELLS // len(layout.owners), _FEWEST_ROWS)
        frame = frame.iloc[subset(len(frame), size, np.random.default_rng(0))]
    reading = layout.read([frame[codec.name] for codec in codecs], choices.spelling)
    values = reading.values[reading.usable] if reading.usable.any() else reading.values
    fences = np.array(
        [
            fences_for(known(column) if aspect.kind in _MEASURES else column[:0])
            for aspect, column in zip(layout.aspects, values.T)
        ]
    )
    features = layout.transform(values)
    gaps = np.isnan(features)
    medians = np.array([np.median(own) if len(own := known(x)) else 0.0 for x in features.T])
    plan = Plan.of(layout.feature_spans, choices.scale)
    # A wild cell keeps its value, but has no say in the scale.
    wild = ((values < fences[:, 0]) | (values > fences[:, 1]))[:, layout.owners]
    features[wild] = np.nan
    bends = bends_for(features, plan) if choices.scale == "auto" else None
    if choices.use == "all":
        # A column that is mostly unknown counts for less.
        plan = plan._replace(weight=plan.weight * np.clip(2 - 2 * gaps.mean(axis=0), 0.01, 1))
        gaps &= gaps.all(axis=0)
    np.copyto(features, medians, where=gaps)
    scale = fit_scale(features.copy(), plan, choices.scale, bends)
    return Encoding(
        n_columns=frame.shape[1],
        column_names=np.array(frame.columns, dtype=object) if has_names(X) else None,
        ignored=ignored,
        codecs=codecs,
        medians=medians,
        scale=scale,
        centers=centers_for(scale.apply(features)) if choices.use == "all" else None,
        fences=fences,
        baseline=Baseline.of(values, layout.aspects),
        embedder=choices.as_text.embedder,
    )
