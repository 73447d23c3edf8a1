"""The compile cache, tried on a two-file package that borrows the decorator."""

import os
import shutil
import subprocess
import sys

import numba
import pytest

from kabal.core import compiler, errors, jit

IMPORT = "from kabal.core.jit import compiled\n"


@pytest.fixture
def package(tmp_path):
    core = tmp_path / "kabal" / "core"
    core.mkdir(parents=True)
    for module in (compiler, errors, jit):
        shutil.copy(module.__file__, core)
    (core.parent / "__init__.py").touch()
    (core / "workers.py").write_text("def cores(): return 2\n")
    (core / "inner.py").write_text(IMPORT + "@compiled\ndef inner(): return 1\n")
    (core / "outer.py").write_text(
        IMPORT + "from kabal.core import inner\n@compiled\ndef outer(): return inner.inner()\n"
    )
    return core


def run(package, cache, code):
    environment = os.environ | {"KABAL_CACHE_DIR": str(cache)}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=package.parents[1], env=environment).split()


def answer_and_cache_hits(package, cache, first=""):
    code = f"from kabal.core.outer import outer\n{first}\n"
    return run(package, cache, code + "print(outer(), len(outer.stats.cache_hits))")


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
    both = "from kabal.core.inner import inner; inner()"
    assert answer_and_cache_hits(package, tmp_path / "cache", both) == [b"5", b"0"]
    inner, outer = sorted((tmp_path / "cache").rglob("*.nbc"))
    shutil.copy(inner, outer)
    assert answer_and_cache_hits(package, tmp_path / "cache") == [b"5", b"0"]


def test_code_that_two_processes_compiled_for_two_kinds_of_record_is_told_apart(package, tmp_path):
    (package / "first.py").write_text(
        f"import numpy as np\n{IMPORT}@compiled\ndef first(rows): return rows[0].a\n"
        "def of(names): print(first(np.array([(1, 2)], [(name, int) for name in names])))\n"
    )
    code, cache = "from kabal.core.first import of; ", tmp_path / "cache"
    assert run(package, cache, code + "of('ab')") + run(package, cache, code + "of('ba')") == [
        b"1",
        b"2",
    ]
    assert run(package, cache, code + "of('ab'); of('ba')") == [b"1", b"2"]


@pytest.mark.parametrize(("fault", "hits"), [("", b"1"), ("jit._COMPILE = 'exit(1)'", b"0")])
def test_a_call_takes_what_was_compiled_aside_or_else_compiles(package, tmp_path, fault, hits):
    first = f"from kabal.core import jit\n{fault}\njit.compile_aside(outer)"
    assert answer_and_cache_hits(package, tmp_path / "cache", first) == [b"1", hits]


def test_a_called_function_is_compiled_once_for_all_constants_and_serves_any_caller():
    double = jit.kernel(lambda number: 2 * number)
    assert jit.kernel(lambda: double(1) + double(number=2))() == 6
    assert numba.njit(lambda: double(3))() == 6
    assert (len(double._parts), double.signatures, double(4)) == (1, [], 8)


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
