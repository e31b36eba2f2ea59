import re

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline

import protogrove
from protogrove import LVQ, SCENT, NeuralGas, SelfOrganizingMap, TreeClustering
from protogrove._describe.colors import COLORS
from protogrove._model_file.steps import ESTIMATORS
from tests.report.pages import profiled, texts
from tests.report.tables import few_labels, fit_and_report, report, trees

pytestmark = pytest.mark.usefixtures("hurried")

CHOSEN = "[role=treeitem][aria-selected=true]"


@pytest.fixture(scope="module")
def clusters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clusters")
    return fit_and_report(TreeClustering(random_state=0), trees(), folder).path


def colors_in_the_plot(page):
    """The places in the palette of the colors that the canvas shows at full strength."""
    script = """() => {
        const canvas = document.querySelector("canvas"), seen = new Set();
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        for (let at = 0; at < data.length; at += 4)
            if (data[at + 3] > 170) seen.add(data.slice(at, at + 3).join());
        return [...seen].map((color) => color.split(",").map(Number));
    }"""
    palette = np.array([list(bytes.fromhex(color[1:])) for color in COLORS])
    gaps = abs(np.array(page.evaluate(script))[:, None] - palette).max(axis=2)
    return np.flatnonzero(gaps.min(axis=0) < 3).tolist()


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_card_chooses_its_cluster_in_every_view(visit, clusters):
    page = visit(clusters)
    assert texts(page, ".card .name") == ["Cluster 0", "Cluster 1", "Cluster 2"]
    assert "High girth" in texts(page, ".card")[1]
    page.click(".card >> nth=1")
    assert profiled(page) == page.text_content(f"{CHOSEN} .title") == "Cluster 1"
    assert texts(page, "#profile figcaption b")[0] == "girth"
    assert texts(page, "#profile td:nth-child(3)") == ["elm"] * 5
    assert colors_in_the_plot(page) == [1]
    assert texts(page, "#spread tbody tr >> nth=0 >> td") == ["Cluster 0", "·", "·", "100%"]


def test_the_plot_has_tooltips_takes_clicks_and_shows_any_feature(visit, clusters):
    page = visit(clusters)
    page.locator("canvas").scroll_into_view_if_needed()
    tag = page.locator(".tag", has_text="2").bounding_box()
    page.mouse.click(tag["x"] + tag["width"] / 2, tag["y"] + tag["height"] / 2)
    assert profiled(page) == "Cluster 2"
    page.mouse.move(tag["x"] + tag["width"] / 2, tag["y"] + tag["height"] + 2)
    assert "kindash" in page.text_content("#tooltip")
    page.keyboard.press("Escape")
    assert page.is_hidden("#tooltip")
    page.get_by_label("Across").select_option("height")
    assert texts(page, ".axis-title")[0] == "height"
    assert "3,000" in texts(page, "#scatter .tick")


def test_the_tree_folds_by_mouse(visit, clusters):
    page = visit(clusters)
    assert page.locator("[role=treeitem]").count() == 5
    page.click(".branch:has-text('Cluster 0') .knob")
    assert {"Part 0.1", "Part 0.2"} < set(texts(page, ".branch .title"))
    page.click(".branch:has-text('Part 0.2')")
    assert profiled(page) == "Part 0.2"
    page.click(".knob >> nth=0")
    assert texts(page, ".branch .title") == [profiled(page)] == ["All rows"]


def test_the_keyboard_reaches_the_cards_the_cut_and_the_tree(visit, clusters):
    page = visit(clusters)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return profiled(page)

    assert press("Tab", "ArrowRight") == "All rows"
    assert page.text_content("#cut output") == "4 groups"
    buttons = page.locator("#cut :is(.worth, .downloads) button").count()
    assert press("ArrowLeft", *["Tab"] * buttons, "Tab", "Enter") == "Cluster 0"
    assert press("Tab", "Tab", "Tab", "ArrowRight", "ArrowDown") == "Part 0.1"
    assert press("ArrowLeft", "ArrowLeft") == "Cluster 0"
    assert page.get_attribute(CHOSEN, "aria-expanded") == "false"
    assert press("Home") == "All rows"
    assert page.evaluate("document.activeElement.ariaSelected") == "true"


def test_the_control_cuts_as_the_model_does(visit, tmp_path):
    found = fit_and_report(model := TreeClustering(random_state=0), trees(), tmp_path)
    page = visit(found.path)
    for k in (1, 2, 7):
        page.fill("#cut input", str(k - 1))
        sizes = sorted(map(int, texts(page, ".branch.group .count")), reverse=True)
        assert sizes == np.bincount(model.cut(k)).tolist()
        assert page.locator("#spread tbody tr").count() == k
    page.click("#cut .reset")
    assert texts(page, "#scatter .legend button") == ["Cluster 0", "Cluster 1", "Cluster 2"]


@pytest.mark.parametrize("kind", sorted(set(ESTIMATORS) - {"TableEncoder"}))
def test_every_estimator_has_its_parts(kind, visit, tmp_path):
    model, frame = getattr(protogrove, kind)(random_state=0), trees()
    y = few_labels(frame) if is_classifier(model) else None
    page = visit(fit_and_report(model, frame, tmp_path, y).path)
    page.click(".card >> nth=0")
    assert page.locator("#profile figure svg").count() == 3
    if is_classifier(model):
        assert texts(page, "#confusion tbody tr >> nth=2 >> td") == ["oak", "·", "·", "30"]
        assert page.locator("#importances .bar").count() == 3
        assert page.locator("#uncertain tbody tr").count() == 20
        assert page.locator("#prototypes tbody tr").count() == sum(model.prototype_labels_ == "oak")
    else:
        assert page.locator("#outliers tbody tr").count() >= 5


def test_a_unit_of_the_map_chooses_its_region(visit, tmp_path):
    model = SelfOrganizingMap((4, 5), topology="hexagonal", random_state=0)
    page = visit(fit_and_report(model, trees(), tmp_path).path)
    assert page.locator("[aria-label='The U-matrix'] polygon").count() == 20
    page.click(f"#umatrix polygon >> nth={model.labels_[-1]}")
    assert profiled(page) == "Region 2"


def test_a_hundred_clusters_in_a_narrow_window(visit, tmp_path):
    page = visit(fit_and_report(NeuralGas(100, n_epochs=5), trees(), tmp_path).path)
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator(".card").count() == 8
    page.click("text=Show all 100 clusters")
    page.click(".card >> nth=60")
    assert profiled(page) == texts(page, ".card .name")[60]
    assert fits_the_window(page)


@pytest.mark.parametrize(
    ("model", "X"),
    [
        (TreeClustering(), np.ones((1, 1))),
        (LVQ(), np.ones((1, 1))),
        (SelfOrganizingMap((2, 2)), np.ones((30, 3))),
        (SelfOrganizingMap((1, 1)), np.arange(30.0)[:, None]),
        (NeuralGas(2), np.array([[0, 0], [1e-9, 1e30]])),
        (TreeClustering(), np.random.default_rng(0).normal(size=(60, 2)) + 1e8),
    ],
    ids=["one cell", "one class", "equal rows", "one column", "two rows", "far from zero"],
)
def test_the_smallest_and_oddest_tables(model, X, visit, tmp_path):
    y = np.zeros(len(X), int) if is_classifier(model) else None
    page = visit(report(model.set_params(random_state=0).fit(X, y), X, tmp_path, y=y).path)
    page.click("[role=treeitem] >> nth=0")
    assert page.locator("#profile figure svg").count() == X.shape[1]
    assert not re.search("NaN|undefined|Infinity", page.text_content("main"))


@pytest.mark.parametrize("kind", [SCENT, LVQ])
def test_the_users_text_stays_text(kind, visit, tmp_path):
    marked = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<!-- $d3 &lt;"]
    frame = trees().set_axis(["__proto__", *marked, "<b>kind" + "W" * 300], axis=1)
    frame["text"] = np.repeat(marked, [150, 100, 50])
    frame.index = pd.Index([f"<i>{row}" for row in frame.index])
    y = frame["text"].rename(marked[1]) if kind is LVQ else None
    model = protogrove.TableEncoder(use="numeric"), kind(random_state=0)
    page = visit(
        report(
            make_pipeline(*model).fit(frame, y), frame, tmp_path, y=y, title=marked[0], show="text"
        ).path
    )
    page.click(".card >> nth=0")
    page.hover(".branch >> nth=1")
    assert page.title().startswith(marked[0])
    assert set(texts(page, "#profile figcaption b")) == set(marked)
    assert set(marked) < set(texts(page, "#spread th"))
    assert (page.locator("img, i").count(), page.locator("script").count()) == (0, 3)
    assert fits_the_window(page)
