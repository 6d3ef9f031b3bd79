// A sparse matrix times a dense one. The first product puts the matrix in order of rows, if it is not, and
// cuts it into shares of about equal work; the matrix keeps both. No share depends on the number of threads,
// and none is added atomically, so results repeat to the bit.
#include <stdlib.h>

#include "core/buffer.h"
#include "jit/eval.h"
#include "jit/launch.h"
#include "ops/data/formula.h"
#include "ops/data/layout.h"
#include "ops/linear/library.h"
#include "ops/linear/product.h"
#include "ops/reduce/sort.h"
#include "ops/sparse/kernels/items.def"
#include "ops/sparse/sparse.h"

// The most entries in a share. A later stage adds up at least 16 partial sums of the one before.
enum { HOST_SHARE = 4096, DEVICE_SHARE = 16, STAGES = 8 };
// The elements of a wide factor, and of its partial sums, that one launch works on, if a block has fewer.
enum { SLAB = 1 << 20 };

// Entries begin, begin + step, ... of a long row. Its sum completes `row`, or if that is -1 is a partial one.
typedef struct {
    int begin, end, step, row;
} piece;

typedef struct {
    ga_object object;
    ga_array *starts, *columns, *values;
    // If the entries had to be sorted: where each was, and how often their buffer had been written by then.
    // `values` is null if the user could write it at any time.
    ga_array *order;
    unsigned rewrites;
    // Where each run of short rows starts; null for a row to a thread.
    ga_array *bounds;
    ga_array *stages[STAGES];
    int longest;    // of the short rows
    bool scattered; // so that a CPU gains by fetching the dense factor's elements early
} prepared;

static void destroy(ga_object *object) {
    prepared *p = (prepared *)object;
    ga_array *held[] = {p->starts, p->columns, p->values, p->order, p->bounds};
    for (int i = 0; i < GA_LENGTH(held); i++) ga_release(held[i]);
    for (int i = 0; i < STAGES; i++) ga_release(p->stages[i]);
    free(p);
}

static ga_array *uploaded(const ga_text *numbers) {
    dim_t count = (dim_t)(numbers->length / sizeof(int));
    return count ? ga_retain(ga_from_host(s32, GA_COLUMN(count), numbers->data)) : NULL;
}

// Cuts a row's entries into pieces, and lists their partial sums as a row of the next stage. A CPU's thread
// gets entries that follow each other; on other devices, neighbouring threads get neighbouring entries.
static void cut(ga_text *pieces, ga_text *next, piece row, int longest, bool interleave) {
    dim_t length = row.end - row.begin, count = ga_div_up(length, longest);
    int first = (int)(pieces->length / sizeof(piece));
    for (dim_t i = 0; i < count; i++) {
        piece part = {row.begin + (int)i, row.end, (int)count, count == 1 ? row.row : -1};
        if (!interleave)
            part = (piece){row.begin + (int)(length * i / count), row.begin + (int)(length * (i + 1) / count),
                           1, part.row};
        ga_append(pieces, (const char *)&part, sizeof part);
    }
    if (count > 1)
        ga_append(next, (const char *)&(piece){first, first + (int)count, 1, row.row}, sizeof(piece));
}

// Whether few entries lie within a cache line or so of the one before.
static bool is_scattered(ga_array *columns) {
    ga_array *steps = ga_sub(ga_cast(columns, u32), ga_cast(ga_shift(columns, GA_DIMS(1, 0, 0, 0)), u32));
    ga_array *near = ga_cast(ga_with(ga_op_le, steps, 8), s32);
    return ga_first_integer(ga_reduce(ga_op_add, near, GA_ALL_AXES)) < columns->count / 4;
}

static void share_out(prepared *p, int rows) {
    bool host = ga_this_host();
    p->longest = host ? HOST_SHARE : DEVICE_SHARE;
    p->scattered = host && is_scattered(p->columns);
    int *starts = ga_scratch(((size_t)rows + 1) * sizeof *starts);
    ga_to_host(starts, p->starts);
    if (ga_failed()) return;

    ga_text bounds = {0}, pieces = {0}, next = {0};
    for (int row = 0, work = HOST_SHARE; row < rows; row++) {
        int length = starts[row + 1] - starts[row];
        if (host && work >= HOST_SHARE) ga_append(&bounds, (const char *)&row, sizeof row);
        work = (work >= HOST_SHARE ? 0 : work) + 1 + (length > p->longest ? 0 : length);
        if (length > p->longest)
            cut(&pieces, &next, (piece){starts[row], starts[row + 1], 1, row}, p->longest, !host);
    }
    if (host) ga_append(&bounds, (const char *)&rows, sizeof rows);
    p->bounds = uploaded(&bounds);
    free(bounds.data);

    for (int stage = 0; pieces.length && !ga_failed(); stage++) {
        p->stages[stage] = uploaded(&pieces);
        ga_text sums = next;
        next = (ga_text){0};
        pieces.length = 0;
        for (size_t i = 0; i < sums.length / sizeof(piece); i++)
            cut(&pieces, &next, ((piece *)sums.data)[i], p->longest, !host);
        free(sums.data);
    }
    free(pieces.data);
    free(next.data);
}

static prepared *prepare(ga_array *a, bool transpose) {
    prepared *p = ga_object_new(sizeof *p, destroy);
    if (!p) return NULL;
    size_t mark = ga_scope();
    if (transpose) a = ga_sparse_transpose(a);
    ga_array *values = ga_sparse_part(a, GA_VALUES);
    if (a->op == AF_STORAGE_CSR) {
        p->starts = ga_retain(ga_sparse_part(a, GA_ROWS));
        p->columns = ga_retain(ga_sparse_part(a, GA_COLUMNS));
        p->values = ga_retain(values);
    } else if (!ga_failed()) {
        ga_entries e = ga_entries_of(a);
        ga_array *order = ga_none(), *sorted = ga_sort_index(e.rows, 0, true, &order);
        p->rewrites = values->buffer->rewrites;
        p->order = ga_retain(ga_eval(order));
        p->starts = ga_retain(ga_starts_of(sorted, a->dims[0]));
        p->columns = ga_retain(ga_eval(ga_gather(e.columns, order)));
        if (!ga_is_exposed(values->buffer)) p->values = ga_retain(ga_eval(ga_gather(values, order)));
    }
    if (!ga_failed()) share_out(p, (int)a->dims[0]);
    ga_scope_end(mark, NULL);
    return ga_failed() ? NULL : p;
}

// Of threads that prepare a matrix at once, the first to end leaves its work there. NULL on failure.
static const prepared *prepared_of(ga_array *a, bool transpose) {
    ga_object *kept = a->prepared[transpose];
    if (kept) return (prepared *)kept;
    prepared *p = prepare(a, transpose);
    if (p && atomic_compare_exchange_strong(&a->prepared[transpose], &kept, &p->object)) ga_retain(p);
    return p;
}

static ga_array *values_of(const prepared *p, ga_array *a) {
    ga_array *own = ga_sparse_part(a, GA_VALUES);
    bool current = !p->order || (p->values && p->rewrites == own->buffer->rewrites);
    return current ? p->values : ga_eval(ga_gather(own, p->order));
}

// Each block of `lanes` columns becomes rows, so that one entry's factors share a cache line.
static ga_array *in_lanes(ga_array *b, dim_t lanes, dim_t blocks) {
    if (lanes == 1) return b;
    dim_t inner = b->dims[0];
    if (b->dims[1] < lanes * blocks)
        b = ga_pad(b, GA_DIMS(inner, lanes * blocks, 1, 1), GA_DIMS(0, 0, 0, 0), GA_STRAIGHT);
    return ga_swap_axes(ga_reshape(b, GA_DIMS(inner, lanes, blocks, 1)), 0, 1);
}

static dim_t pieces_in(const prepared *p, int stage) {
    return stage < STAGES && p->stages[stage] ? p->stages[stage]->count / 4 : 0;
}

static void multiply_slab(ga_array *out, const prepared *p, ga_array *values, ga_array *b, dim_t lanes) {
    dim_t rows = out->dims[0], inner = b->dims[0], blocks = ga_div_up(b->dims[1], lanes);
    dim_t runs = p->bounds ? p->bounds->count - 1 : rows;
    ga_array *none = ga_none(), *source = in_lanes(b, lanes, blocks);
    for (int stage = 0; runs || pieces_in(p, stage); stage++) {
        dim_t pieces = pieces_in(p, stage);
        ga_array *partials = pieces_in(p, stage + 1) ? ga_workspace(b->type, pieces * lanes * blocks) : none;
        ga_run_item(&ga_item_csr_product, b->type, (runs + pieces) * blocks,
                    (ga_array *[]){out, partials, values, p->starts, p->columns, source,
                                   p->bounds ? p->bounds : none, pieces ? p->stages[stage] : none},
                    (dim_t[]){rows, inner, b->dims[1], runs, pieces, p->longest, p->scattered, lanes});
        source = partials, inner = pieces, values = none, runs = 0;
    }
}

static void multiply(ga_array *out, const prepared *p, ga_array *values, ga_array *b) {
    if (ga_failed()) return;
    dim_t width = b->dims[1], lanes = width == 1 ? 1 : width <= 4 ? 4 : 8;
    // cuSPARSE is ahead only on long rows times a vector. It refuses more entries than elements.
    ga_routine routine = ga_this_libraries()->csr_product;
    if (routine && width == 1 && p->stages[0] && values->count <= out->count * b->count) {
        ga_run_routine(routine, (ga_job){0}, out, 4, (ga_array *[]){values, p->starts, p->columns, b});
        return;
    }
    dim_t slab = lanes * ga_div_up(SLAB, lanes * (b->dims[0] + pieces_in(p, 0)));
    for (dim_t first = 0; first < width && !ga_failed(); first += slab) {
        size_t mark = ga_scope();
        dim_t count = ga_min(slab, width - first);
        multiply_slab(ga_part(out, 1, first, count), p, values, ga_part(b, 1, first, count), lanes);
        ga_scope_end(mark, NULL);
    }
}

ga_array *ga_sparse_product(ga_array *a, af_mat_prop op, ga_array *b) {
    bool transpose = op != AF_MAT_NONE, conjugate = op == AF_MAT_CTRANS;
    dim_t dims[GA_RANK];
    ga_dims_with(dims, b, 0, a->dims[transpose]);
    if (!ga_sparse_part(a, GA_VALUES)->count || !b->count) return ga_zeros(b->type, dims);
    const prepared *p = prepared_of(a, transpose);
    if (!p) return ga_none();

    // Conjugating the dense factor and the result spares a third copy of the values.
    dim_t width = b->count / b->dims[0];
    ga_array *out = ga_new(b->type, dims), *dense = ga_packed(ga_conjugate_if(conjugate, b));
    multiply(ga_reshape(out, GA_DIMS(dims[0], width, 1, 1)), p, values_of(p, a),
             ga_reshape(dense, GA_DIMS(b->dims[0], width, 1, 1)));
    return ga_conjugate_if(conjugate, out);
}
