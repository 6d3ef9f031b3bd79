// Element-wise functions against long double arithmetic.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>

#include "support/harness.h"

namespace {

using Unary = af_err (*)(af_array *, af_array);
using Binary = af_err (*)(af_array *, af_array, af_array, bool);

af_dtype promoted(af_dtype a, af_dtype b) {
    const Types order = {b8, s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64, c32, c64};
    if ((a == c32 && b == f64) || (a == f64 && b == c32)) return c64;
    return std::find(order.begin(), order.end(), a) > std::find(order.begin(), order.end(), b) ? a : b;
}

af_dtype part_of(af_dtype type) { return type == c32 ? f32 : type == c64 ? f64 : type; }

af_dtype floating_for(af_dtype type) { return is_floating(type) ? type : size_of(type) == 8 ? f64 : f32; }

// Results that are evaluated together, so that a family of functions needs few kernels.
class Batch {
  public:
    af_array *expect(const char *name, Tensor expected, Tolerance tolerance = {}) {
        results.push_back({name, Array(), std::move(expected), tolerance});
        return results.back().actual.out();
    }

    void compare() {
        std::map<af_dtype, std::vector<af_array>> by_type;
        for (const Result &result : results) by_type[result.actual.type()].push_back(result.actual);
        for (auto &[type, arrays] : by_type)
            ASSERT_OK(af_eval_multiple(static_cast<int>(arrays.size()), arrays.data()));
        for (const Result &result : results)
            EXPECT_SAME(result.actual, result.expected, result.tolerance) << result.name;
    }

  private:
    struct Result {
        const char *name;
        Array actual;
        Tensor expected;
        Tolerance tolerance;
    };
    std::vector<Result> results;
};

Tensor each(af_dtype type, const Tensor &x, const std::function<Value(Value)> &f) {
    return generate(type, x.dims, [&](dim_t i) { return f(x[i]); });
}

Tensor pairwise(af_dtype type, const Tensor &a, const Tensor &b,
                const std::function<Value(Value, Value)> &f) {
    Dims dims;
    for (int d = 0; d < AF_MAX_DIMS; d++) dims[d] = a.dims[d] == 1 ? b.dims[d] : a.dims[d];
    return generate(type, dims,
                    [&](dim_t i) { return f(a.at(dims.coordinates(i)), b.at(dims.coordinates(i))); });
}

// Two operands of one type, and the functions to try on them.
struct Operands : Batch {
    Operands(const Tensor &a, const Tensor &b, Form form) : a(a), b(b), lhs(a, form), rhs(b, form) {}

    void gives(const char *name, Binary function, af_dtype type, const std::function<Value(Value, Value)> &f,
               Tolerance tolerance = {}) {
        ASSERT_OK(function(expect(name, pairwise(type, a, b, f), tolerance), lhs, rhs, false)) << name;
    }
    void real(const char *name, Binary function, Real (*f)(Real, Real), Tolerance tolerance = {}) {
        gives(
            name, function, a.type, [&](Value x, Value y) { return f(x.real(), y.real()); }, tolerance);
    }

    Tensor a, b;
    Array lhs, rhs;
};

Real rank(Value x, af_dtype type) { return is_complex(type) ? std::norm(x) : x.real(); }
uint64_t bits(Real x) { return x < 0 ? -static_cast<uint64_t>(-x) : static_cast<uint64_t>(x); }

const Shapes shapes = {{67, 5}};

} // namespace

TEST(Arithmetic, AddsSubtractsMultipliesAndDivides) {
    sweep(all_types(), {0, 1, 1025, {33, 3, 2}}, [](af_dtype type, Dims dims, Form form) {
        // BooleansAreZeroOrOne has these, with division by false.
        if (type == b8) return;
        Operands x(random_tensor(type, dims, 1, -100, 100), random_tensor(type, dims, 2, 1, 100), form);
        // Real results are correctly rounded; the reference rounds twice, which can show only in f64.
        Tolerance tolerance = {is_complex(type) ? 4.0L : type == f64 ? 1.0L : 0.0L};
        x.gives("add", af_add, type, std::plus<>(), tolerance);
        x.gives("sub", af_sub, type, std::minus<>(), tolerance);
        x.gives("mul", af_mul, type, std::multiplies<>(), tolerance);
        x.gives(
            "div", af_div, type,
            [&](Value a, Value b) { return is_complex(type) ? a / b : a.real() / b.real(); }, tolerance);
        x.compare();
    });
}

TEST(Arithmetic, BooleansAreZeroOrOne) {
    const std::array<signed char, 5> first = {0, 0, 1, 2, -128}, second = {0, 4, 1, 1, -128};
    const dim_t length = first.size();
    Array a, b, ones(column(f32, {1})), x;
    ASSERT_OK(af_create_array(a.out(), first.data(), 1, &length, b8));
    ASSERT_OK(af_create_array(b.out(), second.data(), 1, &length, b8));
    const std::vector<std::tuple<const char *, Binary, std::vector<Value>>> functions = {
        {"add", af_add, {0, 1, 1, 1, 1}},       {"sub", af_sub, {0, 1, 0, 0, 0}},
        {"mul", af_mul, {0, 0, 1, 1, 1}},       {"div", af_div, {0, 0, 1, 1, 1}},
        {"minof", af_minof, {0, 0, 1, 1, 1}},   {"maxof", af_maxof, {0, 1, 1, 1, 1}},
        {"bitand", af_bitand, {0, 0, 1, 1, 1}}, {"bitor", af_bitor, {0, 1, 1, 1, 1}},
        {"bitxor", af_bitxor, {0, 1, 0, 0, 0}}, {"bitshiftl", af_bitshiftl, {0, 0, 1, 1, 1}},
        {"eq", af_eq, {1, 0, 1, 1, 1}},         {"ge", af_ge, {1, 0, 1, 1, 1}}};
    Batch batch;
    for (const auto &[name, function, expected] : functions)
        ASSERT_OK(function(batch.expect(name, column(b8, expected)), a, b, false));
    ASSERT_OK(af_bitnot(batch.expect("bitnot", column(b8, {1, 1, 0, 0, 0})), a));
    ASSERT_OK(af_cast(batch.expect("cast", column(f32, {0, 0, 1, 1, 1})), a, f32));
    ASSERT_OK(af_abs(batch.expect("abs", column(f32, {0, 0, 1, 1, 1})), a));
    ASSERT_OK(af_add(batch.expect("add to f32", column(f32, {1, 1, 2, 2, 2})), a, ones, true));
    ASSERT_OK(af_add(x.out(), b, b, false));
    ASSERT_OK(af_eq(batch.expect("sum == operand", column(b8, {1, 1, 1, 1, 1})), x, b, false));
    batch.compare();
    ASSERT_OK(af_constant(x.out(), 5, 1, &length, b8));
    EXPECT_EQ(download(x).values, std::vector<Value>(length, 1));
}

TEST(Arithmetic, ComparesMixedTypesByValue) {
    const std::vector<std::pair<af_dtype, af_dtype>> types = {{s32, u32}, {u64, s64}, {f32, s32}, {s8, u8},
                                                              {u16, s8},  {u64, f64}, {f16, u32}, {s64, c32}};
    const std::vector<Value> numbers = {0,           1,           -1,      255,         0x1p24L,
                                        0x1p24L + 1, 0x1p31L - 1, 0x1p31L, 0x1p53L + 1, 0x1p64L - 1};
    const auto count = dim_t(numbers.size());
    for (auto [first, second] : types) {
        SCOPED_TRACE(testing::Message() << name_of(first) << " with " << name_of(second));
        Tensor a(first, count, numbers), b(second, {1, count}, numbers);
        Array lhs(a), rhs(b);
        Batch batch;
        ASSERT_OK(af_eq(batch.expect("eq", pairwise(b8, a, b, std::equal_to<>())), lhs, rhs, true));
        ASSERT_OK(af_neq(batch.expect("neq", pairwise(b8, a, b, std::not_equal_to<>())), lhs, rhs, true));
        auto ordered = [&](const char *name, Binary function, auto compare) {
            Tensor expected =
                pairwise(b8, a, b, [&](Value x, Value y) { return compare(x.real(), y.real()); });
            ASSERT_OK(function(batch.expect(name, expected), lhs, rhs, true));
        };
        if (!is_complex(second)) {
            ordered("lt", af_lt, std::less<>());
            ordered("ge", af_ge, std::greater_equal<>());
        }
        batch.compare();
    }
}

TEST(Arithmetic, NegativeNumbersDoNotWrapInExtremes) {
    Array x(column(s32, {-1, 7})), one(column(u32, {1})), five(column(u32, {5}));
    Batch batch;
    ASSERT_OK(af_maxof(batch.expect("maxof", column(u32, {1, 7})), x, one, true));
    ASSERT_OK(af_minof(batch.expect("minof", column(u32, {0, 1})), x, one, true));
    ASSERT_OK(af_clamp(batch.expect("clamp", column(u32, {1, 5})), x, one, five, true));
    batch.compare();
}

TEST(Arithmetic, ComparesAndOrders) {
    sweep(all_types(), shapes, [](af_dtype type, Dims dims, Form form) {
        Operands x(random_integers(type, dims, 1, -3, 3), random_integers(type, dims, 2, -3, 3), form);
        auto ordered = [&](const char *name, Binary function, auto compare) {
            x.gives(name, function, b8,
                    [&](Value a, Value b) { return compare(rank(a, type), rank(b, type)); });
        };
        ordered("lt", af_lt, std::less<>());
        ordered("le", af_le, std::less_equal<>());
        ordered("gt", af_gt, std::greater<>());
        ordered("ge", af_ge, std::greater_equal<>());
        x.gives("eq", af_eq, b8, std::equal_to<>());
        x.gives("neq", af_neq, b8, std::not_equal_to<>());
        x.gives("and", af_and, b8, [](Value a, Value b) { return a != 0.0L && b != 0.0L; });
        x.gives("or", af_or, b8, [](Value a, Value b) { return a != 0.0L || b != 0.0L; });
        x.compare();
    });
}

TEST(Arithmetic, MinAndMaxSkipNaN) {
    sweep(all_types(), shapes, [](af_dtype type, Dims dims, Form form) {
        Tensor a = random_tensor(type, dims, 1), b = random_tensor(type, dims, 2);
        if (is_floating(type)) a[0] = b[1] = NAN;
        Operands x(a, b, form);
        for (bool least : {true, false})
            x.gives("minof or maxof", least ? af_minof : af_maxof, type, [&](Value p, Value q) {
                return std::isnan(q.real()) ||
                               (least ? rank(p, type) < rank(q, type) : rank(p, type) > rank(q, type))
                           ? p
                           : q;
            });
        x.compare();
    });
}

TEST(Arithmetic, IntegerFunctions) {
    sweep(integer_types(), shapes, [](af_dtype type, Dims dims, Form form) {
        Operands x(random_bits(type, dims), random_tensor(type, dims, 2, 1, 7), form);
        x.real("mod", af_mod, fmodl);
        x.real("rem", af_rem, fmodl);
        x.real("bitand", af_bitand, [](Real a, Real b) -> Real { return bits(a) & bits(b); });
        x.real("bitor", af_bitor, [](Real a, Real b) -> Real { return bits(a) | bits(b); });
        x.real("bitxor", af_bitxor, [](Real a, Real b) -> Real { return bits(a) ^ bits(b); });
        x.real("bitshiftl", af_bitshiftl, [](Real a, Real b) -> Real { return bits(a) << bits(b); });
        x.real("bitshiftr", af_bitshiftr, [](Real a, Real b) { return std::floor(a / std::exp2(b)); });
        x.real("pow", af_pow, [](Real a, Real b) -> Real {
            uint64_t power = 1;
            for (uint64_t i = 0; i < bits(b); i++) power *= bits(a);
            return power;
        });
        ASSERT_OK(af_bitnot(
            x.expect("bitnot", each(type, x.a, [](Value a) -> Real { return ~bits(a.real()); })), x.lhs));
        x.compare();
    });
}

TEST(Arithmetic, RealFunctionsOfTwo) {
    sweep({f32, f16, f64}, shapes, [](af_dtype type, Dims dims, Form form) {
        Operands x(random_tensor(type, dims, 1), random_tensor(type, dims, 2, 0.5, 3), form);
        x.real("mod", af_mod, fmodl);
        x.real("rem", af_rem, remainderl);
        x.real("atan2", af_atan2, atan2l, {6});
        x.real("hypot", af_hypot, hypotl, {4});
        x.real("pow", af_pow, powl, {16});
        x.compare();
    });
}

// Each edge meets each other, and then come any bits. Some drivers get our own functions for these.
TEST(Arithmetic, RoundsAndDividesDoublesExactlyOverTheirRange) {
    const std::vector<Real> edges = {0,          -0.0L,      0.5,          -1.5,         2,
                                     -3,         0.1,        0x1p30 + 0.5, 0.5 - 0x1p52, 0.5 - 0x1p-54,
                                     0x1p-1074L, 0x3p-1074L, -0x1p-1022L,  0x1p1023L,    DBL_MAX,
                                     INFINITY,   NAN};
    const dim_t n = dim_t(edges.size());
    sweep({f64}, {4 * n * n}, [&](af_dtype type, Dims dims, Form form) {
        Tensor a = random_bits(type, dims, 1), b = random_bits(type, dims, 2);
        for (dim_t i = 0; i < n * n; i++) a[i] = edges[i % n], b[i] = edges[i / n];
        Operands x(a, b, form);
        x.real("mod", af_mod, fmodl);
        x.real("rem", af_rem, remainderl);
        using Rounding = std::tuple<const char *, Unary, Real (*)(Real)>;
        for (const Rounding &r : {Rounding{"round", af_round, roundl},
                                  {"trunc", af_trunc, truncl},
                                  {"floor", af_floor, floorl},
                                  {"ceil", af_ceil, ceill}}) {
            Tensor whole = each(type, a, [&](Value v) { return std::get<2>(r)(v.real()); });
            ASSERT_OK(std::get<1>(r)(x.expect(std::get<0>(r), whole), x.lhs));
        }
        x.compare();
    });
}

TEST(Arithmetic, PowersAndRoots) {
    sweep({f32, c32, f16, f64, c64}, shapes, [](af_dtype type, Dims dims, Form form) {
        Operands x(random_tensor(type, dims, 1, 1, 3), random_tensor(type, dims, 2, 0.5, 2), form);
        x.gives("pow", af_pow, type, [](Value a, Value b) { return std::pow(a, b); }, {16});
        x.gives("root", af_root, type, [](Value n, Value a) { return std::pow(a, 1.0L / n); }, {16});
        ASSERT_OK(af_pow2(x.expect("pow2", each(type, x.a, [](Value a) { return std::pow(2.0L, a); }), {16}),
                          x.lhs));
        x.compare();
    });
    check(Form::packed, {column(s32, {3, 2, 3, 3}), column(s32, {125, 49, 1000, -8})},
          [](af_array *out, const af_array *in) { return af_root(out, in[0], in[1], false); },
          {column(s32, {5, 7, 10, -2})});
    check(Form::packed, {column(u64, {0, 63})},
          [](af_array *out, const af_array *in) { return af_pow2(out, in[0]); }, {column(u64, {1, 0x1p63L})});
}

TEST(Arithmetic, PromotesEveryPairOfTypes) {
    for (af_dtype first : sample(all_types()))
        for (af_dtype second : sample(all_types())) {
            SCOPED_TRACE(testing::Message() << name_of(first) << " * " << name_of(second));
            af_dtype type = promoted(first, second);
            Tensor a = random_integers(first, 9, 1), b = random_integers(second, 9, 2);
            check(Form::packed, {a, b},
                  [](af_array *out, const af_array *in) { return af_mul(out, in[0], in[1], false); },
                  {pairwise(type, a, b, std::multiplies<>())});
        }
}

TEST(Arithmetic, Broadcasts) {
    for (auto [first, second] : std::vector<std::pair<Dims, Dims>>{
             {{33, 1}, {1, 9}}, {1, {5, 4, 3, 2}}, {{5, 1, 3, 1}, {5, 4, 1, 2}}, {{0, 3}, {1, 3}}}) {
        Tensor a = random_integers(f32, first, 1), b = random_integers(f32, second, 2);
        check({a, b}, [](af_array *out, const af_array *in) { return af_sub(out, in[0], in[1], false); },
              {pairwise(f32, a, b, std::minus<>())});
        check(Form::packed, {a, b},
              [](af_array *out, const af_array *in) { return af_eq(out, in[0], in[1], true); },
              {pairwise(b8, a, b, std::equal_to<>())});
    }
}

TEST(Arithmetic, EmptyOperandsMayHaveAnyType) {
    check({Tensor(f32, 0)},
          [](af_array *out, const af_array *in) { return af_bitand(out, in[0], in[0], false); },
          {Tensor(f32, 0)});
}

TEST(Arithmetic, ClampsInThePromotedType) {
    check({column(s8, {-7, 1, 9}), column(u8, {0}), column(f32, {2.5})},
          [](af_array *out, const af_array *in) { return af_clamp(out, in[0], in[1], in[2], true); },
          {column(f32, {0, 1, 2.5})});
}

TEST(Arithmetic, ClampKeepsNaN) {
    sweep({f32, f16, f64}, {5, 1025}, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims), low = generate(type, dims, [](dim_t) { return -2; });
        x[0] = low[1] = NAN;
        Tensor expected = each(type, x, [](Value v) { return std::clamp(v.real(), -2.0L, 3.0L); });
        expected[1] = NAN;
        check(form, {x, low, column(type, {3})},
              [](af_array *out, const af_array *in) { return af_clamp(out, in[0], in[1], in[2], true); },
              {expected});
    });
}

TEST(Arithmetic, AnIntegerNeedNotFitHalfPrecision) {
    check(Form::packed, {column(f16, {50000}), column(s32, {100000})},
          [](af_array *out, const af_array *in) { return af_div(out, in[0], in[1], false); },
          {column(f16, {49984.0L / 100000})});
}

// The CPU's loads turn bytes into 0 and 1, in each of their ways of reading, unless a byte is needed too.
TEST(Arithmetic, AnyByteOfAMaskCountsAsOne) {
    for (dim_t side : thorough() ? std::vector<dim_t>{1, 7, 131} : std::vector<dim_t>{131}) {
        Dims dims(side, side);
        std::vector<unsigned char> bytes(dims.count()), moved(bytes.size());
        for (size_t i = 0; i < bytes.size(); i++) bytes[i] = i % 3 == 1 ? 0 : i * 37 % 255 + 1;
        Array mask;
        ASSERT_OK(af_create_array(mask.out(), bytes.data(), 2, dims.data(), b8));
        Tensor ones = generate(f32, dims, [&](dim_t i) { return Real(bytes[i] != 0); });
        afx_begin();
        for (af_dtype type : sample({f32, f64, s32, u32, u8, c32}))
            EXPECT_SAME(afx_cast(mask, type), Tensor(type, dims, ones.values));
        EXPECT_SAME(afx_cast(afx_transpose(mask, false), f32),
                    generate(f32, dims, [&](dim_t i) { return ones[i / side + i % side * side]; }));
        EXPECT_SAME(afx_cast(afx_lookup(mask, afx_range(1, &side, 0, s32), 0), f32), ones);

        std::array<af_array, 2> both = {afx_flip(mask, 0), nullptr};
        both[1] = afx_cast(both[0], f32);
        EXPECT_OK(afx_eval_all(2, both.data()));
        afx_get_data_ptr(moved.data(), afx_flip(both[0], 0));
        EXPECT_EQ(moved, bytes);
        EXPECT_SAME(afx_flip(both[1], 0), ones);
        EXPECT_OK(afx_end());
    }
}

TEST(Mathematics, PerfectPowersHaveExactRoots) {
    std::vector<Value> degrees, roots, powers;
    for (int n = 3; n <= 12; n++)
        for (int odd = 1; std::pow(odd, n) < 0x1p24; odd += 2)
            for (int exponent = -100 / n; exponent <= 100 / n; exponent++) {
                degrees.emplace_back(n);
                roots.emplace_back(std::ldexp(Real(odd), exponent));
                powers.emplace_back(std::ldexp(std::pow(Real(odd), n), exponent * n));
            }
    for (af_dtype type : sample({f32, f64}))
        check(Form::packed, {column(type, degrees), column(type, powers)},
              [](af_array *out, const af_array *in) { return af_root(out, in[0], in[1], false); },
              {column(type, roots)});
}

TEST(Mathematics, ExactCases) {
    for (af_dtype type : thorough() ? sample({f32, f64, f16}) : Types{f32}) {
        SCOPED_TRACE(name_of(type));
        Batch batch;
        auto of = [&](const std::vector<Value> &values) { return Array(column(type, values)); };
        auto expect = [&](const char *name, const std::vector<Value> &values) {
            return batch.expect(name, column(type, values));
        };
        Array half;
        ASSERT_OK(af_constant(half.out(), 0.5, 1, Dims(1).data(), type));
        ASSERT_OK(af_arg(expect("arg", {M_PIl, 0, M_PIl, NAN}), of({-1, 2, -0.0L, NAN})));
        ASSERT_OK(af_cbrt(expect("cbrt", {-2, 3, 10, 0}), of({-8, 27, 1000, 0})));
        ASSERT_OK(
            af_root(expect("root", {-2, 10, -0.5, NAN}), of({3, 3, -5, 4}), of({-8, 1000, -32, -16}), false));
        ASSERT_OK(af_factorial(expect("factorial", {1, 120, 6227020800, 1124000727777607680000.0L}),
                               of({0, 5, 13, 22})));
        ASSERT_OK(af_log2(expect("log2", {3, -5, 0, -INFINITY}), of({8, 0.03125, 1, 0})));
        ASSERT_OK(af_log10(expect("log10", {1, 3, 0, NAN}), of({10, 1000, 1, -1})));
        ASSERT_OK(af_pow(expect("whole power", {1000, -243, 1, 1}), of({10, -3, NAN, 1}), of({3, 5, 0, NAN}),
                         false));
        ASSERT_OK(af_hypot(expect("hypot", {5, 29, INFINITY, NAN}), of({3, -20, NAN, NAN}),
                           of({4, 21, -INFINITY, 1}), false));
        ASSERT_OK(af_tgamma(expect("tgamma", {1, 120, 40320, NAN}), of({1, 6, 9, -1})));
        ASSERT_OK(af_pow(expect("constant power", {INFINITY, 0, 3, NAN}), of({-INFINITY, -0.0L, 9, -1}), half,
                         true));
        ASSERT_OK(
            af_pow(expect("power", {INFINITY, 0, 3, NAN}), of({-INFINITY, -0.0L, 9, -1}), of({0.5}), true));
        batch.compare();
    }
}

TEST(Mathematics, WideIntegersKeepTheirDigits) {
    for (Unary function : {af_abs, af_round, af_floor, af_ceil, af_trunc}) {
        Array result;
        ASSERT_OK(function(result.out(), Array(column(s64, {-123456789}))));
        EXPECT_SAME(result, column(f64, {function == af_abs ? 123456789.0 : -123456789.0}));
    }
}

// test/differential has every function at many more such points.
TEST(Mathematics, ComplexResultsThatFit) {
    const Tensor huge = column(c32, {{3e38, 3e38}, {-3e38, 1e38}, {1e-44, 1e-44}, {1, 1e-4}}),
                 far = column(c32, {{89, 0.8}, {-89.5, 2.3}, {1, 3e38}, {30, -1}});
    Batch batch;
    auto expect = [&](const char *name, Unary function, const Tensor &x, Value (*reference)(const Value &)) {
        ASSERT_OK(function(batch.expect(name, each(c32, x, reference), {16}), Array(x)));
    };
    expect("sqrt", af_sqrt, huge, std::sqrt);
    expect("log", af_log, huge, std::log);
    expect("acos", af_acos, huge, std::acos);
    expect("atanh", af_atanh, huge, std::atanh);
    expect("exp", af_exp, column(c32, {far[0], far[2], far[3], 0}), std::exp);
    expect("cosh", af_cosh, far, std::cosh);
    expect("tanh", af_tanh, far, std::tanh);
    const Tensor less = column(c32, {{3e38, 2e38}, {-2e38, 1e38}, {1e-44, 0}, {1, 0}});
    ASSERT_OK(af_div(batch.expect("div", pairwise(c32, less, huge, std::divides<>()), {4}), Array(less),
                     Array(huge), false));
    ASSERT_OK(af_lt(batch.expect("lt", column(b8, {1, 1, 1, 0})), Array(less),
                    Array(column(c32, {huge[0], huge[1], huge[2], 1})), false));
    batch.compare();
}

TEST(Mathematics, RealFunctions) {
    struct Function {
        const char *name;
        Unary call;
        Real (*reference)(Real);
        Real epsilons;
    };
    const std::vector<Function> functions = {{"abs", af_abs, fabsl, 0},
                                             {"round", af_round, roundl, 0},
                                             {"trunc", af_trunc, truncl, 0},
                                             {"floor", af_floor, floorl, 0},
                                             {"ceil", af_ceil, ceill, 0},
                                             {"sign", af_sign, [](Real x) -> Real { return std::signbit(x); }, 0},
                                             {"sqrt", af_sqrt, sqrtl, 1},
                                             {"rsqrt", af_rsqrt, [](Real x) { return 1 / std::sqrt(x); }, 2},
                                             {"cbrt", af_cbrt, cbrtl, 4},
                                             {"exp", af_exp, expl, 4},
                                             {"expm1", af_expm1, expm1l, 4},
                                             {"sigmoid", af_sigmoid, [](Real x) { return 1 / (1 + std::exp(-x)); }, 6},
                                             {"log", af_log, logl, 4},
                                             {"log1p", af_log1p, log1pl, 4},
                                             {"log2", af_log2, log2l, 4},
                                             {"log10", af_log10, log10l, 4},
                                             {"erf", af_erf, erfl, 16},
                                             {"erfc", af_erfc, erfcl, 16},
                                             {"tgamma", af_tgamma, tgammal, 16},
                                             {"sin", af_sin, sinl, 4},
                                             {"cos", af_cos, cosl, 4},
                                             {"tan", af_tan, tanl, 5},
                                             {"asin", af_asin, asinl, 4},
                                             {"acos", af_acos, acosl, 4},
                                             {"atan", af_atan, atanl, 5},
                                             {"sinh", af_sinh, sinhl, 4},
                                             {"cosh", af_cosh, coshl, 4},
                                             {"tanh", af_tanh, tanhl, 5},
                                             {"asinh", af_asinh, asinhl, 4},
                                             {"acosh", af_acosh, acoshl, 4},
                                             {"atanh", af_atanh, atanhl, 5}};
    // The tolerances are those that OpenCL promises, or CUDA's where they are wider.
    sweep({f32, f16, s16, f64, u64, b8}, shapes, [&](af_dtype type, Dims dims, Form form) {
        af_dtype result = floating_for(type);
        Tensor x = random_tensor(type, dims, 1, -3, 3), positive = random_integers(type, dims, 2, 0, 7);
        if (is_floating(type)) {
            const std::vector<Value> special = {0, -0.0L, 0.5, -0.5, 2.5, 1, -1, INFINITY, NAN};
            std::copy(special.begin(), special.end(), x.values.begin());
        }
        Array in(x, form), whole(positive, form);
        Batch batch;
        for (const Function &f : functions)
            ASSERT_OK(
                f.call(batch.expect(f.name, each(result, x, [&](Value v) { return f.reference(v.real()); }),
                                    {f.epsilons}),
                       in));
        ASSERT_OK(af_lgamma(
            batch.expect("lgamma", each(result, positive, [](Value v) { return std::lgamma(v.real()); }),
                         {16, 1}),
            whole));
        ASSERT_OK(af_factorial(
            batch.expect("factorial",
                         each(result, positive, [](Value v) { return std::tgamma(v.real() + 1); }), {16}),
            whole));
        batch.compare();
    });
}

TEST(Mathematics, ComplexFunctions) {
    const std::vector<std::tuple<const char *, Unary, Value (*)(const Value &)>> functions = {
        {"exp", af_exp, std::exp},       {"log", af_log, std::log},       {"sqrt", af_sqrt, std::sqrt},
        {"sin", af_sin, std::sin},       {"cos", af_cos, std::cos},       {"tan", af_tan, std::tan},
        {"asin", af_asin, std::asin},    {"acos", af_acos, std::acos},    {"atan", af_atan, std::atan},
        {"sinh", af_sinh, std::sinh},    {"cosh", af_cosh, std::cosh},    {"tanh", af_tanh, std::tanh},
        {"asinh", af_asinh, std::asinh}, {"acosh", af_acosh, std::acosh}, {"atanh", af_atanh, std::atanh}};
    sweep({c32, c64}, shapes, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims, 1, -3, 3);
        Array in(x, form);
        Batch batch;
        for (auto [name, call, reference] : functions)
            ASSERT_OK(call(batch.expect(name, each(type, x, reference), {16, 1}), in));
        ASSERT_OK(af_abs(
            batch.expect("abs", each(part_of(type), x, [](Value v) { return std::abs(v); }), {4}), in));
        batch.compare();
    });
}

TEST(Mathematics, PartsAndTests) {
    sweep(all_types(), shapes, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_integers(type, dims, 1, -2, 2), odd = x;
        if (is_floating(type)) odd[0] = NAN, odd[1] = -INFINITY;
        if (is_complex(type)) odd[2] = {1, NAN}, odd[3] = {1, INFINITY};
        Array in(x, form), special(odd, form);
        Batch batch;
        af_dtype part = part_of(type);
        ASSERT_OK(af_real(batch.expect("real", each(part, x, [](Value v) { return v.real(); })), in));
        ASSERT_OK(af_imag(batch.expect("imag", each(part, x, [](Value v) { return v.imag(); })), in));
        ASSERT_OK(af_conjg(batch.expect("conjg", each(type, x, [](Value v) { return std::conj(v); })), in));
        ASSERT_OK(af_arg(
            batch.expect("arg", each(floating_for(part), x, [](Value v) { return std::arg(v); }), {6}), in));
        for (Unary zero : {af_not, af_iszero})
            ASSERT_OK(zero(batch.expect("not or iszero", each(b8, odd, [](Value v) { return v == 0.0L; })),
                           special));
        ASSERT_OK(af_isnan(
            batch.expect("isnan",
                         each(b8, odd, [](Value v) { return std::isnan(v.real()) || std::isnan(v.imag()); })),
            special));
        ASSERT_OK(af_isinf(
            batch.expect("isinf",
                         each(b8, odd, [](Value v) { return std::isinf(v.real()) || std::isinf(v.imag()); })),
            special));
        batch.compare();
    });
}

TEST(Mathematics, MakesComplexNumbers) {
    for (af_dtype type : sample({f32, s64, f64, f16, u8})) {
        Tensor a = random_tensor(type, 5, 1), b = random_tensor(type, 5, 2);
        af_dtype result = size_of(type) == 8 ? c64 : c32;
        check(Form::packed, {a, b},
              [](af_array *out, const af_array *in) { return af_cplx2(out, in[0], in[1], false); },
              {pairwise(result, a, b, [](Value x, Value y) { return Value(x.real(), y.real()); })});
        if (type == f32 || type == f64)
            check(Form::packed, {a}, [](af_array *out, const af_array *in) { return af_cplx(out, in[0]); },
                  {Tensor(result, 5, a.values)});
    }
}

TEST(Cast, ConvertsBetweenEveryPairOfTypes) {
    for (af_dtype from : sample(all_types()))
        for (af_dtype to : sample(all_types())) {
            SCOPED_TRACE(testing::Message() << name_of(from) << " to " << name_of(to));
            // Integers wrap; floats are kept inside the range of every integer type.
            Tensor x = is_floating(from) ? random_tensor(from, 67, 1, is_signed(to) ? -80 : 0, 80)
                                         : random_bits(from, 67);
            x[0] = 0;
            Array in(x), result;
            if (is_complex(from) && !is_complex(to) && to != b8) {
                EXPECT_ERROR(AF_ERR_TYPE, af_cast(out, in, to));
                continue;
            }
            ASSERT_OK(af_cast(result.out(), in, to));
            EXPECT_SAME(result, each(to, x, [](Value v) { return v; }));
        }
}

TEST(Cast, FloatsSaturate) {
    const std::vector<Value> numbers = {40000, -40000, 300.5,    -1.5,      127.5,
                                        6e4,   1e30,   INFINITY, -INFINITY, NAN};
    for (af_dtype from : thorough() ? sample({f32, f64, f16}) : Types{f32}) {
        // Long enough for the CPU's vector loops.
        Tensor x = generate(from, 1025, [&](dim_t i) { return numbers[i % numbers.size()]; });
        Array in(x), constant;
        Batch batch;
        for (af_dtype to : integer_types()) {
            Real span = std::ldexp(1.0L, 8 * int(size_of(to))), least = is_signed(to) ? -span / 2 : 0;
            Tensor expected = each(to, x, [&](Value v) {
                return std::isnan(v.real()) ? 0 : std::clamp(v.real(), least, least + span - 1);
            });
            ASSERT_OK(af_cast(batch.expect(name_of(to), expected), in, to));
            for (dim_t i = 0; i < dim_t(numbers.size()); i++) {
                Array folded;
                ASSERT_OK(af_constant(constant.out(), double(x[i].real()), 1, Dims(1).data(), from));
                ASSERT_OK(af_cast(folded.out(), constant, to));
                EXPECT_SAME(folded, column(to, {expected[i]}));
            }
        }
        batch.compare();
    }
}

TEST(Cast, ConstantIntegersWrap) {
    Array constant, result;
    ASSERT_OK(af_constant(constant.out(), 300, 1, Dims(1).data(), s32));
    ASSERT_OK(af_cast(result.out(), constant, u8));
    EXPECT_SAME(result, column(u8, {44}));
}

TEST(Cast, WideIntegersRoundOnceToDoubles) {
    if (sample({f64}).empty()) GTEST_SKIP() << "the device has no doubles";
    // Ties, and numbers just past them.
    const std::vector<Value> near = {0x1p53L + 1,   0x1p53L + 3, 0x1p62L + 512,
                                     0x1p62L + 513, 0x1p63L - 1, 0x1p32L - 1};
    for (af_dtype type : {s64, u64}) {
        std::vector<Value> values = near;
        for (Value x : near) values.push_back(type == u64 ? x + 0x1p63L : -x - 1.0L);
        Tensor x = column(type, values);
        check(Form::packed, {x}, [](af_array *out, const af_array *in) { return af_cast(out, in[0], f64); },
              {Tensor(f64, x.dims, x.values)});
    }
}

TEST(Cast, DoublesRoundOnceToHalves) {
    // Through f32 it would become a tie, and round down.
    check(Form::packed, {column(f64, {1 + 0x1p-11L + 0x1p-40L})},
          [](af_array *out, const af_array *in) { return af_cast(out, in[0], f16); },
          {column(f16, {1 + 0x1p-10L})});
}

TEST(Arithmetic, RefusesBadArguments) {
    Array reals(Tensor(f32, 3)), longer(Tensor(f32, 4)), one(Tensor(f32, 1)), integers(Tensor(s32, 3)),
        pairs(Tensor(c32, 3));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "lhs is [3 1 1 1] and rhs is [4 1 1 1]",
                        af_add(out, reals, longer, true));
    EXPECT_ERROR(AF_ERR_SIZE, af_lt(out, reals, one, false));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "lo", af_clamp(out, reals, one, reals, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "rhs", af_mul(out, reals, nullptr, false));
    EXPECT_ERROR(AF_ERR_TYPE, af_mod(out, pairs, reals, false));
    EXPECT_ERROR(AF_ERR_TYPE, af_bitand(out, integers, reals, false));
    EXPECT_ERROR(AF_ERR_TYPE, af_bitnot(out, reals));
    EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_hypot(out, integers, integers, false));
    EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_atan2(out, pairs, reals, false));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "af_erf", af_erf(out, pairs));
    EXPECT_ERROR(AF_ERR_ARG, af_factorial(out, pairs));
    EXPECT_ERROR(AF_ERR_ARG, af_cplx(out, pairs));
    EXPECT_ERROR(AF_ERR_TYPE, af_cplx(out, integers));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "imag", af_cplx2(out, reals, pairs, false));
}
