/** @file Functions that ArrayFire does not have. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Reads a Matrix Market file as an array of the given type. A coordinate file gives a CSR matrix, with
 * repeated entries summed; an array file gives a dense one. Symmetric storage is expanded. The message for a
 * damaged file names the line.
 */
AFAPI af_err afx_read_mtx(af_array *out, const char *path, af_dtype type);

/**
 * Reads a NumPy .npy file of format 1 to 3, in either order of axes and of bytes. Element [i, j] becomes
 * element (i, j). A type that no af_dtype matches gives AF_ERR_TYPE, more than eight dimensions AF_ERR_SIZE,
 * and a missing or damaged file AF_ERR_ARG.
 */
AFAPI af_err afx_read_npy(af_array *out, const char *path);

/**
 * Writes a .npy file in Fortran order, atomically. Trailing lengths of 1 are left out, so a column has one
 * dimension.
 */
AFAPI af_err afx_write_npy(af_array in, const char *path);

/** How afx_scatter() combines an element with the values that go to it. */
typedef enum {
    AFX_SCATTER_SET = 0,          /**< The last value replaces it. */
    AFX_SCATTER_ADD = 1,          /**< The sum, which repeats to the bit on one device. */
    AFX_SCATTER_MIN = 2,          /**< The least, skipping NaN. Not for complex types. */
    AFX_SCATTER_MAX = 3,          /**< The greatest, likewise. */
    AFX_SCATTER_ADD_ANY_ORDER = 4 /**< The sum, faster, with a rounding that may differ between runs. */
} afx_scatter_op;

/** In place of a dimension: positions count through the whole array. */
#define AFX_FLAT (-1)

/**
 * Gives `base` with each of `values`, which have its type, combined into the element at its position.
 * Positions may repeat. If `*out` is `base`, that handle is updated in place. As in af_assign_gen(), a
 * `base` that is locked or lent is always written to.
 *
 * With AFX_FLAT, `positions` has any shape, and `values` is broadcast to it. Otherwise a position is a
 * coordinate along `dim`, and a value keeps its other coordinates: along `dim` the two are broadcast against
 * each other, and along the other dimensions to the lengths of `base`.
 *
 * A negative position counts from the end. One out of range is skipped, and gives AF_ERR_SIZE from a later
 * read of the result or from af_sync().
 */
AFAPI af_err afx_scatter(af_array *out, af_array base, af_array positions, af_array values, afx_scatter_op op,
                         int dim);

/**
 * Gives `length` slices of `in` along `dim`, from the position that `start` holds, which is one integer. The
 * host never reads it, so in a recorded function it can differ from call to call.
 *
 * A negative start counts from the end. If any of the slices lies outside `in`, a later read of the result,
 * or af_sync(), gives AF_ERR_SIZE.
 */
AFAPI af_err afx_slice_at(af_array *out, af_array in, af_array start, dim_t length, int dim);

/**
 * Gives `base` with `values` in the place of the slices that afx_slice_at() would take. `values` has the type
 * of `base`, and its other lengths. Slices outside `base` are skipped, and give the same late error. `out` is
 * as in afx_scatter().
 */
AFAPI af_err afx_assign_at(af_array *out, af_array base, af_array start, af_array values, int dim);

/** Counts for the whole process. Later versions may add fields at the end, so start from AFX_STATS_INIT. */
typedef struct {
    size_t size;                         /**< The caller's sizeof(afx_stats); no more is written. */
    unsigned long long kernels_compiled; /**< Built from source. */
    unsigned long long kernels_loaded;   /**< Read from the cache on disk. */
    unsigned long long kernels_launched; /**< Run, on any backend. */
    unsigned long long kernels_evicted;  /**< Dropped from the cache in memory. */
    unsigned long long streams;          /**< Created so far. */
    unsigned long long handles;          /**< Array handles that are live now. */
    unsigned long long bytes_written;    /**< By kernels, and the whole of each library call's result. */
    unsigned long long schedule_hits;    /**< Evaluations that found their schedule in the cache. */
    unsigned long long schedule_misses;  /**< Evaluations that had to be planned. */
    unsigned long long recordings;       /**< Made so far, by calls of recorded functions. */
    unsigned long long recorded_bytes;   /**< Of host memory, in the recordings that are kept now. */
} afx_stats;

/** The initialiser for an afx_stats. */
#define AFX_STATS_INIT                                                                                       \
    { sizeof(afx_stats), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }

/** Fills in the counts. */
AFAPI af_err afx_get_stats(afx_stats *stats);

/**
 * Describes a backend: its devices, library versions and cache folder, or why it is absent and the remedy.
 * For the CPU it tries the C compiler. Free the text with af_free_host().
 */
AFAPI af_err afx_backend_report(char **text, af_backend backend);

/**
 * Evaluates arrays of any shapes and types together, so that work which they share is done once. Those of one
 * shape share kernels.
 */
AFAPI af_err afx_eval_all(unsigned count, const af_array *arrays);

/**
 * Describes the schedule that evaluating an array would run: its kernels and calls, and why each value is
 * stored. It runs nothing. The text is for people, and its form may change. Free it with af_free_host().
 */
AFAPI af_err afx_explain(char **text, af_array in);

/** Caps the active device's pool; allocations past the cap give AF_ERR_NO_MEM. 0 lifts the cap. */
AFAPI af_err afx_set_memory_limit(size_t bytes);

#ifdef __cplusplus
}
#endif
