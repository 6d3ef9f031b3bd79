// Scans, af_where and the reductions by key, against plain loops.
#include "support/harness.h"

namespace {

const Types scan_types = all_types();
const std::array<af_binary_op, 4> binary_ops{AF_BINARY_ADD, AF_BINARY_MUL, AF_BINARY_MIN, AF_BINARY_MAX};

af_dtype widened(af_dtype type) {
    if (type == f16) return f32;
    return size_of(type) >= 4 ? type : type == s8 || type == s16 ? s32 : u32;
}

Value identity(af_binary_op op, af_dtype type) {
    if (op == AF_BINARY_ADD || op == AF_BINARY_MUL) return op == AF_BINARY_MUL;
    if (is_floating(type)) return op == AF_BINARY_MIN ? INFINITY : -INFINITY;
    Real span = std::ldexp(1.0L, 8 * static_cast<int>(size_of(type))),
         least = is_signed(type) ? -span / 2 : 0;
    return op == AF_BINARY_MIN ? least + span - 1 : least;
}

Value combine(af_binary_op op, Value a, Value b) {
    if (op == AF_BINARY_ADD) return a + b;
    if (op == AF_BINARY_MUL) return a * b;
    return op == AF_BINARY_MIN ? std::fmin(a.real(), b.real()) : std::fmax(a.real(), b.real());
}

dim_t stride_of(const Dims &dims, int axis) {
    dim_t stride = 1;
    for (int d = 0; d < axis; d++) stride *= dims[d];
    return stride;
}

// `keys` may be null.
Tensor scanned(const Tensor &x, const Tensor *keys, int axis, af_binary_op op, bool inclusive) {
    Tensor running(widened(x.type), x.dims), out = running;
    dim_t stride = stride_of(x.dims, axis), length = x.dims[axis];
    for (dim_t i = 0; i < x.size(); i++) {
        bool head = i / stride % length == 0 || (keys && (*keys)[i] != (*keys)[i - stride]);
        Value before = head ? identity(op, out.type) : running[i - stride];
        running[i] = combine(op, before, x[i]);
        out[i] = inclusive ? running[i] : before;
    }
    return out;
}

// Whole numbers whose running results are exact in any order, and keep changing.
Tensor operands(af_dtype type, Dims dims, af_binary_op op) {
    Tensor x = random_integers(type, dims);
    for (dim_t i = 0; i < x.size(); i++) {
        if (op == AF_BINARY_MUL) x[i] = i % 997 == 3 && i < 9000 ? 2 : x[i].real() < 0 ? -1 : 1;
        if (op == AF_BINARY_MIN) x[i] += static_cast<Real>(x.size() - i);
        if (op == AF_BINARY_MAX) x[i] += static_cast<Real>(i);
    }
    return {type, dims, x.values};
}

// Runs along an axis: of one element, of a few, and of more than a tile. Keys come back after other runs.
Tensor run_keys(af_dtype type, Dims dims, int axis) {
    dim_t stride = stride_of(dims, axis);
    return generate(type, dims, [&](dim_t i) {
        dim_t position = i / stride % dims[axis] + i % stride;
        dim_t length = position < 9 ? 1 : position < 3000 ? 37 : 15000;
        return static_cast<Real>(position / length % 3);
    });
}

void check_scan(af_dtype type, Dims dims, Form form, int axis, af_binary_op op, bool inclusive) {
    SCOPED_TRACE(testing::Message() << dims << " axis " << axis << " op " << op << " inclusive "
                                    << inclusive);
    Tensor x = operands(type, dims, op);
    auto scan = [&](af_array *out, const af_array *in) { return af_scan(out, in[0], axis, op, inclusive); };
    check(form, {x}, scan, {scanned(x, nullptr, axis, op, inclusive)});
}

using ByKey = af_err (*)(af_array *, af_array *, af_array, af_array, int);

// The reduction of x, which has been prepared, as the keys of the runs and their results.
Tensors reduced(const Tensor &keys, const Tensor &x, int axis, af_binary_op op) {
    std::vector<Value> distinct;
    std::vector<dim_t> run_of;
    for (dim_t i = 0; i < keys.size(); i++) {
        if (!i || keys[i] != keys[i - 1]) distinct.push_back(keys[i]);
        run_of.push_back(static_cast<dim_t>(distinct.size()) - 1);
    }
    Tensor out(x.type, x.dims.with(axis, static_cast<dim_t>(distinct.size())));
    for (Value &value : out.values) value = identity(op, x.type);
    for (dim_t i = 0; i < x.size(); i++) {
        Dims at = x.dims.coordinates(i);
        Value &result = out.at(at.with(axis, run_of[at[axis]]));
        result = combine(op, result, x[i]);
    }
    return {column(keys.type, distinct), out};
}

void check_by_key(ByKey function, af_binary_op op, const Types &types,
                  const std::function<Tensor(const Tensor &)> &prepare) {
    sweep(types, {1, 18001, {70, 3}, {3, 70, 2}}, [&](af_dtype type, Dims dims, Form form) {
        int axis = dims[0] == 3;
        Tensor keys = run_keys(axis ? u32 : s32, dims[axis], 0), x = operands(type, dims, op);
        auto reduce = [&](af_array *out, const af_array *in) {
            return function(out, out + 1, in[0], in[1], axis);
        };
        check(form, {keys, x}, reduce, reduced(keys, prepare(x), axis, op));
    });
}

Tensor as(af_dtype type, const Tensor &x) { return {type, x.dims, x.values}; }

} // namespace

TEST(Scan, SumsEveryTypeAlongEveryAxis) {
    sweep(scan_types, mixed_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims);
        for (int axis = 0; axis < AF_MAX_DIMS; axis++)
            check(form, {x}, [&](af_array *out, const af_array *in) { return af_accum(out, in[0], axis); },
                  {scanned(x, nullptr, axis, AF_BINARY_ADD, true)});
    });
}

TEST(Scan, CrossesTileEdgesInEachElementSize) {
    for (auto [type, tile] : {std::pair{s32, 6912}, {u64, 3328}, {c64, 1280}}) {
        if (sample({type}).empty()) continue;
        for (dim_t length : {2, 7, 8, 9, 27, 28, 4095, 4096, 4097, tile - 1, tile, tile + 1, 3 * tile + 5})
            for (bool inclusive : {true, false})
                check_scan(type, length, Form::offset, 0, AF_BINARY_ADD, inclusive);
    }
}

TEST(Scan, KeepsLinesApart) {
    for (Dims dims : {Dims{2, 4100}, {27, 300}, {6912, 2}, {6913, 3}, {513, 17}, {3, 257, 16}})
        for (int axis : {0, 1})
            for (bool inclusive : {true, false})
                check_scan(s32, dims, Form::packed, axis, AF_BINARY_ADD, inclusive);
}

TEST(Scan, TakesEachOperation) {
    Types types = thorough() ? without(scan_types, {c32, c64, f16}) : Types{f32};
    for (af_binary_op op : binary_ops)
        sweep(types, {7001, {3, 300}}, [&](af_dtype type, Dims dims, Form form) {
            for (bool inclusive : {true, false}) check_scan(type, dims, form, dims[0] == 3, op, inclusive);
        });
    check_scan(c32, 7001, Form::packed, 0, AF_BINARY_MUL, true);
}

TEST(Scan, ExclusiveAlongAUnitAxisIsTheIdentity) { check_scan(u8, 5, Form::packed, 2, AF_BINARY_MUL, false); }

TEST(Scan, ExtremesSkipNaN) {
    Array x(column(f32, {NAN, 3, NAN, 1, 5})), out;
    ASSERT_OK(af_scan(out.out(), x, 0, AF_BINARY_MIN, true));
    EXPECT_SAME(out, column(f32, {NAN, 3, 3, 1, 1}));
    ASSERT_OK(af_scan(out.out(), x, 0, AF_BINARY_MAX, false));
    EXPECT_SAME(out, column(f32, {-INFINITY, NAN, 3, 3, 3}));
}

TEST(Scan, AProductComesBackIntoRange) {
    for (af_dtype type : sample({f32, f64})) {
        Real huge = type == f32 ? 0x1p100 : 0x1p1000;
        Array x(column(type, {huge, 3 * huge, 1 / huge, 1 / huge, -2})), keys(column(u8, {1, 1, 1, 1, 2})),
            run_keys, out;
        ASSERT_OK(af_scan(out.out(), x, 0, AF_BINARY_MUL, true));
        EXPECT_SAME(out, column(type, {huge, INFINITY, 3 * huge, 3, -6}));
        ASSERT_OK(af_product_by_key(run_keys.out(), out.out(), keys, x, 0));
        EXPECT_SAME(out, column(type, {3, -2}));
    }
}

TEST(Scan, ALongSumLosesNoOnes) {
    dim_t length = 1 << 25;
    Array ones, sums;
    double last = 0;
    ASSERT_OK(af_constant(ones.out(), 1, 1, &length, f32));
    ASSERT_OK(af_accum(sums.out(), ones, 0));
    ASSERT_OK(af_max_all(&last, nullptr, sums));
    EXPECT_EQ(last, length);
}

TEST(Scan, MoreThan2To31Elements) {
    if (!thorough() || active_backend() == AF_BACKEND_CPU) GTEST_SKIP() << "Needs 17 GB of a GPU's memory.";
    dim_t length = (1LL << 31) + 1000;
    const af_seq end = {-2, -1, 1};
    Array x, sums;
    ASSERT_OK(af_constant(x.out(), 1, 1, &length, u32));
    af_err error = af_accum(sums.out(), x, 0);
    if (error == AF_ERR_NO_MEM) GTEST_SKIP() << last_error();
    ASSERT_OK(error);
    ASSERT_OK(af_index(x.out(), sums, 1, &end));
    EXPECT_SAME(x, column(u32, {Real(length - 1), Real(length)}));
    x = sums = Array();
    EXPECT_OK(af_device_gc());
}

TEST(Scan, RepeatsToTheBit) {
    Tensor x = random_tensor(f32, 300000, 1, 0, 1);
    Array in(x), first, again;
    ASSERT_OK(af_accum(first.out(), in, 0));
    Tensor sums = download(first);
    EXPECT_SAME(sums, scanned(x, nullptr, 0, AF_BINARY_ADD, true), {16});
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(af_accum(again.out(), in, 0));
        EXPECT_SAME(again, sums);
    }
}

TEST(ScanByKey, StartsAgainAtEachRun) {
    int turn = 0;
    for (af_binary_op op : binary_ops)
        for (Dims dims : {Dims{1}, {40000}, {3500, 3}, {3, 9000}, {2, 3, 50, 2}}) {
            int axis = dims[0] == 3 ? 1 : dims[0] == 2 ? 2 : 0;
            af_dtype key_type = thorough() ? Types{s32, u32, s64, u64}[turn++ % 4] : s32;
            Tensor keys = run_keys(key_type, dims, axis), x = operands(f32, dims, op);
            for (bool inclusive : {true, false}) {
                SCOPED_TRACE(testing::Message() << dims << " op " << op << " inclusive " << inclusive);
                auto scan = [&](af_array *out, const af_array *in) {
                    return af_scan_by_key(out, in[0], in[1], axis, op, inclusive);
                };
                check(forms()[turn % forms().size()], {keys, x}, scan,
                      {scanned(x, &keys, axis, op, inclusive)});
            }
        }
}

TEST(Where, ListsThePlacesThatAreNotZero) {
    Shapes shapes = mixed_shapes();
    shapes.emplace_back(16385);
    sweep(scan_types, shapes, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims, 2, -1, 1);
        std::vector<Value> places;
        for (dim_t i = 0; i < x.size(); i++)
            if (x[i] != Value()) places.emplace_back(i);
        check(form, {x}, [](af_array *out, const af_array *in) { return af_where(out, in[0]); },
              {column(u32, places)});
    });
}

TEST(Where, TakesBlocksThatAreEmptyFullOrShort) {
    for (dim_t length : {32768, 33001})
        for (dim_t period : {1, 255, 1000, 32767}) {
            // A mask may hold any byte.
            std::vector<unsigned char> bytes(length);
            std::vector<Value> places;
            for (dim_t i = 0; i < length; i += period) bytes[i] = 1 + i % 255, places.emplace_back(i);
            Array mask, out;
            ASSERT_OK(af_create_array(mask.out(), bytes.data(), 1, &length, b8));
            ASSERT_OK(af_where(out.out(), mask));
            EXPECT_SAME(out, column(u32, places)) << length << " by " << period;
        }
}

TEST(Where, TakesNaNButNoZero) {
    Array out;
    ASSERT_OK(af_where(out.out(), Array(column(f32, {-0.0, NAN, 0, 1}))));
    EXPECT_SAME(out, column(u32, {1, 3}));
    ASSERT_OK(af_where(out.out(), Array(Tensor(f32, {3, 4}))));
    EXPECT_SAME(out, column(u32, {}));
}

TEST(ByKey, SumsAndMultiplies) {
    auto widen = [](const Tensor &x) { return as(widened(x.type), x); };
    check_by_key(af_sum_by_key, AF_BINARY_ADD, all_types(), widen);
    check_by_key(af_product_by_key, AF_BINARY_MUL, thorough() ? without(all_types(), {b8}) : Types{f32},
                 widen);
}

TEST(ByKey, FindsExtremes) {
    Types types = thorough() ? real_types() : Types{f32};
    check_by_key(af_min_by_key, AF_BINARY_MIN, types, [](const Tensor &x) { return x; });
    check_by_key(af_max_by_key, AF_BINARY_MAX, types, [](const Tensor &x) { return x; });
}

// A CPU first reduces pieces of the runs.
TEST(ByKey, TakesRunsOfAnyLengthInSeveralColumns) {
    const Dims dims(thorough() ? 9001 : 4500, 2);
    for (dim_t run : {2, 7, 255, 256, 257, 3000, 10000})
        for (af_dtype type : sample({f32, s64, f64})) {
            Tensor keys = generate(s32, dims[0], [&](dim_t i) -> Real { return i / run % 3; }),
                   x = random_integers(type, dims);
            Array run_keys, out;
            ASSERT_OK(af_sum_by_key(run_keys.out(), out.out(), Array(keys), Array(x), 0));
            EXPECT_SAME(out, reduced(keys, x, 0, AF_BINARY_ADD)[1]) << run;
            for (dim_t i = 1; is_floating(type) && i < dims[0]; i += 3) x[i] = NAN;
            ASSERT_OK(af_min_by_key(run_keys.out(), out.out(), Array(keys), Array(x), 0));
            Tensors expected = reduced(keys, x, 0, AF_BINARY_MIN);
            EXPECT_SAME(run_keys, expected[0]) << run;
            EXPECT_SAME(out, expected[1]) << run;
        }
}

TEST(ByKey, TestsAndCounts) {
    Tensor keys = column(s32, {0, 2, 2, 9, 9, 0, 0, 0}), x = column(f32, {0, 1, -2, 0, 0, 0, 0.5, NAN});
    auto expect = [&](ByKey function, const Tensor &values, const Tensor &results) {
        auto reduce = [&](af_array *out, const af_array *in) {
            return function(out, out + 1, in[0], in[1], 0);
        };
        check(Form::packed, {keys, values}, reduce, {column(s32, {0, 2, 9, 0}), results});
    };
    expect(af_all_true_by_key, x, column(b8, {0, 1, 0, 0}));
    expect(af_any_true_by_key, x, column(b8, {0, 1, 0, 1}));
    expect(af_count_by_key, x, column(u32, {0, 2, 0, 2}));
    expect(af_product_by_key, as(b8, x), column(b8, {0, 1, 0, 0}));
}

TEST(ByKey, ReplacesNaN) {
    Array keys(Tensor(s32, {1, 4}, {1, 1, 2, 2})), x(column(f32, {2, NAN, NAN, NAN})), run_keys, out;
    ASSERT_OK(af_sum_by_key_nan(run_keys.out(), out.out(), keys, x, 0, 5));
    EXPECT_SAME(out, column(f32, {7, 10}));
    ASSERT_OK(af_product_by_key_nan(run_keys.out(), out.out(), keys, x, 0, 5));
    EXPECT_SAME(out, column(f32, {10, 25}));
    EXPECT_SAME(run_keys, column(s32, {1, 2}));
}

TEST(ByKey, AnExtremeOfNothingButNaNIsNaN) {
    Array keys(column(s32, {1, 1, 2, 2})), x(column(f32, {NAN, NAN, NAN, 4})), other, out;
    ASSERT_OK(af_min_by_key(other.out(), out.out(), keys, x, 0));
    EXPECT_SAME(out, column(f32, {NAN, 4}));
    ASSERT_OK(af_scan_by_key(out.out(), keys, x, 0, AF_BINARY_MIN, false));
    EXPECT_SAME(out, column(f32, {INFINITY, NAN, INFINITY, NAN}));
    Array lines(Tensor(f32, {2, 2}, {NAN, 1, 2, 3}));
    ASSERT_OK(af_max_ragged(out.out(), other.out(), lines, Array(Tensor(u32, {1, 2}, {1, 0})), 0));
    EXPECT_SAME(out, Tensor(f32, {1, 2}, {NAN, -INFINITY}));
}

TEST(ByKey, EmptyStaysEmpty) {
    auto reduce = [](af_array *out, const af_array *in) {
        return af_sum_by_key(out, out + 1, in[0], in[1], 0);
    };
    check(Form::packed, {column(s32, {}), column(f32, {})}, reduce, {column(s32, {}), column(f32, {})});
}

TEST(MaxRagged, LooksOnlyAtTheLeadingElements) {
    for (int axis : {0, 1})
        sweep(real_types(), {{33, 17, 2}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_integers(type, dims),
                   lengths = random_integers(u32, dims.with(axis, 1), 2, 1, 40);
            Tensor largest(type, lengths.dims), index(u32, lengths.dims);
            for (dim_t i = 0; i < lengths.size(); i++)
                for (dim_t k = 0; k < dims[axis] && k < static_cast<dim_t>(lengths[i].real()); k++) {
                    Value value = x.at(lengths.dims.coordinates(i).with(axis, k));
                    if (k && value.real() <= largest[i].real()) continue;
                    largest[i] = value;
                    index[i] = static_cast<Real>(k);
                }
            auto find = [&](af_array *out, const af_array *in) {
                return af_max_ragged(out, out + 1, in[0], in[1], axis);
            };
            check(form, {x, lengths}, find, {largest, index});
        });
}

TEST(Scan, RefusesBadArguments) {
    Array x(Tensor(f32, {4, 3})), half(Tensor(f16, 4)), keys(Tensor(s32, 4)), grid(Tensor(s32, {2, 2}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "in", af_accum(out, nullptr, 0));
    EXPECT_ERROR(AF_ERR_ARG, af_accum(nullptr, x, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim", af_accum(out, x, 4));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim", af_scan(out, x, -1, AF_BINARY_ADD, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "key", af_scan_by_key(out, keys, x, 0, AF_BINARY_ADD, true));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "key", af_scan_by_key(out, x, x, 0, AF_BINARY_ADD, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "keys", af_sum_by_key(out, out + 1, keys, x, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "keys", af_sum_by_key(out, out + 1, grid, x, 0));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "keys", af_sum_by_key(out, out + 1, half, x, 0));
    EXPECT_ERROR(AF_ERR_ARG, af_sum_by_key(out, nullptr, keys, x, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "ragged_len", af_max_ragged(out, out + 1, x, keys, 0));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "ragged_len", af_max_ragged(out, out + 1, x, keys, 1));
}

// A constant owns no memory, so these must be refused before anything is computed.
TEST(Scan, SaysWhenPositionsPassU32) {
    dim_t length = (1LL << 32) + 1;
    Array vast;
    ASSERT_OK(af_constant(vast.out(), 1, 1, &length, s32));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_where(out, vast));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_sum_by_key(out, out + 1, vast, vast, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_sort_index(out, out + 1, vast, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_set_unique(out, vast, false));
}
