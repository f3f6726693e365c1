import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import glintkit as gk

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture
def gpu():
    if problem := gk.info()["cuda_problem"]:
        if os.environ.get("GLINTKIT_REQUIRE_GPU") == "1":
            pytest.fail(f"GLINTKIT_REQUIRE_GPU is set, but {problem}")
        pytest.skip(problem)
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"


@pytest.fixture
def shared():
    folder = Path(__file__).parents[3] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("the public test data is not in ../shared")
    return folder
