// Threads whose flushes meet: they evaluate one graph, or issue each other's owed work, or write where
// another reads.
#include <stdatomic.h>

#include "threads/support.h"

enum { THREADS = 4, SIDE = 32, ELEMENTS = SIDE * SIDE };

static int rounds(void) { return quick() ? 40 : 400; }

static af_array filled(double value) { return afx_eval(afx_constant(value, afx_dims(SIDE, SIDE), f32)); }
static af_array column_of(af_array x, int j) { return afx_index(x, afx_seqs(af_span, af_make_seq(j, j, 1))); }

static void increment_column(af_array x, int j) {
    afx_begin();
    afx_assign_seq(x, afx_seqs(af_span, af_make_seq(j, j, 1)), afx_add(column_of(x, j), 1));
    END_SCOPE();
}

static void check_sum(af_array x, double expected) {
    double sum = 0, imaginary = 0;
    if (OK(af_sum_all(&sum, &imaginary, x))) CHECK_THAT(sum == expected, "%g, not %g", sum, expected);
}

// Stage i of one chain of updates, which nothing but its thread holds.
static af_array stages[THREADS];

static void read_stages(int index) {
    for (int round = rounds(); round > 0; round--) {
        if (!index) {
            afx_begin();
            af_array x = filled(0);
            for (int i = 0; i < THREADS; i++) {
                increment_column(x, i % 2);
                increment_column(x, i % 2);
                stages[i] = afx_keep(round % 2 ? afx_mul(x, 1) : afx_flat(x));
            }
            END_SCOPE();
        }
        meet();
        check_sum(stages[index], 2 * SIDE * (index + 1));
        OK(af_release_array(stages[index]));
        meet();
    }
}

TEST(Flushes, EachUpdateOfASharedChainAppliesOnce) { run_threads(THREADS, read_stages); }

static atomic_int builders;

// A column is held across the updates, and is now and then written or locked.
static void update_or_sync(int index) {
    while (index < 2 && builders) OK(af_sync(-1));
    if (index < 2) return;
    for (int round = rounds(); round > 0 && !test_failed(); round--) {
        afx_begin();
        af_array x = filled(1), first = column_of(x, 0);
        for (int j = 0; j < 6; j++) increment_column(x, j % 3);
        af_array doubled = afx_mul(first, 2);
        if (round % 3 == 1) afx_write_array(first, &(float){2}, sizeof(float), afHost);
        if (round % 3 == 2 && OK(af_lock_array(first))) {
            afx_write_array(first, &(float){2}, sizeof(float), afHost);
            OK(af_unlock_array(first));
        }
        check_sum(x, ELEMENTS + 6 * SIDE);
        check_sum(first, SIDE + (round % 3 > 0));
        check_sum(doubled, 2 * SIDE);
        END_SCOPE();
    }
    builders--;
}

TEST(Flushes, ThreadsSyncWhileOthersBuild) {
    builders = THREADS - 2;
    run_threads(THREADS, update_or_sync);
}

static af_array shared, ones;

// Half of the threads add a product to their own copy, and the others keep theirs.
static void add_to_own_copy(int index) {
    for (int round = rounds(); round > 0; round--) {
        afx_begin();
        if (!index) shared = afx_keep(filled(1));
        meet();
        af_array own = NULL;
        own = afx_take(af_retain_array(&own, shared), &own);
        // With a view of its own, it stays where it is and the others make way.
        af_array first = round % 3 ? column_of(own, 0) : NULL;
        meet();
        if (!index) OK(af_release_array(shared));
        meet();
        float alpha = (float)(index % 2 || round % 2 ? index + 1 : 0), beta = 1;
        if (alpha) OK(af_gemm(&own, AF_MAT_NONE, AF_MAT_NONE, &alpha, ones, ones, &beta));
        meet();
        check_sum(own, ELEMENTS * (1 + SIDE * alpha));
        if (first) check_sum(first, SIDE * (1 + SIDE * alpha));
        END_SCOPE();
    }
}

TEST(Flushes, AnOutputArgumentReachesOneRetainedHandleOnly) {
    afx_begin();
    ones = filled(1);
    run_threads(THREADS, add_to_own_copy);
    END_SCOPE();
}

static void leave_an_update(int index) {
    afx_begin();
    stages[index] = afx_keep(filled(0));
    increment_column(stages[index], index);
    END_SCOPE();
}

// Each thread has views of its own handle on one buffer. The second's write moves all of the first's, which
// holds no parent, while that one fills a view that the write does not meet.
static af_array views[2][2];

static void fill_own_view(int index) {
    enum { LONG = 1 << 14 };
    af_array down = NULL, one = NULL;
    CHECK(OK(af_constant(&down, 5, afx_dims(LONG), f32)) && OK(af_constant(&one, 1, afx_dims(1), f32)));
    for (int round = rounds(); round > 0; round--) {
        if (!index) {
            afx_begin();
            af_array a = afx_eval(afx_constant(1, afx_dims(LONG, SIDE), f32)), b = afx_keep(a);
            for (int i = 0; i < 4; i++) views[i / 2][i % 2] = afx_keep(column_of(i / 2 ? b : a, i > 0));
            OK(af_release_array(b));
            END_SCOPE();
        }
        meet();
        OK(af_gemm(&views[index][0], AF_MAT_NONE, AF_MAT_NONE, &(float){1}, down, one, &(float){0}));
        meet();
        check_sum(views[index][0], 5 * LONG);
        check_sum(views[index][1], index ? 5 * LONG : LONG);
        CHECK(OK(af_release_array(views[index][0])) && OK(af_release_array(views[index][1])));
        meet();
    }
    CHECK(OK(af_release_array(down)) && OK(af_release_array(one)));
}

TEST(Flushes, AViewThatIsMovedKeepsAWriteMadeMeanwhile) { run_threads(2, fill_own_view); }

// Each thread has its own handle on one array. It indexes that while the others' writes move it.
static af_array copies[THREADS];

static void index_and_fill(int index) {
    af_array down = NULL, one = NULL;
    CHECK(OK(af_constant(&down, index + 2, afx_dims(SIDE), f32)) &&
          OK(af_constant(&one, 1, afx_dims(1), f32)));
    for (int round = 10 * rounds(); round > 0; round--) {
        afx_begin();
        af_array original = index ? NULL : filled(1);
        for (int i = 0; i < THREADS && !index; i++) copies[i] = afx_keep(original);
        END_SCOPE();
        meet();
        afx_begin();
        for (int j = 0; j < 2; j++) {
            af_array column = column_of(copies[index], j);
            OK(af_gemm(&column, AF_MAT_NONE, AF_MAT_NONE, &(float){1}, down, one, &(float){0}));
        }
        END_SCOPE();
        meet();
        check_sum(copies[index], ELEMENTS + 2 * SIDE * (index + 1));
        OK(af_release_array(copies[index]));
        meet();
    }
    CHECK(OK(af_release_array(down)) && OK(af_release_array(one)));
}

TEST(Flushes, AViewTakenWhileItsParentIsMovedStaysAView) { run_threads(THREADS, index_and_fill); }

TEST(Flushes, OwedWorkOutlivesItsThread) {
    run_threads(THREADS, leave_an_update);
    OK(af_sync(-1));
    unsigned long long before = counts().kernels_launched;
    for (int i = 0; i < THREADS; i++) OK(af_eval(stages[i]));
    CHECK(counts().kernels_launched == before);
    for (int i = 0; i < THREADS; i++) {
        check_sum(stages[i], SIDE);
        OK(af_release_array(stages[i]));
    }
}
