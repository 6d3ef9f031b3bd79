// Arrays: immutable nodes of the expression graph, which get a buffer when they are evaluated.
//
// A function that returns an array lends it until the call or its scope ends, and after a failure returns
// ga_none(). See core/call.h.
#pragma once

#include "core/context.h"
#include "core/region.h"

typedef struct ga_buffer ga_buffer;
typedef struct ga_array ga_array;

typedef enum {
    GA_DATA,
    GA_CONSTANT,
    GA_POSITION,
    GA_RANDOM,
    GA_APPLY,
    GA_CAST,
    GA_MAP,
    GA_RESHAPE,
    GA_GATHER,
    GA_REDUCE,
    GA_SPARSE, // `op` is the af_storage; the inputs are the values, rows and columns, evaluated and packed
} ga_kind;

// What a coordinate outside 0..period-1 becomes. A mirror repeats the edge: -1 is 0.
typedef enum { GA_STRAIGHT, GA_WRAP, GA_CLAMP, GA_MIRROR } ga_fold;

// One coordinate of a map's input from coordinate i of the output's `axis`: base + step * fold(i + shift).
// With a step of 0 it is `base` throughout.
typedef struct {
    int axis;
    ga_fold fold;
    dim_t base, step, shift, period;
} ga_coordinate;

typedef struct {
    uint64_t seed, counter;
    bool threefry, normal;
} ga_draw;

// Upper bounds on what a pending array's graph holds; jit/limits.c keeps them small.
typedef struct {
    int weight, height, leaves;
    size_t bytes;
} ga_bulk;

struct ga_array {
    ga_object object;
    ga_context *context;
    af_dtype type;
    dim_t dims[GA_RANK], count;

    // The layout, valid once evaluated. An empty array is always evaluated, and has no buffer.
    ga_buffer *_Atomic buffer;
    dim_t offset, strides[GA_RANK];
    bool view; // of another array's elements

    // The recipe. Evaluation drops the inputs under `lock`: read them through ga_inputs().
    ga_kind kind;
    int op;
    atomic_flag lock;
    ga_array *inputs[3];
    ga_buffer *reserved;
    union {
        ga_value value;
        ga_draw draw;
        ga_coordinate map[GA_RANK];
        struct {
            dim_t base, steps[GA_RANK];
        } position;
        struct {
            unsigned axes; // a bit for each
            bool search;   // finds the place of the extreme too
            bool index;    // gives that place, not the value
        } reduce;
        ga_object *_Atomic prepared[2]; // what products keep of a sparse matrix, and of its transpose
    };

    // What the planner goes by.
    ga_bulk bulk;
    int stage;              // reductions nested at and below here
    bool costly, moved;     // holds slow arithmetic; holds a map that is no broadcast
    bool exposed;           // reads a buffer that the user may write
    bool loaned;            // reads one that another library holds, so no user is given it while pending
    atomic_int fused, maps; // times it was computed without being stored; maps taken of it
    _Atomic(af_array) twin; // a handle to evaluate along with it, if it is still live
};

static inline bool ga_is_pending(const ga_array *x) { return x->count && x->kind != GA_SPARSE && !x->buffer; }
// Of an evaluated array: whether its elements lie in order with no gaps, at any offset.
bool ga_is_packed(const ga_array *x);

// Of an evaluated array that is not empty.
ga_region ga_region_of(const ga_array *x);

// The empty f32 array that stands for a failure.
ga_array *ga_none(void);
#define ga_reject(...) (ga_fail(__VA_ARGS__), ga_none())

// A node on the current device. It retains its inputs, of which there may be none.
ga_array *ga_node(ga_kind kind, af_dtype type, const dim_t dims[GA_RANK], int count, ga_array *const *inputs);
void ga_array_destroy(ga_object *object);
// Lends a pending array's inputs, null past the last. False if it has been evaluated.
bool ga_inputs(ga_array *x, ga_array *inputs[3]);
// Gives a pending array the layout of `result`, unless another thread was first.
void ga_publish(ga_array *x, const ga_array *result);

// A packed array whose elements are not yet written.
ga_array *ga_new(af_dtype type, const dim_t dims[GA_RANK]);
// The same, left out of af_device_mem_info(). It must not reach the user.
ga_array *ga_workspace(af_dtype type, dim_t count);
// A packed array over a buffer, taking one of its references.
ga_array *ga_on_buffer(ga_buffer *buffer, af_dtype type, const dim_t dims[GA_RANK]);
ga_array *ga_from_host(af_dtype type, const dim_t dims[GA_RANK], const void *data);
// Another layout of an evaluated array's buffer; `offset` counts from x's first element. The caller keeps it
// inside the buffer. Strides may be zero or negative, though users are never given such a view.
ga_array *ga_view(ga_array *x, dim_t offset, const dim_t dims[GA_RANK], const dim_t strides[GA_RANK]);
// The bytes of an evaluated packed array as a column of another type. Its offset must be a whole number of
// those.
ga_array *ga_reinterpret(ga_array *x, af_dtype type);

// An evaluated array for a backend. They order the current stream after the work that it must follow.
ga_operand ga_reads(const ga_array *x);
ga_operand ga_writes(const ga_array *x);
// Overwrites the leading bytes of an evaluated packed array from the host, or from the user's device memory.
void ga_write_bytes(ga_array *x, const void *data, size_t bytes, af_source source);
// Copies an evaluated packed array to the host.
void ga_read_bytes(void *data, const ga_array *x);

// The handles, views and pending expressions on an array's buffer; 0 if it has none.
int ga_sharers(const ga_array *x);
