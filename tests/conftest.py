import pytest
from hypothesis import settings

from harness import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    if not DATA.is_dir():
        pytest.skip(f"No public data at {DATA}; set GRNKIT_DATA to their folder.")
    return DATA
