#include "ops/sparse/matrix.h"

#include <stdlib.h>

#include "core/handle.h"
#include "exec/eval.h"
#include "ops/data/layout.h"

static void destroy_sparsity(ga_object *object) {
    ga_sparsity *sparsity = (ga_sparsity *)object;
    for (int i = 0; i < 2; i++) {
        ga_release(sparsity->indices[i]);
        ga_release(sparsity->prepared[i]);
    }
    free(sparsity);
}

void ga_sparse_destroy(ga_object *object) {
    ga_sparse *x = (ga_sparse *)object;
    ga_release(x->sparsity);
    ga_release(x->values);
    for (int i = 0; i < 2; i++) ga_release(x->sorted[i].values);
    free(x);
}

ga_sparse *ga_no_sparse(void) {
    static ga_sparsity nowhere = {.object = GA_OBJECT(destroy_sparsity), .storage = AF_STORAGE_COO};
    static ga_sparse none = {
        .object = GA_OBJECT(ga_sparse_destroy), .dims = {0, 1, 1, 1, 1, 1, 1, 1}, .sparsity = &nowhere};
    _Static_assert(GA_RANK == 8 && f32 == 0, "the stand-in is written out");
    return &none;
}

// A new node for x's elements as a packed column, over x's memory if they lie so there.
static ga_array *own_column(ga_array *x) { return ga_twin(ga_eval(ga_packed(ga_flat(ga_eval(x))))); }

static bool check_type(const ga_array *values) {
    return ga_check(ga_is_floating(values->type) && !ga_is_half(values->type), AF_ERR_TYPE,
                    "a sparse matrix cannot be %s; expected f32, f64, c32 or c64",
                    ga_types[values->type].name);
}

static ga_sparse *matrix_over(ga_sparsity *sparsity, ga_shape shape, ga_array *values, uint64_t family) {
    values = own_column(values);
    if (!family && ga_is_exposed_array(values)) values = own_column(ga_copy(values));
    ga_sparse *x = ga_failed() ? NULL : ga_object_new(sizeof *x, ga_sparse_destroy);
    if (!x) return ga_no_sparse();
    if (values->count) values->family = family ? family : ga_new_family();
    x->context = values->context;
    x->type = values->type;
    x->shape = shape;
    x->entries = values->count;
    x->sparsity = ga_retain(sparsity);
    x->values = ga_retain(values);
    return x;
}

ga_sparse *ga_sparse_new(af_storage storage, ga_shape shape, ga_array *const parts[GA_SPARSE_PARTS],
                         uint64_t family) {
    ga_sparsity *sparsity =
        check_type(parts[GA_VALUES]) ? ga_object_new(sizeof *sparsity, destroy_sparsity) : NULL;
    if (!sparsity) return ga_no_sparse();
    ga_eval_many(GA_SPARSE_PARTS, parts);
    sparsity->storage = storage;
    for (int axis = 0; axis < 2; axis++)
        sparsity->indices[axis] = ga_retain(own_column(parts[GA_ROWS + axis]));
    return matrix_over(sparsity, shape, parts[GA_VALUES], family);
}

ga_sparse *ga_sparse_with_values(const ga_sparse *x, ga_array *values) {
    return check_type(values) ? matrix_over(x->sparsity, x->shape, values, 0) : ga_no_sparse();
}

ga_array *ga_sparse_part(const ga_sparse *x, int which) {
    if (ga_failed()) return ga_none();
    return ga_twin(which == GA_VALUES ? x->values : x->sparsity->indices[which - GA_ROWS]);
}
