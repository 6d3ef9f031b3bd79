// For the entry points that assign through keys.
#pragma once

#include "api/entry.h"
#include "ops/data/index.h"

// Ends the call with ga_assign() of x, the array behind `lhs`. It is in place if *out is `lhs`.
af_err ga_return_assigned(af_array *out, af_array lhs, ga_array *x, ga_keys *keys, ga_array *value);
