// Hands out what a detector has found.
#pragma once

#include "api/entry.h"

// Ends the call. `table` is as in ops/vision/corners.h. With null `descriptors`, `desc` is not used.
af_err ga_return_features(af_features *feat, ga_array *table, af_array *desc, ga_array *descriptors);
