import pytest

from sim.report import folder
from sim.report.folder import JUNIT_START, MANIFEST, write_folder, write_junit_file

JUNIT = JUNIT_START.encode()


def contents(place):
    return {p.name: p.read_bytes() for p in place.iterdir() if p.name != MANIFEST}


def test_writing_again_replaces_pages_and_removes_stale_ones(tmp_path):
    write_folder(tmp_path, {"index.html": b"one", "old.html": b"old"})
    write_folder(tmp_path, {"index.html": b"two"})
    assert contents(tmp_path) == {"index.html": b"two"}


def test_other_files_in_the_folder_are_left_alone(tmp_path):
    (tmp_path / "run-mine.html").write_bytes(b"mine")
    write_folder(tmp_path, {"index.html": b"one"})
    write_folder(tmp_path, {"index.html": b"two"})
    assert contents(tmp_path) == {"index.html": b"two", "run-mine.html": b"mine"}


@pytest.mark.parametrize("name", ["index.html", "junit.xml", MANIFEST])
def test_a_file_in_the_way_stops_the_whole_report(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(OSError, match="did not write this") as refusal:
        write_folder(tmp_path, {"a.html": b"a", "index.html": b"one", "junit.xml": JUNIT})
    assert refusal.value.filename == str(tmp_path / name)
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {name: b"mine"}


def test_a_page_that_someone_edited_is_neither_replaced_nor_removed(tmp_path):
    write_folder(tmp_path, {"page.html": b"one"})
    (tmp_path / "page.html").write_bytes(b"edited")
    with pytest.raises(OSError, match="changed since"):
        write_folder(tmp_path, {"page.html": b"two"})
    write_folder(tmp_path, {})
    assert contents(tmp_path) == {"page.html": b"edited"}


@pytest.mark.parametrize("target", ["there", "absent"])
def test_nothing_is_written_through_a_symbolic_link(tmp_path, target):
    (tmp_path / "there").write_bytes(JUNIT)
    (tmp_path / "link").symlink_to(tmp_path / target)
    with pytest.raises(OSError, match="symbolic link"):
        write_folder(tmp_path, {"link": b"page"})
    with pytest.raises(OSError, match="symbolic link"):
        write_junit_file(tmp_path / "link", JUNIT + b"new")
    assert sorted(p.name for p in tmp_path.iterdir()) == ["link", "there"]
    assert (tmp_path / "there").read_bytes() == JUNIT


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    report = tmp_path / "report"
    write_folder(report, {"page.html": b"same"})
    (tmp_path / "page.html").write_bytes(b"same")
    manifest = report / MANIFEST
    manifest.write_text(manifest.read_text().replace("page.html", "../page.html"))
    write_folder(report, {})
    assert (tmp_path / "page.html").exists()


def test_a_report_that_was_cut_short_can_be_written_again(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a.html": b"one", "b.html": b"one"})
    replace = folder._replace

    def until_b(path, data):
        if path.name == "b.html":
            raise KeyboardInterrupt
        replace(path, data)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "_replace", until_b)
        write_folder(tmp_path, {"a.html": b"two", "b.html": b"two"})
    write_folder(tmp_path, {"b.html": b"three"})
    assert contents(tmp_path) == {"b.html": b"three"}


def test_a_file_is_no_place_for_a_report(tmp_path):
    (tmp_path / "file").write_bytes(b"mine")
    with pytest.raises(OSError, match="not a folder"):
        write_folder(tmp_path / "file", {})


@pytest.mark.parametrize("before", [b"", JUNIT + b"old"])
def test_junit_replaces_an_empty_file_or_its_own(tmp_path, before):
    (tmp_path / "out.xml").write_bytes(before)
    write_junit_file(tmp_path / "out.xml", JUNIT + b"new")
    assert contents(tmp_path) == {"out.xml": JUNIT + b"new"}


def test_junit_does_not_replace_another_tools_file(tmp_path):
    (tmp_path / "out.xml").write_bytes(b"<testsuites/>")
    with pytest.raises(OSError, match="did not write this"):
        write_junit_file(tmp_path / "out.xml", JUNIT)
    assert contents(tmp_path) == {"out.xml": b"<testsuites/>"}
