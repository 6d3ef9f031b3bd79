// What makes large files quick to read: other threads, and memory that costs few page faults.
#pragma once

#include "core/text.h"
#include "core/types.h"

// Calls work(data, i) for each i below `count`, on this thread and on others that end before it returns. They
// are outside the call, so the work must not fail it or allocate for it.
void ga_share_out(int count, void (*work)(void *data, int index), void *data);

// Gives an empty list room for this many bytes, if there is that much. What stays untouched takes no memory.
void ga_expect_bytes(ga_text *list, size_t bytes);
