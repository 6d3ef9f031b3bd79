// What the passes of ga_plan() share. Nodes go by their numbers in the snapshot.
//
//     simplify         finds the nodes that are only another layout of their input's memory: *aliases*
//     partition        chooses the nodes to store, and forms them into fusion groups
//     place            gives each a place, which for an update is its base's wherever nobody can tell
//     lower            turns each group into a loop nest
//     assign buffers   lets values that are never live at once share a buffer
//
// Placing and lowering may find that one more node must be stored, and then partitioning runs again.
//
// Commands run in the order of their groups, and a group has the number of its last node.
#pragma once

#include "plan/schedule.h"

// After every command.
enum { GA_FOREVER = INT32_MAX };
// The most rounds of a loop inside a reduction, or in order, which one thread runs alone.
enum { GA_INNER_ROUNDS = 64 };

// What computing a node takes, given what is stored. Inputs that are far smaller than the node cost nothing.
typedef struct {
    int nodes, costly;          // counted once for each path
    int depth, run;             // the longest path; the longest along which every node is as large
    int stage;                  // see ir/builder.h
    bool irregular;             // it holds a reduction, a draw, a gather or a map that moves elements
    bool repeated;              // it holds work that has been done before
    bool shared;                // it holds dear work that the schedule does
    uint64_t arrays, orphans;   // that it reads: a bit for each, by its number modulo 64
    size_t bytes, orphan_bytes; // of the largest
} ga_cost;

// How a node is used by those after it.
typedef struct {
    // It is computed once in each *context*: a kernel, with the maps that lead to it from that kernel's
    // outputs. A context is negative if it needs few of the elements.
    int contexts[3], context_count;
    dim_t elements;                   // that they need, in all
    int first, last;                  // groups; `last` is GA_NONE if it is not used
    bool first_aligned, last_aligned; // each output there needs only the element at its own position
    bool inside;                      // a reduction's loop takes each of its elements once
    bool displaced;                   // a map moves many of its elements
    bool in_memory;                   // a consumer cannot fuse it
    bool survives;                    // it can still be read once the schedule has run
    bool frontier;                    // nothing that is stored would take its place in the graph
    int latest;                       // the consumer through which it is needed longest

    // The same by consumers that are neither aliases nor slices, for placing. GA_FOREVER if one survives.
    int read_until, reader;
    bool read_aligned;
    int updated_until; // the last update or call that starts from it
    int last_slice;    // the last of those other consumers
} ga_uses;

typedef enum { GA_IN_PLACE, GA_STAGED, GA_ELSEWHERE } ga_write_mode;

typedef struct {
    bool can_alias;

    ga_reason reason;
    bool alone;    // it may not join a later group
    int cut;       // the number of the cut through a group that was too large, which stores it
    bool in_order; // a reduction
    int group;     // if it has a reason
    int next_group, first_member, next_member, members;
    ga_cost cost;
    ga_uses uses;

    // Its elements lie at `place` if that has a buffer. Unless a stepped slice, it is `loaded` from there.
    ga_place place;
    bool loaded, part;
    bool writable; // an update may take its place
    int origin;    // the node whose command wrote them, or which had them already
    int next_in_buffer;
    ga_write_mode mode; // of an update
    int first_operand;  // of a call
    unsigned in_place;  // a bit for each of a call's outputs
} ga_decision;

// One for each value, until buffers are assigned.
typedef struct {
    ga_planned_buffer planned;
    int first_node; // of those that lie in it
    int last_command, assigned;
    bool survives;
} ga_value_buffer;

typedef struct {
    const ga_snapshot *snapshot;
    int count;
    ga_decision *of;
    ga_schedule *schedule;
    GA_LIST(ga_value_buffer) buffers;
    int fault_log, cuts;
    int lasting_guards, lasting_guarded; // those that a reason rests on outlive their round

    // The snapshot's offsets and the formulas' results, each with a list of the formulas that scale it.
    GA_LIST(dim_t) offsets;
    GA_LIST(struct ga_scaled { int first, next; }) scaled;
} ga_planner;

static inline const ga_state *ga_state_of(const ga_planner *p, int v) { return &p->snapshot->states.at[v]; }
static inline const ga_array *ga_node_of(const ga_planner *p, int v) { return ga_state_of(p, v)->node; }
static inline ga_kind ga_kind_of(const ga_planner *p, int v) { return ga_state_of(p, v)->kind; }
static inline int ga_input(const ga_planner *p, int v, int k) { return ga_input_of_state(p->snapshot, v, k); }
static inline bool ga_has(const ga_planner *p, int v, unsigned facts) {
    return ga_state_of(p, v)->facts & facts;
}
static inline bool ga_is_used(const ga_planner *p, int v) { return p->of[v].uses.last != GA_NONE; }
// Whether its elements are some of its input's, where they lie, as long as it is not stored.
static inline bool ga_is_transparent(const ga_planner *p, int v) {
    return !p->of[v].reason && (p->of[v].can_alias || ga_kind_of(p, v) == GA_SLICE);
}
// Whether input k of an update or a call is what one of its outputs starts from.
bool ga_starts_from(const ga_planner *p, int v, int k);

// The passes. Those that return false have stored one more node.
void ga_simplify(ga_planner *p);
void ga_partition(ga_planner *p);
bool ga_place_values(ga_planner *p);
bool ga_lower(ga_planner *p);
void ga_assign_buffers(ga_planner *p);

// Stores some of the nodes of a group that is too large for one kernel.
void ga_cut_group(ga_planner *p, int group);

// cost.c
void ga_estimate_costs(ga_planner *p);
// Why a node that nothing needs in memory should be stored all the same, or GA_FUSED.
ga_reason ga_reason_to_store(ga_planner *p, int v, bool crowded);
// Stores the kept nodes that are not needed but share dear work with those that are. False if there are none.
bool ga_store_siblings(ga_planner *p);

// offsets.c. An offset goes by its number. Planning learns its value only through the two that add a guard.
int ga_formula_of(ga_planner *p, int a, dim_t factor, int b);
dim_t ga_fixed_offset(ga_planner *p, int offset);
ga_relation ga_guarded_relation(ga_planner *p, const ga_place *a, const ga_place *b);
// The offset that is where node v's selection begins along an axis of `length`.
int ga_begin_of(const ga_planner *p, int v, int axis, dim_t length);
// Where node v's selection of an array lies, given where that does.
ga_place ga_selected_place(ga_planner *p, const ga_place *whole, int v);

// place.c
// A new buffer for an array of this type and shape, whose first values are node v's.
ga_place ga_new_place(ga_planner *p, int v, af_dtype type, ga_shape shape, bool workspace);
// Gives node v one.
void ga_place_apart(ga_planner *p, int v);
// Where an evaluated node lies before anything runs.
ga_place ga_input_place(const ga_planner *p, int v);
// Whether what an update leaves of its base is copied box by box, rather than with all that it overwrites.
bool ga_copies_boxes(const ga_planner *p, int v);
