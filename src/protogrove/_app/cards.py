"""Rows as the labelling screen shows them. Keys are text, since scripts would round them."""

from typing import Any

from .._workflows.session.desk import Desk
from .._workflows.session.offers import Offer

_MOST_COLUMNS = 200


def cards(desk: Desk, offers: list[Offer]) -> dict[str, Any]:
    pool, neighbors = desk.pool, desk.neighbors([offer.place for offer in offers])
    names = list(pool.cells.columns)
    if names[_MOST_COLUMNS:]:  # Ids and remarks, which no model uses, tell a person most.
        shown = set(
            sorted(names, key=lambda name: pool.kinds.get(name) == "number")[:_MOST_COLUMNS]
        )
        names = [name for name in names if name in shown]
    places = list({*(offer.place for offer in offers), *(at for near in neighbors for at in near)})
    cells = dict(zip(places, pool.cells[names].iloc[places].to_numpy().tolist()))

    def row(place: int) -> dict[str, Any]:
        key, number = pool.keys[place], pool.numbers[place]
        label = desk.book.labels.get(key)
        return {"key": str(key), "number": number, "cells": cells[place], "label": label}

    def card(offer: Offer, near: list[int]) -> dict[str, Any]:
        """The labels of an audit row's neighbors would be a guess too."""
        return row(offer.place) | {
            "audit": offer.audit,
            "guess": None if offer.audit else desk.guess(offer.place),
            "neighbors": [] if offer.audit else list(map(row, near)),
        }

    return {
        "columns": names,
        "hidden": pool.cells.shape[1] - len(names),
        "rows": list(map(card, offers, neighbors)),
    }
