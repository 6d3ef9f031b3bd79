"""Runs the tests on the backend that AF_DEFAULT_BACKEND names, and checks that each leaves no buffer."""

import gc
import os

import numpy as np
import pytest
from library import af

SKIPPED = 77  # the exit code that CTest knows


def pytest_sessionstart():
    name = os.environ.setdefault("AF_DEFAULT_BACKEND", "cpu")
    if not af.get_available_backends() & getattr(af, "AF_BACKEND_" + name.upper()):
        pytest.exit(f"skipped: there is no {name} device", SKIPPED)
    # The references overflow and divide by zero on purpose.
    np.seterr(all="ignore")
    gc.freeze()


@pytest.fixture(autouse=True)
def no_buffer_is_left():
    before = af.device_mem_info()[3]
    yield
    if af.device_mem_info()[3] > before:
        gc.collect()
    assert af.device_mem_info()[3] <= before
