// Operands are contracted two at a time, in the order that takes the fewest multiplications.
#include "ops/linear/einsum.h"

#include <math.h>

#include "ops/data/formula.h"
#include "ops/linear/product.h"

// An operand, or a product of some. No label repeats, and no axis that has one has length 1.
typedef struct {
    ga_array *x;
    ga_labels labels;
} term;

// `first`, followed by those of `labels` that are in the set and not there yet.
static ga_labels joined(ga_labels first, ga_labels labels, ga_label_set set) {
    for (int d = 0; d < labels.count; d++)
        if (set & ~ga_set_of(first) & ga_label_bit(labels.of[d]) &&
            ga_check(first.count < GA_RANK, AF_ERR_SIZE,
                     "a partial product would have more than %d dimensions", GA_RANK))
            first.of[first.count++] = labels.of[d];
    return first;
}

static ga_labels only(ga_labels labels, ga_label_set set) { return joined((ga_labels){0}, labels, set); }
static ga_labels then(ga_labels first, ga_labels second) { return joined(first, second, ~(ga_label_set)0); }
static bool same(ga_labels a, ga_labels b) {
    return a.count == b.count && !memcmp(a.of, b.of, (size_t)a.count);
}

static ga_shape shape_of(ga_labels labels, const dim_t *lengths) {
    ga_shape shape = GA_SHAPE(1);
    for (int d = 0; d < labels.count; d++) shape.dims[d] = lengths[labels.of[d]];
    return shape;
}

// With its axes in this order, and length 1 for the labels that it lacks.
static ga_array *arranged(term t, ga_labels order) {
    if (same(t.labels, order)) return t.x;
    int to[GA_RANK] = {0};
    for (int d = 0; d < t.labels.count; d++)
        for (int e = 0; e < order.count; e++)
            if (order.of[e] == t.labels.of[d]) to[d] = e;
    return ga_move_axes(t.x, to);
}

static ga_array *widened(ga_array *x) { return ga_cast(ga_truth(x), ga_types[x->type].compute); }

// Adds up over the labels that are not kept.
static term summed(term t, ga_label_set kept, const dim_t *lengths) {
    unsigned axes = 0;
    for (int d = 0; d < t.labels.count; d++) axes |= (unsigned)!(kept & ga_label_bit(t.labels.of[d])) << d;
    if (!axes) return t;
    ga_labels left = only(t.labels, kept);
    return (term){ga_reshape(ga_stored(ga_reduce(ga_op_add, widened(t.x), axes)), shape_of(left, lengths)),
                  left};
}

// The labels of a pair, by their parts in a batch of matrix products.
typedef struct {
    ga_labels rows, columns, inner, batch;
} roles;

// As a batch of `first` by `second` matrices, or of their transposes if it lies so already.
static ga_factor as_matrices(term t, ga_labels first, ga_labels second, ga_labels batch,
                             const dim_t *lengths) {
    bool turned = t.labels.count && second.count && first.count && t.labels.of[0] == second.of[0];
    batch = only(batch, ga_set_of(t.labels));
    ga_labels fast = turned ? second : first, slow = turned ? first : second;
    ga_shape shape = GA_SHAPE(ga_count(shape_of(fast, lengths)), ga_count(shape_of(slow, lengths)),
                              ga_count(shape_of(batch, lengths)));
    return (ga_factor){ga_reshape(arranged(t, then(then(fast, slow), batch)), shape),
                       turned ? AF_MAT_TRANS : AF_MAT_NONE};
}

// A factor with its rows, columns and inner axis moved to these, for an element-wise product.
static ga_array *spread(ga_factor f, int rows, int columns) {
    bool turned = f.op != AF_MAT_NONE;
    return ga_move_axes(widened(f.x), (int[GA_RANK]){turned ? columns : rows, turned ? rows : columns, 2});
}

static term by_matrices(term a, term b, roles r, const dim_t *lengths) {
    ga_factor left = as_matrices(a, r.rows, r.inner, r.batch, lengths),
              right = as_matrices(b, r.inner, r.columns, r.batch, lengths);
    ga_labels labels = then(then(r.rows, r.columns), r.batch);
    af_dtype type = ga_promote(a.x->type, b.x->type);
    ga_array *product;
    if (ga_is_floating(type)) {
        left.x = ga_cast(left.x, type), right.x = ga_cast(right.x, type);
        product = ga_product(ga_value_from(type, 1, 0), left, right);
    } else {
        product = ga_reduce(ga_op_add, ga_mul(spread(left, 0, 3), spread(right, 3, 1)), 1U << 3);
    }
    return (term){ga_reshape(product, shape_of(labels, lengths)), labels};
}

// If a's inner labels lie together between its others, each slice after them is a matrix as it stands. So
// the later labels become a batch, over which the other factor is repeated.
static roles without_transposing(term a, roles r, const dim_t *lengths) {
    enum { LEAST_ROWS = 32 }; // fewer make products that are slower than a copy
    ga_labels before = {0};
    while (before.count < a.labels.count && a.labels.of[before.count] != r.inner.of[0])
        before.of[before.count] = a.labels.of[before.count], before.count++;
    ga_labels after = only(r.rows, ~ga_set_of(before));
    if (r.batch.count || ga_count(shape_of(before, lengths)) < LEAST_ROWS ||
        !same(a.labels, then(then(before, r.inner), after)))
        return r;
    return (roles){before, r.columns, r.inner, after};
}

// BLAS gains where elements are used many times over, and for one matrix times a vector. The rest are sums of
// products that read each element about once, in whatever order it lies.
static term contracted(term a, term b, ga_label_set kept, const ga_subscripts *s) {
    ga_label_set of_a = ga_set_of(a.labels), of_b = ga_set_of(b.labels);
    // So that the result needs no transposing.
    ga_label_set leading = s->output.count ? ga_label_bit(s->output.of[0]) & (of_a ^ of_b) : 0;
    if (leading ? leading & of_b : b.x->count > a.x->count) return contracted(b, a, kept, s);
    term larger = a.x->count >= b.x->count ? a : b;
    roles r = {only(a.labels, ~of_b), only(b.labels, ~of_a), only(larger.labels, of_a & of_b & ~kept),
               only(larger.labels, of_a & of_b & kept)};
    int free_sides = (r.rows.count > 0) + (r.columns.count > 0);
    bool suits_blas = r.inner.count && free_sides > (r.batch.count > 0) && ga_is_floating(a.x->type);
    if (suits_blas && larger.x == a.x && r.columns.count) r = without_transposing(a, r, s->lengths);
    if (suits_blas || __builtin_popcountll(of_a | of_b) > GA_RANK) return by_matrices(a, b, r, s->lengths);
    ga_labels all =
        then(then(r.inner.count ? larger.labels : only(s->output, of_a | of_b), a.labels), b.labels);
    return summed((term){ga_mul(widened(arranged(a, all)), widened(arranged(b, all))), all}, kept,
                  s->lengths);
}

// The order. A *group* is a set of terms, with a bit for each.

typedef struct {
    const ga_subscripts *subscripts;
    term terms[GA_MOST_FACTORS];
    int count;
} network;

static ga_label_set labels_in(const network *n, uint32_t group) {
    ga_label_set set = 0;
    for (int i = 0; i < n->count; i++)
        if (group >> i & 1) set |= ga_set_of(n->terms[i].labels);
    return set;
}

// The labels of the group's product: those that the output or another term needs.
static ga_label_set kept_of(const network *n, uint32_t group) {
    return labels_in(n, group) & (labels_in(n, ~group) | ga_set_of(n->subscripts->output));
}

static double size_of(const network *n, ga_label_set set) {
    double size = 1;
    for (; set; set &= set - 1) size *= (double)n->subscripts->lengths[__builtin_ctzll(set)];
    return size;
}

static bool fits(ga_label_set set) { return __builtin_popcountll(set) <= GA_RANK; }

// Replaces the two terms whose product frees the most memory with that.
static void contract_greedily(network *n) {
    int first = 0, second = 1;
    double least = INFINITY;
    for (int j = 1; j < n->count; j++)
        for (int i = 0; i < j; i++) {
            ga_label_set kept = kept_of(n, 1U << i | 1U << j);
            double growth = size_of(n, kept) - (double)n->terms[i].x->count - (double)n->terms[j].x->count;
            if (fits(kept) && growth < least) least = growth, first = i, second = j;
        }
    n->terms[first] =
        contracted(n->terms[first], n->terms[second], kept_of(n, 1U << first | 1U << second), n->subscripts);
    n->terms[second] = n->terms[--n->count];
}

// Every way to split every group of so many is tried: 3^8 in all, which takes less time than a few launches.
enum { MOST_SEARCHED = 8 };

typedef struct {
    ga_label_set kept;
    double cost;
    uint32_t part; // that is contracted apart from the rest
} best_way;

static term product_of(const network *n, const best_way *ways, uint32_t group) {
    if (!(group & (group - 1))) return n->terms[__builtin_ctz(group)];
    term a = product_of(n, ways, ways[group].part), b = product_of(n, ways, group ^ ways[group].part);
    return ga_failed() ? a : contracted(a, b, ways[group].kept, n->subscripts);
}

static term contract_all(network *n) {
    while (n->count > MOST_SEARCHED) contract_greedily(n);
    best_way ways[1 << MOST_SEARCHED] = {0};
    uint32_t all = (1U << n->count) - 1;
    for (uint32_t group = 1; group <= all; group++) {
        uint32_t lowest = group & -group;
        best_way *way = &ways[group];
        *way = (best_way){kept_of(n, group), group == lowest ? 0 : INFINITY, lowest};
        for (uint32_t part = (group - 1) & group; part && fits(way->kept); part = (part - 1) & group) {
            if (!(part & lowest)) continue;
            const best_way *a = &ways[part], *b = &ways[group ^ part];
            double cost = a->cost + b->cost + size_of(n, a->kept | b->kept);
            if (cost < way->cost) way->cost = cost, way->part = part;
        }
    }
    return product_of(n, ways, all);
}

// Takes the diagonals that its labels ask for, and leaves out axes of length 1.
static term term_of(ga_array *x, ga_labels labels) {
    ga_label_set long_ones = 0;
    for (int d = 0; d < labels.count; d++)
        if (x->dims[d] > 1) long_ones |= ga_label_bit(labels.of[d]);
    ga_labels own = only(labels, long_ones);
    return (term){arranged((term){x, labels}, own), own};
}

ga_array *ga_einsum(const char *subscripts, int count, ga_array *const *operands) {
    ga_subscripts s;
    if (!ga_read_subscripts(&s, subscripts, count, operands)) return ga_none();
    af_dtype type = operands[0]->type;
    network n = {.subscripts = &s, .count = count};
    for (int i = count; i < GA_MOST_FACTORS; i++) n.terms[i].x = ga_none(); // for the static analyser
    for (int i = 0; i < count; i++) {
        if (!operands[i]->count) return ga_zeros(type, shape_of(s.output, s.lengths));
        // Partial products of halves would be rounded, and might overflow.
        n.terms[i] = term_of(count > 2 ? widened(operands[i]) : operands[i], s.inputs[i]);
    }
    for (int i = 0; i < count; i++) n.terms[i] = summed(n.terms[i], kept_of(&n, 1U << i), s.lengths);
    return ga_cast(arranged(contract_all(&n), s.output), type);
}
