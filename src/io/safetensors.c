#include "io/safetensors.h"

#include <math.h>
#include <stdlib.h>

#include "exec/trim.h"
#include "graph/gather.h"
#include "io/elements.h"
#include "io/names.h"
#include "io/safetensors_header.h"
#include "ops/data/layout.h"

static const char *const dtypes[GA_TYPES] = {
    [b8] = "BOOL", [u8] = "U8",   [s8] = "I8",   [u16] = "U16",      [s16] = "I16",
    [f16] = "F16", [u32] = "U32", [s32] = "I32", [f32] = "F32",      [u64] = "U64",
    [s64] = "I64", [f64] = "F64", [c32] = "C64", [afx_bf16] = "BF16"};

// Floats that have no af_dtype are read as integers, and widened to f32 without loss.

// With five bits of exponent, the greatest stands for infinity and NaN. With four, only all ones are NaN.
static ga_array *from_byte(ga_array *bits, int exponent_bits) {
    enum { SIGN = 0x80, E5M2_INFINITY = 0x7c };
    int fraction_bits = 7 - exponent_bits, one = 1 << fraction_bits, bias = (1 << (exponent_bits - 1)) - 1;
    float values[2 * SIGN];
    for (int i = 0; i < SIGN; i++) {
        int exponent = i / one, significand = i % one + (exponent ? one : 0);
        values[i] = ldexpf((float)significand, (exponent ? exponent : 1) - bias - fraction_bits);
        if (exponent_bits == 5 ? i >= E5M2_INFINITY : i == SIGN - 1)
            values[i] = i == E5M2_INFINITY ? INFINITY : NAN;
        values[SIGN + i] = -values[i];
    }
    return ga_gather(ga_from_host(f32, GA_SHAPE(GA_LENGTH(values)), values), ga_cast(bits, s32));
}

static ga_array *from_e4m3(ga_array *bits) { return from_byte(bits, 4); }
static ga_array *from_e5m2(ga_array *bits) { return from_byte(bits, 5); }

typedef struct {
    const char *dtype;
    af_dtype stored; // or GA_TYPES
    ga_array *(*widen)(ga_array *bits);
} element_kind;

static element_kind kind_of(const char *dtype) {
    static const element_kind narrow[] = {{"F8_E4M3", u8, from_e4m3}, {"F8_E5M2", u8, from_e5m2}};
    for (int i = 0; i < GA_LENGTH(narrow); i++)
        if (strcmp(dtype, narrow[i].dtype) == 0) return narrow[i];
    af_dtype type = 0;
    while (type < GA_TYPES && !(dtypes[type] && strcmp(dtype, dtypes[type]) == 0)) type++;
    return (element_kind){dtype, type, NULL};
}

static ga_array *read_tensor(ga_file *file, off_t start, const ga_tensor_entry *e) {
    element_kind kind = kind_of(e->dtype);
    dim_t count = ga_count(e->shape);
    if (!ga_check(kind.stored < GA_TYPES, AF_ERR_TYPE, "%.200s in %s holds %.20s, which matches no af_dtype",
                  e->name, file->path, e->dtype) ||
        !ga_check(e->rank <= GA_RANK, AF_ERR_SIZE, "%.200s in %s has more than %d dimensions", e->name,
                  file->path, GA_RANK) ||
        !ga_check(count >= 0 && count * (dim_t)ga_size(kind.stored) == e->end - e->begin, AF_ERR_ARG,
                  "%s is a damaged safetensors file: %.200s: its shape and its data_offsets disagree",
                  file->path, e->name))
        return ga_none();
    ga_file_layout layout = {.type = kind.stored,
                             .swapped = !GA_LITTLE_ENDIAN,
                             .row_major = true,
                             .rank = e->rank,
                             .shape = e->shape};
    ga_file_seek(file, start + e->begin);
    ga_array *x = ga_read_elements(file, &layout, "safetensors");
    return kind.widen ? ga_stored(kind.widen(x)) : x;
}

void ga_list_safetensors(ga_text *names, const char *path) {
    ga_tensor_list tensors = ga_read_safetensors_header(ga_file_open_regular(path, AF_ERR_ARG));
    for (size_t i = 0; i < tensors.count; i++)
        ga_add_name(names, tensors.entries[i].name, strlen(tensors.entries[i].name));
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const ga_tensor_entry *)a)->name, ((const ga_tensor_entry *)b)->name);
}

void ga_read_safetensors(ga_array **arrays, const char *path, size_t count, const char *const *names) {
    ga_file *file = ga_file_open_regular(path, AF_ERR_ARG);
    ga_tensor_list tensors = ga_read_safetensors_header(file);
    if (ga_failed()) return;
    off_t start = ga_file_position(file);
    qsort(tensors.entries, tensors.count, sizeof *tensors.entries, by_name);
    for (size_t i = 0; i < count && !ga_failed(); i++) {
        const ga_tensor_entry key = {.name = names[i]},
                              *e = bsearch(&key, tensors.entries, tensors.count, sizeof key, by_name);
        if (ga_check(e, AF_ERR_ARG, "%s has no tensor named \"%.200s\"", path, names[i]))
            arrays[i] = read_tensor(file, start, e);
    }
}

// The widest elements go first, so that each tensor is aligned for a reader that maps the file.
static size_t *order_by_width(size_t count, ga_array *const *arrays) {
    size_t *order = ga_temp(count * sizeof *order), placed = 0;
    for (size_t width = sizeof(uint64_t); order && width; width /= 2)
        for (size_t i = 0; i < count; i++)
            if (ga_size(arrays[i]->type) == width) order[placed++] = i;
    return order;
}

static void write_tensor(ga_file *file, ga_array *x) {
    size_t mark = ga_scope();
    int order[GA_RANK];
    for (int d = 0; d < x->rank; d++) order[d] = x->rank - 1 - d;
    ga_file_write(file, ga_elements_on_host(ga_permute(x, x->rank, order)), ga_bytes(x));
    ga_scope_end(mark, NULL);
}

void ga_write_safetensors(const char *path, size_t count, const char *const *names, ga_array *const *arrays,
                          const unsigned *ranks) {
    if (!GA_LITTLE_ENDIAN)
        ga_fail(AF_ERR_NOT_SUPPORTED, "safetensors is written only by little-endian machines");
    for (size_t i = 0; i < count; i++)
        ga_check(dtypes[arrays[i]->type], AF_ERR_TYPE, "arrays[%zu] is %s, which safetensors does not hold",
                 i, ga_types[arrays[i]->type].name);
    ga_tensor_entry *entries = ga_temp(count * sizeof *entries);
    const size_t *order = order_by_width(count, arrays);
    if (ga_failed()) return;
    dim_t end = 0;
    for (size_t n = 0; n < count; n++) {
        size_t i = order[n];
        const ga_array *x = arrays[i];
        entries[i] = (ga_tensor_entry){.name = names[i],
                                       .dtype = dtypes[x->type],
                                       .rank = ranks ? (int)ranks[i] : x->rank,
                                       .shape = x->shape,
                                       .begin = end};
        entries[i].end = end += (dim_t)ga_bytes(x);
    }
    ga_file *file = ga_file_create(path, AF_ERR_ARG);
    ga_write_safetensors_header(file, (ga_tensor_list){count, entries});
    for (size_t n = 0; n < count && !ga_failed(); n++) write_tensor(file, arrays[order[n]]);
    ga_file_commit(file);
}
