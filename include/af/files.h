/**
 * @file Files of named arrays, and tables. Element [i, j] of a file is element (i, j) of an array. A file
 * that is missing or damaged gives AF_ERR_ARG, and a write replaces a file whole or not at all.
 *
 * A list of names ends with a null pointer, and is one block of memory: free it with af_free_host().
 */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Lists the arrays of a NumPy .npz file, in its order. */
AFAPI af_err afx_list_npz(const char ***names, const char *path);

/** Reads one array of an .npz file, as afx_read_npy() would. A name that it lacks gives AF_ERR_ARG. */
AFAPI af_err afx_read_npz(af_array *out, const char *path, const char *name);

/** Reads `count` of them into out[0], out[1] and so on, going through the file's directory only once. */
AFAPI af_err afx_read_npz_many(af_array *out, const char *path, unsigned count, const char *const *names);

/** Writes one or more dense arrays, as NumPy's savez does or, with `compress`, its savez_compressed. */
AFAPI af_err afx_write_npz(const char *path, unsigned count, const char *const *names, const af_array *arrays,
                           bool compress);

/**
 * Reads what SciPy's save_npz wrote. CSR, CSC and COO keep their storage, and BSR and DIA become COO. Values
 * of up to 16 bits become f32, and wider integers f64.
 */
AFAPI af_err afx_read_sparse_npz(af_array *out, const char *path);

/** Writes a sparse matrix, in its own storage, for SciPy's load_npz. */
AFAPI af_err afx_write_sparse_npz(const char *path, af_array in, bool compress);

#ifdef __cplusplus
}
#endif
