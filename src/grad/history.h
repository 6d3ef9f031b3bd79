// The entries of a history, and the levels of nested gradients. graph/tracking.h has the terms.
//
// An entry holds no edge of the graph, but only the numbers of its inputs' entries, and the values that its
// rule needs. So evaluating goes on as ever, and drops what no rule will read.
#pragma once

#include "graph/tracking.h"

// The number of no entry.
enum { GA_UNTRACKED_INPUT = -1 };

typedef struct {
    int entry;
    af_dtype type;
} ga_link;

// An operation takes one number for each output. Its tables lie in its own block.
typedef struct {
    const ga_rule *rule;
    const char *call;
    void *kept, *parameters;
    int op, inputs, outputs;
    ga_link *links;
    ga_shape *shapes;
    ga_array **saved; // the inputs and then the outputs, or null; held as a consumer holds them
} ga_entry;

// One gradient that is being taken.
typedef struct {
    ga_history *history, *outer; // the latter was the thread's before
    unsigned bit;
    int first; // of its entries
} ga_level;

// Gradients nest no deeper: there is a bit for each.
enum { GA_MOST_LEVELS = 32 };

// Starts tracking. False on failure; else ga_end_level() must follow.
bool ga_begin_level(ga_level *level);
// An alias of x, which is floating and has elements, as the level's next input.
ga_array *ga_track(const ga_level *level, ga_array *x);
// From now on, only the outer levels are tracked.
void ga_close_level(const ga_level *level);
void ga_end_level(const ga_level *level);

// Null if the number is that of a later output, or the entry has been dropped.
ga_entry *ga_entry_at(const ga_level *level, int number);
// Takes the level out of an operation's entry, and drops that unless an outer level needs it.
void ga_leave_entry(const ga_level *level, int number);
