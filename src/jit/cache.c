#include "jit/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/lease.h"
#include "core/settings.h"
#include "core/sources.h"
#include "core/spin.h"
#include "jit/disk.h"

enum { BUCKETS = 1024 };

typedef struct entry {
    ga_object object;
    ga_context *context;
    struct entry *next;
    pthread_mutex_t building;
    void *_Atomic kernel;
    atomic_long used; // the table's clock at its last launch
    uint64_t hash;
    size_t key_bytes;
    char key[];
} entry;

typedef struct {
    atomic_flag lock;
    entry *first;
} bucket;

typedef struct ga_kernel_table {
    atomic_long count, clock;
    bucket buckets[BUCKETS];
} table;

static uint64_t hash_of(const char *bytes, size_t length) {
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, length - at >= sizeof word ? sizeof word : length - at);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

// Source.

static void expand(ga_text *source, const char *text) {
    static const char directive[] = "#include \"";
    for (const char *line = NULL; (line = strstr(text, directive));) {
        ga_append(source, text, (size_t)(line - text));
        const char *name = line + strlen(directive);
        size_t length = strcspn(name, "\"");
        const ga_source *file = ga_sources;
        while (file->name && (strlen(file->name) != length || strncmp(file->name, name, length) != 0)) file++;
        if (!ga_check(file->name, AF_ERR_INTERNAL, "there is no kernel file %.*s", (int)length, name)) return;
        expand(source, file->text);
        text = name + length + 1;
    }
    ga_append(source, text, strlen(text));
}

static void trace_source(const ga_text *text) {
    const char *where = getenv("AF_JIT_KERNEL_TRACE");
    if (!where || !*where) return;
    FILE *stream = !strcmp(where, "stdout") ? stdout : !strcmp(where, "stderr") ? stderr : NULL;
    ga_text path = {0};
    if (!stream)
        ga_printf(&path, "%s/KER%016llx.cl", where, (unsigned long long)hash_of(text->data, text->length));
    FILE *file = path.data ? fopen(path.data, "we") : stream;
    if (file) fputs(text->data, file);
    if (file && file != stream) fclose(file);
    free(path.data);
}

typedef struct {
    char text[96];
} kernel_name;

static kernel_name name_of(const ga_recipe *recipe) {
    ga_text words = {0};
    kernel_name name;
    recipe->name(&words, recipe->data);
    snprintf(name.text, sizeof name.text, "ga_%s_kernel", words.data ? words.data : "");
    free(words.data);
    return name;
}

void ga_recipe_source(ga_text *source, const ga_device *device, const ga_recipe *recipe) {
    ga_text text = {0};
    ga_printf(
        &text,
        "#define GA_GROUP_SIZE %d\n#define GA_WARP %d\n#define GA_FORWARD_PROGRESS %d\n#define GA_GPU %d\n",
        device->group_size, device->warp, device->forward_progress, device->gpu);
    ga_printf(&text, "#define ga_main %s\n", name_of(recipe).text);
    recipe->write(&text, recipe->data);
    if (!ga_failed()) {
        trace_source(&text);
        expand(source, text.data);
    }
    free(text.data);
}

static void *build(ga_context *context, const ga_recipe *recipe) {
    const ga_backend *backend = context->backend;
    const ga_device *device = context->device;
    ga_text source = {0};
    ga_recipe_source(&source, device, recipe);
    kernel_name name = name_of(recipe);
    size_t bytes = 0;
    void *binary = ga_failed() ? NULL : ga_disk_read(device->compiler, source.data, &bytes);
    void *kernel = binary ? backend->load(context->driver, binary, bytes, name.text) : NULL;
    if (kernel) {
        ga_kernels.loaded++;
        ga_trace(GA_TRACE_JIT, "read %s from disk", name.text);
    }
    if (binary && !kernel) ga_recover();
    free(binary);

    if (!kernel && !ga_failed() &&
        (binary = backend->compile(device, context->driver, source.data, &bytes))) {
        ga_kernels.compiled++;
        ga_trace(GA_TRACE_JIT, "compiled %s for %s", name.text, device->name);
        ga_disk_write(device->compiler, source.data, binary, bytes);
        kernel = backend->load(context->driver, binary, bytes, name.text);
        free(binary);
    }
    free(source.data);
    return kernel;
}

// The table.

static void destroy_entry(ga_object *object) {
    entry *e = (entry *)object;
    if (e->kernel) ga_sync(e->context);
    if (e->kernel && ga_driver_try_enter(e->context)) {
        e->context->backend->unload(e->kernel);
        ga_driver_leave(e->context);
    }
    free(e);
}

static table *table_of(ga_context *context) {
    table *none = NULL, *fresh = context->kernels ? NULL : ga_alloc(sizeof *fresh);
    if (fresh && !atomic_compare_exchange_strong(&context->kernels, &none, fresh)) free(fresh);
    return context->kernels;
}

// Takes out and returns an entry last used at `time`; or, with none, lowers `*oldest` to the oldest time.
static entry *take_used_at(table *t, long time, long *oldest) {
    entry *taken = NULL;
    for (bucket *b = t->buckets; b < t->buckets + BUCKETS && !taken; b++) {
        ga_lock(&b->lock);
        entry **link = &b->first;
        for (; *link && (*link)->used != time; link = &(*link)->next)
            *oldest = ga_min(*oldest, (*link)->used);
        if ((taken = *link)) *link = taken->next;
        ga_unlock(&b->lock);
    }
    return taken;
}

static void evict(table *t) {
    for (long time = -1; t->count > ga_setting()->max_kernels;) {
        long oldest = t->clock;
        entry *victim = take_used_at(t, time, &oldest);
        time = oldest;
        if (!victim) continue;
        t->count--;
        ga_kernels.evicted++;
        ga_release(victim);
        time = -1;
    }
}

void ga_drop_kernels(ga_context *context) {
    table *t = atomic_exchange(&context->kernels, NULL);
    for (int i = 0; t && i < BUCKETS; i++)
        for (entry *e = t->buckets[i].first, *next; e; e = next) {
            next = e->next;
            ga_release(e);
        }
    free(t);
}

// Lends the entry with this key. Without one, `fresh` is put in, unless it is null.
static entry *find(table *t, const ga_recipe *recipe, uint64_t hash, entry *fresh) {
    bucket *b = &t->buckets[hash % BUCKETS];
    ga_lock(&b->lock);
    entry *e = b->first;
    while (e && (e->hash != hash || e->key_bytes != recipe->key_bytes ||
                 memcmp(e->key, recipe->key, e->key_bytes) != 0))
        e = e->next;
    if (!e && (e = ga_retain(fresh))) {
        e->next = b->first;
        b->first = e;
        t->count++;
        t->clock++;
    }
    if (e) atomic_store_explicit(&e->used, t->clock, memory_order_relaxed);
    ga_retain(e);
    ga_unlock(&b->lock);
    return ga_defer(e);
}

static void *kernel_for(ga_context *context, const ga_recipe *recipe) {
    table *t = table_of(context);
    if (!t) return NULL;
    uint64_t hash = hash_of(recipe->key, recipe->key_bytes);
    entry *e = find(t, recipe, hash, NULL);
    if (!e && (e = ga_object_new(sizeof *e + recipe->key_bytes, destroy_entry))) {
        e->context = context;
        e->hash = hash;
        e->key_bytes = recipe->key_bytes;
        pthread_mutex_init(&e->building, NULL);
        memcpy(e->key, recipe->key, e->key_bytes);
        e = find(t, recipe, hash, e);
        evict(t);
    }
    // The gate comes first, so that a thread parked there holds nothing. A failed build is tried again.
    if (e && !e->kernel && ga_driver_enter(context)) {
        pthread_mutex_lock(&e->building);
        if (!e->kernel) e->kernel = build(context, recipe);
        pthread_mutex_unlock(&e->building);
        ga_driver_leave(context);
    }
    return e ? e->kernel : NULL;
}

void ga_launch(const ga_recipe *recipe, dim_t groups, const ga_argument *arguments, int count) {
    ga_context *context = ga_current();
    if (!context || !groups) return;
    size_t mark = ga_scope();
    void *kernel = kernel_for(context, recipe), *stream = kernel ? ga_enter() : NULL;
    if (stream) {
        context->backend->launch(stream, kernel, groups, arguments, count);
        ga_leave();
        ga_count_launch();
    }
    ga_scope_end(mark, NULL);
}
