// Errors that a kernel finds, and a later call reports.
#include "support/calls.h"

namespace {

using LateError = testing::TestWithParam<Style>;
INSTANTIATE_TEST_SUITE_P(Styles, LateError, testing::Values(Style::plain, Style::scoped), style_name);

// They are computed, so that no call can check them on the host.
Handle bad_positions(const Calls &call) { return call.plus(call.data(column(s32, {0, 3})), 1, s32); }

void scatter_nines(const Calls &call, const Handle &x) {
    Handle positions = bad_positions(call);
    const af_index_t key{{positions.get()}, false, false};
    af_array same = x.get();
    EXPECT_OK(af_assign_gen(&same, same, 1, &key, call.constant(9, 2).get()));
}

af_err read(const Handle &x) {
    std::array<float, 4> host{};
    return af_get_data_ptr(host.data(), x.get());
}

TEST_P(LateError, ABadPositionInAGatherIsReportedOnceByTheFirstRead) {
    for (bool stored_first : {false, true}) {
        Calls call(GetParam());
        Handle x = call.data(four), gathered = call.gather(x, bad_positions(call)),
               y = call.plus(gathered, 1);
        if (stored_first) {
            EXPECT_OK(af_eval(gathered.get()));
        }
        EXPECT_SAME(call.plus(x, 1).get(), column(f32, {2, 3, 4, 5}));
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_index_gen", read(y));
        EXPECT_OK(read(y));
        EXPECT_OK(read(gathered));
        EXPECT_OK(af_sync(-1));
    }
}

TEST_P(LateError, ABadPositionInAScatterIsSkippedAndReportedOnce) {
    Calls call(GetParam());
    Handle x = call.data(four), older = call(af_retain_array, x);
    scatter_nines(call, x);
    EXPECT_SAME(older.get(), four);
    double real = 0, imaginary = 0;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_assign_gen",
                        af_sum_all(&real, &imaginary, call(af_sort, x, 0, true).get()));
    EXPECT_SAME(x.get(), four_assigned);
    EXPECT_OK(af_sync(-1));
}

TEST_P(LateError, SyncReportsABadPositionThatNoReadHas) {
    Calls call(GetParam());
    Handle x = call.data(four);
    scatter_nines(call, x);
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_assign_gen", af_sync(-1));
    EXPECT_OK(af_sync(-1));
    EXPECT_SAME(x.get(), four_assigned);

    Handle gathered = call.gather(x, bad_positions(call));
    EXPECT_OK(af_eval(gathered.get()));
    gathered = nullptr;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_index_gen", af_sync(-1));
    EXPECT_OK(af_sync(-1));
}

TEST(LateErrors, EachIsReportedByItsOwnResultOnAnyThread) {
    Calls call(Style::plain);
    Handle x = call.data(four), gathered = call.gather(call.data(four), bad_positions(call));
    on_another_thread([&] { scatter_nines(call, x); });
    on_another_thread([&] { EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_index_gen", read(gathered)); });
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "af_assign_gen", read(x));
    EXPECT_OK(af_sync(-1));
}

} // namespace
