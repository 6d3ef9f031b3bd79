#include "graph/maps.h"

#include "core/buffer.h"
#include "graph/graph.h"

void ga_identity_map(ga_coordinate map[GA_RANK]) {
    for (int d = 0; d < GA_RANK; d++) map[d] = (ga_coordinate){.axis = d, .step = 1};
}

static bool moves(const ga_array *x, const ga_shape *shape, const ga_coordinate map[GA_RANK]) {
    for (int d = 0; d < x->rank; d++) {
        ga_coordinate c = map[d];
        if (x->dims[d] > 1 &&
            (c.axis != d || c.step != 1 || c.base || c.shift || shape->dims[d] != x->dims[d]))
            return true;
    }
    return false;
}

bool ga_may_be_part(ga_array *x) {
    size_t mark = ga_scope();
    const ga_view *view = ga_pin(x);
    bool part = view ? view->part : x->kind == GA_SLICE || x->kind == GA_STRIDED;
    ga_scope_end(mark, NULL);
    return part;
}

ga_array *ga_map(ga_array *x, ga_shape shape, const ga_coordinate map[GA_RANK]) {
    if (ga_is_constant(x) || !x->count) return ga_constant(x->type, shape, x->value);
    bool moved = moves(x, &shape, map);
    // A view is no result of its own: the user's map of one gives a packed array.
    if (!moved && ga_same_shape(shape, x->shape) && !ga_may_be_part(x)) return x;
    ga_array *result = ga_node(GA_MAP, x->type, &shape, 1, &x, x->rank * sizeof *map);
    if (!result->count) return result;
    memcpy(result->map, map, x->rank * sizeof *map);
    result->op = moved ? GA_MOVES : 0;
    return ga_entered(result);
}

ga_array *ga_broadcast(ga_array *x, ga_shape shape) {
    if (ga_same_shape(shape, x->shape)) return x;
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    for (int d = 0; d < GA_RANK; d++)
        if (x->dims[d] != shape.dims[d])
            map[d] =
                (ga_coordinate){.axis = d, .boundary = GA_WRAP, .step = x->dims[d] > 1, .period = x->dims[d]};
    return ga_map(x, shape, map);
}

ga_array *ga_permute(ga_array *x, int count, const int *order) {
    ga_coordinate map[GA_RANK];
    ga_identity_map(map);
    ga_shape shape = x->shape;
    for (int d = 0; d < count; d++) {
        shape.dims[d] = x->dims[order[d]];
        map[order[d]].axis = d;
    }
    return ga_map(x, shape, map);
}

ga_region ga_selected_region(const ga_region *whole, const ga_selection *selection, int size) {
    ga_region region = {
        .size = size, .rank = ga_rank(selection->shape), .shape = selection->shape, .offset = whole->offset};
    if (size != whole->size) region.offset = whole->offset * whole->size / size;
    for (int d = 0; d < GA_RANK; d++) {
        dim_t stride = selection->flat ? 1 : whole->strides[d];
        region.offset += selection->begin[d] * stride;
        region.strides[d] = selection->steps[d] * stride;
    }
    return region;
}

ga_array *ga_twin(ga_array *x) { return x->view ? ga_differentiated_as(ga_untracked_alias(x), x) : x; }

// For a view y of an evaluated x, which stands for a node of this kind. `selection` may be null.
static ga_array *as_node(ga_kind kind, ga_array *y, ga_array *x, const ga_selection *selection) {
    if (!ga_is_tracked(x)) return y;
    return ga_result_of(
        y, &(ga_operation){NULL, 1, &x, selection, selection ? sizeof *selection : 0, .kind = kind});
}

static ga_array *selected(ga_kind kind, af_dtype type, ga_array *x, const ga_selection *selection) {
    ga_array *result = ga_node(kind, type, &selection->shape, 1, &x, sizeof *selection);
    if (result->count) *result->selection = *selection;
    return ga_entered(result);
}

ga_array *ga_slice(ga_array *x, ga_shape shape, const dim_t begin[GA_RANK], const dim_t steps[GA_RANK]) {
    if (ga_count(shape) <= 0) return ga_new(x->type, shape);
    ga_selection selection = {.shape = shape};
    bool is_view = steps[0] == 1 || shape.dims[0] == 1;
    for (int d = 0; d < GA_RANK; d++) {
        selection.begin[d] = begin[d];
        selection.steps[d] = shape.dims[d] > 1 ? steps[d] : 1;
        is_view &= selection.steps[d] > 0;
    }
    size_t mark = ga_scope();
    const ga_view *view = is_view ? ga_pin(x) : NULL;
    if (view) {
        ga_region region = ga_selected_region(&view->region, &selection, view->region.size);
        return ga_scope_end(mark,
                            as_node(GA_SLICE, ga_beside(x, view, x->type, &region, true), x, &selection));
    }
    ga_array *result = selected(GA_SLICE, x->type, x, &selection);
    if (!result->count || !is_view) return result;
    result->op = GA_IS_VIEW;
    return ga_list_alias(result);
}

ga_array *ga_reshape(ga_array *x, ga_shape shape) {
    if (ga_same_shape(shape, x->shape)) return x;
    if (ga_count(shape) != x->count)
        return ga_reject(AF_ERR_SIZE, "the shapes %s and %s differ in their number of elements",
                         GA_TEXT_OF(x->shape), GA_TEXT_OF(shape));
    if (ga_is_constant(x) || !x->count) return ga_constant(x->type, shape, x->value);
    size_t mark = ga_scope();
    const ga_view *view = ga_pin(x);
    if (!view || !ga_is_packed(&view->region)) {
        ga_scope_end(mark, NULL);
        return ga_list_alias(ga_entered(ga_node(GA_RESHAPE, x->type, &shape, 1, &x, 0)));
    }
    ga_region region = ga_packed_region(x->type, shape);
    region.offset = view->region.offset;
    return ga_scope_end(mark, as_node(GA_RESHAPE, ga_beside(x, view, x->type, &region, view->part), x, NULL));
}

ga_array *ga_strided(ga_array *x, dim_t offset, ga_shape shape, const dim_t strides[GA_RANK]) {
    if (!x->count) return ga_new(x->type, shape);
    ga_selection selection = {.flat = true, .shape = shape, .begin = {offset}};
    memcpy(selection.steps, strides, sizeof selection.steps);
    return selected(GA_STRIDED, x->type, ga_packed(x), &selection);
}

ga_array *ga_reinterpret(ga_array *x, af_dtype type) {
    size_t size = ga_size(type);
    ga_selection selection = {.flat = true, .shape = GA_SHAPE((dim_t)(ga_bytes(x) / size)), .steps = {1}};
    return selected(GA_STRIDED, type, ga_laid_out(x, size == ga_size(x->type) ? GA_PACKED : GA_ALIGNED),
                    &selection);
}

ga_array *ga_laid_out(ga_array *x, ga_demand demand) {
    size_t mark = ga_scope();
    const ga_view *view = ga_pin(x);
    // An array that gets a buffer of its own is packed, and so is one that takes over its input's.
    bool suits = !view ? x->kind != GA_SLICE && x->kind != GA_STRIDED && x->kind != GA_LAID_OUT &&
                             (demand != GA_ALIGNED || (x->kind != GA_RESHAPE && !ga_is_owed(x->kind)))
                 : demand == GA_IN_COLUMNS
                     ? ga_lies_in_columns(&view->region)
                     : ga_is_packed(&view->region) && (demand == GA_PACKED || !view->region.offset);
    ga_scope_end(mark, NULL);
    if (suits || (x->kind == GA_LAID_OUT && x->op >= (int)demand)) return x;
    ga_array *result = ga_node(GA_LAID_OUT, x->type, &x->shape, 1, &x, 0);
    if (result->count) result->op = (int)demand;
    return ga_entered(result);
}

ga_array *ga_enclosing(ga_array *x, dim_t *first, dim_t strides[GA_RANK]) {
    size_t mark = ga_scope();
    const ga_view *view = ga_pin(x);
    ga_region region = ga_packed_region(x->type, x->shape);
    ga_array *parent = !view && x->kind == GA_SLICE ? ga_peek_input(x, 0) : NULL;
    if (parent && ga_packed(parent) == parent) {
        ga_region whole = ga_packed_region(x->type, parent->shape);
        region = ga_selected_region(&whole, x->selection, whole.size);
        x = parent;
    } else if (view && !ga_is_packed(&view->region) && !ga_is_tracked(x)) {
        region = view->region;
        ga_interval bytes = ga_interval_of(&region);
        ga_region span = ga_packed_region(x->type, GA_SHAPE((bytes.end - bytes.begin) / region.size));
        span.offset = bytes.begin / region.size;
        region.offset -= span.offset;
        x = ga_beside(x, view, x->type, &span, true);
    }
    *first = region.offset;
    memcpy(strides, region.strides, sizeof region.strides);
    return ga_scope_end(mark, x);
}
