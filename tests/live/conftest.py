import pytest
from sandbox import Daemon, FakeKeyService, Sandbox


@pytest.fixture
def box(request):
    with Sandbox(**getattr(request, "param", {})) as sandbox:
        yield sandbox


@pytest.fixture
def keys(box):
    with FakeKeyService(box) as service:
        yield service


@pytest.fixture
def unstarted(box, keys):
    """A daemon for the test to start. It must end well, which a sanitizer's finding prevents."""
    daemon = Daemon(box)
    yield daemon
    assert daemon.stop() == 0, daemon.log()


@pytest.fixture
def daemon(unstarted):
    unstarted.start()
    return unstarted
