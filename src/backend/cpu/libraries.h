// The routines behind ga_cpu_libraries.
#pragma once

#include "core/libraries.h"

// panels.h has these three. The first passes on to OpenBLAS what that is better at.
size_t ga_cpu_gemm(void *stream, const ga_job *job);
size_t ga_cpu_plan_layer(void *stream, const ga_job *job);
size_t ga_cpu_layer(void *stream, const ga_job *job);

size_t ga_openblas_gemm(void *stream, const ga_job *job);
size_t ga_openblas_lapack(void *stream, const ga_job *job);
size_t ga_fftw_transform(void *stream, const ga_job *job);
void ga_fftw_drop_plans(void);
// Appends a line on their versions.
void ga_cpu_library_versions(ga_text *report);
