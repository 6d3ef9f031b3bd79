#include "api/writes.h"

#include "api/checks.h"
#include "core/buffer.h"
#include "core/handle.h"

// Decides whether a retained handle is a copy or an heir. A copy of a view still looks into the same parent.
static ga_role settled_role(af_array handle, const ga_array *x) {
    ga_role role = ga_handle_role(handle);
    if (!role.retained) return role;
    role.retained = x->object.handles > 1;
    if (role.retained && !role.view) role.family = handle;
    ga_handle_set_role(handle, role);
    return role;
}

static const ga_array *behind(af_array handle) {
    const ga_array *x = ga_handle_get(handle, ga_array_destroy);
    return x ? x : ga_none();
}

static af_err return_with_role(af_array *out, ga_array *x, ga_role role) {
    if (ga_hand_out(1, &out, &x)) ga_handle_set_role(*out, role);
    return ga_end();
}

af_err ga_return_view(af_array *out, af_array parent, ga_array *x) {
    return return_with_role(out, x,
                            (ga_role){.family = settled_role(parent, behind(parent)).family, .view = true});
}

af_err ga_return_retained(af_array *out, af_array original, ga_array *x) {
    ga_role role = settled_role(original, x);
    role.retained = true;
    return return_with_role(out, x, role);
}

void ga_anchor(af_array handle) {
    ga_role role = settled_role(handle, behind(handle));
    role.anchored = true;
    role.retained = false;
    ga_handle_set_role(handle, role);
}

static bool holds_anchor(ga_role role, const ga_buffer *buffer) {
    return role.anchored && !role.retained && ga_is_reachable(buffer) && !buffer->read_only;
}

bool ga_is_anchored(af_array handle, const ga_array *x) {
    return x->buffer && ga_is_reachable(x->buffer) && holds_anchor(settled_role(handle, x), x->buffer);
}

// Before a write into x, gives a copy to each handle that would see it and should not. Those that should are
// the writer, the anchored ones, and the members of `family` unless that is null.
static void separate(af_array writer, const ga_array *x, const void *family) {
    ga_region written = ga_region_of(x);
    for (size_t slot = 0; slot < ga_handle_slots() && ga_sharers(x) > 1 && !ga_failed(); slot++) {
        size_t mark = ga_scope();
        af_array handle = ga_handle_at(slot);
        ga_array *other = handle && handle != writer ? ga_handle_get(handle, ga_array_destroy) : NULL;
        if (other && other->buffer == x->buffer) {
            ga_role role = settled_role(handle, other);
            ga_region own = ga_region_of(other);
            bool copied = other == x || (role.retained && role.view);
            bool sees = holds_anchor(role, x->buffer) || (role.family == family && !copied);
            ga_array *copy = sees || !ga_regions_meet(&own, &written) ? NULL : ga_copy(other);
            if (copy && !ga_failed()) ga_handle_set(handle, copy);
        }
        ga_scope_end(mark, NULL);
    }
}

void ga_rebind(af_array handle, ga_array *x) {
    ga_array *old = (ga_array *)behind(handle);
    if (old != x && ga_is_anchored(handle, old)) {
        x = ga_eval(x);
        separate(handle, ga_writable_shared(old), NULL);
        ga_store(old, x);
        return;
    }
    if (x->loaned) ga_eval(x);
    if (!ga_failed()) ga_handle_set(handle, x);
}

af_err ga_return_in_place(af_array handle, ga_array *x) {
    ga_rebind(handle, x);
    return ga_end();
}

ga_array *ga_family_target(af_array handle, ga_array *x) {
    x = ga_eval(x);
    if (!x->buffer) return x;
    ga_role role = settled_role(handle, x);
    // Memory that the user reaches through another handle is not this one's to write.
    if (ga_is_reachable(x->buffer) && !role.view && (role.retained || !role.anchored) && ga_sharers(x) > 1) {
        x = ga_copy(x);
        if (!ga_failed()) ga_handle_set(handle, x);
        return x;
    }
    separate(handle, ga_writable_shared(x), role.family);
    return ga_failed() ? ga_none() : x;
}

ga_array *ga_in_output(af_array handle, const char *name, af_dtype type, const dim_t dims[GA_RANK]) {
    ga_array *x = ga_argument_array(handle, name, GA_IN_DENSE | GA_IN_PLACE);
    ga_check(x->context == ga_current(), AF_ERR_DEVICE, "%s is on another device than the active one", name);
    ga_in_takes(x, name, x->type == type, ga_types[type].name);
    ga_check(ga_same_dims(x->dims, dims), AF_ERR_SIZE, "%s is " GA_SHAPE ", but the result is " GA_SHAPE,
             name, GA_SHAPE_OF(x->dims), GA_SHAPE_OF(dims));
    return ga_failed() ? ga_none() : x;
}

af_err ga_return_into(af_array *out, ga_array *x) {
    if (!out || !*out) return ga_return(out, x);
    ga_store(ga_family_target(*out, ga_in_output(*out, "*out", x->type, x->dims)), x);
    return ga_end();
}
