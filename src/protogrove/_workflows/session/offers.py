"""Which rows each tab gets next. Nothing here waits for the model."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..._tables.own import CHOSEN
from .book import Book
from .pool import Pool

AUDIT_EVERY = 3
_LEASE = 600  # seconds for which the rows of a tab are kept from the others


class Offer(NamedTuple):
    place: int  # in the pool
    audit: bool


class Offers:
    def __init__(self, pool: Pool, places: dict[int, int]) -> None:
        self._pool, self._places = pool, places
        self._leases: dict[str, tuple[float, list[int]]] = {}
        self._by_lot = np.flatnonzero(pool.fair).tolist()

    def mixed(self, tab: str, count: int, book: Book, queue: list[int]) -> list[Offer]:
        """First those that the file offers. Then suggested rows, and now and then an audit row."""
        taken = self._taken(tab)
        in_file = self._free(self._in_file(book), book, taken)
        suggested = self._free(chain(queue, self._at_random()), book, taken)
        audit = self._free(self._by_lot, book, taken)
        offers = [Offer(at, book.is_audit(self._pool.keys[at])) for at in islice(in_file, count)]
        done = sum(len(step.answers) for step in book.steps.values())
        for turn in range(done + len(offers) + 1, done + count + 1):
            if turn % AUDIT_EVERY == 0 and (place := next(audit, None)) is not None:
                offers.append(Offer(place, True))
            elif (place := next(suggested, None)) is not None:
                offers.append(Offer(place, False))
        return self._lease(tab, offers)

    def audit(self, tab: str, count: int, book: Book) -> list[Offer]:
        in_file = (at for at in self._in_file(book) if book.is_audit(self._pool.keys[at]))
        by_lot = (at for at in self._by_lot if book.marks.get(self._pool.keys[at]) != CHOSEN)
        places = self._free(chain(in_file, by_lot), book, self._taken(tab))
        return self._lease(tab, [Offer(place, True) for place in islice(places, count)])

    def among(
        self, tab: str, count: int, book: Book, queue: list[int], wanted: np.ndarray
    ) -> list[Offer]:
        places = (place for place in chain(queue, self._at_random()) if wanted[place])
        free = islice(self._free(places, book, self._taken(tab)), count)
        return self._lease(tab, [Offer(at, book.is_audit(self._pool.keys[at])) for at in free])

    def _in_file(self, book: Book) -> Iterator[int]:
        places = self._places
        return (places[key] for key in book.given.marks if key in places)

    def _at_random(self) -> range:
        """From the other end than the audit rows."""
        return range(len(self._pool.keys) - 1, -1, -1)

    def _free(self, places: Iterable[int], book: Book, taken: set[int]) -> Iterator[int]:
        """Each place that it gives is then taken."""
        for place in places:
            if place not in taken and book.is_open(self._pool.keys[place]):
                taken.add(place)
                yield place

    def _taken(self, tab: str) -> set[int]:
        now = time.monotonic()
        self._leases = {other: lease for other, lease in self._leases.items() if lease[0] > now}
        return {at for other, (_, places) in self._leases.items() if other != tab for at in places}

    def _lease(self, tab: str, offers: list[Offer]) -> list[Offer]:
        self._leases[tab] = time.monotonic() + _LEASE, [offer.place for offer in offers]
        return offers

    def end_leases(self) -> None:
        self._leases.clear()
