// The planner and its verifier, on made-up devices. Nothing runs, and no array has values.
#include <stdlib.h>

#include "core/boundary.h"
#include "graph/opaque.h"
#include "graph/updates.h"
#include "ops/data/layout.h"
#include "support/c_test.h"
#include "support/planning.h"

// A matrix has N rows and columns of f32, and is large enough for its buffer to be worth reusing.
enum { N = 256, COLUMN_BYTES = 4 * N, MATRIX_BYTES = N * COLUMN_BYTES };

static const ga_device gpu = {.name = "GPU",
                              .memory = 1U << 31,
                              .units = 64,
                              .group_size = 256,
                              .warp = 32,
                              .argument_bytes = 4096,
                              .cache_bytes = GA_GPU_CACHE_BYTES,
                              .launch_bytes = GA_GPU_LAUNCH_BYTES,
                              .operations_per_byte = GA_GPU_OPERATIONS_PER_BYTE,
                              .gpu = true,
                              .coalesces = true};
static const ga_device cpu = {.name = "CPU",
                              .memory = 1U << 31,
                              .units = 4,
                              .group_size = 1,
                              .cache_bytes = 256 << 10,
                              .launch_bytes = 32 << 10,
                              .operations_per_byte = 2,
                              .host_memory = true};

static const ga_device *device;
static size_t start; // of the test's temporaries
static test_plan plan;

// A test that runs once for each device, inside a call.
#define PLAN_TEST(suite, name)                                                                               \
    static void suite##name(void);                                                                           \
    TEST(suite, name) { on_each_device(suite##name); }                                                       \
    static void suite##name(void)

static void forget_plan(void) {
    test_drop_plan(&plan);
    plan.schedule = NULL;
}

static void on_each_device(void (*body)(void)) {
    for (int i = 0; i < 2; i++) {
        device = i ? &cpu : &gpu;
        ga_begin("plan");
        ga_choose_backend(AF_BACKEND_CPU);
        start = ga_scope();
        body();
        forget_plan();
        CHECK_THAT(!ga_end(), "%s: %s", device->name, ga_last_error());
    }
}

// Plans the first `wanted` arrays. The others are held, as by a scope, and everything else is released.
static bool plan_holding(int wanted, int count, ga_array *const *arrays) {
    forget_plan();
    ga_scope_end_many(start, count, (void *const *)arrays);
    return test_plan_values(&plan, device, wanted, arrays);
}
#define PLAN(wanted, ...)                                                                                    \
    REQUIRE(plan_holding(wanted, GA_LENGTH(((ga_array *[]){__VA_ARGS__})), (ga_array *[]){__VA_ARGS__}))

static const ga_command *command(int i) { return &plan.schedule->commands.at[i]; }

// Compares the commands with a list of "role reason", where * marks a write or a call in place.
static bool commands_are(const char *expected, int line) {
    static const char *const roles[] = {[GA_COMPUTE] = "compute",
                                        [GA_CALL] = "call",
                                        [GA_START] = "start",
                                        [GA_STAGE] = "stage",
                                        [GA_WRITE] = "write"};
    static const char *const reasons[GA_REASONS] = {[GA_ASKED_FOR] = "",
                                                    [GA_OWED] = " owed",
                                                    [GA_OPERAND] = " operand",
                                                    [GA_SHARED] = " shared",
                                                    [GA_ONE_VALUE] = " one value",
                                                    [GA_STATE] = " state",
                                                    [GA_SAVED] = " saved",
                                                    [GA_TOO_LARGE] = " too large",
                                                    [GA_BROADCAST_REDUCTION] = " broadcast",
                                                    [GA_LONG_REDUCTION] = " long",
                                                    [GA_TWO_BOUNDARIES] = " boundaries",
                                                    [GA_RESHAPED] = " reshaped"};
    ga_text text = {0};
    for (int i = 0; i < plan.schedule->commands.count; i++)
        ga_printf(&text, "%s%s%s%s", i ? ", " : "", roles[command(i)->role],
                  command(i)->overwrites && command(i)->role != GA_COMPUTE ? "*" : "",
                  reasons[command(i)->reason]);
    const char *actual = text.data ? text.data : "";
    bool same = test_check(!strcmp(actual, expected), __FILE__, line, "the %s has \"%s\", not \"%s\"",
                           device->name, actual, expected);
    free(text.data);
    return same;
}
#define EXPECT_COMMANDS(expected)                                                                            \
    do {                                                                                                     \
        if (!commands_are(expected, __LINE__)) return;                                                       \
    } while (0)

static ga_result *result_of(const ga_array *x) {
    for (int i = 0; i < plan.schedule->results.count; i++)
        if (plan.flush.snapshot.states.at[plan.schedule->results.at[i].node].node == x)
            return &plan.schedule->results.at[i];
    return NULL;
}

static int new_buffers(void) {
    int count = 0;
    for (int i = 0; i < plan.schedule->buffers.count; i++)
        count += plan.schedule->buffers.at[i].source == GA_NEW_BUFFER;
    return count;
}

static ga_array *matrix(void) { return ga_allocate(f32, GA_SHAPE(N, N)); }
static ga_array *number(double value) { return ga_number(f32, value); }
static ga_array *add(ga_array *a, ga_array *b) { return ga_binary(ga_op_add, a, b); }
static ga_array *plus(ga_array *x, double value) { return add(x, number(value)); }
static ga_array *sine(ga_array *x) { return ga_unary(ga_op_sin, x); }
static ga_array *sum(ga_array *x, unsigned axes) { return ga_reduce(ga_op_add, x, axes); }
static ga_array *transposed(ga_array *x) { return ga_swap_axes(x, 0, 1); }
static ga_array *columns(ga_array *x, dim_t first, dim_t count) { return ga_part(x, 1, first, count); }
static ga_array *with_columns(ga_array *x, dim_t first, dim_t count, ga_array *value) {
    return ga_with_part(x, 1, first, count, value);
}

// An opaque call, whose output starts as `output`.
static ga_array *called_on(ga_array *output, ga_array *input) {
    static const ga_callee callee = {.name = "a call"};
    ga_array *arrays[] = {output, input};
    ga_invoke((ga_opaque_call){&callee, .parameters = "", .outputs = 1, .inputs = 1}, arrays);
    return arrays[0];
}
static ga_array *called(ga_array *x) { return called_on(ga_new(x->type, x->shape), ga_packed(x)); }

// Aliases.

PLAN_TEST(Aliases, NeedNoCommand) {
    ga_array *y = called(matrix()), *part = columns(y, 3, 2), *flat = ga_flat(y);
    PLAN(2, part, flat);
    EXPECT_COMMANDS("call owed");
    const ga_result *of_part = result_of(part), *of_flat = result_of(flat);
    REQUIRE(of_part && of_flat);
    CHECK(of_part->place.buffer == of_flat->place.buffer && of_part->part && !of_flat->part);
    CHECK(ga_bound_region(&of_part->place, plan.flush.snapshot.offsets.at).offset == (dim_t)3 * N);
}

PLAN_TEST(Aliases, MeetADemandOnlyIfTheyLieSo) {
    PLAN(1, called(columns(called(matrix()), 3, 2)));
    EXPECT_COMMANDS("call owed, call");
    PLAN(1, called(ga_part(called(matrix()), 0, 3, 2)));
    EXPECT_COMMANDS("call owed, compute operand, call");
}

PLAN_TEST(Aliases, LeaveOutASteppedSliceAndAReshapeOfRows) {
    PLAN(1, ga_slice(called(matrix()), GA_SHAPE(N / 2, N), GA_STEPS(0), GA_STEPS(2, 1)));
    EXPECT_COMMANDS("call owed, compute");
    PLAN(1, ga_flat(ga_part(matrix(), 0, 3, 2)));
    EXPECT_COMMANDS("compute");
}

PLAN_TEST(Aliases, OfAValueThatNobodyHoldsAreComputedAlone) {
    PLAN(1, columns(sine(matrix()), 3, 1));
    EXPECT_COMMANDS("compute");
    CHECK(plan.schedule->bytes_written == COLUMN_BYTES);
}

// What is stored, and why.

PLAN_TEST(Stores, NothingOfAnExpression) {
    PLAN(1, sum(add(sine(matrix()), transposed(plus(matrix(), 1))), 1));
    EXPECT_COMMANDS("compute");
    CHECK(plan.schedule->bytes_written == COLUMN_BYTES);
}

PLAN_TEST(Stores, AnOperandAndAHintedValue) {
    PLAN(1, called(sine(matrix())));
    EXPECT_COMMANDS("compute operand, call");
    ga_array *hinted = sine(matrix());
    hinted->hinted = true;
    PLAN(1, transposed(hinted));
    EXPECT_COMMANDS("compute operand, compute");
}

PLAN_TEST(Stores, AValueThatIsNeededTwiceOnlyIfItIsDear) {
    ga_array *dear = sine(matrix());
    PLAN(1, add(dear, transposed(dear)));
    EXPECT_COMMANDS("compute shared, compute");
    ga_array *cheap = plus(matrix(), 1);
    PLAN(1, add(cheap, transposed(cheap)));
    EXPECT_COMMANDS("compute");
}

PLAN_TEST(Stores, ALongSumThatMayBeReadAgain) {
    ga_array *sums = sum(matrix(), 1);
    PLAN(1, transposed(sums), sums);
    EXPECT_COMMANDS("compute one value, compute");

    // A short one is computed in order, which it must remember.
    sums = sum(ga_allocate(f32, GA_SHAPE(3, N)), 1);
    PLAN(1, transposed(sums), sums);
    EXPECT_COMMANDS("compute");
    CHECK(plan.schedule->survivors.count == 1 && plan.schedule->survivors.at[0].in_order);
}

PLAN_TEST(Stores, ABroadcastReductionUnlessItsRowsAreShort) {
    ga_array *x = ga_allocate(f32, GA_SHAPE(4 * N, N));
    PLAN(1, add(x, sum(x, GA_ALL_AXES)));
    EXPECT_COMMANDS("compute broadcast, compute");
    x = matrix();
    PLAN(1, add(x, sum(x, 1)));
    EXPECT_COMMANDS("compute");
}

PLAN_TEST(Stores, TheArithmeticAfterABroadcastSumWithIt) {
    ga_array *x = ga_allocate(f32, GA_SHAPE(2, 4 * N * N)), *sums = sum(x, 2);
    PLAN(1, add(x, sine(plus(sums, 1))), sums);
    EXPECT_COMMANDS("compute broadcast, compute");
    CHECK(command(0)->result_end == 2);
}

PLAN_TEST(Stores, ALongReductionInsideAnother) {
    PLAN(1, ga_reduce(ga_op_max, sum(matrix(), 1), GA_ALL_AXES));
    EXPECT_COMMANDS("compute long, compute");
}

PLAN_TEST(Stores, WhatMapsCannotBeComposedThrough) {
    PLAN(1, ga_pad(ga_shift(matrix(), GA_STEPS(1)), GA_SHAPE(N + 2, N), GA_STEPS(1), GA_CLAMP));
    EXPECT_COMMANDS("compute boundaries, compute");
    PLAN(1, sum(ga_reshape(transposed(matrix()), GA_SHAPE(N / 2, 2 * N)), 1));
    EXPECT_COMMANDS("compute reshaped, compute");
}

// Fusion groups.

PLAN_TEST(Groups, HoldResultsOfOneShape) {
    ga_array *shared = sine(matrix());
    PLAN(3, plus(shared, 1), ga_cast(shared, s32), plus(shared, 2));
    EXPECT_COMMANDS("compute");
    CHECK(command(0)->result_end == 3 && new_buffers() == 2);
    PLAN(2, sine(matrix()), sine(columns(matrix(), 0, 2)));
    EXPECT_COMMANDS("compute, compute");
}

PLAN_TEST(Groups, HoldAValueWithItsReaderOnlyIfThatIsAligned) {
    ga_array *y = sine(matrix());
    PLAN(2, y, plus(y, 1));
    EXPECT_COMMANDS("compute");
    y = sine(matrix());
    PLAN(2, y, transposed(y));
    EXPECT_COMMANDS("compute, compute");
}

PLAN_TEST(Groups, HoldNoMoreOutputsThanAKernelHas) {
    ga_array *x = matrix(), *results[GA_MAX_OUTPUTS + 1];
    for (int i = 0; i < GA_LENGTH(results); i++) results[i] = plus(x, i);
    REQUIRE(plan_holding(GA_LENGTH(results), GA_LENGTH(results), results));
    EXPECT_COMMANDS("compute, compute");
}

PLAN_TEST(Groups, DoNotReachAcrossAWrite) {
    ga_array *x = matrix(), *before = sine(columns(x, 0, 2));
    PLAN(2, before, sine(columns(with_columns(x, 0, 1, number(1)), 0, 2)));
    EXPECT_COMMANDS("compute, write* owed, compute");
}

PLAN_TEST(Groups, ThatAreTooLargeAreCutWhereLittleIsLive) {
    enum { ROUNDS = 1000, NODES = 3 * ROUNDS };
    ga_array *x = matrix();
    for (int i = 0; i < ROUNDS; i++) x = add(sine(x), plus(x, i));
    PLAN(1, x);
    int count = plan.schedule->commands.count;
    CHECK(count > NODES / GA_MAX_STEPS && count < NODES / 64);
    for (int i = 0; i < count; i++) {
        CHECK(command(i)->reason == (i + 1 < count ? GA_TOO_LARGE : GA_ASKED_FOR));
        CHECK(ga_argument_words(&command(i)->nest) <= ga_most_argument_words(device));
    }
    CHECK(plan.schedule->bytes_written == (size_t)count * MATRIX_BYTES && !new_buffers());
}

PLAN_TEST(Groups, OfAJoinWriteStraightIntoItsParts) {
    PLAN(1, ga_join(1, 2, (ga_array *[]){sine(matrix()), plus(matrix(), 1)}));
    EXPECT_COMMANDS("compute, compute");
    CHECK(plan.schedule->bytes_written == (size_t)2 * MATRIX_BYTES && new_buffers() == 1);
}

PLAN_TEST(Groups, OfAJoinShareANestOnlyIfThePartsFit) {
    enum { PARTS = 3, LONG = 200 };
    for (int length = 1; length <= LONG; length *= LONG) {
        ga_array *shared = sine(matrix()), *parts[PARTS];
        for (int k = 0; k < PARTS; k++) {
            parts[k] = shared;
            // With no period, they are not the rounds of a loop.
            for (int i = 0; i < length; i++)
                parts[k] = __builtin_parity(i) ? sine(parts[k]) : add(parts[k], shared);
        }
        PLAN(1, ga_join(1, PARTS, parts));
        int nests = 0;
        for (int i = 0; i < plan.schedule->commands.count; i++) {
            nests += command(i)->reason == GA_ASKED_FOR;
            CHECK(command(i)->reason != GA_TOO_LARGE);
        }
        CHECK_THAT(nests == (length == 1 ? 1 : PARTS), "%d nests", nests);
    }
}

// An array has one value, even in a kernel that holds joins of two and of four parts.
PLAN_TEST(Groups, ComputeASumOnceInWhicheverPartItLies) {
    ga_array *total = sum(matrix(), 1), *row = ga_part(matrix(), 0, 0, 1);
    ga_array *four = ga_join(0, 4, (ga_array *[]){sine(row), total, sine(row), sine(row)});
    ga_array *two =
        ga_join(0, 2, (ga_array *[]){sine(ga_part(matrix(), 0, 0, 2)), sine(ga_part(matrix(), 0, 0, 2))});
    ga_array *both = add(ga_flip(four, 1), two);
    PLAN(2, both, sine(total));
    int sums = 0;
    for (int i = 0; i < plan.schedule->commands.count; i++)
        for (int k = 0; k < command(i)->nest.step_count; k++)
            sums +=
                command(i)->nest.steps[k].action == GA_DO_REDUCE && command(i)->nest.steps[k].op == ga_op_add;
    CHECK_THAT(sums == 1, "%d sums", sums);
}

// Updates.

PLAN_TEST(Updates, AreInPlaceIfTheyReadOtherElementsOrTheVerySame) {
    for (dim_t from = 3; from < 6; from++) {
        ga_array *x = matrix();
        PLAN(1, with_columns(x, 4, 1, sine(columns(x, from, 1))));
        EXPECT_COMMANDS("write*");
        CHECK(plan.schedule->bytes_written == COLUMN_BYTES && !new_buffers());
        CHECK(plan.schedule->overwrites_inputs);
    }
}

PLAN_TEST(Updates, OfTheEvenRowsFromTheOddOnesAreInPlace) {
    ga_selection even = ga_select_all(GA_SHAPE(N / 2, N));
    even.steps[0] = 2;
    ga_array *x = matrix();
    PLAN(1, ga_update(x, &even, ga_slice(x, even.shape, GA_STEPS(1), even.steps)));
    EXPECT_COMMANDS("write*");
}

PLAN_TEST(Updates, ThatReadWhatTheyOverwriteAreStaged) {
    ga_array *x = matrix();
    PLAN(1, with_columns(x, 4, 2, columns(x, 3, 2)));
    EXPECT_COMMANDS("stage, write*");
    CHECK(plan.schedule->bytes_written == (size_t)4 * COLUMN_BYTES);
}

PLAN_TEST(Updates, OfNearlyEverythingGoElsewhereInOneLaunch) {
    ga_array *x = matrix();
    PLAN(1, with_columns(x, 1, N - 2, add(columns(x, 0, N - 2), columns(x, 2, N - 2))));
    EXPECT_COMMANDS("write, write, write");
    CHECK(ga_launch_end(plan.schedule, 0) == 3 && plan.schedule->bytes_written == MATRIX_BYTES);
}

PLAN_TEST(Updates, OfAHeldArrayGoElsewhere) {
    ga_array *x = matrix();
    PLAN(1, with_columns(x, 4, 1, number(1)), x);
    EXPECT_COMMANDS("start, write");
    CHECK(!plan.schedule->overwrites_inputs && new_buffers() == 1);
}

PLAN_TEST(Updates, SaveAHeldViewOnlyIfTheyMeetIt) {
    for (dim_t held = 4; held < 6; held++) {
        ga_array *x = matrix(), *view = columns(x, held, 2);
        PLAN(1, with_columns(x, 4, 1, number(1)), view);
        EXPECT_COMMANDS(held == 4 ? "compute saved, write*" : "write*");
        CHECK(!result_of(view) == (held != 4));
    }
}

PLAN_TEST(Updates, SaveTheSmallestValueThatStandsForAReader) {
    ga_array *x = matrix(), *largest = ga_reduce(ga_op_max, sine(x), 1);
    x = with_columns(x, 4, 1, number(1));
    PLAN(1, with_columns(x, 5, 1, transposed(largest)));
    EXPECT_COMMANDS("compute saved, write* owed, write*");
    CHECK(plan.schedule->bytes_written == (size_t)3 * COLUMN_BYTES);
}

PLAN_TEST(Updates, ByACallAreInPlaceUnlessItReadsTheSameMemory) {
    PLAN(1, called_on(matrix(), matrix()));
    EXPECT_COMMANDS("call*");
    ga_array *x = matrix();
    PLAN(1, called_on(x, columns(x, 0, 1)));
    EXPECT_COMMANDS("start, call");
}

// Buffers.

PLAN_TEST(Buffers, OfDeadValuesServeLaterOnesOfTheirSize) {
    ga_array *x = matrix();
    PLAN(1, called(called(called(called(x)))), x);
    CHECK(new_buffers() == 2 && !plan.schedule->overwrites_inputs);
    PLAN(1, called(called(called(called(matrix())))));
    CHECK(new_buffers() == 1 && plan.schedule->overwrites_inputs);
    x = matrix();
    PLAN(1, called(called(columns(called(x), 0, 2))), x);
    CHECK(new_buffers() == 3);
}

PLAN_TEST(Buffers, OfHeldValuesServeNoOther) {
    ga_array *x = matrix(), *first = called(x), *second = called(first);
    PLAN(1, called(called(second)), x, first, second);
    CHECK(new_buffers() == 4);
}

PLAN_TEST(Buffers, AreOverwrittenByTheirLastReaderOnlyElementByElement) {
    PLAN(1, sine(matrix()));
    CHECK(command(0)->overwrites && !new_buffers());
    PLAN(1, transposed(matrix()));
    CHECK(!command(0)->overwrites && new_buffers() == 1);
    ga_array *x = matrix();
    PLAN(1, sine(x), columns(x, 0, 1));
    CHECK(!command(0)->overwrites && new_buffers() == 1);
}

// Keys and guards.

static ga_array *moved(dim_t to, dim_t from, dim_t count, double added) {
    ga_array *x = called(matrix());
    return with_columns(x, to, count, plus(columns(x, from, count), added));
}

typedef enum { HIT, GUARD_FAILS, OTHER_KEY } lookup;

// What a cache with only the present plan would find for x. A hit is verified.
static lookup look_up(ga_array *x) {
    const ga_snapshot *known = &plan.flush.snapshot;
    test_plan other;
    ga_snapshot *s = &other.flush.snapshot;
    ga_scope_end(start, x);
    bool same_key = test_plan_values(&other, device, 1, &x) && s->key.count == known->key.count &&
                    !memcmp(s->key.at, known->key.at, s->key.count * sizeof *s->key.at);
    lookup found = !same_key ? OTHER_KEY : ga_bind_offsets(plan.schedule, s) ? HIT : GUARD_FAILS;
    if (found == HIT) ga_verify_schedule(plan.schedule, s);
    test_drop_plan(&other);
    return found;
}

PLAN_TEST(Keys, LeaveOutOffsetsAndConstants) {
    PLAN(1, moved(10, 20, 2, 1));
    CHECK(look_up(moved(10, 20, 2, 7)) == HIT);
    CHECK(look_up(moved(31, 0, 2, 1)) == HIT);
    CHECK(look_up(moved(10, 12, 2, 1)) == HIT);
    CHECK(look_up(moved(10, 20, 3, 1)) == OTHER_KEY);
}

PLAN_TEST(Keys, TellOperationsTypesAndWhichInputsAreOne) {
    PLAN(1, add(matrix(), matrix()));
    CHECK(look_up(add(matrix(), matrix())) == HIT);
    CHECK(look_up(ga_binary(ga_op_mul, matrix(), matrix())) == OTHER_KEY);
    CHECK(look_up(add(ga_allocate(s32, GA_SHAPE(N, N)), ga_allocate(s32, GA_SHAPE(N, N)))) == OTHER_KEY);
    ga_array *x = matrix();
    CHECK(look_up(add(x, x)) == OTHER_KEY);
}

PLAN_TEST(Guards, FailExactlyWhenTheOverlapChanges) {
    const dim_t planned[] = {20, 10, 11};
    for (int i = 0; i < GA_LENGTH(planned); i++) {
        PLAN(1, moved(10, planned[i], 2, 1));
        for (dim_t distance = -3; distance <= 3; distance++) {
            bool same = ga_min(llabs(distance), 2) == ga_min(planned[i] - 10, 2);
            CHECK_THAT(look_up(moved(40, 40 + distance, 2, 1)) == (same ? HIT : GUARD_FAILS),
                       "planned from %lld, then %lld apart", planned[i], distance);
        }
    }
}

// Planning is pure.

static bool same_place(const ga_place *a, const ga_place *b) {
    return a->buffer == b->buffer && a->formula == b->formula && ga_same_region(&a->region, &b->region);
}

static void expect_same_nest(const ga_nest *a, const ga_nest *b) {
    REQUIRE(a->step_count == b->step_count && a->access_count == b->access_count);
    CHECK(!a->step_count || !memcmp(a->steps, b->steps, a->step_count * sizeof *a->steps));
    for (int i = 0; i < a->access_count; i++)
        CHECK(a->accesses[i].buffer == b->accesses[i].buffer &&
              ga_same_places(&a->accesses[i], &b->accesses[i]));
}

static void expect_same_schedule(const ga_schedule *a, const ga_schedule *b) {
    REQUIRE(a->commands.count == b->commands.count && a->results.count == b->results.count);
    CHECK(a->buffers.count == b->buffers.count && a->guards.count == b->guards.count && a->bytes == b->bytes);
    for (int i = 0; i < a->commands.count; i++) {
        const ga_command *first = &a->commands.at[i], *second = &b->commands.at[i];
        CHECK(first->role == second->role && first->reason == second->reason && first->node == second->node);
        expect_same_nest(&first->nest, &second->nest);
    }
    for (int i = 0; i < a->results.count; i++)
        CHECK(a->results.at[i].node == b->results.at[i].node &&
              same_place(&a->results.at[i].place, &b->results.at[i].place));
}

PLAN_TEST(Planning, TwiceGivesOneScheduleAndChangesNoNode) {
    enum { MOST_NODES = 32 };
    ga_array *x = matrix(), *view = columns(x, 4, 1), *dear = sine(with_columns(x, 4, 2, columns(x, 3, 2)));
    PLAN(1, called(add(add(dear, transposed(dear)), sum(dear, 2))), view);
    const ga_snapshot *s = &plan.flush.snapshot;
    REQUIRE(s->states.count <= MOST_NODES && plan.schedule->commands.count > 4);
    // A node's bytes hold its count of references.
    unsigned char nodes[MOST_NODES][sizeof(ga_array)];
    long pins[MOST_NODES] = {0}, buffer_refs = s->states.at[0].view->buffer->object.refs;
    for (int v = 0; v < s->states.count; v++) {
        memcpy(nodes[v], s->states.at[v].node, sizeof nodes[v]);
        if (v < s->data_count) pins[v] = s->states.at[v].view->object.refs;
    }
    size_t temporaries = ga_scope();

    ga_schedule *again = ga_plan(s);
    REQUIRE(again);
    expect_same_schedule(plan.schedule, again);
    for (int v = 0; v < s->states.count; v++) {
        CHECK(!memcmp(nodes[v], (const unsigned char *)s->states.at[v].node, sizeof nodes[v]));
        CHECK(v >= s->data_count || pins[v] == s->states.at[v].view->object.refs);
    }
    CHECK(s->states.at[0].view->buffer->object.refs == buffer_refs && ga_scope() == temporaries);
    ga_schedule_free(again);
}

// The verifier, on schedules that it has accepted and that are then damaged.

static bool is_rejected_by(const char *function) {
    ga_verify_schedule(plan.schedule, &plan.flush.snapshot);
    bool named = strstr(ga_last_error(), function);
    return ga_recover() == AF_ERR_INTERNAL && named;
}

static ga_access *first_access(int i, ga_action action) {
    const ga_step *step = command(i)->nest.steps;
    while (step->action != action) step++;
    return &command(i)->nest.accesses[step->item];
}

PLAN_TEST(Verifier, RejectsAPlaceOutOfBounds) {
    for (int way = 0; way < 5; way++) {
        ga_array *y = called(transposed(matrix()));
        PLAN(1, y);
        EXPECT_COMMANDS("compute operand, call");
        if (way == 0) first_access(0, GA_DO_STORE)->base++;
        if (way == 1) first_access(0, GA_DO_LOAD)->base--;
        if (way == 2) plan.schedule->operands.at[0].region.offset++;
        if (way == 3) plan.schedule->operands.at[1].buffer = plan.schedule->buffers.count;
        if (way == 4) result_of(y)->place.region.strides[1]++;
        CHECK_THAT(is_rejected_by("verify_bounds"), "way %d", way);
    }
}

PLAN_TEST(Verifier, RejectsAReadBeforeItsWrite) {
    ga_array *dear = sine(matrix());
    PLAN(1, add(dear, transposed(dear)));
    EXPECT_COMMANDS("compute shared, compute");
    ga_command *commands = plan.schedule->commands.at;
    ga_nest first = commands[0].nest;
    commands[0].nest = commands[1].nest;
    commands[1].nest = first;
    CHECK(is_rejected_by("verify_read"));
}

PLAN_TEST(Verifier, RejectsAReadFromAnotherBuffer) {
    ga_array *x = matrix();
    PLAN(1, transposed(called(x)), x);
    EXPECT_COMMANDS("call owed, compute");
    first_access(1, GA_DO_LOAD)->buffer = 0;
    CHECK(is_rejected_by("verify_read"));
}

PLAN_TEST(Verifier, RejectsAResultThatNothingWrites) {
    ga_array *x = matrix(), *y = transposed(x);
    PLAN(1, y, x);
    result_of(y)->place.buffer = 0;
    CHECK(is_rejected_by("verify_survivor"));
}

PLAN_TEST(Verifier, RejectsACallThatWritesOverItsInput) {
    PLAN(1, called(matrix()));
    plan.schedule->operands.at[0].buffer = plan.schedule->operands.at[1].buffer;
    CHECK(is_rejected_by("verify_read"));
}

PLAN_TEST(Verifier, RejectsAKernelThatReadsWhatItWritesElsewhere) {
    ga_array *x = matrix();
    PLAN(1, with_columns(x, 4, 2, columns(x, 6, 2)));
    first_access(0, GA_DO_STORE)->base += N;
    CHECK(is_rejected_by("verify_overlap"));
}

PLAN_TEST(Verifier, RejectsAWriteToAHeldInput) {
    ga_array *x = matrix();
    PLAN(1, sine(x), x);
    first_access(0, GA_DO_STORE)->buffer = 0;
    CHECK(is_rejected_by("note_write"));
}

PLAN_TEST(Verifier, RejectsAnOverwrittenSurvivor) {
    // A held result.
    ga_array *first = called(matrix()), *second = called(called(first));
    PLAN(1, second, first);
    result_of(second)->place.buffer = plan.schedule->operands.at[command(2)->first_operand].buffer =
        result_of(first)->place.buffer;
    CHECK(is_rejected_by("verify_survivor"));

    // A view that a pending value reads.
    ga_array *x = matrix(), *pending = plus(columns(x, 5, 1), 1);
    PLAN(1, with_columns(x, 4, 1, pending), pending);
    EXPECT_COMMANDS("write*");
    first_access(0, GA_DO_STORE)->base += N;
    CHECK(is_rejected_by("verify_survivor"));
}

PLAN_TEST(Verifier, RejectsAScheduleWithoutAWantedValue) {
    PLAN(1, transposed(matrix()));
    plan.schedule->results.count = 0;
    CHECK(is_rejected_by("verify_survivors"));
}
