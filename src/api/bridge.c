#include "api/bridge.h"

#include <string.h>

#include "api/entry.h"
#include "core/handle.h"
#include "core/loader.h"
#include "ops/data/layout.h"

static af_err error(void) { return ga_call.error; }

typedef struct {
    ga_object object;
    void *theirs;
} entry;

static void destroy_entry(ga_object *object) { free(object); }

static void *enrol(void *object) {
    entry *e = ga_object_new(sizeof *e, destroy_entry);
    if (!e) return NULL;
    e->theirs = object;
    return ga_handle_new(e);
}

static void *find(void *handle) {
    const entry *e = ga_handle_get(handle, destroy_entry);
    return e ? e->theirs : NULL;
}

static void forget(void *handle) { ga_handle_free(handle, destroy_entry); }

// OpenCL may list a CPU beside the GPUs, and a rank on that would hold up the rest.
static void choose_device(int turn) {
    const ga_platform *platform = ga_active_platform();
    if (!platform) return;
    int alike[GA_MAX_DEVICES] = {platform->preferred}, count = 1;
    for (int i = 1; i < platform->found; i++) {
        int number = (platform->preferred + i) % platform->found;
        if (platform->devices[number].gpu == platform->devices[alike[0]].gpu) alike[count++] = number;
    }
    ga_choose_device(alike[turn % count]);
}

static struct ga_context *context(void) { return ga_current(); }
static af_backend backend(void) { return ga_current() ? ga_current()->backend->id : AF_BACKEND_DEFAULT; }

static bool enter(void **native) {
    void *stream = ga_enter();
    if (stream) *native = ga_current()->backend->interop->native(stream);
    return stream != NULL;
}

static bool open_library(const char *file, const char *const *names, void *pointers) {
    ga_library library = {.file = file, .remedy = "going on without it", .symbols = names, .table = pointers};
#ifdef GA_CUDA_LIBRARY_DIR
    library.folder = GA_CUDA_LIBRARY_DIR;
#endif
    return ga_library_try(&library);
}

static void guard_exit(void) { ga_first_use_done(&(ga_library_use){0}); }

static const char *type_name(af_dtype type) { return ga_types[type].name; }

static void describe(ga_parcel *parcel, af_array handle, const char *name) {
    ga_array *x = parcel->array = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    parcel->form.type = x->type;
    memcpy(parcel->form.dims, x->dims, sizeof parcel->form.dims);
}

// The axis that the parcel's own is exchanged with.
static int slowest_axis(const ga_parcel *parcel) {
    for (int d = parcel->axis + 1; d < AF_MAX_DIMS; d++)
        if (parcel->form.dims[d] != 1) return AF_MAX_DIMS - 1;
    return parcel->axis;
}

static ga_array *turned(const ga_parcel *parcel, ga_array *x) {
    int other = slowest_axis(parcel);
    return other == parcel->axis ? x : ga_swap_axes(x, parcel->axis, other);
}

static af_dtype carried_type(const ga_parcel *parcel) {
    return parcel->widened ? ga_types[parcel->form.type].compute : parcel->form.type;
}

static bool is_staged(const ga_parcel *parcel) {
    return !parcel->on_device && !ga_this_device()->host_memory;
}

static void lay_out(ga_parcel *parcel, const ga_array *x, const ga_view *view,
                    void *(*address)(const ga_view *)) {
    parcel->carried = x->type;
    parcel->bytes = ga_bytes(x);
    parcel->slice = ga_size(x->type);
    for (int d = 0; d < AF_MAX_DIMS; d++)
        parcel->slice *= d == parcel->axis ? 1 : (size_t)parcel->form.dims[d];
    parcel->data = NULL;
    if (!view || ga_failed()) return;
    if (is_staged(parcel)) {
        const ga_buffer *staging = ga_defer(ga_pool_take(GA_PINNED, parcel->bytes));
        if (staging) parcel->data = staging->memory;
    } else {
        parcel->data = address(view);
    }
}

static void pack(ga_parcel *parcel) {
    ga_array *x = parcel->array;
    ga_check_untracked(x, "sends values to other processes");
    // A true b8 may be any byte but 0, and such bytes could add up to 0.
    if (parcel->widened && x->type == b8) x = ga_unary(ga_op_is_nonzero, x);
    x = turned(parcel, ga_cast(x, carried_type(parcel)));
    const ga_view *view = ga_readable(x);
    lay_out(parcel, x, view, ga_address_to_read);
    if (is_staged(parcel)) ga_read_bytes(parcel->data, view, parcel->bytes);
}

static void reserve(ga_parcel *parcel) {
    const dim_t *dims = parcel->form.dims;
    ga_shape shape = GA_SHAPE(dims[0], dims[1], dims[2], dims[3]);
    int other = slowest_axis(parcel);
    shape.dims[other] = dims[parcel->axis];
    shape.dims[parcel->axis] = dims[other];
    parcel->array = ga_allocate(carried_type(parcel), shape);
    lay_out(parcel, parcel->array, ga_pin(parcel->array), ga_address_to_write);
}

static af_err deliver(af_array *out, const ga_parcel *parcel) {
    if (ga_failed()) return ga_end();
    if (is_staged(parcel)) ga_write_bytes(ga_pin(parcel->array), parcel->data, parcel->bytes, afHost);
    return ga_return(out, ga_cast(turned(parcel, parcel->array), parcel->form.type));
}

static af_err give_back(af_array *out, const ga_parcel *parcel) { return ga_return(out, parcel->array); }

const ga_bridge gpuarray_private_2 = {
    .begin = ga_begin,
    .end = ga_end,
    .fail = ga_fail,
    .error = error,
    .message = ga_last_error,
    .enrol = enrol,
    .find = find,
    .forget = forget,
    .choose_device = choose_device,
    .context = context,
    .backend = backend,
    .enter = enter,
    .leave = ga_leave,
    .try_enter = ga_driver_try_enter,
    .try_leave = ga_driver_leave,
    .open = open_library,
    .guard_exit = guard_exit,
    .type_name = type_name,
    .describe = describe,
    .pack = pack,
    .reserve = reserve,
    .deliver = deliver,
    .give_back = give_back,
};
