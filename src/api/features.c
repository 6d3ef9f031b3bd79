#include "api/features.h"

#include <stdlib.h>

#include "core/handle.h"
#include "ops/data/layout.h"
#include "ops/vision/corners.h"

// It holds handles, not arrays, because it lends them and the user may write through them.
typedef struct {
    ga_object object;
    dim_t count;
    af_array attributes[GA_ATTRIBUTES];
} feature_set;

static void destroy_set(ga_object *object) {
    for (int a = 0; a < GA_ATTRIBUTES; a++)
        ga_handle_free(((feature_set *)object)->attributes[a], ga_array_destroy);
    free(object);
}

// This and the next give NULL on failure. No window watches a set's handles, so its arrays are evaluated.
static af_features new_handle(dim_t count, ga_array *const *attributes) {
    ga_eval_many(GA_ATTRIBUTES, attributes);
    feature_set *set = ga_failed() ? NULL : ga_object_new(sizeof *set, destroy_set);
    if (!set) return NULL;
    set->count = count;
    for (int a = 0; a < GA_ATTRIBUTES; a++) set->attributes[a] = ga_handle_new(attributes[a]);
    return ga_handle_new(set);
}

static feature_set *set_of(af_features feat) {
    if (!ga_given(feat)) return NULL;
    feature_set *set = ga_handle_get(feat, destroy_set);
    if (!set) ga_fail(AF_ERR_ARG, "feat is not a live set of features; it may have been released");
    return set;
}

af_err ga_return_features(af_features *feat, ga_array *table, af_array *desc, ga_array *descriptors) {
    if (!ga_check(feat && (desc || !descriptors), AF_ERR_ARG, "an output pointer is null")) return ga_end();
    ga_array *attributes[GA_ATTRIBUTES];
    for (int a = 0; a < GA_ATTRIBUTES; a++) attributes[a] = ga_copy(ga_part(table, 1, a, 1));
    af_array described = descriptors ? ga_handle_new(ga_eval(descriptors)) : NULL;
    af_features handle = new_handle(table->dims[0], attributes);
    if (handle) {
        *feat = handle;
        if (descriptors) *desc = described;
    } else {
        ga_handle_free(described, ga_array_destroy);
    }
    return ga_end();
}

af_err af_create_features(af_features *feat, dim_t num) {
    GA_BEGIN();
    if (!ga_given(feat) ||
        !ga_check(num >= 0 && num <= GA_MAX_ELEMENTS, AF_ERR_SIZE, "num is %lld; expected 0 to 2^56", num))
        return ga_end();
    ga_array *attributes[GA_ATTRIBUTES];
    for (int a = 0; a < GA_ATTRIBUTES; a++) attributes[a] = ga_zeros(f32, GA_SHAPE(num));
    af_features handle = new_handle(num, attributes);
    return ga_return_value(feat, handle);
}

af_err af_retain_features(af_features *out, af_features feat) {
    GA_BEGIN();
    feature_set *set = set_of(feat);
    if (!set || !ga_given(out)) return ga_end();
    ga_array *attributes[GA_ATTRIBUTES];
    for (int a = 0; a < GA_ATTRIBUTES; a++)
        attributes[a] = ga_argument_array(set->attributes[a], "an array that feat lent", GA_ON_ANY_BACKEND);
    af_features handle = new_handle(set->count, attributes);
    return ga_return_value(out, handle);
}

af_err af_release_features(af_features feat) {
    GA_BEGIN();
    if (feat && set_of(feat)) ga_handle_free(feat, destroy_set);
    return ga_end();
}

af_err af_get_features_num(dim_t *num, af_features feat) {
    GA_BEGIN();
    feature_set *set = set_of(feat);
    return set ? ga_return_value(num, set->count) : ga_end();
}

static af_err lend(af_array *out, af_features feat, int attribute) {
    feature_set *set = set_of(feat);
    return set ? ga_return_value(out, set->attributes[attribute]) : ga_end();
}

af_err af_get_features_xpos(af_array *out, af_features feat) {
    GA_BEGIN();
    return lend(out, feat, GA_X);
}

af_err af_get_features_ypos(af_array *out, af_features feat) {
    GA_BEGIN();
    return lend(out, feat, GA_Y);
}

af_err af_get_features_score(af_array *score, af_features feat) {
    GA_BEGIN();
    return lend(score, feat, GA_SCORE);
}

af_err af_get_features_orientation(af_array *orientation, af_features feat) {
    GA_BEGIN();
    return lend(orientation, feat, GA_ORIENTATION);
}

af_err af_get_features_size(af_array *size, af_features feat) {
    GA_BEGIN();
    return lend(size, feat, GA_SIZE);
}
