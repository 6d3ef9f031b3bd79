// Fourier transforms, with FFTW. Plans are estimated, never measured, and do not depend on the size of the
// team, so that results repeat. The build links a private copy of FFTW, whose planner and wisdom are global.
#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/libraries.h"
#include "backend/cpu/loops.h"
#include "core/call.h"
#include "core/gate.h"
#include "core/plans.h"
#include "core/pool.h"
#include "core/resources.h"
#include "core/team.h"

enum {
    SMALL_PART = 1 << 15, // elements that are worth a thread
    FEW_PARTS = 16,       // past this many, more parts cost a small machine time unless they are large
    LARGE_PART = 1 << 18,
    MOST_PARTS = 256,
    MOST_EXCESS = 4,           // of the parts that divide a loop over those that it is worth
    CACHED_ELEMENTS = 1 << 15, // in one transform; past this, strides are slow
    STRIP = 16,                // neighbouring lines that are copied out together
    LONGEST_STRIP = 1 << 15,   // every thread has one
    PIECE_BYTES = 1 << 15,     // of short transforms that are copied out together
    LONGEST_PIECE = 1 << 17,
    CACHED_BYTES = 1 << 21, // of a batch that is better transformed where it lies
};

// What one of FFTW's plans does. A strip is a batch whose lines are interleaved, and is transformed in place.
typedef struct {
    ga_fft_shape shape;
    af_dtype type; // of the output
    void *in, *out;
    bool strip;
    bool alone; // it runs on one thread
} host_job;

typedef struct {
    ga_fft_plan key;
    void *handle;
    int parts;
    size_t work_bytes; // the most that FFTW allocates while it runs the plan
} host_plan;

// For the cache, and for the planner's settings.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static ga_cached_plan *plans;

// Calls one of FFTW's functions in the precision of a type.
#define FFTW(type, name, ...)                                                                                \
    (ga_types[type].part == f64 ? (void)fftw_##name(__VA_ARGS__) : (void)fftwf_##name(__VA_ARGS__))
#define PLAN(type, name, ...)                                                                                \
    (ga_types[type].part == f64 ? (void *)fftw_plan_guru64_##name(__VA_ARGS__)                               \
                                : (void *)fftwf_plan_guru64_##name(__VA_ARGS__))

typedef struct {
    void *(*work)(char *);
    char *shares;
    size_t share_bytes;
} fftw_loop;

static void run_share(void *data, dim_t i, int member) {
    (void)member;
    const fftw_loop *loop = data;
    loop->work(loop->shares + i * loop->share_bytes);
}

// FFTW's own threads would not survive fork(), and would make a team for each caller.
static void run_on_team(void *(*work)(char *), char *shares, size_t share_bytes, int count, void *unused) {
    (void)unused;
    ga_parallel(count, run_share, &(fftw_loop){work, shares, share_bytes});
}

static void start(void) {
    fftw_init_threads();
    fftwf_init_threads();
    fftw_threads_set_callback(run_on_team, NULL);
    fftwf_threads_set_callback(run_on_team, NULL);
    // On a system that has only a shared FFTW, the host program may plan with it too.
    fftw_make_planner_thread_safe();
    fftwf_make_planner_thread_safe();
}

static void destroy(void *opaque) {
    host_plan *plan = opaque;
    FFTW(plan->key.type, destroy_plan, plan->handle);
    free(plan);
}

static void *call_planner(const host_job *job) {
    const ga_fft_shape *shape = &job->shape;
    af_dtype type = job->type;
    dim_t first = job->strip ? STRIP : 1;
    fftw_iodim64 axes[3], batch = {.n = shape->batch, .is = first, .os = first};
    for (int d = 0; d < shape->rank; d++) {
        dim_t length = shape->lengths[d], kept = d ? length : length / 2 + 1;
        axes[shape->rank - 1 - d] = (fftw_iodim64){.n = length, .is = batch.is, .os = batch.os};
        batch.is *= shape->kind == GA_TO_REAL ? kept : length;
        batch.os *= shape->kind == GA_FROM_REAL ? kept : length;
    }
    if (job->strip) batch.is = batch.os = 1;
    if (shape->kind == GA_FROM_REAL)
        return PLAN(type, dft_r2c, shape->rank, axes, 1, &batch, job->in, job->out, FFTW_ESTIMATE);
    if (shape->kind == GA_TO_REAL)
        return PLAN(type, dft_c2r, shape->rank, axes, 1, &batch, job->in, job->out, FFTW_ESTIMATE);
    int sign = shape->kind == GA_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    return PLAN(type, dft, shape->rank, axes, 1, &batch, job->in, job->out, sign, FFTW_ESTIMATE);
}

// FFTW takes `parts` for its number of threads.
static void *plan_for(const host_job *job, int parts) {
    int before = ga_types[job->type].part == f64 ? fftw_planner_nthreads() : fftwf_planner_nthreads();
    FFTW(job->type, plan_with_nthreads, parts);
    void *handle = call_planner(job);
    FFTW(job->type, plan_with_nthreads, before);
    return handle;
}

static dim_t elements_in_one(const ga_fft_shape *shape) {
    dim_t count = 1;
    for (int d = 0; d < shape->rank; d++) count *= shape->lengths[d];
    return count;
}

// A power of two, to fall evenly on most teams.
static int parts_worth(dim_t elements) {
    dim_t worth = ga_max(ga_min(ga_div_up(elements, SMALL_PART), FEW_PARTS), elements / LARGE_PART);
    int parts = 1;
    while (parts < ga_min(worth, MOST_PARTS)) parts *= 2;
    return parts;
}

// The rounds of the outermost loop of a job's plan, or 0 if they are not known. In a single transform they
// are its first radix, which only a plan's description tells: "(dft-ct-dit/32 ...". Real rounds go in pairs.
static dim_t outer_rounds(const host_job *job) {
    static const char step[] = "-ct-di", real[] = "rdft2";
    if (job->shape.batch > 1) return job->shape.batch;
    void *handle = job->shape.rank == 1 ? plan_for(job, 1) : NULL;
    if (!handle) return 0;
    char *text = ga_types[job->type].part == f64 ? fftw_sprint_plan(handle) : fftwf_sprint_plan(handle);
    FFTW(job->type, destroy_plan, handle);
    dim_t rounds = 0;
    for (const char *at = text; at && rounds < 2 && (at = strchr(at, '('));) {
        const char *kind = ++at, *end = kind + strcspn(kind, "-");
        if (strncmp(end, step, strlen(step)) != 0) continue;
        rounds = strtol(end + strcspn(end, "/") + 1, NULL, 10) / (strncmp(kind, real, strlen(real)) ? 1 : 2);
    }
    free(text);
    return rounds < 2 ? 0 : rounds;
}

// FFTW hands the parts that the outermost loop leaves over to the inner ones, which the team runs on one
// thread, and for their sake it picks slower codelets. So the parts divide that loop, evenly where they can.
static int parts_for(const host_job *job, int worth) {
    // Up to so many parts leave none over in a loop of their square.
    enum { HARMLESS_PARTS = 4 };
    dim_t rounds = worth > 2 ? outer_rounds(job) : 0;
    if (!rounds || (worth <= HARMLESS_PARTS && rounds >= (dim_t)worth * worth)) return worth;
    for (int parts = worth; parts < 2 * worth; parts += 2)
        if (rounds % parts == 0) return parts;
    return rounds < MOST_EXCESS * (dim_t)worth ? (int)rounds : worth;
}

static dim_t largest_prime_factor(dim_t n) {
    for (dim_t p = 2; p * p <= n; p++)
        while (n % p == 0 && n > p) n /= p;
    return n;
}

// FFTW aborts if an allocation fails, so room is found beforehand. For its tables, and again for its buffers,
// each part may take a line of each axis, and padded copies of a prime factor, which it transforms by
// convolution.
static size_t bytes_to_allow(const host_job *job, int parts) {
    enum { PRIME_COPIES = 8, BLOCK = 1 << 16 }; // the latter in elements: it copies short lines out in blocks
    dim_t all = elements_in_one(&job->shape) * job->shape.batch, count = ga_min(all, (dim_t)BLOCK * parts);
    for (int d = 0; d < job->shape.rank; d++) {
        dim_t length = job->shape.lengths[d];
        count +=
            ga_min(all, length * parts) + PRIME_COPIES * ga_min(all, largest_prime_factor(length) * parts);
    }
    return (size_t)count * 2 * ga_size(ga_types[job->type].part);
}

static bool has_room_for_team(size_t bytes) {
    return ga_has_room(bytes + (size_t)ga_team_size() * ga_thread_footprint());
}

static host_plan *make_plan(const host_job *job, const ga_fft_plan *key) {
    enum { PLANNER_BYTES = 4 << 20 }; // for its solvers, its wisdom and the plans that it compares
    dim_t elements = elements_in_one(&job->shape);
    int worth = job->alone ? 1 : parts_worth(elements * job->shape.batch);
    size_t bytes = bytes_to_allow(job, worth > 2 ? MOST_EXCESS * worth : worth);
    host_plan *plan = ga_need_room(PLANNER_BYTES + bytes, "FFTW") ? ga_alloc(sizeof *plan) : NULL;
    if (!plan) return NULL;
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start);
    // The planner runs transforms too, and new threads would take the room.
    ga_work_alone(!has_room_for_team(bytes));
    int parts = parts_for(job, worth);
    *plan = (host_plan){*key, plan_for(job, parts), parts, bytes_to_allow(job, parts)};
    if (plan->handle) return plan;
    free(plan);
    ga_fail(AF_ERR_RUNTIME, "FFTW has no plan for a transform of %lld elements", elements);
    return NULL;
}

static host_plan *take_plan(const host_job *job) {
    // A plan suits only arrays that are aligned like those it was made for.
    int variant =
        job->alone << 17 | job->strip << 16 | fftwf_alignment_of(job->in) << 8 | fftwf_alignment_of(job->out);
    ga_fft_plan key = {.shape = job->shape, .type = job->type, .variant = variant};
    pthread_mutex_lock(&mutex);
    host_plan *plan = ga_fft_plan_take(&plans, &key);
    if (!plan) plan = make_plan(job, &key);
    pthread_mutex_unlock(&mutex);
    return plan;
}

static void put_plan(host_plan *plan) {
    pthread_mutex_lock(&mutex);
    ga_fft_plan_put(&plans, &plan->key, destroy);
    pthread_mutex_unlock(&mutex);
}

void ga_fftw_drop_plans(void) {
    ga_blas_enter();
    pthread_mutex_lock(&mutex);
    ga_plans_shrink(&plans, 0, destroy);
    pthread_mutex_unlock(&mutex);
    ga_blas_leave();
}

static void run_plan(const host_plan *plan, void *in, void *out) {
    if (plan->key.shape.kind == GA_FROM_REAL)
        FFTW(plan->key.type, execute_dft_r2c, plan->handle, in, out);
    else if (plan->key.shape.kind == GA_TO_REAL)
        FFTW(plan->key.type, execute_dft_c2r, plan->handle, in, out);
    else
        FFTW(plan->key.type, execute_dft, plan->handle, in, out);
}

// A pass over the data along one or more axes, with all that it needs. Its tasks are pieces or strips; with
// none, the plan runs once over everything.
typedef struct {
    host_plan *plan;
    void (*task)(void *pass, dim_t i, int member);
    dim_t tasks;
    bool alone; // there is room for only one thread
    char *in, *out, *scratch;
    union {
        // FFTW takes a transform's elements with long strides, which no prefetcher follows. So a large batch
        // goes through the cache in pieces, which are copied in order.
        struct {
            dim_t batch, in_bytes, out_bytes; // the bytes are those of one transform
            dim_t room;                       // for a piece's input, and for its output
        };
        // Strips of matrices of complex elements, which are transformed in place along their rows.
        struct {
            dim_t width, length;
        };
    };
} pass;

static void give_plan(pass *p, const host_job *job) {
    p->plan = ga_failed() ? NULL : take_plan(job);
    if (!p->plan) return;
    size_t bytes = p->plan->work_bytes;
    p->alone = !(p->task || p->plan->parts > 1) || !has_room_for_team(bytes * (p->task ? ga_team_size() : 1));
    if (p->alone) ga_need_room(bytes, "FFTW");
}

static void run_pass(pass *p) {
    ga_work_alone(p->alone);
    if (p->task)
        ga_parallel(p->tasks, p->task, p);
    else
        run_plan(p->plan, p->in, p->out);
}

static void run_piece(void *opaque, dim_t i, int member) {
    const pass *p = opaque;
    dim_t first = i * p->plan->key.shape.batch, count = ga_min(p->plan->key.shape.batch, p->batch - first);
    char *in = p->scratch + 2 * p->room * member, *out = in + p->room;
    memcpy(in, p->in + first * p->in_bytes, count * p->in_bytes);
    run_plan(p->plan, in, out);
    if (p->batch * p->out_bytes >= GA_STREAMED_BYTES) {
        ga_cpu_loops()->stream(p->out + first * p->out_bytes, out, count * p->out_bytes);
        ga_end_streaming();
    } else {
        memcpy(p->out + first * p->out_bytes, out, count * p->out_bytes);
    }
}

// Zeroed, and aligned alike in every call, because FFTW's choice of plan depends on that.
static char *team_scratch(dim_t bytes_each) {
    char *memory = ga_temp(ga_team_size() * bytes_each + GA_LINE);
    return memory ? memory + -(uintptr_t)memory % GA_LINE : NULL;
}

static pass whole_pass(host_job job) {
    ga_fft_kind kind = job.shape.kind;
    dim_t elements = elements_in_one(&job.shape), rows = job.shape.lengths[0];
    dim_t part = (dim_t)ga_size(ga_types[job.type].part), real = elements * part;
    dim_t pairs = 2 * (kind == GA_FROM_REAL || kind == GA_TO_REAL ? real / rows * (rows / 2 + 1) : real);
    pass p = {.in = job.in,
              .out = job.out,
              .batch = job.shape.batch,
              .in_bytes = kind == GA_FROM_REAL ? real : pairs,
              .out_bytes = kind == GA_TO_REAL ? real : pairs};
    if (pairs <= LONGEST_PIECE && pairs * p.batch > CACHED_BYTES) {
        job.shape.batch = ga_div_up(PIECE_BYTES, pairs);
        // The gap keeps the two from competing for sets of the cache.
        p.room = (ga_div_up(job.shape.batch * pairs, GA_LINE) + 16) * GA_LINE;
        p.scratch = team_scratch(2 * p.room);
        p.task = run_piece;
        p.tasks = ga_div_up(p.batch, job.shape.batch);
        if (p.scratch) job = (host_job){job.shape, job.type, p.scratch, p.scratch + p.room, .alone = true};
    }
    give_plan(&p, &job);
    return p;
}

static void run_strip(void *opaque, dim_t i, int member) {
    const pass *s = opaque;
    af_dtype type = s->plan->key.type;
    dim_t size = (dim_t)ga_size(type), across = ga_div_up(s->width, STRIP), begin = i % across * STRIP;
    dim_t bytes = ga_min(STRIP, s->width - begin) * size, pitch = STRIP * size;
    char *data = s->out + (i / across * s->length * s->width + begin) * size;
    char *strip = s->scratch + member * s->length * pitch;
    for (dim_t k = 0; k < s->length; k++) memcpy(strip + k * pitch, data + k * s->width * size, bytes);
    run_plan(s->plan, strip, strip);
    for (dim_t k = 0; k < s->length; k++) memcpy(data + k * s->width * size, strip + k * pitch, bytes);
}

// Transforms the complex side of a job in place, along one of its later axes.
static pass pass_along(const ga_fft_shape *shape, const ga_operand *x, int axis) {
    bool forward = shape->kind == GA_FORWARD || shape->kind == GA_FROM_REAL;
    bool real = shape->kind == GA_FROM_REAL || shape->kind == GA_TO_REAL;
    dim_t width = real ? shape->lengths[0] / 2 + 1 : shape->lengths[0], length = shape->lengths[axis];
    for (int d = 1; d < axis; d++) width *= shape->lengths[d];
    pass p = {.task = run_strip,
              .tasks = ga_count(x->shape) / width / length * ga_div_up(width, STRIP),
              .out = ga_address(x),
              .scratch = team_scratch(length * STRIP * (dim_t)ga_size(x->type)),
              .width = width,
              .length = length};
    ga_fft_shape lines = {forward ? GA_FORWARD : GA_INVERSE, 1, {length}, STRIP};
    give_plan(&p, &(host_job){lines, x->type, p.scratch, p.scratch, true, true});
    return p;
}

size_t ga_fftw_transform(void *stream, const ga_job *job) {
    (void)stream;
    const ga_fft_shape *shape = &job->fft;
    host_job first = {*shape, job->out.type, ga_address(&job->in[0]), ga_address(&job->out), false, false};
    // An estimated plan walks the later axes of a large transform with no regard to the cache.
    dim_t elements = elements_in_one(shape);
    bool apart = shape->rank > 1 && elements > CACHED_ELEMENTS && shape->lengths[0] >= 2 * STRIP;
    for (int d = 1; d < shape->rank; d++) apart = apart && shape->lengths[d] <= LONGEST_STRIP;
    if (apart)
        first.shape =
            (ga_fft_shape){shape->kind, 1, {shape->lengths[0]}, shape->batch * elements / shape->lengths[0]};
    size_t mark = ga_scope();
    ga_blas_enter();
    // Nothing runs until every pass is ready, since a transform to real numbers overwrites its input.
    bool to_real = shape->kind == GA_TO_REAL;
    pass passes[GA_LENGTH(shape->lengths)];
    int count = 0;
    if (!to_real) passes[count++] = whole_pass(first);
    for (int d = 1; apart && d < shape->rank; d++)
        passes[count++] = pass_along(shape, to_real ? &job->in[0] : &job->out, d);
    if (to_real) passes[count++] = whole_pass(first);
    for (int i = 0; i < count && !ga_failed(); i++) run_pass(&passes[i]);
    for (int i = 0; i < count; i++)
        if (passes[i].plan) put_plan(passes[i].plan);
    ga_work_alone(false);
    ga_blas_leave();
    ga_scope_end(mark, NULL);
    return 0;
}
