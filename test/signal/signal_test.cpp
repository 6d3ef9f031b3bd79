// Convolution, filters and interpolation, against their defining sums.
#include "support/images.h"

namespace {

using Convolution = af_err (*)(af_array *, af_array, af_array, af_conv_mode, af_conv_domain);
const Convolution convolutions[] = {nullptr, af_convolve1, af_convolve2, af_convolve3};

Value element_or_zero(const Tensor &x, Dims at) { return inside(x, at) ? x.at(at) : Value(); }

// Integers round and saturate.
Value nearest(af_dtype type, Value sum) {
    if (is_floating(type)) return sum;
    Real end = std::ldexp(1.0L, int(8 * size_of(type)) - is_signed(type));
    return std::clamp(std::round(sum.real()), is_signed(type) ? -end : 0, end - 1);
}

// The result starts at `first` of the whole convolution.
Tensor convolved(const Tensor &x, const Tensor &f, int rank, Dims dims, Dims first) {
    Dims taps = f.dims;
    for (int d = rank; d < AF_MAX_DIMS; d++) taps[d] = 1, dims[d] = std::max(x.dims[d], f.dims[d]);
    return paint(x.type, dims, [&](Dims at) {
        Value sum;
        for (dim_t k = 0; k < taps.count(); k++) {
            Dims tap = taps.coordinates(k), from;
            for (int d = 0; d < AF_MAX_DIMS; d++) {
                from[d] = d < rank ? at[d] + first[d] - tap[d] : at[d] % x.dims[d];
                if (d >= rank) tap[d] = at[d] % f.dims[d];
            }
            if (!inside(x, from)) continue;
            sum += is_complex(x.type) ? x.at(from) * f.at(tap) : x.at(from).real() * f.at(tap).real();
        }
        return nearest(x.type, sum);
    });
}

Tensor convolved(const Tensor &x, const Tensor &f, int rank, af_conv_mode mode) {
    Dims dims = x.dims, first(0, 0, 0, 0);
    for (int d = 0; d < rank; d++) {
        dims[d] += mode == AF_CONV_EXPAND ? f.dims[d] - 1 : 0;
        first[d] = mode == AF_CONV_EXPAND ? 0 : f.dims[d] / 2;
    }
    return convolved(x, f, rank, dims, first);
}

// Whole numbers make sums exact. The error of FFTs is relative to a typical result.
void check_convolution(Form form, af_dtype type, int rank, Dims signal, Dims filter, af_conv_domain domain) {
    Tensor x = random_integers(type, signal, 1, -3, 3), f = random_integers(type, filter, 2, -3, 3);
    Tolerance tolerance{domain == AF_CONV_SPATIAL ? 0 : 16.0L, 9 * std::sqrt(Real(filter.count()))};
    for (af_conv_mode mode : {AF_CONV_DEFAULT, AF_CONV_EXPAND}) {
        SCOPED_TRACE(testing::Message()
                     << signal << " by " << filter << ", mode " << mode << ", domain " << domain);
        check(
            form, {x, f},
            [&](af_array *out, const af_array *in) {
                return convolutions[rank](out, in[0], in[1], mode, domain);
            },
            {convolved(x, f, rank, mode)}, tolerance);
    }
}

struct Case {
    int rank;
    Dims signal, filter;
};

TEST(Convolve, MatchesTheSumInEachDomain) {
    const std::vector<Case> cases = {
        {2, {300, 11, 2}, {4, 3}},
        {1, {4200}, {7}},
        {1, {3, 70}, {2}},
        {3, {6, 5, 4, 2}, {3, 2, 3}},
        {1, {1}, {1}},
        {1, {5}, {12}},
        {1, {65, 3}, {4, 3}},
        {1, {64, 1, 2}, {5, 3}},
        {2, {2, 80}, {3, 5}},
        {2, {9, 8, 1, 2}, {2, 2, 3}},
        {2, {3, 4}, {7, 6}},
        {2, {20, 9}, {1, 4}},
        {3, {4, 3, 5}, {5, 4, 2, 3}},
        {1, {2, 3, 2, 2}, {9, 3, 2, 2}},
    };
    const Types types = {f32, c32, f64, c64};
    size_t turn = 0;
    for (const Case &c : some(cases, 3))
        for (af_conv_domain domain : {AF_CONV_SPATIAL, AF_CONV_FREQ})
            for (af_dtype type : some(types))
                check_convolution(thorough() ? forms()[turn++ % forms().size()] : Form::packed, type, c.rank,
                                  c.signal, c.filter, domain);
}

TEST(Convolve, CutsALongSignalIntoBlocks) {
    if (!thorough()) GTEST_SKIP() << "it takes many kernels";
    check_convolution(Form::packed, f32, 1, {16411, 2}, {6}, AF_CONV_FREQ);
    check_convolution(Form::offset, c64, 1, {16384}, {3, 1, 2}, AF_CONV_FREQ);
    check_convolution(Form::packed, f32, 1, {700}, {600}, AF_CONV_AUTO);
    check_convolution(Form::packed, f32, 2, {17, 1030, 2}, {2, 3}, AF_CONV_FREQ);
    check_convolution(Form::packed, f32, 3, {2, 2, 1030}, {2, 1, 3}, AF_CONV_FREQ);
}

TEST(Convolve, GivesWholeNumbersExactly) {
    if (!thorough()) GTEST_SKIP() << "it takes many kernels";
    for (af_dtype type : integer_types())
        for (af_conv_domain domain : {AF_CONV_SPATIAL, AF_CONV_FREQ})
            check_convolution(Form::packed, type, 2, {9, 7}, {3, 2}, domain);
}

TEST(Convolve, SeparableIsTheOuterProduct) {
    for (af_conv_mode mode : {AF_CONV_DEFAULT, AF_CONV_EXPAND})
        sweep_images({f32, f64, c32, s32}, without_empty(image_shapes()),
                     [&](af_dtype type, Dims dims, Form form) {
                         Tensor x = random_integers(type, dims), down = random_integers(type, 4, 2),
                                across = random_integers(type, 3, 3);
                         Tensor f = paint(type, {4, 3}, [&](Dims at) { return down[at[0]] * across[at[1]]; });
                         check(form, {down, across, x},
                               [&](af_array *out, const af_array *in) {
                                   return af_convolve2_sep(out, in[0], in[1], in[2], mode);
                               },
                               {convolved(x, f, 2, mode)});
                     });
}

TEST(Convolve, KeepsANaNWithinReachOfItsFilter) {
    Tensor x = random_integers(f32, 300), f = column(f32, {1, 2, 3});
    x[0] = x[150] = NAN;
    Array y;
    ASSERT_OK(af_convolve1(y.out(), Array(x), Array(f), AF_CONV_DEFAULT, AF_CONV_SPATIAL));
    EXPECT_SAME(y, convolved(x, f, 1, AF_CONV_DEFAULT));
}

TEST(Convolve, TakesItsRankWhateverTheShapes) {
    for (const Case &c :
         std::vector<Case>{{2, {5}, {3, 3}}, {2, {1}, {3, 3}}, {2, {1, 5}, {3, 3}}, {3, {4, 3}, {3, 2, 3}}})
        for (af_conv_domain domain : some(std::vector{AF_CONV_SPATIAL, AF_CONV_FREQ}))
            check_convolution(Form::packed, f32, c.rank, c.signal, c.filter, domain);
}

TEST(Convolve, WithNoTapsGivesZeros) {
    Array x(random_tensor(f32, 5)), none(Tensor(f32, 0)), y;
    ASSERT_OK(af_convolve1(y.out(), x, none, AF_CONV_DEFAULT, AF_CONV_AUTO));
    EXPECT_SAME(y, Tensor(f32, 5));
    ASSERT_OK(af_fir(y.out(), none, x));
    EXPECT_SAME(y, Tensor(f32, 5));
}

// Every function that can convolve columns, for a filter of an odd length.
void check_columns(const Tensor &x, const Tensor &f, const Tensor &expected) {
    Array signal(x), filter(f), one(column(f32, {1})), y;
    for (af_conv_domain domain : some(std::vector{AF_CONV_SPATIAL, AF_CONV_FREQ})) {
        ASSERT_OK(af_convolve1(y.out(), signal, filter, AF_CONV_DEFAULT, domain));
        EXPECT_SAME(y, expected) << "domain " << domain;
    }
    if (!thorough()) return;
    Array twice, first;
    const af_seq keys[] = {{0, -1, 1}, {0, 0, 1}};
    ASSERT_OK(af_tile(twice.out(), signal, 1, 2, 1, 1));
    ASSERT_OK(af_convolve2_sep(y.out(), filter, one, twice, AF_CONV_DEFAULT));
    ASSERT_OK(af_index(first.out(), y, 2, keys));
    EXPECT_SAME(first, expected) << "separable";
    const dim_t ones[] = {1, 1}, padding[] = {f.size() / 2, 0};
    ASSERT_OK(af_convolve2_nn(y.out(), signal, filter, 2, ones, 2, padding, 2, ones));
    EXPECT_SAME(y, expected) << "as a layer";
    if (f.size() > 1) return;
    ASSERT_OK(af_fir(y.out(), filter, signal));
    EXPECT_SAME(y, expected) << "as a FIR filter";
}

TEST(Convolve, KeepsEveryDigitOfAnInteger) {
    const Real greatest = 0x1p63L - 1;
    for (const Tensor &x :
         some(Tensors{column(s64, {123456789012, 5}), column(s64, {greatest, -greatest - 1}),
                      column(s32, {16777217, -2147483647}), column(u64, {0x1p64L - 1, 1})},
              2))
        check_columns(x, column(f32, {1}), x);
    // The products overflow, and the sum does not.
    check_columns(column(s64, {greatest, greatest - 3, 7}), column(s64, {0, 1000, -1000}),
                  column(s64, {greatest, -3000, -greatest - 1}));
}

TEST(Convolve, RoundsAndSaturatesIntegers) {
    check_columns(column(u8, {200, 5, 1}), column(f32, {1.5}), column(u8, {255, 8, 2}));
    check_columns(column(s64, {0x1p62L + 1, -0x1p62L - 1, -1}), column(f32, {0.5}),
                  column(s64, {0x1p61L + 1, -0x1p61L - 1, -1}));
    if (!thorough()) return;
    check_columns(column(s16, {30000, 30000, -30000}), column(s16, {1, 1, 1}),
                  column(s16, {32767, 30000, 0}));
    check_columns(column(u32, {1, 4000000000}), column(s32, {0, -1, 2}), column(u32, {0, 0}));
    check_columns(column(b8, {1, 1, 0, 0}), column(b8, {1, 1, 1}), column(b8, {1, 1, 1, 0}));
    check_columns(column(s32, {2, -2, 0}), column(f32, {INFINITY}), column(s32, {0x1p31L - 1, -0x1p31L, 0}));
}

TEST(Convolve, CountsEveryTrueByteAsOne) {
    const signed char bytes[] = {2, 1, -1, 0, 0};
    const dim_t length = sizeof bytes;
    Array x, y;
    ASSERT_OK(af_create_array(x.out(), bytes, 1, &length, b8));
    for (af_conv_domain domain : some(std::vector{AF_CONV_SPATIAL, AF_CONV_FREQ})) {
        char result[length];
        ASSERT_OK(af_convolve1(y.out(), x, Array(column(f32, {0, 1, -1})), AF_CONV_DEFAULT, domain));
        ASSERT_OK(af_get_data_ptr(result, y));
        EXPECT_EQ(std::vector<char>(result, result + length), (std::vector<char>{1, 0, 0, 1, 0}));
    }
}

TEST(Convolve, StartsNoWorkWhereTheHostHasNothingToChoose) {
    Tensor spoilt = random_integers(f32, 300, 1, -3, 3), taps = random_integers(f32, 100, 2, -3, 3);
    spoilt[7] = NAN;
    Tensor bytes = random_integers(u8, 300, 3, 0, 9), byte_taps = random_integers(u8, 5, 4, 0, 9);
    Array x(spoilt), f(taps), small_x(bytes), small_f(byte_taps), y, z;
    unsigned long long before = stats().bytes_written;
    ASSERT_OK(af_fft_convolve1(y.out(), x, f, AF_CONV_DEFAULT));
    ASSERT_OK(af_convolve1(z.out(), small_x, small_f, AF_CONV_DEFAULT, AF_CONV_AUTO));
    EXPECT_EQ(stats().bytes_written, before);
    EXPECT_SAME(y, convolved(spoilt, taps, 1, AF_CONV_DEFAULT), (Tolerance{16, 90}));
    EXPECT_SAME(z, convolved(bytes, byte_taps, 1, AF_CONV_DEFAULT));
}

Tensor ones_with(Dims dims, dim_t place, Real value) {
    return generate(f32, dims, [&](dim_t i) { return i == place ? value : 1; });
}

// What a result of FFTs may be off by, beside the sum of its products' magnitudes.
const Tolerance checked_fft{2048};

TEST(Convolve, KeepsANaNWithinReachOfALongFilter) {
    Array y;
    ASSERT_OK(af_convolve1(y.out(), Array(ones_with(1000, 0, NAN)), Array(ones_with(100, 0, 1)),
                           AF_CONV_DEFAULT, AF_CONV_AUTO));
    EXPECT_SAME(y, generate(f32, 1000, [](dim_t i) { return i < 50 ? NAN : std::min<Real>(100, 1049 - i); }),
                checked_fft);
}

TEST(Convolve, KeepsLargeValuesToTheirOwnResults) {
    for (const Case &c :
         some(std::vector<Case>{{1, {400, 2}, {150}}, {2, {24, 18}, {12, 12}}, {3, {16, 6, 5}, {6, 5, 5}}}))
        for (Real value : {Real(NAN), Real(-INFINITY), 1e10L, 1e37L})
            for (bool in_filter : {false, true}) {
                Tensor x = ones_with(c.signal, 70, in_filter ? 1 : value),
                       f = ones_with(c.filter, 3, in_filter ? value : 1);
                Array y;
                ASSERT_OK(convolutions[c.rank](y.out(), Array(x), Array(f), AF_CONV_DEFAULT, AF_CONV_FREQ));
                EXPECT_SAME(y, convolved(x, f, c.rank, AF_CONV_DEFAULT), checked_fft)
                    << value << ", rank " << c.rank;
            }
}

TEST(Convolve, FollowsADecayIntoSilence) {
    Tensor x = generate(f32, 3000, [](dim_t i) { return i % 1500 < 200; });
    Tensor f = generate(f32, 600, [](dim_t i) { return std::exp(Real(-i) / 15); });
    Array y;
    ASSERT_OK(af_fft_convolve1(y.out(), Array(x), Array(f), AF_CONV_EXPAND));
    EXPECT_SAME(y, convolved(x, f, 1, AF_CONV_EXPAND), checked_fft);
}

// Whole numbers would come out of sums exactly, and they need not out of FFTs.
TEST(Convolve, KeepsTheResultsOfFftsWhereTheyAreAccurate) {
    Tensor noise = random_integers(f32, 200000), silent = noise, spoilt = noise;
    std::fill_n(silent.values.begin(), 100000, 0);
    spoilt[0] = NAN;
    Array f(random_integers(f32, 10000, 2)), y;
    for (const Tensor &x : {noise, silent, spoilt}) {
        ASSERT_OK(af_convolve1(y.out(), Array(x), f, AF_CONV_DEFAULT, AF_CONV_AUTO));
        Tensor result = download(y);
        auto is_fraction = [](Value v) { return v.real() != std::round(v.real()); };
        EXPECT_GT(std::count_if(result.values.begin() + 120000, result.values.end(), is_fraction), 40000);
    }
}

TEST(Convolve, RefusesBadArguments) {
    Array x(Tensor(f32, {8, 3})), other(Tensor(f32, {2, 2})), integers(Tensor(s32, 2));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dimension 1",
                        af_convolve1(out, x, other, AF_CONV_DEFAULT, AF_CONV_AUTO));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "domain",
                        af_convolve2(out, x, other, AF_CONV_DEFAULT, af_conv_domain(3)));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "vector", af_convolve2_sep(out, other, other, x, AF_CONV_DEFAULT));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "one type", af_iir(out, integers, integers, x));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "wind_width", af_medfilt1(out, x, 0, AF_PAD_ZERO));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "square", af_medfilt2(out, x, 3, 5, AF_PAD_ZERO));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "edge_pad", af_medfilt(out, x, 3, 3, AF_PAD_PERIODIC));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "wx", af_unwrap(out, x, 9, 1, 1, 1, 0, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "windows", af_wrap(out, x, 4, 4, 2, 2, 1, 1, 0, 0, true));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "pos", af_approx1(out, x, other, AF_INTERP_LINEAR, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "idx_step", af_approx1_uniform(out, x, x, 0, 0, 0, AF_INTERP_LINEAR, 0));
}

TEST(Fir, StartsAtRest) {
    for (Dims taps : some(Shapes{{5}, {1}, {3, 2}, {700}}))
        sweep_images({f32, c64, s32}, {{600, 2}, {2, 2, 3}}, [&](af_dtype type, Dims dims, Form form) {
            if (type == s32 && taps[0] > 5 && !thorough()) return;
            Tensor x = random_integers(type, dims), b = random_integers(type, taps, 2);
            check(form, {b, x}, [](af_array *out, const af_array *in) { return af_fir(out, in[0], in[1]); },
                  {convolved(x, b, 1, dims, {0, 0, 0, 0})}, {16, 81 * std::sqrt(Real(taps[0]))});
        });
}

TEST(Fir, ALargeValueReachesNoEarlierResult) {
    // The longer filter goes through FFTs on a GPU too.
    for (dim_t taps : {100, 300}) {
        Tensor x = ones_with(1000, 999, 1e10), b = ones_with(taps, 0, 1);
        Array y;
        ASSERT_OK(af_fir(y.out(), Array(b), Array(x)));
        EXPECT_SAME(y, convolved(x, b, 1, x.dims, {0, 0, 0, 0}), taps == 100 ? Tolerance() : checked_fft);
    }
}

TEST(Iir, CarriesANaNOrAnInfinityOnlyDownItsColumn) {
    Tensor b(f32, 300);
    b[0] = 1;
    Array y;
    ASSERT_OK(af_iir(y.out(), Array(b), Array(column(f32, {1, -1})), Array(ones_with({400, 2}, 200, NAN))));
    EXPECT_SAME(y, generate(f32, {400, 2}, [](dim_t i) { return i / 200 == 1 ? NAN : Real(i % 400 + 1); }),
                checked_fft);
    ASSERT_OK(af_iir(y.out(), Array(column(f32, {1})), Array(column(f32, {1, -1})),
                     Array(ones_with(6, 1, INFINITY))));
    EXPECT_SAME(y, generate(f32, 6, [](dim_t i) { return i ? INFINITY : 1; }));
}

TEST(Iir, SolvesItsRecurrence) {
    for (Dims back : some(Shapes{{3}, {1}, {8}, {2, 3}}))
        sweep_images({f32, f64, c32, c64}, {{50, 3}, {2, 1, 2}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims), b = random_tensor(type, 4, 2, -1, 1);
            // Small enough to be stable.
            Tensor a = random_tensor(type, back, 3, -0.15, 0.15);
            for (dim_t j = 0; j < back[1]; j++) a.at({0, j, 0, 0}) = 2;
            dims[1] = std::max(dims[1], back[1]);
            Tensor y(type, dims);
            for (dim_t i = 0; i < y.size(); i++) {
                Dims at = dims.coordinates(i), from = at.with(1, at[1] % x.dims[1]);
                for (dim_t k = 0; k < b.size(); k++) y[i] += b[k] * element_or_zero(x, moved(from, -k, 0));
                for (dim_t k = 1; k < back[0]; k++)
                    y[i] -= a.at({k, at[1] % back[1], 0, 0}) * element_or_zero(y, moved(at, -k, 0));
                y[i] /= 2;
            }
            check(form, {b, a, x},
                  [](af_array *out, const af_array *in) { return af_iir(out, in[0], in[1], in[2]); }, {y},
                  {8, 9});
        });
}

// A CPU takes stretches of a long column side by side. The filters forget fast, slowly and never.
TEST(Iir, GivesALongColumnTheBitsOfThePlainRecurrence) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "other backends round a long column differently";
    const std::vector<std::vector<Value>> filters = {{1, -1.5, 0.6L}, {1, -1.998L, 0.9981L}, {1, -0.9L},
                                                     {1, -1},         {1, 0, 0.5},           {1, -1.001L}};
    const dim_t length = 20003;
    for (const std::vector<Value> &taps : filters) {
        Tensor a = column(f32, taps), x = random_tensor(f32, {length, 3}), expected = x;
        x[length + 7000] = NAN;
        for (dim_t n = 5000; n < 5300; n++) x[2 * length + n] = n == 5002;
        auto at = [](const Tensor &t, dim_t i) { return static_cast<float>(t[i].real()); };
        for (dim_t i = 0; i < x.size(); i++) {
            float sum = at(x, i);
            for (dim_t k = std::min(a.size() - 1, i % length); k > 0; k--) {
                const volatile float term = at(a, k) * at(expected, i - k); // rounded on its own
                sum -= term;
            }
            expected[i] = sum;
        }
        Array y;
        ASSERT_OK(af_iir(y.out(), Array(column(f32, {1})), Array(a), Array(x)));
        EXPECT_SAME(y, expected) << taps[1];
    }
}

// The recurrence alone, with each operation rounded to the type of T.
template <typename T> Tensor recurrence(const Tensor &a, const Tensor &x) {
    std::vector<T> y(x.size()), taps(a.size());
    for (dim_t k = 0; k < a.size(); k++) taps[k] = T(a[k].real());
    Tensor result(f64, x.dims);
    for (dim_t i = 0; i < x.size(); i++) {
        y[i] = T(x[i].real());
        for (dim_t k = std::min(a.size() - 1, i % x.dims[0]); k > 0; k--) y[i] -= taps[k] * y[i - k];
        result[i] = y[i];
    }
    return result;
}

// The last filters are a narrow Butterworth one of order 6, and one that overflows.
TEST(Iir, IsAsAccurateOnALongColumnAsThePlainRecurrence) {
    const std::vector<std::vector<Value>> filters = {
        {1, -1.5, 0.6L},
        {1, -1.998L, 0.9981L},
        {1, -1},
        {1, -1.99L, 0.990025L},
        {1, -1.999L, 0.99900025L},
        {1, -1.1L, 0.9L, -0.3L, 0.05L, 0.01L, 0, 0.02L},
        {1, -4.787135L, 9.649518L, -10.469079L, 6.441112L, -2.129039L, 0.295172L},
        {1, -1.5}};
    const dim_t length = 20003;
    for (af_dtype type : sample({f32, f64}))
        for (const std::vector<Value> &taps : filters) {
            SCOPED_TRACE(testing::Message() << name_of(type) << " with " << taps[1]);
            Tensor a = column(type, taps), x = random_tensor(type, {length, 3});
            x[length + 7000] = NAN;
            for (dim_t n = 0; n < length - 100; n++) x[2 * length + n] = 0;
            Tensor exact = recurrence<Real>(a, x);
            Tensor plain = type == f32 ? recurrence<float>(a, x) : recurrence<double>(a, x);
            Array y;
            ASSERT_OK(af_iir(y.out(), Array(column(type, {1})), Array(a), Array(x)));
            Tensor got = download(y);
            for (dim_t first = 0; first < x.size(); first += length) {
                Real error = 0, plain_error = 0;
                for (dim_t i = first; i < first + length; i++) {
                    ASSERT_EQ(std::isfinite(got[i].real()), std::isfinite(plain[i].real())) << i;
                    if (!std::isfinite(plain[i].real())) continue;
                    error = std::max(error, std::abs(got[i] - exact[i]));
                    plain_error = std::max(plain_error, std::abs(plain[i] - exact[i]));
                }
                EXPECT_LE(error, 4 * plain_error) << "in column " << first / length;
            }
        }
}

dim_t reflected(dim_t i, dim_t length) {
    if (length == 1) return 0;
    i = std::abs(i) % (2 * length - 2);
    return i < length ? i : 2 * length - 2 - i;
}

Tensor medians(const Tensor &x, dim_t height, dim_t width, af_border_type pad) {
    return paint(x.type, x.dims, [&](Dims at) {
        std::vector<Real> window;
        for (dim_t k = 0; k < height * width; k++) {
            Dims from = moved(at, k % height - height / 2, k / height - width / 2);
            for (int d = 0; d < 2 && pad == AF_PAD_SYM; d++) from[d] = reflected(from[d], x.dims[d]);
            for (int d = 0; d < 2 && pad == AF_PAD_CLAMP_TO_EDGE; d++)
                from[d] = std::clamp<dim_t>(from[d], 0, x.dims[d] - 1);
            window.push_back(pixel_or_zero(x, from));
        }
        if (std::any_of(window.begin(), window.end(), [](Real v) { return std::isnan(v); })) return Real(NAN);
        std::sort(window.begin(), window.end());
        Real mean = (window[(window.size() - 1) / 2] + window[window.size() / 2]) / 2;
        return is_floating(x.type) ? mean : std::floor(mean);
    });
}

TEST(MedianFilter, MatchesSorting) {
    const Shapes shapes = {{270, 9}, {1, 7}, {2, 2}, {3, 66}, {7, 5, 2, 2}};
    int turn = 0;
    for (dim_t side : some<dim_t>({3, 5, 4, 1, 2, 7, 9}, 3))
        sweep_images(
            without(image_types(), {b8}), {shapes[turn++ % shapes.size()]},
            [&](af_dtype type, Dims dims, Form form) {
                // Bits of any kind, NaN too, unless a mean has to be exact.
                Tensor x = side % 2 ? random_bits(type, dims) : random_integers(type, dims, 1, -100, 100);
                af_border_type pad = thorough() && (type + side) % 2 ? AF_PAD_SYM : AF_PAD_ZERO;
                check(form, {x},
                      [&](af_array *out, const af_array *in) { return af_medfilt1(out, in[0], side, pad); },
                      {medians(x, side, 1, pad)});
                if (dims.count() > 1000 && side > 3)
                    x = Tensor(type, {20, 9}, {x.values.begin(), x.values.begin() + 180});
                check(form, {x},
                      [&](af_array *out, const af_array *in) {
                          return af_medfilt2(out, in[0], side, side, pad);
                      },
                      {medians(x, side, side, pad)});
            });
}

TEST(MedianFilter, SlidesALongWindow) {
    for (af_dtype type : some<af_dtype>({f32, u8, f64, s32, u16}, 2))
        for (dim_t window : {33, 130, 601})
            for (Dims dims : {Dims{430, 2}, {20, 4, 2, 2}}) {
                // Few values give many ties.
                Tensor x = random_integers(type, dims, 1, 0, window % 2 ? 120 : 4);
                if (type == f32) x[300] = NAN;
                af_border_type pad = window == 33 ? AF_PAD_ZERO : AF_PAD_SYM;
                Array y;
                ASSERT_OK(af_medfilt1(y.out(), Array(x), window, pad));
                EXPECT_SAME(y, medians(x, window, 1, pad)) << window;
            }
}

TEST(MedianFilter, AWindowWithANaNGivesNaN) {
    Tensor x = random_integers(f32, {40, 9});
    x[0] = NAN, x[100] = -NAN, x[30] = INFINITY;
    for (dim_t side : {3, 4, 5, 7}) {
        Array y;
        ASSERT_OK(af_medfilt2(y.out(), Array(x), side, side, AF_PAD_CLAMP_TO_EDGE));
        EXPECT_SAME(y, medians(x, side, side, AF_PAD_CLAMP_TO_EDGE)) << side;
    }
}

TEST(MedianFilter, TakesAWindowOfAnyLength) {
    if (!thorough()) GTEST_SKIP() << "one thread passes over the window many times";
    Array y;
    ASSERT_OK(af_medfilt1(y.out(), Array(column(u8, {3, 1, 2})), (1 << 20) + 1, AF_PAD_CLAMP_TO_EDGE));
    EXPECT_SAME(y, column(u8, {3, 2, 2}));
}

TEST(MedianFilter, CountsAWindowLargerThanAByte) {
    Tensor x = random_bits(u8, {20, 14});
    Array y;
    ASSERT_OK(af_medfilt(y.out(), Array(x), 13, 13, AF_PAD_SYM));
    EXPECT_SAME(y, medians(x, 13, 13, AF_PAD_SYM));
}

Value interpolated(const std::function<Value(dim_t)> &element, dim_t length, Real at, af_interp_type method) {
    auto whole = static_cast<dim_t>(at);
    Real t = at - Real(whole);
    Value v[4];
    for (int k = 0; k < 4; k++) v[k] = element(std::clamp<dim_t>(whole + k - 1, 0, length - 1));
    if (method == AF_INTERP_LOWER) return v[1];
    if (method == AF_INTERP_NEAREST) return v[t < 0.5 ? 1 : 2];
    if (method == AF_INTERP_LINEAR_COSINE) t = (1 - std::cos(t * M_PIl)) / 2;
    if (method == AF_INTERP_LINEAR || method == AF_INTERP_LINEAR_COSINE || length < 3)
        return v[1] * (1 - t) + v[2] * t;
    // Past an end, the parabola through the last three elements goes on.
    if (whole == 0) v[0] = 3.0L * (v[1] - v[2]) + v[3];
    if (whole == length - 2) v[3] = 3.0L * (v[2] - v[1]) + v[0];
    Value start = (v[2] - v[0]) / 2.0L, end = (v[3] - v[1]) / 2.0L, rise = v[2] - v[1];
    return v[1] + t * (start + t * (3.0L * rise - 2.0L * start - end + t * (start + end - 2.0L * rise)));
}

const std::vector<af_interp_type> methods = {AF_INTERP_LINEAR, AF_INTERP_CUBIC_SPLINE,  AF_INTERP_NEAREST,
                                             AF_INTERP_LOWER,  AF_INTERP_LINEAR_COSINE, AF_INTERP_CUBIC};

// Eighths, from before the first element to past the last, on a grid that starts at 1 in steps of 2.
Tensor positions(af_dtype type, Dims dims, dim_t length, unsigned seed) {
    Tensor p = random_integers(type == f64 || type == c64 ? f64 : f32, dims, seed, -2, Real(8 * length - 6));
    for (Value &position : p.values) position = 1 + position.real() / 4;
    p[0] = NAN;
    return p;
}

Real on_grid(Value position, dim_t length) {
    Real at = (position.real() - 1) / 2;
    return at >= 0 && at <= Real(length - 1) ? at : -1;
}

TEST(Interpolate, AlongAnyAxis) {
    int axis = 0;
    for (af_interp_type method : some(methods, 2))
        sweep_images({f32, f64, c32, c64}, {{6, 5, 2, 3}, {1, 1}}, [&](af_dtype type, Dims dims, Form form) {
            axis = (axis + 1) % AF_MAX_DIMS;
            Tensor x = random_tensor(type, dims);
            Tensor p = positions(type, (type == c32 ? Dims(1) : dims).with(axis, 21), dims[axis], 2);
            Tensor y = paint(type, dims.with(axis, 21), [&](Dims at) {
                Real place = on_grid(type == c32 ? p[at[axis]] : p.at(at), dims[axis]);
                auto element = [&](dim_t i) { return x.at(at.with(axis, i)); };
                return place < 0 ? Value(77) : interpolated(element, dims[axis], place, method);
            });
            check(form, {x, p},
                  [&](af_array *out, const af_array *in) {
                      return af_approx1_uniform(out, in[0], in[1], axis, 1, 2, method, 77);
                  },
                  {y}, {8, 9});
        });
}

TEST(Interpolate, AlongTwoAxes) {
    for (af_interp_type method : some(methods))
        sweep_images({f32, c64}, {{6, 2, 5}, {2, 1, 1}}, [&](af_dtype type, Dims dims, Form form) {
            Tensor x = random_tensor(type, dims), p = positions(type, {7, 1, 8}, dims[2], 2),
                   q = positions(type, p.dims, dims[0], 3);
            Tensor y = paint(type, {7, dims[1], 8}, [&](Dims at) {
                Real deep = on_grid(p.at(at.with(1, 0)), dims[2]),
                     down = on_grid(q.at(at.with(1, 0)), dims[0]);
                auto line = [&](dim_t k) {
                    return interpolated(
                        [&](dim_t i) {
                            return x.at({i, at[1], k, 0});
                        },
                        dims[0], down, method);
                };
                return deep < 0 || down < 0 ? Value(77) : interpolated(line, dims[2], deep, method);
            });
            check(form, {x, p, q},
                  [&](af_array *out, const af_array *in) {
                      return af_approx2_uniform(out, in[0], in[1], 2, 1, 2, in[2], 0, 1, 2, method, 77);
                  },
                  {y}, {16, 9});
        });
}

Tensor approximated(const Tensor &x, const Tensor &p, af_interp_type method, double start = 0,
                    double step = 1) {
    Array y;
    EXPECT_OK(af_approx1_uniform(y.out(), Array(x), Array(p), 0, start, step, method, -1));
    return download(y);
}

TEST(Interpolate, CubicsFollowALineAndAParabolaToTheEnds) {
    Tensor p = column(f32, {3.25, 0.25, 6.5, 7, 0});
    for (af_interp_type method : {AF_INTERP_CUBIC, AF_INTERP_CUBIC_SPLINE}) {
        EXPECT_SAME(approximated(generate(f32, 8, [](dim_t i) { return i; }), p, method), p);
        EXPECT_SAME(approximated(generate(f32, 8, [](dim_t i) { return i * i; }), p, method),
                    generate(f32, p.dims, [&](dim_t i) { return p[i] * p[i]; }));
    }
}

TEST(Interpolate, AnElementIsUntouchedByItsNeighbours) {
    Tensor x = column(f32, {1, NAN, 2, INFINITY, 3, -INFINITY, 1e30, 4});
    for (af_interp_type method : some(methods, 2))
        EXPECT_SAME(approximated(x, generate(f32, x.dims, [](dim_t i) { return i; }), method), x);
}

TEST(Interpolate, TakesInfinitiesAndTheLargestNumbers) {
    Tensor x = column(f32, {0x1p127, -0x1p127, INFINITY, INFINITY, 1});
    EXPECT_SAME(approximated(x, column(f32, {0.25, 1.5, 2.5, 3.5, INFINITY, -INFINITY}), AF_INTERP_LINEAR),
                column(f32, {0x1p126, INFINITY, INFINITY, INFINITY, -1, -1}));
}

TEST(Interpolate, FindsEachElementOfAGridThatIsRounded) {
    for (af_dtype type : sample({f32, f64}))
        for (auto [start, step] : {std::pair{0.0, 1.0 / 49}, {0.3, 0.1}, {1.0, -1.0 / 49}})
            for (af_interp_type method : some(std::vector{AF_INTERP_LINEAR, AF_INTERP_LOWER})) {
                Tensor x = random_tensor(type, 50), p(type, 50);
                for (dim_t i = 0; i < 50; i++) p[i] = round_to(type, start + Real(i) * step);
                EXPECT_SAME(approximated(x, p, method, start, step), x) << start << " by " << step;
                EXPECT_SAME(approximated(x, column(type, {start + 49.001 * step}), method, start, step),
                            column(type, {-1}));
            }
    Tensor x = generate(f32, 50, [](dim_t i) { return i; });
    EXPECT_SAME(approximated(x, column(f32, {1}), AF_INTERP_LINEAR, 0, 1.0 / 49), column(f32, {49}));
    EXPECT_SAME(approximated(x, column(f32, {0x1p24 + 2}), AF_INTERP_LINEAR, 0x1p24 + 0.5),
                column(f32, {1.5}));
}

TEST(Interpolate, KnowsTheEndOfALongAxis) {
    // The last position, 2^24 + 3, rounds up in f32.
    const dim_t length = (1 << 24) + 4;
    Array x, y;
    ASSERT_OK(af_range(x.out(), 1, &length, 0, f32));
    ASSERT_OK(af_approx1(y.out(), x, Array(column(f32, {0x1p24 + 2, 0x1p24 + 4})), AF_INTERP_LINEAR, -1));
    EXPECT_SAME(y, column(f32, {0x1p24 + 2, -1}));
}

TEST(Interpolate, WritesIntoAGivenArray) {
    Array x(column(f32, {0, 10, 20})), p(column(f32, {0.5, 2, 1.25})), wrong(Tensor(f32, 2));
    EXPECT_EQ(af_approx1_v2(wrong.address(), x, p, AF_INTERP_LINEAR, 0), AF_ERR_SIZE);
    ASSERT_OK(af_approx1_v2(x.address(), x, p, AF_INTERP_LINEAR, 0));
    EXPECT_SAME(x, column(f32, {5, 20, 12.5}));
}

} // namespace
