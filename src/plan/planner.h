// What the passes of ga_plan() share. Nodes go by their numbers in the snapshot.
//
//     simplify         finds the nodes that are only another layout of their input's memory, *aliases*,
//                      and the updates and joins that may *dissolve* into their consumer's kernel
//     partition        chooses the nodes to store, and forms them into fusion groups
//     place            gives each a place, which for an update is its base's wherever nobody can tell
//     lower            turns each group into loop nests
//     combine          brings neighbouring nests into one launch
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
// In nodes. A window is trimmed before it has so many.
enum { GA_LONG_SNAPSHOT = 4096 };

// An axis that consists of so many equal parts; none if that is 0.
typedef struct {
    int axis, parts;
} ga_seam;

// What computing a node takes, given what is stored. Inputs that are far smaller than the node cost nothing.
typedef struct {
    int nodes, costly;          // counted once for each path
    int depth, run;             // the longest path; the longest along which every node is as large
    int stage;                  // see ir/builder.h
    float work;                 // plain operations for an element, back to memory or to a stencil's input
    ga_seam seam;               // of a dissolved join that it holds
    bool branches;              // it holds a value that has other consumers too
    bool irregular;             // it holds a reduction, a draw, a gather or a map that moves elements
    bool repeated;              // it holds work that has been done before
    bool shared;                // it holds dear work that the schedule does
    bool related;               // it reads something that the schedule does
    uint64_t arrays, orphans;   // that it reads: a bit for each, by its number modulo 64
    size_t bytes, orphan_bytes; // of the largest
} ga_cost;

// Where in a node a kernel's loops are: a coordinate for each of the node's axes, in terms of the nest's
// axes, to whose base the offset with the number formulas[d] is added.
typedef struct {
    ga_coordinate at[GA_RANK];
    int formulas[GA_RANK];
    int flat;    // nonzero if they are to be added up, into a place in the node read flat
    int reshape; // the node that made them so
} ga_point;

// One computation of a node: in one of a group's nests, at a point.
typedef struct {
    int group, nest, point;
    uint32_t route; // a hash of the nodes on the way at which the point was lost
    dim_t elements;
    int unrolled; // it is one of so many parts of a seam, unless that is 0
    bool few;     // a slice on the way takes few of its input's elements
    bool weighed; // with a consumer that is cheaper to recompute than to store
    int next;
} ga_occurrence;
// No kernel should hold a value more often.
enum { GA_MOST_OCCURRENCES = 32 };

// How a node is used by those after it.
typedef struct {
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
    bool can_dissolve;
    bool under_edge;    // it is the base of an update along an edge, which may be computed together with it
    bool interior;      // and is itself an update of nearly all elements
    bool stencil_input; // it has several consumers, and one of them moves its elements

    bool dissolved;    // it is an update or a join, and is stored only for the reasons that any value is
    bool fixed;        // a slice whose beginning is planned for, so that its points can be compared
    bool one_nest;     // a stored join whose parts share their work
    bool parts_apart;  // they did not fit in one
    bool shifts_store; // a shift whose input is computed where it lies, and stored where it goes
    bool recomputed;   // in one kernel, which is cheaper than storing it
    bool elided;       // it has a reason, but all its readers have it from a register
    int first_occurrence, occurrences;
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
} ga_decision;

// One for each value, until buffers are assigned.
typedef struct {
    ga_planned_buffer planned;
    int first_node; // of those that lie in it
    int last_launch, assigned;
    bool survives;
} ga_value_buffer;

typedef struct {
    const ga_snapshot *snapshot;
    int count;
    ga_decision *of;
    ga_schedule *schedule;
    GA_LIST(ga_value_buffer) buffers;
    GA_LIST(ga_occurrence) occurrences;
    GA_LIST(ga_point) points; // theirs
    int fault_log, cuts;
    int earliest_change; // the first node whose decision the lowering of one group has changed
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
// Whether node v cannot fuse its input k.
bool ga_reads_from_memory(const ga_planner *p, int v, int k);
// Whether a slice or a map takes so few of its input's elements that it hardly computes that.
static inline bool ga_has_few_of(const ga_array *x, const ga_array *input) {
    enum { FEW_ELEMENTS = 16 };
    return x->count * FEW_ELEMENTS <= input->count;
}
// Whether a join's parts are equally long, and few enough for one nest to store.
bool ga_has_equal_parts(const ga_planner *p, int v);
// Whether an update's places are a box: they have no gaps along any axis.
bool ga_selects_box(const ga_array *x);

// The passes. Those that return false have stored one more node.
void ga_simplify(ga_planner *p);
void ga_partition(ga_planner *p);
bool ga_place_values(ga_planner *p);
bool ga_lower(ga_planner *p);
void ga_combine_launches(ga_planner *p);
void ga_assign_buffers(ga_planner *p);

// Stores some of the nodes of a group that is too large for one kernel.
void ga_cut_group(ga_planner *p, int group);
// Stores a node at the latest cut.
void ga_store_at_cut(ga_planner *p, int v);

// points.c
// Drops what x does not vary along. False if there was nothing to drop.
bool ga_project(ga_point *point, const ga_array *x);
// The point in the input of map or slice v, from that in v. False if that would take two boundaries.
bool ga_point_through(ga_planner *p, ga_point *inner, const ga_point *outer, int v);
// The other way, for a shift: where the input's element at a point goes.
void ga_point_after_shift(ga_planner *p, ga_point *outer, const ga_point *inner, int v);
// Whether a map only moves its input's elements round, so that each has one place.
bool ga_is_shift(const ga_array *x, const ga_array *input);

// occurrences.c
void ga_start_occurrences(ga_planner *p);
// Adds to node v's inputs those that follow from its own, once it is known whether it is stored.
void ga_pass_occurrences(ga_planner *p, int v);

// estimate.c
// An input with this many times fewer elements stays in a cache, and costs nothing.
enum { GA_FAR_SMALLER = 16 };
// Whether it has so little work, and no reduction, that a second kernel may compute it too.
bool ga_is_light(const ga_cost *cost);
// Whether it is known to be stored, however its consumers use it.
bool ga_is_in_memory(const ga_planner *p, int v);
// Whether the base of an update along an edge is computed in the same kernel.
bool ga_has_fused_base(const ga_planner *p, int v);
// For an element, leaving out its inputs.
float ga_own_work(const ga_planner *p, int v);
void ga_estimate_costs(ga_planner *p);

// cost.c
// False if memory is short, or if the node would take too much of it.
bool ga_may_store_for_speed(const ga_planner *p, int v);
// Why a node that nothing needs in memory should be stored all the same, or GA_FUSED.
ga_reason ga_reason_to_store(ga_planner *p, int v, bool crowded);
// Stores the kept nodes that are not needed but belong with those that are. False if there are none.
bool ga_store_siblings(ga_planner *p, bool crowded);

// offsets.c. An offset goes by its number. Planning learns its value only through those that add a guard.
int ga_formula_of(ga_planner *p, int a, dim_t factor, int b);
dim_t ga_fixed_offset(ga_planner *p, int offset);
// Whether two accesses of one nest have the same place in every round. It may miss that, and false needs no
// guard.
bool ga_guarded_same_places(ga_planner *p, const ga_access *a, const ga_access *b);
ga_relation ga_guarded_relation(ga_planner *p, const ga_place *a, const ga_place *b);
// Whether nodes of one kind and type have one constant, or draws whose counters are evenly spaced. `third`
// may be null. The guard is that node `third` so follows `second`, and `first` unless that is GA_NONE.
bool ga_repeats(const ga_array *first, const ga_array *second, const ga_array *third);
void ga_assume_repeats(ga_planner *p, int first, int second, int third);
// The offset that is where node v's selection begins along an axis of `length`.
int ga_begin_of(const ga_planner *p, int v, int axis, dim_t length);
// Whether node v's selection of an array is within `margin` elements of an end along every axis. One that is
// not is likely to move from round to round, so a schedule that was planned for its beginning would not serve
// again.
bool ga_lies_near_ends(ga_planner *p, int v, const ga_array *whole, dim_t margin);
enum { GA_WIDEST_HALO = 8 }; // the margin of a stencil's slices
// Where node v's selection of an array lies, given where that does.
ga_place ga_selected_place(ga_planner *p, const ga_place *whole, int v);

// place.c
// A new buffer for an array of this type and shape, whose first values are node v's.
ga_place ga_new_place(ga_planner *p, int v, af_dtype type, ga_shape shape, bool workspace);
// Gives node v one.
void ga_place_apart(ga_planner *p, int v);
// Where an evaluated node lies before anything runs.
ga_place ga_input_place(const ga_planner *p, int v);
// Whether an output of call v is written over what it starts from.
bool ga_is_port_in_place(const ga_planner *p, int v, int port);
// Whether an update that gets a new buffer is written piece by piece, rather than over a copy of its base.
bool ga_is_piecewise(ga_planner *p, int v);
