// Native code gives the interpreter's bits, but for which NaN a NaN is. Each test runs here with
// AF_CPU_JIT=sync, and again in a second process with no compiler, which prints a digest of each result.
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>

#include "program/program.h"
#include "program/seeds.h"

namespace {

constexpr const char *in_second_process = "GPUARRAY_TEST_DIGESTS";

template <typename Part> void make_nans_alike(std::string &bytes) {
    for (size_t at = 0; at < bytes.size(); at += sizeof(Part)) {
        Part x{};
        std::memcpy(&x, &bytes[at], sizeof x);
        if (std::isnan(x)) std::memset(&bytes[at], -1, sizeof x);
    }
}

size_t digest_of(af_array x) {
    af_dtype type = afx_get_type(x);
    std::string bytes(afx_get_elements(x) * size_of(type == f16 ? f32 : type), 0);
    afx_begin();
    if (!bytes.empty()) afx_get_data_ptr(bytes.data(), type == f16 ? afx_cast(afx_eval(x), f32) : x);
    afx_end();
    if (type == f16 || type == f32 || type == c32) make_nans_alike<float>(bytes);
    if (type == f64 || type == c64) make_nans_alike<double>(bytes);
    return std::hash<std::string>()(bytes);
}

class Tiers : public testing::Test {
  protected:
    void SetUp() override {
        ASSERT_OK(af_set_seed(1));
        if (std::getenv(in_second_process)) return;
        char *report = nullptr;
        ASSERT_OK(afx_backend_report(&report, AF_BACKEND_CPU));
        std::string text = report;
        af_free_host(report);
        if (text.find("at their first use") == std::string::npos) GTEST_SKIP() << text;
    }

    void record(const std::string &name, af_array x) {
        names.push_back(name);
        digests.push_back(digest_of(x));
        EXPECT_EQ(afx_error(), AF_SUCCESS) << name << ": " << afx_error_message();
    }

    void TearDown() override {
        if (IsSkipped()) return;
        if (!std::getenv(in_second_process)) return compare();
        for (size_t digest : digests) std::printf("digest %zu\n", digest);
    }

    // The cases that take turns in a quick run.
    bool is_chosen() { return thorough() || turn++ % 3 == 0; }

  private:
    void compare() {
        std::string command = std::string(in_second_process) + "=1 AF_CPU_JIT=off '" +
                              std::filesystem::read_symlink("/proc/self/exe").string() +
                              "' --gtest_filter=Tiers." +
                              testing::UnitTest::GetInstance()->current_test_info()->name();
        FILE *second = popen(command.c_str(), "r");
        ASSERT_TRUE(second);
        size_t count = 0, digest = 0;
        for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), second);)
            if (std::sscanf(line.data(), "digest %zu", &digest) == 1 && count++ < digests.size()) {
                EXPECT_EQ(digests[count - 1], digest) << names[count - 1];
            }
        EXPECT_EQ(pclose(second), 0);
        EXPECT_EQ(count, digests.size());
        EXPECT_GT(kernels.built(), 0);
    }

    KernelCounter kernels;
    std::vector<std::string> names;
    std::vector<size_t> digests;
    unsigned turn = 0;
};

TEST_F(Tiers, AgreeOnRandomPrograms) {
    ASSERT_OK(af_set_mem_step_size(1));
    for_seeds(thorough() ? 16 : 4, [&](unsigned seed, bool print) {
        Program program = seed % 4 ? random_program(seed, all_types()) : random_solver(seed, 0, all_types());
        if (print) std::cout << program << std::flush;
        return run_and_read(program, [&](int variable, af_array x) {
            record("GPUARRAY_TEST_PROGRAMS=" + std::to_string(seed) + ",1: v" + std::to_string(variable), x);
        });
    });
}

af_array noise(const Dims &dims, af_dtype type = f32) {
    af_array x = afx_randu(AF_MAX_DIMS, dims.data(), type);
    return afx_eval(is_floating(type) ? afx_sub(x, 0.25) : x);
}

af_array softmax(af_array x, int axis) {
    af_array e = afx_exp(afx_sub(x, afx_max(x, axis)));
    return afx_div(e, afx_sum(e, axis));
}

// Long and short rows, rows that end within a strip, parts, and loops that are unrolled.
TEST_F(Tiers, AgreeOnEachLayoutOfAReduction) {
    const Shapes shapes = {{300007},  {2100, 37}, {100, 201, 2}, {40, 333},
                           {9, 1000}, {70, 2000}, {130, 5, 3}};
    for (const Dims &dims : shapes)
        for (int axis = 0; axis < 2 && dims[axis] > 1; axis++) {
            if (!is_chosen()) continue;
            std::string name = testing::PrintToString(dims) + " along " + std::to_string(axis) + ": ";
            afx_begin();
            af_array x = noise(dims), wide = noise(dims, f64);
            record(name + "sum", afx_sum(afx_mul(x, x), axis));
            record(name + "imax", afx_imax(afx_floor(afx_mul(x, 50)), axis).second);
            record(name + "softmax", softmax(axis ? x : wide, axis));
            // Only some of the plain sums overflow.
            af_array huge = afx_select(afx_gt(wide, 0.745), 1e308, wide);
            record(name + "mean", afx_mean(afx_eval(huge), axis));
            EXPECT_OK(afx_end());
        }
}

// These have narrow lanes. The extremes lie on either side of the sign bit, and the rows end within a strip.
TEST_F(Tiers, AgreeOnReductionsOfNarrowIntegers) {
    for (af_dtype type : {u8, s8, b8, s16, u16}) {
        if (!is_chosen()) continue;
        std::string name = std::string(name_of(type)) + ": ";
        afx_begin();
        af_array any = noise({70001, 3}, type), rare = afx_gt(noise({70001, 3}), 0.74999);
        af_array nearly_all = afx_eval(afx_cast(afx_not(rare), type));
        for (af_array x : {any, afx_eval(afx_mul(any, afx_cast(rare, type))), nearly_all}) {
            record(name + "min", afx_min(x, 0));
            record(name + "max", afx_max(x, 0));
            record(name + "all", afx_all_true(x, 0));
            record(name + "any", afx_any_true(x, 0));
            record(name + "count", afx_count(x, 0));
        }
        EXPECT_OK(afx_end());
    }
}

af_array nearest_centre() {
    af_array points = noise({8, 1, 1000}), centres = noise({8, 50});
    return afx_imin(afx_sum(afx_pow(afx_sub(points, centres), 2), 0), 1).second;
}

af_array stencil(af_array a) {
    af_seq lo = {0, -3, 1}, mid = {1, -2, 1}, hi = {2, -1, 1};
    af_array sides = afx_add(afx_index(a, afx_seqs(lo, mid, mid)), afx_index(a, afx_seqs(mid, hi, mid)));
    return afx_sub(sides, afx_index(a, afx_seqs(mid, mid, lo)));
}

af_array rounds(af_dtype type, bool draws) {
    af_array x = noise({1500}, type), y = noise({1500}, type), c = noise({1500}, type);
    for (int round = 0; round < 40; round++) {
        y = afx_sub(afx_mul(y, 0.5), afx_mul(x, c));
        x = afx_add(afx_mul(x, 0.75), draws ? afx_randn(afx_dims(1500), type) : y);
    }
    return afx_add(x, y);
}

af_array scattered(af_dtype type, afx_scatter_op op, dim_t terms) {
    af_array base = noise({1001}, type), places = afx_cast(afx_mul(afx_abs(noise({terms})), 1300), s32);
    af_array values = afx_add(noise({terms}, type), noise({terms}, type));
    afx_check(afx_scatter(&base, base, places, values, op, AFX_FLAT));
    return base;
}

af_array padded(af_border_type border) {
    const std::array<dim_t, 2> margins = {3, 2};
    return afx_mul(afx_pad(noise({300, 20}), 2, margins.data(), 2, margins.data(), border), 3);
}

TEST_F(Tiers, AgreeOnEachKindOfStrip) {
    const std::map<std::string, std::function<af_array()>> cases = {
        {"streamed stores",
         [] {
             return stencil(noise({603, 100, 110}));
         }},
        {"streamed bytes",
         [] {
             return afx_add(afx_shift(noise({4099, 6200}, u8), 5, 1, 0, 0), 3);
         }},
        {"a clamp", [] { return padded(AF_PAD_CLAMP_TO_EDGE); }},
        {"a mirror", [] { return padded(AF_PAD_SYM); }},
        {"a short first axis",
         [] {
             return afx_mul(noise({3, 999}), noise({3}));
         }},
        {"steps",
         [] {
             return afx_sub(afx_flip(noise({333}), 0),
                            afx_index(noise({999}), afx_seqs(af_make_seq(0, -1, 3))));
         }},
        {"halves",
         [] {
             return afx_add(afx_mul(noise({1001, 3}, f16), noise({1, 3}, f16)), 1);
         }},
        {"library functions",
         [] {
             return afx_pow(afx_log(noise({777, 2})), afx_cos(noise({1, 2})));
         }},
        {"complex products",
         [] { return afx_add(afx_mul(noise({515}, c32), noise({515}, c32)), noise({515})); }},
        {"exp", [] { return afx_sigmoid(afx_exp(afx_mul(noise({5000}), 300))); }},
        {"hoisted steps",
         [] {
             return afx_mul(noise({1500, 9}), afx_tanh(afx_add(noise({1500}), 1)));
         }},
        {"a gather",
         [] {
             return afx_lookup(noise({50, 90}), afx_mod(noise({700}, u32), 50), 0);
         }},
        {"preloads", nearest_centre},
        {"state in registers", [] { return rounds(f64, false); }},
        {"draws in a loop", [] { return rounds(f32, true); }},
        {"a sum into copies", [] { return scattered(f32, AFX_SCATTER_ADD_ANY_ORDER, 300000); }},
        {"narrow scattered values", [] { return scattered(u8, AFX_SCATTER_SET, 5000); }},
    };
    for (const auto &[name, build] : cases) {
        if (!is_chosen()) continue;
        afx_begin();
        record(name, build());
        EXPECT_OK(afx_end());
    }
}

} // namespace
