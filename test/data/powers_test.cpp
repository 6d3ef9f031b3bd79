// Powers, logarithms, angles and the gamma function over their whole range, which the CPU computes with
// formulas of its own.
#include <cmath>

#include "support/harness.h"

namespace {

using Binary = af_err (*)(af_array *, af_array, af_array, bool);

// In units of the last place. The other backends promise what OpenCL does.
Tolerance within(Real on_cpu, Real elsewhere, af_dtype type) {
    return {active_backend() == AF_BACKEND_CPU ? on_cpu : elsewhere, type == f32 ? 0x1p-126L : 0x1p-1022L};
}

// The baseline loops of x86-64 have no fused multiply-add, so they call glibc's log10(), which promises two
// units.
Real units_of_log10() {
    char name[64], platform[10], loops[64], compute[10];
    EXPECT_OK(af_device_info(name, platform, loops, compute));
    return std::string(loops) == "baseline" ? 2 : 1;
}

void check_pairs(Binary function, Real (*reference)(Real, Real), const Tensor &a, const Tensor &b,
                 Tolerance tolerance) {
    Array out;
    ASSERT_OK(function(out.out(), Array(a), Array(b), false));
    Tensor actual = download(out),
           expected = generate(a.type, a.dims, [&](dim_t i) { return reference(a[i].real(), b[i].real()); });
    ASSERT_SAME(actual, expected, tolerance);
    for (dim_t i = 0; i < a.size(); i++)
        ASSERT_TRUE(expected[i] != Value() ||
                    std::signbit(actual[i].real()) == std::signbit(expected[i].real()))
            << "the sign of zero, from " << a[i] << " and " << b[i];
}

} // namespace

TEST(Powers, TakeEveryPairOfSpecialValues) {
    const std::vector<Value> special = {0,           -0.0L,  1,        -1,        2,     -2,
                                        3,           -3,     0.5,      -0.5,      1e30L, -1e30L,
                                        0x1p24L - 1, 1e-30L, INFINITY, -INFINITY, NAN};
    const auto count = static_cast<dim_t>(special.size());
    for (af_dtype type : sample({f32, f64})) {
        Tensor a = generate(type, count * count, [&](dim_t i) { return special[i % count]; }),
               b = generate(type, count * count, [&](dim_t i) { return special[i / count]; });
        check_pairs(af_pow, powl, a, b, within(1, 16, type));
        check_pairs(af_atan2, atan2l, a, b, within(4, 6, type));
    }
}

TEST(Powers, AreAccurateUpToOverflowAndUnderflow) {
    for (af_dtype type : sample({f32, f64})) {
        const Real range = type == f32 ? 150 : 1075; // of the result's exponent
        Tensor bits = random_bits(type, 20000, 1), near = random_tensor(type, bits.dims, 2, 0.7, 1.4),
               exponents = random_tensor(f64, bits.dims, 3, -range, range);
        Tensor x = generate(type, bits.dims, [&](dim_t i) { return std::abs(i % 2 ? bits[i] : near[i]); }),
               y = generate(type, x.dims, [&](dim_t i) { return exponents[i].real() / log2l(x[i].real()); });
        check_pairs(af_pow, powl, x, y, within(1, 16, type));
        check_pairs(af_atan2, atan2l, bits, random_bits(type, bits.dims, 4), within(4, 6, type));
        check_pairs(af_atan2, atan2l, near, random_tensor(type, bits.dims, 5), within(4, 6, type));
        Array out;
        ASSERT_OK(af_log10(out.out(), Array(x)));
        EXPECT_SAME(out, generate(type, x.dims, [&](dim_t i) { return log10l(x[i].real()); }),
                    within(units_of_log10(), 4, type));
    }
}

TEST(Powers, AreExactOnTheCpuIfTheTypeHoldsThem) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "a device's own functions may round";
    for (af_dtype type : {f32, f64}) {
        std::vector<Value> bases, exponents, powers, tens, twos, logarithms;
        const Real most = type == f32 ? 0x1p24L : 0x1p53L;
        for (int base = 3; base < 300; base++) {
            Real power = base;
            for (int n = 1; power <= most; n++) {
                bases.emplace_back(-base), exponents.emplace_back(n),
                    powers.emplace_back(n % 2 ? -power : power);
                if (base == 10) tens.emplace_back(power);
                power *= base;
            }
        }
        const int least = type == f32 ? -149 : -1074, greatest = type == f32 ? 127 : 1023;
        for (int n = least; n <= greatest; n++) twos.emplace_back(ldexpl(1, n)), logarithms.emplace_back(n);

        Array out;
        ASSERT_OK(af_pow(out.out(), Array(column(type, bases)), Array(column(type, exponents)), false));
        EXPECT_SAME(out, column(type, powers));
        ASSERT_OK(af_log10(out.out(), Array(column(type, tens))));
        EXPECT_SAME(out,
                    generate(type, static_cast<dim_t>(tens.size()), [](dim_t i) -> Real { return i + 1; }));
        ASSERT_OK(af_log2(out.out(), Array(column(type, twos))));
        EXPECT_SAME(out, column(type, logarithms));
        ASSERT_OK(af_pow2(out.out(), Array(column(type, logarithms))));
        EXPECT_SAME(out, column(type, twos));
    }
}

TEST(Gamma, IsAccurateFromUnderflowToOverflow) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "arith_test has the range that devices promise";
    for (af_dtype type : {f32, f64}) {
        const Real range = type == f32 ? 48 : 190, step = type == f32 ? 0x1p-18L : 0x1p-45L;
        std::vector<Value> values = random_tensor(type, 10000, 1, -range, range).values;
        for (const Tensor &more : {random_tensor(type, 10000, 2), random_bits(type, 2000, 3)})
            values.insert(values.end(), more.values.begin(), more.values.end());
        for (int n = -200; n <= 200; n++)
            values.insert(values.end(), {n - step, Real(n), n + step, n + 0.5L});
        values.insert(values.end(), {-0.0L, INFINITY, -INFINITY});
        Tensor x = column(type, values);
        Array out;
        ASSERT_OK(af_tgamma(out.out(), Array(x)));
        EXPECT_SAME(out, generate(type, x.dims, [&](dim_t i) { return tgammal(x[i].real()); }),
                    within(8, 8, type));
    }
}
