// Gradients of lambdas.
#include <stdexcept>

#include "support/harness.h"

namespace {

using af::array;

TEST(Lambdas, HaveGradientsOfAnyOrder) {
    const array x = {1.F, 2.F};
    const afx::value_and_gradients found =
        afx::valueAndGrad([](const afx::arrays &in) { return af::sum(in[0] * in[0] * in[1]); }, {x, 3 * x});
    EXPECT_SAME(found.value.get(), column(f32, {27}));
    EXPECT_SAME(found.gradients[0].get(), column(f32, {6, 24}));
    EXPECT_SAME(found.gradients[1].get(), column(f32, {1, 4}));
    const auto slope = [](const array &y) {
        return afx::grad([](const array &z) { return af::sum(z * z * z); }, y);
    };
    EXPECT_SAME(afx::grad([&](const array &y) { return af::sum(slope(y)); }, x).get(), column(f32, {6, 12}));
}

TEST(Lambdas, AreFollowedThroughPartsAndAssignments) {
    const auto body = [](const array &x) {
        array y = x;
        y(af::seq(1, 2)) *= x(af::seq(2));
        y(0) = afx::stopGradient(x(0));
        return af::sum(y);
    };
    EXPECT_SAME(afx::grad(body, array{2.F, 3.F, 5.F}).get(), column(f32, {3, 7, 3}));
}

TEST(Lambdas, HaveVectorJacobianProducts) {
    const array x = {1.F, 2.F};
    const afx::values_and_gradients found = afx::vjp(
        [](const afx::arrays &in) {
            return afx::arrays{in[0] * in[0], in[0] > 1};
        },
        {x}, {array{1.F, 10.F}, array()});
    EXPECT_SAME(found.values[1].get(), column(b8, {0, 1}));
    EXPECT_SAME(found.gradients[0].get(), column(f32, {2, 40}));
    EXPECT_THROW(afx::vjp([](const afx::arrays &in) { return in; }, {x}, {x, x}), af::exception);
}

// Both objects have gone by the time that the gradient needs them.
TEST(Lambdas, KeepTheirRulesAndRecomputedFunctions) {
    const auto body = [](const array &x) {
        const std::vector<float> factor = {3};
        const auto cube = afx::record([=](const array &y) { return factor.at(0) * y * y * y; }).recomputed();
        const afx::arrays rounded =
            afx::callWithRule([](const afx::arrays &in) { return afx::arrays{af::round(in[0] + in[1])}; },
                              [=](const afx::arrays &, const afx::arrays &, const afx::arrays &g) {
                                  return afx::arrays{factor.at(0) * g[0], array()};
                              },
                              {cube(x), x});
        return af::sum(rounded[0]);
    };
    EXPECT_SAME(afx::grad(body, array{1.F, 2.F}).get(), column(f32, {27, 108}));
}

TEST(Lambdas, PassOnWhatTheyThrow) {
    const array x = {1.F};
    EXPECT_THROW(afx::grad([](const array &) -> array { throw std::range_error("own"); }, x),
                 std::range_error);
    const auto faulty = [](const array &y) {
        return afx::callWithRule([](const afx::arrays &in) { return in; },
                                 [](const afx::arrays &, const afx::arrays &,
                                    const afx::arrays &) -> afx::arrays { throw std::domain_error("own"); },
                                 {y})[0];
    };
    EXPECT_THROW(afx::grad(faulty, x), std::domain_error);
    EXPECT_THROW(afx::grad([](const array &y) { return af::join(0, y, y); }, x), af::exception);
}

} // namespace
