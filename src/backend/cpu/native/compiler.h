// The system's C compiler, and loading what it makes.
#pragma once

#include "core/backend.h"

typedef enum {
    GA_NEVER, // it is turned off, absent, or has stopped working
    GA_WHEN_IT_PAYS,
    GA_ALWAYS, // and the caller waits
} ga_compiling;

// When the library's own kernels are compiled.
ga_compiling ga_when_to_compile(void);

// Finds the compiler without starting it, and fills in the device's `compiler`. It comes before the others.
void ga_identify_compiler(ga_device *device);

// For the table in core/backend.h.
void ga_describe_compiler(ga_text *report);
void *ga_cpu_compile(const ga_device *device, void *context, const char *source, size_t *bytes);
void *ga_cpu_load(void *context, const void *binary, size_t bytes, const char *name);
void ga_cpu_unload(void *kernel);
