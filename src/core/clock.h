// The time, for measuring how long things take.
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t ga_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}
