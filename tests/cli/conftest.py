import pytest

from tests.live.conftest import box, daemon, keys, unstarted  # noqa: F401

pytest.register_assert_rewrite("cli_runner")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
