from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Real footage, reference outputs and weights, which are other people's and so not in the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "footage").is_dir():
        pytest.skip("needs the real footage and reference outputs in ../shared")
    return folder
