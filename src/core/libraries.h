// The routines that a backend takes from vendors' libraries.
#pragma once

#include "core/backend.h"

// out = alpha op(in[0]) op(in[1]) + beta out, for each of a batch; with a beta of 0, out is not read.
// No length is 0, and lengths and leading dimensions fit an int.
typedef struct {
    dim_t m, n, k, batch;
    af_mat_prop ops[2];       // NONE, TRANS or, for complex types, CTRANS
    dim_t leads[2], out_lead; // from one column to the next
    dim_t steps[2], out_step; // from one matrix to the next; an input's may be 0
    ga_value alpha, beta;
    int math_mode; // a cublasMath_t, which other libraries ignore
} ga_gemm_shape;

typedef enum { GA_FORWARD, GA_INVERSE, GA_FROM_REAL, GA_TO_REAL } ga_fft_kind;

// Unscaled transforms between two packed buffers. `out` has no offset, and a real in[0] an even one.
// GA_TO_REAL may overwrite its input.
typedef struct {
    ga_fft_kind kind;
    int rank;
    dim_t lengths[3], batch; // above 1 up to the rank; of the real side, if there is one
} ga_fft_shape;

// LAPACK's routines, on each matrix along axis 2. No operand is empty, and a matrix's elements can be counted
// in an int. All are packed, but for the strides of GA_TRSM's in[0]. All work in place on `out`, which is m x
// n unless said otherwise; k is min(m, n).
typedef enum {
    GA_GETRF, // more[0] gets k row swaps, counted from 1
    GA_GETRS, // solves for out, given op(those factors) in in[0] and swaps in in[1]
    GA_TRSM,  // solves for out's leading rows, given op(a triangle) in as many rows and all columns of in[0]
    GA_POTRF, // in a batch, it may overwrite the other triangle
    GA_GEQRF, // more[0] gets the k scales of the reflectors
    GA_UNGQR, // m >= n; turns the reflectors in out into Q's first n columns, given their scales in in[0]
    GA_UNMQR, // multiplies out by op(Q), given the reflectors in more[0] and their scales in in[0]
    GA_GESVD, // m >= n; more[] get the singular values and, with `vectors`, U with m or n columns and V^H
    GA_HEEVD, // reads the lower triangle; more[0] gets the eigenvalues and, with `vectors`, out those
    GA_GEEV,  // more[0] gets complex eigenvalues and, with `vectors`, more[1] the right ones in out's type
    GA_LAPACK_ROUTINES
} ga_lapack_routine;

// The most columns of `out` for GA_GEQRF and GA_UNMQR. Their workspaces hold some hundreds of elements for
// each, and are counted in an int; cuSOLVER refuses 2^22.
enum { GA_MOST_REFLECTED = 1 << 19 };

// more[GA_INFO] has an s32 for each matrix. It gets LAPACK's info from GA_POTRF and from the last three.
enum { GA_INFO = 3 };

typedef struct {
    ga_lapack_routine routine;
    af_mat_prop op; // NONE, TRANS or, for complex types, CTRANS
    bool upper, unit_diagonal, vectors;
} ga_lapack_shape;

// A convolutional layer has three arrays, and any two give the third: the results, or the gradient by the
// images or by the filters. ops/signal/windows.h has their axes. The one that is `wanted` is `out`, and each
// of the others is at its own number in in[]. All are packed.
typedef enum { GA_LAYER_IMAGES, GA_LAYER_FILTERS, GA_LAYER_RESULTS, GA_LAYER_ARRAYS } ga_layer_array;

// It has no padding bytes. The filters are not flipped.
typedef struct {
    ga_layer_array wanted;
    af_dtype type; // real and floating
    dim_t dims[GA_LAYER_ARRAYS][AF_MAX_DIMS], stride[2], padding[2], dilation[2];
    dim_t math_mode; // as for a product
} ga_layer_shape;

static inline size_t ga_layer_bytes(const ga_layer_shape *layer, int array) {
    const dim_t *dims = layer->dims[array];
    return (size_t)(dims[0] * dims[1] * dims[2] * dims[3]) * ga_size(layer->type);
}

typedef struct {
    ga_operand out, in[4];
    ga_operand more[4]; // further outputs, which the caller of ga_run_routine() fills in
    void *scratch;
    size_t scratch_bytes;
    union {
        ga_gemm_shape gemm;
        ga_fft_shape fft;
        ga_lapack_shape lapack;
        struct {
            ga_layer_shape layer;
            bool *planned;
        };
    };
} ga_job;

// Returns 0, also after a failure. If the job has too little scratch memory, does nothing and returns the
// bytes that it needs.
typedef size_t (*ga_routine)(void *stream, const ga_job *job);

struct ga_libraries {
    ga_routine gemm, fft, lapack;
    // Optional. out = A in[3], all packed, where in[0..2] are the values, row starts and columns of a CSR
    // matrix, and in[3] is one column. A has entries, and no more of them than elements.
    ga_routine csr_product;
    // Optional. `plan_layer` has no operands, and sets *planned to whether `layer` can run a job of that
    // shape. The answer is the same on every stream, and a missing library is no error.
    ga_routine plan_layer, layer;
    void (*drop_plans)(void *stream); // on a GPU, those of the stream's FFTs and layers
    int lapack_batch;                 // the most matrices for one job, or 0
    bool lu_stops;                    // at a zero pivot, if the job has several matrices
    bool half_gemm; // takes f16 too, and bf16 where the device has `bfloats`, and accumulates in f32
    bool real_fft;  // takes GA_FROM_REAL and GA_TO_REAL
};

// They ignore the stream, and have ended on return.
extern const struct ga_libraries ga_cpu_libraries;

// An operand's first element, where memory is addressable.
static inline void *ga_address(const ga_operand *x) {
    return (char *)x->memory + x->offset * (dim_t)ga_size(x->type);
}

// That of a matrix along axis 2; null for an operand that the job lacks.
static inline void *ga_matrix_address(const ga_operand *x, dim_t i) {
    return x->memory ? (char *)ga_address(x) + i * x->strides[2] * (dim_t)ga_size(x->type) : NULL;
}

static inline bool ga_is_zero(af_dtype type, ga_value value) {
    double parts[2];
    ga_value_parts(type, value, parts);
    return parts[0] == 0 && parts[1] == 0;
}
