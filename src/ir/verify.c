#include "core/call.h"
#include "ir/nest.h"

typedef struct {
    const ga_nest *nest;
    int loop;                          // the innermost that is open
    int repeat, again;                 // the steps of the counted loop, once it has been met
    unsigned char homes[GA_ALL_STEPS]; // the loop in which each earlier step's value can be read
} verifier;

static bool is_open(const verifier *v, int loop) {
    int around = v->loop;
    while (around && around != loop) around = v->nest->loops[around].parent;
    return around == loop;
}

static bool is_axis_open(const verifier *v, int axis) {
    for (int loop = 0; loop < v->nest->loop_count; loop++)
        for (int i = 0; i < v->nest->loops[loop].count; i++)
            if (v->nest->loops[loop].axes[i] == axis) return is_open(v, loop);
    return false;
}

static void verify_access(const verifier *v, const ga_step *step) {
    if (!ga_assert(step->item >= 0 && step->item < v->nest->access_count)) return;
    const ga_access *access = &v->nest->accesses[step->item];
    ga_assert(ga_in_memory(access) == (step->action != GA_DO_PLACE && step->action != GA_DO_DRAW));
    for (const ga_term *term = access->terms; term < access->terms + access->count; term++) {
        ga_assert(is_axis_open(v, term->axis));
        ga_assert(term->boundary ? term->period > 0 : !term->shift);
        // No two rounds of a plain store have one place.
        if (term->boundary && step->action == GA_DO_STORE)
            ga_assert(term->boundary == GA_WRAP && term->period >= v->nest->extents[term->axis]);
    }
    ga_assert(access->like <= step->item && v->nest->accesses[access->like].buffer == access->buffer);
}

static void verify_operands(const verifier *v, int index) {
    const ga_step *steps = v->nest->steps, *step = &steps[index];
    for (int k = 0; k < 3; k++) {
        int in = step->in[k];
        if (in == GA_NONE) continue;
        ga_assert(in < index && steps[in].action < GA_DO_STORE && is_open(v, v->homes[in]));
        ga_assert(index < v->again || in <= v->repeat || in >= v->again);
    }
    if (ga_failed()) return;
    if (step->action == GA_DO_STORE) ga_assert(steps[step->in[0]].gives == ga_types[step->type].compute);
    if (ga_scatters(step))
        ga_assert(step->op == GA_REPLACE || (step->type == step->gives && !ga_is_complex(step->type)));
    if (step->action == GA_DO_NEXT)
        ga_assert(steps[step->in[1]].action == GA_DO_CARRY && steps[step->in[0]].action != GA_DO_CARRY &&
                  ga_size(steps[step->in[0]].gives) == ga_size(step->type) && index < v->again);
    if (step->action == GA_DO_CUSTOM)
        ga_assert(steps[step->in[0]].action == GA_DO_PASS && steps[step->in[1]].action == GA_DO_VALUE);
    if (step->action != GA_DO_APPLY) return;
    ga_assert(ga_op_takes(step->op, step->type));
    for (int k = 0; k < ga_ops[step->op].operands; k++)
        if (ga_assert(step->in[k] != GA_NONE) && (k || step->op != ga_op_select))
            ga_assert(ga_size(steps[step->in[k]].gives) == ga_size(step->type));
}

void ga_verify_nest(const ga_nest *nest) {
    verifier v = {.nest = nest};
    int stores = 0;
    for (int i = 0; i < nest->step_count && !ga_failed(); i++) {
        const ga_step *step = &nest->steps[i];
        v.homes[i] = (unsigned char)(ga_accumulates(step) ? nest->loops[v.loop].parent : v.loop);
        if (step->action == GA_DO_OPEN) {
            ga_assert(nest->loops[step->item].parent == v.loop &&
                      nest->steps[step->in[0]].action == GA_DO_CLOSE);
            v.loop = step->item;
        } else if (step->action == GA_DO_CLOSE) {
            ga_assert(step->item == v.loop);
            v.loop = nest->loops[v.loop].parent;
        } else if (step->action == GA_DO_REPEAT) {
            ga_assert(!v.again && nest->loop_count == 1 && nest->repeats &&
                      nest->steps[step->in[0]].action == GA_DO_AGAIN);
            v.repeat = i, v.again = step->in[0];
        } else {
            verify_operands(&v, i);
        }
        if (ga_accumulates(step)) ga_assert(step->item == v.loop);
        if (ga_has_access(step)) verify_access(&v, step);
        stores += step->action == GA_DO_STORE;
    }
    ga_assert(!v.loop && stores && stores <= GA_MAX_OUTPUTS);
    ga_assert(!nest->in_order || (!nest->row && !nest->splits));
}
