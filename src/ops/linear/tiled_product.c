#include "ops/linear/tiled_product.h"

#include <string.h>

#include "core/context.h"

enum {
    QUAD = 4,
    GROUP_SIZE = 256,
    // That a multiprocessor multiplies in about the time of a library's call.
    MOST_TERMS = 1 << 21,
    // A library shares longer sums among the multiprocessors, if a quarter of those would have no tile.
    SHORT_SUM = 256,
};

// kernels/tiled_product.cl has the terms.
struct ga_product_tile {
    int rows, columns, depth;
    const char *defines; // of those. Printing them would take longer than the rest of a launch
};
#define TILE(rows, columns, depth)                                                                           \
    {                                                                                                        \
        rows, columns, depth,                                                                                \
            "#define ROWS " #rows "\n#define COLUMNS " #columns "\n#define DEPTH " #depth "\n"               \
    }

static dim_t count_of(const ga_product_tile *tile, dim_t m, dim_t n) {
    return ga_div_up(m, tile->rows) * ga_div_up(n, tile->columns);
}

// The smallest of which each multiprocessor has at most one.
const ga_product_tile *ga_tile_for(af_dtype type, dim_t m, dim_t n, dim_t k) {
    static const ga_product_tile tiles[] = {TILE(64, 32, 64), TILE(64, 64, 32), TILE(128, 64, 32)};
    const ga_device *device = ga_this_device();
    if (type != f32 || !device->gpu || device->group_size != GROUP_SIZE) return NULL;
    for (const ga_product_tile *tile = tiles; tile < tiles + GA_LENGTH(tiles); tile++) {
        dim_t count = count_of(tile, m, n);
        if (count > device->units) continue;
        return k * tile->rows * tile->columns <= MOST_TERMS &&
                       (k <= SHORT_SUM || 4 * count >= 3 * (dim_t)device->units)
                   ? tile
                   : NULL;
    }
    return NULL;
}

// Whether a factor's terms follow each other in memory.
static bool lies_along(const af_mat_prop ops[2], int factor) {
    return (ops[factor] == AF_MAT_NONE) == factor;
}

ga_primitive ga_tiled_product_kernel(const ga_product_tile *tile, const af_mat_prop ops[2]) {
    ga_primitive kernel = {"tiled_product.cl", f32, .outputs = 1, .inputs = 2, .numbers = 8};
    char *end = stpcpy(kernel.defines, tile->defines);
    end = stpcpy(end, lies_along(ops, 0) ? "#define A_ALONG 1\n" : "#define A_ALONG 0\n");
    stpcpy(end, lies_along(ops, 1) ? "#define B_ALONG 1\n" : "#define B_ALONG 0\n");
    return kernel;
}

// `run` of its elements follow each other.
static bool lies_in_quads(const ga_operand *x, dim_t run, dim_t lead) {
    return (run | lead | x->offset) % QUAD == 0 &&
           !(ga_this_device()->addressable && (uintptr_t)x->memory % (QUAD * sizeof(float)));
}

bool ga_issue_tiled_product(const ga_product_tile *tile, const ga_job *job) {
    const ga_gemm_shape *g = &job->gemm;
    if (!lies_in_quads(&job->in[0], lies_along(g->ops, 0) ? g->k : g->m, g->leads[0]) ||
        !lies_in_quads(&job->in[1], lies_along(g->ops, 1) ? g->k : g->n, g->leads[1]) ||
        !(lies_along(g->ops, 0) || lies_in_quads(&job->out, g->m, g->out_lead)))
        return false;
    ga_primitive kernel = ga_tiled_product_kernel(tile, g->ops);
    dim_t alpha = ga_real_number(f32, g->alpha.f32),
          beta = g->beta.f32 == 0 ? 0 : ga_real_number(f32, g->beta.f32);
    dim_t numbers[] = {g->m, g->n, g->k, g->out_lead, g->leads[0], g->leads[1], alpha, beta};
    ga_launch_primitive(&kernel, count_of(tile, g->m, g->n), (ga_operand[]){job->out, job->in[0], job->in[1]},
                        numbers);
    return true;
}
