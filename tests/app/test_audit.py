"""The audit stays one random sample of the rows that it speaks for."""

import pandas as pd
import pytest

from protogrove._app.listing import Listing, Query
from protogrove._app.sheet import LabelledTable
from tests.app.conftest import orchard

pytestmark = pytest.mark.usefixtures("hurried")


def marks(bench):
    table = pd.concat(LabelledTable(bench.sheet()).chunks())
    return table.groupby(table["code"].str[:3] == "new")["suggested"].value_counts()


def test_added_rows_are_outside_the_audit_until_it_has_its_share_of_them(bench):
    bench.write(old := orchard(300))
    bench.open()
    bench.audit(60)
    new = orchard(200, seed=1)
    bench.write(pd.concat([old, new.assign(code="new" + new["code"])]).sort_values("mass"))
    bench.open()
    assert marks(bench)[True].to_dict() == {"added": 200}
    assert bench.figures().diagnostics.n_outside == 200
    assert all(code.startswith("new") for code in bench.audit(20))
    assert 70 < marks(bench)[True]["added"] < 110  # half of the 180 others
    bench.audit(70)
    bench.open()
    assert marks(bench).to_dict() == {
        (False, ""): 210,
        (False, "audit"): 90,
        (True, ""): 140,
        (True, "audit"): 60,
    }


def test_rows_that_come_before_any_audit_row_are_inside(bench, trees):
    bench.open()
    bench.label("ash-0", "ash")
    bench.write(pd.concat([trees, trees.assign(code="new" + trees["code"])]))
    bench.open()
    bench.audit(1)
    assert "added" not in marks(bench).index.get_level_values(1)


def test_a_selection_takes_its_audit_rows_out_of_the_audit_and_keeps_their_labels(bench):
    labeller = bench.open()
    codes = bench.audit(30)
    listing, oaks = Listing(labeller, None, bench.figures()), sum("oak" in code for code in codes)
    assert not any(listing.row(at)["guess"] for at in listing.found(Query(status="audit")))
    query = Query(label="oak", status="unlabelled")
    assert listing.label(query, None, "holm", True, False) == (30 - oaks, oaks)
    assert {code for code in codes if labeller.state.is_audit(bench.key(code))} == {
        code for code in codes if "oak" not in code
    }
    assert [bench.labels()[code] for code in codes] == [code[:3] for code in codes]
    elm = bench.key(next(code for code in codes if "elm" in code))
    Listing(labeller, None, None).label(Query(), [elm], "ash", False, False)
    assert (labeller.state.labels[elm], labeller.state.is_audit(elm)) == ("ash", True)
