// afx_eval_all, which evaluates arrays of any shapes and types in one plan.
#include "support/calls.h"

namespace {

using EvalAllInStyle = testing::TestWithParam<Style>;
INSTANTIATE_TEST_SUITE_P(Styles, EvalAllInStyle, testing::Values(Style::plain, Style::scoped), style_name);

TEST_P(EvalAllInStyle, TakesAnyShapesAndTypes) {
    Calls call(GetParam());
    Handle x = call.data(four), y = call.plus(x, 1), updated = call.data(four);
    assign(updated, {at(1)}, call.constant(9, 1));
    const std::vector<std::pair<Handle, Tensor>> cases = {
        {y, column(f32, {2, 3, 4, 5})},
        {call(af_cast, call(af_transpose, y, false), s16), Tensor(s16, {1, 4}, {2, 3, 4, 5})},
        {call(af_sum, y, 0), filled(1, 14)},
        {call.constant(1, {2, 3, 2}, b8), filled({2, 3, 2}, 1, b8)},
        {call.constant(0, 0), Tensor(f32, 0)},
        {updated, four_assigned},
        {x, four},
        {y, column(f32, {2, 3, 4, 5})},
    };
    std::vector<af_array> handles(cases.size());
    std::transform(cases.begin(), cases.end(), handles.begin(), [](const auto &c) { return c.first.get(); });
    Meter planning;
    ASSERT_OK(afx_eval_all(handles.size(), handles.data()));
    EXPECT_EQ(planning.hits() + planning.misses(), 1U);
    Meter meter;
    for (af_array handle : handles) EXPECT_OK(af_eval(handle));
    EXPECT_EQ(meter.launched(), 0);
    for (const auto &[array, expected] : cases) EXPECT_SAME(array.get(), expected);
}

TEST(EvalAll, ChecksEveryArgumentBeforeAnyWork) {
    Array pending(four, Form::lazy);
    af_array released = Array(four);
    Meter meter;
    EXPECT_OK(afx_eval_all(0, nullptr));
    EXPECT_ERROR(AF_ERR_ARG, afx_eval_all(1, nullptr));
    EXPECT_ERROR(AF_ERR_ARG, afx_eval_all(2, (std::array<af_array, 2>{pending, nullptr}.data())));
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, afx_eval_all(2, (std::array<af_array, 2>{pending, released}.data())));
    EXPECT_EQ(meter.launched(), 0);
    EXPECT_SAME(pending, four);
}

} // namespace
