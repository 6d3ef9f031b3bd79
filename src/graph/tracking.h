// What building nodes and writing an algorithm have to do with gradients; src/grad has the rest.
//
// While a function is differentiated, its inputs and all floating arrays that depend on them are *tracked*.
// The thread's *history* gets an *entry* for each operation that makes one, with the *rule* that *pulls back*
// a *cotangent* of the result to the inputs. A cotangent of z is dL/d(re z) + i dL/d(im z), for a real L.
//
// Each kind of node has a rule, so an algorithm that is composed of nodes needs none. It needs GA_RULED() if
// it makes an opaque call, and ga_differentiated_as() if it selects between formulas that agree in value but
// not in slope. An opaque call that gets neither is an error when a cotangent reaches it.
#pragma once

#include "core/list.h"
#include "graph/node.h"

// What a rule is given. It has a cotangent for at least one output.
typedef struct {
    int op, count;          // the operation's, and its number of inputs
    const void *parameters; // a copy of the operation's
    void *kept;
    const char *call; // the API function that made it
    const bool *wanted;
    const ga_shape *shapes;                   // of the inputs
    ga_array *const *inputs, *const *outputs; // null unless the rule needs them
    ga_array *const *cotangents;              // of the outputs; null where there is none
    // The rule fills these in where they are wanted, or leaves them null for 0. Each is then summed or
    // broadcast to its input's shape, and cast to its type. A real input takes the real part.
    ga_array **gradients;
    ga_array *total; // see `adds_in_place`
} ga_pullback;

// What a rule needs: a bit for each of the first inputs, and these.
enum {
    GA_NEEDS_INPUTS = 1 << 6,
    GA_NEEDS_OUTPUTS = 1 << 7,
    GA_NEEDS_ALL = GA_NEEDS_INPUTS | GA_NEEDS_OUTPUTS
};

enum { GA_RULE_INPUTS = 4 };
typedef struct ga_rule {
    void (*pull)(const ga_pullback *p);
    unsigned char needs[GA_RULE_INPUTS]; // for each input's gradient. The last serves the later inputs too
    // It may change only a few elements of the first input's gradient. So it is given the `total` of what
    // that has got so far, or null, and gives the new total.
    bool adds_in_place;
} ga_rule;

// These pass the cotangent to every input as it is, and fail with the name of the call.
extern const ga_rule ga_identity_rule, ga_missing_rule;

typedef struct {
    const ga_rule *rule; // or null for that of a node with this kind and op, whose detail is the parameters
    int count;
    ga_array *const *inputs;
    const void *parameters;
    size_t parameter_bytes;
    void *kept; // an object that the rule needs, or null
    ga_kind kind;
    int op;
} ga_operation;

// Nested gradients share a history, in which each has a *level*, which is one bit.
typedef struct ga_history {
    ga_object object;
    atomic_uint open;         // the levels that are tracked now
    GA_LIST(unsigned) levels; // for each entry, those whose inputs it depends on
    // Enters an operation with a tracked input, and marks its floating outputs, which nothing else has seen.
    void (*enter)(const ga_operation *operation, int count, ga_array *const *outputs);
} ga_history;

// Null unless the thread is tracking.
extern _Thread_local ga_history *ga_this_history;

// Whether the thread is tracking; and whether for more than one level.
static inline bool ga_is_tracking(void) { return ga_this_history && ga_this_history->open; }
static inline bool ga_is_tracking_twice(void) {
    return ga_this_history && __builtin_popcount(ga_this_history->open) > 1;
}

static inline unsigned ga_levels_of(const ga_array *x) {
    const ga_history *history = x->history;
    return history && history == ga_this_history ? history->levels.at[x->entry] & history->open : 0;
}
static inline bool ga_is_tracked(const ga_array *x) { return ga_levels_of(x); }
static inline bool ga_any_tracked(int count, ga_array *const *arrays) {
    for (int i = 0; i < count; i++)
        if (ga_is_tracked(arrays[i])) return true;
    return false;
}
#define GA_ARRAYS_OF(...) GA_LENGTH(((ga_array *[]){__VA_ARGS__})), ((ga_array *[]){__VA_ARGS__})
#define GA_ANY_TRACKED(...) ga_any_tracked(GA_ARRAYS_OF(__VA_ARGS__))
// False, with an error, if x is tracked. `deed` says what the call does that a gradient cannot follow.
bool ga_check_untracked(const ga_array *x, const char *deed);
#define GA_WRITES_TO_MEMORY "writes into an array's memory, or lets you write there"

// A node builder ends with this, once the node is filled in.
void ga_enter_node(ga_array *x);
static inline ga_array *ga_entered(ga_array *x) {
    if (ga_any_tracked(x->input_count, x->inputs)) ga_enter_node(x);
    return x;
}

// x's values as a node of their own, which costs nothing and is not tracked.
ga_array *ga_untracked_alias(ga_array *x);

// The value of an expression, of whose nodes the history hears nothing.
#define GA_UNTRACKED(expression)                                                                             \
    __extension__({                                                                                          \
        ga_history **own_history = GA_PINNED(ga_this_history), *paused_history = *own_history;               \
        *own_history = NULL;                                                                                 \
        __typeof__(expression) untracked_value = (expression);                                               \
        *own_history = paused_history;                                                                       \
        untracked_value;                                                                                     \
    })

// Enters untracked results as those of one operation, if it has a tracked input. It may replace them.
void ga_enter_operation(const ga_operation *operation, int count, ga_array **results);
static inline ga_array *ga_result_of(ga_array *y, const ga_operation *operation) {
    if (ga_any_tracked(operation->count, operation->inputs)) ga_enter_operation(operation, 1, &y);
    return y;
}
// The value of an expression, as one operation on the arrays that follow. `parameters` is a variable.
#define GA_RULED(expression, rule, parameters, ...)                                                          \
    ga_result_of(                                                                                            \
        GA_UNTRACKED(expression),                                                                            \
        &(ga_operation){.rule = &(rule), GA_ARRAYS_OF(__VA_ARGS__), &(parameters), sizeof(parameters)})

// y's values, with the derivatives of `model`, a plainer formula for them that need never be computed.
static inline ga_array *ga_differentiated_as(ga_array *y, ga_array *model) {
    return ga_result_of(y, &(ga_operation){.rule = &ga_identity_rule, 1, &model});
}
