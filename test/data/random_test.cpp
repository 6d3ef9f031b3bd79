// The order of random numbers, against plain loops, and the life of engines.
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <random>
#include <set>
#include <thread>

#include "support/harness.h"

namespace {

using Words = std::array<uint32_t, 4>;
constexpr auto philox = AF_RANDOM_ENGINE_PHILOX, threefry = AF_RANDOM_ENGINE_THREEFRY,
               mersenne = AF_RANDOM_ENGINE_MERSENNE;
constexpr uint64_t wide_seed = 0xfedcba9876543210;

Words philox_words(uint64_t seed, uint64_t counter) {
    Words x = {uint32_t(counter), uint32_t(counter >> 32), 0, 0};
    auto k0 = uint32_t(seed), k1 = uint32_t(seed >> 32);
    for (int round = 0; round < 10; round++, k0 += 0x9e3779b9, k1 += 0xbb67ae85) {
        uint64_t p = uint64_t(0xd2511f53) * x[0], q = uint64_t(0xcd9e8d57) * x[2];
        x = {uint32_t(q >> 32) ^ x[1] ^ k0, uint32_t(q), uint32_t(p >> 32) ^ x[3] ^ k1, uint32_t(p)};
    }
    return x;
}

std::array<uint32_t, 2> threefry_words(uint64_t seed, uint64_t counter, int rounds = 16) {
    const std::array<int, 8> turns = {13, 15, 26, 6, 17, 29, 16, 24};
    std::array<uint32_t, 3> key = {uint32_t(seed), uint32_t(seed >> 32), 0};
    key[2] = 0x1bd11bda ^ key[0] ^ key[1];
    uint32_t a = uint32_t(counter) + key[0], b = uint32_t(counter >> 32) + key[1];
    for (int round = 0; round < rounds; round++) {
        a += b;
        b = (b << turns[round % 8] | b >> (32 - turns[round % 8])) ^ a;
        if (round % 4 != 3) continue;
        int n = round / 4 + 1;
        a += key[n % 3];
        b += key[(n + 1) % 3] + n;
    }
    return {a, b};
}

uint64_t piece(const Words &words, size_t size, dim_t slot) {
    uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char *>(words.data()) + slot * size, size);
    return bits;
}

Real unit(af_dtype type, const Words &words, dim_t slot) {
    if (type == f32) return std::fma(float(words.at(slot)), 0x1p-32F, 0x1p-33F);
    if (type == f64)
        return std::fma(double(uint64_t(words.at(2 * slot)) << 32 | words.at(2 * slot + 1)), 0x1p-64,
                        0x1p-65);
    Value v = round_to(f16, Real(std::min<uint64_t>(piece(words, 2, slot), 65504)));
    return round_to(f16, v * 0x1p-16L + 0x1p-17L).real();
}

Real box_muller(Real angle, Real radius, bool cosine) {
    angle *= 2 * M_PIl;
    return std::sqrt(-2 * std::log(radius)) * (cosine ? std::cos(angle) : std::sin(angle));
}

Real one_minus(af_dtype type, Real u) { return type == f64 ? 1 - double(u) : 1 - u; }

af_dtype part_of(af_dtype type) { return type == c32 ? f32 : type == c64 ? f64 : type; }

uint64_t split_mix(uint64_t key, uint64_t n) {
    uint64_t z = key + (n + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

struct TwisterSeed {
    using result_type = uint32_t;
    uint64_t key;
    template <class Iterator> void generate(Iterator first, Iterator last) const {
        for (uint64_t k = 0; first != last; k++) *first++ = split_mix(key, k) >> 32;
    }
};

// What the library's engine should give, call after call.
struct Model {
    af_random_engine_type kind = philox;
    uint64_t seed = 0, counter = 0;

    Real element(af_dtype type, dim_t e, bool normal) const {
        auto block = dim_t(4096 / size_of(type));
        dim_t slot = e % block / 256;
        uint64_t at = counter + (e - e % block + e % 256);
        Words words = philox_words(seed, at);
        if (kind == threefry) {
            auto low = threefry_words(seed, at), high = threefry_words(seed, at + block / 2);
            words = {low[0], low[1], high[0], high[1]};
        }
        if (!is_floating(type)) return piece(words, size_of(type), slot) & (type == b8 ? 1 : UINT64_MAX);
        if (!normal) return one_minus(type, unit(type, words, slot));
        return box_muller(unit(type, words, slot & ~1), unit(type, words, slot | 1), slot & 1);
    }

    // From the standard library's twister: 32 of them take turns, for 1024 words each.
    std::vector<uint32_t> twisted(size_t count) const {
        using Twister = std::mersenne_twister_engine<uint32_t, 32, 351, 175, 19, 0xccab8ee7, 11, 0xffffffff,
                                                     7, 0x31b6ab00, 15, 0xffe50000, 17, 1812433253>;
        std::vector<uint32_t> words(count);
        for (size_t i = 0, first = 0; first < count; i++, first = i / 32 * 32 * 1024 + i % 32) {
            TwisterSeed state{split_mix(split_mix(split_mix(seed, 0), counter), i)};
            Twister twister(state);
            for (size_t k = 0; k < 1024 && first + 32 * k < count; k++) words[first + 32 * k] = twister();
        }
        return words;
    }

    Tensor twisted(af_dtype type, Dims dims, bool normal) const {
        std::vector<uint32_t> words = twisted(4 * dims.count());
        af_dtype part = type == f16 ? f32 : part_of(type);
        auto bits = [&](dim_t e) {
            uint64_t x = 0;
            std::memcpy(&x, reinterpret_cast<const char *>(words.data()) + e * size_of(part), size_of(part));
            return x;
        };
        auto u = [&](dim_t e) -> Real {
            return part == f64 ? double(bits(e)) * 0x1p-64 + 0x1p-65 : float(bits(e)) * 0x1p-32F + 0x1p-33F;
        };
        return generate(type, dims, [&](dim_t e) -> Value {
            if (!is_floating(type)) return Real(bits(e) & (type == b8 ? 1 : UINT64_MAX));
            Real a = u(e), b = u(e + dims.count());
            if (normal) return {box_muller(a, b, false), box_muller(a, b, true)};
            return {round_to(part, one_minus(part, a)).real(), one_minus(part, b)};
        });
    }

    Tensor draw(af_dtype type, Dims dims, bool normal = false) {
        af_dtype part = part_of(type);
        Tensor x =
            kind == mersenne ? twisted(type, dims, normal) : generate(type, dims, [&](dim_t e) -> Value {
                if (part == type) return element(type, e, normal);
                return {element(part, 2 * e, normal), element(part, 2 * e + 1, normal)};
            });
        dim_t used = dims.count() * (part == type ? 1 : 2);
        counter += kind == threefry && normal && part == f64 ? (used + 511) / 512 * 512 : used;
        return x;
    }
};

using Engine = std::unique_ptr<void, af_err (*)(af_random_engine)>;

Engine make_engine(af_random_engine_type kind, uint64_t seed) {
    af_random_engine engine = nullptr;
    EXPECT_OK(af_create_random_engine(&engine, kind, seed));
    return {engine, af_release_random_engine};
}

// A null engine stands for the default one.
Array draw(af_random_engine engine, af_dtype type, Dims dims, bool normal = false) {
    Array x;
    if (engine)
        EXPECT_OK((normal ? af_random_normal : af_random_uniform)(x.out(), 4, dims.data(), type, engine));
    else
        EXPECT_OK((normal ? af_randn : af_randu)(x.out(), 4, dims.data(), type));
    return x;
}

// A new thread has a new default engine.
void on_new_thread(const std::function<void()> &body) { std::thread(body).join(); }

// The angle's rounding error is multiplied by a radius of up to 5.
const Tolerance normal_error = {8, 5};

class Order : public testing::TestWithParam<af_random_engine_type> {
  protected:
    static void compare(const Types &types, bool normal) {
        Shapes shapes = {{3, 2777}};
        if (thorough()) shapes = {1, 2, 255, 257, 1023, 1025, 4097, {3, 2777}, {5, 4, 3, 2}, 70001};
        Engine engine = make_engine(GetParam(), wide_seed);
        Model model{GetParam(), wide_seed};
        for (af_dtype type : types)
            for (Dims dims : shapes)
                ASSERT_SAME(draw(engine.get(), type, dims, normal), model.draw(type, dims, normal),
                            normal ? normal_error : Tolerance{})
                    << name_of(type) << dims;
    }
};

INSTANTIATE_TEST_SUITE_P(Engines, Order, testing::Values(philox, threefry, mersenne));

TEST(Model, MatchesRandom123sKnownAnswers) {
    EXPECT_EQ(philox_words(0, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT_EQ(threefry_words(0, 0, 20), (std::array<uint32_t, 2>{0x6b200159, 0x99ba4efe}));
}

TEST_P(Order, OfUniforms) { compare(sample(all_types()), false); }
TEST_P(Order, OfNormals) { compare(sample(floating_types()), true); }

TEST_P(Order, DoesNotDependOnWhenADrawIsRead) {
    Engine engine = make_engine(GetParam(), 5);
    Model model{GetParam(), 5};
    Array first = draw(engine.get(), f32, 1500), second = draw(engine.get(), f32, 1500);
    af_random_engine handle = engine.get();
    ASSERT_OK(af_random_engine_set_seed(&handle, 6));
    engine.reset();
    Tensor expected = model.draw(f32, 1500);
    EXPECT_SAME(second, model.draw(f32, 1500));
    EXPECT_SAME(first, expected);
}

TEST_P(Order, HasTheRightMoments) {
    Engine engine = make_engine(GetParam(), 0);
    const dim_t count = 1 << 18;
    for (bool normal : {false, true}) {
        std::vector<float> x(count);
        ASSERT_OK(af_get_data_ptr(x.data(), draw(engine.get(), f32, count, normal)));
        double mean = normal ? 0 : 0.5, variance = normal ? 1 : 1.0 / 12, sum = 0, squares = 0, lagged = 0;
        for (dim_t i = 0; i < count; i++) {
            sum += x[i] - mean;
            squares += (x[i] - mean) * (x[i] - mean);
            lagged += (x[i] - mean) * (x[(i + 1) % count] - mean);
        }
        double five_sigma = 5 / std::sqrt(count);
        EXPECT_NEAR(sum / count, 0, five_sigma * std::sqrt(variance));
        EXPECT_NEAR(squares / count, variance, five_sigma * variance * std::sqrt(2));
        EXPECT_NEAR(lagged / count, 0, five_sigma * variance);
    }
}

TEST_P(Order, SuccessiveNormalsAreIndependent) {
    const dim_t draws = 64;
    for (auto [type, length] : {std::pair{f64, 256}, {c64, 128}, {f32, 256}}) {
        Engine engine = make_engine(GetParam(), 0);
        Tensor last = download(draw(engine.get(), type, length, true));
        Real sum = 0;
        for (dim_t i = 0; i < draws; i++) {
            Tensor next = download(draw(engine.get(), type, length, true));
            for (dim_t k = 0; k < length; k++) sum += (std::pow(last[k].real(), 2) - 1) * next[k].real();
            last = next;
        }
        // Each term has a variance of 2.
        EXPECT_NEAR(double(sum), 0, 5 * std::sqrt(2.0 * draws * length)) << name_of(type);
    }
}

TEST_P(Order, TakesOneBuffer) {
    size_t before = locked_buffers();
    Array x = draw(make_engine(GetParam(), 1).get(), f32, {5, 5});
    EXPECT_EQ(locked_buffers(), before + 1);
    ASSERT_OK(af_eval(x));
    EXPECT_EQ(locked_buffers(), before + 1);
}

TEST(Counter, CarriesIntoItsHighWord) {
    Engine engine = make_engine(philox, 3);
    // These are never read, so never computed.
    for (int i = 0; i < 256; i++) draw(engine.get(), u8, (1 << 24) - 1);
    Model model{philox, 3, (uint64_t(1) << 32) - 256};
    EXPECT_SAME(draw(engine.get(), f32, 1500), model.draw(f32, 1500));
}

// No other test here uses the main thread's default engine, and this is the first to use any.
TEST(DefaultEngine, StartsAsArrayFiresDoesOnTheFirstThread) {
    static bool repeated = false;
    if (std::exchange(repeated, true)) GTEST_SKIP() << "It takes a new process.";
    Model model;
    Tensor first = model.draw(f32, 5);
    EXPECT_SAME(first, column(f32, {0.6010, 0.0278, 0.9806, 0.2126, 0.0655}), {500, 1});
    EXPECT_SAME(draw(nullptr, f32, 5), first);
    on_new_thread([&] {
        EXPECT_FALSE(same(draw(nullptr, f32, 5), first));
        EXPECT_OK(af_set_seed(77));
    });
    EXPECT_SAME(draw(nullptr, f32, 5), model.draw(f32, 5));
}

Real next_number() { return download(draw(nullptr, u64, 1))[0].real(); }

TEST(DefaultEngine, GivesEachThreadAStreamFromTheLastSeed) {
    auto numbers = [](uint64_t seed) {
        std::array<Real, 5> drawn{};
        on_new_thread([&] {
            ASSERT_OK(af_set_seed(seed));
            std::vector<std::thread> threads;
            for (size_t i = 1; i < drawn.size(); i++)
                threads.emplace_back([&, i] { drawn.at(i) = next_number(); });
            for (std::thread &thread : threads) thread.join();
            drawn[0] = next_number();
        });
        EXPECT_EQ(drawn[0], (Model{philox, seed}.draw(u64, 1)[0].real()));
        return std::set<Real>(drawn.begin(), drawn.end());
    };
    std::set<Real> first = numbers(42), other = numbers(43);
    EXPECT_EQ(numbers(42), first);
    other.merge(first);
    EXPECT_EQ(other.size(), 10U);
}

TEST(DefaultEngine, FollowsLaterSeedsUntilItHasItsOwn) {
    auto seed_elsewhere = [](uint64_t seed) { on_new_thread([=] { EXPECT_OK(af_set_seed(seed)); }); };
    on_new_thread([&] {
        seed_elsewhere(1);
        Real first = next_number();
        EXPECT_NE(next_number(), first);
        seed_elsewhere(1);
        unsigned long long derived = 0;
        ASSERT_OK(af_get_seed(&derived));
        EXPECT_EQ(next_number(), first);
        ASSERT_OK(af_set_seed(derived));
        seed_elsewhere(2);
        EXPECT_EQ(next_number(), first);
    });
}

TEST(DefaultEngine, IsTheOneThatItLends) {
    af_random_engine lent = nullptr;
    on_new_thread([&] {
        af_random_engine again = nullptr;
        ASSERT_OK(af_get_default_random_engine(&lent));
        ASSERT_OK(af_get_default_random_engine(&again));
        EXPECT_EQ(lent, again);
        ASSERT_OK(af_random_engine_set_seed(&lent, wide_seed));
        unsigned long long seed = 0;
        ASSERT_OK(af_get_seed(&seed));
        EXPECT_EQ(seed, wide_seed);

        Model model{philox, wide_seed};
        EXPECT_SAME(draw(lent, f32, 1500), model.draw(f32, 1500));
        ASSERT_OK(af_set_default_random_engine_type(model.kind = threefry));
        EXPECT_SAME(draw(nullptr, f32, 1500), model.draw(f32, 1500));

        ASSERT_OK(af_release_random_engine(lent));
        EXPECT_SAME(draw(nullptr, f32, 1500), model.draw(f32, 1500));
        ASSERT_OK(af_get_default_random_engine(&lent));
        EXPECT_SAME(draw(lent, f32, 1500), model.draw(f32, 1500));
    });
    unsigned long long seed = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live", af_random_engine_get_seed(&seed, lent));
}

TEST(DefaultEngine, BelongsToOneDevice) {
    if (active_backend() == AF_BACKEND_CPU) GTEST_SKIP() << "It takes a second backend.";
    on_new_thread([] {
        af_backend first = active_backend();
        unsigned long long seed = 1;
        ASSERT_OK(af_set_seed(9));
        ASSERT_OK(af_set_backend(AF_BACKEND_CPU));
        ASSERT_OK(af_get_seed(&seed));
        EXPECT_NE(seed, 9U);
        ASSERT_OK(af_set_backend(first));
        ASSERT_OK(af_get_seed(&seed));
        EXPECT_EQ(seed, 9U);
    });
}

TEST(Engine, RetainedSharesSeedAndCounterButNotType) {
    Engine original = make_engine(philox, 4);
    af_random_engine first = original.get(), second = nullptr;
    ASSERT_OK(af_retain_random_engine(&second, first));
    Engine retained(second, af_release_random_engine);
    Model model{philox, 4};
    EXPECT_SAME(draw(first, f32, 1500), model.draw(f32, 1500));
    EXPECT_SAME(draw(second, f32, 1500), model.draw(f32, 1500));

    ASSERT_OK(af_random_engine_set_type(&first, mersenne));
    ASSERT_OK(af_random_engine_set_seed(&first, 8));
    original.reset();
    af_random_engine_type kind = threefry;
    ASSERT_OK(af_random_engine_get_type(&kind, second));
    EXPECT_EQ(kind, philox);
    EXPECT_SAME(draw(second, f32, 1500), Model{philox, 8}.draw(f32, 1500));
}

TEST(Engine, GivesThreadsRangesThatDoNotOverlap) {
    Engine engine = make_engine(philox, 2);
    std::array<std::array<Array, 50>, 4> drawn;
    std::vector<std::thread> threads;
    threads.reserve(drawn.size());
    for (auto &own : drawn)
        threads.emplace_back([&] {
            for (Array &x : own) x = draw(engine.get(), f32, 3);
        });
    for (std::thread &thread : threads) thread.join();
    std::multiset<Real> actual, expected;
    Model model{philox, 2};
    for (auto &own : drawn)
        for (Array &x : own) {
            actual.insert(download(x)[0].real());
            expected.insert(model.draw(f32, 3)[0].real());
        }
    EXPECT_EQ(actual, expected);
}

TEST(Engine, RefusesBadArgumentsAndDrawsNothing) {
    Engine engine = make_engine(philox, 1), gone = make_engine(philox, 1);
    af_random_engine live = engine.get(), dead = gone.get(), unset = nullptr;
    gone.reset();
    Array array(column(f32, {1}));
    const Dims dims(4), flat(4, 0), vast(1 << 25, 1 << 25);
    EXPECT_ERROR(AF_ERR_SIZE, af_random_uniform(out, 0, dims.data(), f32, live));
    EXPECT_ERROR(AF_ERR_SIZE, af_random_uniform(out, 2, flat.data(), f32, live));
    EXPECT_ERROR(AF_ERR_ARG, af_random_uniform(out, 1, nullptr, f32, live));
    EXPECT_ERROR(AF_ERR_ARG, af_random_uniform(nullptr, 1, dims.data(), f32, live));
    EXPECT_ERROR(AF_ERR_NO_MEM, af_random_uniform(out, 2, vast.data(), f32, live));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "s32", af_random_normal(out, 1, dims.data(), s32, live));
    for (af_random_engine bad : {dead, unset, af_array(array)})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "engine", af_random_uniform(out, 1, dims.data(), f32, bad));
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_flat(out, live));
    EXPECT_ERROR(AF_ERR_ARG, af_release_random_engine(dead));
    EXPECT_ERROR(AF_ERR_ARG, af_retain_random_engine(out, dead));
    EXPECT_ERROR(AF_ERR_ARG, af_random_engine_set_seed(nullptr, 1));
    EXPECT_ERROR(AF_ERR_ARG, af_get_seed(nullptr));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "rtype", af_create_random_engine(out, af_random_engine_type(7), 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "rtype", af_random_engine_set_type(&live, af_random_engine_type(7)));
    EXPECT_OK(af_release_random_engine(nullptr));
    EXPECT_SAME(draw(live, f32, 1500), Model{philox, 1}.draw(f32, 1500));
}

} // namespace
