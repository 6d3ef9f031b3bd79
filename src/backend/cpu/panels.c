#include "backend/cpu/panels.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/libraries.h"
#include "backend/cpu/loops.h"
#include "core/call.h"
#include "core/team.h"

// Sharing out.

enum {
    // Of a tile. They share the time that copying a panel takes.
    LEAST_COLUMNS = 48,
    MOST_COLUMNS = 192,
    COLUMN_STEP = 24,        // a multiple of the columns whose sums are in the registers together
    TERMS_PER_OPERATION = 4, // on an element in memory, which ga_task_size() counts
};

typedef struct {
    const ga_panel_product *product;
    const ga_panel_loops *loops;
    dim_t columns;                   // of a whole tile
    dim_t down, across, count, each; // tiles: of a matrix, both ways; of the batch; and of a task
    char *room;
    size_t member_bytes;
} tiling;

static void run_tiles(void *data, dim_t task, int member) {
    const tiling *t = data;
    for (dim_t i = task * t->each; i < ga_min(t->count, (task + 1) * t->each); i++) {
        dim_t column = i / t->down % t->across * t->columns;
        t->loops->run(t->product, &(ga_tile){i / t->down / t->across, i % t->down * t->loops->lanes, column,
                                             (int)ga_min(t->columns, t->product->n - column),
                                             t->room + member * t->member_bytes});
    }
}

// Tiles are as wide as may be, as long as each thread has one.
static void multiply(af_dtype type, const ga_panel_product *p) {
    tiling t = {.product = p, ga_cpu_loops()->panels[type]};
    t.down = ga_div_up(p->m, t.loops->lanes);
    dim_t parts = ga_max(ga_div_up(p->n, MOST_COLUMNS),
                         ga_min(ga_team_size() / (t.down * p->batch), p->n / LEAST_COLUMNS));
    t.columns = ga_min(ga_div_up(p->n, parts * COLUMN_STEP) * COLUMN_STEP, p->n);
    t.across = ga_div_up(p->n, t.columns);
    t.count = t.down * t.across * p->batch;
    dim_t results = t.loops->lanes * t.columns;
    t.each = ga_task_size(t.count, (double)results * (double)p->k / TERMS_PER_OPERATION);
    t.member_bytes = GA_PANEL_BYTES + (size_t)ga_div_up(results * (dim_t)ga_size(type), GA_LINE) * GA_LINE;
    dim_t tasks = ga_div_up(t.count, t.each);
    char *memory = ga_malloc(GA_LINE + (tasks > 1 ? ga_team_size() : 1) * t.member_bytes);
    if (!memory) return;
    t.room = ga_next_line(memory);
    ga_parallel(tasks, run_tiles, &t);
    free(memory);
}

// Matrix products.

static ga_panel_matrix factor_of(const ga_job *job, int k) {
    const ga_gemm_shape *g = &job->gemm;
    bool plain = g->ops[k] == AF_MAT_NONE;
    return (ga_panel_matrix){ga_address(&job->in[k]),
                             {plain ? 1 : g->leads[k], plain ? g->leads[k] : 1, g->steps[k]}};
}

// The baseline has no fused multiply-add, so it is slower than OpenBLAS as soon as that has set itself up.
static bool has_panels(af_dtype type, double terms) {
    enum { BASELINE_BYTES = 16, BASELINE_TERMS = 1 << 18 };
    return ga_cpu_loops()->panels[type] &&
           (ga_cpu_loops()->vector_bytes > BASELINE_BYTES || terms <= BASELINE_TERMS);
}

// OpenBLAS copies both factors and clears the result first, and wakes its threads. That pays once the
// matrices no longer fit the second-level cache. As in any BLAS, an alpha of 0 must leave the factors unread.
static bool suits_panels(af_dtype type, const ga_gemm_shape *g) {
    enum { LONGEST = 1024, MOST_TERMS = 1 << 24 };
    if (g->m == 1 || g->n == 1 || ga_max(ga_max(g->m, g->n), g->k) > LONGEST) return false;
    dim_t terms = g->m * g->n * g->k;
    return terms <= MOST_TERMS && has_panels(type, (double)terms) && !ga_is_zero(type, g->alpha);
}

size_t ga_cpu_gemm(void *stream, const ga_job *job) {
    const ga_gemm_shape *g = &job->gemm;
    if (!suits_panels(job->out.type, g)) return ga_openblas_gemm(stream, job);
    ga_panel_matrix out = {ga_address(&job->out), {1, g->out_lead, g->out_step}};
    multiply(job->out.type, &(ga_panel_product){g->m, g->n, g->k, g->batch, out, factor_of(job, 0),
                                                factor_of(job, 1), g->alpha, g->beta, NULL});
    return 0;
}

// Layers. Without strides, the gradient by the images is a layer too, whose taps run backwards.

static dim_t area_of(const dim_t *dims) { return dims[0] * dims[1]; }

// Whether every place that a window's tap could have in a channel, padding included, fits an int.
static bool has_short_places(const ga_layer_shape *layer) {
    double reach = 1;
    for (int d = 0; d < 2; d++)
        reach *= (double)layer->dims[GA_LAYER_IMAGES][d] + 2.0 * (double)layer->padding[d] +
                 (double)layer->stride[d] +
                 (double)layer->dilation[d] * (double)layer->dims[GA_LAYER_FILTERS][d];
    return reach < INT_MAX / 2 && ga_layer_bytes(layer, GA_LAYER_FILTERS) < INT_MAX;
}

// A panel has the windows of one image only, is copied for the sake of all the result's channels, and meets
// all the filters. So small images with large filters are better off as one product for many images.
static bool fills_panels(const ga_layer_shape *layer) {
    enum { LEAST_WINDOWS = 16, MANY_WINDOWS = 128, FEW_CHANNELS = 4, FEW_FILTERS = 8 };
    const dim_t *filters = layer->dims[GA_LAYER_FILTERS];
    bool cached = ga_layer_bytes(layer, GA_LAYER_FILTERS) < GA_UNCACHED_BYTES;
    return area_of(layer->dims[layer->wanted]) >= (cached ? LEAST_WINDOWS : MANY_WINDOWS) &&
           (layer->wanted == GA_LAYER_RESULTS || filters[2] >= FEW_CHANNELS || filters[3] < FEW_FILTERS);
}

size_t ga_cpu_plan_layer(void *stream, const ga_job *job) {
    (void)stream;
    const ga_layer_shape *layer = &job->layer;
    const dim_t *filters = layer->dims[GA_LAYER_FILTERS];
    bool dense = layer->stride[0] == 1 && layer->stride[1] == 1;
    double terms =
        (double)area_of(layer->dims[GA_LAYER_RESULTS]) * (double)(area_of(filters) * filters[2] * filters[3]);
    *job->planned = (layer->wanted == GA_LAYER_RESULTS || (layer->wanted == GA_LAYER_IMAGES && dense)) &&
                    has_panels(layer->type, terms) && has_short_places(layer) && fills_panels(layer);
    return 0;
}

// Exchanges the channels and the filters.
static void turn_filters(char *to, const char *from, const ga_layer_shape *layer) {
    const dim_t *dims = layer->dims[GA_LAYER_FILTERS];
    size_t bytes = (size_t)area_of(dims) * ga_size(layer->type);
    for (dim_t c = 0; c < dims[2]; c++)
        for (dim_t f = 0; f < dims[3]; f++, to += bytes) memcpy(to, from + (f * dims[2] + c) * bytes, bytes);
}

static double element_of(af_dtype type, const void *first, dim_t i) {
    return type == f32 ? ((const float *)first)[i] : ((const double *)first)[i];
}

static bool are_finite(af_dtype type, const void *first, dim_t count) {
    bool finite = true;
    for (dim_t i = 0; i < count; i++) finite &= isfinite(element_of(type, first, i)) != 0;
    return finite;
}

// The place in a channel of a window's tap, or -1 outside the image.
static dim_t place_of(const ga_panel_windows *w, dim_t window, dim_t tap) {
    dim_t x = w->origin[0] + w->stride[0] * (window % w->across) + w->spacing[0] * (tap % w->taps[0]);
    dim_t y = w->origin[1] + w->stride[1] * (window / w->across) + w->spacing[1] * (tap / w->taps[0]);
    return x >= 0 && x < w->pixels[0] && y >= 0 && y < w->pixels[1] ? x + y * w->pixels[0] : -1;
}

static double sum_inside(af_dtype type, const ga_panel_product *p, dim_t matrix, dim_t window, dim_t column) {
    const ga_panel_windows *w = p->windows;
    dim_t taps = (dim_t)w->taps[0] * w->taps[1], area = (dim_t)w->pixels[0] * w->pixels[1];
    double sum = 0;
    for (dim_t tap = 0; tap < taps; tap++) {
        dim_t place = place_of(w, window, tap);
        for (dim_t k = tap; k < p->k && place >= 0; k += taps, place += area)
            sum += element_of(type, p->left.first, matrix * p->left.strides[2] + place) *
                   element_of(type, p->right.first, column * p->k + k);
    }
    return sum;
}

// In a gradient, a tap outside the image is no term at all. The zeros that stand for it would make NaN of a
// weight that is not finite, so this adds up the windows at the edges again without them.
static void redo_edges(af_dtype type, const ga_panel_product *p) {
    dim_t last_tap = (dim_t)p->windows->taps[0] * p->windows->taps[1] - 1;
    for (dim_t window = 0; window < p->m; window++) {
        if (place_of(p->windows, window, 0) >= 0 && place_of(p->windows, window, last_tap) >= 0) continue;
        for (dim_t plane = 0; plane < p->n * p->batch; plane++) {
            ga_value sum = ga_value_from(type, sum_inside(type, p, plane / p->n, window, plane % p->n), 0);
            memcpy((char *)p->out.first + (plane * p->m + window) * ga_size(type), &sum, ga_size(type));
        }
    }
}

size_t ga_cpu_layer(void *stream, const ga_job *job) {
    (void)stream;
    const ga_layer_shape *layer = &job->layer;
    bool back = layer->wanted == GA_LAYER_IMAGES;
    ga_layer_array given = back ? GA_LAYER_RESULTS : GA_LAYER_IMAGES;
    const dim_t *in = layer->dims[given], *out = layer->dims[layer->wanted],
                *taps = layer->dims[GA_LAYER_FILTERS];
    void *filters = ga_address(&job->in[GA_LAYER_FILTERS]);
    if (back && !job->scratch) return ga_layer_bytes(layer, GA_LAYER_FILTERS);
    if (back) turn_filters(job->scratch, filters, layer);

    ga_panel_windows w = {.across = (int)out[0]};
    for (int d = 0; d < 2; d++) {
        w.pixels[d] = (int)in[d], w.taps[d] = (int)taps[d], w.stride[d] = (int)layer->stride[d];
        w.origin[d] = (int)(back ? layer->padding[d] : -layer->padding[d]);
        w.spacing[d] = (int)(back ? -layer->dilation[d] : layer->dilation[d]);
    }
    dim_t m = area_of(out), n = out[2], k = area_of(taps) * in[2];
    ga_panel_product p = {m,
                          n,
                          k,
                          in[3],
                          .out = {ga_address(&job->out), {1, m, m * n}},
                          .left = {ga_address(&job->in[given]), {[2] = area_of(in) * in[2]}},
                          .right = {back ? job->scratch : filters, {1, k, 0}},
                          ga_value_from(layer->type, 1, 0),
                          ga_value_from(layer->type, 0, 0),
                          &w};
    multiply(layer->type, &p);
    if (back && !ga_failed() && !are_finite(layer->type, filters, n * k)) redo_edges(layer->type, &p);
    return 0;
}
