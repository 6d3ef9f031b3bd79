// Compares lazy evaluation with stepwise evaluation and plain loops, on random programs: see
// program/program.h, and program/seeds.h for longer runs.
#include "program/program.h"
#include "program/seeds.h"

namespace {

Types device_types() { return sample({f64}).empty() ? without(all_types(), {f64, c64}) : all_types(); }

void report(unsigned done, const Coverage &coverage) {
    std::cout << done << " programs; of " << coverage.elements << " elements read, " << coverage.to_the_bit
              << " were compared to the bit, and " << coverage.unchecked << " could be anything\n";
    EXPECT_TRUE(done < 100 || coverage.unchecked < coverage.elements / 5);
}

TEST(Programs, Agree) {
    // With no slack after an array, ASan sees a read past its end.
    ASSERT_OK(af_set_mem_step_size(1));
    Coverage coverage;
    unsigned done =
        for_seeds(active_backend() == AF_BACKEND_CPU && thorough() ? 400 : 6, [&](unsigned seed, bool print) {
            Program program = random_program(seed, device_types());
            program.also_recorded = thorough() || seed % 3 == 0;
            if (print) std::cout << program << std::flush;
            return agrees(program, coverage);
        });
    report(done, coverage);
}

TEST(Programs, SolversAgree) {
    ASSERT_OK(af_set_mem_step_size(1));
    constexpr unsigned variants = 3;
    Coverage coverage;
    unsigned done =
        for_seeds(active_backend() == AF_BACKEND_CPU && thorough() ? 60 : 1, [&](unsigned seed, bool print) {
            testing::AssertionResult result = testing::AssertionSuccess();
            for (unsigned variant = 0; variant < variants && result; variant++) {
                Program program = random_solver(seed, variant, device_types());
                program.also_recorded = variant == 0;
                if (print) std::cout << "variant " << variant << '\n' << program << std::flush;
                result = agrees(program, coverage);
            }
            return result;
        });
    report(done, coverage);
}

// In this one, a kernel stores a product along an axis, and also reduces what is made of that.
TEST(Programs, AStoredReductionComesBeforeOneThatNeedsIt) {
    Coverage coverage;
    EXPECT_TRUE(agrees(random_program(101818, device_types()), coverage));
}

} // namespace
