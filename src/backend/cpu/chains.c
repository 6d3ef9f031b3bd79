// Finds a program's chains, and the values that only chains read.
#include "backend/cpu/program.h"

enum { NONE = -1 };

// Whether a block's lanes lie side by side in an array, or at least those of each row that is taken alone.
static bool lies_in_order(const ga_program *p, const ga_access *access, int shape) {
    dim_t strides[3] = {0, ga_stride_along(access, p->sides[0]), ga_stride_along(access, p->sides[1])};
    for (int t = 0; t < access->count; t++)
        if (access->terms[t].fold && ga_shape_of(p, 1U << access->terms[t].axis)) return false;
    if (shape != (GA_ALONG | GA_ACROSS)) return strides[shape] == 1;
    return strides[GA_ALONG] == 1 &&
           (p->tile[0] >= GA_STRIP_LANES || (strides[GA_ACROSS] == p->tile[0] && ga_takes_whole_rows(p)));
}

static bool has_link(const ga_program *p, const ga_step *step, const ga_instruction *own) {
    if (step->action == GA_DO_STORE) {
        // A step that has a loop of its own writes for the store.
        const ga_instruction *value = &p->instructions[own->in[0] / 2];
        bool written = value->store != NONE && value->chain_end == NONE &&
                       p->plan->steps[own->in[0] / 2].action == GA_DO_APPLY && step->type == step->gives;
        return !written && own->shape && lies_in_order(p, &p->plan->accesses[step->item], own->shape);
    }
    // Other loads are read where they lie.
    if (step->action == GA_DO_LOAD)
        return own->kept && own->spread == NONE &&
               lies_in_order(p, &p->plan->accesses[step->item], own->shape);
    if (step->action == GA_DO_FOLD)
        return step->op != ga_op_mul && (ga_folded_side(p, step) != GA_ALONG || p->tile[0] >= GA_STRIP_LANES);
    if (step->action != GA_DO_APPLY || own->spread != NONE) return false;
    if (step->type != step->gives) return ga_chain_converts(step);
    if (ga_ops[step->op].operands == 1) return true;
    return ga_link_for(step->op) != GA_NO_LINK && (step->op != ga_op_div || !ga_is_integer(step->type));
}

static bool can_chain(const ga_program *p, int index) {
    const ga_step *step = &p->plan->steps[index];
    const ga_instruction *own = &p->instructions[index];
    int shape = ga_shape_taken(p, index);
    return own->live && step->action < GA_DO_OPEN && p->loops->chains[step->gives] && !own->once &&
           !own->repeated && own->twin == NONE &&
           (shape & GA_ALONG ? p->tile[0] : 1) * (shape & GA_ACROSS ? p->tile[1] : 1) >= GA_STRIP_LANES &&
           has_link(p, step, own);
}

// Whether a step may run before a chain's earlier steps.
static bool can_overtake(const ga_program *p, int index) {
    const ga_instruction *own = &p->instructions[index];
    return !own->live || own->once || own->twin != NONE ||
           (p->plan->steps[index].action <= GA_DO_LOAD && !can_chain(p, index));
}

// For each place among a machine's values, the steps that read it.
typedef struct {
    short all, loosely, in_its_chain, while_running;
} readers;

// `held` is the place of the running value. Returns that after this step.
static int join(ga_program *p, int index, int held, readers *counts) {
    const ga_step *step = &p->plan->steps[index];
    ga_instruction *own = &p->instructions[index];
    for (int k = 0; k < ga_operands_of(step); k++) {
        readers *count = &counts[own->in[k]];
        // A double is too far from the narrow types.
        count->loosely += step->gives != f64 || ga_size(p->plan->steps[own->in[k] / 2].type) >= 4;
        count->in_its_chain += p->instructions[own->in[k] / 2].chain_end == own->chain_end;
        if (own->in[k] != held || (own->running && step->op != ga_op_mul)) continue;
        own->running |= 1U << k;
        count->while_running++;
    }
    return step->action <= GA_DO_APPLY ? 2 * index : own->in[0];
}

// Returns the chain's last step.
static int find_chain(ga_program *p, int first, readers *counts) {
    const ga_plan *plan = p->plan;
    short members[GA_CHAIN_STEPS];
    int count = 0;
    for (int i = first; i < plan->step_count && count < GA_CHAIN_STEPS; i++) {
        if (can_overtake(p, i)) continue;
        if (!can_chain(p, i) || plan->steps[i].gives != plan->steps[first].gives ||
            ga_shape_taken(p, i) != ga_shape_taken(p, first))
            break;
        members[count++] = (short)i;
        p->instructions[i].chain_end = (short)i;
    }
    for (int k = 0; k < count; k++) p->instructions[members[k]].chain_end = members[count - 1];
    for (int k = 0, held = NONE; k < count; k++) held = join(p, members[k], held, counts);
    return count ? members[count - 1] : first;
}

void ga_find_chains(ga_program *p) {
    const ga_plan *plan = p->plan;
    readers counts[2 * GA_ALL_STEPS];
    for (int i = 0; i < plan->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        counts[2 * i] = counts[2 * i + 1] = (readers){0};
        for (int k = 0; k < 3 && own->live; k++)
            if (own->in[k] != NONE) counts[own->in[k]].all++;
    }
    for (int first = 0; first < plan->step_count; first++)
        if (can_chain(p, first)) first = find_chain(p, first, counts);
    for (int i = 0; i < plan->step_count; i++) {
        ga_instruction *own = &p->instructions[i];
        readers value = counts[2 * i], spread = counts[2 * i + 1];
        own->loosely_spread = spread.loosely == spread.all && own->shape && p->tile[0] >= GA_STRIP_LANES;
        if (own->kept || own->spread != NONE) continue;
        own->loose = plan->steps[i].action == GA_DO_LOAD && own->twin == NONE && own->shape &&
                     value.loosely == value.all;
        if (own->chain_end == NONE || plan->steps[i].action != GA_DO_APPLY) continue;
        own->local = value.in_its_chain == value.all;
        own->unwritten = value.while_running == value.all;
    }
}

bool ga_fills_register(const ga_program *p, int index) {
    const ga_step *step = &p->plan->steps[index];
    const ga_instruction *own = &p->instructions[index];
    if (own->spread != NONE && !own->loosely_spread) return true;
    if (own->shape != p->shape || own->twin != NONE || own->local || step->action > GA_DO_APPLY) return false;
    return !own->loose || !lies_in_order(p, &p->plan->accesses[step->item], own->shape);
}

int ga_chained_scale(const ga_program *p) {
    const ga_plan *plan = p->plan;
    int filled = 0;
    for (int i = 0; i < plan->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        if (!own->live || own->once || own->twin != NONE || plan->steps[i].action >= GA_DO_OPEN) continue;
        bool fills = ga_fills_register(p, i);
        if (own->chain_end == NONE && (own->loose ? fills : fills || ga_shape_taken(p, i) == p->shape))
            return 1;
        filled += fills;
    }
    return filled <= 1 ? GA_CHAINED_SCALE : filled <= 4 ? GA_CHAINED_SCALE / 2 : 1;
}
