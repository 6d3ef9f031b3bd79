#include "exec/trim.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/boundary.h"
#include "core/handle.h"
#include "core/manager.h"
#include "core/settings.h"
#include "core/spin.h"
#include "exec/eval.h"
#include "exec/flush.h"

// A window is *full* when it reaches one of these. From then on it is trimmed at the first call before which
// the user holds as few handles as at any time since it was half full. In a loop that is between rounds, so
// every trim has the same schedule. If no such call comes, it is trimmed when it *overflows*.
enum {
    FULL_NODES = 128, // about what compiles in a tenth of a second
    FULL_HEIGHT = 64, // per cent of the most
    FULL_ORPHANS = 8,
    FULL = 100,        // per cent
    OVERFLOWING = 400, // per cent
    MEMORY_SHARE = 8,  // orphans that hold this part of the device's memory overflow it
    STRETCH = 4,       // times as many nodes, and as high, while their rounds become a counted loop
    MOST_EDGES = 8,    // of a grid: two along each axis
    SLACK_STEP = 10,   // per cent, for each handle more that a loop may have come to hold
};

// A small result has this many times fewer bytes than an array that it reads, counting at least a pool step.
enum { DWARFED = 4, LEAST_BUFFER = 1024 };

// By a backend's number.
static _Thread_local int max_heights[AF_BACKEND_OPENCL + 1];

int *ga_max_height(void) {
    ga_platform *platform = ga_active_platform();
    int *height = &max_heights[platform && platform->backend ? platform->backend->id : AF_BACKEND_DEFAULT];
    if (!*height) {
        char variable[32];
        snprintf(variable, sizeof variable, "AF_%s_MAX_JIT_LEN", platform ? platform->name : "");
        *height = (int)ga_min(ga_env_number(variable, 1, 100), INT_MAX);
    }
    return height;
}

static long max_height_on(const ga_context *context) {
    int known = max_heights[context->backend->id % GA_LENGTH(max_heights)];
    return known ? known : *ga_max_height();
}

typedef GA_LIST(ga_array *) array_list;

static void offer(array_list *list, ga_array *x) {
    if (x) (void)ga_push(*list, x);
}

static void flush_offered(array_list *list, ga_purpose purpose) {
    if (list->count)
        ga_flush_graph(&(ga_request){purpose, .offered_count = list->count, .offered = list->at});
    free(list->at);
}

// Small results.

static void offer_small_results(array_list *list, ga_window *window) {
    ga_lock(&window->lock);
    for (int i = 0; i < GA_SMALL_RESULTS; i++) offer(list, ga_held_array(window->small[i]));
    ga_unlock(&window->lock);
}

static ga_array *kept_array(ga_held held) { return ga_is_scoped(held.handle) ? NULL : ga_held_array(held); }

// One at a time, each would plan the updates that the others read, and run only the first.
static void eval_owing_results(const ga_window *window) {
    ga_array *owing[GA_SMALL_RESULTS];
    int count = 0;
    for (int i = 0; i < GA_SMALL_RESULTS; i++) {
        ga_array *x = kept_array(window->small[(window->next_small + i) % GA_SMALL_RESULTS]);
        if (x && x->owes) owing[count++] = x;
    }
    ga_eval_many(count, owing);
}

static void watch_small_result(ga_window *window, af_array handle, const ga_array *x) {
    if (x->kind == GA_SLICE || x->input_bytes / DWARFED <= (size_t)ga_max((dim_t)ga_bytes(x), LEAST_BUFFER))
        return;
    ga_array *oldest = kept_array(window->small[window->next_small % GA_SMALL_RESULTS]);
    if (oldest && oldest->owes)
        eval_owing_results(window);
    else if (oldest)
        ga_eval(oldest);
    ga_recover();
    ga_lock(&window->lock);
    window->small[window->next_small++ % GA_SMALL_RESULTS] = (ga_held){handle, x->serial};
    ga_unlock(&window->lock);
}

// Trimming.

static long since_trim(long now, long *base) {
    if (now < *base) *base = now;
    return now - *base;
}

static long pending_nodes(const ga_tally *tally) { return tally->built - tally->finished; }

static long stretch_of(const ga_window *window) { return window->rolling ? STRETCH : 1; }

// In per cent.
static long fullness(ga_window *window, const ga_tally *tally, const ga_array *x) {
    long nodes = since_trim(pending_nodes(tally), &window->base_nodes);
    long orphans = since_trim(tally->orphans, &window->base_orphans);
    long bytes = since_trim(tally->orphan_bytes, &window->base_orphan_bytes);
    long level = ga_max(nodes * FULL / FULL_NODES / stretch_of(window), orphans * FULL / FULL_ORPHANS);
    if (orphans > 1 && (size_t)bytes > x->context->device->memory / MEMORY_SHARE) return OVERFLOWING;
    int height = x->view ? 0 : x->height;
    window->height = (int)ga_min(ga_max(window->height, height), nodes);
    if (!height) return level;
    long most = max_height_on(x->context) * stretch_of(window);
    return height > most ? OVERFLOWING
                         : ga_max(level, (long)window->height * FULL * FULL / FULL_HEIGHT / most);
}

// Where the user holds few handles, those that a scope will release are left out.
static void trim(ga_window *window, ga_tally *tally, bool everything) {
    size_t mark = ga_scope();
    array_list roots = {0};
    for (int i = 0; i < window->held.count; i++) {
        ga_array *x = ga_held_array(window->held.at[i]);
        if (x && (everything || x->owes || !ga_is_scoped(window->held.at[i].handle))) offer(&roots, x);
    }
    if (tally->orphans) offer_small_results(&roots, window);
    flush_offered(&roots, GA_FOR_TRIM);
    // Whoever needs one of those values will hear of its trouble.
    ga_recover();
    ga_scope_end(mark, NULL);
    ga_age_window(window);
    window->base_nodes = pending_nodes(tally);
    window->base_orphans = tally->orphans;
    window->base_orphan_bytes = tally->orphan_bytes;
    window->height = window->usual_edges = 0;
    window->fewest_handles = LONG_MAX;
}

// A grid's interior and then its edges are one kernel, unless a trim comes between. Code without scopes holds
// as few handles there as between rounds, so the edges are counted.
static void note_update(ga_window *window, const ga_array *x) {
    enum { LARGE_SHARE = 4 };
    bool interior = ga_count(x->selection->shape) * LARGE_SHARE >= x->count;
    if (interior) window->usual_edges = window->edges;
    window->edges = interior ? 0 : (int)ga_min(window->edges + 1, MOST_EDGES);
}

static bool is_narrow(ga_window *window, long level) {
    if (level < FULL / 2) window->fewest_handles = LONG_MAX;
    if (level >= FULL / 2 && level < FULL)
        window->fewest_handles = ga_min(window->fewest_handles, window->handles);
    if (window->edges < window->usual_edges && level < 2 * FULL) return false;
    return level >= FULL && window->handles - (level - FULL) / SLACK_STEP <= window->fewest_handles;
}

// Starts what should not wait. NULL on failure, or if no window holds such an array.
static ga_window *window_for(ga_array *x) {
    ga_tally *tally = x->count && !x->recorder ? ga_this_tally() : NULL;
    ga_window *window = !tally ? NULL : tally->window ? tally->window : ga_this_window();
    if (!window || x->context != ga_current()) return NULL;
    if (ga_is_pending(x) && x->urgent)
        ga_flush_graph(&(ga_request){GA_FOR_OVERLAP, .offered_count = 1, .offered = &x});
    if (ga_is_pending(x) && x->height && ga_is_managed(x->context) && ga_manager_is_pressed(x->input_bytes))
        ga_eval(x);
    return ga_failed() ? NULL : window;
}

void ga_hold_without_trim(af_array handle, ga_array *x) {
    ga_window *window = window_for(x);
    if (!window) return;
    window->handles++;
    if (ga_is_pending(x)) ga_add_to_window(window, handle, x);
}

void ga_trim(void) {
    ga_window *window = ga_failed() ? NULL : ga_this_window();
    if (window) trim(window, ga_this_tally(), false);
}

void ga_hold(af_array handle, ga_array *x, bool new_handle) {
    ga_window *window = window_for(x);
    if (!window) return;
    ga_tally *tally = ga_own_tally;
    if (!new_handle && x->kind == GA_UPDATE) note_update(window, x);
    long level = fullness(window, tally, x);
    // A new handle is the first of the next round, and stays out of the trim.
    bool narrow = is_narrow(window, level), early = narrow && new_handle && level < OVERFLOWING;
    if (early) trim(window, tally, false);
    window->handles += new_handle;
    if (ga_is_pending(x)) ga_add_to_window(window, handle, x);
    if (!early && !ga_failed() && (narrow || level >= OVERFLOWING)) trim(window, tally, !narrow);
    if (early && ga_is_pending(x))
        ga_flush_graph(&(ga_request){GA_FOR_VALUES, .offered_count = 1, .offered = &x}); // for its height
    if (level >= OVERFLOWING && ga_is_pending(x) && x->height > *ga_max_height() * stretch_of(window))
        ga_eval(x);
    if (ga_failed() || !ga_is_pending(x)) return;
    watch_small_result(window, handle, x);
}

void ga_let_go(ga_array *x) {
    ga_window *window = ga_own_tally ? ga_own_tally->window : NULL;
    if (window && x->count && !x->recorder) window->handles--;
    if (x->view && ga_consumers(x) && !x->object.handles && !x->recorder) ga_orphan(x);
    ga_release(x);
}

// Owed work.

static void offer_owed(array_list *list, ga_window *window) {
    ga_lock(&window->lock);
    int kept = 0;
    for (int i = 0; i < window->owing.count; i++) {
        ga_held held = window->owing.at[i];
        ga_array *x = ga_pending_behind(held);
        if (!x || !x->owes) continue;
        if (x->context == ga_current()) offer(list, x);
        // It may be another device's, or another thread's af_sync() may need to wait for it too.
        window->owing.at[kept++] = held;
    }
    window->owing.count = kept;
    ga_unlock(&window->lock);
}

void ga_issue_owed(ga_context *context, bool of_all_threads) {
    if (!context || ga_failed() || ga_in_callback() || !ga_driver_try_enter(context)) return;
    ga_driver_leave(context);
    ga_context *outer = ga_switch(context);
    size_t mark = ga_scope();
    array_list owed = {0}, small = {0};
    for (ga_tally *tally = ga_tallies(); tally; tally = ga_next_tally(tally)) {
        ga_window *window = tally->window;
        bool own = tally == ga_own_tally;
        if (window && (own || of_all_threads)) offer_owed(&owed, window);
        // Another thread's own calls decide for it, or its results would depend on timing.
        if (window && tally->orphans && (own || !tally->record.taken)) offer_small_results(&small, window);
    }
    flush_offered(&owed, GA_FOR_OWED);
    flush_offered(&small, GA_FOR_TRIM);
    ga_scope_end(mark, NULL);
    ga_switch(outer);
}

ga_array *ga_stored(ga_array *x) {
    ga_window *window = ga_is_pending(x) ? ga_this_window() : NULL;
    if (!window) return x;
    x->hinted = true;
    return x->height > FULL_NODES && !x->recorder ? ga_eval(x) : x;
}
