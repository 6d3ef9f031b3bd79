// Transforms, measurements, regions and colour spaces of images, against plain loops.
#include "support/images.h"

namespace {

// The weight of a pixel at this distance from a position.
Real weight(af_interp_type method, Real distance) {
    Real d = std::abs(distance), a = -0.5;
    switch (method) {
    case AF_INTERP_NEAREST: return distance > -0.5 && distance <= 0.5;
    case AF_INTERP_LOWER: return distance > -1 && distance <= 0;
    case AF_INTERP_BILINEAR: return std::max<Real>(1 - d, 0);
    case AF_INTERP_BILINEAR_COSINE: return d < 1 ? (1 + std::cos(M_PIl * d)) / 2 : 0;
    default: // Keys's cubic convolution (1981)
        return d < 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
    }
}

// One step past an end lies on the parabola, or else the line, through the nearest pixels.
Value extended(const Tensor &x, Dims at) {
    for (int d : {0, 1}) {
        dim_t end = std::clamp(at[d], 0LL, x.dims[d] - 1), inwards = at[d] < 0 ? 1 : -1;
        if (at[d] == end) continue;
        auto from_end = [&](dim_t k) { return extended(x, at.with(d, end + k * inwards)); };
        if (x.dims[d] > 2) return 3.0L * (from_end(0) - from_end(1)) + from_end(2);
        return 2.0L * from_end(0) - from_end(x.dims[d] - 1);
    }
    return x.at(at);
}

Value sampled(const Tensor &x, Dims at, Real i, Real j, af_interp_type method) {
    Value sum;
    i = std::min<Real>(i, x.dims[0] - 1), j = std::min<Real>(j, x.dims[1] - 1);
    for (int k = 0; k < 16; k++) {
        dim_t row = static_cast<dim_t>(i) + k % 4 - 1, column = static_cast<dim_t>(j) + k / 4 - 1;
        sum += weight(method, row - i) * weight(method, column - j) *
               extended(x, {row, column, at[2] % x.dims[2], at[3] % x.dims[3]});
    }
    return sum;
}

Tensor transformed(const Tensor &x, const Tensor &matrices, dim_t rows, dim_t columns,
                   af_interp_type method) {
    Dims dims{rows, columns, std::max(x.dims[2], matrices.dims[2]), std::max(x.dims[3], matrices.dims[3])};
    return paint(x.type, dims, [&](Dims at) {
        auto along = [&](dim_t k) {
            return pixel(matrices, {0, k, at[2], at[3]}) * at[0] +
                   pixel(matrices, {1, k, at[2], at[3]}) * at[1] + pixel(matrices, {2, k, at[2], at[3]});
        };
        Real depth = matrices.dims[1] == 3 ? along(2) : 1, i = along(0) / depth, j = along(1) / depth;
        Real margin = method == AF_INTERP_NEAREST ? 0.5 : 0;
        bool seen = i >= 0 && j >= 0 && i + margin < x.dims[0] && j + margin < x.dims[1];
        return seen ? sampled(x, at, i, j, method) : 0;
    });
}

Tensor affine(const std::vector<Value> &elements) { return {f32, {3, 2}, elements}; }

const std::initializer_list<af_interp_type> methods = {AF_INTERP_BILINEAR,       AF_INTERP_NEAREST,
                                                       AF_INTERP_LOWER,          AF_INTERP_BILINEAR_COSINE,
                                                       AF_INTERP_BICUBIC_SPLINE, AF_INTERP_BICUBIC};

Operation resize_to(dim_t rows, dim_t columns, af_interp_type method) {
    return [=](af_array *out, const af_array *in) { return af_resize(out, in[0], rows, columns, method); };
}

Operation transform_to(dim_t rows, dim_t columns, af_interp_type method, bool inverse = true) {
    return [=](af_array *out, const af_array *in) {
        return af_transform(out, in[0], in[1], rows, columns, method, inverse);
    };
}

Operation regions_as(bool diagonals, af_dtype type) {
    return [=](af_array *out, const af_array *in) {
        return af_regions(out, in[0], diagonals ? AF_CONNECTIVITY_8 : AF_CONNECTIVITY_4, type);
    };
}

Operation from_to(af_cspace_t from, af_cspace_t to) {
    return [=](af_array *out, const af_array *in) { return af_color_space(out, in[0], to, from); };
}

// Calls `convert` with each pixel's three channels.
Tensor recoloured(const Tensor &x, dim_t channels,
                  const std::function<std::array<Real, 3>(Real, Real, Real)> &convert) {
    return paint(floats_for(x.type), x.dims.with(2, channels), [&](Dims at) {
        return convert(pixel(x, at.with(2, 0)), pixel(x, at.with(2, 1)), pixel(x, at.with(2, 2))).at(at[2]);
    });
}

Shapes colour_shapes() { return {{9, 7, 3, 2}, {1, 1, 3}, {40, 1, 3}}; }

} // namespace

TEST(Resize, SamplesWithNoHalfPixelShift) {
    for (af_interp_type method : some<af_interp_type>(methods, 2))
        sweep_images({f32, f64, c32, c64}, {{10, 6, 2}, {1, 3}, {5, 1, 2, 2}},
                     [&](af_dtype type, Dims dims, Form form) {
                         Tensor x = random_tensor(type, dims);
                         Tensor expected = paint(type, {8, 16, dims[2], dims[3]}, [&](Dims at) {
                             return sampled(x, at, at[0] * dims[0] / 8.0L, at[1] * dims[1] / 16.0L, method);
                         });
                         check(form, {x}, resize_to(8, 16, method), {expected}, {16, 9});
                     });
}

TEST(Resize, RoundsIntegersAndKeepsLargeOnes) {
    sweep_images(integer_types(), {{5, 3}}, [&](af_dtype type, Dims dims, Form form) {
        if (size_of(type) >= 4 && sample({f64}).empty()) return;
        Real most = size_of(type) >= 4 ? 2e9 : 120;
        Tensor x = random_integers(type, dims, 1, -most, most);
        check(form, {x}, resize_to(20, 6, AF_INTERP_BILINEAR), {paint(type, {20, 6}, [&](Dims at) {
                  return std::round(sampled(x, at, at[0] / 4.0L, at[1] / 2.0L, AF_INTERP_BILINEAR).real());
              })});
    });
}

TEST(Resize, ACubicSaturates) {
    check(Form::packed, {column(u8, {0, 0, 255, 255})}, resize_to(8, 1, AF_INTERP_BICUBIC_SPLINE),
          {column(u8, {0, 0, 0, 128, 255, 255, 255, 255})});
}

TEST(Resize, RepeatsEachPixelEquallyAtAWholeFactor) {
    for (dim_t factor : some<dim_t>({41, 3, 7, 47, 49, 55, 61})) {
        Tensor x = random_tensor(f32, {30, 1});
        check(Form::packed, {x}, resize_to(30 * factor, 1, AF_INTERP_LOWER),
              {generate(f32, 30 * factor, [&](dim_t k) { return x[k / factor]; })});
    }
}

TEST(Transform, SamplesAtTheMappedPositions) {
    Tensor turn = affine({0.75, 0.25, -1.125, -0.25, 1.125, 0.5});
    Tensor lean(f32, {3, 3}, {1, 0.125, -0.7, 0.25, 1, 0.3, 0.03125, 0.015625, 1});
    for (af_interp_type method : some<af_interp_type>(methods))
        for (const Tensor &matrix : {turn, lean})
            sweep_images({f32, c32}, {{10, 6, 2}, {1, 3}}, [&](af_dtype type, Dims dims, Form form) {
                Tensor x = random_tensor(type, dims);
                check(form, {x, matrix}, transform_to(12, 9, method), {transformed(x, matrix, 12, 9, method)},
                      {128, 9});
            });
}

TEST(Transform, BroadcastsTheBatchesOfImagesAndMatrices) {
    for (auto [images, matrices] : some<std::pair<Dims, Dims>>(
             {{{6, 5, 3}, {3, 2, 1, 2}}, {{6, 5}, {3, 2, 3, 2}}, {{6, 5, 3, 2}, {3, 2, 3}}})) {
        Tensor x = random_tensor(f32, images), m = random_integers(f32, matrices, 2, -1, 3);
        for (Value &element : m.values) element /= 4;
        check(Form::packed, {x, m}, transform_to(0, 0, AF_INTERP_BILINEAR),
              {transformed(x, m, 6, 5, AF_INTERP_BILINEAR)}, {8, 9});
    }
}

TEST(Transform, InvertsAForwardMap) {
    Tensor x = random_tensor(f32, {10, 6, 2});
    for (auto [forward, back] : some<std::pair<Tensor, Tensor>>(
             {{affine({2, 1, 3, 0, 4, -2}), affine({0.5, -0.125, -1.75, 0, 0.25, 0.5})},
              {Tensor(f64, {3, 3}, {1, 0, 1, 0, 2, 0, 0, -0.25, 1}),
               Tensor(f32, {3, 3}, {1, -0.125, -1, 0, 0.5, 0, 0, 0.125, 1})}}))
        check(Form::packed, {x, forward}, transform_to(12, 9, AF_INTERP_BILINEAR, false),
              {transformed(x, back, 12, 9, AF_INTERP_BILINEAR)}, {128, 9});
    check(Form::packed, {x, affine({0, 0, 0, 0, 0, 0})}, transform_to(12, 9, AF_INTERP_BILINEAR, false),
          {Tensor(f32, {12, 9, 2})});
}

TEST(Transform, WritesIntoAnArrayThatIsGiven) {
    Tensor x = random_tensor(f32, {10, 6, 2}), matrix = affine({1, 0, 1, 0, 1, -2});
    Array image(x), m(matrix), wrong(Tensor(f32, 3));
    ASSERT_OK(af_transform_v2(image.address(), image, m, 0, 0, AF_INTERP_BILINEAR, true));
    EXPECT_SAME(image, transformed(x, matrix, 10, 6, AF_INTERP_BILINEAR));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "*out",
                        af_transform_v2(wrong.address(), image, m, 0, 0, AF_INTERP_NEAREST, true));
}

TEST(Transform, TranslateScaleAndSkewAreAffineMaps) {
    Tensor x = random_tensor(f32, {10, 6, 2});
    Array image(x), out;
    const af_interp_type linear = AF_INTERP_BILINEAR;
    ASSERT_OK(af_translate(out.out(), image, 1.25, -2, 0, 0, linear));
    EXPECT_SAME(out, transformed(x, affine({1, 0, 1.25, 0, 1, -2}), 10, 6, linear), {8, 9});
    ASSERT_OK(af_scale(out.out(), image, 2, 0.5, 0, 0, linear));
    EXPECT_SAME(out, transformed(x, affine({0.5, 0, 0, 0, 2, 0}), 20, 3, linear), {8, 9});
    ASSERT_OK(af_scale(out.out(), image, 0, 0, 40, 12, linear));
    EXPECT_SAME(out, transformed(x, affine({0.25, 0, 0, 0, 0.5, 0}), 40, 12, linear), {8, 9});
    const Real a = std::tan(0.3F), b = std::tan(-0.2F), k = 1 / (1 - a * b);
    ASSERT_OK(af_skew(out.out(), image, 0.3F, -0.2F, 12, 9, linear, true));
    EXPECT_SAME(out, transformed(x, affine({1, a, 0, b, 1, 0}), 12, 9, linear), {64, 9});
    ASSERT_OK(af_skew(out.out(), image, 0.3F, -0.2F, 12, 9, linear, false));
    EXPECT_SAME(out, transformed(x, affine({k, -k * a, 0, -k * b, k, 0}), 12, 9, linear), {64, 9});
}

TEST(Transform, AnEnlargementHasNoBlackBorder) {
    Array ones(generate(f32, {5, 4}, [](dim_t) { return 1; })), out;
    for (af_interp_type method : some<af_interp_type>({AF_INTERP_NEAREST, AF_INTERP_LOWER, AF_INTERP_BILINEAR,
                                                       AF_INTERP_BILINEAR_COSINE, AF_INTERP_BICUBIC}))
        for (dim_t factor : {2, 3, 41}) {
            Tensor expected = generate(f32, {5 * factor, 4 * factor}, [](dim_t) { return 1; });
            ASSERT_OK(af_scale(out.out(), ones, factor, factor, 0, 0, method));
            EXPECT_SAME(out, expected);
            ASSERT_OK(af_transform(out.out(), ones, Array(affine({Real(factor), 0, 0, 0, Real(factor), 0})),
                                   5 * factor, 4 * factor, method, false));
            EXPECT_SAME(out, expected);
        }
}

TEST(Transform, ScalingRepeatsEachPixelEqually) {
    Tensor x = random_tensor(f32, 30);
    Array out;
    for (dim_t factor : {3, 7, 41, 47, 55, 61}) {
        ASSERT_OK(af_scale(out.out(), Array(x), factor, 1, 31 * factor, 0, AF_INTERP_LOWER));
        EXPECT_SAME(out, generate(f32, 31 * factor, [&](dim_t k) {
                        return pixel_or_zero(x, {k / factor, 0, 0, 0});
                    }));
    }
}

TEST(Transform, EachLengthAndScaleOfZeroStandsAlone) {
    Array x(Tensor(f32, {10, 6})), out;
    ASSERT_OK(af_translate(out.out(), x, 0, 0, 0, 9, AF_INTERP_NEAREST));
    EXPECT_EQ(out.dims(), Dims(10, 9));
    ASSERT_OK(af_scale(out.out(), x, 0.7F, 0, 0, 9, AF_INTERP_NEAREST));
    EXPECT_EQ(out.dims(), Dims(7, 9));
    ASSERT_OK(af_skew(out.out(), Array(Tensor(f32, {0, 3})), 1, 0, 2, 0, AF_INTERP_NEAREST, true));
    EXPECT_SAME(out, Tensor(f32, {2, 3}));
}

TEST(Transform, GivesTheCorners) {
    check(Form::packed, {Tensor(f32, {3, 3}, {2, 0, 1, 0, 1, 0, 0.25, 0, 1})},
          [](af_array *out, const af_array *in) { return af_transform_coordinates(out, in[0], 6, 4); },
          {Tensor(f32, {4, 2}, {1, 1, 4.5, 4.5, 0, 6, 3, 0})});
}

TEST(Rotate, IsExactAtRightAngles) {
    for (af_interp_type method : some<af_interp_type>(methods))
        sweep_images({f32, u8}, {{10, 7, 2}, {1, 301}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_integers(type, dims), turned = x;
            for (int quarters = 1; quarters <= 4; quarters++) {
                turned = paint(type, {turned.dims[1], turned.dims[0], dims[2]}, [&](Dims at) {
                    return turned.at({at[1], turned.dims[1] - 1 - at[0], at[2], 0});
                });
                check(form, {x},
                      [&](af_array *out, const af_array *in) {
                          return af_rotate(out, in[0], static_cast<float>(quarters * M_PI_2), false, method);
                      },
                      {turned});
            }
        });
}

// Bilinear values of a plane are exact, so they show where each pixel came from.
TEST(Rotate, TurnsAboutTheMiddle) {
    auto plane = [](Real i, Real j) { return 1000 + 3 * i - 2 * j; };
    Array x(paint(f32, {40, 30, 2}, [&](Dims at) { return plane(at[0] - 19.5L, at[1] - 14.5L); })), out;
    const Real c = std::cos(0.5L), s = std::sin(0.5L);
    for (bool crop : {true, false}) {
        ASSERT_OK(af_rotate(out.out(), x, 0.5, crop, AF_INTERP_BILINEAR));
        Tensor turned = download(out);
        ASSERT_EQ(turned.dims, crop ? Dims(40, 30, 2) : Dims(49, 45, 2));
        for (dim_t k = 0; k < turned.size(); k++) {
            Dims at = turned.dims.coordinates(k);
            Real down = at[0] - (turned.dims[0] - 1) / 2.0L, right = at[1] - (turned.dims[1] - 1) / 2.0L;
            Real i = c * down + s * right, j = c * right - s * down;
            Real beyond = std::max(std::abs(i) - 19.5, std::abs(j) - 14.5);
            if (std::abs(beyond - 0.5) < 1e-4) continue;
            Real edge = plane(std::clamp(i, -19.5L, 19.5L), std::clamp(j, -14.5L, 14.5L));
            ASSERT_NEAR(turned[k].real(), beyond > 0.5 ? 0 : edge, 1e-3) << at;
        }
    }
}

TEST(Rotate, PlacesThePixelsOfALargeImage) {
    const dim_t side = 4096, step = 65;
    const Real middle = (side - 1) / 2.0L;
    const std::array<af_seq, 2> sparse{{{0, side - 1, step}, {0, side - 1, step}}};
    Array rows, turned, some_rows;
    ASSERT_OK(af_range(rows.out(), afx_dims(side, side), 0, f32));
    ASSERT_OK(af_rotate(turned.out(), rows, 0.3F, true, AF_INTERP_BILINEAR));
    ASSERT_OK(af_index(some_rows.out(), turned, 2, sparse.data()));
    Tensor seen = download(some_rows);
    const Real c = std::cos(Real(0.3F)), s = std::sin(Real(0.3F));
    for (dim_t k = 0; k < seen.size(); k++) {
        Dims at = seen.dims.coordinates(k);
        Real down = at[0] * step - middle, right = at[1] * step - middle, i = c * down + s * right;
        if (std::max(std::abs(i), std::abs(c * right - s * down)) > middle) continue;
        ASSERT_NEAR(seen[k].real(), middle + i, 0.01) << at;
    }
}

TEST(Rotate, LosesNoBorderToASlightTurn) {
    Tensor ones = generate(f32, {10, 7, 2}, [](dim_t) { return 1; });
    Array out;
    for (af_interp_type method : some<af_interp_type>(methods)) {
        ASSERT_OK(af_rotate(out.out(), Array(ones), 0.01F, true, method));
        EXPECT_SAME(out, ones);
    }
}

TEST(Histogram, CountsEachImage) {
    sweep_images(image_types(), {{19, 15, 2}, {1}, {4, 5, 3, 2}}, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims), counts(u32, {5, 1, dims[2], dims[3]});
        if (is_floating(type)) x[0] = NAN;
        for (dim_t k = 0; k < x.size(); k++) {
            Dims at = dims.coordinates(k);
            if (std::isnan(x[k].real())) continue;
            counts.at({static_cast<dim_t>(std::fmin(std::fmax((x[k].real() + 4) / 2, 0), 4)), 0, at[2],
                       at[3]}) += 1;
        }
        check(form, {x}, [](af_array *out, const af_array *in) { return af_histogram(out, in[0], 5, -4, 6); },
              {counts});
    });
}

TEST(Histogram, ComparesExactlyWithTheEdges) {
    struct Case {
        Tensor x;
        double low, high;
        std::vector<Value> counts;
    };
    constexpr Real big = 0x1p62L;
    for (const Case &c :
         {Case{column(f32, {-INFINITY, 1, 2, INFINITY, NAN}), 0, 3, {1, 1, 2}},
          {column(f32, {-3e38, 0, 3e38, -1e-40}), -3e38, 3e38, {2, 2}},
          {column(f32, {1, 2, 3}), -1e308, 1e308, {0, 3, 0}},
          {column(f32, {4, 4, 5}), 4, 4, {2, 0, 1}},
          {column(s64, {big + 341, big + 342, big + 682, big + 683}), big, big + 1024, {1, 2, 1}},
          {column(s64, {big, -big}), -0x1p100, 0x1p100, {0, 1, 1, 0}},
          {Tensor(f32, 0), 0, 1, {0, 0, 0}}}) {
        Array counts;
        ASSERT_OK(af_histogram(counts.out(), Array(c.x), c.counts.size(), c.low, c.high));
        EXPECT_SAME(counts, column(u32, c.counts));
    }
}

TEST(Histogram, AddsUpThePartsOfALargeImage) {
    Array x, counts;
    ASSERT_OK(af_range(x.out(), afx_dims(300, 500, 2), 0, f32));
    ASSERT_OK(af_histogram(counts.out(), x, 100, 0, 300));
    EXPECT_SAME(counts, generate(u32, {100, 1, 2}, [](dim_t) { return 1500; }));
}

TEST(Histogram, EqualisingSpreadsTheLevels) {
    sweep_images({f32, u8, s64, f64}, {{6}}, [](af_dtype type, Dims, Form form) {
        Real half = is_floating(type) ? 0.5 : 1, missing = is_floating(type) ? NAN : 0;
        check(form, {column(type, {0, 1, 2, 3, 4, 99, missing}), Tensor(u32, {1, 5}, {7, 1, 0, 5, 2})},
              [](af_array *out, const af_array *in) { return af_hist_equal(out, in[0], in[1]); },
              {column(type, {0, half, half, 3, 4, 4, missing})});
    });
}

TEST(SummedAreas, IncludeThePixel) {
    sweep_images({f32, f64, s32, u8, s16, b8, u64}, image_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims), sums(type == u8 ? u32 : size_of(type) < 4 ? s32 : type, dims);
        for (dim_t k = 0; k < x.size(); k++) {
            Dims at = dims.coordinates(k);
            sums[k] = x[k] + pixel_or_zero(sums, moved(at, -1, 0)) + pixel_or_zero(sums, moved(at, 0, -1)) -
                      pixel_or_zero(sums, moved(at, -1, -1));
        }
        check(form, {x}, [](af_array *out, const af_array *in) { return af_sat(out, in[0]); }, {sums});
    });
}

TEST(Moments, WeighByTheCoordinates) {
    sweep_images(image_types(), image_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims), sums(f32, {4, 1, dims[2], dims[3]});
        for (dim_t k = 0; k < x.size(); k++)
            for (dim_t m = 0; m < 4; m++) {
                Dims at = dims.coordinates(k);
                sums.at({m, 0, at[2], at[3]}) += x[k].real() * (m & 1 ? at[0] : 1) * (m & 2 ? at[1] : 1);
            }
        check(form, {x},
              [](af_array *out, const af_array *in) { return af_moments(out, in[0], AF_MOMENT_FIRST_ORDER); },
              {sums});
    });
    std::array<double, 3> read{0, 0, -1};
    ASSERT_OK(af_moments_all(read.data(), Array(Tensor(f32, {2, 2}, {1, 2, 4, 8})),
                             static_cast<af_moment_type>(AF_MOMENT_M00 | AF_MOMENT_M10)));
    EXPECT_EQ(read, (std::array<double, 3>{15, 12, -1}));
    if (sample({f64}).empty()) return;
    ASSERT_OK(
        af_moments_all(read.data(), Array(column(s64, {0x1p60L + 123456789, -0x1p60L})), AF_MOMENT_M00));
    EXPECT_EQ(read[0], 123456789);
}

// Near a density of 0.59, or 0.41 with diagonals, regions are long and tangled.
TEST(Regions, AreNumberedInTheOrderOfTheirFirstPixels) {
    for (bool diagonals : {false, true})
        for (Dims dims : Shapes{{1}, {1, 40}, {70, 1}, {31, 9}, {32, 9}, {33, 9}, {97, 40}, {70, 800}}) {
            Tensor x = random_tensor(f32, dims, 7, 0, 1);
            x = generate(b8, dims, [&](dim_t k) { return x[k].real() < (diagonals ? 0.41 : 0.59); });
            check(Form::packed, {x}, regions_as(diagonals, s32), {flooded(x, diagonals)});
        }
}

TEST(Regions, FollowLongPathsAndCorners) {
    const Dims dims{67, 65};
    Tensor snake =
        paint(b8, dims, [](Dims at) { return at[0] % 2 == 0 || at[1] == (at[0] % 4 == 1 ? 64 : 0); });
    Tensor board = paint(b8, dims, [](Dims at) { return (at[0] + at[1]) % 2; });
    for (const Tensor &x : {snake, board, Tensor(b8, dims), generate(b8, dims, [](dim_t) { return 1; })})
        for (bool diagonals : {false, true})
            check(Form::packed, {x}, regions_as(diagonals, s32), {flooded(x, diagonals)});
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "2177 regions", af_regions(out, Array(board), AF_CONNECTIVITY_4, u8));
}

TEST(Regions, TakeAndGiveAnyRealType) {
    sweep_images(without(image_types(), {b8}), {{35, 6}}, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims, 1, -1, 1);
        check(form, {x}, regions_as(false, type), {flooded(x, false, type)});
    });
}

TEST(Confidence, GrowsSeedsOverSimilarValues) {
    sweep_images({f32, u8, f64}, {{30, 20}}, [](af_dtype type, Dims dims, Form form) {
        // Three bright bands with noise, of which the first two have seeds.
        Tensor noise = random_integers(type, dims, 1, 0, 9);
        Tensor x = paint(type, dims, [&](Dims at) { return pixel(noise, at) + (at[0] % 10 < 6 ? 200 : 20); });
        check(form, {x, column(u32, {2, 13}), column(u32, {0, 11})},
              [](af_array *out, const af_array *in) {
                  return af_confidence_cc(out, in[0], in[1], in[2], 1, 3, 4, 7);
              },
              {paint(type, dims, [](Dims at) { return at[0] % 10 < 6 && at[0] < 20 ? 7 : 0; })});
    });
}

TEST(Confidence, EachRoundTakesTheStatisticsOfTheLast) {
    Tensor ramp = paint(f32, {30, 20}, [](Dims at) { return at[0]; });
    // Three deviations of the rows 14 to 16 are 2.5; of 13 to 17, 4.3; and of 11 to 19, 7.8.
    for (auto [rounds, reach] : {std::pair{0, 2}, {1, 4}, {2, 7}})
        check(Form::packed, {ramp, column(u32, {15, 15}), column(u32, {5, 9})},
              [rounds = rounds](af_array *out, const af_array *in) {
                  return af_confidence_cc(out, in[0], in[1], in[2], 1, 3, rounds, 1);
              },
              {paint(f32, ramp.dims, [reach = reach](Dims at) { return std::abs(at[0] - 15) <= reach; })});
}

TEST(Colour, GreyIsAWeightedSum) {
    sweep_images(image_types(), colour_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims, 1, 0, 99), grey = random_tensor(type, dims.with(2, 1));
        check(form, {x}, from_to(AF_RGB, AF_GRAY),
              {recoloured(x, 1,
                          [](Real r, Real g, Real b) {
                              return std::array{0.2126 * r + 0.7152 * g + 0.0722 * b, r, r};
                          })},
              {4});
        check(form, {grey}, from_to(AF_GRAY, AF_RGB),
              {paint(type, dims, [&](Dims at) { return pixel(grey, at); })});
        check(form, {grey},
              [](af_array *out, const af_array *in) { return af_gray2rgb(out, in[0], 0.5, 1, 2); },
              {recoloured(grey, 3, [](Real v, Real, Real) {
                  return std::array{v / 2, v, 2 * v};
              })});
    });
}

TEST(Colour, HueIsAFractionOfATurn) {
    sweep_images({f32, f64, u8}, colour_shapes(), [](af_dtype type, Dims dims, Form form) {
        // Few levels, so that there are greys and ties.
        Tensor x = random_integers(type, dims, 1, 0, 4);
        Tensor hsv = recoloured(x, 3, [](Real r, Real g, Real b) {
            Real top = std::max({r, g, b}), range = top - std::min({r, g, b});
            if (range == 0) return std::array<Real, 3>{0, 0, top};
            Real sixths = top == r ? (g - b) / range : top == g ? 2 + (b - r) / range : 4 + (r - g) / range;
            return std::array{std::fmod(sixths + 6, 6) / 6, range / top, top};
        });
        check(form, {x}, from_to(AF_RGB, AF_HSV), {hsv}, {2, 1});
        check(form, {hsv}, from_to(AF_HSV, AF_RGB), {Tensor(hsv.type, dims, x.values)}, {16, 4});
    });
}

TEST(Colour, HsvKeepsNaN) {
    Tensor missing(f32, {1, 1, 3}, {NAN, NAN, NAN});
    check(Form::packed, {Tensor(f32, {1, 1, 3}, {1, NAN, 0})}, from_to(AF_RGB, AF_HSV), {missing});
    check(Form::packed, {Tensor(f32, {1, 1, 3}, {NAN, 1, 1})}, from_to(AF_HSV, AF_RGB), {missing});
}

TEST(Colour, YCbCrHasTheRangeOfVideo) {
    struct Standard {
        af_ycc_std name;
        Real red, blue;
    };
    for (Standard k : {Standard{AF_YCC_601, 0.299L, 0.114L},
                       {AF_YCC_709, 0.2126L, 0.0722L},
                       {AF_YCC_2020, 0.2627L, 0.0593L}})
        sweep_images({f32, f64}, colour_shapes(), [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims, 1, 0, 1),
                   video = recoloured(x, 3, [&](Real r, Real g, Real b) {
                       Real y = k.red * r + (1 - k.red - k.blue) * g + k.blue * b;
                       return std::array{16 + 219 * y, 128 + 112 * (b - y) / (1 - k.blue),
                                         128 + 112 * (r - y) / (1 - k.red)};
                   });
            check(form, {x},
                  [&](af_array *out, const af_array *in) { return af_rgb2ycbcr(out, in[0], k.name); },
                  {video}, {4, 240});
            check(form, {video},
                  [&](af_array *out, const af_array *in) { return af_ycbcr2rgb(out, in[0], k.name); }, {x},
                  {8, 1});
        });
}

TEST(Images, RefuseBadArguments) {
    Array image(Tensor(f32, {6, 6})), line(Tensor(f32, 4)), rgb(Tensor(f32, {2, 2, 3})),
        complex(Tensor(c32, {4, 4})), empty(Tensor(f32, 0)), matrices(Tensor(f32, {3, 2, 2})),
        seed(column(s32, {1})), outside(column(s32, {-1}));
    const af_interp_type nearest = AF_INTERP_NEAREST;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "odim0", af_resize(out, image, 0, 3, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "odim0", af_resize(out, image, -2, -3, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "odim0", af_resize(out, image, 1LL << 40, 1LL << 40, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "in is", af_resize(out, empty, 3, 3, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "method", af_resize(out, image, 3, 3, AF_INTERP_CUBIC));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "theta", af_rotate(out, image, INFINITY, false, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "transform is", af_transform(out, image, image, 0, 0, nearest, true));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "dimension 2", af_transform(out, rgb, matrices, 0, 0, nearest, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "tf is", af_transform_coordinates(out, image, 1, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "trans1", af_translate(out, image, 0, NAN, 0, 0, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "scale0", af_scale(out, image, 1e30F, 1, 0, 0, nearest));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "odim0", af_skew(out, image, 0, 0, -1, 1, nearest, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "nbins", af_histogram(out, image, 0, 0, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "minval", af_histogram(out, image, 4, 1, 0));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c32", af_histogram(out, complex, 4, 0, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "hist is", af_hist_equal(out, image, image));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "moment", af_moments(out, image, static_cast<af_moment_type>(0)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "out", af_moments_all(nullptr, image, AF_MOMENT_M00));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "in is", af_regions(out, rgb, AF_CONNECTIVITY_4, f32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "connectivity",
                        af_regions(out, image, static_cast<af_connectivity>(6), f32));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "ty is", af_regions(out, image, AF_CONNECTIVITY_4, c32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "seedy holds -1",
                        af_confidence_cc(out, image, seed, outside, 1, 1, 1, 1));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "seedx", af_confidence_cc(out, image, line, seed, 1, 1, 1, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "third length of 3", af_rgb2hsv(out, image));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "third length of 1", af_gray2rgb(out, rgb, 1, 1, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "standard", af_rgb2ycbcr(out, rgb, static_cast<af_ycc_std>(1)));
    EXPECT_ERROR_SAYING(AF_ERR_NOT_SUPPORTED, "AF_RGB", af_color_space(out, rgb, AF_HSV, AF_YCbCr));
}
