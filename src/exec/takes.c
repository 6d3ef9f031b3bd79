#include "exec/takes.h"

#include <stdlib.h>
#include <string.h>

#include "core/kernel_cache.h"
#include "core/pool.h"
#include "core/settings.h"
#include "core/stack.h"
#include "core/tape.h"
#include "exec/routine.h"

// State goes back and forth between two sets of buffers, and held results add a few.
enum { MOST_TAKES = 8 };

typedef struct {
    int first, end; // of the entries
    int launches;
    void *graph; // or null, to issue them one by one
} stretch;

struct ga_take {
    ga_take *next;
    ga_lease *lease;
    // How many blocks the pool had given up. A driver may know memory by more than its address.
    unsigned long long forgotten;
    enum { SIGHTED, TAPED, UNFIT } state;
    ga_tape tape;
    GA_LIST(stretch) stretches;
    bool unasked;
    size_t bytes, key_bytes;
    char key[];
};

static atomic_size_t all_bytes;
size_t ga_bytes_of_takes(void) { return all_bytes; }

static void count_bytes(ga_take *take, size_t bytes) {
    if (take->unasked) return;
    take->bytes += bytes;
    all_bytes += bytes;
}

void ga_free_takes(ga_take *takes) {
    for (ga_take *take = takes, *next = NULL; take; take = next) {
        next = take->next;
        ga_context *context = take->lease->context;
        for (const stretch *s = take->stretches.at; s < take->stretches.at + take->stretches.count; s++) {
            if (!s->graph || !ga_driver_try_enter(context)) continue;
            context->backend->graphs->free(s->graph);
            ga_driver_leave(context);
        }
        ga_erase_tape(&take->tape);
        all_bytes -= take->bytes;
        free(take->stretches.at);
        free(take);
    }
}

ga_take *ga_new_take(ga_take_key key, bool unasked) {
    ga_lease *lease = ga_this_lease();
    ga_take *take = lease ? calloc(1, sizeof *take + key.bytes) : NULL;
    if (!take) return NULL;
    take->lease = lease;
    take->forgotten = lease->context->pools->forgotten;
    take->unasked = unasked;
    take->key_bytes = key.bytes;
    memcpy(take->key, key.data, key.bytes);
    count_bytes(take, sizeof *take + key.bytes);
    return take;
}

bool ga_take_serves(const ga_take *take, ga_take_key key) {
    const ga_lease *lease = ga_this_lease();
    return lease && take->lease == lease && take->forgotten == lease->context->pools->forgotten &&
           take->key_bytes == key.bytes && !memcmp(take->key, key.data, key.bytes);
}

bool ga_is_fit(const ga_take *take) { return take->state != UNFIT; }

// Puts the take of the issuer's memory first, and returns it if it was there before.
static ga_take *find_take(ga_take **takes, const ga_issuer *issuer) {
    const ga_lease *lease = ga_this_lease();
    if (!lease) return NULL;
    ga_take_key key = {issuer->memory, issuer->schedule->buffers.count * sizeof(void *)};
    ga_take **link = takes, *take = NULL;
    for (int count = 1; (take = *link) && !ga_take_serves(take, key); link = &take->next, count++) {
        if (take->forgotten == lease->context->pools->forgotten && count < MOST_TAKES) continue;
        ga_free_takes(take);
        take = *link = NULL;
        break;
    }
    ga_take *known = take;
    if (known)
        *link = known->next;
    else
        take = ga_new_take(key, false);
    if (take) {
        take->next = *takes;
        *takes = take;
    }
    return known;
}

// Taping.

static void issue_commands(ga_issuer *issuer, const bool *varies) {
    const ga_schedule *schedule = issuer->schedule;
    ga_tape *tape = ga_this_tape;
    ga_prepare_commands(issuer, schedule->commands.count, false);
    for (int first = 0, end = 0; first < schedule->commands.count && !ga_failed(); first = end) {
        end = ga_launch_end(schedule, first);
        if (tape && varies && memchr(varies + first, true, (size_t)(end - first))) {
            ga_tape_gap(first);
            ga_this_tape = NULL;
        }
        ga_issue_launch(issuer, first, end);
        ga_this_tape = tape;
        if (first && schedule->overwrites_inputs) ga_forbid_retry();
    }
}

static bool can_join(const ga_take *take, const ga_tape_entry *entry) {
    const struct ga_graphs *graphs = take->lease->context->backend->graphs;
    return graphs && (entry->kind == GA_TAPED_LAUNCH ||
                      (entry->kind == GA_TAPED_JOB && !take->unasked && graphs->takes(entry->routine)));
}

static void make_graphs(void *data) {
    ga_take *take = data;
    const struct ga_graphs *graphs = take->lease->context->backend->graphs;
    for (stretch *s = take->stretches.at; s < take->stretches.at + take->stretches.count; s++) {
        void *stream = s->end - s->first >= GA_LEAST_JOINED ? ga_enter() : NULL;
        if (!stream) continue;
        s->graph = graphs->make(stream, take->tape.entries.at + s->first, s->end - s->first);
        ga_leave();
    }
}

// The work has been issued, so a failure here only costs speed.
static void finish_tape(ga_take *take) {
    const struct ga_graphs *graphs = take->lease->context->backend->graphs;
    const ga_tape_entry *entries = take->tape.entries.at;
    for (int i = 0; i < take->tape.entries.count; i++) {
        bool goes_on = i && can_join(take, &entries[i - 1]) && can_join(take, &entries[i]);
        if (!goes_on && !ga_push(take->stretches, (stretch){.first = i})) break;
        ga_last(take->stretches).end = i + 1;
        ga_last(take->stretches).launches += entries[i].kind == GA_TAPED_LAUNCH;
    }
    if (ga_recover()) return;
    take->state = TAPED;
    count_bytes(take, take->tape.bytes + ga_bytes_of(take->stretches));
    if (graphs) ga_with_stack(GA_VENDOR_STACK, make_graphs, take);
    if (ga_failed()) ga_trace(GA_TRACE_JIT, "doing without a graph: %s", ga_last_error());
    ga_recover();
}

static void issue_and_tape(ga_take *take, ga_issuer *issuer, const bool *varies) {
    take->state = UNFIT;
    ga_this_tape = &take->tape;
    issue_commands(issuer, varies);
    ga_this_tape = NULL;
    if (!ga_failed() && !take->tape.spoilt && !(take->unasked && take->tape.scratch.count)) finish_tape(take);
    if (take->state != TAPED) ga_erase_tape(&take->tape);
}

// Playing.

static void launch_graph(void *data) {
    const stretch *s = data;
    void *stream = ga_enter();
    if (!stream) return;
    ga_call.context->backend->graphs->launch(stream, s->graph);
    ga_leave();
    ga_count_launches(s->launches);
}

static void play_entry(const ga_tape_entry *entry, const ga_issuer *issuer) {
    if (entry->kind == GA_TAPED_LAUNCH) {
        ga_launch(entry->launch);
    } else if (entry->kind == GA_TAPED_JOB) {
        ga_job job = *entry->job;
        ga_run_routine(entry->routine, &job);
    } else {
        ga_issue_launch(issuer, entry->gap, ga_launch_end(issuer->schedule, entry->gap));
    }
}

static void play(ga_take *take, ga_issuer *issuer) {
    const ga_tape *tape = &take->tape;
    for (stretch *s = take->stretches.at; s < take->stretches.at + take->stretches.count; s++) {
        const ga_tape_entry *entry = &tape->entries.at[s->first];
        if (entry->kind == GA_TAPED_GAP)
            ga_prepare_launch(issuer, entry->gap, ga_launch_end(issuer->schedule, entry->gap));
    }
    for (int i = 0; i < tape->scratch.count; i++) ga_order_write(&tape->scratch.at[i]->marks);
    for (stretch *s = take->stretches.at; s < take->stretches.at + take->stretches.count; s++) {
        if (ga_failed()) return;
        if (s->graph) ga_with_stack(GA_VENDOR_STACK, launch_graph, s);
        for (int i = s->first; i < s->end && !s->graph; i++) play_entry(&tape->entries.at[i], issuer);
        if ((s->graph || s->end > 1) && issuer->schedule->overwrites_inputs) ga_forbid_retry();
    }
}

void ga_run_take(ga_take *take, ga_issuer *issuer, const bool *varies) {
    if (take && take->state == TAPED)
        play(take, issuer);
    else if (take && take->state == SIGHTED)
        issue_and_tape(take, issuer, varies);
    else
        issue_commands(issuer, varies);
}

void ga_issue_take(ga_take **takes, ga_issuer *issuer, const bool *varies) {
    ga_run_take(issuer->host ? NULL : find_take(takes, issuer), issuer, varies);
}
