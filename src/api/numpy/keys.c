// NumPy's indexing, and the gathers: turns the user's keys into those of ops/data/index.h.
#include "api/expression.h"
#include "api/index.h"
#include "api/writes.h"
#include "ops/data/formula.h"
#include "ops/reduce/where.h"

// What a list of keys picks. Beside an array key, one position has a step of 0, and so needs no axis. Not to
// be copied, as `keys` may point to `pairing`.
typedef struct {
    ga_keys keys;
    ga_pairing pairing; // the result's shape, whether or not any key is an array
    int used, made;     // axes of the array and of the result, so far
    ga_array *paired;   // in the shape that the array keys broadcast to, or null if there is none
    int paired_at;      // the result's axis at which that shape starts
} picking;

static void start_picking(picking *p, const ga_array *x) {
    *p = (picking){.keys = ga_whole_keys(x->shape), .pairing.shape = GA_SHAPE(1)};
}

// The result's next axis, or 0 for one of length 1 past the last.
static int add_axis(picking *p, dim_t length) {
    if (p->made == GA_RANK) {
        ga_check(length == 1, AF_ERR_SIZE, "the result would have more than %d dimensions", GA_RANK);
        return 0;
    }
    p->pairing.shape.dims[p->made] = length;
    return p->made++;
}

static bool has_axes_left(const picking *p, int wanted) {
    return ga_check(p->used + wanted <= GA_RANK, AF_ERR_ARG, "the keys are for more than %d axes", GA_RANK);
}

static void take_sequence(picking *p, ga_key key) {
    if (p->paired && key.length == 1) key.step = 0;
    p->keys.of[p->used] = key;
    p->pairing.axes[p->used++] = add_axis(p, key.length);
}

static dim_t from_start(dim_t position, dim_t length) { return position < 0 ? position + length : position; }

static ga_key slice_key(afx_key slice, int axis, dim_t length) {
    dim_t step = slice.step, start = from_start(slice.start, length);
    dim_t stop = slice.stop != AFX_END ? from_start(slice.stop, length) : step > 0 ? length : -1;
    ga_check(step, AF_ERR_ARG, "the slice of axis %d has a step of 0", axis);
    if (!length && slice.start == -1 && slice.stop == AFX_END) return (ga_key){.step = 1};
    bool starts_inside = start >= 0 && start <= length - (step < 0 && stop < start);
    ga_check(starts_inside, AF_ERR_SIZE, "the slice of axis %d starts at %lld, but the length is %lld", axis,
             slice.start, length);
    ga_check(slice.stop == AFX_END || (stop >= 0 && stop <= length), AF_ERR_SIZE,
             "the slice of axis %d stops at %lld, but the length is %lld", axis, slice.stop, length);
    if (ga_failed() || (step > 0 ? stop <= start : stop >= start)) return (ga_key){.step = 1};
    dim_t count = (stop - start + (step > 0 ? -1 : 1)) / step + 1;
    return (ga_key){.begin = start, .step = count > 1 ? step : 1, .length = count};
}

static void take_integer(picking *p, dim_t position) {
    dim_t length = p->keys.of[p->used].length, begin = from_start(position, length);
    ga_check(begin >= 0 && begin < length, AF_ERR_SIZE,
             "position %lld is outside axis %d, whose length is %lld", position, p->used, length);
    p->keys.of[p->used++] = (ga_key){.begin = begin, .step = !p->paired, .length = 1};
}

static void pair_with(picking *p, ga_array *positions) {
    if (p->paired) ga_in_shapes(p->paired, "one array key", positions, "another", true);
    p->paired = p->paired ? ga_binary(ga_op_both, p->paired, positions) : positions;
}

// Makes the axes of the array keys the result's next.
static void add_paired_axes(picking *p) {
    p->paired_at = p->made;
    for (int d = 0; d < p->paired->rank; d++) add_axis(p, p->paired->dims[d]);
}

// The rest of the axes are whole.
static void end_picking(picking *p) {
    while (p->used < GA_RANK) take_sequence(p, p->keys.of[p->used]);
    dim_t count = ga_count(p->pairing.shape);
    if (!ga_check(count >= 0, AF_ERR_SIZE, "the result would have more than 2^56 elements") || !p->paired)
        return;
    p->keys.pairing = &p->pairing;
    int to[GA_RANK];
    for (int d = 0; d < GA_RANK; d++) to[d] = (p->paired_at + d) % GA_RANK;
    for (int d = 0; d < GA_RANK; d++) {
        ga_key *key = &p->keys.of[d];
        if (!key->array) continue;
        ga_check(key->length || !count, AF_ERR_SIZE, "axis %d is empty, so no position is in range", d);
        if (p->paired_at) key->array = ga_move_axes(key->array, to);
    }
}

static void check_mask(const ga_array *mask, const ga_array *x, int first) {
    for (int d = 0; d < mask->rank; d++)
        ga_check(mask->dims[d] == x->dims[first + d], AF_ERR_SIZE,
                 "the mask is %s, which does not match %s from axis %d", GA_TEXT_OF(mask->shape),
                 GA_TEXT_OF(x->shape), first);
}

// A mask stands for the coordinates of its true elements, along as many axes as it has.
static int read_array(picking *p, const ga_array *x, af_array handle, int first) {
    ga_array *key = ga_argument_array(handle, "an array key", GA_ON_ACTIVE_DEVICE);
    int axes = key->type == b8 ? key->rank : 1;
    if (!has_axes_left(p, first + axes)) return 0;
    if (key->type != b8) {
        ga_in_takes(key, "an array key", ga_is_integer(key->type) || !key->count, "an integer type or b8");
        pair_with(p, p->keys.of[first].array = key);
        return axes;
    }
    check_mask(key, x, first);
    ga_array *rest = ga_where(key);
    pair_with(p, rest);
    for (int d = 0; d < axes; d++) {
        p->keys.of[first + d].array = d + 1 < axes ? ga_with(ga_op_mod, rest, (double)key->dims[d]) : rest;
        rest = ga_over(rest, (double)key->dims[d]);
    }
    return axes;
}

// As in NumPy, the array keys' axes take their place if no slice or new axis parts them, and else come first.
// Beside an array, an integer counts as one.
static bool are_parted(unsigned count, const afx_key *keys) {
    int runs = 0;
    for (unsigned i = 0, in_run = 0; i < count; i++) {
        bool picks = keys[i].kind == AFX_KEY_ARRAY || keys[i].kind == AFX_KEY_INTEGER;
        runs += picks && !in_run;
        in_run = picks;
    }
    return runs > 1;
}

static void read_keys(picking *p, const ga_array *x, unsigned count, const afx_key *keys) {
    start_picking(p, x);
    if (!ga_check(count <= 2 * GA_RANK, AF_ERR_ARG, "there are %u keys; the most is %d", count,
                  2 * GA_RANK) ||
        (count && !ga_given(keys)))
        return;
    int axes[2 * GA_RANK] = {0};
    for (unsigned i = 0, used = 0; i < count; used += axes[i++]) {
        ga_check((unsigned)keys[i].kind <= AFX_KEY_NEW, AF_ERR_ARG, "key %u has the kind %d", i,
                 keys[i].kind);
        axes[i] = keys[i].kind == AFX_KEY_ARRAY ? read_array(p, x, keys[i].array, (int)used)
                                                : keys[i].kind != AFX_KEY_NEW;
    }
    bool placed = !p->paired;
    if (!placed && are_parted(count, keys)) add_paired_axes(p), placed = true;
    for (unsigned i = 0; i < count && has_axes_left(p, axes[i]); i++) {
        afx_key key = keys[i];
        if (key.kind == AFX_KEY_NEW) add_axis(p, 1);
        if (key.kind == AFX_KEY_SLICE) take_sequence(p, slice_key(key, p->used, x->dims[p->used]));
        if (key.kind == AFX_KEY_INTEGER) take_integer(p, key.start);
        if (key.kind != AFX_KEY_ARRAY) continue;
        if (!placed) add_paired_axes(p), placed = true;
        p->used += axes[i];
    }
    end_picking(p);
}

static ga_array *picked(ga_array *x, const picking *p) {
    ga_array *part = ga_index(x, &p->keys);
    if (p->paired || ga_same_shape(part->shape, p->pairing.shape)) return part;
    return part->count ? ga_move_axes(part, p->pairing.axes) : ga_new(x->type, p->pairing.shape);
}

af_array afx_get_keys(af_array in, unsigned count, const afx_key *keys) {
    ga_begin_expression("afx_get");
    ga_array *x = ga_in(in);
    picking p;
    read_keys(&p, x, count, keys);
    return GA_GIVE(picked(x, &p));
}

// One value under a lone mask is a choice, which need not wait to count the places.
static ga_array *lone_mask(const ga_array *x, unsigned count, const afx_key *keys) {
    if (count != 1 || !keys || keys->kind != AFX_KEY_ARRAY) return NULL;
    ga_array *mask = ga_argument_array(keys->array, "an array key", GA_ON_ACTIVE_DEVICE);
    if (mask->type != b8) return NULL;
    check_mask(mask, x, 0);
    return mask;
}

// In the shape of the keys, which have no axis dropped or added.
static ga_array *spread_over(ga_array *value, const picking *p) {
    if (p->paired || value->count <= 1) return value;
    return ga_reshape(ga_broadcast(value, p->pairing.shape), ga_picked_shape(&p->keys));
}

af_array afx_set_keys(af_array in, afx_operand value, unsigned count, const afx_key *keys) {
    ga_begin_expression("afx_set");
    ga_array *x = ga_in(in), *given = ga_in_operand(value, "value");
    ga_check(ga_is_complex(x->type) || !ga_is_complex(given->type), AF_ERR_TYPE,
             "value is complex, but in is %s", ga_types[x->type].name);
    given = ga_cast(given, x->type);
    ga_array *mask = given->count == 1 ? lone_mask(x, count, keys) : NULL;
    picking p;
    read_keys(&p, x, mask ? 0 : count, keys);
    if (mask) given = ga_select(mask, given, x);
    ga_in_fills(given, "value", ga_new(x->type, p.pairing.shape), "the part that the keys pick");
    af_array out = in;
    return afx_check(ga_failed() ? ga_end()
                                 : ga_return_assigned(&out, in, x, &p.keys, spread_over(given, &p)))
               ? in
               : NULL;
}

dim_t afx_length(af_array in, int axis) {
    GA_BEGIN_EXPRESSION();
    dim_t length = ga_in_form(in).dims[ga_in_any_axis(axis)];
    return afx_check(ga_end()) ? length : 0;
}

af_array afx_gather(af_array in, af_array positions, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    axis = ga_in_axis_or_flat(axis, &x);
    ga_in_integers(ga_in(positions), "positions");
    afx_key keys[GA_RANK];
    for (int d = 0; d < axis; d++) keys[d] = AFX_ALL;
    keys[axis] = afx_key_of_array(positions);
    picking p;
    read_keys(&p, x, (unsigned)axis + 1, keys);
    return GA_GIVE(picked(x, &p));
}

af_array afx_take_along_axis(af_array in, af_array positions, int axis) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in), *key = ga_in(positions);
    axis = ga_in_any_axis(axis);
    ga_in_integers(key, "positions");
    ga_pairing pairing = {key->shape, {0}};
    ga_keys keys = ga_whole_keys(x->shape);
    for (int d = 0; d < GA_RANK; d++) {
        pairing.axes[d] = d;
        keys.of[d].step = x->dims[d] > 1;
        if (d == axis || x->dims[d] == 1) continue;
        ga_check(key->dims[d] == 1 || key->dims[d] == x->dims[d], AF_ERR_SIZE,
                 "in is %s and positions is %s; axis %d must match or be 1", GA_TEXT_OF(x->shape),
                 GA_TEXT_OF(key->shape), d);
        pairing.shape.dims[d] = x->dims[d];
    }
    ga_check(x->count || !ga_count(pairing.shape), AF_ERR_SIZE, "in is empty, so no position is in range");
    keys.of[axis].array = key;
    keys.pairing = &pairing;
    return GA_GIVE(ga_index(x, &keys));
}
