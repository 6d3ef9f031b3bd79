// Lines are cut into chunks. One pass totals each chunk, the totals are scanned in the same way, and a second
// pass scans each chunk from there. Where groups may wait for each other, contiguous lines take one pass.
#include "ops/reduce/scan.h"

#include <stdio.h>

#include "core/lease.h"
#include "exec/routine.h"
#include "graph/opaque.h"
#include "ops/data/formula.h"

enum { HOST_SLABS = 64, ACROSS_ITEMS = 16, BOARD_LANES = 32, BOARD_GROUP_SIZE = 256 };

// The parameters of a scan's call.
typedef struct {
    ga_op op;
    af_dtype type;
    ga_lines lines;
    bool inclusive, heads;
} scan_call;

// An operand that is not needed has no memory.
typedef struct {
    ga_op op;
    ga_scan_output output;
    ga_lines lines;
    dim_t period; // of further heads, or 0
    bool of_totals;
    ga_operand out, out_heads, board, in, heads, carries;
} pass;

static bool keeps_exponent(ga_op op, af_dtype type) { return op == ga_op_mul && ga_is_floating(type); }

// Odd, and as many as fit in a thread's GA_LOCAL_BYTES. With exponents, each is more code.
static int items_of(ga_op op, af_dtype type, bool contiguous, bool of_totals) {
    if (!contiguous) return ACROSS_ITEMS;
    if (keeps_exponent(op, type))
        return of_totals ? 3 : ga_size(type) == 4 ? 15 : ga_size(type) == 8 ? 11 : 5;
    return ga_size(type) == 4 ? 27 : ga_size(type) == 8 ? 13 : 5;
}

ga_primitive ga_scan_kernel(ga_op op, af_dtype type, bool contiguous, bool heads, bool of_totals) {
    ga_primitive kernel = {contiguous ? "scan/along.cl" : "scan/across.cl", type, 3, 3, 7, ""};
    bool exponents = keeps_exponent(op, type);
    snprintf(kernel.defines, sizeof kernel.defines,
             "#define COMBINE OP(%s)\n#define ITEMS %d\n#define HEADS %d\n#define EXPONENTS %d\n"
             "#define OF_TOTALS %d\n",
             exponents ? "find_mul" : ga_ops[op].name, items_of(op, type, contiguous, of_totals), heads,
             exponents, exponents && of_totals);
    return kernel;
}

ga_operand ga_scratch_column(af_dtype type, dim_t count) {
    void *memory = count ? ga_device_scratch((size_t)count * ga_size(type)) : NULL;
    return (ga_operand){.memory = memory, .type = type, .shape = GA_SHAPE(count), .strides = {1}};
}

static bool has_heads(const pass *p) { return p->heads.memory || p->period; }

// The kernel takes contiguous lines as one, with a head at the start of each.
static pass chained(pass p) {
    if (ga_this_device()->primitives || p.lines.width > 1 || p.lines.count == 1) return p;
    p.period = p.lines.length;
    p.lines = (ga_lines){1, p.lines.length * p.lines.count, 1};
    return p;
}

static bool has_board(const pass *p) {
    const ga_device *device = ga_this_device();
    return p->lines.width == 1 && device->forward_progress && device->group_size == BOARD_GROUP_SIZE;
}

static dim_t chunk_of(const pass *p) {
    const ga_device *device = ga_this_device();
    // With slabs enough for every thread, a host takes lines whole, and so reads them once.
    if (device->primitives) return p->lines.count >= HOST_SLABS ? GA_SCAN_RUN * GA_SCAN_RUN : GA_SCAN_RUN;
    bool contiguous = p->lines.width == 1;
    return items_of(p->op, p->in.type, contiguous, p->of_totals) * (contiguous ? device->group_size : 1);
}

// Only -0 leaves every float as it is in a sum. But an exclusive scan shows its start, and a sum of none is
// 0.
static ga_value start_of(const pass *p) {
    bool signed_zero = p->op == ga_op_add && ga_is_floating(p->in.type) && p->output != GA_SCAN_EXCLUSIVE;
    return signed_zero ? ga_value_from(p->in.type, -0.0, -0.0) : ga_identity(p->op, p->in.type);
}

static void run_on_host(const pass *p) {
    static const ga_scan_op ops[GA_OPS] = {[ga_op_add] = GA_SCAN_ADD,
                                           [ga_op_mul] = GA_SCAN_MUL,
                                           [ga_op_min] = GA_SCAN_MIN,
                                           [ga_op_max] = GA_SCAN_MAX};
    ga_this_device()->primitives->scan(&(ga_scan_job){.op = ops[p->op],
                                                      .output = p->output,
                                                      .identity = start_of(p),
                                                      .lines = p->lines,
                                                      .chunk = chunk_of(p),
                                                      .of_totals = p->of_totals,
                                                      .out = p->out,
                                                      .in = p->in,
                                                      .heads = p->heads,
                                                      .out_heads = p->out_heads,
                                                      .carries = p->carries});
    ga_count_launches(1);
}

static void run_on_device(const pass *p) {
    ga_lines lines = p->lines;
    dim_t chunks = lines.width * ga_div_up(lines.length, chunk_of(p)) * lines.count;
    union {
        ga_value value;
        dim_t words[2];
    } identity = {start_of(p)};
    ga_primitive kernel = ga_scan_kernel(p->op, p->in.type, lines.width == 1, has_heads(p), p->of_totals);
    ga_operand operands[] = {p->out, p->out_heads, p->board, p->in, p->heads, p->carries};
    dim_t numbers[] = {lines.width, lines.length,      lines.count,      p->period,
                       p->output,   identity.words[0], identity.words[1]};
    ga_launch_primitive(&kernel, lines.width == 1 ? chunks : ga_div_up(chunks, ga_this_device()->group_size),
                        operands, numbers);
}

static void run_pass(const pass *p) {
    if (!ga_failed()) (ga_this_device()->primitives ? run_on_host : run_on_device)(p);
}

// In elements.
static dim_t room_for_total(const pass *p) {
    return keeps_exponent(p->op, p->in.type) ? GA_PARTIAL_PRODUCT_ROOM : 1;
}

static ga_operand new_totals(const pass *p, dim_t count) {
    return ga_scratch_column(p->in.type, count * room_for_total(p));
}

static size_t clear_board(void *stream, const ga_job *job) {
    ga_current()->backend->clear(stream, job->out.memory, (size_t)job->out.dims[0] * ga_size(u64));
    return 0;
}

// See kernels/scan/board.h. An entry is a total and a flag, padded, in words that hold 32 bits each.
static ga_operand new_board(const pass *p, dim_t tiles) {
    dim_t entries = 0;
    for (dim_t n = tiles; n; n /= BOARD_LANES) entries += tiles;
    ga_operand board = ga_scratch_column(
        u64, 1 + entries *
                     (dim_t)(room_for_total(p) * ga_size(p->in.type) + ga_size(ga_types[p->in.type].part)) /
                     4);
    // The driver's fill spares a first scan the compiling of another kernel.
    ga_run_routine(clear_board, &(ga_job){.out = board});
    return board;
}

static void run_passes(pass p) {
    if (ga_failed()) return;
    p = chained(p);
    dim_t chunks = ga_div_up(p.lines.length, chunk_of(&p)), count = p.lines.width * chunks * p.lines.count;
    if (chunks > 1 && has_board(&p)) {
        p.board = new_board(&p, chunks);
    } else if (chunks > 1) {
        pass totals = p, carries = p;
        totals.output = GA_SCAN_TOTALS;
        carries.in = totals.out = new_totals(&p, count);
        if (has_heads(&p)) carries.heads = totals.out_heads = ga_scratch_column(b8, count);
        run_pass(&totals);
        carries.output = GA_SCAN_INCLUSIVE;
        carries.lines.length = chunks;
        carries.period = 0;
        carries.of_totals = true;
        p.carries = carries.out = new_totals(&p, count);
        run_passes(carries);
    }
    run_pass(&p);
}

static void prepare_scan(const void *parameters) {
    const scan_call *call = parameters;
    if (ga_this_device()->primitives) return;
    pass p = chained((pass){.op = call->op, .lines = call->lines, .in.type = call->type});
    bool scans_totals = p.lines.length > chunk_of(&p) && !has_board(&p);
    for (int of_totals = 0; of_totals <= scans_totals; of_totals++) {
        ga_primitive kernel =
            ga_scan_kernel(p.op, call->type, p.lines.width == 1, call->heads || p.period, of_totals);
        ga_prepare_primitive(&kernel);
    }
}

static void run_scan(const ga_invocation *invocation) {
    const scan_call *call = invocation->parameters;
    run_passes((pass){.op = call->op,
                      .output = call->inclusive ? GA_SCAN_INCLUSIVE : GA_SCAN_EXCLUSIVE,
                      .lines = call->lines,
                      .out = invocation->outputs[0],
                      .in = invocation->inputs[0],
                      .heads = invocation->inputs[1]});
}

void ga_prepare_running_sums(af_dtype type, ga_lines lines) {
    prepare_scan(&(scan_call){.op = ga_op_add, .type = type, .lines = lines});
}

void ga_issue_running_sums(ga_operand out, ga_operand in, ga_lines lines) {
    run_passes((pass){.op = ga_op_add, .output = GA_SCAN_INCLUSIVE, .lines = lines, .out = out, .in = in});
}

// Replaces the NaN that an exclusive minimum or maximum has where no element came before.
static ga_array *with_worst_first(ga_op op, ga_array *scanned, ga_array *heads, int axis) {
    ga_array *worst = ga_constant(scanned->type, GA_SHAPE(1), ga_worst(op, scanned->type));
    scanned = ga_with_part(scanned, axis, 0, 1, worst);
    return heads->count ? ga_select(heads, worst, scanned) : scanned;
}

static ga_array *scan(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive) {
    static const ga_callee callee = {"a scan", prepare_scan, run_scan, .strided = false};
    af_dtype type = ga_types[x->type].compute;
    if (!x->count) return ga_new(type, x->shape);
    size_t mark = ga_scope();
    scan_call call = {op, type, {1, x->dims[axis], 1}, inclusive, heads != NULL};
    for (int d = 0; d < axis; d++) call.lines.width *= x->dims[d];
    for (int d = axis + 1; d < GA_RANK; d++) call.lines.count *= x->dims[d];
    heads = heads ? ga_packed(ga_broadcast(ga_cast(heads, b8), x->shape)) : ga_new(b8, GA_SHAPE(0));
    ga_array *arrays[] = {ga_new(type, x->shape), ga_packed(ga_cast(x, type)), heads};
    ga_invoke((ga_opaque_call){&callee, &call, sizeof call, .outputs = 1, .inputs = 2}, arrays);
    bool from_nan = !inclusive && ga_is_floating(type) && (op == ga_op_min || op == ga_op_max);
    return ga_scope_end(mark, from_nan ? with_worst_first(op, arrays[0], heads, axis) : arrays[0]);
}

// Gradients.

typedef struct {
    ga_op op;
    int axis;
    bool inclusive;
} scanning;

// Each element's neighbour so far ahead along an axis, or 0.
static ga_array *ahead(ga_array *x, int axis, dim_t distance) {
    return ga_stretch(x, axis, distance, x->dims[axis]);
}

// The r with r[i] = g[i] + link[i] r[i + 1], by doubling. It divides by nothing, so zeros are no trouble.
static ga_array *carried_back(ga_array *g, ga_array *link, int axis) {
    for (dim_t reach = 1; reach < g->dims[axis] && !ga_failed(); reach *= 2) {
        g = ga_stored(ga_add(g, ga_binary(ga_op_times_or_zero, link, ahead(g, axis, reach))));
        link = ga_stored(ga_binary(ga_op_times_or_zero, link, ahead(link, axis, reach)));
    }
    return g;
}

// Each element's sum with those after it, up to the next head.
static ga_array *summed_back(ga_array *g, ga_array *heads, int axis) {
    ga_array *tails = heads ? ga_flip(ahead(heads, axis, 1), axis) : NULL;
    return ga_flip(ga_segmented_scan(ga_op_add, ga_flip(g, axis), tails, axis, true), axis);
}

static ga_array *unless(ga_array *heads, ga_array *x) {
    return heads ? ga_select(heads, ga_number(x->type, 0), x) : x;
}

static void pull_scan(const ga_pullback *p) {
    const scanning *s = p->parameters;
    ga_array *g = p->cotangents[0], *x = p->inputs[0];
    ga_array *heads = p->count > 1 ? ga_broadcast(p->inputs[1], g->shape) : NULL;
    if (!s->inclusive) g = ahead(unless(heads, g), s->axis, 1);
    if (s->op == ga_op_add) {
        p->gradients[0] = summed_back(g, heads, s->axis);
    } else if (s->op == ga_op_mul) {
        x = ga_conjugate(ga_cast(x, g->type));
        p->gradients[0] =
            ga_binary(ga_op_times_or_zero, carried_back(g, ahead(unless(heads, x), s->axis, 1), s->axis),
                      ga_segmented_scan(ga_op_mul, x, heads, s->axis, false));
    } else {
        // Each result is the latest element so far that was a running extreme itself.
        ga_array *leads = ga_binary(ga_op_eq, x, GA_UNTRACKED(scan(s->op, x, heads, s->axis, true)));
        p->gradients[0] =
            ga_only(leads, summed_back(g, heads ? ga_binary(ga_op_either, leads, heads) : leads, s->axis));
    }
}

ga_array *ga_segmented_scan(ga_op op, ga_array *x, ga_array *heads, int axis, bool inclusive) {
    static const ga_rule sum = {.pull = pull_scan, {2}}, other = {.pull = pull_scan, {1 | 2}};
    ga_array *y = GA_UNTRACKED(scan(op, x, heads, axis, inclusive));
    if (!ga_is_tracked(x)) return y;
    ga_array *inputs[] = {x, heads ? ga_cast(heads, b8) : NULL};
    scanning s = {op, axis, inclusive};
    return ga_result_of(
        y, &(ga_operation){.rule = op == ga_op_add ? &sum : &other, heads ? 2 : 1, inputs, &s, sizeof s});
}

ga_array *ga_scan(ga_op op, ga_array *x, int axis, bool inclusive) {
    return ga_segmented_scan(op, x, NULL, axis, inclusive);
}
