#include "api/writes.h"

#include <limits.h>
#include <stdlib.h>

#include "api/body.h"
#include "api/checks.h"
#include "core/buffer.h"
#include "exec/trim.h"
#include "exec/turns.h"

// Roles.

// Decides whether a retained handle is a copy or an heir. A copy of a view still looks into the same parent.
static void settle(ga_role *role, const ga_object *array) {
    if (!role->retained) return;
    role->retained = array->handles > 1;
    if (role->retained && role->inherited && !role->view) role->family = 0;
    role->inherited = false;
}

static void found_family(ga_role *role, const ga_object *array) {
    settle(role, array);
    if (!role->family) role->family = ga_new_family();
}

static void anchor(ga_role *role, const ga_object *array) {
    settle(role, array);
    role->anchored = true;
    role->retained = false;
}

static void forget(ga_role *role, const ga_object *array) {
    (void)array;
    *role = (ga_role){0};
}

static ga_role settled_role(af_array handle) { return ga_handle_role(handle, settle); }
uint64_t ga_family_of(af_array handle) { return ga_handle_role(handle, found_family).family; }
void ga_anchor(af_array handle) { ga_handle_role(handle, anchor); }

// A thread that separates tells a view's family by its handle, so it must find that finished or not at all.
af_err ga_return_view(af_array *out, af_array parent, ga_view_maker *make, const void *how) {
    for (size_t mark = ga_scope(); !ga_failed();) {
        ga_array *whole = ga_argument_array(parent, "in", GA_ON_ACTIVE_DEVICE);
        if (!whole->count) return ga_return(out, whole);
        const ga_view *view = ga_pin(whole);
        unsigned before = view ? ga_separations(view->buffer) : 0;
        if (ga_is_separating(before)) {
            ga_scope_end(mark, NULL);
            ga_wait_for_turn();
            continue;
        }
        ga_array *part = make(whole, how);
        if (part->exposed) ga_eval(part);
        ga_role role = {.family = ga_family_of(parent), .view = true};
        af_array handle = ga_given(out) ? ga_handle_with_role(part, role) : NULL;
        if (!handle) break;
        if ((!view || ga_separations(view->buffer) == before) && whole->view == view &&
            ga_handle_get(parent, ga_array_destroy) == whole) {
            ga_deliver(1, &out, &handle, &part);
            break;
        }
        ga_handle_free(handle, ga_array_destroy);
        ga_scope_end(mark, NULL);
    }
    return ga_end();
}

af_err ga_return_retained(af_array *out, af_array original, ga_array *x) {
    ga_role role = settled_role(original);
    role.retained = role.inherited = true;
    ga_hand_out(1, &out, &x, role);
    return ga_end();
}

static bool holds_anchor(ga_role role, const ga_buffer *buffer) {
    return role.anchored && !role.retained && ga_is_exposed(buffer) && !buffer->read_only;
}

bool ga_is_anchored(af_array handle, ga_array *x) {
    if (!x->view || !ga_is_exposed_array(x)) return false;
    size_t mark = ga_scope();
    bool anchored = ga_pin(x) && holds_anchor(settled_role(handle), x->view->buffer);
    ga_scope_end(mark, NULL);
    return anchored;
}

bool ga_may_change(af_array handle) {
    return ga_check(!ga_this_function || !ga_predates(handle, ga_this_function), AF_ERR_NOT_SUPPORTED,
                    "cannot be recorded: it may write to an array that was made outside the function's body; "
                    "pass that array as an input and as an output");
}

// Separating.

typedef enum { ANCHORED_HANDLES, FAMILY, ALL_HANDLES } audience;

typedef struct {
    af_array writer;
    ga_array *target; // that it stands for
    audience sees;    // besides the writer and the anchored handles
    uint64_t family;
    ga_buffer *buffer;
    ga_region region;
    ga_turn *turn; // at the buffer
    ga_owners arrays, others;
    ga_handles handles;
} separation;

// False if a view has no owner, and so is about to be read.
static bool find_arrays(const separation *s, const ga_region *region, ga_owners *arrays) {
    return ga_owners_meeting(arrays, s->buffer, region, GA_MAX_ELEMENTS, LONG_MAX);
}

// Another thread may have gone from one of the arrays to a new one, before we looked at its handles.
static bool are_still_all(separation *s, const ga_region *region, const ga_owners *arrays) {
    return find_arrays(s, region, &s->others) && s->others.count == arrays->count &&
           (!arrays->count || !memcmp(s->others.at, arrays->at, arrays->count * sizeof(ga_object *)));
}

static bool sees(const separation *s, af_array handle, const ga_array *x) {
    if (ga_is_tracked(x)) return false; // its gradient would be that of other values
    if (handle == s->writer || s->sees == ALL_HANDLES) return true;
    ga_role role = settled_role(handle);
    bool copied = x == s->target || (role.retained && role.view);
    return holds_anchor(role, s->buffer) ||
           (s->sees == FAMILY && role.family && role.family == s->family && !copied);
}

// Leaves in the list those of x's handles that should see the write.
static void find_audience(separation *s, ga_array *x) {
    ga_handles_of(&s->handles, &x->object);
    int seeing = 0;
    for (int i = 0; i < s->handles.count; i++)
        if (sees(s, s->handles.at[i], x)) s->handles.at[seeing++] = s->handles.at[i];
    s->handles.count = seeing;
}

// Another array over an array's memory, for those of its handles that should see the write. It gets its view
// only along with them, or another thread could move it away from its family.
typedef struct {
    ga_array *array;
    ga_view *view;
} twin;

static twin twin_for(separation *s, ga_array *x, const ga_view *view) {
    find_audience(s, x);
    ga_array *array = s->handles.count ? ga_node(GA_DATA, x->type, &x->shape, 0, NULL, 0) : NULL;
    if (!array || ga_failed()) return (twin){0};
    array->context = x->context;
    array->checks = x->checks;
    return (twin){array, ga_defer(ga_view_new(view->buffer, &view->region, view->part))};
}

// The handles leave last, or another thread could take an array for its own and write there while it is
// copied.
static void move_apart(separation *s, int count, ga_array *const *arrays) {
    while (ga_is_being_filled(s->buffer) && !ga_failed()) ga_wait_for_turn();
    size_t mark = ga_scope();
    const ga_view **views = ga_temp(count * sizeof(ga_view *));
    twin *twins = ga_temp(count * sizeof *twins);
    bool here = views && twins; // another thread may have moved one already
    for (int i = 0; here && i < count; i++) {
        here = (views[i] = ga_pin(arrays[i])) && views[i]->buffer == s->buffer;
        if (here) twins[i] = twin_for(s, arrays[i], views[i]);
    }
    bool moved = here && ga_move_to_copy(count, arrays, views);
    for (int i = 0; moved && i < count; i++) {
        if (!twins[i].array) continue;
        ga_publish(twins[i].array, ga_retain(twins[i].view));
        find_audience(s, arrays[i]); // the list has room by now
        for (int k = 0; k < s->handles.count; k++) ga_handle_set(s->handles.at[k], twins[i].array);
    }
    if (moved) ga_end_move(count, arrays);
    ga_scope_end(mark, NULL);
}

static bool is_in_other_family(separation *s, ga_array *x) {
    ga_handles_of(&s->handles, &x->object);
    for (int i = 0; i < s->handles.count; i++) {
        uint64_t family = settled_role(s->handles.at[i]).family;
        if (family && family != s->family && !sees(s, s->handles.at[i], x)) return true;
    }
    return x->family && x->family != s->family;
}

// Other families move whole, so that their own writes go on reaching their members.
static void move_other_families(separation *s) {
    ga_region all = ga_packed_region(u8, GA_SHAPE((dim_t)s->buffer->bytes));
    ga_owners arrays = {0};
    ga_array **members = find_arrays(s, &all, &arrays) ? ga_temp(arrays.count * sizeof(ga_array *)) : NULL;
    int count = 0;
    for (int i = 0; members && i < arrays.count; i++)
        if (is_in_other_family(s, (ga_array *)arrays.at[i])) members[count++] = (ga_array *)arrays.at[i];
    if (count && are_still_all(s, &all, &arrays)) move_apart(s, count, members);
    free(arrays.at);
}

// False if the array can stay as it is.
static bool separate_array(separation *s, ga_array *x) {
    if (x->family && (s->sees == ALL_HANDLES || (s->sees == FAMILY && x->family == s->family)) &&
        !ga_consumers(x)) {
        x->rewrites++;
        return false;
    }
    // Slices that were taken while it was pending are views too.
    s->others.count = 0;
    ga_aliases_of(&s->others, x);
    ga_eval_many(s->others.count, (ga_array **)s->others.at);
    if (s->others.count) return true;

    find_audience(s, x);
    // In this order, since another thread's handle may give way to a consumer.
    bool unseeing = x->object.handles > s->handles.count || ga_consumers(x);
    // With no handle, it is held by this call, or by something that keeps its values.
    if (!unseeing && (s->handles.count || x->object.refs == ga_deferred(x))) return false;
    if (s->sees == FAMILY && is_in_other_family(s, x))
        move_other_families(s);
    else
        move_apart(s, 1, &x);
    return true;
}

// Where the target lies now.
static bool find_target(separation *s, const ga_selection *selection) {
    s->target = ga_eval(ga_argument_array(s->writer, "the target", GA_ON_OWN_DEVICE));
    const ga_view *view = ga_pin(s->target);
    if (!view) return false;
    s->buffer = view->buffer;
    s->region =
        s->sees == ALL_HANDLES ? ga_packed_region(u8, GA_SHAPE((dim_t)s->buffer->bytes)) : view->region;
    if (selection && (!selection->flat || ga_is_packed(&view->region)))
        s->region = ga_selected_region(&view->region, selection, s->region.size);
    return ga_check(!s->buffer->read_only, AF_ERR_ARG, "the array is over a read-only DLPack tensor");
}

// Goes through the arrays that the write would meet. False if it has changed one, or another thread has.
static bool is_separate(separation *s, bool *must_wait) {
    *must_wait = !find_arrays(s, &s->region, &s->arrays);
    bool changed = *must_wait;
    for (int i = 0; !*must_wait && i < s->arrays.count && !ga_failed(); i++)
        changed |= separate_array(s, (ga_array *)s->arrays.at[i]);
    return !changed && are_still_all(s, &s->region, &s->arrays);
}

static ga_array *target_for(af_array handle, ga_array *x, audience sees, const ga_selection *selection) {
    if (!ga_may_change(handle) || !ga_check_untracked(x, GA_WRITES_TO_MEMORY) || !ga_eval(x)->count)
        return ga_failed() ? ga_none() : x;
    size_t mark = ga_scope();
    separation s = {.writer = handle, .sees = sees, .family = settled_role(handle).family};
    for (const ga_buffer *former = NULL; find_target(&s, selection); former = s.buffer) {
        // Another thread may have moved the target before this one's turn began.
        bool stayed = s.turn && s.buffer == former, must_wait = false;
        if (stayed && is_separate(&s, &must_wait)) break;
        if (!s.turn)
            must_wait = !(s.turn = ga_try_turn(s.buffer));
        else if (!stayed)
            s.turn = NULL;
        ga_scope_end(mark, s.turn);
        if (must_wait) ga_wait_for_turn();
    }
    free(s.arrays.at);
    free(s.others.at);
    free(s.handles.at);
    if (ga_failed()) return ga_scope_end(mark, ga_none());
    ga_order_divide(&s.buffer->marks);
    ga_start_filling(s.turn);
    GA_KEEP_ONLY(mark, s.turn, s.target);
    return s.target;
}

ga_array *ga_anchored_target(af_array handle, ga_array *x, const ga_selection *selection) {
    return target_for(handle, x, ANCHORED_HANDLES, selection);
}

ga_array *ga_exposed_target(af_array handle, ga_array *x) { return target_for(handle, x, ALL_HANDLES, NULL); }

ga_array *ga_family_target(af_array handle, ga_array *x) {
    ga_role role = settled_role(handle);
    // Memory that the user reaches through another handle is not this one's to write. Nor should others make
    // way for a handle with no family: one copy of it is cheaper than one of each.
    bool gives_way = ga_is_exposed_array(x) ? !role.view && (role.retained || !role.anchored)
                                            : !role.family && !role.anchored;
    if (ga_may_change(handle) && x->view && gives_way && !ga_is_unshared(x)) {
        x = ga_eval(ga_copy(x));
        if (!ga_failed()) ga_handle_set(handle, x);
    }
    return target_for(handle, x, FAMILY, NULL);
}

bool ga_is_unshared(ga_array *x) {
    size_t mark = ga_scope();
    const ga_view *view = ga_pin(x);
    // In this order, since in another thread each may give way to the next.
    bool unshared = view && x->object.handles <= 1 && !ga_consumers(x) &&
                    view->object.refs == GA_PINNED_ONCE && ga_buffer_users(view->buffer) == 1 &&
                    !view->buffer->read_only;
    ga_scope_end(mark, NULL);
    return unshared;
}

// Returning.

void ga_rebind(af_array handle, ga_array *x) {
    ga_array *old = ga_failed() ? NULL : ga_handle_get(handle, ga_array_destroy);
    if (!old || old == x || !ga_may_change(handle)) return;
    if (ga_is_exposed_array(x)) x = ga_eval(x->view ? ga_copy(x) : x);
    if (ga_is_anchored(handle, old)) {
        ga_overwrite(ga_anchored_target(handle, old, NULL), x);
    } else if (!ga_failed()) {
        ga_handle_set(handle, x);
        ga_handle_role(handle, forget);
    }
}

void ga_hold_changed(af_array handle, bool new_handle) {
    ga_array *x = ga_handle_get(handle, ga_array_destroy);
    if (x) ga_hold(handle, x, new_handle);
    ga_recover();
}

static af_err end_in_place(af_array handle) {
    if (ga_failed()) return ga_end();
    ga_scope_end(ga_call.mark, NULL);
    ga_hold_changed(handle, false);
    return ga_end();
}

af_err ga_return_in_place(af_array handle, ga_array *x) {
    ga_rebind(handle, x);
    return end_in_place(handle);
}

af_err ga_return_beside(af_array *out, ga_array *other, af_array handle, ga_array *x) {
    if (ga_is_exposed_array(other)) ga_eval_many(2, (ga_array *[]){other, x});
    if (ga_given(out)) ga_rebind(handle, x);
    ga_hand_out(1, &out, &other, (ga_role){0});
    return end_in_place(handle);
}

ga_array *ga_in_output(af_array handle, const char *name, af_dtype type, ga_shape shape) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_OWN_DEVICE);
    ga_check(x->context == ga_current(), AF_ERR_DEVICE, "%s is on another device than the active one", name);
    ga_in_takes(x, name, x->type == type, ga_types[type].name);
    ga_check(ga_same_shape(x->shape, shape), AF_ERR_SIZE, "%s is %s, but the result is %s", name,
             GA_TEXT_OF(x->shape), GA_TEXT_OF(shape));
    return ga_failed() ? ga_none() : x;
}

af_err ga_return_into(af_array *out, ga_array *x) {
    if (!out || !*out) return ga_return(out, x);
    ga_array *target = ga_in_output(*out, "*out", x->type, x->shape);
    // As a consumer, a copy keeps the values that x has now, should the target share them.
    x = x->view ? ga_copy(x) : x;
    ga_overwrite(ga_family_target(*out, target), x);
    return ga_end();
}
