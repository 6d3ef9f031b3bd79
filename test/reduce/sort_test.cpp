// Sorts, sets, medians and the top k, against std::stable_sort.
#include <algorithm>
#include <numeric>

#include "support/harness.h"

namespace {

bool less(Value a, Value b) { return std::isnan(b.real()) ? !std::isnan(a.real()) : a.real() < b.real(); }

// The sorted elements and their positions.
Tensors sorted(const Tensor &x, int axis, bool ascending) {
    Tensor out(x.type, x.dims), index(u32, x.dims);
    Dims lines = x.dims.with(axis, 1);
    dim_t stride = x.dims.place(Dims(0, 0, 0, 0).with(axis, 1));
    std::vector<dim_t> order(x.dims[axis]);
    for (dim_t line = 0; line < lines.count(); line++) {
        dim_t first = x.dims.place(lines.coordinates(line));
        const Value *values = x.values.data() + first;
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](dim_t a, dim_t b) {
            return less(values[(ascending ? a : b) * stride], values[(ascending ? b : a) * stride]);
        });
        for (dim_t i = 0; i < x.dims[axis]; i++) {
            out[first + i * stride] = values[order[i] * stride];
            index[first + i * stride] = static_cast<Real>(order[i]);
        }
    }
    return {out, index};
}

Tensor taken(const Tensor &x, int axis, const Tensor &index) {
    return generate(x.type, index.dims, [&](dim_t i) {
        return x.at(index.dims.coordinates(i).with(axis, static_cast<dim_t>(index[i].real())));
    });
}

Tensor leading(const Tensor &x, dim_t length) {
    Dims dims = x.dims.with(0, length);
    return generate(x.type, dims, [&](dim_t i) { return x.at(dims.coordinates(i)); });
}

void check_sort(const Tensor &x, Form form, int axis, bool ascending) {
    SCOPED_TRACE(testing::Message() << name_of(x.type) << x.dims << " axis " << axis << " ascending "
                                    << ascending);
    Tensors expected = sorted(x, axis, ascending);
    auto sort = [&](af_array *out, const af_array *in) {
        af_err error = af_sort_index(out, out + 1, in[0], axis, ascending);
        return error ? error : af_sort(out + 2, in[0], axis, ascending);
    };
    check(form, {x}, sort, {expected[0], expected[1], expected[0]});
}

Tensor distinct(const Tensor &x) {
    std::vector<Value> values = x.values;
    std::sort(values.begin(), values.end(), less);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return column(x.type, values);
}

} // namespace

TEST(Sort, OrdersAnyBitsOfEveryType) {
    sweep(real_types(), {0, 1, 29, 101, 300, 1500, 11000}, [](af_dtype type, Dims dims, Form form) {
        for (bool ascending : {true, false}) check_sort(random_bits(type, dims), form, 0, ascending);
    });
}

TEST(Sort, IsStableAcrossTileEdges) {
    for (dim_t edge : {32, 128, 256, 512, 2048, 3584, 4096, 5120})
        for (dim_t length : {edge - 1, edge, edge + 1})
            check_sort(random_integers(f32, length, 1, -40, 40), Form::offset, 0, length % 2);
}

TEST(Sort, FindsTheOneElementThatIsOutOfOrder) {
    constexpr dim_t length = 190;
    Tensor x(f32, {length, length});
    for (dim_t i = 0; i < length * length; i++) x[i] = i % length == i / length ? -1 : Real(i % length >> 1);
    for (bool ascending : {true, false}) check_sort(x, Form::offset, 0, ascending);
}

TEST(Sort, KeepsLinesApart) {
    for (Dims dims : {Dims{4, 3, 5, 2}, {1, 67}, {2, 600}, {5200, 3}})
        for (int axis = 0; axis < AF_MAX_DIMS; axis++)
            check_sort(random_integers(f32, dims), forms()[axis % forms().size()], axis, axis % 2);
}

// Long runs are split by their highest digit, so what matters is how the keys are spread.
TEST(Sort, TakesLongRunsOfAnySpread) {
    dim_t length = 70001;
    check_sort(random_tensor(f32, {length, 2}), Form::packed, 0, true);
    check_sort(Tensor(f32, length), Form::packed, 0, false);
    for (dim_t rare : {7, 5000}) {
        Tensor clustered = random_integers(f32, length, 2, 100000, 103000);
        for (dim_t i = 0; i < length; i += rare) clustered[i] = i % 2 ? NAN : -INFINITY;
        check_sort(clustered, Form::packed, 0, rare == 7);
    }
    for (af_dtype type : sample({s8, f16, u64})) check_sort(random_bits(type, length), Form::packed, 0, true);
}

TEST(Sort, PutsNaNLastWhenAscending) {
    Array x(column(f32, {3, NAN, 1, 2})), out;
    ASSERT_OK(af_sort(out.out(), x, 0, true));
    EXPECT_SAME(out, column(f32, {1, 2, 3, NAN}));
    ASSERT_OK(af_sort(out.out(), x, 0, false));
    EXPECT_SAME(out, column(f32, {NAN, 3, 2, 1}));
}

TEST(Sort, KeepsTheBitsAndTheOrderOfZerosAndOfNaNs) {
    const std::array<uint32_t, 4> patterns{0x80000000, 0xffc00001, 0, 0x7fc00002};
    for (dim_t length : {8, 6000}) {
        std::vector<uint32_t> bits(length), expected(length);
        for (dim_t i = 0; i < length; i++) {
            bits[i] = patterns[i % 4];
            expected[i / 2 + i % 2 * length / 2] = bits[i];
        }
        Array x, out;
        ASSERT_OK(af_create_array(x.out(), bits.data(), 1, &length, f32));
        ASSERT_OK(af_sort(out.out(), x, 0, true));
        ASSERT_OK(af_get_data_ptr(bits.data(), out));
        EXPECT_EQ(bits, expected);
    }
}

TEST(Sort, MoreThan2To31Elements) {
    if (!thorough()) GTEST_SKIP() << "Too slow on an emulated device or under a sanitizer.";
    dim_t length = (1LL << 31) + 1000;
    const af_seq start = {0, 1, 1}, end = {-3, -1, 1};
    Array x, out;
    ASSERT_OK(af_constant(x.out(), 5, 1, &length, u8));
    af_err error = af_assign_seq(x.address(), x, 1, &start, Array(column(u8, {9, 7})));
    if (!error) error = af_assign_seq(x.address(), x, 1, &end, Array(column(u8, {1, 5, 0})));
    if (!error) error = af_sort(out.out(), x, 0, true);
    if (error == AF_ERR_NO_MEM) GTEST_SKIP() << last_error();
    ASSERT_OK(error);
    ASSERT_OK(af_index(x.out(), out, 1, &start));
    EXPECT_SAME(x, column(u8, {0, 1}));
    ASSERT_OK(af_index(x.out(), out, 1, &end));
    EXPECT_SAME(x, column(u8, {5, 7, 9}));
    x = out = Array();
    EXPECT_OK(af_device_gc());
}

TEST(SortByKey, MovesValuesOfEveryType) {
    sweep(all_types(), {0, 1, 700, {5, 40, 2}}, [](af_dtype type, Dims dims, Form form) {
        int axis = dims[0] == 5;
        Tensor keys = random_integers(f32, dims), values = random_tensor(type, dims, 2);
        Tensors expected = sorted(keys, axis, axis);
        auto sort = [&](af_array *out, const af_array *in) {
            return af_sort_by_key(out, out + 1, in[0], in[1], axis, axis);
        };
        check(form, {keys, values}, sort, {expected[0], taken(values, axis, expected[1])});
    });
}

TEST(Sets, MatchTheStandardLibrary) {
    sweep(real_types(), {1, {1, 90}, 7000}, [](af_dtype type, Dims dims, Form form) {
        Tensor a = random_integers(type, dims, 1, -120, 120), b = random_integers(type, 60, 2, -120, 120);
        Tensor set_a = distinct(a), set_b = distinct(b);
        std::vector<Value> either, both;
        std::set_union(set_a.values.begin(), set_a.values.end(), set_b.values.begin(), set_b.values.end(),
                       std::back_inserter(either), less);
        std::set_intersection(set_a.values.begin(), set_a.values.end(), set_b.values.begin(),
                              set_b.values.end(), std::back_inserter(both), less);
        for (bool ready : {false, true}) {
            auto sets = [&](af_array *out, const af_array *in) {
                af_err error = af_set_unique(out, in[0], ready);
                if (!error) error = af_set_union(out + 1, in[0], in[1], ready);
                return error ? error : af_set_intersect(out + 2, in[0], in[1], ready);
            };
            check(form, ready ? Tensors{set_a, set_b} : Tensors{a, b}, sets,
                  {set_a, column(type, either), column(type, both)});
        }
    });
}

TEST(Sets, TakeEmptyDisjointAndDescendingInput) {
    Array x(column(f32, {3, 3, 2, 1, 1})), other(column(f32, {7})), empty(column(f32, {})), out;
    ASSERT_OK(af_set_unique(out.out(), x, true));
    EXPECT_SAME(out, column(f32, {3, 2, 1}));
    ASSERT_OK(af_set_union(out.out(), empty, x, false));
    EXPECT_SAME(out, column(f32, {1, 2, 3}));
    ASSERT_OK(af_set_unique(out.out(), empty, false));
    EXPECT_SAME(out, column(f32, {}));
    for (af_array second : {af_array(empty), af_array(other)}) {
        ASSERT_OK(af_set_intersect(out.out(), x, second, false));
        EXPECT_SAME(out, column(f32, {}));
    }
}

TEST(Sets, KeepOneNaN) {
    Array x(column(f32, {NAN, 0, NAN, -0.0})), out;
    ASSERT_OK(af_set_union(out.out(), x, x, false));
    EXPECT_SAME(out, column(f32, {0, NAN}));
    ASSERT_OK(af_set_intersect(out.out(), x, x, false));
    EXPECT_SAME(out, column(f32, {0}));
}

TEST(Median, IsTheMiddleOrTheMeanOfTwo) {
    sweep(real_types(), {1, 783, {4, 3, 1, 2}}, [](af_dtype type, Dims dims, Form form) {
        auto median_of = [&](const Tensor &x, int axis) {
            Tensor in_order = sorted(x, axis, true)[0];
            dim_t length = x.dims[axis];
            Dims lines = x.dims.with(axis, 1);
            af_dtype result = length == 1 || is_floating(type) ? type : size_of(type) == 8 ? f64 : f32;
            return generate(result, lines, [&](dim_t i) {
                Dims at = lines.coordinates(i);
                return (in_order.at(at.with(axis, length / 2)) +
                        in_order.at(at.with(axis, (length - 1) / 2))) /
                       2.0L;
            });
        };
        Tensor x = random_integers(type, dims, 1, -99, 99);
        for (int axis = 0; axis < (thorough() ? AF_MAX_DIMS : 2); axis++)
            check(form, {x}, [&](af_array *out, const af_array *in) { return af_median(out, in[0], axis); },
                  {median_of(x, axis)});
        double real = 0, imag = 1;
        ASSERT_OK(af_median_all(&real, &imag, Array(x, form)));
        EXPECT_EQ(Value(real, imag), median_of(column(type, x.values), 0)[0]);
    });
}

TEST(Median, DoesNotOverflow) {
    Array out;
    ASSERT_OK(af_median(out.out(), Array(column(f32, {0x1p127, 0x1.8p127})), 0));
    EXPECT_SAME(out, column(f32, {0x1.4p127}));
}

TEST(Median, KeepsEveryDigitOfIntegers) {
    double value = 0;
    ASSERT_OK(af_median_all(&value, nullptr, Array(column(s32, {1700000001, 1700000003, 1700000005}))));
    EXPECT_EQ(value, 1700000003);
    ASSERT_OK(af_median_all(&value, nullptr, Array(column(s64, {0x1p62L + 3, -0x1p62}))));
    EXPECT_EQ(value, 1.5);
    Array out;
    ASSERT_OK(af_median(out.out(), Array(column(s32, {-2000000001, 2000000002})), 0));
    EXPECT_SAME(out, column(f32, {0.5}));
}

TEST(Median, IsNaNOfAnyNaNOrOfNothing) {
    for (const Tensor &x : {column(f32, {1, NAN, 3}), Tensor(s32, 0)}) {
        Array out;
        double value = 0;
        ASSERT_OK(af_median(out.out(), Array(x), 0));
        EXPECT_SAME(out, column(f32, {NAN}));
        ASSERT_OK(af_median_all(&value, nullptr, Array(x)));
        EXPECT_TRUE(std::isnan(value));
    }
}

TEST(TopK, IsTheStartOfAStableSort) {
    sweep(real_types(), {1, {5, 3}, {600, 2, 2}}, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims);
        int k = static_cast<int>(std::min<dim_t>(dims[0], 300));
        for (af_topk_function order :
             {AF_TOPK_DEFAULT, AF_TOPK_MIN, AF_TOPK_MAX, AF_TOPK_STABLE_MIN, AF_TOPK_STABLE_MAX}) {
            Tensors all = sorted(x, 0, order & AF_TOPK_MIN);
            auto top = [&](af_array *out, const af_array *in) {
                return af_topk(out, out + 1, in[0], k, 0, order);
            };
            check(form, {x}, top, {leading(all[0], k), leading(all[1], k)});
        }
    });
}

// A long column is not sorted whole. These have ties, NaN, order, and their best in a short last block.
TEST(TopK, PicksAFewOfManyAsASortWould) {
    sweep({f32, u8, s64, f64, f16}, {10007, {4096, 3}}, [](af_dtype type, Dims dims, Form form) {
        Tensor bits = random_bits(type, dims), few_values = random_integers(type, dims),
               rising = generate(type, dims, [](dim_t i) { return std::floor(Real(i) / 41); }),
               mostly_nan = bits;
        for (dim_t i = 0; is_floating(type) && i < bits.size(); i++)
            mostly_nan[i] = i % 3000 == 2999 ? INFINITY : i % 3000 == 1500 ? -0.0L : NAN;
        for (const Tensor &x : {bits, few_values, rising, mostly_nan})
            for (af_topk_function order : {AF_TOPK_MIN, AF_TOPK_MAX}) {
                const int k = order == AF_TOPK_MIN ? 10 : 33;
                Tensors all = sorted(x, 0, order == AF_TOPK_MIN);
                auto top = [&](af_array *out, const af_array *in) {
                    return af_topk(out, out + 1, in[0], k, 0, order);
                };
                check(form, {x}, top, {leading(all[0], k), leading(all[1], k)});
            }
    });
}

TEST(TopK, FindsTheFirstLongDimension) {
    for (int dim : {-1, 1}) {
        auto top = [&](af_array *out, const af_array *in) {
            return af_topk(out, out + 1, in[0], 2, dim, AF_TOPK_MAX);
        };
        check(Form::packed, {Tensor(f32, {1, 3}, {4, 2, 8})}, top,
              {Tensor(f32, {1, 2}, {8, 4}), Tensor(u32, {1, 2}, {2, 0})});
    }
}

TEST(Sort, RefusesBadArguments) {
    Array matrix(Tensor(f32, {4, 3})), vector(Tensor(f32, 300)), integers(Tensor(s64, 300)),
        complex(Tensor(c32, 300));
    double value = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "in", af_sort(out, nullptr, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim", af_sort(out, matrix, 4, true));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c32", af_sort(out, complex, 0, true));
    EXPECT_ERROR(AF_ERR_ARG, af_sort_index(out, nullptr, matrix, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "keys", af_sort_by_key(out, out + 1, complex, vector, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "values", af_sort_by_key(out, out + 1, matrix, vector, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "vector", af_set_unique(out, matrix, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "second", af_set_union(out, vector, integers, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "second", af_set_intersect(out, vector, matrix, false));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c32", af_median_all(&value, nullptr, complex));
    for (int k : {-1, 0, 5})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "k is", af_topk(out, out + 1, matrix, k, 0, AF_TOPK_MAX));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim", af_topk(out, out + 1, matrix, 1, 4, AF_TOPK_MAX));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "order", af_topk(out, out + 1, matrix, 1, 0, af_topk_function(3)));
}
