#include "exec/flush.h"

#include <stdlib.h>

#include "core/gate.h"
#include "core/handle.h"
#include "core/settings.h"
#include "exec/run.h"

// The lists of a flush with more nodes are not kept for the next.
enum { MOST_KEPT_NODES = 4096 };

typedef struct {
    const ga_request *request;
    ga_window *window;
    ga_flush *flush;
    bool widened; // with the window's other readers
} attempt;

// Makes roots of the window's arrays that may read what the snapshot computes or overwrites.
static bool add_unseen_readers(attempt *a) {
    ga_flush *f = a->flush;
    bool all = false;
    uint64_t oldest = a->widened ? 0 : ga_unseen_readers(f, &all);
    int roots = f->roots.count;
    a->widened = true;
    for (int i = 0; oldest && i < a->window->held.count; i++) {
        ga_held held = a->window->held.at[i];
        ga_array *x =
            held.serial > oldest && (all || !ga_is_scoped(held.handle)) ? ga_held_array(held) : NULL;
        if (x && !ga_has_pending(&f->snapshot, x)) (void)ga_push(f->roots, (ga_root){x, false});
    }
    return f->roots.count > roots;
}

static bool has_work(const ga_snapshot *s) {
    for (int v = s->data_count; v < s->states.count; v++)
        if (s->purpose == GA_FOR_TRIM || s->states.at[v].facts & GA_WANTED ||
            (s->purpose == GA_FOR_OVERLAP && ga_is_owed(s->states.at[v].kind)) ||
            (s->purpose == GA_FOR_OWED && ga_waits_for_sync(s->states.at[v].node)))
            return true;
    return false;
}

// Short of memory, the commands run one value at a time, so that each frees what it has read.
static int commands_to_run(const ga_snapshot *s, const ga_schedule *schedule) {
    int count = 0;
    while (s->frugal && count < schedule->commands.count)
        if (schedule->commands.at[count++].result_end) return count;
    return schedule->commands.count;
}

static void refresh_pending(const ga_snapshot *s) {
    for (int v = s->data_count; v < s->states.count; v++) {
        ga_array *x = s->states.at[v].node;
        // The snapshot keeps the inputs alive, whatever other threads do.
        if (!x->view) ga_refresh(x, x->input_count, x->inputs);
    }
}

typedef enum { DONE, AGAIN, AFTER_WAITING } progress;

static progress plan_and_run(attempt *a) {
    ga_flush *f = a->flush;
    ga_snapshot *s = &f->snapshot;
    int roots = f->roots.count;
    bool fresh;
    const ga_schedule *schedule = ga_schedule_for(&a->window->cache, s, &fresh);
    if (schedule && ga_setting()->verify_schedules) ga_verify_schedule(schedule, s);
    progress result = DONE;
    bool planned = schedule && !ga_failed();
    if (planned && a->request->explanation) {
        ga_print_schedule(a->request->explanation, schedule, s);
    } else if (planned) {
        int count = commands_to_run(s, schedule);
        if (s->purpose == GA_FOR_TRIM) a->window->rolling = 2 * schedule->repeated_nodes > s->states.count;
        result = !ga_run(f, &a->window->habits, schedule, count, fresh) ? AFTER_WAITING
                 : count < schedule->commands.count                     ? AGAIN
                                                                        : DONE;
        if (schedule->results.count != 1 || schedule->results.at[0].node != s->states.count - 1)
            refresh_pending(s);
    }
    f->roots.count = roots;
    return result;
}

static progress advance(attempt *a) {
    ga_flush *f = a->flush;
    ga_snapshot_outcome outcome = ga_take_snapshot(f);
    progress result = DONE;
    size_t mark = SIZE_MAX; // new roots are temporaries too, and must last
    if (outcome == GA_BUSY) {
        result = AFTER_WAITING;
    } else if (!has_work(&f->snapshot)) {
        refresh_pending(&f->snapshot);
    } else if (add_unseen_readers(a) || outcome == GA_OTHER_ROOTS) {
        result = AGAIN;
    } else {
        mark = ga_scope();
        result = plan_and_run(a);
    }
    ga_drop_snapshot(f);
    ga_scope_end(mark, NULL);
    return result;
}

static void flush_until_done(attempt *a) {
    ga_flush *f = a->flush;
    for (progress result = AGAIN; result != DONE;) {
        if (result == AFTER_WAITING) ga_wait_a_little();
        result = advance(a);
        if (!ga_failed()) continue;
        if (f->snapshot.frugal || !ga_recover_from(AF_ERR_NO_MEM)) return;
        f->snapshot.frugal = true;
        result = AGAIN;
    }
}

// Only a wanted node can be symbolic, since no window holds one.
static void refuse_symbolic(const ga_array *x) {
    if (!x->recorder) return;
    if (x->exposed)
        ga_fail(AF_ERR_NOT_SUPPORTED, "a recorded function cannot capture an array that is locked or lent; "
                                      "pass it as an input");
    ga_fail(AF_ERR_NOT_SUPPORTED,
            "cannot be recorded: it needs an array's values or memory, which exist only when the function is "
            "replayed; make that array an output, and do this after afx_call");
}

void ga_flush_graph(const ga_request *request) {
    for (int i = 0; i < request->wanted_count; i++) refuse_symbolic(request->wanted[i]);
    const ga_context *context = ga_current();
    ga_window *window = context ? ga_this_window() : NULL;
    if (!window) return;
    size_t mark = ga_scope();
    ga_flush *f = window->active ? ga_temp(sizeof *f) : &window->flush;
    if (!f) return;
    f->outer = window->active;
    window->active = f;
    f->roots.count = 0;
    f->donated = request->donated;
    f->snapshot.device = context->device;
    f->snapshot.purpose = request->purpose;
    f->snapshot.frugal = false;
    for (int i = 0; i < request->wanted_count; i++)
        (void)ga_push(f->roots, (ga_root){request->wanted[i], true});
    for (int i = 0; i < request->offered_count; i++)
        (void)ga_push(f->roots, (ga_root){request->offered[i], false});

    if (!ga_failed()) flush_until_done(&(attempt){request, window, f, false});
    window->active = f->outer;
    if (f->outer || f->snapshot.states.room > MOST_KEPT_NODES) ga_free_flush(f);
    ga_scope_end(mark, NULL);
}
