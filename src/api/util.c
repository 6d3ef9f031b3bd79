#include <stdio.h>
#include <stdlib.h>

#include "api/entry.h"
#include "core/files.h"
#include "io/mtx.h"
#include "io/print.h"
#include "io/saved.h"

static ga_text printed(const char *exp, af_array arr, int precision, bool transpose) {
    ga_text text = {0};
    ga_sparse *sparse = ga_is_sparse(arr) ? ga_in_sparse(arr) : NULL;
    ga_array *dense = sparse ? NULL : ga_in(arr);
    ga_check(precision >= 0 && precision <= GA_MAX_PRECISION, AF_ERR_ARG, "precision is %d; expected 0 to %d",
             precision, GA_MAX_PRECISION);
    if (!ga_given(exp)) return text;
    if (sparse)
        ga_print_sparse(&text, exp, sparse, precision, transpose);
    else
        ga_print(&text, exp, dense, precision, transpose);
    return text;
}

static af_err print(const char *exp, af_array arr, int precision) {
    ga_text text = printed(exp, arr, precision, true);
    if (!ga_failed() && !ga_write_stdio(stdout, text.data, text.length))
        ga_fail(AF_ERR_RUNTIME, "cannot write to standard output: %m");
    free(text.data);
    return ga_end();
}

af_err af_print_array(af_array arr) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return print("No Name Array", arr, 4);
}

af_err af_print_array_gen(const char *exp, af_array arr, int precision) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    return print(exp, arr, precision);
}

af_err af_array_to_string(char **output, const char *exp, af_array arr, int precision, bool transpose) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_text text = printed(exp, arr, precision, transpose);
    (void)ga_given(output);
    return ga_return_text(output, &text);
}

af_err af_save_array(int *index, const char *key, af_array arr, const char *filename, bool append) {
    GA_BEGIN();
    ga_array *x = ga_in(arr);
    ga_check(x->type != f16, AF_ERR_TYPE, "arr is f16, which the file format lacks; cast it to f32");
    if (!ga_given(index) || !ga_given(key) || !ga_given(filename)) return ga_end();
    int position = ga_save(filename, key, x, append);
    return ga_return_value(index, position);
}

static af_err return_saved(af_array *out, const char *filename, const char *key, unsigned index) {
    if (!ga_given(out) || !ga_given(filename)) return ga_end();
    ga_array *x = ga_read_saved(filename, key, index);
    ga_in_type(x->type);
    return ga_return(out, x);
}

af_err af_read_array_index(af_array *out, const char *filename, unsigned index) {
    GA_BEGIN();
    return return_saved(out, filename, NULL, index);
}

af_err af_read_array_key(af_array *out, const char *filename, const char *key) {
    GA_BEGIN();
    return ga_given(key) ? return_saved(out, filename, key, 0) : ga_end();
}

af_err af_read_array_key_check(int *index, const char *filename, const char *key) {
    GA_BEGIN();
    if (!ga_given(filename) || !ga_given(key)) return ga_end();
    int position = ga_find_saved(filename, key);
    return ga_return_value(index, position);
}

af_err afx_read_mtx(af_array *out, const char *path, af_dtype type) {
    GA_BEGIN();
    type = ga_in_type(type);
    if (!ga_given(out) || !ga_given(path)) return ga_end();
    ga_mtx x = ga_read_mtx(path, type);
    return x.sparse ? ga_return_sparse(out, x.sparse) : x.dense ? ga_return(out, x.dense) : ga_end();
}

// Unlike ga_in_type(), it needs no device.
af_err af_get_size_of(size_t *size, af_dtype type) {
    GA_BEGIN();
    ga_check(ga_is_type(type), AF_ERR_TYPE, "type is %d, which is no af_dtype", type);
    return ga_return_value(size, ga_size(type));
}

af_err af_get_version(int *major, int *minor, int *patch) {
    GA_BEGIN();
    if (ga_given(major) && ga_given(minor) && ga_given(patch)) {
        *major = AF_VERSION_MAJOR;
        *minor = AF_VERSION_MINOR;
        *patch = AF_VERSION_PATCH;
    }
    return ga_end();
}

const char *af_get_revision(void) { return "gpuarray-" GA_VERSION; }

// Messages never hold a stack trace.
af_err af_set_enable_stacktrace(int is_enabled) {
    (void)is_enabled;
    return AF_SUCCESS;
}

af_err af_example_function(af_array *out, af_array in, af_someenum_t param) {
    GA_BEGIN();
    ga_array *x = ga_in(in);
    ga_check(param == AF_ID, AF_ERR_ARG, "param is %d; expected AF_ID", param);
    return ga_return(out, ga_binary(ga_op_add, x, x));
}
