// What the code that run_functions.py generates from table.txt is made of.
#pragma once

#include <gpuarray.h>

// Of one step. Only the first array, or else the number, is compared with the peer's.
typedef struct {
    af_array arrays[3];
    double number;
} results;

static inline results of_array(af_array x) { return (results){.arrays = {x}}; }
static inline results of_pair(afx_pair x) { return (results){.arrays = {x.first, x.second}}; }
static inline results of_number(double x) { return (results){.number = x}; }
static inline results of_results(results x) { return x; }
#define RESULTS(x)                                                                                           \
    _Generic(x, af_array : of_array, afx_pair : of_pair, results : of_results, default : of_number)(x)

static inline bool is_sparse(af_array x) { return x && afx_is_sparse(x); }

static inline void evaluate(results r) {
    unsigned count = 0;
    while (count < 3 && r.arrays[count]) count++;
    if (is_sparse(r.arrays[0]))
        afx_eval(r.arrays[0]);
    else if (!afx_error())
        afx_check(afx_eval_all(count, r.arrays));
}

// A sparse matrix is compared by its product with 0, 1, 2 and so on.
static inline af_array comparable(af_array x) {
    dim_t dims[4] = {0};
    if (!is_sparse(x) || !afx_check(af_get_dims(dims, dims + 1, dims + 2, dims + 3, x))) return x;
    return afx_matmul(x, afx_range(1, &dims[1], 0, afx_get_type(x)), AF_MAT_NONE, AF_MAT_NONE);
}

typedef results step_function(const af_array *in, const dim_t *numbers);

// Runs a step some times, as a program would, and waits. With `kept`, the caller gets the last one's results.
af_err run_steps(step_function *step, const af_array *in, const dim_t *numbers, long steps, results *kept) {
    af_err error = AF_SUCCESS;
    while (steps-- && !error) {
        afx_begin();
        results r = step(in, numbers);
        evaluate(r);
        if (kept && !steps)
            *kept = (results){{r.arrays[0] ? afx_keep(comparable(r.arrays[0])) : NULL}, r.number};
        error = afx_end();
    }
    return error ? error : af_sync(-1);
}

// Forms of the calls that have no expression in expr.h.

static inline results taken(af_err error, results *r, int count) {
    for (int i = 0; i < count; i++) afx_take(error, &r->arrays[i]);
    return *r;
}

#define OUTPUTS(count, call)                                                                                 \
    __extension__({                                                                                          \
        results r = {0};                                                                                     \
        taken(call, &r, count);                                                                              \
    })
#define ONE(function, ...) OUTPUTS(1, function(r.arrays, __VA_ARGS__))
#define TWO(function, ...) OUTPUTS(2, function(r.arrays, r.arrays + 1, __VA_ARGS__))
#define THREE(function, ...) OUTPUTS(3, function(r.arrays, r.arrays + 1, r.arrays + 2, __VA_ARGS__))

#define DETECT(function, ...)                                                                                \
    __extension__({                                                                                          \
        af_features found = NULL;                                                                            \
        afx_check(function(&found, __VA_ARGS__));                                                            \
        af_array x = afx_retain_array(afx_get_features_xpos(found));                                         \
        af_release_features(found);                                                                          \
        x;                                                                                                   \
    })

#define DESCRIBE(function, ...)                                                                              \
    __extension__({                                                                                          \
        af_features found = NULL;                                                                            \
        af_array descriptors = NULL;                                                                         \
        afx_take(function(&found, &descriptors, __VA_ARGS__), &descriptors);                                 \
        af_release_features(found);                                                                          \
        descriptors;                                                                                         \
    })

static inline af_random_engine engine_of(af_random_engine_type type) {
    static af_random_engine engine;
    static af_random_engine_type current;
    if (!engine) afx_check(af_create_random_engine(&engine, current = type, 1));
    if (current != type) afx_check(af_random_engine_set_type(&engine, current = type));
    return engine;
}

#define FACTORED(function, a, b)                                                                             \
    __extension__({                                                                                          \
        af_array factors = afx_copy_array(a);                                                                \
        function(factors, afx_lu_inplace(factors, true), b, PLAIN);                                          \
    })

#define BY(key) ((af_index_t[]){{.idx.arr = key}, {.idx.arr = key}})
#define PLAIN AF_MAT_NONE
#define EVERY(step) af_make_seq(0, -1, step)
