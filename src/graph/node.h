// Arrays are the nodes of a graph. A node is *pending* until it is evaluated, which gives it a view of a
// buffer and drops its inputs. Its values never change. Nothing in this folder evaluates.
//
// A function that returns an array lends it until the call or its scope ends, and after a failure returns
// ga_none(). See core/call.h.
#pragma once

#include "core/context.h"
#include "core/ops.h"
#include "core/view.h"
#include "graph/tally.h"

typedef struct ga_array ga_array;

// graph.h, maps.h and updates.h have the function that builds each, and plan/kinds.c its rules.
typedef enum {
    GA_DATA,
    GA_PLACEHOLDER,
    GA_BLANK,
    GA_CONSTANT,
    GA_POSITION,
    GA_RANDOM,
    GA_APPLY,
    GA_CUSTOM,
    GA_CAST,
    GA_CHECK,
    GA_COPY,
    GA_REDUCE,
    GA_MAP,
    GA_SLICE,
    GA_RESHAPE,
    GA_STRIDED,
    GA_LAID_OUT,
    GA_GATHER,
    GA_UPDATE,
    GA_SCATTER,
    GA_JOIN,
    GA_OPAQUE,
    GA_OUTPUT,
    GA_KINDS
} ga_kind;

// af_sync() runs these even if no value is read. As a rule they have commands of their own.
static inline bool ga_is_owed(ga_kind kind) {
    return kind == GA_UPDATE || kind == GA_SCATTER || kind == GA_JOIN || kind == GA_OPAQUE ||
           kind == GA_OUTPUT;
}

// These compute each element from their inputs' at the same place.
static inline bool ga_is_arithmetic(ga_kind kind) {
    return kind == GA_APPLY || kind == GA_CUSTOM || kind == GA_CAST;
}

// These are their first input, with some of its elements changed.
static inline bool ga_changes_base(ga_kind kind) { return kind == GA_UPDATE || kind == GA_SCATTER; }

// One coordinate of a map's input from coordinate i of the output's `axis`: base + step * b(i + shift), where
// b is the boundary. With a step of 0 it is `base` throughout.
typedef struct {
    int axis;
    ga_boundary boundary;
    dim_t base, step, shift, period;
} ga_coordinate;

// Some of an array's elements. Element i of them is the array's at begin[d] + steps[d] * i[d] along each axis
// d or, if it is flat, at begin[0] + the sum of steps[d] * i[d] in the array read flat.
typedef struct {
    bool flat;
    GA_SHAPED;
    dim_t begin[GA_RANK], steps[GA_RANK];
} ga_selection;

// The checks of positions that an array depends on, by their numbers: see exec/faults.h. It may name more.
typedef struct {
    uint64_t residues; // a bit for each number modulo 64
    uint32_t oldest, newest;
} ga_checks;

typedef struct {
    unsigned axes; // a bit for each
    bool search;   // finds the place of the extreme too, or keeps a product in range
    bool index;    // gives that place, not the value
    bool shrunk;   // see ga_shrunk_sum()
    bool product;  // of matrices, which the user may time: see ga_waits_for_sync()
} ga_reducing;

// What an opaque call may ask of an input's layout. An aligned one is packed, from the start of its buffer.
typedef enum { GA_IN_COLUMNS, GA_PACKED, GA_ALIGNED } ga_demand;

// What a schedule leaves open of a node, so that it may differ from run to run.
typedef union {
    ga_value value;
    ga_draw draw;
    struct ga_opaque *opaque;
} ga_parameter;

struct ga_array {
    ga_object object; // its lock guards `view`, `inputs` and `reserved`
    ga_context *context;
    af_dtype type;
    int rank;
    dim_t count;
    GA_SHAPED;
    uint64_t serial; // greater than its inputs', and than those of its thread's earlier nodes
    // Unless this is 0 the node is *symbolic*: it depends on an input or a draw of the function that is being
    // recorded under this number, and so has no values. See exec/recording.h.
    uint64_t recorder;

    // Null while it is pending, and if it is empty. Before a write to its elements it may be exchanged for a
    // copy, so reach the memory through ga_pin().
    ga_view *_Atomic view;

    ga_kind kind;
    int op, input_count;
    ga_array **inputs;
    union {
        ga_parameter parameter;
        ga_value value;
        ga_draw draw;
        struct ga_custom *custom; // a reference
        ga_reducing reduce;
        // These lie in the node's own block.
        void *detail;
        ga_coordinate *map;
        ga_selection *selection;
        struct ga_opaque *opaque;
    };
    ga_buffer *_Atomic reserved; // for its values: see ga_reserve_buffer()
    unsigned char block_steps;   // its size, if the block can be used again
    bool workspace; // its buffer is left out of af_device_mem_info(), so it must not reach the user

    // For gradients: see graph/tracking.h.
    bool sealed;                // its entry is not that of its own node, so nothing may look at its inputs
    int entry;                  // in the history,
    struct ga_history *history; // a reference, or null

    // From its pending inputs, and theirs. All but `checks` mean nothing once it is evaluated.
    bool exposed;             // it reads memory that the user may write
    atomic_bool owes, urgent; // it depends on an owed node; on one that should start at once
    atomic_int height;
    size_t input_bytes; // of the largest buffer or draw that it reads
    ga_checks checks;

    // What has happened to it.
    atomic_bool claimed;       // a thread is about to give it a view
    atomic_bool hinted;        // see ga_stored()
    atomic_bool in_order;      // a sum or product that has been computed from first to last, and not stored
    atomic_bool peeked;        // a thread has reached it through a consumer
    atomic_bool checked;       // its checks have passed
    _Atomic af_err lost;       // a kernel failed after it had begun to overwrite this one's input
    _Atomic dim_t computed;    // elements, without being stored
    _Atomic(af_array) partner; // a handle to evaluate along with it, if that is still live
    _Atomic uint64_t family;   // that it belongs to without a handle: see api/writes.h
    atomic_uint rewrites;      // times that a write which is meant to be seen may have reached it

    ga_tally *tally;               // that counts it as pending
    ga_tally *_Atomic orphaned_by; // that counts it as an orphan,
    size_t orphan_bytes;           // of this size
    // Its pending slices and reshapes, which may come to share its memory: a weak list, under its lock.
    ga_array *first_alias, *next_alias, **alias_link;
    ga_array *next_dead;
};

static inline bool ga_is_pending(const ga_array *x) { return x->count && !x->view; }
// Whether af_sync() computes it, if it is pending. A small product fuses like any other sum until then.
static inline bool ga_waits_for_sync(const ga_array *x) {
    return ga_is_owed(x->kind) || (x->kind == GA_REDUCE && x->reduce.product);
}
// A pending consumer's reference counts this much, so that one number tells it from a handle's or a call's.
#define GA_EDGE ((long)1 << 32)
static inline long ga_consumers(const ga_array *x) { return x->object.refs / GA_EDGE; }
static inline size_t ga_bytes(const ga_array *x) { return (size_t)x->count * ga_size(x->type); }

// The empty f32 array that stands for a failure.
ga_array *ga_none(void);
#define ga_reject(...) (ga_fail(__VA_ARGS__), ga_none())

// A node on the current device, with a zeroed `detail` of so many bytes. It retains its inputs, none of which
// is empty. If the shape has no elements, the result is an empty array with no kind, inputs or detail.
ga_array *ga_node(ga_kind kind, af_dtype type, const ga_shape *shape, int count, ga_array *const *inputs,
                  size_t detail_bytes);
void ga_array_destroy(ga_object *object);

// An evaluated array over a region of a buffer.
ga_array *ga_on_buffer(ga_buffer *buffer, af_dtype type, const ga_region *region, bool part);
// The same, whose values depend on these checks.
ga_array *ga_on_checked_buffer(ga_buffer *buffer, af_dtype type, const ga_region *region, bool part,
                               ga_checks checks);
// The same, over the memory of x, whose view the caller has pinned.
ga_array *ga_beside(const ga_array *x, const ga_view *view, af_dtype type, const ga_region *region,
                    bool part);
// A packed array with a new buffer, which the caller fills through ga_pin() before anything else sees it.
ga_array *ga_allocate(af_dtype type, ga_shape shape);
ga_array *ga_from_host(af_dtype type, ga_shape shape, const void *data);
// Lends an evaluated array's view, and keeps others from writing there meanwhile. NULL if it has none.
ga_view *ga_pin(ga_array *x);

// Whether the user may write x's memory or, if it is pending, memory that it reads.
bool ga_is_exposed_array(ga_array *x);

// Gives a node a view, and takes the caller's reference to that. The caller has claimed the node, and keeps
// its inputs and any former view alive until it has let go of all claims.
void ga_publish(ga_array *x, ga_view *view);
// Sets what a pending node has from its pending inputs, which the caller keeps alive.
void ga_refresh(ga_array *x, int count, ga_array *const *inputs);
// Lends input k of a pending node; NULL if the node is sealed, has been evaluated, or is about to be.
ga_array *ga_peek_input(ga_array *x, int k);

// Enters a new slice or reshape in its input's list, and returns it.
ga_array *ga_list_alias(ga_array *x);
// Lends the nodes in x's list.
void ga_aliases_of(ga_owners *aliases, ga_array *x);

// Allocates the buffer of a small pending array at once. ArrayFire's tests count buffers, and expect one for
// each draw, stepped slice and gather.
ga_array *ga_reserve_buffer(ga_array *x);
// Counts an evaluated array as an orphan of this thread's until it is destroyed.
void ga_orphan(ga_array *x);
void ga_add_checks(ga_checks *checks, ga_checks more);
