#include "backend/cpu/libraries.h"

#include <cblas.h>
#include <fftw3.h>

const struct ga_libraries ga_cpu_libraries = {.gemm = ga_cpu_gemm,
                                              .plan_layer = ga_cpu_plan_layer,
                                              .layer = ga_cpu_layer,
                                              .lapack = ga_openblas_lapack,
                                              .lapack_batch = 4096, // exit and fork wait for a job
                                              .fft = ga_fftw_transform,
                                              .real_fft = true};

void ga_cpu_library_versions(ga_text *report) {
    ga_printf(report, "%s; %s\n", openblas_get_config(), fftw_version);
}
