// Fits the last column of a table to its other columns by least squares. Rows with an empty cell are left
// out. Try it on examples/flats.csv, whose numbers are made up.

#include <gpuarray.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2 || argv[1][0] == '-') return fprintf(stderr, "usage: %s TABLE.csv\n", argv[0]), 2;

    afx_begin();
    af_array table = NULL;
    const char **names = NULL;
    afx_take(afx_read_csv(&table, &names, argv[1], f64, NULL), &table);
    table = afx_get(table, afx_not(afx_any_true(afx_isnan(table), 1)));
    dim_t rows = afx_length(table, 0), terms = afx_length(table, 1);
    if (!afx_error() && rows <= terms) return fprintf(stderr, "regression: too few whole rows\n"), 1;

    // A column of ones takes the place of y, for the intercept.
    af_array y = afx_get(table, AFX_ALL, -1), X = afx_set(table, 1, AFX_ALL, -1);
    af_array inverse = afx_pinverse(X, 1e-12, AF_MAT_NONE), fit = afx_einsum("ij,j", afx_arrays(inverse, y));
    af_array residuals = afx_sub(y, afx_einsum("ij,j", afx_arrays(X, fit)));
    double squares = afx_sum_all(afx_pow(residuals, 2)),
           explained = 1 - squares / afx_sum_all(afx_pow(afx_sub(y, afx_mean(y, 0)), 2));
    af_array errors = afx_sqrt(
        afx_mul(squares / (double)(rows - terms), afx_einsum("ij,ij->i", afx_arrays(inverse, inverse))));

    for (dim_t i = 0; i < terms; i++) {
        const char *name = i == terms - 1 ? "(intercept)" : names[0] ? names[i] : "(no name)";
        printf("%-12s %10.4g +- %.2g\n", name, afx_value(afx_get(fit, i)), afx_value(afx_get(errors, i)));
    }
    af_array quartiles = afx_quantile(residuals, afx_numbers(0.25, 0.75), 0);
    double low = afx_value(afx_get(quartiles, 0)), high = afx_value(afx_get(quartiles, 1));
    af_free_host(names);
    if (afx_end()) return fprintf(stderr, "regression: %s\n", afx_error_message()), 1;
    printf("%lld rows; R^2 is %.3f; half the residuals lie between %.3g and %.3g\n", rows, explained, low,
           high);
    return 0;
}
