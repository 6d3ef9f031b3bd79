// NumPy's .npy files.
#pragma once

#include "core/files.h"
#include "core/text.h"
#include "graph/node.h"

ga_array *ga_read_npy(const char *path);
void ga_write_npy(ga_array *x, const char *path);

// The rest is for the members of an archive.

ga_array *ga_read_npy_from(ga_file *file);
// One string, of bytes or of Unicode, that fits with its null. What is not printable ASCII becomes a question
// mark.
enum { GA_NPY_WORD = 16 };
void ga_read_npy_word(char word[GA_NPY_WORD], ga_file *file);

// All that comes before the elements.
typedef struct {
    char text[256];
    size_t length;
} ga_npy_header;

ga_npy_header ga_npy_header_of(const ga_array *x);
ga_npy_header ga_npy_header_of_word(const char *word);
