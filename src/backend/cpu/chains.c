// Finds a program's chains, and the values that only chains read.
#include "backend/cpu/program.h"

// Whether a block's lanes lie side by side in an array, or at least those of each row that is taken alone.
static bool lies_in_order(const ga_program *p, const ga_access *access, int sides) {
    dim_t strides[3] = {0, ga_stride_along(access, p->side_axes[0]),
                        ga_stride_along(access, p->side_axes[1])};
    for (int t = 0; t < access->count; t++)
        if (access->terms[t].boundary && ga_sides_of(p, 1U << access->terms[t].axis)) return false;
    if (sides != (GA_ALONG | GA_ACROSS)) return strides[sides] == 1;
    return strides[GA_ALONG] == 1 &&
           (p->tile[0] >= GA_STRIP_LANES || (strides[GA_ACROSS] == p->tile[0] && ga_takes_whole_rows(p)));
}

static bool has_link(const ga_program *p, const ga_step *step, const ga_instruction *own) {
    if (step->action == GA_DO_STORE) {
        // A step that has a loop of its own writes for the store.
        const ga_instruction *value = &p->instructions[own->in[0] / 2];
        bool written = value->store != GA_NONE && value->chain_end == GA_NONE &&
                       p->nest->steps[own->in[0] / 2].action == GA_DO_APPLY && step->type == step->gives;
        return !written && !ga_scatters(step) && own->sides && lies_in_order(p, &p->nest->accesses[step->item], own->sides);
    }
    // Other loads are read where they lie.
    if (step->action == GA_DO_LOAD)
        return own->held && own->broadcast == GA_NONE &&
               lies_in_order(p, &p->nest->accesses[step->item], own->sides);
    if (step->action == GA_DO_REDUCE)
        return step->op != ga_op_mul && (ga_folded_side(p, step) != GA_ALONG || p->tile[0] >= GA_STRIP_LANES);
    if (step->action != GA_DO_APPLY || own->broadcast != GA_NONE) return false;
    if (step->type != step->gives) return ga_chain_converts(step);
    if (ga_ops[step->op].operands == 1) return true;
    return ga_link_for(step->op) != GA_NO_LINK && (step->op != ga_op_div || !ga_is_integer(step->type));
}

static bool can_chain(const ga_program *p, int index) {
    const ga_step *step = &p->nest->steps[index];
    const ga_instruction *own = &p->instructions[index];
    int sides = ga_operand_sides(p, index);
    return own->live && step->action < GA_DO_OPEN && p->loops->chains[step->gives] && !own->once &&
           !own->repeated && own->original == GA_NONE &&
           (sides & GA_ALONG ? p->tile[0] : 1) * (sides & GA_ACROSS ? p->tile[1] : 1) >= GA_STRIP_LANES &&
           has_link(p, step, own);
}

// Whether a step may run before a chain's earlier steps.
static bool can_overtake(const ga_program *p, int index) {
    const ga_instruction *own = &p->instructions[index];
    return !own->live || own->once || own->original != GA_NONE ||
           (p->nest->steps[index].action <= GA_DO_LOAD && !can_chain(p, index));
}

// Of an entry of a machine's values.
static ga_readers *readers_of(ga_program *p, int entry) {
    return &p->instructions[entry / 2].readers[entry % 2];
}

// `running` is the entry of the running value. Returns that after this step.
static int join(ga_program *p, int index, int running) {
    const ga_step *step = &p->nest->steps[index];
    ga_instruction *own = &p->instructions[index];
    for (int k = 0; k < ga_operands_of(step); k++) {
        ga_readers *count = readers_of(p, own->in[k]);
        // A chain of doubles cannot widen the narrow types as it reads.
        count->as_strips += step->gives != f64 || ga_size(p->nest->steps[own->in[k] / 2].type) >= 4;
        count->in_its_chain += p->instructions[own->in[k] / 2].chain_end == own->chain_end;
        if (own->in[k] != running || (own->running && step->op != ga_op_mul)) continue;
        own->running |= 1U << k;
        count->while_running++;
    }
    return step->action <= GA_DO_APPLY ? 2 * index : own->in[0];
}

// Returns the chain's last step.
static int find_chain(ga_program *p, int first) {
    const ga_nest *nest = p->nest;
    short members[GA_CHAIN_STEPS];
    int count = 0;
    for (int i = first; i < nest->step_count && count < GA_CHAIN_STEPS; i++) {
        if (can_overtake(p, i)) continue;
        if (!can_chain(p, i) || nest->steps[i].gives != nest->steps[first].gives ||
            ga_operand_sides(p, i) != ga_operand_sides(p, first))
            break;
        members[count++] = (short)i;
        p->instructions[i].chain_end = (short)i;
    }
    for (int k = 0; k < count; k++) p->instructions[members[k]].chain_end = members[count - 1];
    for (int k = 0, running = GA_NONE; k < count; k++) running = join(p, members[k], running);
    return count ? members[count - 1] : first;
}

void ga_find_chains(ga_program *p) {
    const ga_nest *nest = p->nest;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        for (int k = 0; k < 3 && own->live; k++)
            if (own->in[k] != GA_NONE) readers_of(p, own->in[k])->all++;
    }
    for (int first = 0; first < nest->step_count; first++)
        if (can_chain(p, first)) first = find_chain(p, first);
    for (int i = 0; i < nest->step_count; i++) {
        ga_instruction *own = &p->instructions[i];
        ga_readers value = own->readers[0], broadcast = own->readers[1];
        own->unpacked_broadcast =
            broadcast.as_strips == broadcast.all && own->sides && p->tile[0] >= GA_STRIP_LANES;
        if (own->held || own->broadcast != GA_NONE) continue;
        own->unpacked = nest->steps[i].action == GA_DO_LOAD && own->original == GA_NONE && own->sides && !own->contested &&
                        value.as_strips == value.all;
        if (own->chain_end == GA_NONE || nest->steps[i].action != GA_DO_APPLY) continue;
        own->local = value.in_its_chain == value.all;
        own->unwritten = value.while_running == value.all;
    }
}

bool ga_fills_register(const ga_program *p, int index) {
    const ga_step *step = &p->nest->steps[index];
    const ga_instruction *own = &p->instructions[index];
    if (own->broadcast != GA_NONE && !own->unpacked_broadcast) return true;
    if (own->sides != p->sides || own->original != GA_NONE || own->local || step->action > GA_DO_APPLY)
        return false;
    return !own->unpacked || !lies_in_order(p, &p->nest->accesses[step->item], own->sides);
}

int ga_chained_scale(const ga_program *p) {
    // The registers that are filled must stay in a near cache together.
    enum { FILLED_AT_FULL_SCALE = 1, FILLED_AT_HALF_SCALE = 4 };
    const ga_nest *nest = p->nest;
    int filled = 0;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_instruction *own = &p->instructions[i];
        if (!own->live || own->once || own->original != GA_NONE || nest->steps[i].action >= GA_DO_OPEN)
            continue;
        bool fills = ga_fills_register(p, i);
        if (own->chain_end == GA_NONE &&
            (own->unpacked ? fills : fills || ga_operand_sides(p, i) == p->sides))
            return 1;
        filled += fills;
    }
    return filled <= FILLED_AT_FULL_SCALE   ? GA_CHAINED_SCALE
           : filled <= FILLED_AT_HALF_SCALE ? GA_CHAINED_SCALE / 2
                                            : 1;
}
