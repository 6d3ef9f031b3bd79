// What to compile for a GPU, given the architectures that NVRTC knows. Those are written 90 for sm_90.
#pragma once

#include <stdbool.h>

enum { GA_HOPPER = 90 };
enum { GA_MAX_ARCHITECTURES = 64 }; // NVRTC 12.9 knows 19

typedef struct {
    int count, at[GA_MAX_ARCHITECTURES]; // in rising order
} ga_cuda_architectures;

typedef struct {
    int architecture; // 0 if the GPU is older than all that are known
    bool ptx;         // which the driver finishes compiling; else a cubin
} ga_cuda_target;

// A cubin if the GPU's own architecture is known. Else PTX, which runs on all later GPUs, for the nearest
// below.
ga_cuda_target ga_cuda_target_for(int gpu, const ga_cuda_architectures *known);
// NVRTC's name for it, before the number.
static inline const char *ga_cuda_prefix(ga_cuda_target target) { return target.ptx ? "compute" : "sm"; }
// And after it. Hopper's own products need this, and its cubins run on no other GPU anyway.
static inline const char *ga_cuda_suffix(ga_cuda_target target) {
    return target.architecture == GA_HOPPER && !target.ptx ? "a" : "";
}
