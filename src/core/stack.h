// Keeps deep calls off a short stack. A caller may be a small thread or a fiber, and our own code takes under
// 32 KiB of its stack. Compilers, drivers and vendors' libraries take far more, so their calls come here.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    // NVRTC and PoCL have been seen to take up to 128 KiB, but a compiler's depth grows with its input. The
    // usual 8 MiB of a thread is enough, so most programs never change stacks.
    GA_VENDOR_STACK = 4 << 20,
    GA_OWN_STACK = 16 << 20, // only the pages that are touched take memory
};

// Calls work(data) with `bytes` of stack to spare: on the current stack if that is known to have them, and
// else on one of GA_OWN_STACK bytes. It is a plain call on the same thread, so the gate, locks and
// thread-local state are as they were. The work should not call the user's code, whose runtime may check what
// stack it is on. False, with the call failed and the work not done, if there is no memory for a stack.
bool ga_with_stack(size_t bytes, void (*work)(void *data), void *data);
