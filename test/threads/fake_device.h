// A device that takes OpenCL's place in the library, and fails the running test if it is misused.
//
// Its streams run as late as they may: work counts as ended only once an event or a wait proves it. Copies
// move real bytes, and kernels do nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t capacity;         // in bytes
    bool (*compiler)(void);  // called, unlocked, in each compile; false fails it
    bool writers_keep_apart; // each writes its own part of a block
    bool launches_fail;
    // Counts.
    int compiles, kernels, events, waits, refusals;
    size_t bytes;
} fake_device;

// Use it only while no other thread is in the library.
extern fake_device fake;

// As cudaDeviceReset(): all that the context had is gone, and to touch any of it is misuse.
void fake_reset(void);
