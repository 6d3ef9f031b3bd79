// Interpolation.
#include <math.h>

#include "api/checks.h"
#include "api/writes.h"
#include "ops/signal/interpolate.h"

// The user's arguments for one axis.
typedef struct {
    af_array positions;
    int axis;
    double start, step;
} grid;

static const struct {
    const char *positions, *axis, *start, *step;
} names[] = {{"pos", "interp_dim", "idx_start", "idx_step"},
             {"pos0", "interp_dim0", "idx_start_dim0", "idx_step_dim0"},
             {"pos1", "interp_dim1", "idx_start_dim1", "idx_step_dim1"}};

static ga_array *positions_of(const grid *g, int name) {
    ga_array *p = ga_argument_array(g->positions, names[name].positions, GA_ON_ACTIVE_DEVICE);
    ga_check(p->type == f32 || p->type == f64, AF_ERR_ARG, "%s is %s; expected f32 or f64",
             names[name].positions, ga_types[p->type].name);
    ga_check(g->axis >= 0 && g->axis < AF_MAX_DIMS, AF_ERR_ARG, "%s is %d; expected 0 to 3", names[name].axis,
             g->axis);
    ga_check(isfinite(g->start), AF_ERR_ARG, "%s is %g; expected a finite number", names[name].start,
             g->start);
    ga_check(isfinite(g->step) && g->step != 0, AF_ERR_ARG, "%s is %g; expected a distance between elements",
             names[name].step, g->step);
    return p;
}

static void check_shapes(const ga_array *x, int count, const int *axes, ga_array *const *p) {
    if (count == 2) {
        ga_check(axes[0] != axes[1], AF_ERR_ARG, "interp_dim0 and interp_dim1 are both %d; expected two",
                 axes[0]);
        ga_in_shapes(p[0], "pos0", p[1], "pos1", false);
    }
    bool shared = true, matching = true;
    for (int d = 0; d < GA_RANK; d++) {
        if (d == axes[0] || d == axes[count - 1]) continue;
        shared &= p[0]->dims[d] == 1;
        matching &= p[0]->dims[d] == x->dims[d];
    }
    ga_check(shared || matching || !x->count || !p[0]->count, AF_ERR_SIZE,
             "%s is %s and in is %s; the lengths that are not interpolated must all match or all be 1",
             names[count - 1].positions, GA_TEXT_OF(p[0]->shape), GA_TEXT_OF(x->shape));
}

static ga_array *approx(af_array in, int count, const grid *grids, af_interp_type method, float off_grid) {
    ga_array *x = ga_in(in), *p[2];
    ga_check(ga_is_floating(x->type) && x->type != f16, AF_ERR_ARG, "in is %s; expected f32, f64, c32 or c64",
             ga_types[x->type].name);
    bool planar = method == AF_INTERP_BILINEAR || method == AF_INTERP_BILINEAR_COSINE ||
                  method == AF_INTERP_BICUBIC || method == AF_INTERP_BICUBIC_SPLINE;
    ga_check((unsigned)method <= AF_INTERP_BICUBIC_SPLINE && (count == 2 || !planar), AF_ERR_ARG,
             "method is %d; expected an af_interp_type for %d dimension%s", method, count,
             count == 2 ? "s" : "");
    int axes[2];
    for (int i = 0; i < count; i++) p[i] = positions_of(&grids[i], count - 1 + i), axes[i] = grids[i].axis;
    check_shapes(x, count, axes, p);
    if (ga_failed() || !x->count || !p[0]->count) return ga_new(x->type, GA_SHAPE(0));
    for (int i = 0; i < count; i++)
        p[i] = ga_grid_positions(p[i], grids[i].start, grids[i].step, x->dims[axes[i]]);
    return ga_interpolate_or(x, count, axes, p, method, off_grid);
}

af_err af_approx1(af_array *out, af_array in, af_array pos, af_interp_type method, float off_grid) {
    GA_BEGIN();
    return ga_return(out, approx(in, 1, &(grid){pos, 0, 0, 1}, method, off_grid));
}

af_err af_approx1_v2(af_array *out, af_array in, af_array pos, af_interp_type method, float off_grid) {
    GA_BEGIN();
    return ga_return_into(out, approx(in, 1, &(grid){pos, 0, 0, 1}, method, off_grid));
}

af_err af_approx1_uniform(af_array *out, af_array in, af_array pos, int interp_dim, double idx_start,
                          double idx_step, af_interp_type method, float off_grid) {
    GA_BEGIN();
    return ga_return(out, approx(in, 1, &(grid){pos, interp_dim, idx_start, idx_step}, method, off_grid));
}

af_err af_approx1_uniform_v2(af_array *out, af_array in, af_array pos, int interp_dim, double idx_start,
                             double idx_step, af_interp_type method, float off_grid) {
    GA_BEGIN();
    return ga_return_into(out,
                          approx(in, 1, &(grid){pos, interp_dim, idx_start, idx_step}, method, off_grid));
}

af_err af_approx2(af_array *out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                  float off_grid) {
    GA_BEGIN();
    grid grids[] = {{pos0, 0, 0, 1}, {pos1, 1, 0, 1}};
    return ga_return(out, approx(in, 2, grids, method, off_grid));
}

af_err af_approx2_v2(af_array *out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                     float off_grid) {
    GA_BEGIN();
    grid grids[] = {{pos0, 0, 0, 1}, {pos1, 1, 0, 1}};
    return ga_return_into(out, approx(in, 2, grids, method, off_grid));
}

af_err af_approx2_uniform(af_array *out, af_array in, af_array pos0, int interp_dim0, double idx_start_dim0,
                          double idx_step_dim0, af_array pos1, int interp_dim1, double idx_start_dim1,
                          double idx_step_dim1, af_interp_type method, float off_grid) {
    GA_BEGIN();
    grid grids[] = {{pos0, interp_dim0, idx_start_dim0, idx_step_dim0},
                    {pos1, interp_dim1, idx_start_dim1, idx_step_dim1}};
    return ga_return(out, approx(in, 2, grids, method, off_grid));
}

af_err af_approx2_uniform_v2(af_array *out, af_array in, af_array pos0, int interp_dim0,
                             double idx_start_dim0, double idx_step_dim0, af_array pos1, int interp_dim1,
                             double idx_start_dim1, double idx_step_dim1, af_interp_type method,
                             float off_grid) {
    GA_BEGIN();
    grid grids[] = {{pos0, interp_dim0, idx_start_dim0, idx_step_dim0},
                    {pos1, interp_dim1, idx_start_dim1, idx_step_dim1}};
    return ga_return_into(out, approx(in, 2, grids, method, off_grid));
}
