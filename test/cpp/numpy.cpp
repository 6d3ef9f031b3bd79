// The C++ forms of numpy.h, keys.h and attention.h.
#include <stdexcept>

#include "support/harness.h"

namespace {

TEST(NumpyForms, ReadAndWriteThroughKeys) {
    af::array u = {0.F, 1.F, 4.F, 9.F}, copy = u;
    afx::set(u, (afx::get(u, afx::slice(0, -2)) + afx::get(u, afx::slice(2, AFX_END))) / 2,
             afx::slice(1, -1));
    afx::set(u, -1, u > 8);
    EXPECT_SAME(u.get(), column(f32, {0, 2, 5, -1}));
    EXPECT_SAME(afx::get(copy, af::array({-1, 1})).get(), column(f32, {9, 1}));
    EXPECT_EQ(afx::length(afx::get(u, AFX_NEW, AFX_ALL), 1), 4);
    EXPECT_THROW(afx::get(u, 4), af::exception);
    EXPECT_EQ(afx_error(), AF_SUCCESS);
}

TEST(AttentionForms, TakeAMaskOrNone) {
    const af::array q = af::constant(0, 1, 2), v(af::dim4(1, 2), {2.F, 4.F});
    const af::array mask = af::array({0, 1}).as(b8);
    EXPECT_SAME(afx::attention(q, q, v, true).get(), Tensor(f32, {1, 2}, {2, 3}));
    EXPECT_SAME(afx::attention(q, q, v, mask).get(), Tensor(f32, {1, 2}, {4, 4}));
    EXPECT_THROW(afx::attention(q, q, v, false, -1), af::exception);
}

TEST(NumpyForms, TakeArraysPartsAndNumbers) {
    const af::array a(af::dim4(2, 2), {1.F, 3.F, -2.F, 3.F});
    EXPECT_SAME(afx::quantile(a.col(0), afx_numbers(0.25, 1), 0).get(), column(f32, {1.5, 3}));
    EXPECT_SAME(afx::einsum("ij,j->i", a, a.col(0)).get(), column(f32, {-5, 12}));
    EXPECT_SAME(afx::floor_mod(a.col(1), 3).get(), column(f32, {1, 0}));
    EXPECT_SAME(afx::unique_all(a).counts.get(), column(s64, {1, 1, 2}));
    EXPECT_SAME(afx::lfilter(a.col(0), a(0), a.col(1), 0, nullptr).second.get(), column(f32, {9}));
    EXPECT_SAME(afx::random_binomial(4, 1, afx_dims(2), af::randomEngine()).get(), column(s64, {4, 4}));

    af::array five = afx::concatenate({a, a}, 4);
    five += 1;
    EXPECT_EQ(af::sum<float>(af::pow(-five * 2, 2)), 296);
}

TEST(NumpyForms, SolveWithLambdasThatMayThrow) {
    const af::array d = {1.F, 2.F, 4.F}, b = af::constant(4, 3);
    const auto divide = [&](const af::array &x) { return x / d; };
    const afx::solution s = afx::cg([&](const af::array &x) { return d * x; }, b, {}, divide);
    EXPECT_EQ(s.iterations, 1);
    EXPECT_SAME(s.x.get(), column(f32, {4, 2, 1}), {8});
    EXPECT_EQ(afx::gmres(af::diag(d, 0, false), b).status, AFX_SOLVER_CONVERGED);
    EXPECT_THROW(afx::bicgstab([](const af::array &) -> af::array { throw std::range_error("own"); }, b),
                 std::range_error);
}

} // namespace
