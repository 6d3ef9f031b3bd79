"""The functions of af/image.h. References work in long double, whose range holds every square."""

from bisect import bisect_right
from fractions import Fraction

import numpy as np
import pytest
from inputs import COMPLEXES, ORDERED, assert_same, exact, kinds, saturated, values
from library import af
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

SHAPES = [(9, 7), (1, 11), (11, 1), (1, 1)]
NUMBERS = [t for t in ORDERED if t.kind != "b"]
each_type = pytest.mark.parametrize("dtype", ORDERED, ids=str)
each_number = pytest.mark.parametrize("dtype", NUMBERS, ids=str)
each_float = pytest.mark.parametrize("dtype", [np.dtype("f4"), np.dtype("f8")], ids=str)


def images(dtype, shapes=SHAPES, only=None):
    for kind in kinds(dtype):
        for shape in shapes if only is None or kind in only else []:
            yield values(dtype, shape, kind), f"{kind} {shape}"


def floating(dtype):
    return np.dtype("f8" if dtype == "f8" else "f4")


def largest(x):
    return np.max(abs(exact(x)), where=np.isfinite(x), initial=0)


def far_from_zero(dtype):
    """An offset beside which f32, and for 64 bits f64, cannot hold a small difference."""
    return dtype.type(np.iinfo(dtype).max // 2 + 1)


WIDE = [np.dtype(t) for t in ["i4", "u4", "i8", "u8"]]
each_wide = pytest.mark.parametrize("dtype", WIDE, ids=str)


def blend(x, axis, positions):
    """Linear interpolation, with the last pixel repeated."""
    before = np.clip(np.floor(positions), 0, x.shape[axis] - 1).astype(int)
    t = np.expand_dims(np.maximum(positions, 0) - before, 1 - axis)
    a, b = x.take(before, axis), x.take(np.minimum(before + 1, x.shape[axis] - 1), axis)
    return (1 - t) * a + t * b


@pytest.mark.parametrize("dtype", NUMBERS + COMPLEXES, ids=str)
def test_resize(dtype):
    for x, about in images(dtype):
        rows, columns = x.shape
        assert_same(
            af.resize(x, 3 * rows, 2 * columns, af.AF_INTERP_LOWER), x.repeat(3, 0).repeat(2, 1), about=about
        )
    for x, about in images(
        dtype, only=["plain", "tiny"] + ["huge"] * (dtype.kind in "iu" and dtype.itemsize < 8)
    ):
        rows, columns = x.shape
        expected = blend(blend(exact(x), 0, np.arange(4 * rows) / 4), 1, np.arange(2 * columns) / 2)
        actual = af.resize(x, 4 * rows, 2 * columns, af.AF_INTERP_BILINEAR)
        # Each of two blends rounds three times.
        assert_same(actual, saturated(expected, dtype), epsilons=6, scale=largest(x), about=about)


METHODS = [
    getattr(af, "AF_INTERP_" + name)
    for name in ["NEAREST", "LOWER", "BILINEAR", "BILINEAR_COSINE", "BICUBIC", "BICUBIC_SPLINE"]
]


@pytest.mark.parametrize("dtype", ORDERED + COMPLEXES, ids=str)
def test_warps_by_whole_pixels_move_values_unchanged(dtype):
    for x, about in images(dtype, [(9, 7), (11, 1)]):
        for method in METHODS:
            turned = af.rotate(x, np.pi / 2, False, method)
            assert_same(turned, np.rot90(x), about=f"{about} {method}")
        moved = np.zeros_like(x)
        moved[:-2] = x[2:]
        assert_same(af.translate(x, 2, 0, 0, 0, af.AF_INTERP_BILINEAR), moved, about=about)
        assert_same(af.skew(x, 0, 0, 0, 0, af.AF_INTERP_BILINEAR, False), x, about=about)


@each_wide
def test_blends_of_wide_integers_keep_their_last_digits(dtype):
    x, offset = values(np.uint8, (9, 7), "huge").astype(dtype), far_from_zero(dtype)
    expected = af.scale(x, 4, 2, 0, 0, af.AF_INTERP_BILINEAR) + offset
    assert_same(af.scale(x + offset, 4, 2, 0, 0, af.AF_INTERP_BILINEAR), expected)
    ends = np.array([np.iinfo(dtype).min] * 2 + [np.iinfo(dtype).max] * 2, dtype)
    overshot = af.resize(ends, 8, 1, af.AF_INTERP_BICUBIC_SPLINE)
    assert_same(overshot[[0, 1, 2, 4, 5, 6]], ends[[0, 0, 0, 3, 3, 3]])


@each_float
def test_transform_and_rotate_agree_with_scipy(dtype):
    x = values(dtype, (40, 30))
    forward = np.array([[1.25, 0.25, -4], [-0.375, 1.5, -3], [0.002, 0.001, 1]], dtype)
    grid = np.indices(x.shape).reshape(2, -1)
    at = np.linalg.solve(forward.astype(float), np.vstack([grid, np.ones(x.size)]))
    at = at[:2] / at[2]
    inside = ((at >= 0) & (at < np.c_[list(x.shape)])).all(0)
    expected = ndimage.map_coordinates(x, at, np.float64, 1, "nearest") * inside
    # Positions of up to 40 round several times, and neighbours differ by up to 18.
    tolerance = {"epsilons": 8, "scale": 40 * 18}
    for size in [1, 2.0**-100]:
        actual = af.transform(x, forward.T * dtype.type(size), 0, 0, af.AF_INTERP_BILINEAR, False)
        assert_same(actual, expected.reshape(x.shape), dtype, **tolerance)
    corners = forward.astype(float) @ [[0, 0, 5, 5], [0, 6, 6, 0], [1, 1, 1, 1]]
    assert_same(af.transform_coordinates(forward.T, 6, 5), (corners[:2] / corners[2]).T, dtype, 4, 10)

    degrees = np.degrees(0.5)
    inside = ndimage.rotate(np.ones(x.shape), degrees, reshape=False, order=0, mode="grid-constant")
    expected = ndimage.rotate(x, degrees, reshape=False, output=np.float64, order=1, mode="nearest")
    assert_same(af.rotate(x, 0.5, True, af.AF_INTERP_BILINEAR), expected * inside, dtype, **tolerance)


def windows(x, shape, mode, **fill):
    """The window on each pixel, along two more axes."""
    return sliding_window_view(np.pad(x, [(n // 2, (n - 1) // 2) for n in shape], mode, **fill), shape)


@each_type
def test_morphology(dtype):
    borders = {
        af.AF_PAD_ZERO: "constant",
        af.AF_PAD_SYM: "symmetric",
        af.AF_PAD_CLAMP_TO_EDGE: "edge",
        af.AF_PAD_PERIODIC: "wrap",
    }
    mask = np.array([[1, 0, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0]], bool)
    for x, about in images(dtype):
        for box, morph, volume, extreme in [
            (af.minfilt, af.erode, af.erode3, np.fmin),
            (af.maxfilt, af.dilate, af.dilate3, np.fmax),
        ]:
            for border, mode in borders.items():
                for shape in [(3, 2), (1, 40)]:
                    expected = extreme.reduce(windows(x, shape, mode), (2, 3))
                    assert_same(box(x, *shape, border), expected, about=f"{about} {mode} {shape}")
            under = windows(exact(x), mask.shape, "constant", constant_values=np.nan)[..., mask]
            for function in [morph, volume]:
                assert_same(function(x, mask), extreme.reduce(under, 2), dtype, about=about)


@pytest.mark.parametrize("dtype", ORDERED + COMPLEXES, ids=str)
def test_gradient(dtype):
    for x, about in images(dtype, only=["plain", "huge", "tiny"] if dtype.kind == "c" else None):
        for axis, actual in enumerate(af.gradient(x)):
            if x.shape[axis] > 1:
                expected = np.gradient(exact(x), axis=axis)
                assert_same(actual, expected, dtype if dtype.kind in "fc" else "f4", 1, about=about)


@each_type
def test_sobel(dtype):
    result = floating(dtype) if dtype.kind == "f" else np.dtype("i8" if dtype.itemsize == 8 else "i4")
    for x, about in images(dtype, [*SHAPES, (18, 2), (37, 4)]):
        # Python's integers are exact.
        around = windows(exact(x) if dtype.kind == "f" else x.astype(object), (3, 3), "reflect")
        for axis, actual in enumerate(af.sobel_operator(x, 3)):
            rises = around.take(2, 2 + axis) - around.take(0, 2 + axis)
            expected = (rises * [1, 2, 1]).sum(2)
            expected.swapaxes(0, axis)[[0, -1]] = 0
            if dtype.kind != "f":
                expected = expected.clip(np.iinfo(result).min, np.iinfo(result).max)
            # Six roundings of up to 8 pixels.
            assert_same(actual, expected, result, 3, 8 * largest(x), about)


@each_type
def test_bilateral(dtype):
    distance = np.add.outer(*[np.arange(-2, 3) ** 2] * 2)
    for x, about in images(dtype, only=["plain", "huge", "tiny", "nan"]):
        sigma = np.float32(np.clip(largest(x) / 3, 1e-38, 1e38))
        around = windows(exact(x), (5, 5), "edge")
        weights = np.exp(-distance / exact(4.5) - ((around - exact(x)[..., None, None]) / sigma) ** 2 / 2)
        expected = (weights * around).sum((2, 3)) / weights.sum((2, 3))
        # 25 terms, whose weights come from rounded exponents.
        assert_same(af.bilateral(x, 1.5, sigma, False), expected, floating(dtype), 32, largest(x), about)


@each_float
@pytest.mark.parametrize("size", [2.0**-120, 2.0**120])
def test_filters_commute_with_a_power_of_two(dtype, size):
    x = abs(values(dtype, (12, 9))) + 1
    scaled, blur = x * dtype.type(size), np.full((3, 2), 1 / 6, dtype)
    filters = [
        lambda x, _: af.anisotropic_diffusion(x, 0.125, 1, 2, af.AF_FLUX_QUADRATIC, af.AF_DIFFUSION_GRAD),
        lambda x, _: af.anisotropic_diffusion(x, 0.125, 1, 2, af.AF_FLUX_DEFAULT, af.AF_DIFFUSION_MCDE),
        lambda x, unit: af.mean_shift(x, 1.5, 3 * unit, 1, False),
        lambda x, _: af.inverse_deconv(x, blur, 0.5, af.AF_INVERSE_DECONV_DEFAULT),
        lambda x, _: af.iterative_deconv(x, blur, 3, 1, af.AF_ITERATIVE_DECONV_LANDWEBER),
        lambda x, _: af.iterative_deconv(x, blur, 3, 1, af.AF_ITERATIVE_DECONV_RICHARDSONLUCY),
    ]
    for number, function in enumerate(filters):
        # Only what becomes subnormal on the way may differ.
        assert_same(function(scaled, size), function(x, 1) * dtype.type(size), dtype, 4, 10 * size, number)
    seed = np.array([4], np.uint32)
    grown = [af.confidence_cc(image, seed, seed, 1, 1, 2, 1) for image in (x, scaled)]
    assert_same(*grown)
    if dtype == "f8":
        scaled = x * size**8
    assert_same(*[af.canny(image, af.AF_CANNY_THRESHOLD_MANUAL, 0.1, 0.3, 3, False) for image in (scaled, x)])


@each_wide
def test_filters_of_differences_ignore_an_offset(dtype):
    x, offset = values(np.uint8, (12, 9), "huge").astype(dtype), far_from_zero(dtype)
    assert_same(af.mean_shift(x + offset, 1.5, 60, 3, False), af.mean_shift(x, 1.5, 60, 3, False) + offset)
    x[0, 0], seed = 0, np.array([4], np.uint32)
    for function in [
        lambda x: af.canny(x, af.AF_CANNY_THRESHOLD_MANUAL, 0.1, 0.3, 3, False),
        lambda x: af.confidence_cc(x, seed, seed, 1, 1, 2, 1),
        lambda x: af.gradient(x)[1],
        lambda x: af.rgb2hsv(x.reshape(4, 9, 3))[..., 0],
    ]:
        assert_same(function(x + offset), function(x))


@each_type
def test_histogram(dtype):
    for x, about in images(dtype, [(40, 9), (1, 1), (0, 3)]):
        top = float(largest(x)) or 1.0
        for bins, low, high in [
            (49, -7, 9),
            (18, -9, 9),
            (7, -top, top),
            (5, top / 2, top),
            (3, -1e308, 1e308),
        ]:
            width = Fraction(high) - Fraction(low)
            edges = [Fraction(low) + width * k / bins for k in range(1, bins)]
            found = [bisect_right(edges, value) for value in x.ravel().tolist() if not np.isnan(value)]
            expected = np.bincount(np.array(found, int), minlength=bins)
            assert_same(af.histogram(x, bins, low, high), expected, "u4", about=f"{about} {bins}")


@each_number
def test_hist_equal(dtype):
    counts = np.array([5, 1, 0, 7, 2, 9, 3], np.uint32)
    levels = 6 * exact(counts.cumsum() - 5) / 22
    for x, about in images(dtype):
        expected = levels[np.nan_to_num(exact(x)).clip(0, 6).astype(int)]
        expected[np.isnan(x)] = np.nan
        assert_same(af.hist_equal(x, counts), saturated(expected, dtype), epsilons=1, about=about)


@each_type
def test_sums(dtype):
    wide = {"f": floating(dtype), "u": np.promote_types(dtype, "u4")}.get(
        dtype.kind, np.promote_types(dtype, "i4")
    )
    for x, about in images(dtype, [*SHAPES, (0, 3)], ["plain", "tiny", "nan"] if dtype.kind == "f" else None):
        sums = (exact(x) if dtype.kind == "f" else x.astype(wide)).cumsum(0).cumsum(1)
        # A pixel is in at most 16 additions.
        assert_same(af.sat(x), sums, wide, 8, abs(exact(x)).cumsum(0).cumsum(1), about)
        i, j = np.indices(x.shape)
        terms = np.array([exact(x) * weight for weight in (1, i, j, i * j)])
        moments = af.moments(x, af.AF_MOMENT_FIRST_ORDER)
        assert_same(moments, terms.sum((1, 2)), "f4", 32, abs(terms).sum((1, 2)), about)
        if dtype.kind != "f" and dtype.itemsize < 8:
            assert af.moments_all(x, af.AF_MOMENT_M11) == terms[3].sum()


@each_type
def test_regions(dtype):
    for x, about in images(dtype, [*SHAPES, (0, 3)]):
        x[values(bool, x.shape)] = 0
        for connectivity, touching in [(4, None), (8, np.ones((3, 3)))]:
            expected = ndimage.label(x.T != 0, touching)[0].T
            assert_same(af.regions(x, connectivity, "i4"), expected, "i4", about=about)


@each_type
def test_colours(dtype):
    result = floating(dtype)
    for x, about in images(dtype, [(5, 4, 3), (1, 1, 3)], ["plain", "huge", "tiny", "nan"]):
        x = x if dtype.kind != "f" else abs(x)
        r, g, b = np.moveaxis(exact(x), 2, 0)
        top, scale = exact(x).max(2), largest(x)
        assert_same(af.rgb2gray(x, 0.25, 0.5, 0.25), r / 4 + g / 2 + b / 4, result, 2, scale, about)
        assert_same(
            af.gray2rgb(x[..., 0], 1, 0.5, 0.25), np.dstack([r, r / 2, r / 4]), result, 1, about=about
        )

        chroma = top - exact(x).min(2)
        hue = np.where(top == r, g - b, np.where(top == g, b - r + 2 * chroma, r - g + 4 * chroma)) / chroma
        hsv = np.dstack([np.where(chroma == 0, 0, hue / 6 % 1), np.where(top == 0, 0, chroma / top), top])
        assert_same(af.rgb2hsv(x), hsv, result, 4, [1, 1, 0], about)
        if np.all(x >= 0):
            # The hue's rounding is multiplied by 6.
            assert_same(af.hsv2rgb(hsv.astype(result)), x, result, 16, scale, about)

        if scale < 1e30:
            luma = exact("0.299") * r + exact("0.587") * g + exact("0.114") * b
            video = np.dstack(
                [16 + 219 * luma, 128 + (b - luma) * 112 / 0.886, 128 + (r - luma) * 112 / 0.701]
            )
            assert_same(af.rgb2ycbcr(x, af.AF_YCC_601), video, result, 8, 240 * (1 + scale), about)
            assert_same(
                af.ycbcr2rgb(video.astype(result), af.AF_YCC_601),
                exact(x) + 0 * video,
                result,
                16,
                1 + scale,
                about,
            )


def test_gaussian_kernel():
    for rows, columns, down, across in [(5, 4, 1.5, 0.7), (1, 1, 1, 1), (7, 1, 1e-30, 1), (3, 300, 1e30, 40)]:
        i, j = [exact(np.arange(n) - (n - 1) / 2) / s for n, s in [(rows, down), (columns, across)]]
        bell = np.exp(-np.add.outer(i**2, j**2) / 2)
        assert_same(af.gaussian_kernel(rows, columns, down, across), bell / bell.sum(), "f4", 16)
