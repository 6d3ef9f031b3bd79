// Reaches what one small machine cannot: the pieces of long blocks, the calls to NCCL, and MPICH's faults.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns the size before.
size_t set_piece_bytes(size_t bytes);

// From now on the CPU passes for the CUDA device at this address, and MPI does NCCL's work, holding its
// caller to the rules in nccl.h. A negative address ends that. False if the build has no NCCL.
bool pretend_gpu(int address);
// Lasts until the next pretend_gpu().
typedef enum { NO_TROUBLE, ON_THE_LEGACY_STREAM, STREAM_CAPTURED, NETWORK_FAULT } gpu_trouble;
void pretend_trouble(gpu_trouble what);
int open_nccl_communicators(void);

#ifdef __cplusplus
}
#endif
