import pytest
from browser import chromium
from exported_shader import opengl


@pytest.fixture(scope="module")
def llvmpipe():
    with opengl() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver
