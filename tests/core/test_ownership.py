from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from kabal import InputError
from kabal.core.ownership import check_output, write_output
from kabal.regrets.dataset import as_npz


def picture(kind):
    Image.new("P", (3, 2)).save(file := BytesIO(), kind)
    return file.getvalue()


CONTENTS = {
    "a.html": b"<p>Kabal</p>\n",
    "a.svg": b"<svg><text>kabal report</text></svg>\n",
    "a.pdf": b"%PDF-1.4\n%%EOF\n",
    "a.PNG": picture("PNG"),
    "a.gif": picture("GIF"),
    "a.npz": as_npz(cards=np.arange(3)),
}


@pytest.mark.parametrize("name", CONTENTS)
def test_a_file_is_replaced_only_as_kabal_left_it(tmp_path, name):
    path = tmp_path / name
    for _ in range(2):
        check_output(path)
        write_output(path, CONTENTS[name])
    assert list(tmp_path.iterdir()) == [path]
    sealed = path.read_bytes()
    for users in (CONTENTS[name], b"#" + sealed[1:], sealed + b"a note"):
        path.write_bytes(users)
        with pytest.raises(InputError, match=f"did not write .*{name}"):
            check_output(path)


def test_a_file_that_appears_during_the_work_is_kept_beside_the_output(tmp_path):
    for name in ("a.html", "a-2.html"):
        (tmp_path / name).write_text(name)
    with pytest.warns(UserWarning, match="kept as .*a-3.html"):
        write_output(tmp_path / "a.html", b"new")
    kept = [(tmp_path / name).read_text()[:8] for name in ("a.html", "a-2.html", "a-3.html")]
    assert kept == ["new<!-- ", "a-2.html", "a.html"]


def test_an_empty_file_may_be_written_in_but_a_broken_link_may_not(tmp_path):
    (tmp_path / "empty.html").touch()
    check_output(tmp_path / "empty.html")
    (tmp_path / "link.html").symlink_to("unmounted/page.html")
    with pytest.raises(InputError, match="did not write"):
        check_output(tmp_path / "link.html")


def test_the_seal_is_a_comment_that_readers_know(tmp_path):
    for name, content in CONTENTS.items():
        write_output(tmp_path / name, content)
    with Image.open(tmp_path / "a.PNG") as png:
        assert png.text["Comment"].startswith("Written by Kabal")
    with Image.open(tmp_path / "a.PNG") as png:
        png.verify()
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 1
    with np.load(tmp_path / "a.npz") as arrays:
        assert arrays["cards"].tolist() == [0, 1, 2]
        assert arrays.zip.comment.startswith(b"Written by Kabal")
