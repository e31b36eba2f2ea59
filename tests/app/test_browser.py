"""The app in Chromium. All tests share one server, and each drops a table of its own on it."""

import re
import resource

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect

import protogrove
from tests.app.conftest import orchard
from tests.app.pages import classes_on, click, download, drop, drop_files, go, press, row_on, saved
from tests.app.serving import PATIENCE, wait_for
from tests.cli.conftest import Shell
from tests.report.tables import Report

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'

expect.set_options(timeout=PATIENCE * 1000)


def exported(page, title, name="labels.xlsx"):
    return pd.read_excel(download(page, title, name), engine="openpyxl").set_index("code")


def some_labels(table, count):
    return table.assign(label=table["code"].str[:3][:count])


def test_what_is_no_table_leaves_the_open_one_and_earlier_ones_come_back(tabs, tmp_path):
    drop(page := tabs(), "first.csv", orchard())
    drop_files(page, {"paper.pdf": "%PDF-1.7 ..."})
    page.get_by_text("paper.pdf was not opened. The file is a PDF.").wait_for()
    drop_files(page, {"a.csv": "a,b\n1,2\n", "b.csv": "a,b\n1,2\n"})
    page.get_by_text("Those are 2 files").wait_for()
    click(page, "Dismiss")
    page.reload()
    page.get_by_role("heading", name="first.csv").wait_for()
    assert not page.locator(".notice:visible").count()

    (tmp_path / "words.csv").write_text(text := "name\nx\nx\nx\n")
    said = Shell().run("cluster", tmp_path / "words.csv", "--out", tmp_path / "out").stderr
    drop_files(page, {"words.csv": text})
    assert page.locator(".notice.bad p:visible").inner_text()[:40] in said
    page.get_by_role("link", name="Open another").click()
    click(page, "first.csv")
    page.get_by_text("90 rows from").wait_for()


def test_each_table_of_one_name_has_its_own_labels_and_options(tabs):
    drop(
        page := tabs(),
        "same.csv",
        table := some_labels(orchard(), 6).rename(columns={"label": "species"}),
    )
    page.get_by_label("Column of labels").fill("speces")
    page.keyboard.press("Enter")
    click(page, "Use “species”")
    saved(page, 6)
    drop(page, "same.csv", orchard(60, seed=1).assign(species="x"))
    expect(page.get_by_label("Column of labels")).to_have_value("")
    drop(page, "same.csv", table[2:].sort_values("mass"))
    saved(page, 4)
    click(page, "Undo")  # the choice of "species"
    expect(page.get_by_label("Column of labels")).to_have_value("speces")
    click(page, "Reset all my changes")
    expect(page.get_by_label("Column of labels")).to_have_value("")


def test_the_groups_on_screen_are_those_of_every_exported_file(tabs, server, tmp_path):
    drop(page := tabs(), "groves.csv", orchard())
    go(page, "Explore")
    names, report = page.locator(".groups input[list]"), page.frame_locator("iframe")
    expect(names).to_have_count(3)
    assert re.search("height|mass|bark", page.locator(".groups .about").first.inner_text())
    page.get_by_role("navigation").get_by_role("link").last.focus()
    page.keyboard.press("Tab")  # The work comes first.
    page.keyboard.type(MARKUP + "\nOops")
    page.keyboard.press("Escape")
    page.keyboard.type("Half typed")
    page.reload()
    expect(names.nth(1)).to_have_value("Half typed")
    report.get_by_text("Half typed").first.wait_for()

    report.get_by_label("Number of groups").fill("4")
    expect(names).to_have_count(5)
    wait_for(lambda: len(server.table()["groups"]["level"]) == 5)
    click(page, "Undo")
    expect(names).to_have_count(3)
    click(page, "Redo")
    expect(names).to_have_count(5)
    for at in (0, 4):
        page.get_by_label(f"Tick Group {at} to merge it").check()
    click(page, "Merge the ticked groups")
    expect(names).to_have_count(4)
    names.first.fill("Merged")
    names.first.press("Enter")
    report.get_by_text("Merged").first.wait_for()
    on_screen = {
        name.input_value() or name.get_attribute("placeholder"): int(size.split()[0])
        for name, size in zip(names.all(), page.locator(".groups .soft").all_inner_texts())
    }
    table = exported(page, "The groups")
    assert table["name"].value_counts().to_dict() == on_screen
    for name in ("profile.csv", "report.html", "model.npz"):
        (tmp_path / name).write_bytes(server.request(f"exports/groups/{name}"))
    profile = pd.read_csv(tmp_path / "profile.csv")
    assert dict(zip(profile["name"], profile["rows"])) == on_screen
    written = Report.at(tmp_path / "report.html")
    assert dict(zip(written.data["names"], (one["size"] for one in written.groups))) == on_screen
    assert "chosen by hand" in written.text
    again = protogrove.predict(protogrove.load(tmp_path / "model.npz"), orchard()).table
    assert again["name"].tolist() == table["name"].tolist()

    go(page, "Table")
    page.get_by_label("Read bark as").select_option("Leave out")
    page.get_by_text("Left out: ignored on request").wait_for()
    go(page, "Explore")
    expect(names).to_have_count(4)
    assert "Merged" in [name.input_value() for name in names.all()]


def test_segments_are_asked_for_and_turned_into_classes(tabs):
    far = pd.DataFrame({"code": ["far-90"], "height": 80, "mass": 3000, "bark": 30})
    drop(page := tabs(), "segments.csv", pd.concat([orchard(), far]))
    go(page, "Explore")
    names, count = page.locator(".groups input[list]"), page.locator(".segmenting input").first
    for text, cause in [("8-4", "a range such as 4-8"), ("500", '"Number of groups" asks for 500')]:
        count.fill(text)
        click(page, "Find them")
        page.get_by_text(cause).wait_for()
    count.fill("5-6")
    page.get_by_label("Smallest size").fill("10%")
    page.get_by_label("Set noise apart").check()
    click(page, "Find them")
    names.nth(4).wait_for()
    sizes = [int(text.split()[0]) for text in page.locator(".groups .soft").all_inner_texts()]
    assert len(sizes) in (5, 6) and sum(sizes) < 91 and min(sizes) >= 7
    names.first.fill("Largest")
    page.get_by_role("button", name="See the rows of").first.click()
    expect(page.locator(".selection strong")).to_have_text(f"{sizes[0]} rows")
    go(page, "Explore")
    click(page, "Turn groups into classes")
    expect(page.locator("aside .classes button")).to_have_count(len(sizes))
    go(page, "Explore")
    page.get_by_role("button", name="Label rows of").first.click()
    expect(page.get_by_label("Which rows to label").locator(":checked")).to_have_text(
        "Rows of Largest"
    )
    expect(page.locator(".row .guess")).to_have_text("Largestits group")
    press(page, "Enter")
    assert classes_on(page)[0].startswith("1 Largest") and classes_on(page)[0].endswith("1")


def test_typing_and_clicking_give_the_class_that_was_meant(tabs):
    classes = ["card_lost", "card_arrival", "type 10", *(f"other {n}" for n in range(74))]
    table = orchard(240).assign(label=pd.Series(classes * 2))
    drop(page := tabs(), "typed.csv", table)
    go(page, "Label")
    expect(page.locator("aside .classes button")).to_have_count(77)
    rows = [press(page, "/", *"card l", "Enter"), press(page, *"arr", "Enter")]
    page.keyboard.type("type 1\n")  # It is not "type 10", and one Enter adds no class.
    expect(page.locator(".classes .next")).to_contain_text("Add “type 1”")
    rows.append(press(page, "Enter"))
    page.keyboard.type("sport")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("business")  # at once
    page.keyboard.press("Shift+Enter")
    saved(page, 159)
    page.locator("aside .classes button").first.dblclick(delay=80)
    saved(page, 160)
    skipped = press(page, "s")
    recent = page.locator(".recent button > :last-child").all_inner_texts()
    assert recent == ["Skipped", "card_arrival", "business", "sport", "type 1", "card_arrival"]
    page.get_by_label("Which rows to label").select_option("Skipped rows")
    wait_for(lambda: row_on(page) == skipped)
    page.keyboard.press("2")
    page.get_by_text("No such row is left").wait_for()
    click(page, "Label other rows")
    page.set_viewport_size({"width": 375, "height": 667})
    assert page.locator(".row td.own").first.bounding_box()["y"] < 300
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_classes_are_renamed_merged_and_deleted_with_two_tabs_open(tabs):
    drop(page := tabs(), "classes.csv", some_labels(orchard(), 3))
    go(page, "Label")

    def rename(old, new, key="Enter"):
        page.get_by_label(f"Name of {old}").fill(new)
        page.keyboard.press(key)

    click(page, "Edit classes")
    rename("ash", "typo", "Escape")
    page.get_by_label("A new class").fill("yew")
    click(page, "Add")
    click(page, "Delete yew")
    expect(page.locator("dialog li")).to_have_count(3)
    rename("ash", "elm")
    click(page, "Keep both")
    rename("ash", "elm")
    click(page, "Merge them")
    expect(page.locator("dialog li")).to_have_count(2)
    wait_for(lambda: classes_on(page) == ["2 elm 2", "3 oak 1"])
    rename("oak", "holm")
    page.get_by_label("Name of holm").wait_for()
    click(page, "Done")

    go(other := tabs(), "Label")
    press(other, "3")
    page.keyboard.press("Control+z")
    page.get_by_text("Undid changing 'oak' to 'holm'").wait_for()
    wait_for(lambda: classes_on(page) == ["2 elm 2", "3 oak 2"])
    click(page, "Edit classes")
    page.get_by_label("Class to merge elm into").select_option("oak")
    click(page, "Merge elm")
    expect(page.locator("dialog li")).to_have_count(1)


def test_rows_are_found_and_labelled_and_old_figures_say_so(tabs):
    table = some_labels(orchard(), 45)
    table.loc[0, "label"] = "oak"
    drop(page := tabs(), "rows.csv", table)
    go(page, "Rows")
    found, codes = page.locator(".selection strong"), page.locator(".all tbody td:nth-child(5)")
    click(page, "Next")
    expect(codes.first).to_have_text("elm-25")
    for code in (table["mass"].idxmin(), table["mass"].idxmax()):
        click(page.locator(".all"), re.compile("^mass"))
        expect(codes.first).to_have_text(table["code"][code])
    page.get_by_label("Show", exact=True).select_option("Look wrong")
    expect(codes).to_have_text(["ash-0"])
    click(page, "Label of row 1: oak")
    page.keyboard.press("1")
    page.get_by_text("No such row").wait_for()
    page.get_by_label("Show", exact=True).select_option("Not labelled")
    page.get_by_label("Class", exact=True).select_option("elm")
    page.get_by_label("Confidence of the guess").select_option("From 70%")
    expect(found).to_have_text("15 rows")
    click(page, "Clear the filters")
    page.get_by_label("Search").fill("OAK")
    expect(page.locator(".chip strong")).to_have_text(["30"])
    page.locator(".chip").click()
    click(page, "Select all 30")
    click(page, "Label the selection")
    page.keyboard.type("holm\n\n")
    saved(page, 60)
    click(page, "Undo")
    saved(page, 45)

    go(page, "Export")
    page.get_by_label("Mark what can be accepted").select_option("at 80% accuracy")
    assert exported(page, "The labelled table")["label"]["ash-0"] == "ash"
    page.get_by_text("45 labels and 45 predictions. No prediction accepted at 80%").wait_for()
    go(page, "Rows")
    page.get_by_label("Search").fill("oak-89")
    page.get_by_label("Select row 90", exact=True).check()
    click(page, "Label the selection")
    page.locator("dialog .classes button", has_text="oak").click()
    saved(page, 46)
    page.evaluate("location.hash = 'progress'")
    page.get_by_text("Out of date: the figures below").wait_for()
    page.get_by_text("Out of date: the figures below").wait_for(state="hidden")
    go(page, "Export")
    page.get_by_text("Out of date: the files").wait_for()
    assert not page.locator("a.file").count()


def test_the_other_controls_do_what_they_say(tabs, home):
    table = some_labels(orchard(), 45).join(
        pd.DataFrame(1, range(90), range(100)).add_prefix("same ")
    )
    table.loc[[0, 1], "label"] = "oak", "elmm"
    text = "a title\n" + table.to_csv(index=False, sep=";")
    (page := tabs()).evaluate("location.hash = 'open'")
    with page.expect_file_chooser() as chooser:
        click(page, "Choose a file")
    chooser.value.set_files({"name": "others.csv", "mimeType": "text/csv", "buffer": text.encode()})
    saved(page, 45)
    click(page, "Show more columns")
    page.get_by_label("Read same 99 as").wait_for()
    page.get_by_label("Separator").select_option("Tab")
    click(page, "Try again")
    page.get_by_label("Separator").select_option("Semicolon")
    saved(page, 45)

    go(page, "Progress")
    click(page, "Merge them")
    click(page, "List them all")
    expect(page.locator(".selection strong")).to_have_text("1 row")
    click(page, "Clear the filters")
    page.get_by_label("Select this page").check()
    page.get_by_text("90 rows, 25 selected").wait_for()
    click(page, "Select none")
    click(page, "Next")
    click(page, "Previous")
    click(page, "2")
    expect(page.locator(".row .heading")).to_have_text("Row 2elm")
    go(page, "Progress")
    click(page, "Look at row 1")
    expect(page.locator(".row .heading")).to_have_text("Row 1oak")
    click(page, "Skip")
    click(page, "A screenful")
    click(page, "Take all guesses")
    page.get_by_text(re.compile("^5[01] labels saved")).wait_for()
    page.locator(".recent button").first.click()
    page.get_by_text("Pick a class to change its label").wait_for()
    go(page, "Progress")
    click(page, "Label audit rows")
    expect(page.locator(".screenful .pill")).to_have_count(8)

    (copy,) = home.glob("*/others-app/dropped/*/others.csv")
    copy.write_text("\n".join(text.splitlines()[:-10]))
    click(page, "Read it again")
    page.locator("#title", has_text="80 rows").wait_for()
    go(page, "Export")
    offer = page.locator(".offer", has_text="A table to go on with")
    offer.get_by_label("Format").select_option("CSV")
    assert len(pd.read_csv(download(page, "A table to go on with", "to-label.csv"))) == 80


def test_each_reading_option_changes_how_the_file_is_read(tabs, tmp_path):
    rows = pd.DataFrame({"höhe": [f"{n},{n}25" for n in range(1, 10)], "age": 77})
    rows["seen"] = [f"0{n}/0{10 - n}/2024" for n in range(1, 10)]
    text = "x;y;z\n" + rows.to_csv(index=False, sep=";")
    with pd.ExcelWriter(book := tmp_path / "book.xlsx", engine="openpyxl") as writer:
        orchard(30).to_excel(writer, sheet_name="North", index=False)
        orchard(45).to_excel(writer, sheet_name="South", index=False)
    (page := tabs()).locator("main section:visible").wait_for()

    def enter(label, text):
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")

    def asks_for(control):
        page.locator(".notice.bad:visible", has_text=f'"{control}"').wait_for()

    def column(name):
        return page.locator(".columns tr", has_text=name)

    (file := tmp_path / "odd.csv").write_bytes(text.encode("cp1252"))
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("heading", name="odd.csv").wait_for()
    asks_for("Decimal mark")
    enter("Header line", "2")
    page.locator(".notice.bad:visible", has_text="höhe").wait_for()
    page.get_by_label("Decimal mark").select_option("Comma")
    asks_for("Dates")
    page.locator("[data-name=dates]").select_option("Day first")
    expect(column("seen").locator(".pill")).to_have_text("Date")
    expect(column("höhe").locator(".pill")).to_have_text("Number")
    page.get_by_label("Encoding").select_option("Cyrillic")
    column("hцhe").wait_for()
    expect(column("age")).to_contain_text("constant")
    enter("Codes for missing", "77; -1")
    expect(column("age")).to_contain_text("empty")
    page.get_by_label("Use categories and dates too").uncheck()
    expect(column("seen")).to_contain_text("Left out")

    page.locator("[type=file]").set_input_files(book)
    asks_for("Sheet")
    enter("Sheet", "South")
    page.get_by_text("45 rows from").wait_for()


def test_work_is_cancelled_and_started_again_and_a_group_with_no_label_is_offered(tabs, server):
    table = orchard()
    label = table["code"].str[:3].where(table.index % 3 < 2)  # No oak has one.
    drop(page := tabs(), "reach.csv", table.assign(label=label))
    page.get_by_role("link", name="Explore the groups").click()
    expect(page.locator(".groups input[list]")).to_have_count(3)
    workers = psutil.Process(server.process.pid).children()
    for worker in workers:  # so that the work cannot end before it is cancelled
        worker.suspend()
    try:
        page.locator(".segmenting input").first.fill("3-4")
        click(page, "Find them")
        click(page, "Cancel")
        page.get_by_text("Finding the groups was cancelled.").wait_for()
    finally:
        for worker in workers:
            worker.resume()
    click(page, "Start again")
    expect(page.locator(".groups input[list]")).to_have_count(3)

    go(page, "Progress")
    click(page, "Label its rows")
    skipped = {press(page, "s") for _ in range(3)}
    assert all(code.startswith("oak") for code in skipped)


def test_skipped_rows_are_offered_when_no_other_is_left(tabs):
    drop(page := tabs(), "last.csv", some_labels(orchard(30), 29))
    page.get_by_role("link", name="Label rows").click()
    assert row_on(page) == "oak-29"
    page.keyboard.press("s")
    click(page, "Label skipped rows")
    assert row_on(page) == "oak-29"
    page.keyboard.press("3")
    click(page, "Label other rows")
    page.get_by_role("link", name="Check the labels").click()
    page.locator(".progress").get_by_text("100%").first.wait_for()


def test_keys_toggle_several_labels_and_enter_goes_on(tabs):
    table = orchard()
    truth = pd.Series(np.array(["none", "tall", "heavy; tall"])[np.arange(90) % 3], table["code"])
    drop(page := tabs(), "tags.csv", table.assign(label=truth[:30].reset_index(drop=True)))
    go(page, "Label")
    expect(page.locator("aside .classes .tag")).to_have_text(["heavy", "tall"])
    given = {}
    for _ in range(4):
        row, ticked = row_on(page), page.locator("aside [aria-pressed=true] .tag").all_inner_texts()
        keys = [
            key
            for key, name in [("1", "heavy"), ("2", "tall")]
            if (name in truth[row]) != (name in ticked)
        ]
        given[press(page, *keys, "Enter")] = truth[row]
    go(page, "Rows")
    page.get_by_label("Select row 2", exact=True).check()
    click(page, "Label the selection")
    page.keyboard.type("old\n\n")
    page.locator("dialog [aria-pressed=true]").wait_for()
    click(page, "Save")
    page.get_by_label("Label of row 2: old; tall").wait_for()
    table = exported(page, "The labelled table")
    assert table["label"][list(given)].to_dict() == given
    assert (table["predicted"] == truth).mean() > 0.9
    go(page, "Table")
    page.get_by_label("Labels a row").select_option("One")
    go(page, "Label")
    page.locator("aside .classes .tag", has_text="heavy; tall").wait_for()


def test_a_search_offers_the_likeliest_rows_and_says_when_to_stop(tabs):
    table = orchard()
    drop(page := tabs(), "search.csv", table.assign(label=pd.Series(["other", "other", "oak"])))
    page.get_by_label("Class to find").fill("oak")
    page.keyboard.press("Enter")
    go(page, "Label")
    page.locator(".labelling").get_by_text("1 row of 'oak' found").wait_for()
    page.reload()
    read = [press(page, "1" if "oak" in row_on(page) else "2") for _ in range(29)]
    assert all("oak" in code for code in read)
    page.locator(".labelling").get_by_text("Go on: to show a recall of 95%").wait_for()
    while len(read) < 29 + 48:
        read.append(press(page, "2"))
    expect(page.locator(".job-state")).to_contain_text("80 of 90 rows. You can stop")
    go(page, "Progress")
    page.get_by_role("img", name="30 finds in 80 rows").wait_for()
    expect(page.locator(".progress .lead")).to_contain_text("You can stop")
    order = exported(page, "A table to go on with", "to-label.xlsx")["reading order: oak"]
    assert order[read].tolist() == list(range(1, 78))


def test_enter_confirms_a_draft_and_audit_rows_hide_theirs(tabs):
    table = orchard().assign(label=lambda rows: rows["code"].str[:3])
    table.loc[[0, 3], "label"] = "elm"
    drop(page := tabs(), "drafts.csv", table)
    page.get_by_label("Read label as").select_option("Draft labels")
    go(page, "Label")
    page.locator(".labelling").get_by_text(
        "The accuracy of the drafts in 'label' is unknown"
    ).wait_for()
    page.reload()
    expect(page.locator(".row .guess")).to_have_text("elmdraft; the model says ash")
    assert {press(page, "1"), press(page, "1")} == {"ash-0", "ash-3"}
    assert "Audit" in (text := page.locator(".row").inner_text()) and not re.search(
        r"\b(ash|elm|oak)\b(?!-)", text
    )
    press(page, str(1 + ["ash", "elm", "oak"].index(row_on(page)[:3])))
    confirmed = press(page, "Enter")
    go(page, "Progress")
    page.get_by_text("Of 3 drafts checked by choice, 2 were wrong.").wait_for()
    done = exported(page, "The labelled table")
    assert done["checked label"][confirmed] == confirmed[:3]
    assert done["label"].tolist() == table["label"].tolist()


def test_labels_outlast_two_tabs_a_full_disk_a_reload_and_a_kill(tabs, server, tmp_path):
    drop(page := tabs(), "orchard.csv", orchard().assign(note=MARKUP))
    go(page, "Label")
    assert row_on(page) and MARKUP in page.locator(".row td.own").all_inner_texts()
    given, kinds = {}, []
    while len(given) < 12:
        kind = row_on(page)[:3]
        keys = [str(kinds.index(kind) + 1)] if kind in kinds else [*kind, "Shift+Enter"]
        kinds += [kind] * (kind not in kinds)
        given[press(page, *keys)] = kind
    wrong = press(page, "Escape", "1")
    press(page, "u")
    assert row_on(page) == wrong
    press(page, "s")

    other = tabs()
    assert row_on(other) != row_on(page)
    row = row_on(other)
    given[press(other, str(kinds.index(row[:3]) + 1))] = row[:3]
    page.get_by_text("13 labels saved").wait_for()
    other.close()

    row, limits = row_on(page), resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    page.keyboard.press("1")
    page.get_by_text("That was not saved").wait_for()
    assert (row_on(page), page.locator("#saved").inner_text()) == (row, "13 labels saved")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)

    page.reload()
    row_on(page)
    page.keyboard.press("v")
    page.locator(".screenful").wait_for()
    for _ in range(3):
        kind = row_on(page)[:3]
        given[press(page, str(kinds.index(kind) + 1))] = kind
    page.keyboard.press("r")
    page.get_by_label("Name of oak").fill(MARKUP)
    page.keyboard.press("Enter")
    page.get_by_label(f"Name of {MARKUP}").wait_for()
    server.kill()
    page.get_by_text("The app does not answer").wait_for()

    server.start()
    page.goto(server.address)
    page.get_by_text("16 labels saved").wait_for()
    page.keyboard.press("Control+z")
    page.get_by_text("Undid changing 'oak' to").wait_for()
    page.keyboard.press("Control+Shift+Z")
    page.get_by_text("Redid changing 'oak' to").wait_for()
    go(page, "Progress")
    page.locator(".figure", has_text="95% interval").wait_for()
    page.get_by_text("every group under Explore has a label").wait_for()
    go(page, "Label")
    page.get_by_role("button", name="A screenful").click()
    page.locator(".screenful .guess").first.click()
    row = press(page, "Enter")
    given[row] = row[:3]
    table = pd.read_excel(
        download(page, "The labelled table", "labels.xlsx"), engine="openpyxl"
    ).set_index("code")
    assert table["label"].dropna().to_dict() == {
        row: kind.replace("oak", MARKUP) for row, kind in given.items()
    }
    assert (table["predicted"].replace(MARKUP, "oak") == table.index.str[:3]).all()
    (tmp_path / "model.npz").write_bytes(server.request("exports/labelled/model.npz"))
    assert (
        protogrove.load(tmp_path / "model.npz").predict(orchard()).tolist()
        == table["predicted"].tolist()
    )
    assert b"orchard.csv" in server.request("exports/labelled/report.html")
