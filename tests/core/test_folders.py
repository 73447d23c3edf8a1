import pytest

from kabal.core.errors import InputError
from kabal.core.folders import ANSWERS, EVALUATION, RUN, SavedFolder, manifest_of

pytestmark = pytest.mark.filterwarnings("ignore:what was in")


def saved(path, kind, name, overwrite=False, **about):
    folder = SavedFolder(path, kind, about, [name], overwrite)
    with folder.opened(), folder.writing(name):
        (path / name).write_text(kind)
    return folder


def test_rows_that_the_manifest_does_not_count_are_dropped(tmp_path):
    folder = SavedFolder(tmp_path, ANSWERS, {}, ["rows.csv"])
    folder.open()
    folder.append("rows.csv", b"head\n", b"1\n", {"rows": 1})
    with (tmp_path / "rows.csv").open("ab") as file:
        file.write(b"2 is to")  # and then a kill
    again = SavedFolder(tmp_path, ANSWERS, None, ["rows.csv"])
    assert again.progress("rows.csv") == {"rows": 1}
    again.append("rows.csv", b"head\n", b"2\n", {"rows": 2})
    assert (tmp_path / "rows.csv").read_bytes() == b"head\n1\n2\n"


def test_an_evaluation_beside_a_run_leaves_it_whole_and_answers_take_its_place(tmp_path):
    saved(tmp_path, RUN, "weights")
    with pytest.raises(InputError, match="holds other files"):
        saved(tmp_path, EVALUATION, "games")
    saved(tmp_path, EVALUATION, "games", overwrite=True)
    with pytest.raises(InputError, match="holds an evaluation"):
        saved(tmp_path, ANSWERS, "answers")
    saved(tmp_path, ANSWERS, "answers", overwrite=True)
    assert {kind: list(work["files"]) for kind, work in manifest_of(tmp_path).items()} == {
        RUN: ["weights"],
        ANSWERS: ["answers"],
    }
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("games")] == [
        "replaced-1/games"
    ]


def test_only_a_file_that_was_edited_is_copied_before_it_is_replaced(tmp_path):
    for _ in range(2):
        saved(tmp_path, RUN, "log.csv")
    (tmp_path / "log.csv").write_text("my notes")
    with pytest.warns(UserWarning, match="was edited"):
        saved(tmp_path, RUN, "log.csv")
    assert {path.name: path.read_text() for path in tmp_path.glob("*.csv")} == {
        "log.csv": RUN,
        "log-2.csv": "my notes",
    }
