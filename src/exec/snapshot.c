#include "exec/snapshot.h"

#include <stdlib.h>

#include "core/buffer.h"
#include "core/handle.h"
#include "core/spin.h"
#include "graph/maps.h"
#include "graph/opaque.h"

enum {
    WANTED_ROOT = -1,
    OTHER_ROOT = -2,
    NEAR_END = 16,         // references that the sorted list moves to make room for one
    FEW_READERS = 16,      // of one field, in a round of stencils
    BYTES_PER_VIEW = 1024, // of a base, for each view that is saved rather than the base copied
};

// The walk takes the latest node first, from a queue. So it meets all the references to a node together,
// after all of its consumers. Most roots come in order, and most inputs were built just before their
// consumer. Those wait in a sorted list, and only the others in a heap.

typedef struct ga_reference reference;

static bool is_later(const ga_array *a, const ga_array *b) {
    return a->serial != b->serial ? a->serial > b->serial : (uintptr_t)a > (uintptr_t)b;
}

static void push_on_heap(ga_flush *f, reference pushed) {
    int at = f->heap.count++;
    for (; at && is_later(pushed.node, f->heap.at[(at - 1) / 2].node); at = (at - 1) / 2)
        f->heap.at[at] = f->heap.at[(at - 1) / 2];
    f->heap.at[at] = pushed;
}

static reference pop_from_heap(ga_flush *f) {
    reference *heap = f->heap.at, top = heap[0], moved = heap[--f->heap.count];
    int at = 0;
    for (int child = 1; child < f->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < f->heap.count && is_later(heap[child + 1].node, heap[child].node);
        if (!is_later(heap[child].node, moved.node)) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return top;
}

static bool reserve_queue(ga_flush *f, int more) {
    return ga_reserve(f->heap, more) && ga_reserve(f->sorted, more);
}

// There is room.
static void push(ga_flush *f, ga_array *node, int edge) {
    reference *sorted = f->sorted.at;
    int at = f->sorted.count;
    if (at > NEAR_END && is_later(sorted[at - 1 - NEAR_END].node, node)) {
        push_on_heap(f, (reference){node, edge});
        return;
    }
    for (f->sorted.count++; at && is_later(sorted[at - 1].node, node); at--) sorted[at] = sorted[at - 1];
    sorted[at] = (reference){node, edge};
}

static bool is_next_in_list(const ga_flush *f) {
    return f->sorted.count && !(f->heap.count && is_later(f->heap.at[0].node, ga_last(f->sorted).node));
}

// A call gives all its outputs at once, last in the snapshot. False if none is missing from it.
static bool push_missing_outputs(ga_flush *f, ga_array *call) {
    const ga_snapshot *s = &f->snapshot;
    bool pushed = false;
    int outputs = call->kind == GA_OPAQUE ? call->opaque->outputs : 1;
    if (outputs == 1 || !reserve_queue(f, outputs) || !ga_reserve(f->present, outputs)) return false;
    const ga_port *ports = call->opaque->ports;
    bool *present = memset(f->present.at, 0, outputs * sizeof *present);
    ga_lock(&call->object.lock);
    // They were built just after the call.
    for (int v = s->states.count; v-- && s->states.at[v].node->serial <= call->serial + outputs;) {
        const ga_array *x = s->states.at[v].node;
        if (x->kind == GA_OUTPUT && x->op < outputs && ports[x->op].node == x) present[x->op] = true;
    }
    for (int i = 0; i < outputs; i++) {
        ga_array *output = ports[i].node;
        if (!output || present[i] || !ga_try_retain(&output->object)) continue;
        push(f, output, OTHER_ROOT);
        pushed = true;
    }
    ga_unlock(&call->object.lock);
    return pushed;
}

// Takes over the reference to x.
static bool visit(ga_flush *f, ga_array *x) {
    ga_snapshot *s = &f->snapshot;
    if (!ga_reserve(s->states, 1) || !ga_reserve(s->edges, x->input_count) ||
        !reserve_queue(f, x->input_count))
        return false;
    ga_state *state = &s->states.at[s->states.count++];
    // A pending leaf has nothing that evaluating it would take away.
    bool locks = x->input_count || x->view;
    if (locks) ga_lock(&x->object.lock);
    ga_view *view = locks ? x->view : NULL;
    *state = (ga_state){x, view, view ? GA_DATA : x->kind, .first_input = s->edges.count,
                        .input_count = view ? 0 : x->input_count};
    if (view) view->object.refs++;
    for (int k = 0; k < state->input_count; k++) push(f, ga_retain(x->inputs[k]), s->edges.count++);
    if (locks) ga_unlock(&x->object.lock);
    s->data_count += view != NULL;
    return true;
}

static void walk(ga_flush *f) {
    ga_snapshot *s = &f->snapshot;
    if (!reserve_queue(f, f->roots.count)) return;
    for (int i = 0; i < f->roots.count; i++)
        push(f, ga_retain(f->roots.at[i].node), f->roots.at[i].wanted ? WANTED_ROOT : OTHER_ROOT);
    while (f->heap.count || f->sorted.count) {
        bool listed = is_next_in_list(f);
        ga_array *x = listed ? ga_last(f->sorted).node : f->heap.at[0].node;
        bool known = s->states.count && ga_last(s->states).node == x;
        if (!known && !ga_failed() && push_missing_outputs(f, x)) continue;
        int edge = listed ? f->sorted.at[--f->sorted.count].edge : pop_from_heap(f).edge;
        if (known || ga_failed() || !visit(f, x)) ga_release(x);
        if (ga_failed()) continue;
        ga_state *state = &ga_last(s->states);
        if (edge == WANTED_ROOT) state->facts |= GA_WANTED;
        if (edge >= 0) s->edges.at[edge] = s->states.count - 1;
        state->consumers += edge >= 0;
    }
}

// Reverses the order, and puts the evaluated nodes first.
static void renumber(ga_flush *f) {
    ga_snapshot *s = &f->snapshot;
    int count = s->states.count;
    if (!count || !ga_reserve(s->states, count)) return;
    ga_state *found = memcpy(s->states.at + count, s->states.at, count * sizeof *found);
    for (int i = count, data = 0, pending = s->data_count; i--;) {
        found[i].shares = found[i].view ? data++ : pending++;
        s->states.at[found[i].shares] = found[i];
    }
    for (int i = 0; i < s->edges.count; i++) s->edges.at[i] = found[s->edges.at[i]].shares;
}

// Facts.

static bool escapes(const ga_state *state) {
    return state->node->object.refs != state->consumers * GA_EDGE + 1;
}

static bool is_private(const ga_state *state) {
    const ga_buffer *buffer = state->view->buffer;
    return state->view->object.refs == GA_PINNED_ONCE && !ga_is_exposed(buffer) && !buffer->read_only;
}

// A run has `new_views` of the buffer, ready for its results.
static bool is_takeable(const ga_state *state, int new_views) {
    const ga_view *view = state->view;
    const ga_buffer *buffer = view->buffer;
    return buffer->object.refs == 1 + new_views && is_private(state) && !view->part && !view->region.offset &&
           !buffer->foreign && buffer->pool == GA_ARRAYS && ga_is_packed(&view->region);
}

static unsigned facts_of_data(const ga_state *state, bool escaping) {
    const ga_view *view = state->view;
    bool orphan = !state->node->object.handles && view->buffer->object.refs == 1;
    bool takeable = !escaping && ga_bytes(state->node) >= GA_WORTH_REUSING && is_takeable(state, 0);
    return (view->part ? GA_PART : 0) | (view->region.offset ? 0 : GA_AT_START) | (orphan ? GA_ORPHAN : 0) |
           (takeable ? GA_TAKEABLE : 0);
}

static unsigned facts_of_pending(const ga_array *x, bool escaping) {
    dim_t times = (x->computed + x->count / 2) / x->count;
    return (escaping && x->object.handles ? GA_HELD : 0) |
           (escaping && ga_is_kept(&x->object) ? GA_KEPT : 0) | (x->hinted ? GA_HINTED : 0) |
           (x->in_order ? GA_IN_ORDER : 0) | (times ? GA_COMPUTED : 0) | (times > 1 ? GA_COMPUTED_TWICE : 0) |
           (x->workspace ? GA_WORKSPACE : 0);
}

// False if another thread is at work on one of the nodes.
static bool find_facts(ga_flush *f, bool *writes, bool *lost) {
    ga_snapshot *s = &f->snapshot;
    for (int v = 0; v < s->states.count; v++) {
        ga_state *state = &s->states.at[v];
        const ga_array *x = state->node;
        if (x->claimed || (state->kind == GA_OUTPUT && s->states.at[ga_input_of_state(s, v, 0)].view))
            return false;
        *lost |= x->lost != AF_SUCCESS;
        bool escaping = x != f->donated && (state->facts & GA_WANTED || escapes(state));
        if (escaping) state->facts |= GA_ESCAPES;
        state->facts |= state->view ? facts_of_data(state, escaping) : facts_of_pending(x, escaping);
        if (x == f->donated) state->facts = (state->facts & ~GA_TAKEABLE) | GA_DONATED;
        *writes |= ga_changes_base(state->kind) || state->kind == GA_OPAQUE;
    }
    return true;
}

// Only whoever wants the values of a lost array hears of it.
static void drop_lost_roots(ga_flush *f) {
    ga_snapshot *s = &f->snapshot;
    for (int v = 0; v < s->states.count; v++) {
        ga_state *state = &s->states.at[v];
        state->lost = state->node->lost;
        for (int k = 0; k < state->input_count && !state->lost; k++)
            state->lost = s->states.at[ga_input_of_state(s, v, k)].lost;
        if (!state->lost) continue;
        if (state->facts & GA_WANTED)
            ga_fail(state->lost, "an array was lost when a kernel that was updating it failed");
        int kept = 0;
        for (int i = 0; i < f->roots.count; i++)
            if (f->roots.at[i].node != state->node) f->roots.at[kept++] = f->roots.at[i];
        f->roots.count = kept;
    }
}

// Writes. An evaluated base may be written only if the snapshot has every view that the write would meet.

// What an update or one of a call's outputs starts from, or GA_NONE.
static int start_of(const ga_snapshot *s, int v, int port) {
    const ga_state *state = &s->states.at[v];
    if (state->kind == GA_OUTPUT) state = &s->states.at[v = ga_input_of_state(s, v, 0)];
    int input = state->kind == GA_OPAQUE       ? state->node->opaque->ports[port].input
                : ga_changes_base(state->kind) ? 0
                                               : GA_NONE;
    return input == GA_NONE ? GA_NONE : ga_input_of_state(s, v, input);
}

static int ports_of(const ga_state *state) {
    return state->kind == GA_OPAQUE ? state->node->opaque->outputs : ga_changes_base(state->kind);
}

// Among the states from `low` to before `end`, which are all evaluated or all pending.
static const ga_state *find_state(const ga_snapshot *s, const ga_array *x, int low, int end) {
    for (int high = end; low < high;) {
        int middle = (low + high) / 2;
        if (is_later(x, s->states.at[middle].node))
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && s->states.at[low].node == x ? &s->states.at[low] : NULL;
}

bool ga_has_pending(const ga_snapshot *s, const ga_array *x) {
    return find_state(s, x, s->data_count, s->states.count) != NULL;
}

// Whether the other views that a write meets can be saved. It makes roots of those that the snapshot lacks.
static bool can_save_views(ga_flush *f, const ga_state *base, const ga_state *writer) {
    const ga_snapshot *s = &f->snapshot;
    ga_buffer *buffer = base->view->buffer;
    if (buffer->object.refs == 1) return true;
    ga_region written = base->view->region;
    if (writer->kind == GA_UPDATE) {
        ga_region whole = ga_packed_region(writer->node->type, writer->node->shape);
        whole.offset = written.offset;
        written = ga_selected_region(&whole, writer->node->selection, whole.size);
    }
    // Two threads that each took a part of one buffer would not be ordered.
    if (base->view->part) written = ga_packed_region(u8, GA_SHAPE((dim_t)buffer->bytes));
    size_t mark = ga_scope();
    bool can =
        ga_owners_meeting(&f->owners, buffer, &written,
                          s->data_count + (dim_t)ga_bytes(base->node) / BYTES_PER_VIEW, GA_PINNED_ONCE);
    int roots = f->roots.count;
    for (int i = 0; i < f->owners.count && can; i++) {
        ga_array *x = (ga_array *)f->owners.at[i];
        const ga_state *known = find_state(s, x, 0, s->data_count);
        can = known ? !(base->view->part && known->facts & GA_ESCAPES)
                    : !base->view->part && !x->family && !x->lost && ga_push(f->roots, (ga_root){x, false});
    }
    if (!can) f->roots.count = roots;
    // The snapshot's nodes must not seem to escape.
    for (int i = roots; i < f->roots.count; i++) ga_retain(f->roots.at[i].node);
    ga_scope_end(mark, NULL);
    for (int i = roots; i < f->roots.count; i++) ga_defer(f->roots.at[i].node);
    return can && !ga_failed();
}

static bool can_write(ga_flush *f, const ga_state *base, const ga_state *writer) {
    if (base->facts & GA_DONATED) return true;
    return !(base->facts & GA_ESCAPES) && is_private(base) && ga_is_packed(&base->view->region) &&
           can_save_views(f, base, writer);
}

static void find_bases(ga_flush *f) {
    const ga_snapshot *s = &f->snapshot;
    if (!ga_reserve(f->bases, s->states.count)) return;
    for (int v = 0; v < s->states.count; v++) {
        const ga_state *state = &s->states.at[v];
        int from = state->kind == GA_RESHAPE ? ga_input_of_state(s, v, 0)
                   : ga_is_owed(state->kind) ? start_of(s, v, state->node->op)
                                             : GA_NONE;
        f->bases.at[f->bases.count++] = state->view ? v : from == GA_NONE ? GA_NONE : f->bases.at[from];
    }
}

// Sets GA_WRITABLE on each base or, with `again`, sees whether those that have it still may.
static bool check_writes(ga_flush *f, bool again) {
    ga_snapshot *s = &f->snapshot;
    for (int v = s->data_count; v < f->bases.count; v++)
        for (int port = 0; port < ports_of(&s->states.at[v]); port++) {
            int start = start_of(s, v, port), number = start == GA_NONE ? GA_NONE : f->bases.at[start];
            ga_state *base = number == GA_NONE ? NULL : &s->states.at[number];
            if (!base || (again && !(base->facts & GA_WRITABLE))) continue;
            if (can_write(f, base, &s->states.at[v])) {
                base->facts |= GA_WRITABLE;
            } else if (again) {
                return false;
            } else {
                base->facts &= ~GA_WRITABLE;
                f->bases.at[number] = GA_NONE;
                for (int later = s->data_count; later < f->bases.count; later++)
                    if (f->bases.at[later] == number) f->bases.at[later] = GA_NONE;
            }
        }
    return true;
}

// Tells the planner which views have one buffer, so that it finds loads of the same elements. It may miss
// some.
static void find_neighbours(ga_snapshot *s) {
    enum { RECENT = 8 }; // buffers: more than one expression usually has several views of
    int recent[RECENT], count = 0;
    for (int v = 0; v < s->data_count; v++) {
        const ga_buffer *buffer = s->states.at[v].view->buffer;
        int i = 0, known = (int)ga_min(count, RECENT);
        while (i < known && s->states.at[recent[i]].view->buffer != buffer) i++;
        if (i < known)
            s->states.at[v].shares = recent[i];
        else
            recent[count++ % RECENT] = v;
    }
}

// Of several writable views of one buffer, the first stays so.
static void find_sharers(ga_snapshot *s) {
    for (int v = 0; v < s->data_count; v++) {
        const ga_buffer *buffer = s->states.at[v].view->buffer;
        for (int other = 0;
             other < s->data_count && s->states.at[v].facts & GA_WRITABLE && buffer->object.refs > 1;
             other++) {
            ga_state *state = &s->states.at[other];
            if (state->view->buffer != buffer) continue;
            state->shares = v;
            if (other != v) state->facts &= ~GA_WRITABLE;
        }
    }
}

void ga_find_nodes(ga_flush *f) {
    walk(f);
    if (!ga_failed()) renumber(f);
    if (!ga_failed()) find_neighbours(&f->snapshot);
}

ga_snapshot_outcome ga_take_snapshot(ga_flush *f) {
    int roots = f->roots.count;
    bool writes = false, lost = false;
    ga_find_nodes(f);
    if (ga_failed() || !find_facts(f, &writes, &lost)) return GA_BUSY;
    if (lost) {
        drop_lost_roots(f);
        return GA_OTHER_ROOTS;
    }
    if (!writes) return GA_TAKEN;
    find_bases(f);
    check_writes(f, false);
    find_sharers(&f->snapshot);
    return f->roots.count > roots ? GA_OTHER_ROOTS : GA_TAKEN;
}

static bool has_unseen_readers(const ga_state *state) {
    return state->facts & GA_ESCAPES && ga_consumers(state->node) > state->consumers;
}

uint64_t ga_unseen_readers(const ga_flush *f, bool *all) {
    const ga_snapshot *s = &f->snapshot;
    uint64_t oldest = UINT64_MAX;
    *all = false;
    // They may be the rest of a loop's state. An array with many readers is no such thing.
    for (const ga_state *state = s->states.at; state < s->states.at + s->data_count; state++)
        if (state->facts & GA_ORPHAN && has_unseen_readers(state) &&
            ga_consumers(state->node) <= FEW_READERS && s->purpose == GA_FOR_VALUES &&
            state->node->serial < oldest)
            oldest = state->node->serial;
    for (int v = s->data_count; v < s->states.count; v++) {
        const ga_state *state = &s->states.at[v];
        // They may share its work. That is asked once, or reading each of many readers would plan them all.
        // A long call starts with its own ancestors alone.
        if (s->purpose != GA_FOR_OVERLAP && state->input_count && state->kind != GA_SLICE &&
            !(state->facts & GA_WANTED) && !state->node->computed && has_unseen_readers(state) &&
            state->node->serial < oldest)
            oldest = state->node->serial;
        // They would make an update copy its base.
        for (int port = 0; port < ports_of(state); port++)
            for (int from = start_of(s, v, port); from != GA_NONE;
                 from = s->states.at[from].kind == GA_RESHAPE ? ga_input_of_state(s, from, 0) : GA_NONE) {
                if (!has_unseen_readers(&s->states.at[from])) continue;
                *all = true;
                if (s->states.at[from].node->serial < oldest) oldest = s->states.at[from].node->serial;
            }
    }
    return oldest == UINT64_MAX ? 0 : oldest;
}

// Claims.

static bool claim(ga_flush *f, int v) {
    ga_state *state = &f->snapshot.states.at[v];
    if (state->claimed) return true;
    if (atomic_exchange(&state->node->claimed, true)) return false;
    f->claims.at[f->claims.count++] = state->node;
    return state->claimed = true;
}

static bool still_holds(const ga_state *state) {
    const ga_array *x = state->node;
    if ((x->claimed && !state->claimed) || x->view != state->view || x->lost) return false;
    if (!state->view && x->in_order != !!(state->facts & GA_IN_ORDER)) return false;
    return state->facts & (GA_ESCAPES | GA_DONATED) || !x->peeked || !escapes(state);
}

static int results_in(const ga_schedule *schedule, int results, int buffer) {
    int count = 0;
    for (int i = 0; i < results; i++) count += schedule->results.at[i].place.buffer == buffer;
    return count;
}

bool ga_claim(ga_flush *f, const ga_schedule *schedule, int results) {
    const ga_snapshot *s = &f->snapshot;
    bool holds = ga_reserve(f->claims, s->states.count);
    for (int i = 0; i < schedule->results.count && holds; i++) holds = claim(f, schedule->results.at[i].node);
    for (int i = 0; i < schedule->survivors.count && holds; i++)
        holds = !schedule->survivors.at[i].in_order || claim(f, schedule->survivors.at[i].node);
    for (int v = 0; v < s->data_count && holds && schedule->overwrites_inputs; v++)
        holds = !schedule->buffers.at[v].overwritten ||
                (claim(f, v) && (!(s->states.at[v].facts & GA_TAKEABLE) ||
                                 is_takeable(&s->states.at[v], results_in(schedule, results, v))));
    for (int v = 0; v < s->states.count && holds; v++) holds = still_holds(&s->states.at[v]);
    int roots = f->roots.count;
    return holds && (!schedule->overwrites_inputs || (check_writes(f, true) && f->roots.count == roots));
}

static void drop_claims(ga_flush *f) {
    while (f->claims.count) {
        ga_array *x = f->claims.at[--f->claims.count];
        if (x == f->donated) x->rewrites++;
        atomic_store_explicit(&x->claimed, false, memory_order_release);
    }
}

void ga_drop_snapshot(ga_flush *f) {
    ga_snapshot *s = &f->snapshot;
    drop_claims(f);
    while (s->states.count) {
        const ga_state *state = &s->states.at[--s->states.count];
        ga_release(state->view);
        ga_release(state->node);
    }
    s->edges.count = s->data_count = f->bases.count = 0;
}

void ga_abandon_flush(ga_flush *f) {
    ga_snapshot *s = &f->snapshot;
    for (const ga_result *result = f->overwriting; result && result < f->overwriting_end; result++)
        s->states.at[result->node].node->lost = AF_ERR_RUNTIME;
    f->overwriting = NULL;
    drop_claims(f);
    for (int v = 0; v < s->states.count; v++)
        if (s->states.at[v].view) ga_view_abandon_pin(s->states.at[v].view);
    s->states.count = 0;
}

void ga_free_flush(ga_flush *f) {
    ga_snapshot *s = &f->snapshot;
    void *lists[] = {f->roots.at,  f->heap.at,  f->sorted.at, f->bases.at,   f->owners.at, f->claims.at,
                     s->states.at, s->edges.at, s->key.at,    s->offsets.at, f->present.at};
    for (int i = 0; i < GA_LENGTH(lists); i++) free(lists[i]);
    *f = (ga_flush){.outer = f->outer};
}
