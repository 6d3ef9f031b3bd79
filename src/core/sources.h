// The files in src/kernels and in each src/ops/AREA/kernels, which the build embeds as text.
#pragma once

typedef struct {
    const char *name; // relative to src; null ends the list
    const char *text;
} ga_source;

extern const ga_source ga_sources[];
