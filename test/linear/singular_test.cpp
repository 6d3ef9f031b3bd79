// Singular matrices, and regular ones that look like them.
#include "support/residuals.h"

namespace {

constexpr af_mat_prop none = AF_MAT_NONE;

// One order for our own kernels and one for the libraries.
Shapes squares() {
    return thorough() ? Shapes{{3, 3}, {4, 4}, {8, 8}, {9, 9}, {40, 40}} : Shapes{{3, 3}, {9, 9}};
}
Types types() { return thorough() ? sample(blas_types()) : Types{f32}; }

// 1, 2, 3, ..., whose rank is 2.
Tensor counting(af_dtype type, Dims dims, Real scale = 1) {
    Value phase = is_complex(type) ? Value(1, 2) : 1;
    return generate(type, dims, [&](dim_t i) { return phase * scale * Real(i + 1); });
}

Tensor dominant(af_dtype type, Dims dims) {
    Tensor x = random_tensor(type, dims);
    return tabulate(type, dims, [&](Dims at) { return x.at(at) + Real(at[0] == at[1] ? 20 * dims[0] : 0); });
}

// In turn 1 / factor, 1 and factor.
Real step(dim_t place, Real factor) { return std::pow(factor, place % 3 - 1); }

Tensor scaled(const Tensor &x, Real rows, Real columns) {
    return tabulate(x.type, x.dims,
                    [&](Dims at) { return x.at(at) * step(at[0], rows) * step(at[1], columns); });
}

// The factors for rows and for columns: 1e30 for as many as the type has room for.
std::vector<std::array<Real, 2>> scalings(af_dtype type) {
    Real both = part_of(type) == f64 ? 1e30L : 1e15L;
    return thorough() ? std::vector<std::array<Real, 2>>{{1e30L, 1}, {1, 1e30L}, {both, both}}
                      : std::vector<std::array<Real, 2>>{{1e30L, 1}};
}

Value det(const Tensor &x) {
    double real = NAN, imag = NAN;
    EXPECT_OK(af_det(&real, &imag, Array(x)));
    return {real, imag};
}

unsigned rank(const Tensor &x, double tolerance = 1e-5) {
    unsigned count = 99;
    EXPECT_OK(af_rank(&count, Array(x), tolerance));
    return count;
}

void expect_singular(const Tensor &x) {
    Array a(x), b(random_tensor(x.type, x.dims[0])), factors(x), swaps;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "singular", af_solve(out, a, b, none));
    if (x.dims[0] != x.dims[1]) return;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "singular", af_inverse(out, a, none));
    ASSERT_OK(af_lu_inplace(swaps.out(), factors, true));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "singular", af_solve_lu(out, factors, swaps, b, none));
    EXPECT_EQ(det(x), Value(0));
}

TEST(Singular, IsRefusedAtAnyScale) {
    for (af_dtype type : types())
        for (Dims dims : squares()) {
            SCOPED_TRACE(testing::Message() << name_of(type) << dims);
            for (Real scale : {1.L, 0.1L, 1000.L, 1e-30L, 1e30L})
                expect_singular(counting(type, dims, scale));
            for (auto [rows, columns] : scalings(type))
                expect_singular(scaled(counting(type, dims), rows, columns));
            expect_singular(product(random_integers(type, dims.with(1, dims[0] - 1)),
                                    random_integers(type, dims.with(0, dims[0] - 1), 2)));
        }
}

TEST(Singular, IsRefusedWhenTallOrWide) {
    for (af_dtype type : types()) {
        Tensor twice(type, {3, 2}, {1, 2, 3, 1, 2, 3});
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "singular",
                            af_solve(out, Array(twice), Array(column(type, {1, 2, 4})), none));
        expect_singular(adjoint(twice));
        if (!thorough()) continue;
        for (Dims dims : {Dims(30, 3), Dims(5, 12)})
            for (auto [rows, columns] : scalings(type))
                expect_singular(scaled(counting(type, dims, 0.1L), rows, columns));
    }
}

// A chain that drifts one way has null vectors of powers, and rounding errors grow into ordinary pivots.
TEST(Singular, IsRefusedThoughNoPivotIsSmall) {
    const dim_t n = 60;
    Tensor generator = tabulate(f32, {n, n}, [&](Dims at) -> Value {
        if (at[0] == at[1]) return -(at[0] < n - 1 ? 0.1L : 0) - (at[0] ? 0.3L : 0);
        return at[1] == at[0] + 1 ? 0.1L : at[0] == at[1] + 1 ? 0.3L : 0;
    });
    for (const Tensor &x : {generator, adjoint(generator)})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "singular", af_inverse(out, Array(x), none));
}

// `a` is well conditioned, so each element of the solution must be right in its own scale.
void expect_solves_scaled(const Tensor &a, Real rows, Real columns) {
    Tensor z = random_tensor(a.type, a.dims[1], 2), b = scaled(product(a, z), rows, 1);
    Array x;
    ASSERT_OK(af_solve(x.out(), Array(scaled(a, rows, columns)), Array(b), none));
    EXPECT_SAME(scaled(download(x), columns, 1), z, {Real(30 * a.dims[0]), 9});
}

TEST(Regular, SolvesWithRowsAndColumnsOfAnyScale) {
    for (af_dtype type : types())
        for (auto [rows, columns] : scalings(type)) {
            SCOPED_TRACE(testing::Message() << name_of(type) << " " << rows << " " << columns);
            for (Dims dims : squares()) expect_solves_scaled(dominant(type, dims), rows, columns);
            // Weights of 1e30 leave f32's reflectors no room.
            if (part_of(type) == f64 || rows == 1)
                expect_solves_scaled(random_tensor(type, {12, 3}), rows, columns);
        }
}

// The heavy row leaves the first unknown to the light ones, whose right-hand sides its own must not drown.
TEST(Regular, FitsLightRowsBesideAHeavyOne) {
    for (af_dtype type : types())
        for (Real weight : {0x1p30L, 0x1p60L})
            for (Real leading : {0.L, 1 / weight})
                for (dim_t heavy : {0, 3}) {
                    SCOPED_TRACE(testing::Message()
                                 << name_of(type) << " " << weight << " " << leading << " " << heavy);
                    Tensor a = tabulate(type, {4, 2}, [&](Dims at) -> Value {
                        if (at[0] == heavy) return at[1] ? weight : leading * weight;
                        return at[1] ? 0 : at[0] + 1;
                    });
                    Tensor z = column(type, {3, 1 / 3.L});
                    Array x;
                    ASSERT_OK(af_solve(x.out(), Array(a), Array(product(a, z)), none));
                    EXPECT_SAME(x, z, {30});
                }
}

TEST(Regular, SolvesNearTheEndsOfTheRange) {
    for (dim_t n : {2, 10})
        for (Real scale : {0x1p127L, 0x1p-140L}) {
            // Blocks of [1 1; 1 -1], whose elimination doubles an element.
            Tensor a = tabulate(f32, {n, n}, [&](Dims at) {
                return at[0] / 2 != at[1] / 2 ? 0 : at[0] % 2 && at[1] % 2 ? -scale : scale;
            });
            Array x;
            ASSERT_OK(af_solve(x.out(), Array(a),
                               Array(generate(f32, n, [&](dim_t i) { return i % 2 ? 0 : scale; })), none));
            EXPECT_SAME(x, generate(f32, n, [](dim_t) { return 0.5; }));
        }
}

TEST(Regular, SolvesWhenIllConditioned) {
    for (af_dtype type : types())
        for (dim_t n : {5, part_of(type) == f64 ? 11 : 4}) {
            Tensor hilbert = tabulate(type, {n, n}, [](Dims at) { return 1.L / (at[0] + at[1] + 1); });
            Tensor b = random_tensor(type, n);
            Array factors(hilbert), swaps, x;
            ASSERT_OK(af_solve(x.out(), Array(hilbert), Array(b), none));
            EXPECT_TRUE(solves(hilbert, download(x), b));
            ASSERT_OK(af_lu_inplace(swaps.out(), factors, true));
            ASSERT_OK(af_solve_lu(x.out(), factors, swaps, Array(b), none));
            EXPECT_TRUE(solves(hilbert, download(x), b));
        }
    // Its inverse has powers of two, which no rounding of an element changes by much.
    Tensor steep = tabulate(f32, {40, 40}, [](Dims at) {
        return at[0] == at[1] ? 1 : at[1] == at[0] + 1 ? -2 : 0;
    });
    for (af_mat_prop options : {none, AF_MAT_UPPER}) {
        Array x;
        ASSERT_OK(af_solve(x.out(), Array(steep), Array(generate(f32, 40, [](dim_t i) { return i == 39; })),
                           options));
        EXPECT_SAME(x, generate(f32, 40, [](dim_t i) { return std::pow(2.L, 39 - i); }));
    }
}

TEST(Singular, SpoilsOnlyItsOwnMatrixOfABatch) {
    for (dim_t n : {3, 9}) {
        Tensor good = dominant(f32, {n, n}), z = random_tensor(f32, n);
        const Tensors each = {good, counting(f32, good.dims, 0.1L), scaled(good, 1e30L, 1), good};
        Tensor a = generate(f32, {n, n, 2, 2}, [&](dim_t i) { return each[i / (n * n)][i % (n * n)]; });
        Array x, info, dets;
        ASSERT_OK(afx_solve_batched(x.out(), info.out(), Array(a), Array(product(a, z)), none));
        ASSERT_OK(afx_det_batched(dets.out(), Array(a)));
        Tensor found = download(x), infos = download(info), volumes = download(dets);
        for (dim_t k = 0; k < 4; k++) {
            EXPECT_EQ(infos[k] != Value(0), k == 1);
            // The scales of the rows cancel.
            EXPECT_SAME(column(f32, {volumes[k]}), column(f32, {k == 1 ? 0 : det(good)}), {Real(30 * n)});
            if (k == 1) continue;
            EXPECT_SAME(generate(f32, n, [&](dim_t i) { return found[k * n + i]; }), z, {Real(30 * n), 9});
        }
    }
}

TEST(Rank, DoesNotDependOnScale) {
    for (af_dtype type : types())
        for (Real scale : {1.L, 1000.L, 1e-30L, 1e30L}) {
            EXPECT_EQ(rank(counting(type, {3, 3}, scale)), 2) << name_of(type) << " " << scale;
            EXPECT_EQ(rank(counting(type, {20, 20}, scale), 0), 2) << name_of(type) << " " << scale;
        }
    // A small value is not noise if a small row explains it.
    EXPECT_EQ(rank(Tensor(f32, {2, 2}, {1e20L, 0, 0, 1})), 2);
}

TEST(Pinverse, DoesNotInvertRoundingErrors) {
    for (af_dtype type : types()) {
        Array inverse;
        ASSERT_OK(af_pinverse(inverse.out(), Array(Tensor(type, {2, 2}, {1, 3, 3, 9})), 0, none));
        EXPECT_SAME(inverse, Tensor(type, {2, 2}, {0.01L, 0.03L, 0.03L, 0.09L}), {30, 0.1L});
        ASSERT_OK(af_pinverse(inverse.out(), Array(Tensor(type, {2, 2}, {1, 0, 0, 0x1p-70L})), 0, none));
        EXPECT_SAME(inverse, Tensor(type, {2, 2}, {1, 0, 0, 0x1p70L}), {4});
    }
}

} // namespace
