// Template: a matrix times a panel, for GA_TYPE. A panel has aligned rows of `lanes` elements, which are one
// vector or WIDE of them.
#ifndef VECTOR_LANES
#define VECTOR_LANES ((int)(VECTOR_BYTES / sizeof(T)))

// The sums of so many rows take three quarters of the registers, or of 8 rows of one vector at most half.
enum { WIDE = VECTOR_BYTES == 64 ? 4 : 2, WIDE_ROWS = 6, NARROW_ROWS = 8 };

// Of a number and two vectors. Subtracting 0 puts the number in every lane.
#ifdef __AVX512F__
#define FUSED(suffix) _mm512_fmadd_##suffix
#elif defined(__FMA__)
#define FUSED(suffix) _mm256_fmadd_##suffix
#endif
#ifdef FUSED
#define MULTIPLY_ADD(x, b, c)                                                                                \
    _Generic((x), float : FUSED(ps), double : FUSED(pd))((x) - (OP(vector)){0}, b, c)
#else
#define MULTIPLY_ADD(x, b, c) ((x) * (b) + (c))
#endif
#endif

typedef T OP(vector) __attribute__((vector_size(VECTOR_BYTES), may_alias));

// Element (row, k) of a matrix is first[row * row_stride + k * k_stride].
typedef struct {
    const T *first;
    dim_t row_stride, k_stride;
} OP(factor);

GA_FN void OP(add_rows)(T *out, OP(factor) a, const T *b, dim_t terms, int rows, int width) {
    OP(vector) sums[NARROW_ROWS][WIDE], *kept = (OP(vector) *)out;
    const OP(vector) *line = (const OP(vector) *)b;
    GA_UNROLL for (int r = 0; r < rows; r++) GA_UNROLL for (int w = 0; w < width; w++) sums[r][w] =
        (OP(vector)){0};
    for (dim_t k = 0; k < terms; k++, line += width) {
        GA_UNROLL for (int r = 0; r < rows; r++) {
            T x = a.first[r * a.row_stride + k * a.k_stride];
            GA_UNROLL for (int w = 0; w < width; w++) sums[r][w] = MULTIPLY_ADD(x, line[w], sums[r][w]);
        }
    }
    GA_UNROLL for (int r = 0; r < rows; r++) GA_UNROLL for (int w = 0; w < width; w++) kept[r * width + w] +=
        sums[r][w];
}

GA_FN void OP(add_all_rows)(T *out, OP(factor) a, const T *b, dim_t rows, dim_t terms, int width) {
    const int heights[] = {width == 1 ? NARROW_ROWS : WIDE_ROWS, 4, 2, 1};
    GA_UNROLL for (int h = 0; h < GA_LENGTH(heights); h++) {
        // Two rows alone would wait for each other's sums, so eight are two fours.
        for (; rows >= heights[h] && !(heights[h] == WIDE_ROWS && rows == 8); rows -= heights[h]) {
            OP(add_rows)(out, a, b, terms, heights[h], width);
            out += heights[h] * width * VECTOR_LANES, a.first += heights[h] * a.row_stride;
        }
    }
}

// out += a b, where a is `rows` x `terms`, and the other two are panels. Inlined, it would run short of
// registers for its addresses.
__attribute__((noinline)) static void OP(add_product)(T *out, OP(factor) a, const T *b, dim_t rows,
                                                      dim_t terms, int lanes) {
    if (lanes == VECTOR_LANES)
        OP(add_all_rows)(out, a, b, rows, terms, 1);
    else
        OP(add_all_rows)(out, a, b, rows, terms, WIDE);
}
