// Lists what a chain does to one block, and has it done.
#include "backend/cpu/machine.h"

enum { GROUP = GA_GROUP_LANES };

static inline ga_strips operand_of(const ga_machine *m, const ga_step *step, const ga_instruction *own,
                                   int k) {
    const ga_instruction *in = &m->p->instructions[own->in[k] / 2];
    af_dtype type = step->action == GA_DO_STORE ? step->gives : step->type;
    if (own->in[k] & 1 ? in->unpacked_broadcast : in->unpacked) {
        ga_strips strips = m->strips[own->in[k] / 2];
        if (ga_size(strips.type) == ga_size(type)) strips.type = type;
        return strips;
    }
    bool uniform = own->uniform >> k & 1;
    if (uniform || in->local) return (ga_strips){(char *)ga_input_of(m, own, k), 0, 0, type, uniform};
    return ga_packed_strips(m, ga_input_of(m, own, k), type,
                            ga_operand_sides(m->p, own - m->p->instructions));
}

// A team's threads cannot fail the call, so the tables are bounded here. chains.c gives a chain at most
// GA_CHAIN_STEPS, and each of those adds at most one fold and these links, in ga_extend_chain().
enum { OPERAND_LINKS = 1, ARITHMETIC_LINKS = 3, RESULT_LINKS = 1 };
_Static_assert(OPERAND_LINKS + ARITHMETIC_LINKS + RESULT_LINKS <= GA_STEP_LINKS, "a chain has room");

static void add_link(ga_machine *m, int action, ga_strips operand) {
    m->chain.links[m->chain.count++] = (ga_link){action, operand, NULL};
}

static void move(ga_machine *m, int action, ga_strips operand) {
    add_link(m, action + operand.type, operand);
}

// Adds at most ARITHMETIC_LINKS.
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
static void add_reduction(ga_machine *m, const ga_step *step, const ga_instruction *own, int index) {
    int op = ga_link_for(step->op) / 2;
    if (ga_folded_side(m->p, step) != GA_ALONG) {
        ga_strips kept =
            ga_packed_strips(m, ga_register_at(m, own->own), step->type, ga_operand_sides(m->p, index));
        if (ga_folded_side(m->p, step) && !ga_accumulates_block(m->p, step)) kept.pitch = 0;
        add_link(m, GA_LINK_ACCUMULATE + op, kept);
        return;
    }
    char *groups = ga_register_at(m, own->second);
    m->p->loops->memory[step->type]->fill(groups, ga_input_of(m, own, 1), ga_height_of(m, m->p->sides));
    add_link(m, GA_LINK_FOLD + op,
             (ga_strips){groups, GROUP * (dim_t)ga_size(step->type), 0, step->type, false});
    m->folds[m->fold_count++] = (short)index;
}

// Adds ARITHMETIC_LINKS and RESULT_LINKS, and leaves the running value as it was.
static void add_shrunk_sum(ga_machine *m, const ga_step *step, const ga_instruction *own, int index) {
    ga_strips aside = {ga_register_at(m, 0), 0, 0, step->type, false};
    move(m, GA_LINK_WRITE, aside);
    add_link(m, GA_LINK_MUL, (ga_strips){(char *)ga_input_of(m, own, 2), 0, 0, step->type, true});
    add_reduction(m, step, own, index);
    move(m, GA_LINK_READ, aside);
}

static void run_chain(ga_machine *m, af_dtype type, int sides) {
    ga_chain *chain = &m->chain;
    chain->width = ga_width_of(m, sides), chain->height = ga_height_of(m, sides);
    bool one_row = chain->height > 1;
    for (const ga_link *link = chain->links; one_row && link < chain->links + chain->count; link++)
        one_row = link->operand.pitch == chain->width * link->operand.advance;
    if (one_row) chain->width *= chain->height, chain->height = 1;
    m->p->loops->chains[type](chain, &m->ahead, m->chain_lines);
    for (int k = 0; k < m->fold_count; k++) {
        const ga_instruction *own = &m->p->instructions[m->folds[k]];
        m->p->loops->reductions[type]->fold(m->p->nest->steps[m->folds[k]].op,
                                            (ga_found){ga_register_at(m, own->own), NULL},
                                            (ga_found){ga_register_at(m, own->second), NULL}, GROUP,
                                            ga_height_of(m, sides), ga_input_of(m, own, 1));
    }
    chain->count = m->chain_lines = m->fold_count = 0;
}

void ga_extend_chain(ga_machine *m, int index) {
    const ga_step *step = &m->p->nest->steps[index];
    const ga_instruction *own = &m->p->instructions[index];
    int sides = ga_operand_sides(m->p, index);
    m->chain_lines += own->lines;
    if (step->action == GA_DO_LOAD)
        move(m, GA_LINK_READ, ga_array_strips(m, step, own));
    else if (!own->running)
        move(m, GA_LINK_READ, operand_of(m, step, own, 0));
    if (step->action == GA_DO_STORE) {
        ga_strips out = ga_array_strips(m, step, own);
        add_link(m, own->streams ? GA_LINK_STREAM : GA_LINK_WRITE + out.type, out);
    } else if (ga_is_shrunk(step)) {
        if (m->shrinks[step->item]) add_shrunk_sum(m, step, own, index);
    } else if (step->action == GA_DO_REDUCE) {
        add_reduction(m, step, own, index);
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
        char *out = ga_register_at(m, own->own + (own->held ? m->round[own->loop] : 0));
        m->values[2 * index] = out;
        if (!own->unwritten)
            move(m, GA_LINK_WRITE,
                 own->local ? (ga_strips){out, 0, 0, step->gives, false}
                            : ga_packed_strips(m, out, step->gives, sides));
    }
    if (index == own->chain_end) run_chain(m, step->gives, sides);
}
