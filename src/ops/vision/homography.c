#include "ops/vision/homography.h"

#include <math.h>

#include "exec/eval.h"
#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/data/index.h"
#include "ops/data/layout.h"
#include "ops/reduce/rank.h"
#include "ops/reduce/sort.h"
#include "ops/vision/kernels/items.def"

// With half the pairs wrong, 128 samples hold a right one 9,997 times in 10,000.
enum { FIRST_BATCH = 128, LARGEST_BATCH = 4096, MEDIAN_SAMPLES = 128, REFINEMENTS = 2 };

typedef struct {
    ga_array *pairs, *frame, *equations; // as ops/vision/kernels/homography_equations.h has them
    dim_t count;
} problem;

// The equations are well conditioned only about the points' centre, and at their scale. Quartiles give both,
// and are not upset by wild or missing coordinates.
static ga_array *frame_of(ga_array *pairs) {
    dim_t last = pairs->dims[0] - 1;
    ga_array *sorted = ga_sort(pairs, 0, true), *middle = ga_part(sorted, 0, last / 2, 1);
    ga_array *spread = ga_sub(ga_part(sorted, 0, last - last / 4, 1), ga_part(sorted, 0, last / 4, 1));
    ga_array *usable =
        ga_binary(ga_op_both, ga_with(ga_op_gt, spread, 0), ga_with(ga_op_lt, spread, INFINITY));
    return ga_join(1, 2, (ga_array *[]){middle, ga_select(usable, spread, ga_number(pairs->type, 1))});
}

static problem problem_of(ga_array *pairs) {
    dim_t count = pairs->dims[0];
    ga_array *frame = frame_of(pairs), *arrays[] = {ga_new(pairs->type, GA_SHAPE(9, 2, count)), pairs, frame};
    ga_call_item(&ga_item_homography_equations, pairs->type, count, arrays, &count);
    return (problem){pairs, frame, arrays[0], count};
}

// A column of nine elements for each system.
static ga_array *solve(const problem *p, ga_array *systems) {
    dim_t count = systems->count / 72;
    ga_array *arrays[] = {ga_new(p->pairs->type, GA_SHAPE(9, count)), systems, p->frame};
    ga_call_item(&ga_item_homography_solve, p->pairs->type, count, arrays, NULL);
    return arrays[0];
}

static ga_array *sample(const problem *p, dim_t first, dim_t count) {
    ga_array *picks = ga_new(u32, GA_SHAPE(4 * count));
    ga_call_item(&ga_item_draw_four, u32, count, &picks, (dim_t[]){p->count, first});
    return solve(p, ga_lookup(p->equations, 2, picks));
}

// The squared distance of each pair under each model, which is infinite where it is undefined.
static ga_array *errors(const problem *p, ga_array *models) {
    ga_array *mapped[3], *misses[2];
    for (int r = 0; r < 3; r++) {
        mapped[r] = ga_part(models, 0, 3 * r + 2, 1);
        for (int c = 0; c < 2; c++)
            mapped[r] =
                ga_add(mapped[r], ga_mul(ga_part(models, 0, 3 * r + c, 1), ga_part(p->pairs, 1, c, 1)));
    }
    for (int r = 0; r < 2; r++)
        misses[r] = ga_square(ga_sub(ga_div(mapped[r], mapped[2]), ga_part(p->pairs, 1, 2 + r, 1)));
    return ga_with(ga_op_min, ga_add(misses[0], misses[1]), INFINITY);
}

static ga_array *count_below(ga_array *x, double limit) {
    return ga_reduce(ga_op_add, ga_cast(ga_with(ga_op_lt, x, limit), u32), 1 << 0);
}

// The model whose merit is the least or the greatest.
static ga_array *pick(ga_op op, ga_array *models, ga_array *merits, double *merit) {
    ga_array *place, *best = ga_reduce_indexed(op, ga_stored(merits), GA_ALL_AXES, &place);
    ga_eval_many(2, (ga_array *[]){best, place});
    *merit = ga_first_real(best);
    return ga_part(models, 1, ga_first_integer(place), 1);
}

static ga_array *by_consensus(const problem *p, double limit, dim_t samples) {
    size_t mark = ga_scope();
    ga_array *best = ga_none();
    double most = -1, found;
    for (dim_t tried = 0, batch = FIRST_BATCH; tried < samples && !ga_failed();
         tried += batch, batch = ga_min(tried, LARGEST_BATCH)) {
        // Stop once a sample of inliers alone is all but sure to have been drawn.
        if (most > 4 && tried * pow((most - 3) / p->count, 4) > 20) break;
        ga_array *models = sample(p, tried, ga_min(batch, samples - tried));
        ga_array *winner = pick(ga_op_max, models, count_below(errors(p, models), limit), &found);
        best = ga_scope_end(mark, found > most ? winner : best);
        most = fmax(most, found);
    }
    return best;
}

static ga_array *by_median(const problem *p, dim_t samples, double *limit) {
    double median;
    ga_array *models = sample(p, 0, ga_min(samples, MEDIAN_SAMPLES));
    // Four pairs fit any sample exactly, so a median among them would say nothing.
    dim_t middle = ga_min(ga_max(p->count / 2, 4), p->count - 1);
    ga_array *best =
        pick(ga_op_min, models, ga_part(ga_sort(errors(p, models), 0, true), 0, middle, 1), &median);
    // Rousseeuw's estimate of the deviation, but no less than the rounding of coordinates in f32.
    double deviation = 1.4826 * (1 + 5.0 / ga_max(p->count - 4, 1)) * sqrt(median);
    double extent = ga_first_real(ga_reduce(ga_op_max, ga_unary(ga_op_abs, p->frame), GA_ALL_AXES));
    *limit = pow(2.5 * fmax(deviation, 1e-5 * extent), 2);
    return best;
}

// Least squares on the inliers, by the normal equations.
static ga_array *refit(const problem *p, ga_array *inliers) {
    ga_array *kept = ga_stored(ga_only(ga_along(inliers, 2), p->equations));
    ga_array *rows = ga_reshape(kept, GA_SHAPE(9, 1, 2 * p->count));
    return solve(p, ga_reduce(ga_op_add, ga_mul(rows, ga_swap_axes(ga_part(rows, 0, 0, 8), 0, 1)), 1 << 2));
}

static double cost_of(ga_array *misses, double limit) {
    return ga_first_real(ga_reduce(ga_op_add, ga_with(ga_op_min, misses, limit), 1 << 0));
}

ga_array *ga_homography(ga_array *pairs, af_homography_type method, double threshold, dim_t samples,
                        dim_t *inliers) {
    *inliers = 0;
    if (pairs->dims[0] < 4) return ga_zeros(pairs->type, GA_SHAPE(3, 3));
    problem p = problem_of(ga_stored(ga_packed(pairs)));
    double limit = threshold * threshold;
    ga_array *model =
        method == AF_HOMOGRAPHY_RANSAC ? by_consensus(&p, limit, samples) : by_median(&p, samples, &limit);
    ga_array *misses = ga_stored(errors(&p, model));
    for (int round = 0; round < REFINEMENTS && !ga_failed(); round++) {
        ga_array *refined = refit(&p, ga_with(ga_op_lt, misses, limit)),
                 *fewer = ga_stored(errors(&p, refined));
        if (!(cost_of(fewer, limit) < cost_of(misses, limit))) break;
        model = refined;
        misses = fewer;
    }
    *inliers = ga_first_integer(count_below(misses, limit));
    return ga_reshape(ga_copy(model), GA_SHAPE(3, 3));
}
