from tests.browser.driver import choose, main_text, problems, settle, type_into, visit

LOG = (
    "Leser;item;rating;date;gender;title\n"
    'u1;b1;4,5;03/04/2020;f;"<b>Red</b> &amp; *sky*"\n'
    "u1;b2;3;05/04/2020;f;Blue sea\n"
    "u1;b3;1;06/04/2020;f;Green hill\n"
)


def press(tab, name, until):
    tab.get_by_role("button", name=name).last.click()
    tab.get_by_text(until).first.wait_for()
    settle(tab)


def test_a_file_is_corrected_imported_renamed_and_deleted(app, tab):
    visit(tab, app, "data", view="import")
    file = {"name": "Loans.csv", "mimeType": "text/csv", "buffer": LOG.encode("cp1252")}
    tab.locator("input[type=file]").set_input_files(file)
    tab.get_by_text("holds the user").wait_for()
    settle(tab)
    tab.get_by_test_id("stMain").get_by_role("combobox", name="User").click()
    tab.get_by_role("option", name="Leser").click()
    tab.get_by_text("are ambiguous").wait_for()
    settle(tab)
    assert "set “Order of dates” to day-first" in main_text(tab)
    choose(tab, "Order of dates", "day-first")
    tab.get_by_text("from 1 to 5 in steps of 0.5").wait_for()
    settle(tab)

    press(tab, "Import", until="This person made")
    assert "dataset=loans" in tab.url
    assert "1 user, 3 items, 3 events" in main_text(tab)
    assert "<b>Red</b> &amp; *sky*" in main_text(tab)

    press(tab, "Rename", until="New name")
    type_into(tab.get_by_label("New name"), "library loans")
    press(tab, "Save", until="Renamed")
    press(tab, "Delete", until="will be removed")
    press(tab, "Delete it", until="Deleted")
    assert "dataset=movielens-small" in tab.url and not problems(tab)


def test_a_role_is_corrected_in_the_preview_of_an_upload(app, tab):
    visit(tab, app, "segments", view="new-item", dataset="planted")
    tab.get_by_role("tab", name="Upload a list").click()
    content = b"Nr,<b>Ware</b>,Preis\n1,Dune Kart,3\n2,Moss Maze,4\n"
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": content}
    tab.locator("input[type=file]").set_input_files(file)
    tab.get_by_text("holds the title").wait_for()
    settle(tab)
    assert "choose “<b>Ware</b>” as the Title" in main_text(tab)
    choose(tab, "Title", "<b>Ware</b>")
    tab.get_by_text("2 new items to test").wait_for()
    settle(tab)
    assert "--columns 'title=<b>Ware</b>'" in main_text(tab) and not problems(tab)
