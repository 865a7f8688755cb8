import pytest
from desktop import OTHER
from listening import FIRST, SECOND, hum
from sandbox import FAKE_MIC, Daemon, FakeKeyService, Sandbox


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


@pytest.fixture
def other(box):
    """A second microphone, of lower priority. Both are sounding."""
    box.add_microphone(OTHER, priority=1500)
    hum(box, FAKE_MIC, FIRST)
    hum(box, OTHER, SECOND)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A fault that shows once in a hundred runs must be understood from that one."""
    report = (yield).get_result()
    box = getattr(item, "funcargs", {}).get("box")
    if report.failed and box and box.folder.exists():
        report.sections.append(("the sandbox", box.describe()))
