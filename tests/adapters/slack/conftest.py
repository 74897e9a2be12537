import pytest

from tests.support.slack import Slack


@pytest.fixture
def slack(service):
    return Slack(service)
