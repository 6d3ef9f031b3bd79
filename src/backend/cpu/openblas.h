// Which threads call OpenBLAS, and when.
#pragma once

#include <cblas.h>

#include "core/types.h"

// Around each use of OpenBLAS: they pass the gate, and limit the threads inside it. Entering fails the call
// if OpenBLAS would run out of memory, and then no routine may run.
void ga_openblas_enter(void);
void ga_openblas_leave(void);

// OpenBLAS leaves a small matrix to one thread, so each member of the team takes a share of a batch of those.
enum { GA_OPENBLAS_SHARES = 16 };
// How many, for work like a product with these three lengths on each matrix. Fails the call if the work is
// for OpenBLAS's own threads, and there is no memory to share it among them.
int ga_openblas_shares(dim_t batch, dim_t m, dim_t n, dim_t k);
// Calls `work` once for each share, on its part of the batch, with the rules of ga_parallel(). Does nothing
// after a failure.
void ga_openblas_run(int shares, dim_t batch, void (*work)(void *data, int share, dim_t from, dim_t to),
                     void *data);

static inline CBLAS_TRANSPOSE ga_cblas_operation(af_mat_prop op) {
    return op == AF_MAT_NONE ? CblasNoTrans : op == AF_MAT_TRANS ? CblasTrans : CblasConjTrans;
}
