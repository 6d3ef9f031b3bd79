// Updates, joins and opaque calls, which af_sync runs even if no value is read.
#include <future>

#include "support/calls.h"

namespace {

// An update, a join, a scatter and three opaque calls.
std::vector<Handle> owed_work(const Calls &call) {
    Handle updated = call.data(four), scattered = call.data(four), x = call.data(four),
           position = call.constant(1, 1, s32);
    assign(updated, {at(1)}, call.constant(9, 1));
    const af_index_t key{{position.get()}, false, false};
    af_array same = scattered.get();
    EXPECT_OK(af_assign_gen(&same, same, 1, &key, call.constant(9, 1).get()));
    return {updated,
            scattered,
            call(af_join, 0, x, x),
            call(af_accum, x, 0),
            call(af_sort, x, 0, false),
            call(af_matmul, x, x, AF_MAT_TRANS, AF_MAT_NONE)};
}

void expect_done_by_sync(const std::vector<Handle> &results) {
    EXPECT_OK(af_sync(-1));
    const Tensors expected = {four_assigned,
                              four_assigned,
                              column(f32, {1, 2, 3, 4, 1, 2, 3, 4}),
                              column(f32, {1, 3, 6, 10}),
                              column(f32, {4, 3, 2, 1}),
                              filled(1, 30)};
    for (size_t i = 0; i < results.size(); i++) {
        Meter meter;
        EXPECT_OK(af_eval(results[i].get()));
        EXPECT_EQ(meter.written() + meter.launched(), 0U) << "result " << i << " was still pending";
        EXPECT_SAME(results[i].get(), expected.at(i));
    }
}

TEST(OwedWork, IsDoneBySync) { expect_done_by_sync(owed_work(Calls(Style::plain))); }

TEST(OwedWork, InAnOpenScopeIsDoneBySync) {
    Calls call(Style::scoped);
    expect_done_by_sync(owed_work(call));
}

TEST(OwedWork, OfAThreadThatHasEndedIsDoneBySync) {
    std::vector<Handle> results;
    on_another_thread([&] { results = owed_work(Calls(Style::plain)); });
    expect_done_by_sync(results);
}

TEST(OwedWork, OfAnIdleThreadIsDoneBySync) {
    std::promise<std::vector<Handle>> made;
    std::promise<void> checked;
    std::thread worker([&, backend = active_backend()] {
        EXPECT_OK(af_set_backend(backend));
        made.set_value(owed_work(Calls(Style::plain)));
        checked.get_future().wait();
    });
    expect_done_by_sync(made.get_future().get());
    checked.set_value();
    worker.join();
}

TEST(OwedWork, ThatNobodyHoldsIsDropped) {
    Calls call(Style::plain);
    Handle x = call.data(four), expression = call.plus(x, 1);
    Meter meter;
    call(af_join, 0, x, x);
    call(af_accum, x, 0);
    EXPECT_OK(af_sync(-1));
    EXPECT_EQ(meter.launched(), 0);
}

} // namespace
