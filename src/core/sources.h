// The files in src/kernels and in each src/ops/AREA/kernels, which the build embeds as text.
#pragma once

#include <string.h>

typedef struct {
    const char *name; // relative to src; null ends the list
    const char *text;
} ga_source;

extern const ga_source ga_sources[];

// The text of the file whose name is these `length` characters, or NULL.
static inline const char *ga_source_text(const char *name, size_t length) {
    const ga_source *file = ga_sources;
    while (file->name && (strlen(file->name) != length || strncmp(file->name, name, length) != 0)) file++;
    return file->text;
}
