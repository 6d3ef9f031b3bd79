// Random programs with state, beside plain loops: see program/scenario.h, and program/seeds.h for longer
// runs.
#include "program/scenario.h"
#include "program/seeds.h"

namespace {

TEST(Scenarios, Agree) {
    // With no slack after an array, ASan sees a read past its end.
    ASSERT_OK(af_set_mem_step_size(1));
    // Other backends compile nearly every kernel of a scenario afresh.
    bool cpu = active_backend() == AF_BACKEND_CPU;
    Setting setting;
    if (!cpu && !thorough() && !std::getenv("GPUARRAY_TEST_PROGRAMS")) setting.actions = 6;
    Tally tally;
    unsigned count = cpu ? (thorough() ? 800 : 100) : (thorough() ? 4 : 1);
    unsigned done = for_seeds(
        count, [&](unsigned seed, bool print) { return scenario_agrees(seed, setting, print, tally); });
    std::cout << done << " scenarios; " << tally << '\n';
    EXPECT_TRUE(done < 50 || tally.refusals > 0);
}

} // namespace
