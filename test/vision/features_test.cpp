// Detectors against plain loops, and descriptors by what they are for, on drawn images.
#include <algorithm>
#include <numeric>
#include <random>
#include <valarray>

#include "../../src/ops/vision/orb_pattern.h"
#include "support/harness.h"

namespace {

struct Feature {
    float x, y, score, orientation, size;
};
using Features = std::vector<Feature>;

// Releases the handle.
Features take(af_features handle) {
    dim_t count = 0;
    EXPECT_OK(af_get_features_num(&count, handle));
    std::vector<std::vector<float>> v;
    for (auto get : {af_get_features_xpos, af_get_features_ypos, af_get_features_score,
                     af_get_features_orientation, af_get_features_size}) {
        af_array lent = nullptr;
        EXPECT_OK(get(&lent, handle));
        Tensor values = download(lent);
        EXPECT_TRUE(values.type == f32 && values.dims == Dims(count));
        v.emplace_back();
        for (Value value : values.values) v.back().push_back(value.real());
    }
    EXPECT_OK(af_release_features(handle));
    Features list;
    for (dim_t i = 0; i < count; i++)
        list.push_back({v[0].at(i), v[1].at(i), v[2].at(i), v[3].at(i), v[4].at(i)});
    return list;
}

template <class Detector, class... Options>
Features detect(Detector detector, af_array image, Options... options) {
    af_features handle = nullptr;
    EXPECT_OK(detector(&handle, image, options...));
    return take(handle);
}

void expect_corners(const Features &found, const Features &wanted, double tolerance) {
    ASSERT_GT(wanted.size(), 2U);
    ASSERT_EQ(found.size(), wanted.size());
    for (size_t i = 0; i < found.size(); i++) {
        ASSERT_TRUE(found[i].x == wanted[i].x && found[i].y == wanted[i].y) << "corner " << i;
        ASSERT_NEAR(found[i].score, wanted[i].score, tolerance);
        ASSERT_TRUE(found[i].orientation == 0 && found[i].size == 1);
    }
}

using Field = std::function<double(int row, int column)>;
constexpr int ROWS = 37, COLUMNS = 29;

Field pixels(const Tensor &image) {
    return
        [&](int row, int column) { return static_cast<double>(image[row + column * image.dims[0]].real()); };
}

Features corners_of(const Field &score, int border, bool peaks, double least = 0) {
    double scores[ROWS][COLUMNS];
    for (int c = border; c < COLUMNS - border; c++)
        for (int r = border; r < ROWS - border; r++) scores[r][c] = score(r, c);
    Features list;
    for (int c = border + peaks; c < COLUMNS - border - peaks; c++)
        for (int r = border + peaks; r < ROWS - border - peaks; r++) {
            bool keep = scores[r][c] > least;
            for (int k = 0; k < 9 && peaks; k++)
                keep &= k == 4 || scores[r][c] > scores[r + k % 3 - 1][c + k / 3 - 1];
            if (keep) list.push_back({float(c), float(r), float(scores[r][c]), 0, 1});
        }
    return list;
}

double fast_score(const Field &image, int r, int c, double threshold, int arc) {
    const int circle[16][2] = {{0, 3},  {1, 3},   {2, 2},   {3, 1},   {3, 0},  {3, -1}, {2, -2}, {1, -3},
                               {0, -3}, {-1, -3}, {-2, -2}, {-3, -1}, {-3, 0}, {-3, 1}, {-2, 2}, {-1, 3}};
    double best = 0;
    int longest = 0;
    for (int sign : {1, -1}) {
        double total = 0;
        for (int k = 0, run = 0; k < 32; k++) {
            double excess =
                sign * (image(r + circle[k % 16][0], c + circle[k % 16][1]) - image(r, c)) - threshold;
            longest = std::max(longest, run = excess > 0 ? run + 1 : 0);
            total += std::max(excess, 0.0) / 2;
        }
        best = std::max(best, total);
    }
    return longest >= arc ? best : 0;
}

double harris_score(const Field &image, int r, int c, int reach, double sigma) {
    double xx = 0, xy = 0, yy = 0, total = 0;
    for (int i = r - reach; i <= r + reach; i++)
        for (int j = c - reach; j <= c + reach; j++) {
            double x = (image(i, j + 1) - image(i, j - 1)) / 2, y = (image(i + 1, j) - image(i - 1, j)) / 2;
            double weight = std::exp(-((i - r) * (i - r) + (j - c) * (j - c)) / (2 * sigma * sigma));
            xx += weight * x * x, xy += weight * x * y, yy += weight * y * y, total += weight;
        }
    return (xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)) / (total * total);
}

// Soft boxes of many sizes and greys, turned by `angle` from x towards y and enlarged about the middle.
constexpr int SIDE = 144;
constexpr double MIDDLE = SIDE / 2.0;

Tensor scene(double angle, double zoom) {
    std::mt19937 random(5);
    auto next = [&] { return static_cast<double>(random()) * 0x1p-32; };
    std::vector<double> greys(SIDE * SIDE, 128);
    for (int box = 0; box < 90; box++) {
        double radius = 50 * zoom * std::sqrt(next()), bearing = 7 * next() + angle,
               tilt = 7 * next() + angle;
        double x = MIDDLE + radius * std::cos(bearing), y = MIDDLE + radius * std::sin(bearing);
        double width = zoom * (2 + 6 * next()), height = zoom * (2 + 6 * next()), grey = 255 * next();
        double cosine = std::cos(tilt), sine = std::sin(tilt);
        for (int c = std::max(int(x) - 18, 0); c < std::min(int(x) + 18, SIDE); c++)
            for (int r = std::max(int(y) - 18, 0); r < std::min(int(y) + 18, SIDE); r++) {
                double depth = std::min(width - std::abs((c - x) * cosine + (r - y) * sine),
                                        height - std::abs((r - y) * cosine - (c - x) * sine));
                greys[r + c * SIDE] += std::clamp(depth / 1.5 + 0.5, 0.0, 1.0) * (grey - greys[r + c * SIDE]);
            }
    }
    return Tensor(f32, {SIDE, SIDE}, {greys.begin(), greys.end()});
}

// With black outside the scene.
std::vector<double> blur(std::vector<double> image, double sigma, int length) {
    std::vector<double> weights;
    for (int k = -length / 2; k <= length / 2; k++) weights.push_back(std::exp(-k * k / (2 * sigma * sigma)));
    double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (int pass = 0; pass < 2; pass++) {
        std::vector<double> turned(image.size());
        for (int c = 0; c < SIDE; c++)
            for (int r = 0; r < SIDE; r++)
                for (int k = 0, from = r - length / 2; k < length; k++, from++)
                    if (from >= 0 && from < SIDE)
                        turned[c + r * SIDE] += weights[k] / total * image[from + c * SIDE];
        image = turned;
    }
    return image;
}

std::vector<double> greys_of(const Tensor &image) {
    std::vector<double> greys;
    for (Value value : image.values) greys.push_back(value.real());
    return greys;
}

// Lowe's descriptor, with each gradient shared among all the bins by its distance from them.
std::valarray<double> sift_descriptor(const std::vector<double> &layer, Feature f) {
    std::valarray<double> bins(128);
    auto share = [](double distance) { return std::max(1 - std::abs(distance), 0.0); };
    std::complex<double> axis = std::polar(1.5 * f.size, f.orientation * M_PI / 180);
    for (int c = 1; c < SIDE - 1; c++)
        for (int r = 1; r < SIDE - 1; r++) {
            std::complex<double> at = std::complex<double>(c - std::round(f.x), r - std::round(f.y)) / axis;
            if (std::abs(at.real()) >= 2.5 || std::abs(at.imag()) >= 2.5) continue;
            const double *pixel = &layer[r + c * SIDE];
            std::complex<double> slope(pixel[SIDE] - pixel[-SIDE], pixel[1] - pixel[-1]);
            double weight = std::abs(slope) * std::exp(-std::norm(at) / 8),
                   eighths = std::arg(axis / slope) * 4 / M_PI;
            for (int row = 0; row < 4; row++)
                for (int column = 0; column < 4; column++) {
                    double cell = weight * share(at.imag() + 1.5 - row) * share(at.real() + 1.5 - column);
                    for (int k = 0; k < 8 && cell > 0; k++)
                        bins[32 * row + 8 * column + k] += cell * share(std::remainder(eighths - k, 8));
                }
        }
    bins /= std::sqrt((bins * bins).sum());
    for (double &bin : bins) bin = std::min(bin, 0.2);
    return bins * (512 / std::sqrt((bins * bins).sum()));
}

struct Describer {
    const char *name;
    std::function<af_err(af_features *, af_array *, af_array)> run;
    af_dtype type;
    dim_t length;
    af_match_type metric;
    double turn, miss; // a whole turn of its orientation; how many pixels a position may be out
};

const Describer describers[] = {
    {"orb", [](auto f, auto d, auto in) { return af_orb(f, d, in, 20, 200, 1.2, 3, true); }, u32, 8, AF_SHD,
     2 * M_PI, 3},
    {"sift",
     [](auto f, auto d, auto in) { return af_sift(f, d, in, 3, 0.04, 10, 1.6, true, 1 / 256.0, 0.05); }, f32,
     128, AF_SSD, 360, 1},
    {"gloh",
     [](auto f, auto d, auto in) { return af_gloh(f, d, in, 3, 0.04, 10, 1.6, false, 1 / 256.0, 0.05); }, f32,
     272, AF_SSD, 360, 1},
};

Features describe(const Describer &describer, af_array image, Array &descriptors) {
    af_features handle = nullptr;
    EXPECT_OK(describer.run(&handle, descriptors.out(), image));
    Features found = take(handle);
    EXPECT_EQ(descriptors.type(), describer.type);
    EXPECT_EQ(descriptors.dims(), Dims(describer.length, found.size()));
    return found;
}

} // namespace

TEST(Features, HandlesAreCheckedAndOutliveEachOther) {
    af_features first = nullptr, second = nullptr;
    af_array lent = nullptr;
    dim_t count = 0;
    ASSERT_OK(af_create_features(&first, 3));
    ASSERT_OK(af_get_features_score(&lent, first));
    const float scores[] = {4, 5, 6};
    ASSERT_OK(af_write_array(lent, scores, sizeof scores, afHost));
    ASSERT_OK(af_retain_features(&second, first));
    ASSERT_OK(af_release_features(first));
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_retain_array(out, lent));

    Array array(Tensor(f32, 1));
    for (af_features bad : {first, static_cast<af_features>(&count), static_cast<af_features>(array)}) {
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live", af_get_features_xpos(out, bad));
        EXPECT_ERROR(AF_ERR_ARG, af_retain_features(out, bad));
        EXPECT_ERROR(AF_ERR_ARG, af_get_features_num(&count, bad));
        EXPECT_ERROR(AF_ERR_ARG, af_release_features(bad));
    }
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_retain_array(out, second));
    EXPECT_ERROR(AF_ERR_ARG, af_get_features_size(nullptr, second));
    Features kept = take(second);
    EXPECT_TRUE(kept.size() == 3 && kept[2].score == 6 && kept[2].x == 0);

    // A borrower's mistake costs only that array.
    ASSERT_OK(af_create_features(&first, 0));
    ASSERT_OK(af_get_features_ypos(&lent, first));
    ASSERT_OK(af_release_array(lent));
    EXPECT_ERROR_SAYING(AF_ERR_INVALID_ARRAY, "lent", af_retain_features(out, first));
    EXPECT_OK(af_release_features(first));
    EXPECT_OK(af_release_features(nullptr));
    EXPECT_ERROR(AF_ERR_SIZE, af_create_features(out, -1));
}

TEST(Corners, FastFindsLongArcs) {
    sweep(thorough() ? without(real_types(), {b8}) : Types{f32}, {{ROWS, COLUMNS}},
          [](af_dtype type, Dims dims, Form form) {
              Tensor image = random_integers(type, dims, 1, 0, 120);
              Array in(image, form);
              for (int arc : {9, 12, 16})
                  for (bool peaks : {false, true}) {
                      int edge = arc == 12 ? 5 : 0;
                      Features wanted =
                          corners_of([&](int r, int c) { return fast_score(pixels(image), r, c, 2, arc); },
                                     std::max(edge, 3), peaks);
                      expect_corners(detect(af_fast, in, 2, arc, peaks, 1, edge), wanted, 0);
                      wanted.resize(3);
                      expect_corners(detect(af_fast, in, 2, arc, peaks, 2.5 / dims.count(), edge), wanted, 0);
                  }
          });
}

TEST(Corners, HarrisFindsPeaksOfItsResponse) {
    Tensor image = random_tensor(f32, {ROWS, COLUMNS}, 2, 0, 20);
    for (Form form : forms())
        for (auto window : {std::pair{3, 0.0}, {3, 1.4}, {0, 1.4}}) {
            Array in(image, form);
            int block = window.first, reach = block ? 1 : 3;
            double sigma = window.second;
            auto score = [&](int r, int c) {
                return harris_score(pixels(image), r, c, reach, sigma > 0 ? sigma : INFINITY);
            };
            Features wanted = corners_of(score, reach + 1, true, 200);
            expect_corners(detect(af_harris, in, 0, 200, sigma, block, 0.04), wanted, 0.005);
            std::stable_sort(wanted.begin(), wanted.end(), [](auto a, auto b) { return a.score > b.score; });
            wanted.resize(4);
            expect_corners(detect(af_harris, in, 4, 1e9, sigma, block, 0.04), wanted, 0.005);
        }
}

TEST(Corners, AreTheSameAtAnyScaleAndOffset) {
    Tensor image = random_integers(f32, {ROWS, COLUMNS}, 3, 0, 100);
    image[0] = 0;
    auto changed = [&](af_dtype type, Real scale, Real offset) {
        return Array(generate(type, image.dims, [&](dim_t k) { return image[k] * scale + offset; }));
    };
    Features strongest = detect(af_harris, Array(image), 5, 0, 1, 0, 0.04);
    for (Real scale : {0x1p-60L, 0x1p60L}) {
        Features found = detect(af_harris, changed(f32, scale, 0), 5, 0, 1, 0, 0.04);
        ASSERT_EQ(found.size(), strongest.size());
        for (size_t i = 0; i < found.size(); i++)
            EXPECT_TRUE(found[i].x == strongest[i].x && found[i].y == strongest[i].y) << i;
    }
    Array raised = changed(s32, 1, 1 << 30);
    expect_corners(detect(af_harris, raised, 5, 0, 1, 0, 0.04), strongest, 0);
    expect_corners(detect(af_fast, raised, 20, 9, true, 1, 3),
                   detect(af_fast, Array(image), 20, 9, true, 1, 3), 0);
}

TEST(Corners, SusanFindsSmallAreasLikeTheirNucleus) {
    Tensor image = random_tensor(f32, {ROWS, COLUMNS}, 3, 0, 100);
    Field grey = pixels(image);
    for (Form form : forms())
        for (int radius : {3, 5}) {
            auto score = [&](int r, int c) {
                double area = 0;
                for (int i = -radius; i <= radius; i++)
                    for (int j = -radius; j <= radius; j++)
                        if (i * i + j * j < radius * radius)
                            area += std::exp(-std::pow((grey(r + i, c + j) - grey(r, c)) / 20, 6));
                return 20 - area;
            };
            Features wanted = corners_of(score, std::max(radius, 4), true);
            expect_corners(detect(af_susan, Array(image, form), radius, 20, 20, 1, 4), wanted, 1e-4);
        }
}

TEST(Descriptors, FollowATurnedAndEnlargedImage) {
    const double angle = 2.2, zoom = 1.2;
    Array before(scene(0, 1)), after(scene(angle, zoom), Form::strided);
    for (const Describer &describer : describers) {
        SCOPED_TRACE(describer.name);
        Array from, to, again, index, distance;
        Features a = describe(describer, before, from), b = describe(describer, after, to);
        ASSERT_OK(af_nearest_neighbour(index.out(), distance.out(), from, to, 0, 2, describer.metric));
        Tensor partner = download(index), far = download(distance);
        size_t right = 0, clear = 0, clear_and_right = 0;
        for (size_t i = 0; i < a.size(); i++) {
            Feature p = a[i], q = b.at(partner[2 * i].real());
            auto moved = std::complex(p.x - MIDDLE, p.y - MIDDLE) * std::polar(zoom, angle);
            double turned =
                std::remainder((q.orientation - p.orientation) / describer.turn - angle / (2 * M_PI), 1);
            bool follows = std::abs(moved - std::complex(q.x - MIDDLE, q.y - MIDDLE)) < describer.miss &&
                           std::abs(turned) < 0.05 && std::abs(q.size / p.size - zoom) < 0.4;
            bool stands_out = far[2 * i].real() <= 0.6 * far[2 * i + 1].real();
            right += follows, clear += stands_out, clear_and_right += follows && stands_out;
        }
        EXPECT_GE(right, a.size() / 3);
        EXPECT_GE(clear_and_right, std::max(0.8 * clear, 15.0));
        describe(describer, before, again);
        EXPECT_SAME(again, download(from));
    }
}

TEST(Descriptors, OrbComparesItsPatternRoundTheStrongestCorners) {
    Tensor image = scene(0, 1);
    Array in(image), descriptors;
    Field grey = pixels(image);
    Features wanted = detect(af_fast, in, 20, 9, true, 1, 22);
    for (Feature &f : wanted) {
        int r = int(f.y), c = int(f.x);
        f.score = float(harris_score(grey, r, c, 3, INFINITY) * std::pow(4 * 49, 2) * 1e-12);
        std::complex<double> moment;
        for (int down = -15; down <= 15; down++)
            for (int right = -15; right <= 15; right++)
                moment += grey(r + down, c + right) * std::complex<double>(right, down);
        f.orientation = float(std::arg(moment));
    }
    std::stable_sort(wanted.begin(), wanted.end(), [](auto a, auto b) { return a.score > b.score; });
    for (bool smooth : {false, true}) {
        af_features handle = nullptr;
        ASSERT_OK(af_orb(&handle, descriptors.out(), in, 20, 25, 1.2, 1, smooth));
        Features found = take(handle);
        Tensor words = download(descriptors);
        std::vector<double> level = blur(greys_of(image), 2, smooth ? 9 : 1);
        ASSERT_EQ(found.size(), 25U);
        int compared = 0;
        for (dim_t i = 0; i < 25; i++) {
            Feature f = found[i], w = wanted.at(i);
            ASSERT_TRUE(f.x == w.x && f.y == w.y && f.size == 31) << "feature " << i;
            EXPECT_NEAR(f.score, w.score, 1e-5 * w.score);
            EXPECT_NEAR(f.orientation, w.orientation, 1e-4);
            auto sample = [&](const signed char *point) {
                auto at = std::complex<double>(point[0], point[1]) * std::polar<double>(1, f.orientation);
                double right = std::round(at.real()), down = std::round(at.imag());
                bool between = std::max(std::abs(at.real() - right), std::abs(at.imag() - down)) > 0.4999;
                return between ? NAN : level.at(size_t(f.y + down + (f.x + right) * SIDE));
            };
            for (int bit = 0; bit < 256; bit++) {
                double rise = sample(ga_orb_pattern[bit] + 2) - sample(ga_orb_pattern[bit]);
                // Rounding decides between pixels that are all but equal, or all but equally near.
                if (!(std::abs(rise) >= (smooth ? 1e-3 : 0))) continue;
                ASSERT_EQ(uint32_t(words[8 * i + bit / 32].real()) >> bit % 32 & 1, rise > 0)
                    << "bit " << bit;
                compared++;
            }
        }
        EXPECT_GT(compared, 25 * 250);
    }
}

TEST(Descriptors, SiftCountsTheGradientsOfItsLayer) {
    Tensor image = scene(0, 1);
    af_features handle = nullptr;
    Array descriptors;
    ASSERT_OK(af_sift(&handle, descriptors.out(), Array(image), 3, 0.04, 10, 1.6, false, 1 / 256.0, 1));
    Features found = take(handle);
    Tensor numbers = download(descriptors);
    std::vector<double> layer = greys_of(image);
    double before = 0.5;
    dim_t i = 0;
    for (int l = 0; l <= 3; l++) {
        double sigma = 1.6 * std::exp2(l / 3.0), step = std::sqrt(sigma * sigma - before * before);
        layer = blur(layer, step, int(std::lround(6 * step + 1)) | 1);
        before = sigma;
        for (; std::abs(found.at(i).size - 2 * sigma) < 1e-4; i++) {
            std::valarray<double> wanted = sift_descriptor(layer, found[i]);
            for (int k = 0; k < 128; k++)
                ASSERT_NEAR(double(numbers[128 * i + k].real()), std::min(wanted[k], 255.0), 0.51)
                    << "feature " << i;
        }
    }
    EXPECT_GT(i, 20);
}

TEST(Descriptors, SiftFindsABlobsPlaceAndSize) {
    const double x = 30.3, y = 41.8, sigma = 4.5;
    Array image(generate(f32, {80, 64}, [&](dim_t i) {
        dim_t row = i % 80, column = i / 80;
        return std::exp(-(std::pow(column - x, 2) + std::pow(row - y, 2)) / (2 * sigma * sigma));
    }));
    for (bool doubled : {false, true}) {
        af_features handle = nullptr;
        Array descriptors;
        ASSERT_OK(af_sift(&handle, descriptors.out(), image, 3, 0.1, 10, 1.6, doubled, 1, 1));
        Features found = take(handle);
        ASSERT_FALSE(found.empty());
        for (Feature f : found) {
            EXPECT_LT(std::hypot(f.x - x, f.y - y), 0.1);
            // The difference between two layers answers most to a blob halfway between them.
            EXPECT_NEAR(f.size / 2 * std::exp2(1 / 6.0), sigma, 0.1);
            EXPECT_NEAR(f.score, (std::cbrt(2) - 1) / (std::cbrt(2) + 1), 0.005);
        }
        Real squares = 0;
        for (Value value : download(descriptors).values) squares += std::norm(value);
        EXPECT_NEAR(std::sqrt(squares / found.size()), 512, 3);
    }
}

TEST(Descriptors, KeepToTheirLimits) {
    Array image(scene(0, 1)), descriptors;
    af_features handle = nullptr;
    for (unsigned most : {1, 2, 25}) {
        ASSERT_OK(af_orb(&handle, descriptors.out(), image, 20, most, 1.2, 3, false));
        EXPECT_EQ(take(handle).size(), most);
    }
    ASSERT_OK(
        af_sift(&handle, descriptors.out(), image, 3, 0.04, 10, 1.6, false, 1 / 256.0, 6.5 / SIDE / SIDE));
    EXPECT_EQ(take(handle).size(), 7U);
}

TEST(Detectors, FindNothingInBlankImages) {
    for (Dims dims : {Dims{15, 15}, {60, 50}})
        for (Real grey : {0.0, std::nan(""), HUGE_VAL}) {
            Array image(generate(f32, dims, [&](dim_t) { return grey; })), descriptors;
            EXPECT_TRUE(detect(af_fast, image, 20, 9, true, 1, 7).empty());
            EXPECT_TRUE(detect(af_harris, image, 9, 1, 1, 0, 0.04).empty());
            EXPECT_TRUE(detect(af_susan, image, 9, 32, 10, 1, 3).empty());
            for (const Describer &describer : describers)
                EXPECT_TRUE(describe(describer, image, descriptors).empty());
        }
}

TEST(Detectors, RefuseBadArguments) {
    Array in(Tensor(f32, {20, 20})), colour(Tensor(f32, {20, 20, 3})), complex(Tensor(c32, {20, 20}));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "one grey image", af_fast(out, colour, 20, 9, true, 0.05, 3));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "edge", af_fast(out, in, 20, 9, true, 0.05, 10));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "c32", af_fast(out, complex, 20, 9, true, 0.05, 3));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "thr", af_fast(out, in, NAN, 9, true, 0.05, 3));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "arc_length", af_fast(out, in, 20, 8, true, 0.05, 3));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "sigma", af_harris(out, in, 9, 1, NAN, 0, 0.04));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "min_response", af_harris(out, in, 0, 0, 1, 0, 0.04));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "radius", af_susan(out, in, 0, 32, 10, 0.05, 3));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "feature_ratio", af_susan(out, in, 3, 32, 10, 1.3, 3));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "scl_fctr", af_orb(out, out + 1, in, 20, 9, 1, 8, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "levels", af_orb(out, out + 1, in, 20, 9, 1.2, -1, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "null", af_orb(out, nullptr, in, 20, 9, 1.2, 8, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "n_layers", af_sift(out, out + 1, in, 0, 0.04, 10, 1.6, true, 1, 0.05));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "init_sigma", af_gloh(out, out + 1, in, 3, 0.04, 10, 1e9, true, 1, 0.05));
}
