/** @file Timers. */
#pragma once

#include <sys/time.h>

namespace af {

/** A moment. Neither start() nor stop() waits for the device: call sync() for that. */
struct timer {
    timeval val;

    /** Now, which is also kept for this thread's stop(). */
    AFAPI static timer start();
    /** The seconds since this thread last called start(). */
    AFAPI static double stop();
    /** The seconds since `start`. */
    AFAPI static double stop(timer start);
};

/** The median seconds of one call, of at least 36. `fn` must evaluate its results, or they cost nothing. */
AFAPI double timeit(void (*fn)());

} // namespace af
