// A sparse matrix times a dense one. The first product puts the matrix in order of rows, if it is not, and
// cuts it into shares of about equal work; its sparsity keeps both. No share depends on the number of
// threads, and none is added atomically, so results repeat to the bit.
//
// Sorting takes as long as several products, so a CPU puts it off until a second one comes.
#include <stdlib.h>

#include "core/spin.h"
#include "exec/eval.h"
#include "exec/item.h"
#include "exec/routine.h"
#include "graph/gather.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/linear/product.h"
#include "ops/sparse/kernels/items.def"
#include "ops/sparse/rows.h"
#include "ops/sparse/sparse.h"

// The most entries in a share. A later stage adds up 16 partial sums of the one before or, on a CPU, all of a
// row's. kernels/unsorted_product.h adds in a CPU's order too.
enum { CPU_SHARE = 4096, COALESCED_SHARE = 16, STAGES = 8 };
// The elements of a wide factor, and of its partial sums, that one launch works on, if a block has fewer.
enum { SLAB = 1 << 20 };

// Entries begin, begin + step, ... of a long row. Its sum completes `row`, or if that is -1 is a partial one.
typedef struct {
    int begin, end, step, row;
} piece;

typedef struct {
    ga_object object;
    ga_array *starts, *columns;
    ga_array *order; // where each entry was, if they had to be sorted
    // Where each run of short rows starts; null for a row to a thread.
    ga_array *bounds;
    ga_array *stages[STAGES];
    int longest;    // of the short rows
    bool scattered; // so that a CPU gains by fetching the dense factor's elements early
} prepared;

static void destroy(ga_object *object) {
    prepared *p = (prepared *)object;
    ga_array *held[] = {p->starts, p->columns, p->order, p->bounds};
    for (int i = 0; i < GA_LENGTH(held); i++) ga_release(held[i]);
    for (int i = 0; i < STAGES; i++) ga_release(p->stages[i]);
    free(p);
}

static ga_array *uploaded(const ga_text *numbers) {
    dim_t count = (dim_t)(numbers->length / sizeof(int));
    return count ? ga_retain(ga_from_host(s32, GA_SHAPE(count), numbers->data)) : NULL;
}

// Cuts a row's entries into pieces, and lists their partial sums as a row of the next stage. A CPU's thread
// gets entries that follow each other; on other devices, neighbouring threads get neighbouring entries.
static void cut(ga_text *pieces, ga_text *next, piece row, int longest, bool interleave) {
    dim_t length = row.end - row.begin, count = ga_div_up(length, longest);
    int first = (int)(pieces->length / sizeof(piece));
    for (dim_t i = 0; i < count; i++) {
        piece part = {row.begin + (int)i, row.end, (int)count, count == 1 ? row.row : -1};
        if (!interleave)
            part = (piece){row.begin + (int)(i * longest), row.begin + (int)ga_min((i + 1) * longest, length),
                           1, part.row};
        ga_append(pieces, (const char *)&part, sizeof part);
    }
    if (count > 1)
        ga_append(next, (const char *)&(piece){first, first + (int)count, 1, row.row}, sizeof(piece));
}

// Whether few entries lie within a cache line or so of the one before.
static bool is_scattered(ga_array *columns) {
    ga_array *steps = ga_sub(ga_cast(columns, u32), ga_cast(ga_shift(columns, GA_STEPS(1)), u32));
    ga_array *near = ga_cast(ga_with(ga_op_le, steps, 8), s32);
    return ga_first_integer(ga_reduce(ga_op_add, near, GA_ALL_AXES)) < columns->count / 4;
}

static void share_out(prepared *p, int rows) {
    bool interleave = ga_this_device()->coalesces;
    p->longest = interleave ? COALESCED_SHARE : CPU_SHARE;
    p->scattered = !interleave && is_scattered(p->columns);
    int *starts = ga_scratch(((size_t)rows + 1) * sizeof *starts);
    ga_to_host(starts, p->starts);
    if (ga_failed()) return;

    ga_text bounds = {0}, pieces = {0}, next = {0};
    for (int row = 0, work = CPU_SHARE; row < rows; row++) {
        int length = starts[row + 1] - starts[row];
        if (!interleave && work >= CPU_SHARE) ga_append(&bounds, (const char *)&row, sizeof row);
        work = (work >= CPU_SHARE ? 0 : work) + 1 + (length > p->longest ? 0 : length);
        if (length > p->longest)
            cut(&pieces, &next, (piece){starts[row], starts[row + 1], 1, row}, p->longest, interleave);
    }
    if (!interleave) ga_append(&bounds, (const char *)&rows, sizeof rows);
    p->bounds = uploaded(&bounds);
    free(bounds.data);

    for (int stage = 0; pieces.length && !ga_failed(); stage++) {
        p->stages[stage] = uploaded(&pieces);
        ga_text sums = next;
        next = (ga_text){0};
        pieces.length = 0;
        for (size_t i = 0; i < sums.length / sizeof(piece); i++)
            cut(&pieces, &next, ((piece *)sums.data)[i], interleave ? p->longest : INT32_MAX, interleave);
        free(sums.data);
    }
    free(pieces.data);
    free(next.data);
}

static prepared *prepare(ga_sparse *a, bool transpose) {
    prepared *p = ga_object_new(sizeof *p, destroy);
    if (!p) return NULL;
    size_t mark = ga_scope();
    dim_t rows = a->dims[transpose];
    if (ga_has_rows(a, transpose)) {
        p->starts = ga_retain(a->sparsity->indices[transpose]);
        p->columns = ga_retain(a->sparsity->indices[!transpose]);
    } else {
        ga_entries e = ga_entries_of(a);
        e.values = ga_steps(0, 0, a->entries);
        ga_rows sorted = ga_rows_from(transpose ? ga_entries_transposed(e) : e, rows);
        p->order = ga_retain(sorted.values);
        p->starts = ga_retain(sorted.starts);
        p->columns = ga_retain(sorted.columns);
        ga_scope_end(mark, NULL);
        ga_eval_many(3, (ga_array *[]){p->order, p->starts, p->columns});
    }
    if (!ga_failed()) share_out(p, (int)rows);
    ga_scope_end(mark, NULL);
    return ga_failed() ? NULL : p;
}

// Of threads that prepare a matrix at once, the first to end leaves its work there. NULL on failure.
static const prepared *prepared_of(ga_sparse *a, bool transpose) {
    ga_object *_Atomic *place = &a->sparsity->prepared[transpose], *kept = *place;
    if (kept) return (prepared *)kept;
    prepared *p = prepare(a, transpose);
    if (p && atomic_compare_exchange_strong(place, &kept, &p->object)) ga_retain(p);
    return p;
}

// The matrix keeps them until they are rewritten, unless the user could do that at any time.
static ga_array *sorted_values(ga_sparse *a, bool transpose, ga_array *order) {
    ga_sorted_values *kept = &a->sorted[transpose];
    unsigned rewrites = a->values->rewrites;
    ga_lock(&a->object.lock);
    ga_array *values = kept->rewrites == rewrites ? ga_retain(kept->values) : NULL;
    ga_unlock(&a->object.lock);
    if (values) return ga_defer(values) ? values : ga_none();

    values = ga_gather(ga_sparse_part(a, GA_VALUES), order);
    if (ga_failed() || ga_is_exposed_array(values)) return values;
    ga_lock(&a->object.lock);
    ga_array *stale = kept->values;
    *kept = (ga_sorted_values){ga_retain(values), rewrites};
    ga_unlock(&a->object.lock);
    ga_release(stale);
    return ga_stored(values);
}

// Each block of `lanes` columns becomes rows, so that one entry's factors share a cache line.
static ga_array *in_lanes(ga_array *b, dim_t lanes, dim_t blocks) {
    if (lanes == 1) return b;
    dim_t inner = b->dims[0];
    if (b->dims[1] < lanes * blocks) b = ga_pad(b, GA_SHAPE(inner, lanes * blocks), GA_STEPS(0), GA_STRAIGHT);
    return ga_swap_axes(ga_reshape(b, GA_SHAPE(inner, lanes, blocks)), 0, 1);
}

// One call multiplies a slab of the dense factor's columns, in lanes, into its place in the result.
typedef struct {
    af_dtype type;
    dim_t first, width, lanes; // columns
    int longest, stages;
    bool scattered;
} slab;

// Its inputs. The last is followed by the later stages' pieces.
enum { VALUES, STARTS, COLUMNS, DENSE, BOUNDS, PIECES };

static dim_t pieces_in(dim_t numbers) { return numbers / (dim_t)(sizeof(piece) / sizeof(int)); }

static void prepare_shares(const void *parameters) {
    ga_prepare_item(&ga_item_csr_product, ((const slab *)parameters)->type);
}

static void run_shares(const ga_invocation *call) {
    const slab *s = call->parameters;
    const ga_operand *in = call->inputs;
    dim_t rows = call->outputs->dims[0], blocks = ga_div_up(s->width, s->lanes), pieces[STAGES] = {0};
    void *partials[STAGES] = {0};
    for (int stage = 0; stage < s->stages; stage++) {
        pieces[stage] = pieces_in(in[PIECES + stage].dims[0]);
        if (stage + 1 < s->stages)
            partials[stage] = ga_device_scratch(pieces[stage] * s->lanes * blocks * ga_size(s->type));
    }

    // The kernel's operands are the result, the partial sums, and the inputs with one stage's pieces.
    ga_operand operands[2 + PIECES + 1], *out = operands, *sums = out + 1, *reads = sums + 1;
    *out = *sums = reads[PIECES] = call->outputs[0];
    out->offset += s->first * rows;
    sums->offset = reads[PIECES].offset = 0;
    reads[PIECES].memory = NULL;
    memcpy(reads, in, PIECES * sizeof *in);
    dim_t inner = in[DENSE].dims[s->lanes > 1], runs = in[BOUNDS].memory ? in[BOUNDS].dims[0] - 1 : rows;
    for (int stage = 0; (runs || stage < s->stages) && !ga_failed(); stage++) {
        sums->memory = partials[stage];
        if (pieces[stage]) reads[PIECES] = in[PIECES + stage];
        ga_launch_item(
            &ga_item_csr_product, s->type, (runs + pieces[stage]) * blocks, operands,
            (dim_t[]){rows, inner, s->width, runs, pieces[stage], s->longest, s->scattered, s->lanes});
        // The next stage adds up those sums.
        reads[DENSE] = *sums;
        reads[VALUES].memory = NULL;
        reads[VALUES].offset = 0;
        inner = pieces[stage];
        runs = 0;
    }
}

static void run_library(const ga_invocation *call) {
    const ga_operand *in = call->inputs;
    ga_run_routine(
        ga_this_libraries()->csr_product,
        &(ga_job){.out = call->outputs[0], .in = {in[VALUES], in[STARTS], in[COLUMNS], in[DENSE]}});
}

// `out` with the product of the matrix and b's columns in its own, from `first` on.
static ga_array *multiply_slab(ga_array *out, dim_t first, const prepared *p, ga_array *values, ga_array *b,
                               dim_t lanes) {
    static const ga_callee by_shares = {"a sparse product", prepare_shares, run_shares, .strided = false},
                           by_library = {"a sparse product", NULL, run_library, .strided = false};
    slab s = {b->type, first, b->dims[1], lanes, p->longest, .scattered = p->scattered};
    ga_array *arrays[1 + PIECES + STAGES] = {out}, **in = arrays + 1;
    in[VALUES] = values;
    in[STARTS] = p->starts;
    in[COLUMNS] = p->columns;
    in[DENSE] = ga_packed(in_lanes(b, lanes, ga_div_up(s.width, lanes)));
    in[BOUNDS] = p->bounds ? p->bounds : ga_none();
    for (; s.stages < STAGES && p->stages[s.stages]; s.stages++) in[PIECES + s.stages] = p->stages[s.stages];

    // cuSPARSE is ahead only on long rows times a vector. It refuses more entries than elements.
    bool library =
        lanes == 1 && s.stages && ga_this_libraries()->csr_product && values->count <= out->count * b->count;
    ga_invoke((ga_opaque_call){library ? &by_library : &by_shares, &s, sizeof s, 1, PIECES + s.stages,
                               2.0 * (double)values->count * (double)s.width},
              arrays);
    return arrays[0];
}

static ga_array *multiply(ga_array *out, const prepared *p, ga_array *values, ga_array *b) {
    dim_t width = b->dims[1], lanes = width == 1 ? 1 : width <= 4 ? 4 : 8;
    dim_t pieces = p->stages[0] ? pieces_in(p->stages[0]->count) : 0;
    dim_t most = lanes * ga_div_up(SLAB, lanes * (b->dims[0] + pieces));
    if (width <= most) return multiply_slab(out, 0, p, values, b, lanes);
    size_t mark = ga_scope();
    for (dim_t first = 0; first < width && !ga_failed(); first += most) {
        out = multiply_slab(out, first, p, values, ga_part(b, 1, first, ga_min(most, width - first)), lanes);
        out = ga_stored(ga_scope_end(mark, out));
    }
    return out;
}

// A recording would repeat the product, so it does not count as the first.
static bool puts_off_sorting(ga_sparse *a, bool transpose, const ga_array *b) {
    bool first = !atomic_exchange(&a->sparsity->multiplied[transpose], true);
    return first && !ga_has_rows(a, transpose) && !ga_this_device()->coalesces && b->count == b->dims[0] &&
           !b->recorder;
}

static ga_array *multiply_unsorted(ga_sparse *a, bool transpose, ga_array *b) {
    dim_t rows = a->dims[transpose];
    bool listed = ga_storage_of(a) == AF_STORAGE_COO;
    ga_array *across = ga_sparse_part(a, GA_COLUMNS - transpose);
    ga_array *arrays[] = {ga_new(b->type, GA_SHAPE(rows)),
                          ga_workspace(b->type, rows),
                          ga_workspace(u16, rows),
                          ga_sparse_part(a, GA_VALUES),
                          ga_sparse_part(a, GA_ROWS + transpose),
                          listed ? ga_none() : across,
                          listed ? across : ga_none(),
                          b};
    ga_call_item(&ga_item_unsorted_product, b->type, 1, arrays,
                 (dim_t[]){rows, b->count, a->entries, CPU_SHARE});
    return arrays[0];
}

static ga_array *product(ga_sparse *a, af_mat_prop op, ga_array *b) {
    bool transpose = op != AF_MAT_NONE, conjugate = op == AF_MAT_CTRANS;
    ga_shape shape = ga_shape_with(b->shape, 0, a->dims[transpose]);
    if (!a->entries || !b->count) return ga_zeros(b->type, shape);
    // Conjugating the dense factor and the result spares a third copy of the values.
    ga_array *dense = ga_reshape(ga_conjugate_if(conjugate, b), GA_SHAPE(b->dims[0], b->count / b->dims[0]));
    if (puts_off_sorting(a, transpose, b))
        return ga_conjugate_if(conjugate, multiply_unsorted(a, transpose, dense));
    const prepared *p = prepared_of(a, transpose);
    if (!p) return ga_none();

    ga_array *values = p->order ? sorted_values(a, transpose, p->order) : ga_sparse_part(a, GA_VALUES);
    ga_array *out = ga_new(b->type, shape);
    return ga_failed() ? ga_none() : ga_conjugate_if(conjugate, multiply(out, p, values, dense));
}

// Gradients. The entry keeps the matrix.

typedef struct {
    af_mat_prop op;
    unsigned rewrites; // of the matrix's values, by then
} sparse_factor;

// Each entry of op(a) gets the product of its row of g and its column's row of b.
static ga_array *values_gradient(ga_sparse *a, af_mat_prop op, ga_array *g, ga_array *b) {
    ga_entries e = GA_UNTRACKED(ga_entries_of(a));
    if (op != AF_MAT_NONE) e = ga_entries_transposed(e);
    ga_array *terms = ga_mul(ga_lookup(g, 0, e.rows), ga_conjugate(ga_lookup(b, 0, e.columns)));
    return ga_conjugate_if(op == AF_MAT_CTRANS, ga_sum_over(terms, GA_ALL_AXES & ~1U));
}

static void pull_product(const ga_pullback *p) {
    const sparse_factor *factor = p->parameters;
    ga_sparse *a = p->kept;
    ga_array *g = p->cotangents[0];
    if (p->wanted[0]) p->gradients[0] = values_gradient(a, factor->op, g, p->inputs[1]);
    if (!p->wanted[1]) return;
    if (a->values->rewrites != factor->rewrites) a = ga_sparse_with_values(a, p->inputs[0]);
    bool conjugates = factor->op == AF_MAT_TRANS;
    g = ga_sparse_product(a, factor->op == AF_MAT_NONE ? AF_MAT_CTRANS : AF_MAT_NONE,
                          ga_conjugate_if(conjugates, g));
    p->gradients[1] = ga_conjugate_if(conjugates, g);
}

ga_array *ga_sparse_product(ga_sparse *a, af_mat_prop op, ga_array *b) {
    static const ga_rule rule = {.pull = pull_product, {2, 1}};
    ga_array *y = GA_UNTRACKED(product(a, op, b));
    if (ga_failed() || !GA_ANY_TRACKED(a->values, b) || !a->entries) return y;
    sparse_factor factor = {op, a->values->rewrites};
    ga_array *values = ga_sparse_part(a, GA_VALUES);
    return ga_result_of(y,
                        &(ga_operation){.rule = &rule, GA_ARRAYS_OF(values, b), &factor, sizeof factor, a});
}
