import pytest
from sandbox import Sandbox

pytest.register_assert_rewrite("cli_runner")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def box():
    with Sandbox() as sandbox:
        yield sandbox
