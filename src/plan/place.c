// Gives a place in memory to every node that has one. An update or a call writes over what it starts from,
// after saving whatever is still to be read there, unless a new buffer costs less.
#include <stdlib.h>

#include "graph/opaque.h"
#include "plan/planner.h"

// What a copy costs besides its bytes, in bytes, when it is weighed against another. It is small, so that the
// cost of an assignment follows what it writes even where a launch takes longer than a large copy.
enum { COPY_OVERHEAD = 4096 };

// Buffers.

static int add_buffer(ga_planner *p, ga_planned_buffer planned) {
    ga_value_buffer buffer = {planned, .first_node = GA_NONE, .last_launch = GA_NONE, .assigned = GA_NONE};
    return ga_push(p->buffers, buffer) ? p->buffers.count - 1 : 0;
}

ga_place ga_new_place(ga_planner *p, int v, af_dtype type, ga_shape shape, bool workspace) {
    int buffer =
        add_buffer(p, (ga_planned_buffer){GA_NEW_BUFFER, v, type, ga_count(shape), workspace, false});
    return (ga_place){buffer, 0, ga_packed_region(type, shape)};
}

// The buffer of evaluated node v has the number v.
ga_place ga_input_place(const ga_planner *p, int v) {
    const ga_state *state = ga_state_of(p, v);
    ga_place place = {state->shares, state->facts & GA_AT_START ? 0 : state->first_offset,
                      state->view->region};
    place.region.offset = 0;
    return place;
}

static void settle(ga_planner *p, int v, const ga_place *place, int origin, bool part, bool writable) {
    ga_decision *d = &p->of[v];
    d->place = *place;
    d->loaded = true;
    d->origin = origin;
    d->part = part;
    d->writable = writable;
    d->next_in_buffer = p->buffers.at[place->buffer].first_node;
    p->buffers.at[place->buffer].first_node = v;
}

// The node whose reserved buffer v may have: its own, or that of a base which is fused and then gone.
static int reserver_for(const ga_planner *p, int v) {
    if (ga_kind_of(p, v) != GA_UPDATE) return v;
    int base = ga_input(p, v, 0);
    bool gone = !p->of[base].reason && !p->of[base].uses.survives && ga_state_of(p, base)->consumers == 1;
    return gone && ga_kind_of(p, base) == GA_RANDOM ? base : v;
}

void ga_place_apart(ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    ga_place place = ga_new_place(p, reserver_for(p, v), x->type, x->shape, ga_has(p, v, GA_WORKSPACE));
    if (!ga_failed()) settle(p, v, &place, v, false, true);
}

// Writing over an array.

// The last command before which node v's elements must not change, leaving out updates up to `writer`.
static int needed_until(const ga_planner *p, int v, int writer) {
    const ga_uses *uses = &p->of[v].uses;
    if (ga_has(p, v, GA_ESCAPES) || uses->last_slice > writer || (uses->survives && !p->of[v].loaded))
        return GA_FOREVER;
    return (int)ga_max(uses->read_until, uses->updated_until > writer ? uses->updated_until : GA_NONE);
}

// The smallest node before the write that, if stored, would take the place of a reader of node v; or GA_NONE.
static int cheapest_to_save(const ga_planner *p, int v, int base, int writer) {
    const ga_uses *uses = &p->of[v].uses;
    ga_kind kind = ga_kind_of(p, v);
    int best = v != base && (kind == GA_DATA || kind == GA_SLICE) ? v : GA_NONE;
    if (ga_has(p, v, GA_ESCAPES) || uses->last_slice > writer || uses->updated_until > writer ||
        uses->read_until <= writer)
        return best;
    for (int reader = uses->reader; reader < writer && !ga_is_owed(ga_kind_of(p, reader));
         reader = p->of[reader].uses.latest) {
        bool smaller = best == GA_NONE || ga_bytes(ga_node_of(p, reader)) < ga_bytes(ga_node_of(p, best));
        if (smaller && !p->of[reader].can_alias) best = reader;
        if (ga_has(p, reader, GA_ESCAPES) || p->of[reader].reason) break;
    }
    return best;
}

typedef struct {
    bool possible;
    bool reads_itself; // the writer's own command reads elements that it writes, at other positions
    GA_LIST(int) saved;
} overwriting;

// Weighs one of the nodes that lie in the buffer. False if no later write need look at it.
static bool weigh(ga_planner *p, overwriting *o, int v, int base, int writer, const ga_place *written) {
    const ga_decision *d = &p->of[v];
    // The buffer of evaluated node v has the number v.
    bool donated = written->buffer < p->snapshot->data_count && ga_has(p, written->buffer, GA_DONATED);
    int until = donated && d->uses.read_until >= writer ? writer
                : donated                               ? GA_NONE
                                                        : needed_until(p, v, writer);
    if (until < writer) return false;
    ga_relation relation = ga_guarded_relation(p, &d->place, written);
    // A stepped slice that stays pending would keep the whole of the old array alive.
    if (relation == GA_DISJOINT && (d->loaded || until < GA_FOREVER)) return true;
    if (until == writer) {
        o->reads_itself |= relation != GA_IDENTICAL || !d->uses.read_aligned;
        return true;
    }
    int saved = cheapest_to_save(p, v, base, writer);
    o->possible &= saved != GA_NONE && !p->of[saved].reason && ga_push(o->saved, saved);
    return true;
}

typedef enum { APART, OVER, OVER_BUT_READS, AFTER_SAVING } verdict;

// Whether a command may write to a place in its base. Before AFTER_SAVING it stores the readers.
static verdict try_overwriting(ga_planner *p, int base, int writer, const ga_place *written) {
    overwriting o = {.possible = true};
    for (int *link = &p->buffers.at[written->buffer].first_node; *link != GA_NONE && o.possible;) {
        int *next = &p->of[*link].next_in_buffer;
        if (weigh(p, &o, *link, base, writer, written))
            link = next;
        else
            *link = *next;
    }
    size_t bytes = 0;
    for (int i = 0; i < o.saved.count; i++) bytes += ga_bytes(ga_node_of(p, o.saved.at[i])) + COPY_OVERHEAD;
    o.possible &= bytes < ga_bytes(ga_node_of(p, base)) + COPY_OVERHEAD;
    for (int i = 0; i < o.saved.count && o.possible; i++) p->of[o.saved.at[i]].reason = GA_SAVED;
    free(o.saved.at);
    return !o.possible ? APART : o.saved.count ? AFTER_SAVING : o.reads_itself ? OVER_BUT_READS : OVER;
}

static bool can_take(const ga_planner *p, int base, bool any_layout) {
    const ga_decision *d = &p->of[base];
    return d->loaded && d->writable &&
           (ga_is_packed(&d->place.region) || (any_layout && ga_has(p, base, GA_DONATED)));
}

static double written_bytes(const ga_array *x) {
    return (double)ga_count(x->selection->shape) * (double)ga_size(x->type);
}

// Its pieces are planned for where it begins. If it may move, it must be large enough to pay for a plan each
// time.
bool ga_is_piecewise(ga_planner *p, int v) {
    enum { LARGE_SHARE = 4, PLAN_LAUNCHES = 8 };
    const ga_array *x = ga_node_of(p, v);
    int base = ga_input(p, v, 0);
    bool at_hand = p->of[base].loaded || ga_kind_of(p, base) == GA_CONSTANT;
    if (!p->of[base].reason && (ga_kind_of(p, base) == GA_UPDATE || ga_has_fused_base(p, v))) return true;
    return at_hand && ga_selects_box(x) && written_bytes(x) * LARGE_SHARE >= (double)ga_bytes(x) &&
           (written_bytes(x) >= PLAN_LAUNCHES * (double)p->snapshot->device->launch_bytes ||
            ga_lies_near_ends(p, v, x, GA_WIDEST_HALO));
}

// Staging copies what is written, in one more launch. A new buffer has the rest copied.
static bool is_staging_cheaper(ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    double written = written_bytes(x), rest = (double)ga_bytes(x) - written;
    return rest &&
           (!ga_is_piecewise(p, v) || 2 * written + (double)p->snapshot->device->launch_bytes < 2 * rest);
}

static bool settle_change(ga_planner *p, int v, verdict how) {
    const ga_decision *from = &p->of[ga_input(p, v, 0)];
    p->of[v].mode = how == APART ? GA_ELSEWHERE : how == OVER_BUT_READS ? GA_STAGED : GA_IN_PLACE;
    if (how == APART)
        ga_place_apart(p, v);
    else
        settle(p, v, &from->place, v, from->part, true);
    return how != AFTER_SAVING;
}

static bool place_update(ga_planner *p, int v) {
    int base = ga_input(p, v, 0);
    const ga_decision *from = &p->of[base];
    verdict how = APART;
    if (can_take(p, base, !ga_node_of(p, v)->selection->flat)) {
        ga_place written = ga_selected_place(p, &from->place, v);
        how = try_overwriting(p, base, v, &written);
    }
    if (how == OVER_BUT_READS && !ga_has(p, base, GA_DONATED) && !is_staging_cheaper(p, v)) how = APART;
    return settle_change(p, v, how);
}

// One that reads its base first stores its places and values, if those are smaller.
static bool place_scatter(ga_planner *p, int v) {
    int base = ga_input(p, v, 0);
    verdict how = can_take(p, base, false) ? try_overwriting(p, base, v, &p->of[base].place) : APART;
    if (how != OVER_BUT_READS) return settle_change(p, v, how);
    how = APART;
    for (int k = 1; k < ga_state_of(p, v)->input_count; k++) {
        int input = ga_input(p, v, k);
        if (p->of[input].loaded || ga_node_of(p, input)->count >= ga_node_of(p, v)->count) continue;
        p->of[input].reason = GA_SAVED;
        how = AFTER_SAVING;
    }
    return settle_change(p, v, how);
}

// Two outputs of a call cannot take one buffer.
static bool is_taken(const ga_planner *p, int v, int buffer) {
    for (int i = p->of[v].first_operand; i < p->schedule->operands.count; i++)
        if (p->schedule->operands.at[i].buffer == buffer) return true;
    return false;
}

static bool place_call(ga_planner *p, int v) {
    const ga_opaque *call = ga_node_of(p, v)->opaque;
    ga_decision *d = &p->of[v];
    bool settled = true;
    d->first_operand = p->schedule->operands.count;
    for (int i = 0; i < call->outputs + call->inputs; i++) {
        const ga_port *port = &call->ports[i];
        int input = port->input == GA_NONE ? GA_NONE : ga_input(p, v, port->input);
        ga_place place = input == GA_NONE ? (ga_place){.buffer = GA_NONE} : p->of[input].place;
        if (i < call->outputs && port->count) {
            bool open = input != GA_NONE && can_take(p, input, call->callee->strided) &&
                        !is_taken(p, v, place.buffer);
            verdict how = open ? try_overwriting(p, input, v, &place) : APART;
            settled &= how != AFTER_SAVING;
            if (how != OVER) place = ga_new_place(p, GA_NONE, port->type, port->shape, port->workspace);
        }
        (void)ga_push(p->schedule->operands, place);
    }
    return settled;
}

bool ga_is_port_in_place(const ga_planner *p, int v, int port) {
    int input = ga_node_of(p, v)->opaque->ports[port].input;
    return input != GA_NONE && p->schedule->operands.at[p->of[v].first_operand + port].buffer ==
                                   p->of[ga_input(p, v, input)].place.buffer;
}

static void place_output(ga_planner *p, int v, int call) {
    int port = ga_node_of(p, v)->op;
    ga_decision *d = &p->of[v], *leader = &p->of[call];
    bool part = ga_is_port_in_place(p, call, port) &&
                p->of[ga_input(p, call, ga_node_of(p, call)->opaque->ports[port].input)].part;
    settle(p, v, &p->schedule->operands.at[leader->first_operand + port], v, part, true);
    if (v == call) return;
    d->reason = leader->reason;
    d->group = call;
    d->next_member = leader->first_member;
    leader->first_member = v;
}

// Aliases and slices.

static void place_within(ga_planner *p, int v) {
    const ga_array *x = ga_node_of(p, v);
    const ga_decision *whole = &p->of[ga_input(p, v, 0)];
    if (whole->place.buffer == GA_NONE || (!whole->loaded && x->kind != GA_SLICE)) return;
    ga_place place = whole->place;
    if (x->kind == GA_RESHAPE) {
        place.region = ga_packed_region(x->type, x->shape);
        place.region.offset = whole->place.region.offset;
    } else if (x->kind != GA_LAID_OUT) {
        place = ga_selected_place(p, &whole->place, v);
    }
    bool all = x->kind == GA_RESHAPE || x->kind == GA_LAID_OUT ||
               (x->kind == GA_STRIDED && ga_is_packed(&place.region) &&
                ga_bytes(x) == ga_bytes(ga_node_of(p, ga_input(p, v, 0))));
    settle(p, v, &place, whole->origin, whole->part || !all, whole->writable && x->kind == GA_RESHAPE);
    p->of[v].loaded = whole->loaded && p->of[v].can_alias;
}

bool ga_place_values(ga_planner *p) {
    bool settled = true;
    p->buffers.count = 0;
    p->fault_log = GA_NONE;
    for (int v = 0; v < p->snapshot->data_count; v++) {
        const ga_array *x = ga_node_of(p, v);
        add_buffer(p, (ga_planned_buffer){GA_INPUT_BUFFER, v, x->type, x->count, false, false});
    }
    for (int v = 0; v < p->count && !ga_failed(); v++) {
        ga_decision *d = &p->of[v];
        ga_kind kind = ga_kind_of(p, v);
        d->place.buffer = GA_NONE;
        d->loaded = false;
        d->mode = GA_ELSEWHERE;
        if (kind == GA_OUTPUT) {
            if (p->of[ga_input(p, v, 0)].reason) place_output(p, v, ga_input(p, v, 0));
        } else if (!d->reason && kind == GA_DATA) {
            ga_place place = ga_input_place(p, v);
            settle(p, v, &place, v, ga_has(p, v, GA_PART), ga_has(p, v, GA_WRITABLE));
        } else if (!d->reason) {
            if (ga_is_transparent(p, v)) place_within(p, v);
        } else if (kind == GA_UPDATE) {
            settled &= place_update(p, v);
        } else if (kind == GA_SCATTER) {
            settled &= place_scatter(p, v);
        } else if (kind == GA_OPAQUE) {
            settled &= place_call(p, v);
            if (!ga_failed()) place_output(p, v, v);
        } else {
            ga_place_apart(p, v);
        }
    }
    return settled;
}
