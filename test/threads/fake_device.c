// Each stream counts its work, and a clock says how far every stream is known to have come.
#include "threads/fake_device.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/backend.h"
#include "core/call.h"
#include "support/c_test.h"

enum { STREAMS = 64 };

typedef struct {
    unsigned of[STREAMS];
} progress;

// A context, stream, event, kernel or block. It is kept after its end, so that a late use is noticed.
typedef struct object {
    struct object *older;
    int life;
    bool ended;
    int number;             // a stream's
    progress known;         // what a stream's next work, or an event, comes after
    progress read, written; // a block's latest uses
    size_t bytes;
    char *data;
} object;

fake_device fake = {.capacity = 1 << 30};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static object *objects;
static progress finished; // what the host has waited for
static int life, streams;

static void lock(void) { pthread_mutex_lock(&mutex); }

static bool unlock(bool result) {
    pthread_mutex_unlock(&mutex);
    return result;
}

static bool is_live(const object *o) {
    bool live = o && !o->ended && o->life == life;
    CHECK_THAT(live, "an object was used after its end, or after a reset");
    return live;
}

static object *make(const object *context) {
    object *o = calloc(1, sizeof *o);
    if (!o || (context && !is_live(context))) abort();
    *o = (object){.older = objects, .life = life};
    return objects = o;
}

static void *make_counted(void *context, int *count) {
    lock();
    object *o = make(context);
    o->number = (*count)++;
    unlock(true);
    return o;
}

static void end_counted(object *o, int *count) {
    lock();
    if (is_live(o)) --*count;
    o->ended = true;
    unlock(true);
}

static void merge(progress *into, const progress *from) {
    for (int i = 0; i < STREAMS; i++) into->of[i] = into->of[i] > from->of[i] ? into->of[i] : from->of[i];
}

static bool follows(const progress *now, const progress *earlier) {
    for (int i = 0; i < STREAMS; i++)
        if (earlier->of[i] > now->of[i] && earlier->of[i] > finished.of[i]) return false;
    return true;
}

static bool use(object *stream, object *block, size_t offset, size_t bytes, bool writes) {
    if (!is_live(stream) || !is_live(block) || !CHECK(offset + bytes <= block->bytes)) return false;
    CHECK_THAT((writes && fake.writers_keep_apart) || follows(&stream->known, &block->written),
               "a block was used before its last writer ended");
    CHECK_THAT(!writes || follows(&stream->known, &block->read),
               "a block was written before its readers ended");
    (writes ? &block->written : &block->read)->of[stream->number] = ++stream->known.of[stream->number];
    return true;
}

static int probe(ga_device devices[GA_MAX_DEVICES], ga_text *report) {
    ga_printf(report, "a fake\n");
    devices[0] = (ga_device){.name = "fake",
                             .compiler = "fake",
                             .memory = 1 << 30,
                             .units = 2,
                             .group_size = 64,
                             .argument_bytes = 1024,
                             .coalesces = true,
                             .cache_bytes = GA_GPU_CACHE_BYTES,
                             .launch_bytes = GA_GPU_LAUNCH_BYTES,
                             .operations_per_byte = GA_GPU_OPERATIONS_PER_BYTE,
                             .gpu = true,
                             .doubles = true};
    return 1;
}

static void *open_device(const ga_device *device) { return make_counted(NULL, &(int){device->units}); }

static bool bind(void *context) {
    lock();
    return unlock(((object *)context)->life == life);
}

void fake_reset(void) {
    life++;
    fake.bytes = fake.kernels = fake.events = 0;
}

static void *alloc(void *context, size_t bytes) {
    lock();
    object *block = fake.bytes + bytes <= fake.capacity ? make(context) : NULL;
    if (block) {
        block->data = malloc(bytes);
        fake.bytes += block->bytes = bytes;
    }
    fake.refusals += !block;
    unlock(true);
    return block;
}

static void free_block(void *context, void *memory) {
    object *block = memory;
    lock();
    if (is_live(context) && is_live(block)) {
        CHECK_THAT(follows(&finished, &block->read) && follows(&finished, &block->written),
                   "a block was freed in use");
        fake.bytes -= block->bytes;
        free(block->data);
        block->ended = true;
    }
    unlock(true);
}

static void *alloc_pinned(void *context, size_t bytes) {
    object *block = alloc(context, bytes);
    return block ? block->data : NULL;
}

static void free_pinned(void *context, void *memory) {
    lock();
    object *block = objects;
    while (block && block->data != memory) block = block->older;
    unlock(true);
    free_block(context, block);
}

static void *stream_new(void *context) {
    object *stream = make_counted(context, &streams);
    if (!CHECK(stream->number < STREAMS)) abort();
    return stream;
}

static bool sync_with(void *stream_or_event) {
    lock();
    if (is_live(stream_or_event)) merge(&finished, &((object *)stream_or_event)->known);
    return unlock(true);
}

static bool upload(void *stream, void *memory, size_t offset, const void *from, size_t bytes) {
    lock();
    if (use(stream, memory, offset, bytes, true)) memcpy(((object *)memory)->data + offset, from, bytes);
    return unlock(true);
}

static bool download(void *stream, void *to, void *memory, size_t offset, size_t bytes) {
    lock();
    if (use(stream, memory, offset, bytes, false)) memcpy(to, ((object *)memory)->data + offset, bytes);
    return unlock(true) && sync_with(stream);
}

static bool copy(void *stream, void *to, size_t to_offset, void *from, size_t from_offset, size_t bytes) {
    lock();
    if (use(stream, from, from_offset, bytes, false) && use(stream, to, to_offset, bytes, true))
        memmove(((object *)to)->data + to_offset, ((object *)from)->data + from_offset, bytes);
    return unlock(true);
}

static void *event_new(void *context) { return make_counted(context, &fake.events); }
static void event_free(void *event) { end_counted(event, &fake.events); }

static bool event_record(void *event, void *stream) {
    lock();
    if (is_live(event) && is_live(stream)) ((object *)event)->known = ((object *)stream)->known;
    return unlock(true);
}

static bool event_wait(void *event, void *stream) {
    lock();
    if (is_live(event) && is_live(stream)) merge(&((object *)stream)->known, &((object *)event)->known);
    fake.waits++;
    return unlock(true);
}

static void *compile(const ga_device *device, void *context, const char *source, size_t *bytes) {
    lock();
    fake.compiles += is_live(context);
    unlock(true);
    if (fake.compiler && !fake.compiler()) {
        ga_fail(AF_ERR_INTERNAL, "the %s compiler refused", device->name);
        return NULL;
    }
    *bytes = strlen(source);
    return strdup(source);
}

static void *load(void *context, const void *binary, size_t bytes, const char *name) {
    CHECK(memmem(binary, bytes, name, strlen(name)) ||
          memmem(binary, bytes, "GA_KERNEL", strlen("GA_KERNEL")));
    return make_counted(context, &fake.kernels);
}

static void unload(void *kernel) { end_counted(kernel, &fake.kernels); }

static bool launch(void *stream, void *kernel, dim_t groups, const ga_argument *arguments, int count) {
    lock();
    CHECK(is_live(stream) && is_live(kernel) && groups > 0 && arguments && count > 0);
    return unlock(!fake.launches_fail) || ga_fail(AF_ERR_RUNTIME, "the launch failed");
}

// The linker gives the library this in place of the real one.
const ga_backend __wrap_ga_opencl_backend = {
    .id = AF_BACKEND_OPENCL,
    .name = "OpenCL",
    .probe = probe,
    .open = open_device,
    .bind = bind,
    .alloc = alloc,
    .free = free_block,
    .alloc_pinned = alloc_pinned,
    .free_pinned = free_pinned,
    .stream_new = stream_new,
    .upload = upload,
    .download = download,
    .copy = copy,
    .sync = sync_with,
    .event_new = event_new,
    .event_free = event_free,
    .event_record = event_record,
    .event_wait = event_wait,
    .event_sync = sync_with,
    .compile = compile,
    .load = load,
    .unload = unload,
    .launch = launch,
};
