// Files of named arrays, and tables.
#include "api/checks.h"
#include "io/csv/csv.h"
#include "io/names.h"
#include "io/npz.h"
#include "io/safetensors.h"
#include "io/sparse_npz.h"

static af_err return_names(const char ***names, const char *path, void (*list)(ga_text *, const char *)) {
    ga_text found = {0};
    if (ga_given(names) && ga_given(path)) list(&found, path);
    const char **packed = ga_pack_names(&found);
    return ga_return_value(names, packed);
}

static bool check_names(dim_t count, const char *const *names) {
    ga_check(count <= INT32_MAX, AF_ERR_ARG, "there are %lld names; expected at most 2^31 - 1", count);
    for (dim_t i = 0; i < count && ga_given(names); i++)
        ga_check(names[i], AF_ERR_ARG, "names[%lld] is null", i);
    return !ga_failed();
}

typedef void named_reader(ga_array **arrays, const char *path, size_t count, const char *const *names);

static af_err return_named(af_array *out, const char *path, unsigned count, const char *const *names,
                           named_reader *read) {
    if (!ga_given(out) || !ga_given(path) || !check_names(count, names)) return ga_end();
    // These outlive the call's temporaries, which handing out releases.
    ga_array **arrays = ga_alloc((count + 1) * sizeof(ga_array *));
    af_array *handles = ga_alloc((count + 1) * sizeof *handles),
             **outs = ga_alloc((count + 1) * sizeof *outs);
    if (!ga_failed()) read(arrays, path, count, names);
    unsigned made = 0;
    for (; made < count && !ga_failed(); made++) {
        handles[made] = ga_handle_new(arrays[made]);
        outs[made] = &out[made];
    }
    ga_deliver((int)made, outs, handles, arrays);
    free(arrays);
    free(handles);
    free(outs);
    return ga_end();
}

// NULL on failure.
static ga_array **in_named(const char *path, unsigned count, const char *const *names,
                           const af_array *arrays) {
    if (!ga_given(path) || !ga_check(count, AF_ERR_ARG, "count is 0; expected at least one array") ||
        !check_names(count, names) || !ga_given(arrays))
        return NULL;
    ga_array **x = ga_temp(count * sizeof(ga_array *));
    for (unsigned i = 0; i < count && !ga_failed(); i++) {
        char name[sizeof "arrays[4294967295]"];
        snprintf(name, sizeof name, "arrays[%u]", i);
        x[i] = ga_argument_array(arrays[i], name, GA_ON_ACTIVE_DEVICE);
    }
    return ga_failed() ? NULL : x;
}

af_err afx_list_npz(const char ***names, const char *path) {
    GA_BEGIN();
    return return_names(names, path, ga_list_npz);
}

af_err afx_read_npz(af_array *out, const char *path, const char *name) {
    GA_BEGIN();
    return ga_given(name) ? return_named(out, path, 1, &name, ga_read_npz) : ga_end();
}

af_err afx_read_npz_many(af_array *out, const char *path, unsigned count, const char *const *names) {
    GA_BEGIN();
    return return_named(out, path, count, names, ga_read_npz);
}

af_err afx_write_npz(const char *path, unsigned count, const char *const *names, const af_array *arrays,
                     bool compress) {
    GA_BEGIN_TAKING(GA_HIGH_RANK);
    ga_array **x = in_named(path, count, names, arrays);
    if (x) ga_write_npz(path, count, names, x, compress);
    return ga_end();
}

af_err afx_read_sparse_npz(af_array *out, const char *path) {
    GA_BEGIN();
    return ga_return_sparse(out, ga_given(out) && ga_given(path) ? ga_read_sparse_npz(path) : ga_no_sparse());
}

af_err afx_write_sparse_npz(const char *path, af_array in, bool compress) {
    GA_BEGIN();
    ga_sparse *x = ga_in_sparse(in);
    if (ga_given(path)) ga_write_sparse_npz(path, x, compress);
    return ga_end();
}

af_err afx_list_safetensors(const char ***names, const char *path) {
    GA_BEGIN();
    return return_names(names, path, ga_list_safetensors);
}

af_err afx_read_safetensors(af_array *out, const char *path, const char *name) {
    GA_BEGIN();
    return ga_given(name) ? return_named(out, path, 1, &name, ga_read_safetensors) : ga_end();
}

af_err afx_read_safetensors_many(af_array *out, const char *path, unsigned count, const char *const *names) {
    GA_BEGIN();
    return return_named(out, path, count, names, ga_read_safetensors);
}

af_err afx_write_safetensors(const char *path, unsigned count, const char *const *names,
                             const af_array *arrays, const unsigned *ndims) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array **x = in_named(path, count, names, arrays);
    for (unsigned i = 0; x && ndims && i < count; i++)
        ga_check(ndims[i] <= GA_RANK && ((int)ndims[i] >= x[i]->rank || x[i]->count == 1), AF_ERR_SIZE,
                 "ndims[%u] is %u, but that array is %s", i, ndims[i], GA_TEXT_OF(x[i]->shape));
    if (x) ga_write_safetensors(path, count, names, x, ndims);
    return ga_end();
}

static afx_csv_format in_format(const afx_csv_format *format) {
    if (!format) return (afx_csv_format){0};
    ga_check(strchr(",;\t|: ", format->separator), AF_ERR_ARG,
             "format->separator is '%c'; expected a comma, semicolon, tab, bar, colon, space or 0",
             format->separator);
    ga_check(strchr(".,", format->decimal), AF_ERR_ARG,
             "format->decimal is '%c'; expected a point, a comma or 0", format->decimal);
    ga_check((unsigned)format->header <= AFX_CSV_NO_HEADER, AF_ERR_ARG,
             "format->header is %d, which is no afx_csv_header", format->header);
    return *format;
}

af_err afx_read_csv(af_array *out, const char ***names, const char *path, af_dtype type,
                    const afx_csv_format *format) {
    GA_BEGIN();
    type = ga_in_type(type);
    ga_check(!ga_is_complex(type), AF_ERR_TYPE, "type is %s; expected a real type", ga_types[type].name);
    afx_csv_format own = in_format(format);
    if (!ga_given(out) || !ga_given(path)) return ga_end();
    ga_text found = {0};
    ga_array *x = ga_read_csv(&found, path, type, own);
    const char **packed = ga_pack_names(&found);
    if (ga_hand_out(1, &out, &x, (ga_role){0}) && names)
        *names = packed;
    else
        free(packed);
    return ga_end();
}

af_err afx_write_csv(const char *path, af_array in, const char *const *names, const afx_csv_format *format) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    ga_check(x->rank <= 2, AF_ERR_SIZE, "in is %s; expected a matrix", GA_TEXT_OF(x->shape));
    ga_in_real(x, "in", AF_ERR_TYPE);
    afx_csv_format own = in_format(format);
    ga_check(own.separator != ',' || own.decimal != ',', AF_ERR_ARG,
             "format has a comma as both its separator and its decimal mark");
    if (ga_given(path) && (!names || check_names(x->dims[1], names))) ga_write_csv(path, x, names, own);
    return ga_end();
}
