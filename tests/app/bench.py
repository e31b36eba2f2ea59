"""A session's parts in this process, with no workers and no server."""

from protogrove._app import tasks
from protogrove._app.labeller import Labeller, Reply
from protogrove._app.pool import read_pool, read_preview
from protogrove._app.sheet import TableSpec
from protogrove._app.store import Store
from protogrove._workflows.options import Options


class Bench:
    def __init__(self, folder):
        self.folder, self.file = folder, folder / "trees.csv"
        self.store = Store(folder / "labels.sqlite")

    def write(self, table, **options):
        table.to_csv(self.file, index=False, **options)

    def open(self, roles=(), target=None, **options):
        preview = read_preview(self.file, options := Options(**options), target)
        stored = self.store.known_rows(preview.label), self.store.steps(preview.label)
        pool = read_pool(TableSpec(self.file, options, preview), dict(roles), *stored)
        self.labeller = Labeller(self.store, pool)
        self.store.set_known_rows(preview.label, pool.known)
        return self.labeller

    def sheet(self):
        return self.labeller.pool.sheet(self.labeller.state)

    def figures(self):
        return tasks.evaluate(self.sheet(), self.labeller.pool.cells.index)

    def code(self, index):
        return self.labeller.pool.cells["code"].iloc[index]

    def audit(self, count):
        """Label so many audit rows by their codes, and return those."""
        codes = [self.code(at) for at, _ in self.labeller.next_rows("tab", count, "audit")]
        self.labeller.answer([Reply(self.key(code), code[:3], True) for code in codes])
        return codes

    def undo(self, step):
        self.store.set_undone(step, True)
        self.labeller.reload()

    def key(self, code):
        return self.labeller.pool.keys[self.labeller.pool.cells["code"].tolist().index(code)]

    def label(self, code, label, audit=False, **more):
        self.labeller.answer([Reply(self.key(code), label, audit, **more)])
        return self.store.last_step

    def labels(self):
        pool, labels = self.labeller.pool, self.labeller.state.labels
        return {
            code: labels[key] for code, key in zip(pool.cells["code"], pool.keys) if key in labels
        }
