"""Reading and assigning through array keys."""

import numpy as np
import pytest
from inputs import INTEGERS, assert_same, values
from library import TYPES, af


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_lookup(dtype):
    x = values(dtype, (9, 7), "huge")
    for key_type in INTEGERS:
        for axis in (0, 1):
            key = np.array([3, 0, 6, 3], key_type)
            assert_same(af.lookup(x, key, axis), x.take(key.astype(int), axis), about=key_type)
