// Nearest neighbours, templates and differences of Gaussians against plain loops, and known homographies.
#include <algorithm>
#include <bitset>
#include <random>

#include "support/images.h"

namespace {

af_dtype distance_type(af_dtype type, af_match_type metric) {
    if (metric == AF_SHD) return u32;
    if (size_of(type) >= 4) return type;
    return type == f16 ? f32 : type == s8 || type == s16 ? s32 : u32;
}

Tensors neighbours(const Tensor &query, const Tensor &train, int axis, dim_t k, af_match_type metric) {
    Dims dims(k, query.dims[1 - axis]);
    Tensors result = {Tensor(u32, dims), Tensor(distance_type(query.type, metric), dims)};
    for (dim_t q = 0; q < dims[1]; q++) {
        std::vector<std::pair<Real, dim_t>> order;
        for (dim_t t = 0; t < train.dims[1 - axis]; t++) {
            Real sum = 0;
            for (dim_t d = 0; d < train.dims[axis]; d++) {
                Real a = query.at(Dims(q, q, 0, 0).with(axis, d)).real();
                Real b = train.at(Dims(t, t, 0, 0).with(axis, d)).real();
                if (metric == AF_SHD)
                    sum += std::bitset<64>(uint64_t(a) ^ uint64_t(b)).count();
                else
                    sum += metric == AF_SAD ? std::abs(a - b) : (a - b) * (a - b);
            }
            order.emplace_back(sum, t);
        }
        std::stable_sort(order.begin(), order.end(), [](const auto &a, const auto &b) {
            return a.first < b.first || (std::isnan(b.first) && !std::isnan(a.first));
        });
        af_dtype type = result[1].type;
        Real most = is_floating(type) ? INFINITY : std::exp2(8.0L * size_of(type) - is_signed(type)) - 1;
        for (dim_t j = 0; j < k; j++) {
            result[0][j + q * k] = order[j].second;
            result[1][j + q * k] = round_to(type, std::min(order[j].first, most));
        }
    }
    return result;
}

void check_neighbours(Form form, const Tensor &query, const Tensor &train, int axis, int k,
                      af_match_type metric) {
    auto match = [&](af_array *out, const af_array *in) {
        if (metric == AF_SHD) return af_hamming_matcher(out, out + 1, in[0], in[1], axis, k);
        return af_nearest_neighbour(out, out + 1, in[0], in[1], axis, k, metric);
    };
    check(form, {query, train}, match, neighbours(query, train, axis, k, metric));
}

Real disparity(const Tensor &image, const Tensor &pattern, dim_t place, af_match_type metric) {
    std::vector<Real> a, b;
    Real a_mean = 0, b_mean = 0, sum = 0, aa = 0, ab = 0, bb = 0;
    for (dim_t k = 0; k < pattern.size(); k++) {
        Dims at = image.dims.coordinates(place);
        at[0] += k % pattern.dims[0], at[1] += k / pattern.dims[0];
        a.push_back(at[0] < image.dims[0] && at[1] < image.dims[1] ? image.at(at).real() : 0);
        b.push_back(pattern[k].real());
        a_mean += a[k] / pattern.size(), b_mean += b[k] / pattern.size();
    }
    for (dim_t k = 0; k < pattern.size(); k++) {
        if (metric == AF_ZSAD || metric == AF_ZSSD || metric == AF_ZNCC) a[k] -= a_mean, b[k] -= b_mean;
        if (metric == AF_LSAD || metric == AF_LSSD) b[k] *= a_mean / b_mean;
        sum += std::pow(std::abs(a[k] - b[k]), metric < AF_SSD ? 1 : 2);
        aa += a[k] * a[k], ab += a[k] * b[k], bb += b[k] * b[k];
    }
    return metric < AF_NCC ? sum : aa * bb == 0 ? 0 : ab / std::sqrt(aa * bb);
}

using Point = std::complex<Real>;
const Tensor truth(f64, {3, 3}, {0.9, -0.3, 40, 0.25, 1.1, -15, 2e-4, -1e-4, 1});

Point mapped(const Tensor &h, Point p) {
    auto row = [&](int r) { return (h[3 * r] * p.real() + h[3 * r + 1] * p.imag() + h[3 * r + 2]).real(); };
    return Point(row(0), row(1)) / row(2);
}

// Pairs under `truth` with some noise. Those after the first `right` are far out, or not numbers.
Tensors pairs(dim_t count, dim_t right, Real noise) {
    Tensor x = random_tensor(f32, count, 1, 0, 640), y = random_tensor(f32, count, 2, 0, 480), u = x, v = y;
    Tensor shake = random_tensor(f64, 2 * count, 3, -1, 1);
    for (dim_t i = 0; i < count; i++) {
        // One in each corner, since four that lay near a line would magnify their own rounding.
        if (i < 4) {
            x[i] = round_to(f32, x[i].real() / 4 + (i % 2 ? 480 : 0));
            y[i] = round_to(f32, y[i].real() / 4 + (i / 2 ? 360 : 0));
        }
        Point miss(shake[2 * i].real(), shake[2 * i + 1].real());
        miss *= i < right ? noise : 200 + 30 / std::abs(miss);
        Point to = mapped(truth, {x[i].real(), y[i].real()}) + miss;
        u[i] = round_to(f32, i == right ? NAN : i == right + 1 ? 1e20 : to.real());
        v[i] = round_to(f32, to.imag());
    }
    return {x, y, u, v};
}

Tensor fit(const Tensors &p, af_homography_type method, int *inliers, af_dtype type = f32) {
    Array h;
    EXPECT_OK(af_homography(h.out(), inliers, Array(p[0]), Array(p[1], Form::offset), Array(p[2]),
                            Array(p[3]), method, 3, 5000, type));
    return download(h);
}

} // namespace

// Small whole numbers, so that sums are exact and distances tie.
TEST(Nearest, OrdersByDistanceAndThenByPlace) {
    int turn = 0;
    sweep(thorough() ? real_types() : Types{f32}, {{5, 40}, {1, 12}},
          [&](af_dtype type, Dims dims, Form form) {
              for (int k : {1, 3, 12}) {
                  int axis = turn++ % 2;
                  auto points = [&](dim_t n) {
                      return random_integers(type, Dims(n, n).with(axis, dims[0]), n);
                  };
                  for (af_match_type metric : {AF_SAD, AF_SSD})
                      check_neighbours(form, points(7), points(dims[1]), axis, k, metric);
              }
          });
}

TEST(Nearest, CountsEveryDifferingBit) {
    sweep(thorough() ? Types{u8, u16, u32, u64} : Types{u8}, {{3, 50}, {8, 2}},
          [](af_dtype type, Dims dims, Form form) {
              for (int axis : {0, 1}) {
                  auto points = [&](dim_t n) { return random_bits(type, Dims(n, n).with(axis, dims[0]), n); };
                  check_neighbours(form, points(9), points(dims[1]), axis, 2, AF_SHD);
              }
          });
}

TEST(Nearest, PutsUndefinedDistancesLastAndTakesNoQueries) {
    Tensor train(f32, {1, 10}, {NAN, 5, INFINITY, NAN, 1, NAN, NAN, NAN, NAN, NAN});
    for (int k : {5, 10}) check_neighbours(Form::packed, Tensor(f32, {1, 2}, {0, NAN}), train, 0, k, AF_SSD);
    check_neighbours(Form::packed, Tensor(f32, {1, 0}), train, 0, 2, AF_SSD);
}

TEST(Nearest, OrdersDistancesThatLeaveTheirType) {
    for (auto [type, unit] : some<std::pair<af_dtype, Real>>(
             {{s32, 0x1p27}, {f32, 0x1p100}, {f32, 0x1p-100}, {s16, 3000}, {s64, 0x1p59}, {u64, 0x1p29}},
             3)) {
        Tensor query = random_integers(type, {3, 4}, 1), train = random_integers(type, {3, 20}, 2);
        for (Tensor *points : {&query, &train})
            for (Value &coordinate : points->values) coordinate *= unit;
        check_neighbours(Form::packed, query, train, 0, 3, AF_SSD);
        if (thorough()) check_neighbours(Form::packed, query, train, 0, 3, AF_SAD);
    }
}

// Enough points for several shares. The first query is a point itself, and only the last two leave the range.
TEST(Nearest, OrdersSuchDistancesAmongOrdinaryOnes) {
    Tensor train = random_integers(f32, {2, 900}, 1, 1, 40);
    // Beside 1 these vanish even in aarch64's long double, so the reference has the ties that f32 has.
    for (dim_t t : {3, 450, 451, 899}) train[2 * t] = 0x1p-126L * (900 - t), train[2 * t + 1] = 0;
    for (dim_t t : {0, 600}) train[2 * t] = NAN;
    Tensor query(f32, {2, 4}, {train[20], train[21], 7.5, 20, 0, 0, NAN, 1});
    for (int k : {1, 6, 900}) check_neighbours(Form::packed, query, train, 0, k, AF_SSD);
}

TEST(Nearest, OrdersSuchDistancesInEveryBlock) {
    const dim_t count = 2100;
    Array train(generate(f32, {1, count}, [](dim_t t) { return t ? 4.0L * t : 0x1p-90L; })), index, distance;
    Array query(generate(f32, {1, count}, [](dim_t q) { return q % 700 == 699 ? NAN : 4.0L * q; }));
    ASSERT_OK(af_nearest_neighbour(index.out(), distance.out(), query, train, 0, 1, AF_SSD));
    EXPECT_SAME(index, generate(u32, {1, count}, [](dim_t q) { return q % 700 == 699 ? 0 : q; }));
    EXPECT_SAME(distance, generate(f32, {1, count}, [](dim_t q) { return q % 700 == 699 ? NAN : 0; }));
}

TEST(Nearest, GivesAnyNumberOfNeighbours) {
    check_neighbours(Form::packed, random_integers(f32, {5, 2}), random_integers(f32, {5, 400}, 2), 0, 300,
                     AF_SSD);
}

TEST(Nearest, HoldsOnlyABlockOfAllPairs) {
    const dim_t count = 5000;
    Array train(generate(f32, {1, count}, [](dim_t t) { return 2 * t; })), index, distance;
    Array query(generate(f32, {1, count}, [&](dim_t q) { return 2 * (count - q) - 1.5; }));
    size_t bytes = 0;
    ASSERT_OK(af_device_gc());
    ASSERT_OK(af_nearest_neighbour(index.out(), distance.out(), query, train, 0, 1, AF_SSD));
    ASSERT_OK(af_device_mem_info(&bytes, nullptr, nullptr, nullptr));
    EXPECT_LT(bytes, count * count * sizeof(float) / 2);
    EXPECT_SAME(index, generate(u32, {1, count}, [&](dim_t q) { return count - 1 - q; }));
    EXPECT_SAME(distance, generate(f32, {1, count}, [](dim_t) { return 0.25; }));
}

TEST(Template, ComparesTheWindowThatStartsAtEachPixel) {
    auto compare = [](af_dtype type, Dims dims, Form form, af_match_type metric) {
        Tensor image = random_integers(type, dims, 1, 0, 9), pattern = random_integers(type, {4, 2}, 2, 1, 9);
        check(form, {image, pattern},
              [&](af_array *out, const af_array *in) { return af_match_template(out, in[0], in[1], metric); },
              {generate(type == f64 ? f64 : f32, dims,
                        [&](dim_t i) { return disparity(image, pattern, i, metric); })},
              {16, metric < AF_NCC ? 10.0 : 1.0});
    };
    Shapes shapes = {{6, 5, 2, 3}, {19, 11}, {1, 3}};
    shapes.resize(thorough() ? 3 : 1);
    sweep(real_types(), shapes,
          [&](af_dtype type, Dims dims, Form form) { compare(type, dims, form, AF_SAD); });
    for (af_match_type metric : {AF_ZSAD, AF_LSAD, AF_SSD, AF_ZSSD, AF_LSSD, AF_NCC, AF_ZNCC})
        for (Dims dims : shapes) compare(f32, dims, Form::packed, metric);
}

TEST(Template, TellsLargeIntegersApart) {
    const Real big = 1700000000;
    Array out;
    ASSERT_OK(af_match_template(out.out(), Array(column(s32, {big + 1, big + 3, big + 6})),
                                Array(column(s32, {big + 3})), AF_SSD));
    EXPECT_SAME(out, column(f32, {4, 0, 9}));
}

TEST(Dog, SubtractsTwoBlurs) {
    sweep(thorough() ? Types{f32, f64, u8} : Types{f32}, {{9, 6, 2}},
          [](af_dtype type, Dims dims, Form form) {
              Tensor image = random_tensor(type, dims);
              auto blur = [&](Dims at, int r) {
                  Real sum = 0, total = 0;
                  for (dim_t i = at[0] - r; i <= at[0] + r; i++)
                      for (dim_t j = at[1] - r; j <= at[1] + r; j++) {
                          Real weight =
                              std::exp(-std::norm(Point(i - at[0], j - at[1]) / (r / 2.0L + 0.25L)) / 2);
                          total += weight;
                          if (i >= 0 && i < dims[0] && j >= 0 && j < dims[1])
                              sum += weight * image.at({i, j, at[2], 0}).real();
                      }
                  return sum / total;
              };
              check(form, {image}, [](af_array *out, const af_array *in) { return af_dog(out, in[0], 1, 4); },
                    {generate(type == f64 ? f64 : f32, dims,
                              [&](dim_t i) {
                                  return blur(dims.coordinates(i), 1) - blur(dims.coordinates(i), 4);
                              })},
                    {8, 9});
          });
}

TEST(Homography, IsRecoveredAmongWrongPairs) {
    const struct {
        af_homography_type method;
        dim_t count, right;
        Real noise, miss;
    } cases[] = {
        {AF_HOMOGRAPHY_RANSAC, 4, 4, 0, 0.002},    {AF_HOMOGRAPHY_RANSAC, 300, 75, 0.5, 0.6},
        {AF_HOMOGRAPHY_LMEDS, 4, 4, 0, 0.002},     {AF_HOMOGRAPHY_LMEDS, 7, 6, 0, 0.002},
        {AF_HOMOGRAPHY_LMEDS, 300, 180, 0.5, 0.6},
    };
    for (const auto &c : cases) {
        SCOPED_TRACE(testing::Message() << "method " << c.method << ", " << c.count << " pairs");
        int inliers = 0;
        Tensors points = pairs(c.count, c.right, c.noise);
        Tensor h = fit(points, c.method, &inliers);
        EXPECT_EQ(inliers, c.right);
        EXPECT_TRUE(h.dims == truth.dims && h[8] == Value(1));
        for (Point corner : {Point(0, 0), {640, 0}, {0, 480}, {640, 480}})
            EXPECT_LT(std::abs(mapped(h, corner) - mapped(truth, corner)), c.miss);
        EXPECT_SAME(fit(points, c.method, &inliers), h);
    }
}

TEST(Homography, IsZeroForThreePointsOrPointsOnALine) {
    Tensor x = random_tensor(f32, 20), y = generate(f32, 20, [&](dim_t i) { return 3 * x[i].real() + 1; });
    for (const Tensors &points : {Tensors{x, y, y, x}, {x, random_tensor(f32, 20, 2), x, y}, pairs(3, 3, 0)})
        for (af_homography_type method : {AF_HOMOGRAPHY_RANSAC, AF_HOMOGRAPHY_LMEDS})
            for (af_dtype type : sample({f32, f64})) {
                int inliers = -1;
                EXPECT_SAME(fit(points, method, &inliers, type), Tensor(type, {3, 3}));
                EXPECT_EQ(inliers, 0);
            }
}

TEST(Match, RefusesBadArguments) {
    Array a(Tensor(f32, {4, 5})), words(Tensor(u32, {4, 5})), cube(Tensor(f32, {4, 5, 2})),
        four(Tensor(f32, 4));
    Array three(Tensor(f32, 3)), complex(Tensor(c32, {4, 5}));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "dist_dim", af_nearest_neighbour(out, out + 1, a, a, 2, 1, AF_SSD));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "5 points", af_nearest_neighbour(out, out + 1, a, a, 0, 6, AF_SSD));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dist_type", af_nearest_neighbour(out, out + 1, a, a, 0, 1, AF_NCC));
    EXPECT_ERROR(AF_ERR_SIZE, af_nearest_neighbour(out, out + 1, a, cube, 0, 1, AF_SSD));
    EXPECT_ERROR(AF_ERR_SIZE, af_nearest_neighbour(out, out + 1, three, a, 0, 1, AF_SSD));
    EXPECT_ERROR(AF_ERR_DIFF_TYPE, af_hamming_matcher(out, out + 1, a, words, 0, 1));
    EXPECT_ERROR_SAYING(AF_ERR_DIFF_TYPE, "unsigned", af_hamming_matcher(out, out + 1, a, a, 0, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "m_type", af_match_template(out, a, a, AF_SHD));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "template_img", af_match_template(out, a, cube, AF_SAD));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "one type", af_match_template(out, a, words, AF_SAD));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c32", af_dog(out, complex, 1, 2));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "radius2", af_dog(out, a, 1, -2));
    int inliers = -1;
    const af_homography_type ransac = AF_HOMOGRAPHY_RANSAC;
    Array none(Tensor(f32, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "0 points",
                        af_homography(out, &inliers, none, none, none, none, ransac, 3, 9, f32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "x_dst",
                        af_homography(out, &inliers, four, four, a, four, ransac, 3, 9, f32));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "otype",
                        af_homography(out, &inliers, four, four, four, four, ransac, 3, 9, s32));
    EXPECT_ERROR(AF_ERR_ARG, af_homography(nullptr, &inliers, four, four, four, four, ransac, 3, 9, f32));
    EXPECT_EQ(inliers, -1);
}
