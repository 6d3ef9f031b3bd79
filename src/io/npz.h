// NumPy's .npz files: zip archives with a .npy file for each array.
#pragma once

#include "io/npy.h"
#include "io/zip.h"

// Adds the arrays' names: see io/names.h.
void ga_list_npz(ga_text *names, const char *path);
void ga_read_npz(ga_array **arrays, const char *path, size_t count, const char *const *names);
void ga_write_npz(const char *path, size_t count, const char *const *names, ga_array *const *arrays,
                  bool deflated);

bool ga_npz_has(const ga_zip *zip, const char *name);
ga_array *ga_npz_array(ga_zip *zip, const char *name);
// A member that is one short string.
void ga_npz_word(char word[GA_NPY_WORD], ga_zip *zip, const char *name);
// What these point to lasts until the call ends.
ga_zip_entry ga_npz_entry(const char *name, ga_array *x);
ga_zip_entry ga_npz_word_entry(const char *name, const char *word);
