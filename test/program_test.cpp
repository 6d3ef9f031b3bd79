// Compares lazy evaluation with stepwise evaluation and plain loops, on random programs: see
// program/program.h.
//
// GPUARRAY_TEST_PROGRAMS=FIRST,COUNT[,SECONDS] asks for COUNT seeds from FIRST, for at most that long. A
// single program is printed before it runs.
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "program/program.h"

namespace {

Types device_types() { return sample({f64}).empty() ? without(all_types(), {f64, c64}) : all_types(); }

TEST(Programs, Agree) {
    unsigned first = 0, count = active_backend() == AF_BACKEND_CPU && thorough() ? 400 : 6,
             seconds = UINT_MAX;
    const char *asked = std::getenv("GPUARRAY_TEST_PROGRAMS");
    ASSERT_TRUE(!asked || std::sscanf(asked, "%u,%u,%u", &first, &count, &seconds) >= 2)
        << "GPUARRAY_TEST_PROGRAMS should be FIRST,COUNT[,SECONDS]";

    // With no slack after an array, ASan sees a read past its end.
    ASSERT_OK(af_set_mem_step_size(1));
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
    Coverage coverage;
    unsigned done = 0, failures = 0;
    for (; done < count && failures < 5 && std::chrono::steady_clock::now() < deadline; done++) {
        Program program = random_program(first + done, device_types());
        if (count == 1) std::cout << program << std::flush;
        // Tells which program crashed.
        if (asked) std::cerr << "seed " << first + done << '\r';
        testing::AssertionResult result = agrees(program, coverage);
        failures += !result;
        EXPECT_TRUE(result) << "GPUARRAY_TEST_PROGRAMS=" << first + done << ",1 repeats it.";
    }
    std::cout << done << " programs; of " << coverage.elements << " elements read, " << coverage.to_the_bit
              << " were compared to the bit, and " << coverage.unchecked << " could be anything\n";
    EXPECT_TRUE(done < 100 || coverage.unchecked < coverage.elements / 5);
}

} // namespace
