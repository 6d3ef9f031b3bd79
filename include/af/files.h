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

/** Lists the tensors of a safetensors file, in its header's order. */
AFAPI af_err afx_list_safetensors(const char ***names, const char *path);

/**
 * Reads one tensor, and none of the others. BF16, F8_E4M3 and F8_E5M2 become f32. Another type that no
 * af_dtype matches gives AF_ERR_TYPE, more than eight dimensions AF_ERR_SIZE, and a name that it lacks
 * AF_ERR_ARG.
 */
AFAPI af_err afx_read_safetensors(af_array *out, const char *path, const char *name);

/** Reads `count` of them into out[0], out[1] and so on, parsing the header only once. */
AFAPI af_err afx_read_safetensors_many(af_array *out, const char *path, unsigned count,
                                       const char *const *names);

/**
 * Writes one or more dense arrays, of any type but c64. Trailing lengths of 1 are left out, unless `ndims`
 * is not null and gives each tensor's number of dimensions, from 0 to 4.
 */
AFAPI af_err afx_write_safetensors(const char *path, unsigned count, const char *const *names,
                                   const af_array *arrays, const unsigned *ndims);

/** Whether a table has a row of names. */
typedef enum {
    AFX_CSV_DETECT = 0,   /**< It is the row of text above the numbers, if any. Titles may come before. */
    AFX_CSV_HEADER = 1,   /**< It is the first row, whatever that holds. */
    AFX_CSV_NO_HEADER = 2 /**< The first row has numbers. */
} afx_csv_header;

/** How a table is written. What is 0 is worked out from the file, and a null pointer stands for all zeros. */
typedef struct {
    char separator;        /**< A comma, semicolon, tab, bar or colon; or a space, for any run of blanks. */
    char decimal;          /**< A point or a comma. */
    afx_csv_header header; /**< For reading. */
    unsigned skip_lines;   /**< For reading: lines at the top to pass over, whatever they hold. */
    bool keep_empty_rows;  /**< For reading: a row of separators alone is NaNs, and is not skipped. */
} afx_csv_format;

/**
 * Reads a table of numbers, such as CSV or TSV, as a matrix of a real type. An empty cell is NaN. `names` may
 * be null, or gets the list of the columns' names, which is empty if there is no header. What is ambiguous,
 * ragged or not a number gives AF_ERR_ARG, and a message with its line and column.
 */
AFAPI af_err afx_read_csv(af_array *out, const char ***names, const char *path, af_dtype type,
                          const afx_csv_format *format);

/**
 * Writes a real matrix, with enough digits to be read back exactly. `names` is null, or has one for each
 * column. The separator is by default a tab if the path ends in .tsv, a semicolon with decimal commas, and
 * else a comma. A further .gz compresses the file.
 */
AFAPI af_err afx_write_csv(const char *path, af_array in, const char *const *names,
                           const afx_csv_format *format);

#ifdef __cplusplus
}
#endif
