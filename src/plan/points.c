// Follows points through maps and slices, for both partitioning and lowering.
#include "plan/planner.h"

#define GA_INDEX dim_t
#include "kernels/prelude.h"

#include "kernels/boundaries.h"

bool ga_project(ga_point *point, const ga_array *x) {
    bool dropped = false;
    for (int d = 0; d < GA_RANK && !point->flat; d++) {
        if (x->dims[d] > 1 || (!point->at[d].step && !point->at[d].base && !point->formulas[d])) continue;
        point->at[d] = (ga_coordinate){0};
        point->formulas[d] = 0;
        dropped = true;
    }
    return dropped;
}

static dim_t inside(ga_boundary boundary, dim_t i, dim_t period) {
    return boundary == GA_WRAP     ? ga_wrap(i, period)
           : boundary == GA_MIRROR ? ga_mirror(i, period)
                                   : ga_clamp(i, period);
}

// The coordinate that a map with a boundary makes of `at`. False if that would take two boundaries.
static bool compose_bounded(ga_coordinate *result, ga_coordinate map, ga_coordinate at) {
    dim_t shift = at.base + map.shift;
    if (at.boundary == GA_WRAP && map.boundary == GA_WRAP && at.period % map.period == 0) {
        shift += at.shift;
    } else if (at.boundary == GA_CLAMP && map.boundary == GA_CLAMP) {
        // They are one clamp, to what the second leaves of the first's range.
        dim_t low = ga_clamp(shift, map.period), high = ga_clamp(shift + at.period - 1, map.period);
        map.base += map.step * low;
        map.period = high - low + 1;
        shift += at.shift - low;
    } else if (at.boundary != GA_STRAIGHT) {
        return false;
    }
    dim_t cycle = map.boundary == GA_MIRROR ? 2 * map.period : map.period;
    if (map.boundary != GA_CLAMP) shift = (shift % cycle + cycle) % cycle;
    *result = at.step
                  ? (ga_coordinate){at.axis, map.boundary, map.base, map.step, shift, map.period}
                  : (ga_coordinate){.base = map.base + map.step * inside(map.boundary, shift, map.period)};
    return at.step == 0 || at.step == 1;
}

// `formulas` may be null.
static bool compose(ga_planner *p, ga_point *inner, const ga_point *outer, const ga_array *input,
                    const ga_coordinate *map, const int *formulas) {
    *inner = (ga_point){.flat = 0};
    for (int d = 0; d < input->rank; d++) {
        if (input->dims[d] == 1) continue;
        ga_coordinate at = outer->at[map[d].axis];
        int formula = outer->formulas[map[d].axis];
        inner->at[d].base = map[d].base;
        inner->formulas[d] = formulas ? formulas[d] : 0;
        if (!map[d].step) continue;
        if (map[d].boundary == GA_STRAIGHT) {
            inner->at[d] = at;
            inner->at[d].base = map[d].base + map[d].step * (at.base + map[d].shift);
            inner->at[d].step *= map[d].step;
            inner->formulas[d] = ga_formula_of(p, inner->formulas[d], map[d].step, formula);
            continue;
        }
        at.base += ga_fixed_offset(p, formula);
        if (!compose_bounded(&inner->at[d], map[d], at)) return false;
    }
    return true;
}

bool ga_point_through(ga_planner *p, ga_point *inner, const ga_point *outer, int v) {
    const ga_array *x = ga_node_of(p, v), *input = ga_node_of(p, ga_input(p, v, 0));
    if (x->kind == GA_MAP) return compose(p, inner, outer, input, x->map, NULL);
    ga_coordinate map[GA_RANK];
    int begins[GA_RANK];
    for (int d = 0; d < input->rank; d++) {
        map[d] = (ga_coordinate){.axis = d, .step = x->selection->steps[d]};
        begins[d] = ga_begin_of(p, v, d, input->dims[d]);
        if (p->of[v].fixed) map[d].base = ga_fixed_offset(p, begins[d]);
    }
    return compose(p, inner, outer, input, map, p->of[v].fixed ? NULL : begins);
}

void ga_point_after_shift(ga_planner *p, ga_point *outer, const ga_point *inner, int v) {
    const ga_array *x = ga_node_of(p, v);
    ga_coordinate back[GA_RANK];
    for (int d = 0; d < x->rank; d++) {
        back[d] = x->map[d];
        back[d].shift = -back[d].shift;
    }
    ga_assert(compose(p, outer, inner, x, back, NULL));
}

bool ga_is_shift(const ga_array *x, const ga_array *input) {
    bool shift = x->kind == GA_MAP && ga_same_shape(x->shape, input->shape);
    for (int d = 0; shift && d < x->rank; d++) {
        ga_coordinate c = x->map[d];
        shift =
            x->dims[d] == 1 || (c.axis == d && c.step == 1 && !c.base &&
                                (c.boundary ? c.boundary == GA_WRAP && c.period == x->dims[d] : !c.shift));
    }
    return shift;
}
