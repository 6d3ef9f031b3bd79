// Morphology, derivatives, smoothing, edges and deconvolution, against plain loops.
#include <set>

#include "support/images.h"

namespace {

// Every pixel must have some of the mask inside the image.
Tensor morphed(const Tensor &x, const Tensor &mask, bool dilate) {
    std::vector<Dims> taps;
    for (dim_t k = 0; k < mask.size(); k++)
        if (mask[k].real() > 0)
            taps.push_back(moved(mask.dims.coordinates(k), -(mask.dims[0] / 2), -(mask.dims[1] / 2),
                                 -(mask.dims[2] / 2)));
    return paint(x.type, x.dims, [&](Dims centre) {
        Real extreme = NAN;
        for (const Dims &tap : taps) {
            Dims at = moved(centre, tap[0], tap[1], tap[2]);
            if (inside(x, at))
                extreme = dilate ? std::fmax(extreme, x.at(at).real()) : std::fmin(extreme, x.at(at).real());
        }
        return extreme;
    });
}

af_err dilate_and_erode(af_array *out, const af_array *in) {
    af_err error = af_dilate(out, in[0], in[1]);
    return error ? error : af_erode(out + 1, in[0], in[1]);
}

void check_morph(Form form, const Tensor &x, const Tensor &mask, const Operation &both = dilate_and_erode) {
    SCOPED_TRACE(mask.dims);
    check(form, {x, mask}, both, {morphed(x, mask, true), morphed(x, mask, false)});
}

Tensor full(Dims dims, Real value = 1, af_dtype type = f32) {
    return generate(type, dims, [&](dim_t) { return value; });
}

Tensor scattered(Dims dims) {
    Tensor mask = random_integers(f32, dims, 2, -1, 2);
    mask.at({dims[0] / 2, dims[1] / 2, dims[2] / 2, 0}) = 1;
    return mask;
}

Tensor disc(dim_t side, Real radius, Real value = 1) {
    return paint(f32, {side, side}, [&](Dims at) {
        return std::hypot(at[0] - (side - 1) / 2.0L, at[1] - (side - 1) / 2.0L) <= radius ? value : 0;
    });
}

Real square(Real x) { return x * x; }

Real sobel(const Tensor &x, Dims at, int axis) {
    Real sum = 0;
    for (int along : {-1, 1})
        for (int across : {-1, 0, 1}) {
            Dims near = axis ? moved(at, across, along) : moved(at, along, across);
            for (int d : {0, 1}) near[d] = near[d] == x.dims[d] ? near[d] - 2 : std::abs(near[d]);
            sum += along * (across ? 1 : 2) * pixel(x, near);
        }
    return sum;
}

Real gradient(const Tensor &x, Dims at, int axis) {
    Real difference = pixel(x, moved(at, !axis, axis)) - pixel(x, moved(at, -!axis, -axis));
    return at[axis] == 0 || at[axis] == x.dims[axis] - 1 ? difference : difference / 2;
}

Tensor mean_shifted(const Tensor &x, dim_t radius, Real range, int rounds, int channels) {
    Tensor out(x.type, x.dims);
    for (dim_t place = 0; place < x.size(); place++) {
        Dims own = x.dims.coordinates(place), at = own;
        if (own[2] % channels) continue;
        std::array<Real, 3> colour{};
        for (int c = 0; c < channels; c++) colour[c] = pixel(x, moved(own, 0, 0, c));
        for (int round = 0; round < rounds; round++) {
            std::array<Real, 3> sum{};
            dim_t count = 0, rows = 0, columns = 0, side = 2 * radius + 1;
            for (dim_t k = 0; k < side * side; k++) {
                Dims near = moved(at, k % side - radius, k / side - radius);
                Real distance = 0;
                for (int c = 0; c < channels; c++)
                    distance += square(pixel(x, moved(near, 0, 0, c)) - colour[c]);
                if (!inside(x, near) || distance > range * range) continue;
                count++, rows += near[0], columns += near[1];
                for (int c = 0; c < channels; c++) sum[c] += pixel(x, moved(near, 0, 0, c));
            }
            if (!count) break;
            Real steps = std::abs(rows / count - at[0]) + std::abs(columns / count - at[1]), change = 0;
            at[0] = rows / count, at[1] = columns / count;
            for (int c = 0; c < channels; c++) {
                Real mean = sum[c] / count;
                mean = round_to(x.type, is_floating(x.type) ? mean : std::round(mean)).real();
                change += square(mean - std::exchange(colour[c], mean));
            }
            if (steps == 0 || steps + change <= 1) break;
        }
        for (int c = 0; c < channels; c++) out.at(moved(own, 0, 0, c)) = colour[c];
    }
    return out;
}

Tensor diffused(const Tensor &x, Real timestep, Real conductance, bool quadratic, bool curvature) {
    Real mean = 0;
    for (dim_t k = 0; k < x.size(); k++)
        for (int axis : {0, 1}) mean += square(gradient(x, x.dims.coordinates(k), axis)) / x.size();
    return paint(floats_for(x.type), x.dims, [&](Dims at) {
        Real total = 0, ups = 0, downs = 0;
        for (int axis : {0, 1})
            for (int side : {-1, 1}) {
                auto near = [&](int along, int across) {
                    return pixel(x, axis ? moved(at, across, along) : moved(at, along, across));
                };
                Real step = near(side, 0) - near(0, 0);
                Real slope =
                    square(step) + square((near(0, 1) - near(0, -1) + near(side, 1) - near(side, -1)) / 4);
                if (step == 0) continue;
                Real s = slope / (2 * square(conductance) * mean);
                total +=
                    (curvature ? step / std::sqrt(slope) : step) * (quadratic ? 1 / (1 + s) : std::exp(-s));
                (step > 0 ? ups : downs) += square(step);
            }
        return pixel(x, at) + timestep * total * (curvature ? std::sqrt(total > 0 ? ups : downs) : 1);
    });
}

// Wraps round. The adjoint does not flip the blur.
Tensor blurred(const Tensor &x, const Tensor &blur, bool adjoint = false) {
    return paint(f64, x.dims, [&](Dims at) {
        Real sum = 0;
        for (dim_t k = 0; k < blur.size(); k++) {
            Dims from = at, tap = blur.dims.coordinates(k);
            for (int d : {0, 1})
                from[d] = (at[d] + x.dims[d] + (adjoint ? 1 : -1) * (tap[d] - blur.dims[d] / 2)) % x.dims[d];
            sum += blur[k].real() * pixel(x, from);
        }
        return sum;
    });
}

Tensor combined(const Tensor &a, const Tensor &b, const std::function<Real(Real, Real)> &f) {
    return generate(f64, a.dims, [&](dim_t k) { return f(a[k].real(), b[k].real()); });
}

// Calls `step` on an estimate of a 9 x 8 image that is padded to 12 x 10.
Tensor iterated(const Tensor &x, int rounds,
                const std::function<Tensor(const Tensor &, const Tensor &)> &step) {
    Tensor seen = paint(f64, {12, 10, x.dims[2]}, [&](Dims at) { return pixel(x, moved(at, -1, -1)); });
    Tensor estimate = seen;
    for (int round = 0; round < rounds; round++) estimate = step(estimate, seen);
    return paint(floats_for(x.type), x.dims, [&](Dims at) { return estimate.at(moved(at, 1, 1)); });
}

Tensor lopsided_blur() { return {f32, {3, 2}, {0.125, 0.0625, 0.0625, 0.125, 0.5, 0.125}}; }

// A step of gradient descent on the squared error plus `gamma` times the squares of the estimate.
Tensor descended(const Tensor &estimate, const Tensor &seen, Real rate, Real gamma) {
    Tensor error = combined(seen, blurred(estimate, lopsided_blur()), std::minus<>());
    return combined(estimate, blurred(error, lopsided_blur(), true),
                    [&](Real old, Real pull) { return old + rate * (pull - gamma * old); });
}

Tensor canny(const Tensor &x, float low, float high, bool fast = false,
             af_canny_threshold kind = AF_CANNY_THRESHOLD_MANUAL, Form form = Form::packed) {
    Array edges;
    EXPECT_OK(af_canny(edges.out(), Array(x, form), kind, low, high, 3, fast));
    return download(edges);
}

Real count_of(const Tensor &labels) {
    Real most = 0;
    for (const Value &label : labels.values) most = std::max(most, label.real());
    return most;
}

} // namespace

TEST(Morph, TakesTheExtremeUnderTheMask) {
    for (const Tensor &mask : some<Tensor>({full({3, 3}), scattered({4, 2}), disc(5, 2), full({1, 5})}, 2))
        sweep_images(image_types(), image_shapes(), [&](af_dtype type, Dims dims, Form form) {
            check_morph(form, random_tensor(type, dims), mask);
        });
}

TEST(Morph, TakesMasksOfAnySize) {
    for (const Tensor &mask : some<Tensor>({full({7, 7}), scattered({21, 20}), disc(19, 9), full({60, 8})}))
        sweep_images({f32, u8}, {{70, 9}, {3, 4, 2}}, [&](af_dtype type, Dims dims, Form form) {
            check_morph(form, random_tensor(type, dims), mask);
        });
}

TEST(Morph, WorksOnVolumes) {
    for (const Tensor &mask : some<Tensor>({full({2, 1, 3}), scattered({3, 4, 5}), full({5, 4, 3})}))
        sweep_images({f32, s16}, {{6, 5, 7, 2}, {2, 1, 2}}, [&](af_dtype type, Dims dims, Form form) {
            check_morph(form, random_tensor(type, dims), mask, [](af_array *out, const af_array *in) {
                af_err error = af_dilate3(out, in[0], in[1]);
                return error ? error : af_erode3(out + 1, in[0], in[1]);
            });
        });
}

TEST(Morph, MirroredAndRepeatedEdgesAddNothingToABox) {
    for (Dims box : some<Dims>({{3, 3}, {1, 1}, {2, 5}, {12, 7}, {1LL << 40, 2}})) {
        Tensor x = random_tensor(f32, {19, 15, 2}), mask = full({std::min(box[0], 40LL), box[1]});
        check_morph(Form::packed, x, mask, [&](af_array *out, const af_array *in) {
            af_err error = af_maxfilt(out, in[0], box[0], box[1], AF_PAD_CLAMP_TO_EDGE);
            return error ? error : af_minfilt(out + 1, in[0], box[0], box[1], AF_PAD_SYM);
        });
    }
}

TEST(Morph, BoxFiltersPadWithZerosOrWrapRound) {
    Array out, line(column(f32, {-1, -5, -4, -3, -2}));
    ASSERT_OK(af_minfilt(out.out(), Array(full({5, 4})), 3, 3, AF_PAD_ZERO));
    EXPECT_SAME(out, paint(f32, {5, 4}, [](Dims at) { return at[0] % 4 && at[1] % 3; }));
    ASSERT_OK(af_maxfilt(out.out(), line, 2, 1, AF_PAD_ZERO));
    EXPECT_SAME(out, column(f32, {0, -1, -4, -3, -2}));
    ASSERT_OK(af_maxfilt(out.out(), line, 3, 1, AF_PAD_PERIODIC));
    EXPECT_SAME(out, column(f32, {-1, -1, -3, -2, -1}));
}

TEST(Morph, GivesNaNWhereThereIsNothingElse) {
    check(Form::packed, {column(f32, {NAN, NAN, 3}), column(f32, {1, 0, 0})}, dilate_and_erode,
          {column(f32, {-INFINITY, NAN, NAN}), column(f32, {INFINITY, NAN, NAN})});
}

TEST(Morph, LeavesOutNaNAndGivesTheTypesLimitForNothing) {
    Tensor x = random_tensor(f32, {19, 15, 2});
    x[0] = x[40] = NAN;
    check_morph(Form::packed, x, full({3, 3}));
    if (!thorough()) return;
    check(Form::packed, {Tensor(u8, {1, 2}, {7, 9}), Tensor(f32, {1, 3}, {1, 0, 0})}, dilate_and_erode,
          {Tensor(u8, {1, 2}, {0, 7}), Tensor(u8, {1, 2}, {255, 7})});
}

TEST(GaussianKernel, IsACentredBellThatSumsToOne) {
    struct Bell {
        int rows, columns;
        double down, across;
    };
    for (Bell b :
         some<Bell>({{5, 4, 1.5, 0.75}, {1, 9, 0, 0}, {6, 1, -1, 3}, {1, 1, 0, 0}, {4, 3, 1e-2, 1}})) {
        auto weight = [&](Dims at) {
            return std::exp(
                -square((at[0] - (b.rows - 1) / 2.0L) / (b.down > 0 ? b.down : b.rows / 4.0)) / 2 -
                square((at[1] - (b.columns - 1) / 2.0L) / (b.across > 0 ? b.across : b.columns / 4.0)) / 2);
        };
        Dims dims{b.rows, b.columns};
        Real total = 0;
        for (dim_t k = 0; k < dims.count(); k++) total += weight(dims.coordinates(k));
        Array bell;
        ASSERT_OK(af_gaussian_kernel(bell.out(), b.rows, b.columns, b.down, b.across));
        EXPECT_SAME(bell, paint(f32, dims, [&](Dims at) { return weight(at) / total; }), {8, 0.01});
    }
}

TEST(Gradient, TakesCentralDifferencesAndOneSidedOnesAtTheEnds) {
    sweep_images(image_types(), image_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims);
        auto along = [&](int axis) {
            return paint(is_floating(type) ? type : f32, dims,
                         [&](Dims at) { return gradient(x, at, axis); });
        };
        check(form, {x}, [](af_array *out, const af_array *in) { return af_gradient(out, out + 1, in[0]); },
              {along(0), along(1)});
    });
}

TEST(Sobel, MirrorsTheImageAboutItsEdgePixels) {
    sweep_images(image_types(), image_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims, 1, -100, 100);
        af_dtype wide = is_floating(type) ? floats_for(type) : size_of(type) == 8 ? s64 : s32;
        auto along = [&](int axis) { return paint(wide, dims, [&](Dims at) { return sobel(x, at, axis); }); };
        check(form, {x},
              [](af_array *out, const af_array *in) { return af_sobel_operator(out, out + 1, in[0], 3); },
              {along(0), along(1)});
    });
}

TEST(Sobel, SaturatesAndDoesNotOverflowOnTheWay) {
    for (auto [type, most] : {std::pair{s32, 0x1p31L - 1}, {s64, 0x1p63L - 1}, {f32, 0x1p127L}}) {
        Array dx, dy;
        Tensor x(type, {3, 4}, {-most, 0, most, 0, 0, 0, most, 0, -most, most, 0, -most});
        ASSERT_OK(af_sobel_operator(dx.out(), dy.out(), Array(x), 3));
        Real high = type == f32 ? INFINITY : most, low = -high - 1;
        EXPECT_SAME(dx, Tensor(type, {3, 4}, {0, high, 0, 0, 0, 0, 0, low, 0, 0, low, 0}));
    }
}

TEST(Sobel, KeepsHugeAndTinyValuesInLongColumns) {
    // Differences down columns 0 and 2 overflow, and cancel in column 1. An eighth of column 5 would be 0.
    const Real huge = 0x1p127L, tiny = 0x1p-149L;
    Tensor x = paint(f32, {37, 6}, [&](Dims at) {
        Real side = at[0] % 4 < 2 ? 1 : -1;
        return side * (at[1] == 0 ? huge : at[1] == 2 ? -huge : at[1] == 5 ? tiny : 0);
    });
    Array dx, dy;
    ASSERT_OK(af_sobel_operator(dx.out(), dy.out(), Array(x), 3));
    auto along = [&](int axis) { return paint(f32, {37, 6}, [&](Dims at) { return sobel(x, at, axis); }); };
    EXPECT_SAME(dx, along(0));
    EXPECT_SAME(dy, along(1));
}

TEST(Bilateral, KeepsAHugeValueToItself) {
    for (Real huge : {1e35L, Real(INFINITY)}) {
        Tensor x = full({19, 15, 2});
        x[40] = round_to(f32, huge);
        check(Form::packed, {x},
              [](af_array *out, const af_array *in) { return af_bilateral(out, in[0], 1.5, 4, false); }, {x});
    }
}

TEST(Bilateral, WeighsByDistanceAndByDifference) {
    sweep_images(image_types(), image_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims);
        Tensor expected = paint(floats_for(type), dims, [&](Dims at) {
            Real sum = 0, total = 0;
            for (int k = 0; k < 25; k++) {
                int i = k % 5 - 2, j = k / 5 - 2;
                Real near = pixel(x, moved(at, i, j));
                Real weight = std::exp(-(i * i + j * j) / (2 * 1.5L * 1.5L) -
                                       square(near - pixel(x, at)) / (2 * 4 * 4));
                sum += weight * near, total += weight;
            }
            return sum / total;
        });
        check(form, {x},
              [](af_array *out, const af_array *in) { return af_bilateral(out, in[0], 1.5, 4, false); },
              {expected}, {16, 9});
    });
}

TEST(Bilateral, ASigmaOfZeroChangesNothing) {
    Tensor x = random_tensor(f32, {19, 15, 2});
    for (float spatial : {0.F, 1.5F})
        check(Form::packed, {x},
              [&](af_array *out, const af_array *in) {
                  return af_bilateral(out, in[0], spatial, 1.5F - spatial, false);
              },
              {x}, {1, 1});
}

TEST(MeanShift, MovesToTheMeanOfSimilarNeighbours) {
    for (int channels : {1, 3})
        sweep_images({f32, f64, u8, s16, s64}, {{9, 7, 3, 2}, {1, 5, 3}},
                     [&](af_dtype type, Dims dims, Form form) {
                         Tensor x = random_integers(type, dims, 3, 0, 40);
                         check(form, {x},
                               [&](af_array *out, const af_array *in) {
                                   return af_mean_shift(out, in[0], 1.5, 15.37F, 4, channels == 3);
                               },
                               {mean_shifted(x, 2, 15.37F, 4, channels)}, {4, 40});
                     });
}

TEST(Diffusion, TakesExplicitSteps) {
    for (int kind : some<int>({0, 1, 2}))
        sweep_images({f32, f64, u8}, {{9, 7, 2}, {1, 5}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims, 1, 0, 99), expected = x;
            for (int round = 0; round < 3; round++)
                expected = diffused(expected, 0.125, 1.5, kind == 1, kind == 2);
            check(form, {x},
                  [&](af_array *out, const af_array *in) {
                      return af_anisotropic_diffusion(out, in[0], 0.125, 1.5, 3,
                                                      kind == 1 ? AF_FLUX_QUADRATIC : AF_FLUX_DEFAULT,
                                                      kind == 2 ? AF_DIFFUSION_MCDE : AF_DIFFUSION_DEFAULT);
                  },
                  {expected}, {16, 99});
        });
}

TEST(Diffusion, LeavesAFlatImageAlone) {
    Tensor x = full({9, 7, 2}, 5);
    for (af_diffusion_eq kind : some<af_diffusion_eq>({AF_DIFFUSION_GRAD, AF_DIFFUSION_MCDE}))
        check(Form::packed, {x},
              [&](af_array *out, const af_array *in) {
                  return af_anisotropic_diffusion(out, in[0], 0.125, 1, 2, AF_FLUX_DEFAULT, kind);
              },
              {x});
}

TEST(Diffusion, GoesOnAwayFromAMissingPixel) {
    Tensor x = random_tensor(f32, {9, 7, 2});
    x[0] = NAN;
    Array out;
    ASSERT_OK(
        af_anisotropic_diffusion(out.out(), Array(x), 0.125, 1e6, 1, AF_FLUX_DEFAULT, AF_DIFFUSION_GRAD));
    Tensor seen = download(out);
    const Dims at{4, 3, 1, 0};
    Real around = pixel(x, moved(at, 1, 0)) + pixel(x, moved(at, -1, 0)) + pixel(x, moved(at, 0, 1)) +
                  pixel(x, moved(at, 0, -1));
    EXPECT_NEAR(pixel(seen, at), pixel(x, at) / 2 + around / 8, 1e-5);
    EXPECT_TRUE(std::isnan(seen[0].real()));
}

TEST(Deconvolution, LandweberDescendsTheSquaredError) {
    for (unsigned rounds : some<unsigned>({6, 1, 21}))
        sweep_images({f32, f64, u8}, {{9, 8, 2}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims, 1, 1, 99);
            check(form, {x, lopsided_blur()},
                  [&](af_array *out, const af_array *in) {
                      return af_iterative_deconv(out, in[0], in[1], rounds, 0.5,
                                                 AF_ITERATIVE_DECONV_LANDWEBER);
                  },
                  {iterated(x, static_cast<int>(rounds),
                            [](const Tensor &e, const Tensor &seen) { return descended(e, seen, 0.5, 0); })},
                  {64, 99});
        });
}

TEST(Deconvolution, RichardsonAndLucyScaleByTheRatio) {
    sweep_images({f32, f64, u8}, {{9, 8, 2}}, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims, 1, 1, 99), blur = lopsided_blur();
        Tensor expected = iterated(x, 4, [&](const Tensor &estimate, const Tensor &seen) {
            Tensor ratio = combined(seen, blurred(estimate, blur), std::divides<>());
            return combined(estimate, blurred(ratio, blur, true), std::multiplies<>());
        });
        check(form, {x, blur},
              [](af_array *out, const af_array *in) {
                  return af_iterative_deconv(out, in[0], in[1], 4, 0, AF_ITERATIVE_DECONV_RICHARDSONLUCY);
              },
              {expected}, {64, 99});
    });
}

TEST(Deconvolution, TikhonovIsWhereADampedDescentEnds) {
    sweep_images({f32, f64}, {{9, 8, 2}}, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims, 1, 1, 99);
        check(
            form, {x, lopsided_blur()},
            [](af_array *out, const af_array *in) {
                return af_inverse_deconv(out, in[0], in[1], 0.5, AF_INVERSE_DECONV_DEFAULT);
            },
            {iterated(x, 55, [](const Tensor &e, const Tensor &seen) { return descended(e, seen, 1, 0.5); })},
            {64, 99});
    });
}

TEST(Canny, OutlinesADiscWithOneThinClosedLine) {
    for (af_canny_threshold kind :
         some<af_canny_threshold>({AF_CANNY_THRESHOLD_MANUAL, AF_CANNY_THRESHOLD_AUTO_OTSU}))
        for (bool fast : some<bool>({false, true}))
            sweep_images({f32, u8, f64}, {{41, 41}}, [&](af_dtype type, Dims dims, Form form) {
                Tensor edges =
                    canny(Tensor(type, dims, disc(41, 12, 200).values), 0.2F, 0.6F, fast, kind, form);
                ASSERT_EQ(edges.type, b8);
                Real length = 0;
                Tensor rest = paint(b8, dims, [&](Dims at) {
                    length += pixel(edges, at);
                    EXPECT_TRUE(pixel(edges, at) == 0 ||
                                std::abs(std::hypot(at[0] - 20, at[1] - 20) - 12) < 1.25);
                    return 1 - pixel(edges, at);
                });
                EXPECT_LE(length, 8 * 12 + 4);
                EXPECT_EQ(count_of(flooded(edges, true)), 1);
                EXPECT_EQ(count_of(flooded(rest, false)), 2);
            });
}

TEST(Canny, KeepsTheWeakEdgesThatReachAStrongOne) {
    Tensor x = random_tensor(f32, {41, 41}, 5, 0, 255), weak = canny(x, 0.1F, 0.1F),
           strong = canny(x, 0.5F, 0.5F);
    Tensor labels = flooded(weak, true);
    std::set<Real> kept;
    for (dim_t k = 0; k < x.size(); k++)
        if (strong[k] != Value()) kept.insert(labels[k].real());
    ASSERT_TRUE(!kept.empty() && !kept.count(0) && kept.size() < count_of(labels));
    EXPECT_SAME(canny(x, 0.1F, 0.5F),
                generate(b8, x.dims, [&](dim_t k) { return kept.count(labels[k].real()); }));
}

TEST(Canny, FindsNothingInAFlatImage) {
    for (af_canny_threshold kind :
         some<af_canny_threshold>({AF_CANNY_THRESHOLD_MANUAL, AF_CANNY_THRESHOLD_AUTO_OTSU}))
        for (Real grey : {0.0, 0.3, 200.0})
            EXPECT_SAME(canny(full({41, 41}, grey), 0, 0.5F, false, kind), Tensor(b8, {41, 41}));
}

TEST(Canny, FindsTheSameEdgesAtAnyScaleAndBesideAnInfinity) {
    Tensor edges = canny(disc(41, 12), 0.2F, 0.6F), x = disc(41, 12);
    for (Real height : {0x1p-100, 0x1p126}) EXPECT_SAME(canny(disc(41, 12, height), 0.2F, 0.6F), edges);
    x[0] = INFINITY;
    EXPECT_SAME(canny(x, 0.2F, 0.6F), edges);
}

TEST(Filters, TakeAColumnOnePixelAndNone) {
    Array mask(full({3, 3}));
    for (Dims dims : some<Dims>({{0, 3}, {7}, {1}, {3, 3, 0}}, 2)) {
        Tensor x = full(dims, 5), zeros(f32, dims);
        auto all = [&](af_array *out, const af_array *in) {
            EXPECT_OK(af_dilate(out, in[0], mask));
            EXPECT_OK(af_bilateral(out + 1, in[0], 1.5, 4, false));
            EXPECT_OK(af_mean_shift(out + 2, in[0], 1.5, 4, 1, false));
            return af_anisotropic_diffusion(out + 3, in[0], 0.125, 1, 1, AF_FLUX_DEFAULT, AF_DIFFUSION_GRAD);
        };
        check(Form::packed, {x}, all, {x, x, x, x});
        check(Form::packed, {x},
              [](af_array *out, const af_array *in) {
                  EXPECT_OK(af_gradient(out, out + 1, in[0]));
                  return af_sobel_operator(out + 2, out + 3, in[0], 3);
              },
              {zeros, zeros, zeros, zeros});
    }
}

TEST(Filters, RefuseBadArguments) {
    Array image(Tensor(f32, {6, 6})), cube(Tensor(f32, {2, 2, 2})), complex(Tensor(c32, {4, 4})),
        empty(Tensor(f32, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "mask is", af_dilate(out, image, empty));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "mask is", af_erode(out, image, cube));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "mask is", af_erode3(out, cube, Array(Tensor(f32, {2, 2, 2, 2}))));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2 dimensions", af_erode(out, image, Array(full(3))));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "3 dimensions", af_erode3(out, cube, image));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c32", af_erode(out, complex, image));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "mask", af_erode(out, image, nullptr));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "wind_width", af_minfilt(out, image, 3, 0, AF_PAD_ZERO));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "edge_pad", af_maxfilt(out, image, 3, 3, static_cast<af_border_type>(4)));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "rows", af_gaussian_kernel(out, -1, 3, 1, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "sigma_c", af_gaussian_kernel(out, 3, 3, 1, NAN));
    EXPECT_ERROR(AF_ERR_ARG, af_gradient(out, nullptr, image));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "ker_size", af_sobel_operator(out, out + 1, image, 5));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "spatial_sigma", af_bilateral(out, image, 1e9, 1, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "chromatic_sigma", af_bilateral(out, image, 1, NAN, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "iter", af_mean_shift(out, image, 1, 1, 0, false));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "3 channels", af_mean_shift(out, image, 1, 1, 1, true));
    EXPECT_ERROR_SAYING(
        AF_ERR_ARG, "conductance",
        af_anisotropic_diffusion(out, image, 0.1F, 0, 1, AF_FLUX_DEFAULT, AF_DIFFUSION_DEFAULT));
    EXPECT_ERROR_SAYING(
        AF_ERR_TYPE, "c32",
        af_anisotropic_diffusion(out, complex, 0.1F, 1, -1U, AF_FLUX_DEFAULT, AF_DIFFUSION_DEFAULT));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "at least 5",
                        af_canny(out, cube, AF_CANNY_THRESHOLD_MANUAL, 0, 1, 3, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "low_threshold",
                        af_canny(out, image, AF_CANNY_THRESHOLD_MANUAL, NAN, 1, 3, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "iterations",
                        af_iterative_deconv(out, image, image, 0, 1, AF_ITERATIVE_DECONV_DEFAULT));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "ker is",
                        af_iterative_deconv(out, image, cube, 1, 1, AF_ITERATIVE_DECONV_DEFAULT));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "gamma",
                        af_inverse_deconv(out, image, image, 0, AF_INVERSE_DECONV_DEFAULT));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "psf is",
                        af_inverse_deconv(out, image, empty, 1, AF_INVERSE_DECONV_DEFAULT));
}
