/** @file Reading and writing parts of an array. */
#pragma once

#include <af/defines.h>
#include <af/seq.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The key for one dimension: a sequence, or an array of positions. */
typedef struct af_index_t {
    union {
        af_array arr; /**< Positions. */
        af_seq seq;   /**< A range. */
    } idx;            /**< The key. */
    bool isSeq;       /**< Which member of idx is set. */
    bool isBatch;     /**< Whether the sequence is a batch dimension. */
} af_index_t;

/** Selects by one sequence for each of 1 to 4 dimensions. A single sequence addresses the array flat. */
AFAPI af_err af_index(af_array *out, af_array in, unsigned ndims, const af_seq *index);

/**
 * Selects by sequences and arrays of positions, which combine as an outer product. A negative position counts
 * from the end. One that is out of range is a late error: the call succeeds, and an assignment skips it.
 * AF_ERR_SIZE comes once, from the first read of a result that depends on it or else from af_sync().
 */
AFAPI af_err af_index_gen(af_array *out, af_array in, dim_t ndims, const af_index_t *indices);

/** Selects along dim by a vector of positions. Those out of range are reflected back into it. */
AFAPI af_err af_lookup(af_array *out, af_array in, af_array indices, unsigned dim);

/**
 * lhs with the selection replaced by rhs. *out is read: if it is lhs, lhs is changed in place. Otherwise lhs
 * keeps its values, unless it is locked or lent: then the write goes to its memory, which the result shares.
 * It costs in proportion to the selection once nothing else holds the old values.
 */
AFAPI af_err af_assign_seq(af_array *out, af_array lhs, unsigned ndims, const af_seq *indices, af_array rhs);

/** af_assign_seq() with the keys of af_index_gen(). */
AFAPI af_err af_assign_gen(af_array *out, af_array lhs, dim_t ndims, const af_index_t *indices, af_array rhs);

/** Makes four keys, which start as spans. They do not own the arrays put in them. */
AFAPI af_err af_create_indexers(af_index_t **indexers);

/** Frees the keys from af_create_indexers(). */
AFAPI af_err af_release_indexers(af_index_t *indexers);

/** Makes the key for dimension dim an array of positions. */
AFAPI af_err af_set_array_indexer(af_index_t *indexer, af_array idx, dim_t dim);

/** Makes the key for dimension dim a sequence. */
AFAPI af_err af_set_seq_indexer(af_index_t *indexer, const af_seq *idx, dim_t dim, bool is_batch);

/** af_set_seq_indexer(), given the sequence's fields. */
AFAPI af_err af_set_seq_param_indexer(af_index_t *indexer, double begin, double end, double step, dim_t dim,
                                      bool is_batch);

#ifdef __cplusplus
}
#endif

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/index.hpp>
}
#endif
