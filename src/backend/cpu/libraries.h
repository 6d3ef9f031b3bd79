// The routines behind ga_cpu_libraries.
#pragma once

#include "core/libraries.h"

size_t ga_openblas_gemm(void *stream, const ga_job *job);
size_t ga_openblas_lapack(void *stream, const ga_job *job);
size_t ga_fftw_transform(void *stream, const ga_job *job);
void ga_fftw_drop_plans(void);
// Appends a line on their versions.
void ga_cpu_library_versions(ga_text *report);
