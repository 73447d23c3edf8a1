"""The compile cache, tried on a two-file package that borrows the decorator."""

import os
import shutil
import subprocess
import sys

import pytest

from kabal.core import errors, jit

IMPORT = "from kabal.core.jit import compiled\n"


@pytest.fixture
def package(tmp_path):
    core = tmp_path / "kabal" / "core"
    core.mkdir(parents=True)
    for module in (errors, jit):
        shutil.copy(module.__file__, core)
    (core.parent / "__init__.py").touch()
    (core / "inner.py").write_text(IMPORT + "@compiled\ndef inner(): return 1\n")
    (core / "outer.py").write_text(
        IMPORT + "from kabal.core import inner\n@compiled\ndef outer(): return inner.inner()\n"
    )
    return core


def answer_and_cache_hits(package, cache):
    code = "from kabal.core.outer import outer; print(outer(), len(outer.stats.cache_hits))"
    environment = os.environ | {"KABAL_CACHE_DIR": str(cache)}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=package.parents[1], env=environment).split()


def test_the_cache_is_used_until_a_function_in_another_file_changes(package, tmp_path):
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"1", b"0"]
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"1", b"1"]
    (package / "inner.py").write_text(IMPORT + "@compiled\ndef inner(): return 2\n")
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"2", b"0"]


def test_code_still_runs_where_no_cache_can_be_written(package):
    assert answer_and_cache_hits(package, package / "inner.py" / "cache") == [b"1", b"0"]


def test_the_cache_follows_a_function_that_is_imported_through_a_package(package, tmp_path):
    (package / "parts").mkdir()
    (package / "parts" / "__init__.py").write_text("from kabal.core.inner import inner\n")
    (package / "outer.py").write_text(
        IMPORT + "from kabal.core.parts import inner\n@compiled\ndef outer(): return inner()\n"
    )
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"1", b"0"]
    (package / "inner.py").write_text(IMPORT + "@compiled\ndef inner(): return 2\n")
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"2", b"0"]


def test_a_truncated_cache_file_is_compiled_again_and_mended(package, tmp_path):
    answer_and_cache_hits(package, tmp_path / "cache")
    for path in (tmp_path / "cache").rglob("*.nbc"):
        path.write_bytes(path.read_bytes()[:40])
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"1", b"0"]
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"1", b"1"]


def test_one_function_s_file_is_never_taken_for_another_s(package, tmp_path):
    (package / "outer.py").write_text(
        (package / "outer.py").read_text().replace("r()\n", "r() + 4\n")
    )
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"5", b"0"]
    inner, outer = sorted((tmp_path / "cache").rglob("*.nbc"))
    shutil.copy(inner, outer)
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"5", b"0"]


def test_a_copy_of_the_package_shares_the_cache(package, tmp_path):
    answer_and_cache_hits(package, tmp_path / "cache")
    copy = shutil.copytree(package.parent, tmp_path / "copy" / "kabal", copy_function=shutil.copy)
    assert answer_and_cache_hits(copy / "core", tmp_path / "cache") == [b"1", b"1"]


def test_code_still_runs_when_the_disk_is_full(package, tmp_path):
    full = (
        "import pathlib\ndef full(*_): raise OSError(28, 'Full')\npathlib.Path.write_bytes = full\n"
    )
    (package / "outer.py").write_text((package / "outer.py").read_text() + full)
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"1", b"0"]


def test_running_uncompiled_is_refused_by_name(monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    with pytest.raises(errors.InputError, match="unset NUMBA_DISABLE_JIT"):
        jit.compiled(lambda: 1)()
