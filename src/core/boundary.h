// Where an API call begins and ends.
#pragma once

#include "core/call.h"

// A call runs in the default floating-point environment, and gives the caller's back with its flags. So do no
// floating-point arithmetic outside it. Calls nest, because a user's memory manager calls back into the API.
void ga_begin(const char *function);
// Releases the call's temporaries and returns its first error.
af_err ga_end(void);
// Whether the user's code made this call from inside another.
bool ga_in_callback(void);
