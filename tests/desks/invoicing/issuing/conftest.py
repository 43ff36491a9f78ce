from datetime import UTC, datetime

import pytest

from tests.desks.invoicing.issuing import firm
from vieraugen import Office


class Clock:
    def __init__(self):
        self.set(2027, 3, 10)

    def set(self, year, month, day):
        self.now = datetime(year, month, day, 12, tzinfo=UTC)

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def office(database, model, clock):
    with Office.open(model=model, clock=clock) as opened:
        firm.set_up(opened)
        yield opened
