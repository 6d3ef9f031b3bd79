#include "core/kernel_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/boundary.h"
#include "core/disk_cache.h"
#include "core/gate.h"
#include "core/hash.h"
#include "core/lease.h"
#include "core/resources.h"
#include "core/settings.h"
#include "core/signals.h"
#include "core/sources.h"
#include "core/spin.h"
#include "core/stack.h"
#include "core/tape.h"

// A table keeps twice as many kernels by default, so its lists stay short.
enum { BUCKETS = 1024 };
// Threads that compile one schedule. Each may take some hundred MiB.
enum { MOST_COMPILERS = 8 };

typedef struct ga_cached_kernel {
    ga_object object;
    ga_context *context;
    struct ga_cached_kernel *next;
    atomic_int builder; // the generation of the process in which a thread is building it, or 0
    void *_Atomic kernel;
    atomic_int tried;       // the greatest ga_effort that has ended
    _Atomic int64_t missed; // see ga_charge_kernel()
    atomic_long used;       // the table's clock at its last launch
    uint64_t hash;
    _Atomic uint64_t text_hash; // once it has been verified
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

// A forked child has none of its parent's other threads, so it forgets what they were building.
static atomic_int generation = 1, background_builds;
static void forget_builders(void) {
    generation++;
    background_builds = 0;
}
__attribute__((constructor)) static void on_load(void) { pthread_atfork(NULL, NULL, forget_builders); }

// Source.

static void expand(ga_text *source, const char *text) {
    static const char directive[] = "#include \"";
    for (const char *line = NULL; (line = strstr(text, directive));) {
        ga_append(source, text, (size_t)(line - text));
        const char *name = line + strlen(directive);
        size_t length = strcspn(name, "\"");
        const char *included = ga_source_text(name, length);
        if (!ga_check(included, AF_ERR_INTERNAL, "there is no kernel file %.*s", (int)length, name)) return;
        expand(source, included);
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
        ga_printf(&path, "%s/KER%016llx.cl", where, (unsigned long long)ga_hash(text->data, text->length));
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
    ga_printf(&text,
              "#define GA_AT_RUN_TIME\n#define GA_GROUP_SIZE %d\n#define GA_WARP %d\n#define "
              "GA_FORWARD_PROGRESS %d\n#define GA_GPU %d\n",
              device->group_size, device->warp, device->forward_progress, device->gpu);
    ga_printf(&text, "#define ga_main %s\n", name_of(recipe).text);
    recipe->write(&text, recipe->data);
    if (!ga_failed()) {
        trace_source(&text);
        expand(source, text.data);
    }
    free(text.data);
}

// Building.

typedef struct ga_order {
    entry *entry;
    const ga_recipe *recipe; // until the source is written
    kernel_name name;
    ga_text source;
    bool from_disk; // and not from the compiler
} order;

// The writer and the disk cache have large frames too, so these run with a compiler's stack.
static void write_source(void *data) {
    order *o = data;
    o->name = name_of(o->recipe);
    ga_recipe_source(&o->source, o->entry->context->device, o->recipe);
}

static void build(void *data) {
    const order *o = data;
    const ga_context *context = o->entry->context;
    const ga_backend *backend = context->backend;
    const ga_device *device = context->device;
    const char *source = o->source.data, *name = o->name.text;
    size_t bytes = 0;
    // What the host runs has all the rights of the process.
    ga_disk_key key = {device->compiler, source, .private_folder = backend->host};
    void *binary = ga_disk_read(&key, &bytes);
    void *kernel = binary ? backend->load(context->driver, binary, bytes, name) : NULL;
    if (kernel) {
        ga_kernels.loaded++;
        ga_trace(GA_TRACE_JIT, "read %s from disk", name);
    }
    if (binary && !kernel) ga_recover();
    free(binary);

    if (!kernel && !o->from_disk && !ga_failed() &&
        (binary = backend->compile(device, context->driver, source, &bytes))) {
        ga_kernels.compiled++;
        ga_trace(GA_TRACE_JIT, "compiled %s for %s", name, device->name);
        kernel = backend->load(context->driver, binary, bytes, name);
        // Only now, since a driver may abort on a binary that it has made badly.
        if (kernel) ga_disk_write(&key, binary, bytes);
        free(binary);
    }
    o->entry->kernel = kernel;
}

// A key that left out something which changes the text would launch another kernel than the one meant.
static void verify_key(void *data) {
    const order *o = data;
    ga_text text = {0};
    o->recipe->write(&text, o->recipe->data);
    uint64_t hash = ga_failed() ? 0 : ga_hash(text.data, text.length), known = 0;
    if (hash && !atomic_compare_exchange_strong(&o->entry->text_hash, &known, hash)) ga_assert(known == hash);
    free(text.data);
}

static bool claim(entry *e) {
    int builder = e->builder;
    return builder != generation && atomic_compare_exchange_strong(&e->builder, &builder, generation);
}

// The gate comes first, so that a thread parked there holds nothing. A failed build is tried again.
static void fulfil(order *o) {
    entry *e = o->entry;
    if (ga_failed() || !ga_driver_enter(e->context)) return;
    bool claimed = false;
    // Whoever has it looks on the disk too.
    while (!(claimed = claim(e)) && !o->from_disk) ga_wait_for_compiler();
    if (claimed && !e->kernel) ga_with_stack(GA_VENDOR_STACK, build, o);
    if (claimed) e->builder = 0;
    ga_driver_leave(e->context);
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

// Lends the entry for a recipe, which has no kernel if it is new. NULL on failure.
static entry *entry_for(const ga_recipe *recipe) {
    ga_context *context = ga_current();
    table *t = context ? table_of(context) : NULL;
    if (!t) return NULL;
    uint64_t hash = ga_hash(recipe->key, recipe->key_bytes);
    entry *e = find(t, recipe, hash, NULL);
    if (!e && (e = ga_object_new(sizeof *e + recipe->key_bytes, destroy_entry))) {
        e->context = context;
        e->hash = hash;
        e->key_bytes = recipe->key_bytes;
        memcpy(e->key, recipe->key, e->key_bytes);
        e = find(t, recipe, hash, e);
        evict(t);
    }
    return e;
}

ga_cached_kernel *ga_find_kernel(const ga_recipe *recipe) {
    entry *e = entry_for(recipe);
    if (e && ga_setting()->verify_schedules)
        ga_with_stack(GA_VENDOR_STACK, verify_key, &(order){.entry = e, recipe});
    return ga_failed() ? NULL : e;
}

static void build_now(order *o) {
    ga_with_stack(GA_VENDOR_STACK, write_source, o);
    fulfil(o);
    free(o->source.data);
}

void *ga_build_kernel(ga_cached_kernel *cached, const ga_recipe *recipe) {
    if (cached && !cached->kernel) build_now(&(order){.entry = cached, recipe});
    return cached ? cached->kernel : NULL;
}

void *ga_kernel_for(const ga_recipe *recipe) {
    entry *e = ga_find_kernel(recipe);
    ga_tape_kernel(e);
    return ga_build_kernel(e, recipe);
}

// Kernels that can be done without.

void *ga_built_kernel(const ga_cached_kernel *cached) { return cached->kernel; }

int64_t ga_charge_kernel(ga_cached_kernel *cached, int64_t nanoseconds) {
    return atomic_fetch_add_explicit(&cached->missed, nanoseconds, memory_order_relaxed) + nanoseconds;
}

bool ga_is_worth_trying(const ga_cached_kernel *cached, ga_effort effort) {
    if (cached->kernel || cached->tried >= (int)effort) return false;
    if (effort == GA_AT_ONCE) return true;
    // Compilers leave half of the processors to the program.
    dim_t most = ga_min(ga_div_up(cached->context->device->units, 2), MOST_COMPILERS);
    return cached->builder != generation && (effort == GA_FROM_DISK || background_builds < most);
}

static void end_attempt(entry *e, ga_effort effort) {
    if (ga_failed()) ga_trace(GA_TRACE_JIT, "doing without a kernel: %s", ga_last_error());
    ga_recover();
    if (e->tried < (int)effort) e->tried = effort;
}

// It makes a call as any thread does, so exit and fork treat it alike.
static void *build_in_background(void *data) {
    order *o = data;
    ga_begin("compiling");
    if (!o->entry->kernel) build(o);
    end_attempt(o->entry, GA_IN_BACKGROUND);
    o->entry->builder = 0;
    background_builds--;
    ga_release(o->entry);
    free(o->source.data);
    free(o);
    ga_end();
    return NULL;
}

static void start_building(entry *e, const ga_recipe *recipe) {
    if (!claim(e)) return;
    order *o = ga_alloc(sizeof *o);
    pthread_t thread;
    if (o) {
        *o = (order){.entry = ga_retain(e), recipe};
        background_builds++;
        ga_with_stack(GA_VENDOR_STACK, write_source, o);
        if (!ga_failed() && !ga_start_thread(&thread, build_in_background, o)) {
            pthread_detach(thread);
            return;
        }
        background_builds--;
        ga_release(e);
        free(o->source.data);
        free(o);
    }
    end_attempt(e, GA_IN_BACKGROUND);
    e->builder = 0;
}

void ga_try_building(ga_cached_kernel *cached, const ga_recipe *recipe, ga_effort effort) {
    if (ga_failed()) return;
    if (effort == GA_IN_BACKGROUND) {
        start_building(cached, recipe);
        return;
    }
    build_now(&(order){.entry = cached, recipe, .from_disk = effort == GA_FROM_DISK});
    end_attempt(cached, effort);
}

// Building several at once.

void ga_order_kernel(ga_orders *orders, const ga_recipe *recipe) {
    entry *e = entry_for(recipe);
    if (!e || e->kernel) return;
    for (int i = 0; i < orders->count; i++)
        if (orders->at[i].entry == e) return;
    if (ga_push(*orders, (order){.entry = e, recipe}))
        ga_with_stack(GA_VENDOR_STACK, write_source, &ga_last(*orders));
}

typedef struct {
    const ga_orders *orders;
    atomic_int next;
} workshop;

static void take_orders(workshop *w) {
    for (int i = 0; !ga_failed() && (i = w->next++) < w->orders->count;) fulfil(&w->orders->at[i]);
}

// It makes a call as any thread does, so exit and fork treat it alike. What it fails at stays unbuilt.
static void *assist(void *data) {
    workshop *w = data;
    ga_begin("compiling");
    ga_switch(w->orders->at[0].entry->context);
    take_orders(w);
    ga_recover();
    ga_end();
    return NULL;
}

void ga_fulfil_orders(ga_orders *orders) {
    workshop w = {orders, 0};
    pthread_t assistants[MOST_COMPILERS - 1];
    cpu_set_t processors;
    int wanted = 0, started = 0;
    if (orders->count > 1 && !ga_failed() && ga_given_processors(&processors))
        wanted = (int)ga_min(ga_min(orders->count, CPU_COUNT(&processors)), MOST_COMPILERS) - 1;
    while (started < wanted && !ga_start_thread(&assistants[started], assist, &w)) started++;
    take_orders(&w);
    while (started) pthread_join(assistants[--started], NULL);
    for (int i = 0; i < orders->count; i++) free(orders->at[i].source.data);
    free(orders->at);
}

// Launching.

typedef struct {
    void *stream;
    ga_kernel_launch of;
} launch;

// A driver may finish compiling a kernel, or load it, only now.
static void enqueue(void *data) {
    const launch *l = data;
    ga_call.context->backend->launch(l->stream, l->of.kernel, l->of.groups, l->of.arguments, l->of.count);
}

void ga_launch(ga_kernel_launch given) {
    launch l = {given.kernel && given.groups ? ga_enter() : NULL, given};
    if (!l.stream) return;
    ga_with_stack(GA_VENDOR_STACK, enqueue, &l);
    ga_leave();
    ga_count_launches(1);
    ga_tape_launch(&l.of);
}
