// A radix sort from the lowest digit. For each digit, tiles are counted, the counts scanned, and the elements
// moved; no group waits for another.
#include "ops/reduce/sort.h"

#include <stdio.h>

#include "exec/trim.h"
#include "graph/opaque.h"
#include "ops/data/index.h"
#include "ops/data/layout.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

enum {
    SHORT_RUN = 512,           // one kernel sorts runs up to this long
    OPERATIONS_PER_BYTE = 200, // take about as long as the passes over a key do
};

// The parameters of a sort's call.
typedef struct {
    af_dtype type;
    dim_t length, runs;
    uint64_t flip;
    bool positions;
} sort_call;

// Without positions, that operand has no memory.
typedef struct {
    ga_operand keys, positions;
} elements;

// For these two, see kernels/sort/order.h.
static uint64_t infinity_of(af_dtype type) {
    if (type == afx_bf16) return 0x7f80;
    return type == f16 ? 0x7c00 : type == f32 ? 0x7f800000 : type == f64 ? 0x7ff0000000000000 : 0;
}

static uint64_t flip_of(af_dtype type, bool ascending) {
    uint64_t sign = (uint64_t)(ga_types[type].family == GA_SIGNED) << (8 * ga_size(type) - 1);
    return ascending ? sign : ~sign;
}

ga_sort_kernels ga_sort_kernels_for(const ga_device *device, af_dtype type, dim_t length, bool positions) {
    // What the counts leave of a thread's GA_LOCAL_BYTES_WITH_WARPS, or of its GA_LOCAL_BYTES.
    int room = device->warp ? 112 : 64, size = (int)ga_size(type);
    int items = (int)ga_min(room / (size + (positions ? 4 : 0)), 20);
    ga_sort_kernels kernels = {.bits = __builtin_ctz(device->group_size),
                               .tile = items * device->group_size,
                               .offset = length > UINT32_MAX ? u64 : u32};
    kernels.count = (ga_primitive){"sort/count.cl", u32, 1, 1, 4, ""};
    kernels.move = (ga_primitive){"sort/move.cl", u32, 2, 3, 4, ""};
    kernels.short_runs = (ga_primitive){"sort/short.cl", u32, 2, 1, 3, ""};
    snprintf(kernels.count.defines, GA_DEFINES_BYTES,
             "#define KEY ga_u%d\n#define KEY_INFINITY %#llx\n#define OFFSET ga_%s\n"
             "#define BITS %d\n#define ITEMS %d\n#define POSITIONS %d\n",
             8 * size, (unsigned long long)infinity_of(type), ga_types[kernels.offset].name, kernels.bits,
             items, positions);
    memcpy(kernels.move.defines, kernels.count.defines, GA_DEFINES_BYTES);
    memcpy(kernels.short_runs.defines, kernels.count.defines, GA_DEFINES_BYTES);
    return kernels;
}

static ga_sort_kernels kernels_of(const sort_call *call) {
    return ga_sort_kernels_for(ga_this_device(), call->type, call->length, call->positions);
}

// The counts of each digit, of which there are as many as threads in a group, in each tile of each run.
static ga_lines counts_of(const sort_call *call, const ga_sort_kernels *kernels) {
    return (ga_lines){ga_this_device()->group_size, ga_div_up(call->length, kernels->tile), call->runs};
}

static elements spare_for(const sort_call *call) {
    dim_t count = call->length * call->runs;
    ga_operand keys = ga_scratch_column(call->type, count);
    return (elements){keys, ga_scratch_column(u32, call->positions ? count : 0)};
}

static void sort_on_host(const sort_call *call, elements out, ga_operand in) {
    elements spare = spare_for(call);
    if (ga_failed()) return;
    ga_this_device()->primitives->sort(&(ga_sort_job){.length = call->length,
                                                      .count = call->runs,
                                                      .flip = call->flip,
                                                      .infinity = infinity_of(call->type),
                                                      .out = out.keys,
                                                      .in = in,
                                                      .spare = spare.keys,
                                                      .positions = out.positions,
                                                      .spare_positions = spare.positions});
    ga_count_launches(1);
}

static void sort_on_device(const sort_call *call, elements out, ga_operand in) {
    ga_sort_kernels kernels = kernels_of(call);
    if (call->length <= SHORT_RUN) {
        ga_launch_primitive(&kernels.short_runs,
                            ga_div_up(call->length * call->runs, ga_this_device()->group_size),
                            (ga_operand[]){out.keys, out.positions, in},
                            (dim_t[]){call->length, call->runs, (dim_t)call->flip});
        return;
    }
    ga_lines lines = counts_of(call, &kernels);
    dim_t tiles = lines.length, groups = tiles * call->runs;
    dim_t passes = ga_div_up(8 * (dim_t)ga_size(call->type), kernels.bits);
    elements from = {.keys = in}, spare = passes > 1 ? spare_for(call) : out;
    ga_operand counts = ga_scratch_column(kernels.offset, tiles > 1 ? lines.width * groups : 0);
    ga_operand sums = ga_scratch_column(kernels.offset, counts.dims[0]);
    for (dim_t pass = 0; pass < passes && !ga_failed(); pass++) {
        size_t mark = ga_scope();
        dim_t numbers[] = {call->length, tiles, (dim_t)call->flip, pass * kernels.bits};
        if (tiles > 1) {
            ga_launch_primitive(&kernels.count, groups, (ga_operand[]){counts, from.keys}, numbers);
            ga_issue_running_sums(sums, counts, lines);
        }
        elements to = (passes - pass) % 2 ? out : spare;
        ga_launch_primitive(&kernels.move, groups,
                            (ga_operand[]){to.keys, to.positions, from.keys, from.positions, sums}, numbers);
        from = to;
        ga_scope_end(mark, NULL);
    }
}

static void prepare_sort(const void *parameters) {
    const sort_call *call = parameters;
    if (ga_this_device()->primitives) return;
    ga_sort_kernels kernels = kernels_of(call);
    ga_prepare_primitive(call->length <= SHORT_RUN ? &kernels.short_runs : &kernels.move);
    if (call->length <= SHORT_RUN || call->length <= kernels.tile) return;
    ga_prepare_primitive(&kernels.count);
    ga_prepare_running_sums(kernels.offset, counts_of(call, &kernels));
}

static void run_sort(const ga_invocation *invocation) {
    elements out = {invocation->outputs[0], invocation->outputs[1]};
    (ga_this_device()->primitives ? sort_on_host : sort_on_device)(invocation->parameters, out,
                                                                   invocation->inputs[0]);
}

// `index` may be null.
static ga_array *sort(ga_array *x, int axis, bool ascending, ga_array **index) {
    static const ga_callee callee = {"a sort", prepare_sort, run_sort, .strided = false};
    dim_t length = x->dims[axis];
    if (!x->count || length == 1) {
        if (index) *index = ga_zeros(u32, x->shape);
        return x;
    }
    const ga_device *device = ga_this_device();
    ga_check(device->primitives || device->group_size > 1 || length <= SHORT_RUN, AF_ERR_NOT_SUPPORTED,
             "the device's groups of one thread cannot sort");
    // Runs must be contiguous, so a longer axis before this one changes places with it.
    int front = 0;
    while (x->dims[front] == 1) front++;
    ga_array *in = ga_packed(ga_swap_axes(x, front, axis));
    sort_call call = {x->type, length, x->count / length, flip_of(x->type, ascending), index != NULL};
    ga_array *arrays[] = {ga_new(x->type, in->shape), ga_new(u32, index ? in->shape : GA_SHAPE(0)), in};
    double operations = (double)x->count * (double)ga_size(x->type) * OPERATIONS_PER_BYTE;
    ga_invoke((ga_opaque_call){&callee, &call, sizeof call, .outputs = 2, .inputs = 1, operations}, arrays);
    if (index) *index = ga_swap_axes(arrays[1], front, axis);
    return ga_swap_axes(arrays[0], front, axis);
}

ga_array *ga_sort(ga_array *x, int axis, bool ascending) {
    ga_array *index;
    return ga_is_tracked(x) ? ga_sort_index(x, axis, ascending, &index) : sort(x, axis, ascending, NULL);
}

ga_array *ga_sort_index(ga_array *x, int axis, bool ascending, ga_array **index) {
    ga_fits_u32(x->dims[axis] - 1);
    ga_array *sorted = GA_UNTRACKED(sort(x, axis, ascending, index));
    return ga_is_tracked(x) ? ga_differentiated_as(sorted, ga_take_along(x, axis, *index)) : sorted;
}

ga_array *ga_sort_by_key(ga_array *keys, ga_array **values, int axis, bool ascending) {
    ga_array *index, *sorted = ga_sort_index(keys, axis, ascending, &index);
    *values = ga_stored(ga_take_along(*values, axis, index));
    return sorted;
}
