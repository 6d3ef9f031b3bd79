#include <af/cuda.h>

#include "api/entry.h"
#include "core/lease.h"
#include "exec/trim.h"
#include "ops/linear/product.h"

static ga_platform *cuda(void) { return ga_require_backend(AF_BACKEND_CUDA); }

af_err afcu_get_stream(cudaStream_t *stream, int id) {
    GA_BEGIN();
    ga_switch(ga_context_of(cuda(), id));
    ga_issue_owed(ga_current(), false);
    cudaStream_t own = ga_given(stream) ? ga_show_stream() : NULL;
    return ga_return_value(stream, own);
}

af_err afcu_get_native_id(int *nativeid, int id) {
    GA_BEGIN();
    const ga_device *device = ga_device_of(cuda(), id);
    return device ? ga_return_value(nativeid, device->ordinal) : ga_end();
}

af_err afcu_set_native_id(int nativeid) {
    GA_BEGIN();
    const ga_platform *platform = cuda();
    int number = platform ? platform->count - 1 : -1;
    while (number >= 0 && platform->devices[number].ordinal != nativeid) number--;
    if (ga_check(number >= 0, AF_ERR_ARG, "nativeid is %d, which is no usable device", nativeid))
        ga_choose_device(number);
    return ga_end();
}

af_err afcu_cublasSetMathMode(int mode) {
    // Of cublasMath_t: CUBLAS_TF32_TENSOR_OP_MATH, and the flag that forbids narrow sums.
    enum { LAST_MODE = 3, FLAG = 16 };
    GA_BEGIN();
    if (cuda() && ga_check(mode >= 0 && (mode & ~FLAG) <= LAST_MODE, AF_ERR_ARG,
                           "mode is %d; expected cuBLAS's default, tensor, pedantic or TF32 mode", mode))
        ga_math_mode = mode;
    return ga_end();
}

af_err afx_set_cuda_stream(cudaStream_t stream) {
    GA_BEGIN();
    if (cuda()) ga_issue_owed(ga_current(), false);
    ga_borrow_stream(stream);
    return ga_end();
}

af_err afx_unset_cuda_stream(void) {
    GA_BEGIN();
    if (!cuda()) return ga_end();
    ga_issue_owed(ga_active_context(), false);
    ga_return_stream();
    return ga_end();
}
