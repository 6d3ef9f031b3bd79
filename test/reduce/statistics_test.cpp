// Means and second moments against two passes in long double.
#include <cmath>

#include "support/harness.h"

namespace {

af_dtype result_type(af_dtype type) { return is_floating(type) ? type : size_of(type) == 8 ? f64 : f32; }

struct Moments {
    Tensor mean, variance, deviation;
};

Moments moments(const Tensor &x, int axis, bool sample, const Tensor &weights = column(f32, {1})) {
    Dims dims = x.dims.with(axis, 1);
    std::vector<Value> means, variances, deviations;
    for (dim_t i = 0; i < dims.count(); i++) {
        auto at = [&](dim_t k) { return dims.coordinates(i).with(axis, k); };
        Value origin = x.at(at(0)), total = 0, sum = 0, squares = 0;
        for (dim_t k = 0; k < x.dims[axis]; k++) {
            total += weights.at(at(k));
            sum += weights.at(at(k)) * (x.at(at(k)) - origin);
        }
        for (dim_t k = 0; k < x.dims[axis]; k++) {
            Value distance = x.at(at(k)) - origin - sum / total;
            squares += weights.at(at(k)) * std::norm(distance);
        }
        means.push_back(origin + sum / total);
        variances.push_back(squares / (total - Value(sample)));
        deviations.push_back(std::sqrt(variances.back()));
    }
    af_dtype type = result_type(x.type);
    return {{type, dims, means}, {type, dims, variances}, {type, dims, deviations}};
}

template <class Call> Tensor on_host(af_dtype type, Call call) {
    double real = 0, imag = 0;
    EXPECT_OK(call(&real, &imag));
    return column(type, {{real, imag}});
}

// Elements are up to 9 in size, so that is the scale of a mean's error, and its square of a variance's.
const Tolerance of_mean = {4, 9}, of_variance = {8, 81};

} // namespace

TEST(Statistics, AlongAnAxis) {
    sweep(all_types(), {{67, 9}}, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims);
        Array in(x, form), mean, variance;
        for (int axis = 0; axis < (thorough() ? 2 : 1); axis++) {
            Moments expected = moments(x, axis, true);
            ASSERT_OK(af_meanvar(mean.out(), variance.out(), in, nullptr, AF_VARIANCE_SAMPLE, axis));
            EXPECT_SAME(mean, expected.mean, of_mean);
            EXPECT_SAME(variance, expected.variance, of_variance);
        }
    });
}

TEST(Statistics, EachFunctionDividesAsDocumented) {
    Tensor x = random_tensor(f32, 67);
    Moments sample = moments(x, 0, true), population = moments(x, 0, false);
    Array in(x), result;
    ASSERT_OK(af_mean(result.out(), in, 0));
    EXPECT_SAME(result, sample.mean, of_mean);
    EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_mean_all(re, im, in); }), sample.mean,
                of_mean);
    for (af_var_bias bias : {AF_VARIANCE_DEFAULT, AF_VARIANCE_SAMPLE, AF_VARIANCE_POPULATION}) {
        bool flag = bias == AF_VARIANCE_SAMPLE;
        const Moments &expected = flag ? sample : population;
        ASSERT_OK(af_var_v2(result.out(), in, bias, 0));
        EXPECT_SAME(result, expected.variance, {8});
        ASSERT_OK(af_var(result.out(), in, flag, 0));
        EXPECT_SAME(result, expected.variance, {8});
        ASSERT_OK(af_stdev_v2(result.out(), in, bias, 0));
        EXPECT_SAME(result, expected.deviation, {8});
        EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_var_all_v2(re, im, in, bias); }),
                    expected.variance, {8});
        EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_var_all(re, im, in, flag); }),
                    expected.variance, {8});
        EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_stdev_all_v2(re, im, in, bias); }),
                    expected.deviation, {8});
    }
    ASSERT_OK(af_stdev(result.out(), in, 0));
    EXPECT_SAME(result, population.deviation, {8});
    EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_stdev_all(re, im, in); }),
                population.deviation, {8});
}

TEST(Statistics, Weighted) {
    sweep(thorough() ? Types{f32, c64, s32, f16, u8} : Types{f32}, {{33, 5}},
          [](af_dtype type, Dims dims, Form form) {
              Tensor x = random_tensor(type, dims), w = random_tensor(f32, dims[0], 2, 0.5, 3);
              Array in(x, form), weights(w, form), mean, variance;
              Moments expected = moments(x, 0, false, w);
              ASSERT_OK(af_mean_weighted(mean.out(), in, weights, 0));
              EXPECT_SAME(mean, expected.mean, of_mean);
              ASSERT_OK(af_var_weighted(variance.out(), in, weights, 0));
              EXPECT_SAME(variance, expected.variance, of_variance);
              ASSERT_OK(af_meanvar(mean.out(), variance.out(), in, weights, AF_VARIANCE_SAMPLE, 0));
              EXPECT_SAME(variance, moments(x, 0, true, w).variance, of_variance);
          });
    Array x(Tensor(f32, {1, 2}, {1, 5})), w(Tensor(f32, {1, 2}, {3, 1}));
    EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_mean_all_weighted(re, im, x, w); }),
                column(f32, {2}));
    EXPECT_SAME(on_host(f32, [&](double *re, double *im) { return af_var_all_weighted(re, im, x, w); }),
                column(f32, {3}));
}

TEST(Statistics, ALargeOffsetCostsNoAccuracy) {
    for (af_dtype type : sample({f32, s32, f64, u64, f16, s64})) {
        SCOPED_TRACE(name_of(type));
        Real offset = type == f16   ? 2000
                      : type == f32 ? 1.6e7
                      : type == s32 ? -2e9
                      : type == f64 ? 9e15
                                    : 1.7e18;
        Tensor x = random_integers(type, 100003, 1, offset, offset + 3);
        Moments expected = moments(x, 0, true);
        Array mean, variance;
        ASSERT_OK(af_meanvar(mean.out(), variance.out(), Array(x), nullptr, AF_VARIANCE_SAMPLE, 0));
        EXPECT_SAME(mean, expected.mean, {result_type(type) == f64 ? 16.0L : 1.0L});
        EXPECT_SAME(variance, expected.variance, {64});
    }
}

TEST(Statistics, ALongLineWhoseStartIsUnlikeTheRest) {
    for (int axis = 0; axis < (thorough() ? 2 : 1); axis++) {
        Tensor x = random_integers(f32, axis ? Dims(1000, 1100) : Dims(1100000), 1, 1e6, 1e6 + 3);
        for (dim_t i = 0; i < x.size() / 8; i++) x[i] += 1000;
        Array variance;
        ASSERT_OK(af_var_v2(variance.out(), Array(x), AF_VARIANCE_SAMPLE, axis));
        EXPECT_SAME(variance, moments(x, axis, true).variance, {64});
    }
}

TEST(Statistics, EqualElementsHaveNoSpread) {
    for (af_dtype type : sample({f32, f64})) {
        Array x(generate(type, 1001, [](dim_t) { return 1e6L + 0.1L; })), deviation;
        ASSERT_OK(af_stdev_v2(deviation.out(), x, AF_VARIANCE_SAMPLE, 0));
        EXPECT_SAME(deviation, column(type, {0}));
    }
}

TEST(Statistics, OfNaNOfNothingAndOfOneElement) {
    Array result;
    ASSERT_OK(af_var_v2(result.out(), Array(column(f32, {1, NAN, 3})), AF_VARIANCE_SAMPLE, 0));
    EXPECT_SAME(result, column(f32, {NAN}));
    Array mean;
    ASSERT_OK(
        af_meanvar(mean.out(), result.out(), Array(Tensor(s32, {2, 0})), nullptr, AF_VARIANCE_SAMPLE, 1));
    EXPECT_SAME(mean, column(f32, {NAN, NAN}));
    EXPECT_SAME(result, column(f32, {NAN, NAN}));
    ASSERT_OK(af_var_v2(result.out(), Array(column(f32, {1, 3})), AF_VARIANCE_POPULATION, 2));
    EXPECT_SAME(result, column(f32, {0, 0}));
}

TEST(Statistics, CovarianceAndCorrelation) {
    sweep(thorough() ? Types{f32, f64, s32, u64, s16} : Types{f32}, {301},
          [](af_dtype type, Dims dims, Form form) {
              Tensor x = random_integers(type, dims, 1, 30000, 30009), noise = random_integers(s32, dims, 2);
              Tensor y = generate(type, dims, [&](dim_t i) { return 60000.0L - x[i] + noise[i]; });
              Real n = dims[0], x_sum = 0, y_sum = 0, xx = 0, xy = 0, yy = 0;
              for (dim_t i = 0; i < dims[0]; i++) {
                  Real a = x[i].real() - 30000, b = y[i].real() - 30000;
                  x_sum += a, y_sum += b, xx += a * a, xy += a * b, yy += b * b;
              }
              xx -= x_sum * x_sum / n, xy -= x_sum * y_sum / n, yy -= y_sum * y_sum / n;
              af_dtype real = result_type(type);
              Array a(x, form), b(y, form), result;
              ASSERT_OK(af_cov_v2(result.out(), a, b, AF_VARIANCE_SAMPLE));
              EXPECT_SAME(result, column(real, {xy / (n - 1)}), {16});
              ASSERT_OK(af_cov(result.out(), a, b, false));
              EXPECT_SAME(result, column(real, {xy / n}), {16});
              EXPECT_SAME(on_host(real, [&](double *re, double *im) { return af_corrcoef(re, im, a, b); }),
                          column(real, {xy / std::sqrt(xx * yy)}), {16});
          });
}

TEST(Statistics, AComplexVarianceIsASquaredDistance) {
    Array result;
    ASSERT_OK(af_var_v2(result.out(), Array(column(c32, {{0, 1}, {0, -1}})), AF_VARIANCE_POPULATION, 0));
    EXPECT_SAME(result, column(c32, {1}));
}

TEST(Statistics, CovarianceIsOfEachColumnOrOfARow) {
    Array columns(Tensor(f32, {3, 2}, {1, 2, 3, 101, 102, 103})), row(Tensor(f32, {1, 3}, {1, 2, 3})), result;
    ASSERT_OK(af_cov_v2(result.out(), columns, columns, AF_VARIANCE_SAMPLE));
    EXPECT_SAME(result, Tensor(f32, {1, 2}, {1, 1}));
    ASSERT_OK(af_cov_v2(result.out(), row, row, AF_VARIANCE_SAMPLE));
    EXPECT_SAME(result, column(f32, {1}));
}

TEST(Statistics, OfHugeAndTinyValues) {
    for (af_dtype type : sample({f32, f64}))
        for (Real unit : {type == f32 ? 0x1p125 : 0x1p1021, type == f32 ? 0x1p-149 : 0x1p-1074}) {
            SCOPED_TRACE(testing::Message() << name_of(type) << " " << unit);
            Array x(column(type, {5 * unit, 7 * unit, 5 * unit, 7 * unit})), result;
            ASSERT_OK(af_mean(result.out(), x, 0));
            EXPECT_SAME(result, column(type, {6 * unit}));
            ASSERT_OK(af_mean_weighted(result.out(), x, x, 0));
            EXPECT_SAME(result, column(type, {37 * unit / 6}), {4});
            ASSERT_OK(af_stdev(result.out(), x, 0));
            EXPECT_SAME(result, column(type, {unit}));
        }
    double r = 0;
    Array x(column(f32, {1, 2, 4})), y(column(f32, {1e20, 2e20, 4e20}));
    ASSERT_OK(af_corrcoef(&r, nullptr, x, y));
    EXPECT_LE(r, 1);
    EXPECT_FLOAT_EQ(static_cast<float>(r), 1);
}

// The shapes have long, short and very short lines, along and across memory.
TEST(Statistics, OfHugeLinesBesideTinyOnes) {
    const Real units[] = {0x1p1021, 0x1p-1074, 1};
    for (af_dtype type : sample({f64}))
        for (Dims dims :
             thorough() ? Shapes{{1030, 1026}, {6, 3000}, {40, 70}, {300000, 4}} : Shapes{{1030, 1026}})
            for (int axis : {0, 1}) {
                SCOPED_TRACE(testing::Message() << dims[0] << " rows, along " << axis);
                Array x(generate(type, dims,
                                 [&](dim_t i) {
                                     Dims at = dims.coordinates(i);
                                     return units[at[1 - axis] % 3] * (at[axis] % 2 ? 5 : 7);
                                 })),
                    result;
                auto each = [&](Real times) {
                    return generate(type, dims.with(axis, 1), [&](dim_t i) { return units[i % 3] * times; });
                };
                ASSERT_OK(af_mean(result.out(), x, axis));
                EXPECT_SAME(result, each(6));
                ASSERT_OK(af_stdev(result.out(), x, axis));
                EXPECT_SAME(result, each(1));
            }
}

TEST(Statistics, ADoubleKeepsTheDigitsOfLargeIntegers) {
    Array x(column(s32, {1700000001, 1700000003, 1700000005})), wide(column(s64, {0x1p62L + 3, -0x1p62})),
        result;
    double value = 0;
    ASSERT_OK(af_mean_all(&value, nullptr, x));
    EXPECT_EQ(value, 1700000003);
    ASSERT_OK(af_stdev_all_v2(&value, nullptr, x, AF_VARIANCE_SAMPLE));
    EXPECT_EQ(value, 2);
    if (sample({f64}).empty()) return;
    ASSERT_OK(af_mean(result.out(), wide, 0));
    EXPECT_SAME(result, column(f64, {1.5}));
}

TEST(Statistics, RefusesBadArguments) {
    Array x(Tensor(f32, 3)), longer(Tensor(f32, 4)), integers(Tensor(s32, 3)), pairs(Tensor(c32, 3));
    double value = 0;
    EXPECT_ERROR(AF_ERR_ARG, af_mean(out, x, 4));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "weights", af_mean_weighted(out, x, nullptr, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "weights", af_mean_weighted(out, x, integers, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "weights", af_var_weighted(out, x, longer, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "bias", af_var_v2(out, x, static_cast<af_var_bias>(3), 0));
    EXPECT_ERROR(AF_ERR_TYPE, af_stdev(out, pairs, 0));
    EXPECT_ERROR(AF_ERR_TYPE, af_cov(out, pairs, pairs, false));
    EXPECT_ERROR(AF_ERR_ARG, af_cov(out, x, longer, false));
    EXPECT_ERROR(AF_ERR_ARG, af_corrcoef(&value, nullptr, x, integers));
}
