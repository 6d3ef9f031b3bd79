"""The distances and filters of af/vision.h. features_test.cpp compares the detectors with plain loops."""

import numpy as np
import pytest
from inputs import ORDERED, assert_same, exact, kinds, values
from library import af
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

each_type = pytest.mark.parametrize("dtype", ORDERED, ids=str)


@each_type
def test_nearest_neighbour(dtype):
    result = np.promote_types(dtype, {"f": "f4", "i": "i4"}.get(dtype.kind, "u4"))
    for kind in kinds(dtype):
        query, train = values(dtype, (3, 5), kind), values(dtype, (3, 12), kind)
        # Python's integers are exact.
        q, t = [exact(x) if dtype.kind == "f" else x.astype(object) for x in (query, train)]
        for metric, power in [(af.AF_SAD, 1), (af.AF_SSD, 2)]:
            distances = (abs(t[:, :, None] - q[:, None, :]) ** power).sum(0)
            for k in [2, 12]:
                order = distances.argsort(0, kind="stable")[:k]
                least = np.take_along_axis(distances, order, 0)
                if dtype.kind != "f":
                    least = least.clip(0, np.iinfo(result).max)
                index, distance = af.nearest_neighbour(query, train, 0, k, metric)
                assert_same(index, order, "u4", about=f"{kind} {power} {k}")
                assert_same(distance, least, result, 3, about=f"{kind} {power} {k}")


@pytest.mark.parametrize("dtype", [t for t in ORDERED if t.kind == "u"], ids=str)
def test_hamming_matcher(dtype):
    query, train = values(dtype, (5, 3), "huge"), values(dtype, (300, 3), "huge")
    distances = np.unpackbits((train[:, None] ^ query).view(np.uint8), 2).sum(2)
    index, distance = af.hamming_matcher(query, train, 1, 300)
    assert_same(index, distances.argsort(0, kind="stable"), "u4")
    assert_same(distance, np.sort(distances, 0), "u4")


def total(x):
    return x.sum((-2, -1), keepdims=True)


def disparity(a, b, metric):
    """Also the size of the terms that are rounded on the way."""
    if metric[0] == "Z":
        a, b = a - a[..., :1, :1], b - b[:1, :1]
        a, b = a - total(a) / b.size, b - total(b) / b.size
    if metric[0] == "L":
        b = b * np.where(total(b) == 0, 0, total(a) / total(b))
    if metric.endswith("NCC"):
        norms = np.sqrt(total(a * a) * total(b * b))
        return np.where(norms == 0, 0, total(a * b) / norms), 1
    power = 1 if metric.endswith("SAD") else 2
    return total(abs(a - b) ** power), total((abs(a) + abs(b)) ** power) * (metric[0] != "S")


@each_type
@pytest.mark.parametrize("metric", ["SAD", "ZSAD", "LSAD", "SSD", "ZSSD", "LSSD", "NCC", "ZNCC"])
def test_match_template(dtype, metric):
    cases = [
        (values(dtype, shape, kind), values(dtype, part, kind, 1), kind)
        for kind in kinds(dtype)
        for shape, part in [((9, 7), (3, 2)), ((11, 1), (4, 1))]
    ]
    if dtype.kind in "iu":
        offset = dtype.type(np.iinfo(dtype).max // 2)
        cases.append((cases[0][0] + offset, cases[0][1] + offset, "offset"))
    for x, pattern, kind in cases:
        # A mean of both signs would cancel, and the sum of a window of huge floats need not fit.
        if metric[0] == "L":
            x, pattern = abs(x), abs(pattern)
        if kind == "huge" and dtype.kind == "f" and metric[0] in "ZL" and metric != "ZNCC":
            x, pattern = x / 16, pattern / 16
        padded = np.pad(exact(x), [(0, n - 1) for n in pattern.shape])
        expected, scale = disparity(sliding_window_view(padded, pattern.shape), exact(pattern), metric)
        actual = af.match_template(x, pattern, getattr(af, "AF_" + metric))
        scale = np.broadcast_to(scale, expected.shape)[..., 0, 0]
        # Sums of six terms, after a mean of six.
        assert_same(actual, expected[..., 0, 0], "f8" if dtype == "f8" else "f4", 16, scale, kind)


@each_type
def test_dog(dtype):
    def blurred(x, radius):
        bell = np.exp(-((exact(np.arange(-radius, radius + 1)) * 4 / (2 * radius + 1)) ** 2) / 2)
        return signal.convolve2d(x, np.outer(bell, bell) / bell.sum() ** 2, "same")

    for kind in [kind for kind in kinds(dtype) if kind != "infinite"]:
        for shape in [(9, 7), (1, 11), (11, 1), (1, 1)]:
            x = values(dtype, shape, kind)
            expected = blurred(exact(x), 1) - blurred(exact(x), 2)
            scale = np.nanmax(abs(exact(x)), initial=0)
            assert_same(af.dog(x, 1, 2), expected, "f8" if dtype == "f8" else "f4", 8, scale, kind)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("size", [1e-12, 1, 1e12])
def test_homography(dtype, size):
    truth = np.array([[0.9, -0.3, 4], [0.25, 1.1, -1.5], [0.02, -0.01, 1]])
    points = np.vstack([values("f8", (2, 30)), np.ones(30)])
    mapped = truth @ points
    coordinates = (np.vstack([points[:2], mapped[:2] / mapped[2]]) * size).astype(dtype)
    coordinates[2, :3] = [np.nan, np.inf, 100 * size]
    h, inliers = af.homography(*coordinates, af.AF_HOMOGRAPHY_RANSAC, 0.01 * size, 200, dtype)
    assert inliers == 27
    units = np.diag([size, size, 1])
    # The normal equations square a condition number of about 10.
    assert_same(np.linalg.inv(units) @ h.T @ units, truth, "f8", 100 * np.finfo(dtype).eps / 2**-52, 4)
