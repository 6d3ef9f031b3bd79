// Iterative solvers. They call the user's functions, so they run between API calls, as the user's code does.
//
// A *method* solves A d = r roughly, from zero, for a residual r of norm 1. solve() adds d to x and computes
// the true residual, from which it starts the method again for as long as that gains.
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "api/expression.h"

typedef struct {
    const char *name;
    afx_operator A;
    afx_solver_options options;
    af_dtype type;
    dim_t length, iterations;
    ga_fp_env callers_env;
    bool callback_failed;
} problem;

typedef af_array method(problem *p, af_array r, double goal);

static bool is_given(afx_operator map) { return map.matrix || map.function; }

static bool check_column(const problem *p, af_array x, const char *name) {
    ga_begin_expression(p->name);
    ga_array *column = ga_argument_array(x, name, GA_ON_ACTIVE_DEVICE);
    ga_check(column->type == p->type, AF_ERR_TYPE, "%s is %s, but b is %s", name, ga_types[column->type].name,
             ga_types[p->type].name);
    ga_check(ga_same_shape(column->shape, GA_SHAPE(p->length)), AF_ERR_SIZE,
             "%s is %s; expected a column of %lld", name, GA_TEXT_OF(column->shape), p->length);
    return afx_check(ga_end());
}

static af_array applied(problem *p, afx_operator map, af_array x) {
    if (map.matrix) return afx_matmul(map.matrix, x, AF_MAT_NONE, AF_MAT_NONE);
    if (!map.function || afx_error()) return x;
    // Its own handle, which it may assign to.
    x = afx_retain_array(x);
    ga_fp_restore(p->callers_env);
    af_array y = map.function(x, map.user);
    p->callers_env = ga_fp_set_default();
    p->callback_failed = afx_error();
    return check_column(p, y, "the result of a function") ? afx_retain_array(y) : NULL;
}

static af_array times_a(problem *p, af_array x) { return applied(p, p->A, x); }
static af_array preconditioned(problem *p, af_array x) { return applied(p, p->options.M, x); }
static af_array zeros(const problem *p) { return afx_constant(0, afx_dims(p->length), p->type); }

// It stays on the device, as do the methods' other scalars.
static af_array dot(af_array a, af_array b) { return afx_dot(a, b, AF_MAT_CONJ, AF_MAT_NONE); }
static af_array plus_times(af_array x, af_array factor, af_array y) { return afx_add(x, afx_mul(factor, y)); }
static af_array minus_times(af_array x, af_array factor, af_array y) {
    return afx_sub(x, afx_mul(factor, y));
}
// A zero divisor means that the step is complete, or that the method has broken down.
static af_array ratio(af_array a, af_array b) { return afx_select(afx_iszero(b), 0, afx_div(a, b)); }

static bool may_iterate(const problem *p) { return p->iterations < p->options.maxiter && !afx_error(); }

// Computes an iteration's results in one schedule, and reads two of them: whether the residual is still above
// the goal, and whether the number that the next step divides by is other than zero.
static bool goes_on(af_array r, double goal, af_array divisor, unsigned count, const af_array *others) {
    enum { MOST_OTHERS = 5 };
    af_array all[MOST_OTHERS + 3] = {afx_and(afx_gt(afx_real(dot(r, r)), goal * goal), afx_neq(divisor, 0)),
                                     r, divisor};
    memcpy(all + 3, others, count * sizeof *others);
    if (!afx_error()) afx_check(afx_eval_all(count + 3, all));
    char answer = 0;
    afx_get_scalar(&answer, all[0]);
    return answer;
}

static af_array conjugate_gradients(problem *p, af_array r, double goal) {
    af_array x = zeros(p), direction = preconditioned(p, r), rz = dot(r, direction);
    for (bool more = true; more && may_iterate(p); p->iterations++) {
        af_array image = times_a(p, direction), alpha = ratio(rz, dot(direction, image));
        x = plus_times(x, alpha, direction);
        r = minus_times(r, alpha, image);
        af_array z = preconditioned(p, r), next = dot(r, z);
        direction = plus_times(z, ratio(next, rz), direction);
        rz = next;
        afx_carry(x, r, direction, rz, alpha);
        more = goes_on(r, goal, alpha, afx_arrays(x, direction, rz));
    }
    return x;
}

// Van der Vorst's method (1992).
static af_array stabilised_biconjugate_gradients(problem *p, af_array r, double goal) {
    af_array x = zeros(p), shadow = r, direction = r, rho = dot(r, r);
    for (bool more = true; more && may_iterate(p); p->iterations++) {
        af_array first = preconditioned(p, direction), v = times_a(p, first),
                 alpha = ratio(rho, dot(shadow, v));
        af_array s = minus_times(r, alpha, v), second = preconditioned(p, s), t = times_a(p, second);
        af_array omega = ratio(dot(t, s), dot(t, t));
        x = plus_times(plus_times(x, alpha, first), omega, second);
        r = minus_times(s, omega, t);
        af_array next = dot(shadow, r), beta = afx_mul(ratio(next, rho), ratio(alpha, omega));
        direction = plus_times(r, beta, minus_times(direction, omega, v));
        rho = next;
        afx_carry(x, r, direction, rho, beta);
        more = goes_on(r, goal, beta, afx_arrays(x, direction, rho));
    }
    return x;
}

// GMRES's small least-squares problem, which Givens rotations keep triangular.
typedef struct {
    dim_t most;             // columns
    double complex *matrix; // each column has most + 1 elements
    double complex *right, *cosines, *sines;
    void *staging; // for a column in the problem's own type
} least_squares;

// Adds column j, which is in the staging area. False if the matrix would be singular.
static bool add_column(least_squares *s, af_dtype type, dim_t j) {
    double complex *h = s->matrix + j * (s->most + 1);
    for (dim_t i = 0; i <= j + 1; i++)
        ga_value_parts(type, ga_value_load(type, (char *)s->staging + i * ga_size(type)), (double *)&h[i]);
    for (dim_t i = 0; i < j; i++) {
        double complex upper = conj(s->cosines[i]) * h[i] + conj(s->sines[i]) * h[i + 1];
        h[i + 1] = s->cosines[i] * h[i + 1] - s->sines[i] * h[i];
        h[i] = upper;
    }
    double norm = hypot(cabs(h[j]), cabs(h[j + 1]));
    if (!(norm > 0)) return false;
    s->cosines[j] = h[j] / norm, s->sines[j] = h[j + 1] / norm;
    h[j] = norm;
    s->right[j + 1] = -s->sines[j] * s->right[j];
    s->right[j] *= conj(s->cosines[j]);
    return true;
}

static af_array solution_of(least_squares *s, af_dtype type, dim_t count) {
    for (dim_t j = count - 1; j >= 0; j--) {
        const double complex *h = s->matrix + j * (s->most + 1), y = s->right[j] / h[j];
        for (dim_t i = 0; i < j; i++) s->right[i] -= h[i] * y;
        ga_value value = ga_value_from(type, creal(y), cimag(y));
        memcpy((char *)s->staging + j * ga_size(type), &value, ga_size(type));
    }
    return afx_create_array(s->staging, afx_dims(count), type);
}

static af_array first_columns(af_array x, dim_t count) { return afx_get(x, AFX_ALL, afx_slice(0, count)); }

// Makes column j + 1 of an orthonormal basis, and reads the coefficients of A's column j in it. Classical
// Gram-Schmidt is all products of a matrix and a vector, and is stable if it is done twice.
static void extend_basis(problem *p, af_array basis, dim_t j, void *coefficients) {
    afx_begin();
    af_array known = first_columns(basis, j + 1),
             w = times_a(p, preconditioned(p, afx_get(basis, AFX_ALL, j))), h[2];
    for (int pass = 0; pass < 2; pass++) {
        h[pass] = afx_matmul(known, w, AF_MAT_CTRANS, AF_MAT_NONE);
        w = afx_sub(w, afx_matmul(known, h[pass], AF_MAT_NONE, AF_MAT_NONE));
    }
    af_array norm = afx_sqrt(dot(w, w)), column = afx_join(0, afx_add(h[0], h[1]), norm);
    afx_carry(w, norm, column);
    if (!afx_error()) afx_check(afx_eval_all(afx_arrays(w, norm, column)));
    afx_get_data_ptr(coefficients, column);
    afx_set(basis, ratio(w, norm), AFX_ALL, j + 1);
    afx_end();
}

// Saad and Schultz's method (1986), preconditioned from the right, so that it minimises the true residual.
static af_array minimal_residual(problem *p, af_array r, double goal) {
    dim_t most = ga_min(p->options.restart, p->length), rows = most + 1, j = 0;
    ga_begin_expression(p->name);
    double complex *room = ga_alloc((size_t)(rows * (most + 4)) * sizeof *room);
    if (!afx_check(ga_end())) return free(room), NULL;
    least_squares s = {most, room + 4 * rows, room, room + rows, room + 2 * rows, room + 3 * rows};
    s.right[0] = 1;
    af_array basis = afx_set(afx_create_handle(afx_dims(p->length, rows), p->type), r, AFX_ALL, 0);
    for (; j < most && cabs(s.right[j]) > goal && may_iterate(p); j++) {
        extend_basis(p, basis, j, s.staging);
        p->iterations++;
        if (!add_column(&s, p->type, j)) break;
    }
    af_array d =
        j ? afx_matmul(first_columns(basis, j), solution_of(&s, p->type, j), AF_MAT_NONE, AF_MAT_NONE)
          : zeros(p);
    free(room);
    return preconditioned(p, d);
}

static void check_operator(const problem *p, afx_operator map, const char *name) {
    ga_check(!map.matrix || !map.function, AF_ERR_ARG, "%s has both a matrix and a function", name);
    if (!map.matrix) return;
    ga_form form = ga_argument_form(map.matrix, name, GA_ON_ACTIVE_DEVICE);
    ga_check(form.type == p->type, AF_ERR_TYPE, "%s is %s, but b is %s", name, ga_types[form.type].name,
             ga_types[p->type].name);
    ga_check(ga_same_shape(form.shape, GA_SHAPE(p->length, p->length)), AF_ERR_SIZE,
             "%s is %s, but b has %lld rows", name, GA_TEXT_OF(form.shape), p->length);
}

// Checks the arguments, and fills in the defaults, which are SciPy's.
static bool read_problem(problem *p, af_array b) {
    enum { ITERATIONS_FOR_A_ROW = 10, RESTART = 20, MOST_RESTART = 1 << 16 };
    ga_begin_expression(p->name);
    ga_array *right = ga_in(b);
    afx_solver_options *o = &p->options;
    p->type = right->type, p->length = right->dims[0];
    ga_in_takes(right, "b", ga_is_floating(p->type) && !ga_is_half(p->type), "f32, f64, c32 or c64");
    ga_check(right->rank == 1, AF_ERR_SIZE, "b is %s; expected a column", GA_TEXT_OF(right->shape));
    ga_check(is_given(p->A), AF_ERR_ARG, "A has neither a matrix nor a function");
    check_operator(p, p->A, "A");
    check_operator(p, o->M, "M");
    ga_check(o->rtol >= 0 && o->atol >= 0 && o->maxiter >= 0, AF_ERR_ARG,
             "rtol, atol or maxiter is negative or NaN");
    ga_check(o->restart >= 0 && o->restart <= MOST_RESTART, AF_ERR_ARG, "restart is %lld; expected 0 to %d",
             o->restart, MOST_RESTART);
    if (o->rtol == 0 && o->atol == 0) o->rtol = 1e-5;
    if (!o->maxiter) o->maxiter = ITERATIONS_FOR_A_ROW * p->length;
    if (!o->restart) o->restart = RESTART;
    return afx_check(ga_end()) && (!o->x0 || check_column(p, o->x0, "x0"));
}

static double norm_of(af_array x) { return afx_get_elements(x) ? afx_norm(x, AF_NORM_VECTOR_2, 0, 0) : 0; }

static afx_solution refine(problem *p, method *run, af_array b) {
    double size = norm_of(b), goal = fmax(p->options.rtol * size, p->options.atol);
    af_array guess = size != 0 ? p->options.x0 : NULL, r = guess ? afx_sub(b, times_a(p, guess)) : b;
    afx_solution s = {guess ? guess : zeros(p), .residual = guess ? norm_of(r) : size};
    // A method's own residual goes on falling long after rounding has stopped the true one.
    double reachable = ga_types[p->type].part == f32 ? 0x1p-26 : 0x1p-55;
    while (s.residual > goal && isfinite(s.residual) && may_iterate(p)) {
        af_array unit = afx_div(r, s.residual);
        afx_begin();
        af_array x =
            afx_add(s.x, afx_mul(s.residual, afx_return(run(p, unit, fmax(goal / s.residual, reachable)))));
        r = afx_sub(b, times_a(p, x));
        double residual = norm_of(r);
        if (!(residual < s.residual)) break;
        s.x = x, s.residual = residual;
        afx_carry(x, r);
    }
    s.iterations = p->iterations;
    s.status = s.residual <= goal && isfinite(s.residual) ? AFX_SOLVER_CONVERGED
               : may_iterate(p)                           ? AFX_SOLVER_BROKE_DOWN
                                                          : AFX_SOLVER_MAXITER;
    return s;
}

static afx_solution untracked_solve(const char *name, method *run, afx_operator A, af_array b,
                                    const afx_solver_options *options) {
    problem p = {name, A, .options = options ? *options : (afx_solver_options){0}};
    afx_solution failed = {NULL, AFX_SOLVER_FAILED, 0, NAN};
    if (!read_problem(&p, b)) return failed;
    p.callers_env = ga_fp_set_default();
    afx_begin();
    afx_solution s = refine(&p, run, b);
    s.x = afx_return(s.x);
    ga_fp_restore(p.callers_env);
    if (!p.callback_failed) afx_blame(name);
    return s.x ? s : failed;
}

// The steps depend on numbers that the host reads, so a gradient through them would be wrong.
static afx_solution solve(const char *name, method *run, afx_operator A, af_array b,
                          const afx_solver_options *options) {
    return GA_UNTRACKED(untracked_solve(name, run, A, b, options));
}

afx_solution afx_cg(afx_operator A, af_array b, const afx_solver_options *options) {
    return solve(__func__, conjugate_gradients, A, b, options);
}

afx_solution afx_bicgstab(afx_operator A, af_array b, const afx_solver_options *options) {
    return solve(__func__, stabilised_biconjugate_gradients, A, b, options);
}

afx_solution afx_gmres(afx_operator A, af_array b, const afx_solver_options *options) {
    return solve(__func__, minimal_residual, A, b, options);
}
