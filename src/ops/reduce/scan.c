// Lines are cut into chunks. One pass totals each chunk, the totals are scanned in the same way, and a second
// pass scans each chunk from there. Where groups may wait for each other, contiguous lines take one pass.
#include "ops/reduce/scan.h"

#include <stdio.h>

#include "core/lease.h"
#include "core/primitives.h"
#include "jit/eval.h"
#include "ops/data/layout.h"

enum { HOST_SLABS = 64, ACROSS_ITEMS = 16, BOARD_LANES = 32, BOARD_GROUP_SIZE = 256, DEFINES_BYTES = 96 };

// An array that is not needed is empty.
typedef struct {
    ga_op op;
    ga_scan_output output;
    ga_lines lines;
    dim_t period; // of further heads, or 0
    ga_array *out, *out_heads, *board, *in, *heads, *carries;
} pass;

// Odd, and as many as fit in the 32 KiB that every device gives a group.
static int items_of(af_dtype type, bool contiguous) {
    if (!contiguous) return ACROSS_ITEMS;
    return ga_size(type) == 4 ? 27 : ga_size(type) == 8 ? 13 : 5;
}

ga_primitive ga_scan_kernel(ga_op op, af_dtype type, bool contiguous, bool heads) {
    char *defines = ga_temp(DEFINES_BYTES);
    if (defines)
        snprintf(defines, DEFINES_BYTES, "#define COMBINE OP(%s)\n#define ITEMS %d\n#define HEADS %d\n",
                 ga_ops[op].name, items_of(type, contiguous), heads);
    return (ga_primitive){
        contiguous ? "scan/along.cl" : "scan/across.cl", type, defines ? defines : "", 3, 3, 7};
}

static bool has_heads(const pass *p) { return p->heads->count || p->period; }

static dim_t chunk_of(const pass *p) {
    // With slabs enough for every thread, a host takes lines whole, and so reads them once.
    if (ga_this_host()) return p->lines.count >= HOST_SLABS ? GA_SCAN_RUN * GA_SCAN_RUN : GA_SCAN_RUN;
    bool contiguous = p->lines.width == 1;
    return items_of(p->in->type, contiguous) * (contiguous ? ga_this_device()->group_size : 1);
}

static ga_operand reads(const ga_array *x) { return x->count ? ga_reads(x) : (ga_operand){0}; }
static ga_operand writes(const ga_array *x) { return x->count ? ga_writes(x) : (ga_operand){0}; }

static void run_on_host(const pass *p) {
    static const ga_scan_op ops[GA_OPS] = {[ga_op_add] = GA_SCAN_ADD,
                                           [ga_op_mul] = GA_SCAN_MUL,
                                           [ga_op_min] = GA_SCAN_MIN,
                                           [ga_op_max] = GA_SCAN_MAX};
    ga_scan_job job = {.op = ops[p->op],
                       .output = p->output,
                       .identity = ga_identity(p->op, p->in->type),
                       .lines = p->lines,
                       .chunk = chunk_of(p),
                       .out = writes(p->out),
                       .in = reads(p->in),
                       .heads = reads(p->heads),
                       .out_heads = writes(p->out_heads),
                       .carries = reads(p->carries)};
    if (!ga_enter()) return;
    ga_this_host()->primitives->scan(&job);
    ga_count_launch();
    ga_leave();
}

static void run_on_device(const pass *p) {
    ga_lines lines = p->lines;
    dim_t chunks = lines.width * ga_div_up(lines.length, chunk_of(p)) * lines.count;
    union {
        ga_value value;
        dim_t words[2];
    } identity = {ga_identity(p->op, p->in->type)};
    ga_primitive kernel = ga_scan_kernel(p->op, p->in->type, lines.width == 1, has_heads(p));
    ga_array *arrays[] = {p->out, p->out_heads, p->board, p->in, p->heads, p->carries};
    dim_t numbers[] = {lines.width, lines.length,      lines.count,      p->period,
                       p->output,   identity.words[0], identity.words[1]};
    ga_run_primitive(&kernel, lines.width == 1 ? chunks : ga_div_up(chunks, ga_this_device()->group_size),
                     arrays, numbers);
}

static void run(const pass *p) {
    if (ga_failed()) return;
    if (ga_this_host())
        run_on_host(p);
    else
        run_on_device(p);
}

// See kernels/scan/board.h. An entry is an element and a flag, padded, in words that hold 32 bits each.
static ga_array *new_board(af_dtype type, dim_t tiles) {
    dim_t entries = 0;
    for (dim_t n = tiles; n; n /= BOARD_LANES) entries += tiles;
    ga_array *board =
        ga_workspace(u64, 1 + entries * (dim_t)(ga_size(type) + ga_size(ga_types[type].part)) / 4);
    // The driver's fill spares a first scan the compiling of another kernel.
    void *memory = ga_writes(board).memory, *stream = ga_enter();
    if (!stream) return board;
    board->context->backend->clear(stream, memory, (size_t)board->count * ga_size(u64));
    ga_leave();
    return board;
}

static void scan(pass p) {
    const ga_device *device = ga_this_device();
    bool host = ga_this_host() != NULL;
    if (!host && p.lines.width == 1 && p.lines.count > 1) {
        p.period = p.lines.length;
        p.lines = (ga_lines){1, p.lines.length * p.lines.count, 1};
    }
    af_dtype type = p.in->type;
    dim_t chunks = ga_div_up(p.lines.length, chunk_of(&p)), count = p.lines.width * chunks * p.lines.count;
    if (chunks > 1 && !host && p.lines.width == 1 && device->forward_progress &&
        device->group_size == BOARD_GROUP_SIZE) {
        p.board = new_board(type, chunks);
    } else if (chunks > 1 && !ga_failed()) {
        pass totals = p, carries = p;
        totals.output = GA_SCAN_TOTALS;
        carries.in = totals.out = ga_workspace(type, count);
        if (has_heads(&p)) carries.heads = totals.out_heads = ga_workspace(b8, count);
        run(&totals);
        carries.output = GA_SCAN_INCLUSIVE;
        carries.lines.length = chunks;
        carries.period = 0;
        p.carries = carries.out = ga_workspace(type, count);
        scan(carries);
    }
    run(&p);
}

// Replaces the NaN that an exclusive minimum or maximum has where no element came before.
static ga_array *with_worst_first(ga_op op, ga_array *scanned, ga_array *heads, int axis) {
    ga_array *worst = ga_constant(scanned->type, GA_COLUMN(1), ga_worst(op, scanned->type));
    ga_store(ga_part(scanned, axis, 0, 1), worst);
    return heads ? ga_select(heads, worst, scanned) : scanned;
}

ga_array *ga_segmented_scan(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive) {
    af_dtype type = ga_types[x->type].compute;
    if (!x->count) return ga_new(type, x->dims);
    size_t mark = ga_scope();
    ga_array *nothing = ga_new(b8, GA_COLUMN(0));
    pass p = {.op = op, .output = inclusive ? GA_SCAN_INCLUSIVE : GA_SCAN_EXCLUSIVE};
    p.lines = (ga_lines){1, x->dims[axis], 1};
    for (int d = 0; d < axis; d++) p.lines.width *= x->dims[d];
    for (int d = axis + 1; d < GA_RANK; d++) p.lines.count *= x->dims[d];
    p.out_heads = p.board = p.carries = nothing;
    p.in = ga_packed(ga_cast(x, type));
    p.heads = heads ? ga_packed(ga_broadcast(ga_cast(heads, b8), x->dims)) : nothing;
    p.out = ga_new(type, x->dims);
    if (!ga_failed()) scan(p);
    bool from_nan = !inclusive && ga_is_floating(type) && (op == ga_op_min || op == ga_op_max);
    return ga_scope_end(mark, from_nan ? with_worst_first(op, p.out, heads ? p.heads : NULL, axis) : p.out);
}

ga_array *ga_scan(ga_op op, ga_array *x, int axis, bool inclusive) {
    return ga_segmented_scan(op, x, NULL, axis, inclusive);
}
