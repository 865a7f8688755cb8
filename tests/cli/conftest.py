from pathlib import Path

import pytest

from tests.live.conftest import box, daemon, keys, unstarted  # noqa: F401

pytest.register_assert_rewrite("cli_runner")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _without_library_leaks(monkeypatch):
    suppressions = Path(__file__).with_name("library_leaks.supp")
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions='{suppressions}':print_suppressions=0")
