// Compiles through the library's own path to NVRTC, which needs no GPU. Every kind of work is a compile.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cuda/cuda.h"
#include "core/boundary.h"
#include "core/call.h"
#include "core/gate.h"
#include "threads/work.h"

#include <arrayfire.h>

af_err work(work_kind kind, unsigned number) {
    char source[200];
    snprintf(source, sizeof source, "extern \"C\" __global__ void ga_main(float *x) { x[%d] = *x + %u; }",
             kind, number);
    ga_begin(__func__);
    if (ga_vendor_enter()) {
        size_t bytes = 0;
        char *binary = ga_cuda_backend.compile(&ga_cuda_offline_device, NULL, source, &bytes);
        ga_vendor_leave();
        ga_check(binary && bytes > 4 && !memcmp(binary + 1, "ELF", 3), AF_ERR_INTERNAL, "there is no cubin");
        free(binary);
    }
    af_err error = ga_end();
    if (error) fprintf(stderr, "%s\n", ga_last_error());
    return error;
}

bool work_needs_gpu(void) { return true; }
bool work_needs_nvrtc(void) { return true; }

void *work_hold(void) {
    af_array held = NULL;
    af_set_backend(AF_BACKEND_CPU);
    af_create_handle(&held, 1, &(dim_t){100}, f32);
    return held;
}

af_err work_use(void *held) { return held ? work(LAUNCH, 0) : AF_ERR_ARG; }
af_err work_release(void *held) { return af_release_array(held); }
