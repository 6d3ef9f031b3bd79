// A radix sort from the lowest digit. For each digit, tiles are counted, the counts scanned, and the elements
// moved; no group waits for another.
#include "ops/reduce/sort.h"

#include <stdio.h>

#include "core/lease.h"
#include "core/primitives.h"
#include "jit/eval.h"
#include "ops/data/index.h"
#include "ops/data/layout.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

enum { SHORT_RUN = 512, DEFINES_BYTES = 192 };

// Without positions, that array is empty.
typedef struct {
    ga_array *keys, *positions;
} elements;

// For these two, see kernels/sort/order.h.
static uint64_t infinity_of(af_dtype type) {
    return type == f16 ? 0x7c00 : type == f32 ? 0x7f800000 : type == f64 ? 0x7ff0000000000000 : 0;
}

static uint64_t flip_of(af_dtype type, bool ascending) {
    uint64_t sign = (uint64_t)(ga_types[type].family == GA_SIGNED) << (8 * ga_size(type) - 1);
    return ascending ? sign : ~sign;
}

ga_sort_kernels ga_sort_kernels_for(const ga_device *device, af_dtype type, dim_t length, bool positions) {
    // The bytes of the group's memory for each thread: devices with warps have 48 KiB in all, others 32.
    int room = device->warp ? 112 : 64, size = (int)ga_size(type);
    int items = (int)ga_min(room / (size + (positions ? 4 : 0)), 20);
    ga_sort_kernels kernels = {.bits = __builtin_ctz(device->group_size),
                               .tile = items * device->group_size,
                               .offset = length > UINT32_MAX ? u64 : u32};
    char *defines = ga_temp(DEFINES_BYTES);
    if (defines)
        snprintf(defines, DEFINES_BYTES,
                 "#define KEY ga_u%d\n#define KEY_INFINITY %#llx\n#define OFFSET ga_%s\n"
                 "#define BITS %d\n#define ITEMS %d\n#define POSITIONS %d\n",
                 8 * size, (unsigned long long)infinity_of(type), ga_types[kernels.offset].name, kernels.bits,
                 items, positions);
    const char *text = defines ? defines : "";
    kernels.count = (ga_primitive){"sort/count.cl", u32, text, 1, 1, 4};
    kernels.move = (ga_primitive){"sort/move.cl", u32, text, 2, 3, 4};
    kernels.short_runs = (ga_primitive){"sort/short.cl", u32, text, 2, 1, 3};
    return kernels;
}

static elements spare_for(elements out) {
    return (elements){ga_workspace(out.keys->type, out.keys->count), ga_workspace(u32, out.positions->count)};
}

static void sort_on_host(elements out, ga_array *in, dim_t length, uint64_t flip) {
    elements spare = spare_for(out);
    if (ga_failed()) return;
    ga_sort_job job = {.length = length,
                       .count = in->count / length,
                       .flip = flip,
                       .infinity = infinity_of(in->type),
                       .out = ga_writes(out.keys),
                       .in = ga_reads(in),
                       .spare = ga_writes(spare.keys)};
    if (out.positions->count) {
        job.positions = ga_writes(out.positions);
        job.spare_positions = ga_writes(spare.positions);
    }
    if (!ga_enter()) return;
    ga_this_host()->primitives->sort(&job);
    ga_count_launch();
    ga_leave();
}

static void sort_on_device(elements out, ga_array *in, dim_t length, uint64_t flip) {
    const ga_device *device = ga_this_device();
    ga_sort_kernels kernels = ga_sort_kernels_for(device, in->type, length, out.positions->count);
    dim_t runs = in->count / length, tiles = ga_div_up(length, kernels.tile);
    if (length <= SHORT_RUN) {
        ga_run_primitive(&kernels.short_runs, ga_div_up(in->count, device->group_size),
                         (ga_array *[]){out.keys, out.positions, in}, (dim_t[]){length, runs, (dim_t)flip});
        return;
    }
    if (!ga_check(kernels.bits, AF_ERR_NOT_SUPPORTED, "the device's groups of one thread cannot sort"))
        return;

    dim_t passes = ga_div_up(8 * (dim_t)ga_size(in->type), kernels.bits);
    ga_array *nothing = ga_new(u32, GA_COLUMN(0));
    elements from = {in, nothing}, spare = passes > 1 ? spare_for(out) : out;
    for (dim_t pass = 0; pass < passes; pass++) {
        size_t mark = ga_scope();
        dim_t numbers[] = {length, tiles, (dim_t)flip, pass * kernels.bits};
        ga_array *counts = nothing;
        if (tiles > 1) {
            counts = ga_new(kernels.offset, GA_DIMS(device->group_size, tiles, runs, 1));
            ga_run_primitive(&kernels.count, tiles * runs, (ga_array *[]){counts, from.keys}, numbers);
            counts = ga_scan(ga_op_add, counts, 1, true);
        }
        elements to = (passes - pass) % 2 ? out : spare;
        ga_run_primitive(&kernels.move, tiles * runs,
                         (ga_array *[]){to.keys, to.positions, from.keys, from.positions, counts}, numbers);
        from = to;
        ga_scope_end(mark, NULL);
    }
}

// Runs must be contiguous, so a longer axis before this one changes places with it.
static elements sort(ga_array *x, int axis, bool ascending, bool positions) {
    dim_t length = x->dims[axis];
    if (!x->count || length == 1) return (elements){x, ga_zeros(u32, x->dims)};
    int front = 0;
    while (x->dims[front] == 1) front++;
    ga_array *in = ga_packed(ga_swap_axes(x, front, axis));
    elements out = {ga_new(x->type, in->dims), ga_new(u32, positions ? in->dims : GA_COLUMN(0))};
    if (ga_failed()) return out;

    size_t mark = ga_scope();
    (ga_this_host() ? sort_on_host : sort_on_device)(out, in, length, flip_of(x->type, ascending));
    ga_scope_end(mark, NULL);
    return (elements){ga_swap_axes(out.keys, front, axis), ga_swap_axes(out.positions, front, axis)};
}

ga_array *ga_sort(ga_array *x, int axis, bool ascending) { return sort(x, axis, ascending, false).keys; }

ga_array *ga_sort_index(ga_array *x, int axis, bool ascending, ga_array **index) {
    ga_fits_u32(x->dims[axis] - 1);
    elements sorted = sort(x, axis, ascending, true);
    *index = sorted.positions;
    return sorted.keys;
}

ga_array *ga_sort_by_key(ga_array *keys, ga_array **values, int axis, bool ascending) {
    ga_array *index, *sorted = ga_sort_index(keys, axis, ascending, &index);
    *values = ga_eval(ga_take_along(*values, axis, index));
    return sorted;
}
