// Compiles only if our declarations of cuDNN agree with its own: C refuses two prototypes that differ.
#include "backend/cuda/dnn_api.h"

// Second, so that no warning notes an enumeration in place of the integer type that it is compatible with.
#include <cudnn_graph.h>

#define AGREES(name, value) _Static_assert((int)CUDNN_##name == (value), #name " has another value in cuDNN");
GA_DNN_CONSTANTS(AGREES)
