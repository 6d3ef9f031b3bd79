// Chooses the seeds of a test of random programs.
//
// GPUARRAY_TEST_PROGRAMS=FIRST,COUNT[,SECONDS] asks for COUNT seeds from FIRST, for at most that long. A
// single program is printed as it runs.
#pragma once

#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "support/harness.h"

// Runs the seeds asked for, or else the first `count`, and returns how many it ran.
inline unsigned for_seeds(unsigned count,
                          const std::function<testing::AssertionResult(unsigned seed, bool print)> &body) {
    constexpr unsigned most_failures = 5;
    unsigned first = 0, seconds = UINT_MAX, done = 0, failures = 0;
    const char *asked = std::getenv("GPUARRAY_TEST_PROGRAMS");
    if (asked && std::sscanf(asked, "%u,%u,%u", &first, &count, &seconds) < 2) {
        ADD_FAILURE() << "GPUARRAY_TEST_PROGRAMS should be FIRST,COUNT[,SECONDS]";
        return 0;
    }
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
    for (; done < count && failures < most_failures && std::chrono::steady_clock::now() < deadline; done++) {
        // Tells which program crashed.
        if (asked) std::cerr << "seed " << first + done << '\r';
        testing::AssertionResult result = body(first + done, asked && count == 1);
        failures += !result;
        EXPECT_TRUE(result) << "GPUARRAY_TEST_PROGRAMS=" << first + done << ",1 repeats it.";
    }
    return done;
}
