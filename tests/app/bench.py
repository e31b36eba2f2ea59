"""A session's parts in this process, with no workers and no server."""

from protogrove._workflows.session.desk import Desk, Reply, answered
from protogrove._workflows.session.glance import glance
from protogrove._workflows.session.pool import Recipe, read_pool
from protogrove._workflows.session.store import Store
from protogrove._workflows.settings import Settings, Source


class Bench:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "trees.csv"
        self.store, self._identity = Store(folder / "labels.sqlite"), None

    def write(self, table, **options):
        table.to_csv(self.file, index=False, **options)

    def open(self, roles=(), **settings):
        source, settings = Source.of(self.file), Settings(**settings)
        seen = glance(source, settings, None)
        self._identity = self._identity or seen.own
        keys = set(answered(self.store.steps(seen.label)))
        pool = read_pool(Recipe(source, settings, seen, self._identity), dict(roles), keys)
        self.desk = Desk(self.store, pool)
        return self.desk

    def key(self, code):
        return self.desk.pool.keys[self.desk.pool.cells["code"].tolist().index(code)]

    def label(self, code, label, audit=False, **more):
        return self.desk.answer([Reply(self.key(code), label, audit, **more)])

    def labels(self):
        pool, labels = self.desk.pool, self.desk.book.labels
        return {
            code: labels[key] for code, key in zip(pool.cells["code"], pool.keys) if key in labels
        }
