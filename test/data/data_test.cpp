// Generated arrays, rearrangements and selection.
#include <algorithm>
#include <climits>

#include "support/harness.h"

namespace {

Tensor by_position(af_dtype type, Dims dims, const std::function<Value(Dims)> &element) {
    return generate(type, dims, [&](dim_t i) { return element(dims.coordinates(i)); });
}

// A rearrangement does the same to every type of one size.
const Types sizes = {f32, c64, f16, s64, u8};
const Shapes shapes = {1, 257, {1, 35}, {33, 17}, {4, 3, 5, 2}};

void rearranges(const Types &types, const Shapes &over,
                const std::function<af_err(af_array *, af_array)> &call,
                const std::function<Tensor(const Tensor &)> &reference) {
    sweep(types, over, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims, 1, 1, 100);
        check(form, {x}, [&](af_array *out, const af_array *in) { return call(out, in[0]); }, {reference(x)});
    });
}

dim_t wrap(dim_t i, dim_t length) { return (i % length + length) % length; }

} // namespace

TEST(Generate, Constants) {
    sweep(all_types(), {0, {33, 2, 3}}, [](af_dtype type, Dims dims, Form) {
        Array x;
        ASSERT_OK(af_constant(x.out(), 1.75, dims.count() ? 4 : 0, dims.data(), type));
        EXPECT_SAME(x, generate(type, dims, [](dim_t) { return 1.75; }));
        if (!is_complex(type)) return;
        ASSERT_OK(af_constant_complex(x.out(), 0.1, -2, 4, dims.data(), type));
        EXPECT_SAME(x, generate(type, dims, [](dim_t) { return Value(0.1, -2); }));
    });
    Array x;
    ASSERT_OK(af_constant_long(x.out(), LLONG_MIN + 1, 1, Dims(1).data()));
    EXPECT_SAME(x, column(s64, {LLONG_MIN + 1}));
    ASSERT_OK(af_constant_ulong(x.out(), ULLONG_MAX, 1, Dims(1).data()));
    EXPECT_SAME(x, column(u64, {ULLONG_MAX}));
}

TEST(Generate, NumbersSaturateButSmallNegativeIntegersWrap) {
    auto made = [](double number, af_dtype type) {
        Array x;
        EXPECT_OK(af_constant(x.out(), number, 1, Dims(1).data(), type));
        return download(x)[0].real();
    };
    EXPECT_EQ(made(5, b8), 1);
    EXPECT_EQ(made(0.5, b8), 1);
    EXPECT_EQ(made(256, b8), 1);
    EXPECT_EQ(made(40000, s16), SHRT_MAX);
    EXPECT_EQ(made(300, u8), UCHAR_MAX);
    EXPECT_EQ(made(-1.5, u8), 0);
    EXPECT_EQ(made(-1e10, u32), 0);
    EXPECT_EQ(made(NAN, u16), 0);
    EXPECT_EQ(made(-1, u8), UCHAR_MAX);
    EXPECT_EQ(made(-1, u32), UINT_MAX);
    EXPECT_EQ(made(-1, u64), ULLONG_MAX);
    Array bytes(column(b8, {1, 0}));
    ASSERT_OK(af_replace_scalar(bytes, bytes, 3));
    EXPECT_EQ(download(bytes).values, (std::vector<Value>{1, 1}));
}

TEST(Generate, RangeAndIota) {
    sweep(without(real_types(), {b8}), {{300, 3, 2, 2}}, [](af_dtype type, Dims dims, Form) {
        Array x;
        for (int axis : {-1, 1, 3}) {
            ASSERT_OK(af_range(x.out(), 4, dims.data(), axis, type));
            EXPECT_SAME(x, by_position(type, dims, [&](Dims at) { return at[std::max(axis, 0)]; }));
        }
        ASSERT_OK(af_iota(x.out(), 2, Dims(5, 3).data(), 3, Dims(2, 1, 2).data(), type));
        EXPECT_SAME(x, by_position(type, {10, 3, 2}, [](Dims at) { return at[0] % 5 + 5 * at[1]; }));
    });
}

TEST(Generate, Identity) {
    sweep(all_types(), {0, 3, {5, 7, 2}}, [](af_dtype type, Dims dims, Form) {
        Array x;
        ASSERT_OK(af_identity(x.out(), dims.count() ? 4 : 0, dims.data(), type));
        EXPECT_SAME(x, by_position(type, dims, [](Dims at) { return at[0] == at[1]; }));
    });
}

TEST(Layout, Flips) {
    for (int axis : {0, 1, 3})
        rearranges(
            axis ? Types{f32} : all_types(), mixed_shapes(),
            [&](af_array *out, af_array in) { return af_flip(out, in, axis); },
            [&](const Tensor &x) {
                return by_position(x.type, x.dims,
                                   [&](Dims at) { return x.at(at.with(axis, x.dims[axis] - 1 - at[axis])); });
            });
}

TEST(Layout, ShiftsByAnyDistance) {
    const std::array<int, 4> by = {-300, INT_MAX, 2, INT_MIN};
    rearranges(
        sizes, shapes,
        [&](af_array *out, af_array in) { return af_shift(out, in, by[0], by[1], by[2], by[3]); },
        [&](const Tensor &x) {
            return by_position(x.type, x.dims, [&](Dims at) {
                for (int d = 0; d < 4; d++) at[d] = wrap(at[d] - by.at(d), x.dims[d]);
                return x.at(at);
            });
        });
}

TEST(Layout, Tiles) {
    rearranges(
        sizes, shapes, [](af_array *out, af_array in) { return af_tile(out, in, 3, 1, 2, 2); },
        [](const Tensor &x) {
            return by_position(x.type, {3 * x.dims[0], x.dims[1], 2 * x.dims[2], 2 * x.dims[3]},
                               [&](Dims at) {
                                   for (int d = 0; d < 4; d++) at[d] %= x.dims[d];
                                   return x.at(at);
                               });
        });
}

TEST(Layout, ReordersEveryWay) {
    std::array<unsigned, 4> order = {0, 1, 2, 3};
    for (int turn = 0; turn == 0 || std::next_permutation(order.begin(), order.end()); turn++) {
        if (!thorough() && turn % 6 != 3) continue;
        rearranges(
            {sizes[turn % sizes.size()]}, {{35, 3, 33, 2}},
            [&](af_array *out, af_array in) {
                return af_reorder(out, in, order[0], order[1], order[2], order[3]);
            },
            [&](const Tensor &x) {
                Dims dims, from;
                for (int d = 0; d < 4; d++) dims[d] = x.dims[order.at(d)];
                return by_position(x.type, dims, [&](Dims at) {
                    for (int d = 0; d < 4; d++) from[order.at(d)] = at[d];
                    return x.at(from);
                });
            });
    }
}

TEST(Layout, Reshapes) {
    rearranges(sizes, mixed_shapes(), af_flat,
               [](const Tensor &x) { return Tensor(x.type, x.size(), x.values); });
    rearranges(
        sizes, {120, {4, 3, 5, 2}},
        [](af_array *out, af_array in) { return af_moddims(out, in, 3, Dims(10, 1, 12).data()); },
        [](const Tensor &x) {
            return Tensor(x.type, {10, 1, 12}, x.values);
        });
}

TEST(Layout, PadsFurtherThanTheArrayIsLong) {
    const Dims before(9, 0, 1, 0), after(2, 7, 0, 0);
    for (af_border_type border : {AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE, AF_PAD_PERIODIC})
        rearranges(
            thorough() ? sizes : Types{f32}, {1, {4, 3, 2, 2}},
            [&](af_array *out, af_array in) {
                return af_pad(out, in, 3, before.data(), 2, after.data(), border);
            },
            [&](const Tensor &x) {
                Dims dims;
                for (int d = 0; d < 4; d++) dims[d] = before[d] + x.dims[d] + after[d];
                return by_position(x.type, dims, [&](Dims at) {
                    for (int d = 0; d < 4; d++) {
                        dim_t i = at[d] - before[d], n = x.dims[d];
                        if (border == AF_PAD_ZERO && (i < 0 || i >= n)) return Value(0);
                        if (border == AF_PAD_PERIODIC) i = wrap(i, n);
                        if (border == AF_PAD_SYM) i = std::min(wrap(i, 2 * n), wrap(-1 - i, 2 * n));
                        at[d] = std::clamp<dim_t>(i, 0, n - 1);
                    }
                    return x.at(at);
                });
            });
}

TEST(Layout, Diagonals) {
    for (int number : {0, 2, -3}) {
        dim_t row = std::max(-number, 0), col = std::max(number, 0);
        rearranges(
            number ? Types{f32} : sizes, {5, {9, 2}},
            [&](af_array *out, af_array in) { return af_diag_create(out, in, number); },
            [&](const Tensor &x) {
                dim_t side = x.dims[0] + row + col;
                return by_position(x.type, {side, side, x.dims[1]}, [&](Dims at) {
                    return at[1] - at[0] == number ? x.at({at[0] - row, at[2]}) : 0;
                });
            });
        rearranges(
            number ? Types{f32} : sizes, {{3, 2}, {9, 5}, {4, 9, 2, 2}},
            [&](af_array *out, af_array in) { return af_diag_extract(out, in, number); },
            [&](const Tensor &x) {
                Dims dims(std::min(x.dims[0] - row, x.dims[1] - col), 1, x.dims[2], x.dims[3]);
                return by_position(x.type, dims, [&](Dims at) {
                    return x.at({at[0] + row, at[0] + col, at[2], at[3]});
                });
            });
    }
}

TEST(Layout, Triangles) {
    for (bool upper : {false, true})
        for (bool unit : {false, true})
            rearranges(
                upper && unit ? all_types() : Types{f32}, {0, {33, 5}, {4, 9, 2}},
                [&](af_array *out, af_array in) { return (upper ? af_upper : af_lower)(out, in, unit); },
                [&](const Tensor &x) {
                    return by_position(x.type, x.dims, [&](Dims at) {
                        if (at[0] == at[1]) return unit ? 1 : x.at(at);
                        return (at[0] < at[1]) == upper ? x.at(at) : 0;
                    });
                });
}

TEST(Layout, JoinsAndSkipsEmptyParts) {
    for (int axis = 0; axis < 4; axis++)
        sweep(axis ? Types{f32} : sizes, {33, {4, 3, 5, 2}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor a = random_tensor(type, dims, 1), b = random_tensor(type, dims.with(axis, 3), 2);
            Tensor joined = by_position(type, dims.with(axis, dims[axis] + 3), [&](Dims at) {
                return at[axis] < dims[axis] ? a.at(at) : b.at(at.with(axis, at[axis] - dims[axis]));
            });
            check(form, {a, b},
                  [&](af_array *out, const af_array *in) { return af_join(out, axis, in[0], in[1]); },
                  {joined});
            check(form, {Tensor(s32, 0), a, Tensor(type, {2, 0}), b},
                  [&](af_array *out, const af_array *in) { return af_join_many(out, axis, 4, in); },
                  {joined});
        });
}

TEST(Layout, JoinsManyShortRows) {
    Tensor a = random_tensor(f32, {1, 50001}, 1), b = random_tensor(f32, {3, 50001}, 2);
    Array first(a), second(b), none(Tensor(f32, 0)), joined;
    af_array parts[] = {first, none, second, second};
    ASSERT_OK(af_join_many(joined.out(), 0, 4, parts));
    EXPECT_SAME(joined, by_position(f32, {7, 50001}, [&](Dims at) {
                    return at[0] ? b.at(at.with(0, (at[0] - 1) % 3)) : a.at(at);
                }));
}

TEST(Layout, JoinsThousandsOfParts) {
    Array part(column(f32, {1, 2})), joined;
    std::vector<af_array> parts(2000, part);
    ASSERT_OK(af_join_many(joined.out(), 1, parts.size(), parts.data()));
    EXPECT_SAME(joined, generate(f32, {2, 2000}, [](dim_t i) { return i % 2 + 1; }));
}

TEST(Select, ChoosesAndReplaces) {
    sweep(all_types(), {0, {33, 5}}, [](af_dtype type, Dims dims, Form form) {
        Tensor c = random_tensor(b8, dims, 1), a = random_tensor(type, dims, 2),
               b = random_tensor(type, dims.with(1, 1), 3);
        Tensor chosen =
            by_position(type, dims, [&](Dims at) { return c.at(at) != 0.0L ? a.at(at) : b.at(at); });
        check(form, {c, a, b},
              [](af_array *out, const af_array *in) { return af_select(out, in[0], in[1], in[2]); },
              {chosen});
        for (bool watched : {false, true}) {
            Array target(a, form), other = watched ? target : Array(a);
            ASSERT_OK(af_replace(target, Array(c, form), Array(b, form)));
            EXPECT_SAME(target, chosen);
            EXPECT_SAME(other, a);
        }
    });
}

TEST(Select, KeepsEveryBitOfAScalar) {
    Array cond(column(b8, {1, 0})), reals(column(f32, {1, 2})), longs(column(s64, {1, 2})),
        naturals(column(u64, {1, 2})), x;
    ASSERT_OK(af_select_scalar_l(x.out(), cond, 0.5, reals));
    EXPECT_SAME(x, column(f32, {0.5, 2}));
    ASSERT_OK(af_select_scalar_r(x.out(), cond, reals, 0.5));
    EXPECT_SAME(x, column(f32, {1, 0.5}));
    ASSERT_OK(af_select_scalar_l_long(x.out(), cond, -LLONG_MAX, longs));
    EXPECT_SAME(x, column(s64, {-LLONG_MAX, 2}));
    ASSERT_OK(af_select_scalar_r_long(x.out(), cond, longs, -LLONG_MAX));
    EXPECT_SAME(x, column(s64, {1, -LLONG_MAX}));
    ASSERT_OK(af_select_scalar_l_ulong(x.out(), cond, ULLONG_MAX, naturals));
    EXPECT_SAME(x, column(u64, {ULLONG_MAX, 2}));
    ASSERT_OK(af_select_scalar_r_ulong(x.out(), cond, naturals, ULLONG_MAX));
    EXPECT_SAME(x, column(u64, {1, ULLONG_MAX}));
    ASSERT_OK(af_replace_scalar(reals, cond, 0.5));
    EXPECT_SAME(reals, column(f32, {1, 0.5}));
    ASSERT_OK(af_replace_scalar_long(longs, cond, -LLONG_MAX));
    EXPECT_SAME(longs, column(s64, {1, -LLONG_MAX}));
    ASSERT_OK(af_replace_scalar_ulong(naturals, cond, ULLONG_MAX));
    EXPECT_SAME(naturals, column(u64, {1, ULLONG_MAX}));
}

TEST(Data, RefusesBadArguments) {
    Array x(Tensor(f32, {3, 2})), narrow(Tensor(f32, 4)), integers(Tensor(s32, {3, 2})),
        mask(Tensor(b8, {3, 2})), cube(Tensor(f32, {2, 2, 2}));
    const Dims two(2), negative(-1), vast(LLONG_MAX);
    EXPECT_ERROR(AF_ERR_SIZE, af_constant(out, 1, 1, negative.data(), f32));
    EXPECT_ERROR(AF_ERR_TYPE, af_constant_complex(out, 1, 2, 1, two.data(), f32));
    EXPECT_ERROR(AF_ERR_ARG, af_range(out, 1, two.data(), 4, f32));
    EXPECT_ERROR(AF_ERR_TYPE, af_iota(out, 1, two.data(), 1, two.data(), c32));
    EXPECT_ERROR(AF_ERR_SIZE, af_tile(out, x, 0, 1, 1, 1));
    EXPECT_ERROR(AF_ERR_SIZE, af_tile(out, x, UINT_MAX, UINT_MAX, UINT_MAX, UINT_MAX));
    EXPECT_ERROR(AF_ERR_SIZE, af_reorder(out, x, 1, 1, 2, 3));
    EXPECT_ERROR(AF_ERR_SIZE, af_reorder(out, x, 32, 1, 2, 3));
    EXPECT_ERROR(AF_ERR_ARG, af_flip(out, x, 4));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "6 elements", af_moddims(out, x, 1, two.data()));
    EXPECT_ERROR(AF_ERR_SIZE, af_diag_create(out, cube, 0));
    EXPECT_ERROR(AF_ERR_SIZE, af_diag_create(out, narrow, INT_MIN));
    EXPECT_ERROR(AF_ERR_SIZE, af_diag_extract(out, narrow, 0));
    EXPECT_ERROR(AF_ERR_SIZE, af_join(out, 1, x, narrow));
    EXPECT_ERROR(AF_ERR_ARG, af_join(out, 0, x, integers));
    EXPECT_ERROR(AF_ERR_ARG, af_join_many(out, 0, 0, x.address()));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "begin_dims",
                        af_pad(out, x, 1, negative.data(), 1, two.data(), AF_PAD_ZERO));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "end_dims", af_pad(out, x, 1, two.data(), 1, vast.data(), AF_PAD_ZERO));
    EXPECT_ERROR(AF_ERR_SIZE, af_pad(out, Array(Tensor(f32, 0)), 1, two.data(), 1, two.data(), AF_PAD_SYM));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "cond", af_select(out, x, x, x));
    EXPECT_ERROR(AF_ERR_ARG, af_select(out, mask, x, integers));
    EXPECT_ERROR(AF_ERR_SIZE, af_select(out, mask, x, narrow));
    EXPECT_ERROR(AF_ERR_SIZE, af_replace(Array(Tensor(f32, 3)), mask, x));
}
