#include "api/random.h"

#include <stdlib.h>

#include "api/entry.h"
#include "core/handle.h"
#include "kernels/counter.h"
#include "kernels/split_mix.h"
#include "ops/data/mersenne.h"

// What retained engines share. Threads that draw from one get ranges of the counter that do not overlap.
typedef struct {
    ga_object object;
    _Atomic uint64_t seed, counter;
    atomic_bool seeded; // by the user, since it was made
    uint64_t body;      // of a recorded function, that made it
} sequence;

typedef struct {
    ga_object object;
    _Atomic af_random_engine_type type;
    sequence *sequence;
} generator;

// A thread's default engine for one device. It outlasts a reset of the device.
typedef struct default_engine {
    const ga_platform *platform;
    int device;
    generator *generator;
    uint64_t era;          // that its stream was taken in, or 0
    af_random_engine lent; // made when first asked for
    struct default_engine *next;
} default_engine;

static pthread_key_t defaults;
static bool have_defaults;

// Where default engines that no one has seeded get their streams. Each af_set_seed() starts an era.
static struct {
    pthread_mutex_t mutex;
    _Atomic uint64_t era;
    uint64_t seed, streams;
} process = {PTHREAD_MUTEX_INITIALIZER, 1, 0, 0};

static void destroy_sequence(ga_object *object) { free(object); }

static void destroy_generator(ga_object *object) {
    ga_release(((generator *)object)->sequence);
    free(object);
}

// This and the functions below give NULL on failure.
static sequence *new_sequence(uint64_t seed) {
    sequence *s = ga_object_new(sizeof *s, destroy_sequence);
    if (!s) return NULL;
    s->seed = seed;
    s->body = ga_this_body;
    return s;
}

static generator *new_generator(af_random_engine_type type, sequence *s) {
    generator *g = s ? ga_object_new(sizeof *g, destroy_generator) : NULL;
    if (!g) return NULL;
    g->type = type;
    g->sequence = ga_retain(s);
    return g;
}

static generator *generator_of(af_random_engine engine) {
    if (!ga_given(engine)) return NULL;
    generator *g = ga_handle_get(engine, destroy_generator);
    if (!g) ga_fail(AF_ERR_ARG, "engine is not a live random engine");
    return g;
}

static void drop_defaults(void *list) {
    ga_begin("the end of a thread");
    for (default_engine *entry = list, *next; entry; entry = next) {
        next = entry->next;
        if (entry->lent) ga_handle_free(entry->lent, destroy_generator);
        ga_release(entry->generator);
        free(entry);
    }
    ga_end();
}

static void lock_process(void) { pthread_mutex_lock(&process.mutex); }
static void unlock_process(void) { pthread_mutex_unlock(&process.mutex); }

static void make_key(void) {
    have_defaults = pthread_key_create(&defaults, drop_defaults) == 0 &&
                    pthread_atfork(lock_process, unlock_process, unlock_process) == 0;
}

static default_engine *default_entry(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    const ga_platform *platform = ga_active_platform();
    int device = ga_active_device();
    if (!ga_check(have_defaults, AF_ERR_RUNTIME, "the process has no thread-specific key left")) return NULL;

    default_engine *first = pthread_getspecific(defaults);
    for (default_engine *entry = first; entry; entry = entry->next)
        if (entry->platform == platform && entry->device == device) return entry;

    generator *g = new_generator(AF_RANDOM_ENGINE_DEFAULT, new_sequence(0));
    default_engine *entry = g ? ga_alloc(sizeof *entry) : NULL;
    if (!entry) return NULL;
    g->sequence->body = 0;
    if (pthread_setspecific(defaults, entry) != 0) {
        free(entry);
        ga_fail(AF_ERR_NO_MEM, "out of host memory");
        return NULL;
    }
    *entry = (default_engine){platform, device, ga_retain(g), 0, NULL, first};
    return entry;
}

// True for the first thread to draw or to set a seed, whose engines start from seed 0 as ArrayFire's do.
static bool claim_first_thread(void) {
    static atomic_bool taken;
    static _Thread_local bool first;
    if (!first && !taken) first = !atomic_exchange(&taken, true);
    return first;
}

static void restart(sequence *s, uint64_t seed) {
    s->seed = seed;
    s->counter = 0;
}

// The default engine, with a stream of its own from the process's last seed unless it has been given one.
static default_engine *seeded_entry(void) {
    default_engine *entry = default_entry();
    if (!entry || entry->era == process.era || entry->generator->sequence->seeded || claim_first_thread())
        return entry;
    lock_process();
    entry->era = process.era;
    // Hashed twice, so that the streams of neighbouring seeds have nothing in common.
    restart(entry->generator->sequence, ga_split_mix(ga_split_mix(process.seed, 0), process.streams++));
    unlock_process();
    return entry;
}

static generator *generator_in(default_engine *entry) { return entry ? entry->generator : NULL; }

static bool is_engine_type(af_random_engine_type rtype) {
    return ga_check(rtype == AF_RANDOM_ENGINE_PHILOX || rtype == AF_RANDOM_ENGINE_THREEFRY ||
                        rtype == AF_RANDOM_ENGINE_MERSENNE,
                    AF_ERR_ARG, "rtype is %d; expected AF_RANDOM_ENGINE_PHILOX, _THREEFRY or _MERSENNE",
                    rtype);
}

// Recorded functions. An engine that the body makes starts afresh in each call, so its numbers are constants.

// Whether replays draw from the engine, and so must find it as the user left it.
static bool outlasts_recording(const generator *g) {
    return ga_this_recorder && g->sequence->body < ga_this_recorder->number;
}

static bool may_change(const generator *g) {
    return g && ga_check(!outlasts_recording(g), AF_ERR_NOT_SUPPORTED,
                         "cannot be recorded: replays would not change the engine; do this before afx_call");
}

static ga_array *symbolic_draw(af_dtype type, ga_shape shape, generator *g, ga_draw from, uint64_t used) {
    ga_recorder *recorder = ga_this_recorder;
    const generator *usual = generator_in(default_entry());
    if (!ga_check(g->type != AF_RANDOM_ENGINE_MERSENNE, AF_ERR_NOT_SUPPORTED,
                  "cannot be recorded with a Mersenne engine; use AF_RANDOM_ENGINE_PHILOX or _THREEFRY") ||
        !usual)
        return ga_none();
    generator *own = g->sequence == usual->sequence ? NULL : g;
    int i = 0;
    for (; i < recorder->engines.count; i++) {
        const generator *known = recorder->engines.at[i].engine;
        if (known && own ? known->sequence == own->sequence : known == own) break;
    }
    if (i == recorder->engines.count) {
        if (!ga_push(recorder->engines, (ga_engine_use){own, (own ? own : usual)->type, 0})) return ga_none();
        ga_retain(own);
    }
    from.seed = (uint64_t)i;
    from.counter = recorder->engines.at[i].counters;
    recorder->engines.at[i].counters += used;
    return ga_symbolic_random(type, shape, from, recorder->number);
}

static generator *generator_for(const ga_engine_use *use) {
    return use->engine ? use->engine : generator_in(seeded_entry());
}

bool ga_engine_suits(const ga_engine_use *use) {
    const generator *g = generator_for(use);
    return g && g->type == use->type;
}

ga_draw ga_take_counters(const ga_engine_use *use) {
    const generator *g = generator_for(use);
    if (!g) return (ga_draw){0};
    return (ga_draw){g->sequence->seed, .counter = atomic_fetch_add(&g->sequence->counter, use->counters)};
}

// The functions from here on end the call.
static af_err return_engine(af_random_engine *out, generator *g) {
    af_random_engine handle = g ? ga_handle_new(g) : NULL;
    if (handle) *out = handle;
    return ga_end();
}

static af_err get_seed(unsigned long long *seed, const generator *g) {
    return g ? ga_return_value(seed, g->sequence->seed) : ga_end();
}

static af_err set_seed(generator *g, uint64_t seed) {
    if (may_change(g)) {
        g->sequence->seeded = true;
        restart(g->sequence, seed);
    }
    return ga_end();
}

static af_err set_type(generator *g, af_random_engine_type rtype) {
    if (may_change(g) && is_engine_type(rtype)) g->type = rtype;
    return ga_end();
}

// How many of the counter's values a draw reads, or may. A pair of Threefry's 64-bit numbers lies half a page
// apart, and a normal number needs both, so it reads past its own elements to the end of their page.
static uint64_t counters_used(af_dtype type, dim_t count, bool threefry_normals) {
    enum { PAGE = GA_PAGE_BYTES / sizeof(double) };
    dim_t parts = count * (ga_is_complex(type) ? 2 : 1);
    return (uint64_t)(threefry_normals && ga_types[type].part == f64 ? ga_div_up(parts, PAGE) * PAGE : parts);
}

// `taken` gets the range of the counter, if the draw takes one now.
typedef struct {
    uint64_t first, end;
} counter_range;

static ga_array *drawn(af_dtype type, ga_shape shape, generator *g, bool normal, counter_range *taken) {
    sequence *s = g->sequence;
    af_random_engine_type kind = g->type;
    bool threefry = kind == AF_RANDOM_ENGINE_THREEFRY;
    uint64_t used = counters_used(type, ga_count(shape), threefry && normal);
    ga_draw from = {s->seed, 0, threefry, normal};
    if (outlasts_recording(g)) return symbolic_draw(type, shape, g, from, used);
    from.counter = atomic_fetch_add(&s->counter, used);
    *taken = (counter_range){from.counter, from.counter + used};
    return (kind == AF_RANDOM_ENGINE_MERSENNE ? ga_mersenne : ga_random)(type, shape, from);
}

ga_array *ga_draw_uniform(af_dtype type, ga_shape shape, af_random_engine engine) {
    generator *g = ga_failed() ? NULL : engine ? generator_of(engine) : generator_in(seeded_entry());
    return g ? drawn(type, shape, g, false, &(counter_range){0}) : ga_none();
}

static af_err draw(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type, generator *g,
                   bool normal) {
    ga_shape shape = ga_in_shape(ndims, dims, 1);
    type = ga_in_type(type);
    ga_check(!normal || ga_is_floating(type), AF_ERR_TYPE, "type is %s; expected a floating type",
             ga_types[type].name);
    // A draw may never be stored, but programs find the device's limits by asking for too large a one.
    ga_check((size_t)ga_count(shape) * ga_size(type) <= ga_this_device()->memory, AF_ERR_NO_MEM,
             "%s %s is larger than the device's memory", ga_types[type].name, GA_TEXT_OF(shape));
    if (!g || !ga_given(out)) return ga_end();

    sequence *s = g->sequence;
    counter_range taken = {0};
    af_err error = ga_return(out, drawn(type, shape, g, normal, &taken));
    // A failed draw gives its range back, unless another thread has drawn since.
    if (error) atomic_compare_exchange_strong(&s->counter, &taken.end, taken.first);
    return error;
}

af_err af_randu(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_HIGH_RANK);
    return draw(out, ndims, dims, type, generator_in(seeded_entry()), false);
}

af_err af_randn(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type) {
    GA_BEGIN_TAKING(GA_HIGH_RANK);
    return draw(out, ndims, dims, type, generator_in(seeded_entry()), true);
}

af_err af_random_uniform(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                         af_random_engine engine) {
    GA_BEGIN_TAKING(GA_HIGH_RANK);
    return draw(out, ndims, dims, type, generator_of(engine), false);
}

af_err af_random_normal(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                        af_random_engine engine) {
    GA_BEGIN_TAKING(GA_HIGH_RANK);
    return draw(out, ndims, dims, type, generator_of(engine), true);
}

af_err af_get_seed(unsigned long long *seed) {
    GA_BEGIN();
    return get_seed(seed, generator_in(seeded_entry()));
}

af_err af_set_seed(unsigned long long seed) {
    GA_BEGIN();
    generator *g = generator_in(default_entry());
    if (may_change(g)) {
        claim_first_thread();
        lock_process();
        process.seed = seed;
        process.streams = 0;
        process.era++;
        unlock_process();
    }
    return set_seed(g, seed);
}

af_err af_set_default_random_engine_type(af_random_engine_type rtype) {
    GA_BEGIN();
    return set_type(generator_in(default_entry()), rtype);
}

af_err af_get_default_random_engine(af_random_engine *engine) {
    GA_BEGIN();
    default_engine *entry = ga_given(engine) ? seeded_entry() : NULL;
    if (!entry) return ga_end();
    // A borrower may have released it.
    if (!entry->lent || !ga_handle_get(entry->lent, destroy_generator))
        entry->lent = ga_handle_new(entry->generator);
    return ga_return_value(engine, entry->lent);
}

af_err af_create_random_engine(af_random_engine *engine, af_random_engine_type rtype,
                               unsigned long long seed) {
    GA_BEGIN();
    if (!ga_given(engine) || !is_engine_type(rtype)) return ga_end();
    return return_engine(engine, new_generator(rtype, new_sequence(seed)));
}

af_err af_retain_random_engine(af_random_engine *out, af_random_engine engine) {
    GA_BEGIN();
    generator *g = generator_of(engine);
    if (!g || !ga_given(out)) return ga_end();
    return return_engine(out, new_generator(g->type, g->sequence));
}

af_err af_release_random_engine(af_random_engine engine) {
    GA_BEGIN();
    if (engine && !ga_handle_free(engine, destroy_generator))
        ga_fail(AF_ERR_ARG, "engine is not a live random engine");
    return ga_end();
}

af_err af_random_engine_get_seed(unsigned long long *seed, af_random_engine engine) {
    GA_BEGIN();
    return get_seed(seed, generator_of(engine));
}

af_err af_random_engine_set_seed(af_random_engine *engine, unsigned long long seed) {
    GA_BEGIN();
    return set_seed(generator_of(engine ? *engine : NULL), seed);
}

af_err af_random_engine_get_type(af_random_engine_type *rtype, af_random_engine engine) {
    GA_BEGIN();
    generator *g = generator_of(engine);
    return g ? ga_return_value(rtype, g->type) : ga_end();
}

af_err af_random_engine_set_type(af_random_engine *engine, af_random_engine_type rtype) {
    GA_BEGIN();
    return set_type(generator_of(engine ? *engine : NULL), rtype);
}
