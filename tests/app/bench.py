"""A session's parts in this process, with no workers and no server."""

from protogrove._app.labeller import Labeller, Reply, answered
from protogrove._app.pool import TableSpec, read_pool, read_preview
from protogrove._app.store import Store
from protogrove._workflows.options import Options


class Bench:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "trees.csv"
        self.store, self._identity = Store(folder / "labels.sqlite"), None

    def write(self, table, **options):
        table.to_csv(self.file, index=False, **options)

    def open(self, roles=(), **settings):
        source, settings = self.file, Options(**settings)
        seen = read_preview(source, settings, None)
        self._identity = self._identity or seen.own
        keys = set(answered(self.store.steps(seen.label)))
        pool = read_pool(TableSpec(source, settings, seen, self._identity), dict(roles), keys)
        self.labeller = Labeller(self.store, pool)
        return self.labeller

    def key(self, code):
        return self.labeller.pool.keys[self.labeller.pool.cells["code"].tolist().index(code)]

    def label(self, code, label, audit=False, **more):
        return self.labeller.answer([Reply(self.key(code), label, audit, **more)])

    def labels(self):
        pool, labels = self.labeller.pool, self.labeller.state.labels
        return {
            code: labels[key] for code, key in zip(pool.cells["code"], pool.keys) if key in labels
        }
