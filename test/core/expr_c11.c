// The public headers under strict C11, where numbers and lists go through other macros than in C++.

#include <gpuarray.h>

#include <stdio.h>

static int failures;

static void expect(bool holds, const char *text) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", text);
    failures++;
}
#define EXPECT(condition) expect(condition, #condition)

// If an operand's text were repeated at each level, these 32 would not compile.
#define PLUS_2(x) afx_add(afx_add(x, 1), 1)
#define PLUS_8(x) PLUS_2(PLUS_2(PLUS_2(PLUS_2(x))))
#define PLUS_32(x) PLUS_8(PLUS_8(PLUS_8(PLUS_8(x))))

int main(void) {
    afx_begin();
    afx_check(af_set_backend(AF_BACKEND_CPU));
    af_array a = afx_range(afx_dims(3, 2), 0, s32), b = afx_constant(1, afx_dims(3, 2), s32);

    EXPECT(afx_sum_all(afx_sum(afx_pow(afx_sub(a, b), 2), 0)) == 4);
    EXPECT(afx_max_all(PLUS_32(a)) == 34);
    EXPECT(afx_sum_all(afx_index(a, afx_seqs(af_make_seq(1, 2, 1), af_span))) == 6);
    EXPECT(afx_get_elements(afx_join_many(0, afx_arrays(a, b, a))) == 18);
    EXPECT(afx_sum_all(afx_select(afx_gt(a, 0), 2.5f, 0)) == 10);

    EXPECT(afx_get_type(afx_mul(a, 0.5f)) == f32);
    EXPECT(afx_get_type(afx_mul(a, 0.5)) == f64);
    EXPECT(afx_get_type(afx_mul(a, (short)-2)) == s32);
    EXPECT(afx_get_type(afx_mul(a, sizeof a)) == s32);
    EXPECT(afx_get_type(afx_mul(a, 1LL << 40)) == s64);
    EXPECT(afx_get_type(afx_mul(a, ~0ULL)) == u64);

    int evaluations = 0;
    afx_add(afx_constant(0, afx_dims(++evaluations), f32), 1);
    afx_add(a, ++evaluations);
    EXPECT(evaluations == 2);

    af_err error = afx_end();
    expect(error == AF_SUCCESS, afx_error_message());
    return failures != 0;
}
