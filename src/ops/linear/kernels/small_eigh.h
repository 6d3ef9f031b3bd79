#include "ops/linear/kernels/real_part.h"
#include "ops/linear/kernels/small.h"

// Turns the pair by the rotation whose cosine and sine these are.
GA_FN void OP(turn)(T *x, T *y, REAL cosine, T sine) {
    T old = *x;
    *x = OP(sub)(OP(times)(old, cosine), OP(mul)(OP(conj)(sine), *y));
    *y = OP(add)(OP(times)(*y, cosine), OP(mul)(sine, old));
}

// LAPACK's heev on the lower triangle, by cyclic Jacobi rotations. Elements must be finite.
GA_FN void OP(small_eigh)(ga_s64 i, GA_GLOBAL T *matrices, GA_GLOBAL REAL *values, ga_s64 order) {
    int n = (int)order;
    GA_GLOBAL T *matrix = matrices + i * n * n;
    T a[GA_SMALL_ORDER][GA_SMALL_ORDER], v[GA_SMALL_ORDER][GA_SMALL_ORDER];
    REAL d[GA_SMALL_ORDER], negligible = 0, epsilon = EPSILON / 8;
    for (int c = 0; c < n; c++) {
        d[c] = OP(real_part)(matrix[c * n + c]);
        for (int r = 0; r < n; r++) {
            a[c][r] = r >= c ? matrix[c * n + r] : OP(conj)(matrix[r * n + c]);
            v[c][r] = OP(of_real)((REAL)(r == c));
            negligible = REAL_OP(max)(negligible, epsilon * (r == c ? REAL_OP(abs)(d[c]) : OP(abs)(a[c][r])));
        }
    }
    // Convergence is quadratic, and takes about six sweeps.
    for (int sweep = 0, turned = 1; turned && sweep < 64; sweep++) {
        turned = 0;
        for (int p = 0; p < n; p++)
            for (int q = p + 1; q < n; q++) {
                REAL size = OP(abs)(a[q][p]), gap = d[q] / 2 - d[p] / 2;
                if (size <= negligible) continue;
                REAL radius = REAL_OP(hypot)(gap, size);
                REAL tangent = size / radius / (gap / radius + (gap < 0 ? -1 : 1));
                REAL cosine = 1 / REAL_OP(sqrt)(1 + tangent * tangent);
                // A subnormal size has too few digits to give a phase of length 1.
                T phase = OP(div)(a[q][p], OP(of_real)(size));
                T sine = OP(times)(phase, tangent * cosine / OP(abs)(phase));
                d[p] -= tangent * size, d[q] += tangent * size;
                a[q][p] = a[p][q] = OP(zero)();
                for (int r = 0; r < n; r++) {
                    OP(turn)(&v[p][r], &v[q][r], cosine, sine);
                    if (r == p || r == q) continue;
                    OP(turn)(&a[p][r], &a[q][r], cosine, sine);
                    a[r][p] = OP(conj)(a[p][r]), a[r][q] = OP(conj)(a[q][r]);
                }
                turned = 1;
            }
    }
    for (int c = 0; c < n; c++) {
        int place = 0;
        for (int k = 0; k < n; k++) place += d[k] < d[c] || (d[k] == d[c] && k < c);
        values[i * n + place] = d[c];
        for (int r = 0; r < n; r++) matrix[place * n + r] = v[c][r];
    }
}
