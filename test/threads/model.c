// The pool, the kernel cache and resets, on a device that notices every misuse: see fake_device.h.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/entry.h"
#include "api/writes.h"
#include "graph/opaque.h"
#include "threads/expression.h"
#include "threads/fake_device.h"
#include "threads/support.h"

enum { ACTORS = 4, SLOTS = 12, SIZES = 3, LONGEST = 256 * SIZES, KERNEL_ROOM = 8 };

__attribute__((constructor)) static void use_the_fake(void) {
    setenv("AF_DEFAULT_BACKEND", "opencl", 1);
    setenv("AF_JIT_MAX_KERNELS", "8", 1);
    setenv("AF_JIT_MAX_CACHE_MB", "0", 1);
}

// The pool.

// Every element of the array is `value`, so two live arrays on one block would show.
static struct slot {
    pthread_mutex_t mutex;
    af_array array;
    dim_t length;
    int value;
} slots[SLOTS];

static void issue_copy(const ga_invocation *call) {
    size_t bytes = (size_t)ga_count(call->inputs->shape) * sizeof(int);
    void *stream = ga_enter();
    if (!stream) return;
    ga_current()->backend->copy(stream, call->outputs->memory, 0, call->inputs->memory, 0, bytes);
    ga_leave();
}

// Stands for a kernel: it reads one array and writes another, and the host does not wait.
static af_err copy_on_device(af_array *out, af_array in) {
    GA_BEGIN();
    static const ga_callee callee = {"a copy", NULL, issue_copy, .strided = false};
    ga_array *x = ga_in(in), *arrays[] = {ga_new(x->type, x->shape), x};
    ga_invoke((ga_opaque_call){&callee, .outputs = 1, .inputs = 1}, arrays);
    return ga_return(out, ga_eval(arrays[0]));
}

static bool fits(af_err error) { return error != AF_ERR_NO_MEM && OK(error); }

static void change(struct slot *slot, uint64_t *seed) {
    int host[LONGEST], value = (int)draw(seed, 1 << 30);
    for (int i = 0; i < LONGEST; i++) host[i] = value;
    uint32_t choice = draw(seed, 16);
    if (!slot->array) {
        slot->length = (dim_t)256 * (1 + draw(seed, SIZES));
        if (fits(af_create_array(&slot->array, host, 1, &slot->length, s32))) slot->value = value;
    } else if (choice < 10) {
        OK(af_release_array(slot->array));
        slot->array = NULL;
    } else if (choice < 15) {
        OK(af_write_array(slot->array, host, (size_t)slot->length * sizeof *host, afHost));
        slot->value = value;
    } else {
        OK(af_get_data_ptr(host, slot->array));
        CHECK(host[0] == slot->value && host[slot->length - 1] == slot->value);
    }
}

static void take_step(uint64_t *seed) {
    uint32_t first = draw(seed, SLOTS), second = (first + 1 + draw(seed, SLOTS - 1)) % SLOTS,
             choice = draw(seed, 200);
    struct slot *from = &slots[first], *to = &slots[second];
    pthread_mutex_lock(first < second ? &from->mutex : &to->mutex);
    pthread_mutex_lock(first < second ? &to->mutex : &from->mutex);
    void *block = NULL;
    if (choice == 0) {
        OK(af_device_gc());
    } else if (choice < 10) {
        if (fits(af_alloc_device_v2(&block, 1024))) OK(af_free_device_v2(block));
    } else if (choice < 120 && from->array) {
        OK(af_release_array(to->array));
        to->array = NULL;
        to->length = from->length;
        to->value = from->value;
        fits(copy_on_device(&to->array, from->array));
    } else {
        change(from, seed);
    }
    pthread_mutex_unlock(&from->mutex);
    pthread_mutex_unlock(&to->mutex);
}

static pthread_mutex_t baton = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t passed = PTHREAD_COND_INITIALIZER;
static uint64_t script;
static int turn, steps_left;

// The seed alone decides which thread does what, so a failure repeats.
static void take_turns(int index) {
    pthread_mutex_lock(&baton);
    while (steps_left) {
        if (turn != index) {
            pthread_cond_wait(&passed, &baton);
            continue;
        }
        take_step(&script);
        steps_left--;
        if (!draw(&script, 3)) turn = (int)draw(&script, ACTORS);
        pthread_cond_broadcast(&passed);
    }
    pthread_mutex_unlock(&baton);
}

static void run_freely(int index) {
    uint64_t seed = script * ACTORS + (uint64_t)index;
    for (int i = 0; i < 500; i++) take_step(&seed);
}

// Arrays last from one seed's threads to the next, so they also outlive the threads that used them.
static void run_seeds(void (*actor)(int)) {
    int waits = fake.waits, refusals = fake.refusals;
    for (int i = 0; i < SLOTS; i++) slots[i] = (struct slot){.mutex = PTHREAD_MUTEX_INITIALIZER};
    for (int seed = 0; seed < (quick() ? 10 : 50) && CHECK_THAT(!test_failed(), "at seed %d", seed - 1);
         seed++) {
        // Only large blocks move between live threads.
        size_t step = seed % 4 < 2 ? 1 << 20 : 1024;
        OK(af_set_mem_step_size(step));
        fake.capacity = seed % 2 ? 12 * step : 1 << 30;
        script = (uint64_t)seed;
        steps_left = 1000;
        run_threads(ACTORS, actor);
    }
    CHECK_THAT(fake.waits > waits && fake.refusals > refusals, "streams never met, or memory never ran out");
    fake.capacity = 1 << 30;
    OK(af_set_mem_step_size(1024));
    for (int i = 0; i < SLOTS; i++) OK(af_release_array(slots[i].array));
    OK(af_device_gc());
    CHECK(!fake.bytes);
    CHECK_THAT(fake.events <= 100, "%d events are left", fake.events);
}

TEST(Model, NoBlockIsReusedBeforeItsLastReaderEnds) { run_seeds(take_turns); }
TEST(Model, NorWhenThreadsRunFreely) { run_seeds(run_freely); }

static af_array whole;

// As af_gemm does through a view. The first thread to claim its part is the last to give its stream the work.
static void write_part(int index) {
    af_array part = NULL;
    OK(af_index(&part, whole, 1, &(af_seq){index, index, 1}));
    if (index) meet();
    GA_BEGIN();
    ga_buffer *to = ga_pin(ga_family_target(part, ga_in(part)))->buffer;
    ga_order_write(&to->marks);
    if (!index) meet();
    meet();
    void *stream = ga_enter();
    if (stream) {
        ga_current()->backend->upload(stream, to->memory, index * sizeof index, &index, sizeof index);
        ga_leave();
    }
    OK(ga_end());
    OK(af_release_array(part));
}

TEST(Model, AReaderFollowsEveryThreadThatWroteAPart) {
    int host[2] = {7, 7};
    OK(af_create_array(&whole, host, afx_dims(2), s32));
    fake.writers_keep_apart = true;
    run_threads(2, write_part);
    fake.writers_keep_apart = false;
    OK(af_get_data_ptr(host, whole));
    CHECK(host[0] == 0 && host[1] == 1);
    OK(af_release_array(whole));
}

// The kernel cache.

static af_err launch(unsigned number) {
    afx_begin();
    afx_eval(expression(afx_range(afx_dims(10), 0, s32), number));
    return afx_end();
}

static bool slow(void) { return !usleep(20000); }
static bool slow_failure(void) { return !slow(); }
static void launch_same(int index) { CHECK_THAT(!launch(1), "thread %d", index); }

TEST(Model, ThreadsCompileAKernelOnce) {
    int before = fake.compiles;
    fake.compiler = slow;
    run_threads(8, launch_same);
    fake.compiler = NULL;
    CHECK(fake.compiles == before + 1);
}

// This never returns if one compile keeps another from starting.
static bool wait_for_the_others(void) {
    meet();
    return true;
}

static void launch_own(int index) { CHECK(!launch(10 + (unsigned)index)); }

TEST(Model, DifferentKernelsCompileAtOnce) {
    fake.compiler = wait_for_the_others;
    run_threads(4, launch_own);
    fake.compiler = NULL;
}

static af_array pending;

static void fail_to_compile(int index) {
    GIVES(AF_ERR_INTERNAL, "refused", index % 2 ? af_eval(pending) : af_eval_multiple(1, &pending));
}

TEST(Model, TheCallAfterAFailedCompileWorks) {
    afx_begin();
    pending = expression(afx_range(afx_dims(10), 0, s32), 20);
    fake.compiler = slow_failure;
    run_threads(4, fail_to_compile);
    fake.compiler = NULL;
    CHECK(!pool_now().locked_buffers);
    OK(af_eval(pending));
    END_SCOPE();
}

static void launch_many(int index) {
    uint64_t seed = (uint64_t)index;
    for (int i = 0; i < 300; i++) CHECK(!launch(draw(&seed, 3 * KERNEL_ROOM)));
}

TEST(Model, AKernelIsUnloadedOnlyWhenNoThreadHasIt) {
    unsigned long long before = counts().kernels_evicted;
    run_threads(8, launch_many);
    CHECK(counts().kernels_evicted > before);
    launch_many(8);
    CHECK_THAT(fake.kernels <= 2 * KERNEL_ROOM, "%d kernels are loaded", fake.kernels);
}

// Owed work.

static af_array with_update(af_array value) {
    afx_begin();
    af_array x = afx_keep(afx_create_array((int[100]){0}, afx_dims(100), s32));
    afx_assign_seq(x, afx_seqs(af_make_seq(0, 9, 1)), value);
    END_SCOPE();
    return afx_take(AF_SUCCESS, &x);
}

TEST(Model, ALostArrayFailsOnlyThoseMadeFromIt) {
    afx_begin();
    af_array tens = afx_range(afx_dims(10), 0, s32), lost = with_update(tens);
    fake.launches_fail = true;
    GIVES(AF_ERR_RUNTIME, "launch", af_eval(lost));
    fake.launches_fail = false;

    af_array common = afx_add(afx_create_array((int[100]){0}, afx_dims(100), s32), 1);
    af_array tainted = afx_keep(afx_add(lost, common)), sound = afx_mul(common, 2), owed = with_update(tens);
    OK(af_eval(sound));
    OK(af_sync(-1));
    unsigned long long launches = counts().kernels_launched;
    OK(af_eval(owed));
    CHECK(counts().kernels_launched == launches);
    GIVES(AF_ERR_RUNTIME, "lost", af_eval(lost));
    GIVES(AF_ERR_RUNTIME, "lost", af_eval(tainted));
    OK(af_release_array(tainted));
    END_SCOPE();
}

// Resets. provoke.c does the same to a real GPU.

static void live_through_a_reset(int index) {
    int host[100] = {index + 1}, back[100] = {0};
    afx_begin();
    af_array stored = afx_create_array(host, afx_dims(100), s32), lazy = afx_add(stored, 1), out = NULL;
    af_event event = NULL;
    void *device = NULL, *pinned = NULL;
    CHECK(!launch(1));
    OK(af_create_event(&event));
    OK(af_mark_event(event));
    OK(af_alloc_device_v2(&device, 100));
    OK(af_alloc_pinned(&pinned, 100));
    af_array owed = with_update(afx_range(afx_dims(10), 0, s32));
    meet();
    if (!index) fake_reset();
    meet();

    if (index % 2) CHECK(!launch(1));
    GIVES(AF_ERR_DEVICE, "reset", af_get_data_ptr(back, stored));
    OK(af_sync(-1));
    GIVES(AF_ERR_DEVICE, "reset", af_eval(lazy));
    GIVES(AF_ERR_DEVICE, "reset", af_eval(owed));
    GIVES(AF_ERR_DEVICE, "reset", af_add(&out, stored, stored, false));
    CHECK(!launch(1));
    afx_get_data_ptr(back, afx_create_array(host, afx_dims(100), s32));
    CHECK(!memcmp(back, host, sizeof host));
    OK(af_delete_event(event));
    OK(af_free_device_v2(device));
    OK(af_free_pinned(pinned));
    END_SCOPE();
    OK(af_device_gc());
    OK(af_sync(-1));
}

TEST(Model, AResetEndsOldArraysAndNewWorkSucceeds) {
    for (int round = 0; round < 3; round++) run_threads(ACTORS, live_through_a_reset);
}

TEST(Model, AnyCallMayBeTheFirstAfterAReset) {
    for (int first = 0; first < 6; first++) {
        af_array old = NULL, fresh = NULL;
        int value = 7;
        OK(af_create_array(&old, &value, afx_dims(1), s32));
        CHECK(!launch(1));
        fake_reset();
        if (first == 0) OK(af_sync(-1));
        if (first == 1) OK(af_device_gc());
        if (first == 2) CHECK(!launch(1));
        if (first == 3) OK(af_create_handle(&fresh, afx_dims(10), s32));
        if (first == 4) GIVES(AF_ERR_DEVICE, "reset", af_get_scalar(&value, old));
        OK(af_release_array(old));
        if (fresh) OK(af_write_array(fresh, &value, sizeof value, afHost));
        OK(af_release_array(fresh));
        CHECK(!launch(1));
    }
}

static af_err two_kernels(af_array *out, const af_array *in, void *user) {
    (void)user;
    out[0] = afx_sub(in[0], afx_sum(afx_mul(in[0], in[0]), 0));
    return AF_SUCCESS;
}

static afx_function shared_function;

// Its kernels are still running when the reset comes.
static void replay_through_a_reset(int index) {
    for (int call = 0; call < 6; call++) {
        af_array x = NULL;
        OK(af_create_handle(&x, afx_dims(100000), f32));
        OK(afx_call(shared_function, &x, 1, &x));
        if (call % 2) {
            meet();
            if (!index) fake_reset();
            meet();
            GIVES(AF_ERR_DEVICE, "reset", afx_call(shared_function, &x, 1, &x));
        }
        OK(af_release_array(x));
    }
}

TEST(Model, ARecordedFunctionOutlivesAReset) {
    OK(afx_create_function(&shared_function, two_kernels, NULL, 1, 1));
    run_threads(ACTORS, replay_through_a_reset);
    OK(afx_release_function(shared_function));
}
