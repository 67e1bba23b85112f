import pytest

from ..tiny import PIPELINES, train_tiny


@pytest.fixture(scope="session", params=PIPELINES)
def pipeline(request):
    """Shared, so do not change it."""
    return train_tiny(request.param)
