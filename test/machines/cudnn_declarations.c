// Compiles only if our declarations of cuDNN agree with its own.
#include <cudnn_graph.h>

#include "backend/cuda/dnn_api.h"

#define SAME_VALUE(name, value) _Static_assert((int)CUDNN_##name == (value), #name " has another value");
GA_DNN_CONSTANTS(SAME_VALUE)

#define SAME_TYPE(name)                                                                                      \
    _Static_assert(__builtin_types_compatible_p(ga_##name, __typeof__(name)), #name " has another type");
GA_DNN_SYMBOLS(SAME_TYPE)
