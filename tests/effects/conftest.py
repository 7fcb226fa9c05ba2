import pytest
from bookings import Office


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    with Office(tmp_path_factory.mktemp("bookings")) as opened:
        yield opened


@pytest.fixture
def desk(office):
    """The shared office, with no call on its ledger. Tests that change its files take `own`."""
    office.ledger.write_text("")
    return office


@pytest.fixture
def own(tmp_path):
    with Office(tmp_path) as opened:
        yield opened
