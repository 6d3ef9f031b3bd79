#include "ops/linear/kernels/real_part.h"

// Overwrites a piece of a matrix that is not finite: with the identity's elements or, if `spoil`, with NaN.
GA_FN void OP(stand_in)(ga_s64 i, GA_GLOBAL T *matrices, GA_GLOBAL const ga_b8 *finite, ga_s64 rows,
                        ga_s64 elements, ga_s64 piece, ga_s64 spoil) {
    ga_s64 pieces = (elements + piece - 1) / piece, matrix = i / pieces, first = i % pieces * piece;
    if (finite[matrix]) return;
    REAL zero = 0;
    for (ga_s64 k = first; k < first + piece && k < elements; k++)
        matrices[matrix * elements + k] = OP(of_real)(spoil ? zero / zero : (REAL)(k % rows == k / rows));
}
