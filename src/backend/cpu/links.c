// Lists what a chain does to one block, and has it done.
#include "backend/cpu/machine.h"

#include <assert.h>

enum { GROUP = GA_GROUP_LANES };

static inline ga_strips operand_of(const ga_machine *m, const ga_step *step, const ga_instruction *own,
                                   int k) {
    const ga_instruction *in = &m->p->instructions[own->in[k] / 2];
    af_dtype type = step->action == GA_DO_STORE ? step->gives : step->type;
    if (own->in[k] & 1 ? in->loosely_spread : in->loose) {
        ga_strips loose = m->loose[own->in[k] / 2];
        if (ga_size(loose.type) == ga_size(type)) loose.type = type;
        return loose;
    }
    bool uniform = own->uniform >> k & 1;
    if (uniform || in->local) return (ga_strips){(char *)ga_input_of(m, own, k), 0, 0, type, uniform};
    return ga_packed_strips(m, ga_input_of(m, own, k), type, ga_shape_taken(m->p, own - m->p->instructions));
}

static void add_link(ga_machine *m, int action, ga_strips operand) {
    assert(m->chain.count < GA_LENGTH(m->chain.links));
    m->chain.links[m->chain.count++] = (ga_link){action, operand, NULL};
}

static void move(ga_machine *m, int action, ga_strips operand) {
    add_link(m, action + operand.type, operand);
}

static void add_arithmetic(ga_machine *m, const ga_step *step, const ga_instruction *own) {
    if (own->running == 3 || (own->in[0] == own->in[1] && step->op == ga_op_mul)) {
        add_link(m, GA_LINK_SQUARE, (ga_strips){ga_register_at(m, 0), 0, 0, 0, 0});
        return;
    }
    bool reversed = own->running == 2;
    ga_strips other = operand_of(m, step, own, !reversed);
    if (other.type != step->gives) {
        // Only reading widens, so the operands change places.
        ga_strips aside = {ga_register_at(m, 0), 0, 0, step->gives, false};
        move(m, GA_LINK_WRITE, aside);
        if (own->in[0] != own->in[1]) move(m, GA_LINK_READ, other);
        other = aside, reversed = !reversed;
    }
    add_link(m, ga_link_for(step->op) + reversed, other);
}

// A row is folded into a group of the step's second register, and the groups are folded after the chain.
static void add_fold(ga_machine *m, const ga_step *step, const ga_instruction *own, int index) {
    int op = ga_link_for(step->op) / 2;
    if (ga_folded_side(m->p, step) != GA_ALONG) {
        ga_strips kept =
            ga_packed_strips(m, ga_register_at(m, own->own), step->type, ga_shape_taken(m->p, index));
        if (ga_folded_side(m->p, step) && !ga_keeps_block(m->p, step)) kept.pitch = 0;
        add_link(m, GA_LINK_GATHER + op, kept);
        return;
    }
    char *groups = ga_register_at(m, own->second);
    m->p->loops->memory[step->type]->fill(groups, ga_input_of(m, own, 1), ga_height_of(m, m->p->shape));
    add_link(m, GA_LINK_FOLD + op,
             (ga_strips){groups, GROUP * (dim_t)ga_size(step->type), 0, step->type, false});
    assert(m->fold_count < GA_LENGTH(m->folds));
    m->folds[m->fold_count++] = (short)index;
}

static void run_chain(ga_machine *m, af_dtype type, int shape) {
    ga_chain *chain = &m->chain;
    chain->width = ga_width_of(m, shape), chain->height = ga_height_of(m, shape);
    bool one_row = chain->height > 1;
    for (const ga_link *link = chain->links; one_row && link < chain->links + chain->count; link++)
        one_row = link->operand.pitch == chain->width * link->operand.advance;
    if (one_row) chain->width *= chain->height, chain->height = 1;
    m->p->loops->chains[type](chain, &m->ahead, m->chained);
    for (int k = 0; k < m->fold_count; k++) {
        const ga_instruction *own = &m->p->instructions[m->folds[k]];
        m->p->loops->folds[type]->rows(m->p->plan->steps[m->folds[k]].op,
                                       (ga_found){ga_register_at(m, own->own), NULL},
                                       (ga_found){ga_register_at(m, own->second), NULL}, GROUP,
                                       ga_height_of(m, shape), ga_input_of(m, own, 1));
    }
    chain->count = m->chained = m->fold_count = 0;
}

void ga_extend_chain(ga_machine *m, int index) {
    const ga_step *step = &m->p->plan->steps[index];
    const ga_instruction *own = &m->p->instructions[index];
    int shape = ga_shape_taken(m->p, index);
    m->chained += own->lines;
    if (step->action == GA_DO_LOAD)
        move(m, GA_LINK_READ, ga_array_strips(m, step, own));
    else if (!own->running)
        move(m, GA_LINK_READ, operand_of(m, step, own, 0));
    if (step->action == GA_DO_STORE) {
        ga_strips out = ga_array_strips(m, step, own);
        add_link(m, own->streams ? GA_LINK_STREAM : GA_LINK_WRITE + out.type, out);
    } else if (step->action == GA_DO_FOLD) {
        add_fold(m, step, own, index);
    } else {
        if (ga_operands_of(step) == 2) {
            add_arithmetic(m, step, own);
        } else if (step->action == GA_DO_APPLY && step->type == step->gives) {
            add_link(m,
                     step->op == ga_op_exp      ? GA_LINK_EXP
                     : step->op == ga_op_as_f16 ? GA_LINK_AS_F16
                                                : GA_LINK_CALL,
                     (ga_strips){ga_register_at(m, 0), 0, 0, 0, 0});
            m->chain.links[m->chain.count - 1].function = m->p->loops->ops[step->type][step->op];
        }
        char *out = ga_register_at(m, own->own + (own->kept ? m->round[own->loop] : 0));
        m->values[2 * index] = out;
        if (!own->unwritten)
            move(m, GA_LINK_WRITE,
                 own->local ? (ga_strips){out, 0, 0, step->gives, false}
                            : ga_packed_strips(m, out, step->gives, shape));
    }
    if (index == own->chain_end) run_chain(m, step->gives, shape);
}
