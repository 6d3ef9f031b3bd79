// Reductions and differences against plain loops.
#include <cmath>

#include "support/harness.h"

namespace {

using Line = std::vector<Value>;

// Applies a function to each line along an axis.
Tensor along(af_dtype type, const Tensor &x, int axis, const std::function<Value(const Line &)> &f) {
    Dims dims = x.dims.with(axis, 1);
    return generate(type, dims, [&](dim_t i) {
        Line line;
        for (dim_t k = 0; k < x.dims[axis]; k++) line.push_back(x.at(dims.coordinates(i).with(axis, k)));
        return f(line);
    });
}

af_dtype widened(af_dtype type) {
    if (size_of(type) >= 4) return type;
    return type == f16 ? f32 : is_signed(type) ? s32 : u32;
}

bool is_nan(Value x) { return std::isnan(x.real()) || std::isnan(x.imag()); }

// The last of the least elements, or the first of the greatest.
size_t extreme(const Line &line, af_dtype type, bool least) {
    auto rank = [&](size_t i) { return is_complex(type) ? std::norm(line[i]) : line[i].real(); };
    size_t best = 0;
    for (size_t i = 1; i < line.size(); i++)
        if (is_nan(line[best]) || (least ? rank(i) <= rank(best) : rank(i) > rank(best))) best = i;
    return best;
}

Value nonzeros(const Line &line) {
    return std::count_if(line.begin(), line.end(), [](Value x) { return x != 0.0L; });
}

// Complex elements of one magnitude are equal, so that it does not matter which of them wins.
Tensor comparable(af_dtype type, Dims dims) {
    Tensor x = random_integers(type, dims, 1, -90, 90);
    if (is_complex(type))
        for (Value &v : x.values) v = std::abs(v.real()) * Value(-3, 4);
    if (is_floating(type) && x.size() > 100) x[0] = x[50] = NAN;
    return x;
}

struct Reduction {
    af_err (*along)(af_array *, af_array, int);
    af_err (*to_array)(af_array *, af_array);
    af_err (*to_host)(double *, double *, af_array);
    std::function<af_dtype(af_dtype)> type;
    std::function<Tensor(af_dtype, Dims)> input;
    std::function<Value(const Line &, af_dtype)> reference;
};

void try_axis(const Reduction &r, int axis, af_dtype type, Dims dims, Form form) {
    SCOPED_TRACE(testing::Message() << "axis " << axis);
    Tensor x = r.input(type, dims);
    check(form, {x}, [&](af_array *out, const af_array *in) { return r.along(out, in[0], axis); },
          {along(r.type(type), x, axis, [&](const Line &line) { return r.reference(line, type); })});
}

void try_whole(const Reduction &r, af_dtype type, Dims dims, Form form) {
    Tensor x = r.input(type, dims), expected = column(r.type(type), {r.reference(x.values, type)});
    check(form, {x}, [&](af_array *out, const af_array *in) { return r.to_array(out, in[0]); }, {expected});
    double real = 0, imag = 0;
    ASSERT_OK(r.to_host(&real, &imag, Array(x, form)));
    EXPECT_EQ(std::complex<double>(real, imag), std::complex<double>(expected[0]));
}

// The inputs are whole numbers, so that every order of combining gives the same result.
void try_all_forms(const Reduction &r) {
    sweep(all_types(), {{67, 35}}, [&](af_dtype type, Dims dims, Form form) {
        try_axis(r, 0, type, dims, form);
        if (thorough() || type == f32) try_axis(r, 1, type, dims, form);
        if (thorough() || type == f32) try_whole(r, type, dims, form);
    });
}

Tensor small_integers(af_dtype type, Dims dims) { return random_integers(type, dims); }

// Some columns are all zero, and some have none.
Tensor patchy(af_dtype type, Dims dims) {
    Tensor x = random_integers(type, dims, 1, -1, 1);
    for (dim_t i = 0; i < x.size(); i++)
        if (dim_t kind = i / dims[0] % 3; kind < 2) x[i] = kind;
    return x;
}

const Reduction sum = {
    af_sum, af_sum_all_array, af_sum_all, widened, small_integers, [](const Line &line, af_dtype) {
        Value total = 0;
        for (Value x : line) total += x;
        return total;
    }};

} // namespace

TEST(Reduce, Sum) { try_all_forms(sum); }

TEST(Reduce, SumsEveryAxisAndLengthsAroundBlockEdges) {
    sweep({f32}, without_empty(edge_columns()), [](af_dtype type, Dims dims, Form form) {
        try_axis(sum, 0, type, dims, form);
        if (!thorough() && dims[0] != 257) return;
        try_axis(sum, 0, type, {dims[0], 3}, form);
        if (dims[0] > 1) try_axis(sum, 1, type, {3, dims[0]}, form);
    });
    for (int axis = 0; axis < 4; axis++)
        for (Form form : forms()) try_axis(sum, axis, f32, {9, 7, 5, 3}, form);
}

TEST(Reduce, Product) {
    auto input = [](af_dtype type, Dims dims) {
        return generate(type, dims, [&](dim_t i) {
            return i % 211 == 3                    ? Value(2)
                   : i % 7 == 0 && is_signed(type) ? Value(is_complex(type) ? 0 : -1, 1)
                                                   : Value(1);
        });
    };
    try_all_forms({af_product, af_product_all_array, af_product_all,
                   [](af_dtype type) { return type == b8 ? b8 : widened(type); }, input,
                   [](const Line &line, af_dtype) {
                       Value product = 1;
                       for (Value x : line) product *= x;
                       return product;
                   }});
}

TEST(Reduce, MinAndMax) {
    auto kept = [](af_dtype type) { return type; };
    try_all_forms({af_min, af_min_all_array, af_min_all, kept, comparable,
                   [](const Line &line, af_dtype type) { return line[extreme(line, type, true)]; }});
    try_all_forms({af_max, af_max_all_array, af_max_all, kept, comparable,
                   [](const Line &line, af_dtype type) { return line[extreme(line, type, false)]; }});
}

TEST(Reduce, CountAllAndAny) {
    auto truth = [](af_dtype) { return b8; };
    try_all_forms({af_count, af_count_all_array, af_count_all, [](af_dtype) { return u32; }, patchy,
                   [](const Line &line, af_dtype) { return nonzeros(line); }});
    try_all_forms({af_all_true, af_all_true_all_array, af_all_true_all, truth, patchy,
                   [](const Line &line, af_dtype) { return nonzeros(line) == Value(line.size()); }});
    try_all_forms({af_any_true, af_any_true_all_array, af_any_true_all, truth, patchy,
                   [](const Line &line, af_dtype) { return nonzeros(line) != 0.0L; }});
}

TEST(Reduce, FindsTheLastLeastAndTheFirstGreatest) {
    for (bool least : {true, false})
        sweep(least ? all_types() : Types{f32},
              thorough() ? Shapes{{300, 35}, {3, 20011}} : Shapes{{300, 35}},
              [&](af_dtype type, Dims dims, Form form) {
                  Tensor x = comparable(type, dims);
                  auto place = [&](const Line &line) { return extreme(line, type, least); };
                  for (int axis : {0, 1})
                      check(form, {x},
                            [&](af_array *out, const af_array *in) {
                                return (least ? af_imin : af_imax)(out, out + 1, in[0], axis);
                            },
                            {along(type, x, axis, [&](const Line &line) { return line[place(line)]; }),
                             along(u32, x, axis, place)});
                  double real = 0, imag = 0;
                  unsigned index = 0;
                  ASSERT_OK((least ? af_imin_all : af_imax_all)(&real, &imag, &index, Array(x, form)));
                  EXPECT_EQ(index, place(x.values));
                  EXPECT_EQ(Value(real, imag), x[index]);
              });
}

// The columns hold only NaN, NaN and the worst number, and NaN and one ordinary number at the end.
TEST(Reduce, AnExtremeIsNaNOnlyIfThereIsNoNumber) {
    sweep(thorough() ? floating_types() : Types{f32}, thorough() ? Shapes{5, 70, 1000, 40000} : Shapes{70},
          [](af_dtype type, Dims dims, Form form) {
              dim_t n = dims[0], middle = n / 2;
              for (bool least : {true, false}) {
                  Value worst = least ? INFINITY : is_complex(type) ? 0 : -INFINITY;
                  Tensor x = generate(type, {n, 3}, [](dim_t) { return NAN; });
                  x.at({middle, 1, 0, 0}) = worst, x.at({n - 1, 2, 0, 0}) = -7;
                  Tensor rows = generate(type, {3, n}, [&](dim_t i) { return x.at({i / 3, i % 3, 0, 0}); });
                  for (int axis = 0; axis < (thorough() ? 2 : 1); axis++) {
                      Dims shape = axis ? Dims(3) : Dims(1, 3);
                      Tensor values(type, shape, {NAN, worst, -7});
                      auto find = [&](af_array *out, const af_array *in) {
                          af_err error = (least ? af_min : af_max)(out, in[0], axis);
                          return error ? error : (least ? af_imin : af_imax)(out + 1, out + 2, in[0], axis);
                      };
                      check(form, {axis ? rows : x}, find,
                            {values, values, Tensor(u32, shape, {0, Real(middle), Real(n - 1)})});
                  }
              }
          });
    double value = 0;
    for (dim_t n : {1, 5}) {
        ASSERT_OK(af_min_all(&value, nullptr, Array(generate(f32, n, [](dim_t) { return NAN; }))));
        EXPECT_TRUE(std::isnan(value));
    }
}

TEST(Reduce, ReplacesNaN) {
    for (af_dtype type : sample({f32, f16, f64, c64, c32})) {
        SCOPED_TRACE(name_of(type));
        Array x(column(type, {2, is_complex(type) ? Value(1, NAN) : Value(NAN), 3})), result;
        af_dtype wide = widened(type);
        double real = 0, imag = 1;
        ASSERT_OK(af_sum_nan(result.out(), x, 0, 4));
        EXPECT_SAME(result, column(wide, {9}));
        ASSERT_OK(af_sum_nan_all_array(result.out(), x, 4));
        EXPECT_SAME(result, column(wide, {9}));
        ASSERT_OK(af_sum_nan_all(&real, &imag, x, 4));
        EXPECT_EQ(Value(real, imag), Value(9));
        ASSERT_OK(af_product_nan(result.out(), x, 0, 4));
        EXPECT_SAME(result, column(wide, {24}));
        ASSERT_OK(af_product_nan_all_array(result.out(), x, 4));
        EXPECT_SAME(result, column(wide, {24}));
        ASSERT_OK(af_product_nan_all(&real, nullptr, x, 4));
        EXPECT_EQ(real, 24);
    }
}

TEST(Reduce, OfNothingIsTheIdentity) {
    Array empty(Tensor(f32, 0)), result;
    for (auto [reduce, type, identity] : {std::tuple{&af_sum, f32, 0.0F},
                                          {af_product, f32, 1},
                                          {af_min, f32, INFINITY},
                                          {af_max, f32, -INFINITY},
                                          {af_count, u32, 0},
                                          {af_all_true, b8, 1},
                                          {af_any_true, b8, 0}}) {
        ASSERT_OK(reduce(result.out(), empty, 0));
        EXPECT_SAME(result, column(type, {identity}));
        ASSERT_OK(reduce(result.out(), Array(Tensor(f32, {3, 0})), 1));
        EXPECT_SAME(result, column(type, {identity, identity, identity}));
        ASSERT_OK(reduce(result.out(), Array(Tensor(f32, {3, 0})), 0));
        EXPECT_SAME(result, Tensor(type, {1, 0}));
    }
    ASSERT_OK(af_min(result.out(), Array(Tensor(b8, 0)), 0));
    EXPECT_SAME(result, column(b8, {1}));
    double value = -1;
    for (auto [reduce, identity] : {std::pair{&af_sum_all, 0},
                                    {af_product_all, 1},
                                    {af_count_all, 0},
                                    {af_all_true_all, 1},
                                    {af_any_true_all, 0}}) {
        ASSERT_OK(reduce(&value, nullptr, empty));
        EXPECT_EQ(value, identity);
    }
    unsigned index = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "empty", af_min_all(&value, nullptr, empty));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "empty", af_max_all_array(out, empty));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "empty", af_imax(out, out + 1, empty, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "empty", af_imin_all(&value, nullptr, &index, empty));
}

TEST(Reduce, WidensAlongEveryAxis) {
    Array x(column(u8, {200, 255})), result;
    for (auto reduce : {af_sum, af_product, af_accum}) {
        ASSERT_OK(reduce(result.out(), x, 1));
        EXPECT_SAME(result, column(u32, {200, 255}));
    }
}

TEST(Reduce, AResultOnTheHostNeedNotFitTheType) {
    auto total = [](auto reduce, af_array x) {
        double value = 0;
        EXPECT_OK(reduce(&value, nullptr, x));
        return value;
    };
    for (Dims dims : {Dims(5000, 5000), Dims(25000000)}) {
        Array image;
        ASSERT_OK(af_constant(image.out(), 255, AF_MAX_DIMS, dims.data(), u8));
        EXPECT_EQ(total(af_sum_all, image), 6375000000.0);
        ASSERT_OK(af_eval(image));
        EXPECT_EQ(total(af_sum_all, image), 6375000000.0);
    }
    EXPECT_EQ(total(af_sum_all, Array(column(s32, {-2e9, -2e9, -1}))), -4000000001.0);
    EXPECT_EQ(total(af_sum_all, Array(column(u64, {0x1p63, 0x1p63, 0x1p63}))), 0x3p63);
    EXPECT_EQ(total(af_sum_all, Array(column(s64, {0x1p62L + 1, 0x1p62, -0x1p63}))), 1);
    EXPECT_EQ(total(af_sum_all, Array(column(f32, {0x1p127, 0x1p127}))), 0x1p128);
    EXPECT_EQ(total(af_product_all, Array(column(s32, {100001, -100001}))), -10000200001.0);
    EXPECT_EQ(total(af_product_all, Array(generate(u8, 300, [](dim_t i) { return i < 299 ? 255 : 0; }))), 0);
    if (sample({f64}).empty()) return;
    EXPECT_EQ(total(af_sum_all, Array(column(f64, {0x1p1023, 0x1p1023, -0x1p1023}))), 0x1p1023);
    EXPECT_EQ(total(af_product_all, Array(column(f32, {0x1p100, 0x1p100}))), 0x1p200);
}

TEST(Reduce, AProductLeavesTheRangeOnlyIfItsResultDoes) {
    sweep(thorough() ? Types{f32, f64, c32} : Types{f32},
          thorough() ? Shapes{800, 70000} : Shapes{800, 20000}, [](af_dtype type, Dims dims, Form form) {
              Tensor x = generate(type, dims, [](dim_t i) { return i % 2 ? 0.1L : 10; });
              Value product = 1;
              for (Value factor : x.values) product *= factor;
              Tolerance rounding = {Real(x.size())};
              Array in(x, form), result;
              ASSERT_OK(af_product(result.out(), in, 0));
              EXPECT_SAME(result, column(type, {product}), rounding);
              double value = 0;
              ASSERT_OK(af_product_all(&value, nullptr, in));
              EXPECT_SAME(column(type, {value}), column(type, {product}), rounding);
          });
    for (af_dtype type : sample({f64})) {
        Array result;
        ASSERT_OK(af_product(result.out(), Array(column(type, {0x3p-540, 0x5p-540, 0x1p540, -0x1p540})), 0));
        EXPECT_SAME(result, column(type, {-15}));
    }
}

// Powers of two that wander far out of the range, and come back to 2 to the line's number, modulo 5.
TEST(Reduce, ProductsOfManyLinesComeBackIntoRange) {
    for (af_dtype type : sample({f64, f32, c32, c64}))
        for (Dims dims :
             thorough() ? Shapes{{1030, 70}, {8, 3000}, {40, 18}, {70000, 4}} : Shapes{{1030, 70}})
            for (int axis : {0, 1}) {
                SCOPED_TRACE(testing::Message()
                             << name_of(type) << " " << dims[0] << " rows, along " << axis);
                int reach = type == f32 || type == c32 ? 120 : 1000;
                dim_t half = dims[axis] / 2;
                auto exponent = [&](Dims at) {
                    int size = static_cast<int>((at[axis] % half * 37 + at[1 - axis]) % reach);
                    return (at[axis] < half ? size : -size) * (at[1 - axis] % 2 ? 1 : -1) +
                           (at[axis] ? 0 : static_cast<int>(at[1 - axis] % 5));
                };
                Array x(generate(type, dims,
                                 [&](dim_t i) { return std::ldexp(-1.0L, exponent(dims.coordinates(i))); })),
                    result, running;
                Tensor expected =
                    generate(type, dims.with(axis, 1), [](dim_t i) { return Real(1 << i % 5); });
                ASSERT_OK(af_product(result.out(), x, axis));
                EXPECT_SAME(result, expected);
                af_seq last[] = {af_span, af_span};
                last[axis] = {-1, -1, 1};
                ASSERT_OK(af_scan(running.out(), x, axis, AF_BINARY_MUL, true));
                ASSERT_OK(af_index(result.out(), running, 2, last));
                EXPECT_SAME(result, expected);
            }
}

TEST(Reduce, Differences) {
    for (int axis : {0, 2})
        sweep(without(axis ? Types{f32} : all_types(), {b8}), {{33, 2, 5}},
              [&](af_dtype type, Dims dims, Form form) {
                  Tensor x = random_integers(type, dims), expected = x;
                  for (auto difference : {af_diff1, af_diff2}) {
                      Dims shorter = dims.with(axis, expected.dims[axis] - 1);
                      expected = generate(type, shorter, [&](dim_t i) {
                          Dims at = shorter.coordinates(i);
                          return expected.at(at.with(axis, at[axis] + 1)) - expected.at(at);
                      });
                      check(form, {x},
                            [&](af_array *out, const af_array *in) { return difference(out, in[0], axis); },
                            {expected});
                  }
              });
    Array result;
    ASSERT_OK(af_diff2(result.out(), Array(Tensor(f32, {3, 2})), 1));
    EXPECT_SAME(result, Tensor(f32, {3, 0}));
    ASSERT_OK(af_diff2(result.out(), Array(column(f16, {-40000, 40000, 64000})), 0));
    EXPECT_SAME(result, column(f16, {-56000}));
}

TEST(Reduce, RefusesBadArguments) {
    Array x(Tensor(f32, 3));
    double value = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim", af_sum(out, x, 4));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dim", af_diff1(out, x, -1));
    EXPECT_ERROR(AF_ERR_ARG, af_imin(out, nullptr, x, 0));
    EXPECT_ERROR(AF_ERR_ARG, af_sum_all(nullptr, &value, x));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "idx", af_imax_all(&value, nullptr, nullptr, x));
}
