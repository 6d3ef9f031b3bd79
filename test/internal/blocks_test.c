// Each way that the CPU lays a block over a nest, with partial blocks and parts, against plain loops. The
// elements are small whole numbers, so that sums are exact in any order.
#include <gpuarray.h>
#include <stdlib.h>

#include "core/types.h"
#include "support/c_test.h"

static const dim_t shapes[][3] = {{3, 1500, 2},   {3, 30011, 1}, {4, 5, 700},   {16, 333, 3},
                                  {17, 130, 3},   {100, 201, 2}, {300, 40, 2},  {1000, 7, 1},
                                  {1100, 600, 1}, {4097, 3, 2},  {70001, 2, 1}, {65, 67, 9}};

typedef struct {
    const dim_t *dims;
    dim_t count, gap, length; // a line's elements lie `gap` apart
    float *in;
    af_array x;
    int axis;
} lines;

static dim_t start_of(const lines *l, dim_t line) {
    return line % l->gap + line / l->gap * l->gap * l->length;
}
static dim_t line_of(const lines *l, dim_t place) {
    return place % l->gap + place / (l->gap * l->length) * l->gap;
}

static void expect(const lines *l, const char *name, af_array result, const float *expected) {
    dim_t count = afx_get_elements(result), wrong = 0;
    float *actual = calloc(count + 1, sizeof *actual);
    afx_get_data_ptr(actual, afx_cast(afx_eval(result), f32));
    for (dim_t i = 0; i < count; i++) wrong += actual[i] != expected[i];
    CHECK_THAT(count && !wrong, "%s along %d of %lld x %lld x %lld: %lld of %lld are wrong", name, l->axis,
               l->dims[0], l->dims[1], l->dims[2], wrong, count);
    free(actual);
}

static void reduce(const lines *l, float *sums, float *expected) {
    for (dim_t line = 0; line < l->count / l->length; line++) {
        const float *in = l->in + start_of(l, line);
        dim_t least = 0;
        sums[line] = 0;
        for (dim_t i = 0; i < l->length; i++) {
            sums[line] += in[i * l->gap];
            if (in[i * l->gap] <= in[least * l->gap]) least = i;
        }
        expected[line] = (float)least;
    }
    expect(l, "sum", afx_sum(l->x, l->axis), sums);
    expect(l, "imin", afx_imin(l->x, l->axis).second, expected);

    // The root is costly enough for the second loop to hold from the first.
    for (dim_t i = 0; i < l->count; i++) expected[i] = l->in[i] - sums[line_of(l, i)];
    af_array root = afx_sqrt(afx_mul(l->x, l->x));
    expect(l, "a sum broadcast back", afx_sub(root, afx_sum(root, l->axis)), expected);
}

// Swaps the axis with the first, and shifts along it.
static void move(const lines *l, float *expected) {
    dim_t strides[3] = {1, l->dims[0], l->dims[0] * l->dims[1]}, place = 0;
    unsigned order[3] = {0, 1, 2};
    order[l->axis] = 0;
    order[0] = (unsigned)l->axis;
    for (dim_t k = 0; k < l->dims[order[2]]; k++)
        for (dim_t j = 0; j < l->dims[order[1]]; j++)
            for (dim_t i = 0; i < l->length; i++)
                expected[place++] =
                    l->in[(i + 1) % l->length * l->gap + j * strides[order[1]] + k * strides[order[2]]];
    expect(l, "a reorder", afx_shift(afx_reorder(l->x, order[0], order[1], order[2], 3), -1, 0, 0, 0),
           expected);
}

TEST(Blocks, AgreeWithPlainLoops) {
    REQUIRE(af_set_backend(AF_BACKEND_CPU) == AF_SUCCESS);
    for (int s = 0; s < GA_LENGTH(shapes); s++) {
        lines l = {.dims = shapes[s], .count = shapes[s][0] * shapes[s][1] * shapes[s][2], .gap = 1};
        l.in = calloc(3 * l.count, sizeof *l.in);
        for (dim_t i = 0; i < l.count; i++) l.in[i] = (float)((uint64_t)i * i * 0x9e3779b97f4a7c15 >> 57);
        afx_begin();
        l.x = afx_create_array(l.in, 3, l.dims, f32);
        for (; l.axis < 3; l.axis++, l.gap *= l.length) {
            l.length = l.dims[l.axis];
            reduce(&l, l.in + l.count, l.in + 2 * l.count);
            move(&l, l.in + l.count);
        }
        CHECK_THAT(afx_end() == AF_SUCCESS, "%s", afx_error_message());
        free(l.in);
    }
}
