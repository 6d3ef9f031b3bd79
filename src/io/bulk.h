// Long lists, in memory that costs few page faults.
#pragma once

#include "core/text.h"

// Gives an empty list room for this many bytes, if there is that much. What stays untouched takes no memory.
void ga_expect_bytes(ga_text *list, size_t bytes);
