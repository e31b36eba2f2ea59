"""What a reader does with the page, on a table with columns of every kind."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.pipeline import make_pipeline

from protogrove import LVQ, NeuralGas, PrototypeClassifier, TableEncoder, TreeClustering
from tests.report.pages import cut_into, downloaded, profiled, sizes_in_the_tree, texts
from tests.report.tables import report, visits

pytestmark = pytest.mark.usefixtures("hurried")

USED = list(visits().columns[:6])


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    model = make_pipeline(TableEncoder(USED, use="all"), TreeClustering(3, random_state=0))
    folder = tmp_path_factory.mktemp("mixed")
    return report(model.fit(visits()), visits(), folder, show=["shop", "note"]).path


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    X = load_digits().data[:500]
    return report(NeuralGas(14, random_state=0).fit(X), X, tmp_path_factory.mktemp("digits")).path


def styles(page, selector, name):
    script = "(all, name) => all.map((one) => getComputedStyle(one)[name])"
    return page.locator(selector).evaluate_all(script, name)


def ticks_across(page, feature):
    page.select_option("select >> nth=0", feature)
    return texts(page, "#scatter .axis >> nth=0 >> .tick")


def test_wide_data_opens_on_the_map_and_every_tag_chooses_its_cluster(visit, digits):
    page = visit(digits)
    assert "It has no axes" in page.text_content("#scatter .hint")
    tags = texts(page, ".tag")
    assert len(tags) == 14
    for tag in tags:
        page.click(f".tag:has(text:text-is('{tag}'))", force=True)
        assert profiled(page) == f"Cluster {tag}"
    page.select_option("select >> nth=0", "Component 1")
    assert [title[:11] for title in texts(page, ".axis-title")] == ["component 1", "component 2"]


def test_one_name_and_one_color_at_every_stop(visit, digits):
    page = visit(digits)
    for count in (2, 5, 8):
        cut_into(page, count)
        cards = dict(zip(texts(page, ".card .name"), styles(page, ".card .mark path", "fill")))
        keys = texts(page, ".legend .name"), styles(page, ".legend .mark path", "fill")
        tags = dict(zip(texts(page, ".tag"), styles(page, ".tag rect", "stroke")))
        knobs = page.locator(".branch.group .knob").evaluate_all(
            "(all) => all.map((one) => getComputedStyle(one, '::before').backgroundColor)"
        )
        assert len(cards) == count
        assert cards == dict(zip(*keys)) == dict(zip(sizes_in_the_tree(page), knobs))
        assert {name.split(" ", 1)[1]: color for name, color in cards.items()} == tags


def test_paper_gets_all_of_it_in_light_colors(visit, digits):
    page = visit(digits)
    page.emulate_media(color_scheme="dark")
    on_screen = styles(page, "#tree", "backgroundColor")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert on_screen != styles(page, "#tree", "backgroundColor") == ["rgb(255, 255, 255)"]
    assert page.locator(".card").count() == page.locator(".legend .name").count() == 14
    clipped = """(all) => all.filter((box) => getComputedStyle(box).display !== "inline"
        && (box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 8))
        .map((box) => box.outerHTML.slice(0, 80))"""
    assert page.locator("main, main :is(div, td, th, span)").evaluate_all(clipped) == []
    assert set(texts(page, "#outliers th:visible")) == set(texts(page, "#outliers th"))
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert (page.locator(".card").count(), page.locator("#outliers table:visible").count()) == (
        8,
        1,
    )


def test_whatever_is_folded_away_can_be_reached(visit, digits, mixed):
    page = visit(digits)
    page.click(".legend >> text=and 2 more")
    page.click(".legend button >> nth=13")
    assert profiled(page) == texts(page, ".legend .name")[13]
    page = visit(mixed)
    assert "6 others" in texts(page, "#spread th")
    page.click("text=Show all 14 values")
    assert set(visits()["shop"]) < set(texts(page, "#spread th"))


def test_names_that_begin_alike_can_be_told_apart(visit, mixed):
    page = visit(mixed)
    for selector in ("figcaption b", "#profile th", "select >> nth=0 >> option"):
        names = [name for name in texts(page, selector) if name.startswith("On a scale")]
        assert sorted(name[-5:] for name in names) == ["price", "staff"]
        assert max(map(len, names)) <= 40
    alike = [f"{'x' * 50} {a} {'y' * 50} {b}" for a in "ab" for b in "cd"]
    model = NeuralGas(2).fit(X := visits().iloc[:, [0, 1, 0, 1]].set_axis(alike, axis=1))
    (folder := mixed.parent / "alike").mkdir()
    assert len(set(texts(visit(report(model, X, folder).path), "figcaption b"))) == 4


def test_rows_with_gaps_are_shown_and_years_have_no_comma(visit, mixed):
    page = visit(mixed)
    assert ticks_across(page, "year")[:2] == ["missing", "2000"]
    assert "no value (10)" in page.text_content("#scatter .hint")
    assert "missing: 3%" in texts(page, "figure .note")
    assert not re.search(r"2,0\d\d", page.text_content("main"))


def test_years_are_known_without_an_encoder(tmp_path):
    X = visits()[["year"]].dropna()
    (trait,) = report(NeuralGas(3, random_state=0).fit(X), X, tmp_path).groups[0]["traits"]
    assert "," not in trait[2]


def test_every_view_speaks_of_the_users_columns(visit, mixed):
    page = visit(mixed)
    assert "=" not in "".join(texts(page, "option, .trait, .split, figcaption, .axis-title"))
    assert ticks_across(page, "plan") == ["Monthly", "Trial", "Yearly"]
    assert "Mar 2021" in ticks_across(page, "came")
    assert "12:00" in ticks_across(page, "came (hour)")
    assert "40 min" in ticks_across(page, "stayed")
    page.click(".card >> nth=2")
    assert texts(page, ".levels > span")[:3] == ["Trial", "", "100%"]
    row = texts(page, "#profile tbody tr >> nth=0 >> td")
    source = visits().loc[int(row[0])]
    assert {f"{source['came']:%Y-%m-%d %H:%M}", f"{source['stayed'].seconds // 60} min"} < set(row)


def test_traits_and_prototypes_of_categories_and_cycles(visit, tmp_path):
    X, y = visits()[["plan"]].assign(at=visits()["came"].dt.strftime("%H:%M")), visits()["plan"]
    model = make_pipeline(TableEncoder(use="all"), LVQ(random_state=0)).fit(X, y)
    page = visit(report(model, X, tmp_path).path)
    assert texts(page, ".card:has-text('Trial') .what") == [
        *("plan is Trial", "at mostly 23:00 to 00:00")
    ]
    prototype = texts(page, "#prototypes tbody tr:has-text('Trial') >> nth=0 >> td")
    assert (prototype[2], prototype[3][:3]) == ("Trial", "23:")


def test_a_parent_frame_hears_of_the_choice_and_sets_the_level_and_names(browser, mixed):
    (outer := mixed.with_name("outer.html")).write_text(
        "<script>onmessage = (event) => (heard = event.data)</script>"
        "<iframe src='report.html' width='1200' height='800'></iframe>"
    )
    with browser.new_page() as page:
        page.goto(outer.as_uri())
        page.wait_for_function("window.heard?.level === 3 && heard.chosen === null")
        cut_into(frame := page.frames[1], 2)
        frame.click(".card >> nth=1")
        page.wait_for_function("heard.chosen")
        heard = page.evaluate("heard")
        assert (heard["level"], heard["chosen"]["name"]) == (2, profiled(frame))
        assert heard["chosen"] == heard["groups"][1]
        leaves = sorted(leaf for group in heard["groups"] for leaf in group["leaves"])
        assert leaves == list(range(len(leaves)))
        names = [{"leaves": heard["chosen"]["leaves"][::-1], "name": "Regulars"}]
        show = "(fields) => frames[0].postMessage({type: 'protogrove:show', ...fields}, '*')"
        page.evaluate(show, {"names": names})
        frame.wait_for_selector(".card:has-text('Regulars')")
        assert "Regulars" in set(texts(frame, ".tag")) & set(texts(frame, ".branch .title"))
        page.evaluate(show, {"level": 5, "names": [names[0] | {"name": ""}]})
        page.wait_for_function("heard.level === 5")
        assert "Regulars" not in frame.text_content("main")


def test_texts_are_told_of_by_their_words(visit, tmp_path):
    topics = ["refund my money", "parcel arrived late", "reset the password"]
    X = pd.DataFrame({"body": [f"<p>{topics[n % 3]} for order {n % 7}</p>" for n in range(90)]})
    model = make_pipeline(TableEncoder(text=["body"]), NeuralGas(3, random_state=0)).fit(X)
    page = visit(report(model, X, tmp_path).path)
    page.click(".card:has(.keywords:has-text('password'))")
    assert texts(page, ".card:has-text('password') q")[0].startswith("reset the password for")
    assert "100% vs 0%" in texts(page, ".words .numeric")
    assert len(set(texts(page, "#profile td.prose"))) == 5
    assert "body[" not in page.text_content("main")


def test_a_chain_of_branches_does_not_hide_its_clusters(visit, tmp_path):
    X = np.repeat(3.0 ** np.arange(9), [400, *[10] * 8])[:, None]
    model = NeuralGas(9, random_state=0).fit(np.unique(X)[:, None])
    page = visit(report(model, X, tmp_path).path)
    assert page.locator(".branch.group").count() == 9
    assert page.locator(".branch").count() < 14


def test_the_slider_gives_one_grouping_throughout(visit, mixed):
    page = visit(mixed)
    finding = page.text_content("h1")
    cut_into(page, 6)
    assert page.text_content("h1") == "300 rows, divided into 6 groups"
    names = [f"Group {number}" for number in range(6)]
    assert texts(page, ".card .name") == texts(page, "#scatter .legend button") == names
    assert (
        sorted(sizes_in_the_tree(page))
        == sorted(set(downloaded(page, "by leaf")["group"]))
        == names
    )
    assert "Cluster" not in page.text_content("#explore")
    page.click("#cut .reset")
    assert (page.text_content("h1"), texts(page, ".card .name")[0]) == (finding, "Cluster 0")


def test_printing_from_a_dark_screen_keeps_all_columns_and_a_long_tree(visit, digits):
    page = visit(digits)
    page.emulate_media(color_scheme="dark")
    page.evaluate("new Promise(requestAnimationFrame)")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    # A dark browser turns light only after this event.
    page.evaluate(
        """() => { window.turned = new Promise((heard) =>
          matchMedia("(prefers-color-scheme: dark)").addEventListener("change", heard)); }"""
    )
    page.emulate_media(color_scheme="light")
    page.evaluate("window.turned.then(() => null)")
    assert page.locator("#outliers table:visible").count() > 1
    tree, plot = (page.locator(part).bounding_box() for part in ("#tree", "#scatter"))
    assert tree["y"] + tree["height"] <= plot["y"] and page.is_hidden(".branches > svg")


def test_japanese_names_and_tables_on_a_phone_are_whole_and_a_blank_cell_is_named(visit, tmp_path):
    rng, names = (
        np.random.default_rng(0),
        np.array(["配送についてのお問い合わせ", "返品と返金のご相談"]),
    )
    X = pd.DataFrame(rng.normal(size=(200, 5)).round(2)).add_prefix("measurement ")
    y = pd.Series(names[np.arange(200) % 2])
    X["loan"] = np.where(np.arange(200) % 2, np.nan, rng.normal(size=200))
    model = make_pipeline(TableEncoder(), PrototypeClassifier(random_state=0)).fit(X, y)
    page = visit(report(model, X.assign(loan=np.nan), tmp_path).path)
    assert not any(text == "loan" for text in texts(page, "#uncertain [data-name='Tipped by']"))
    assert "loan, which is blank" in texts(page, "#uncertain td")
    page = visit(report(model, X, tmp_path, y=y).path)
    page.set_viewport_size({"width": 375, "height": 667})
    fits = (
        "(all) => all.map((tag) => tag.lastChild.getBBox().width <= tag.firstChild.getBBox().width)"
    )
    assert page.locator(".tag").evaluate_all(fits) == [True, True]
    assert float(
        page.locator(".tag", has_text=names[0]).locator("rect").get_attribute("width")
    ) > 11.5 * len(names[0])
    hidden = "(all) => all.filter((box) => box.scrollWidth > box.clientWidth + 1).length"
    assert page.locator(".scroller").evaluate_all(hidden) == 0
