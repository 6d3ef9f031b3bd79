#include "io/safetensors_header.h"

#include <endian.h>
#include <jansson.h>

#include "core/loader.h"
#include "core/stack.h"
#include "core/text.h"

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(json_loadb) X(json_delete) X(json_object_size) X(json_object_iter) X(json_object_iter_next)            \
    X(json_object_iter_key) X(json_object_iter_value) X(json_unpack_ex) X(json_array_size) X(json_array_get) \
    X(json_integer_value) X(json_object) X(json_object_get) X(json_object_set_new) X(json_array)             \
    X(json_array_append_new) X(json_integer) X(json_pack) X(json_dump_callback)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY("libjansson.so.4", lib, SYMBOLS), .remedy = "install Jansson"};

#define METADATA "__metadata__"
enum {
    LONGEST_MIB = 16, // has room for over 100,000 tensors, and parses in under a second
    ALIGNMENT = 8,    // of the tensors' start
};

typedef struct {
    ga_object object;
    ga_file *file;
    json_t *root;
    ga_text text;
    ga_tensor_list tensors;
} header;

static void delete_root(void *root) { lib.json_delete(root); }

// Jansson follows nested values by recursion, up to 2,048 deep.
static void destroy(ga_object *object) {
    header *h = (header *)object;
    if (h->root) ga_with_stack(GA_VENDOR_STACK, delete_root, h->root);
    free(h->text.data);
    free(h);
}

static header *new_header(ga_file *file) {
    header *h = file && ga_library_open_plain(&library) ? ga_object_new(sizeof *h, destroy) : NULL;
    if (h) h->file = file;
    return h;
}

// Reading.

static bool damaged(const header *h, const char *name, const char *why) {
    return ga_fail(AF_ERR_ARG, "%s is a damaged safetensors file: %.200s%s%s", h->file->path, name,
                   *name ? ": " : "", why);
}

static bool take_entry(const header *h, ga_tensor_entry *e, json_t *value) {
    json_error_t error;
    json_t *shape;
    if (lib.json_unpack_ex(value, &error, 0, "{s:s, s:o, s:[II!]}", "dtype", &e->dtype, "shape", &shape,
                           "data_offsets", &e->begin, &e->end))
        return damaged(h, e->name, error.text);
    if (!json_is_array(shape)) return damaged(h, e->name, "its shape is not a list");
    e->rank = (int)lib.json_array_size(shape);
    e->shape = GA_SHAPE(1);
    for (int d = 0; d < e->rank; d++) {
        const json_t *length = lib.json_array_get(shape, (size_t)d);
        if (!json_is_integer(length) || lib.json_integer_value(length) < 0)
            return damaged(h, e->name, "its shape has what is not a length");
        if (d < GA_RANK) e->dims[d] = lib.json_integer_value(length);
    }
    return true;
}

static void parse(void *data) {
    header *h = data;
    json_error_t error;
    h->root = lib.json_loadb(h->text.data, h->text.length, JSON_REJECT_DUPLICATES, &error);
    if (!h->root && json_error_code(&error) == json_error_out_of_memory)
        ga_fail(AF_ERR_NO_MEM, "Jansson is out of memory");
    if (!json_is_object(h->root)) damaged(h, "its header", h->root ? "it is not a JSON object" : error.text);
    h->tensors.entries =
        ga_failed() ? NULL : ga_temp((lib.json_object_size(h->root) + 1) * sizeof(ga_tensor_entry));
    for (void *at = lib.json_object_iter(h->root); at && h->tensors.entries && !ga_failed();
         at = lib.json_object_iter_next(h->root, at)) {
        ga_tensor_entry *e = &h->tensors.entries[h->tensors.count];
        e->name = lib.json_object_iter_key(at);
        if (strcmp(e->name, METADATA) != 0 && take_entry(h, e, lib.json_object_iter_value(at)))
            h->tensors.count++;
    }
}

static int by_offsets(const void *first, const void *second) {
    const ga_tensor_entry *a = first, *b = second;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                : (a->end > b->end) - (a->end < b->end);
}

// The format allows no gaps and no overlaps, so a download that stopped early shows whichever tensor is read.
static bool fill_file(const header *h) {
    size_t count = h->tensors.count;
    ga_tensor_entry *sorted = ga_scratch((count + 1) * sizeof *sorted);
    if (!sorted) return false;
    qsort(memcpy(sorted, h->tensors.entries, count * sizeof *sorted), count, sizeof *sorted, by_offsets);
    dim_t end = 0, room = h->file->status.st_size - ga_file_position(h->file);
    for (size_t i = 0; i < count; end = sorted[i++].end)
        if (sorted[i].begin != end || sorted[i].end < end)
            return damaged(h, sorted[i].name, "its data_offsets leave a gap, or overlap another's");
    return end == room || damaged(h, "", end > room ? "it is cut off" : "bytes follow its last tensor");
}

static bool read_text(header *h) {
    const char *path = h->file->path;
    if (!ga_check(!ga_file_starts_with(h->file, "version https://git-lfs"), AF_ERR_ARG,
                  "%s is a pointer of Git LFS, and not the file itself; run git lfs pull", path))
        return false;
    uint64_t length = 0;
    ga_file_read(h->file, &length, sizeof length);
    length = le64toh(length);
    if (!ga_check(ga_file_peek(h->file) == '{', AF_ERR_ARG, "%s is not a safetensors file", path))
        return false;
    if (length > (uint64_t)(h->file->status.st_size - ga_file_position(h->file)))
        return damaged(h, "", "it is cut off");
    if (!ga_check(length <= LONGEST_MIB << 20, AF_ERR_SIZE, "the header of %s is over the limit of %d MiB",
                  path, LONGEST_MIB))
        return false;
    h->text.data = ga_malloc(length + 1);
    h->text.length = ga_file_read(h->file, h->text.data, length);
    return !ga_failed();
}

ga_tensor_list ga_read_safetensors_header(ga_file *file) {
    header *h = new_header(file);
    bool read = h && read_text(h) && ga_with_stack(GA_VENDOR_STACK, parse, h) && !ga_failed() && fill_file(h);
    return read ? h->tensors : (ga_tensor_list){0};
}

// Writing.

static bool add_entry(json_t *root, const ga_tensor_entry *e) {
    if (!ga_check(strcmp(e->name, METADATA) != 0, AF_ERR_ARG, "the name " METADATA " is the format's own") ||
        !ga_check(!lib.json_object_get(root, e->name), AF_ERR_ARG, "the name %.200s is given twice", e->name))
        return false;
    json_t *shape = lib.json_array();
    bool whole = true;
    for (int d = 0; d < e->rank; d++)
        whole &= !lib.json_array_append_new(shape, lib.json_integer(e->dims[d]));
    json_t *value = lib.json_pack("{s:s, s:o, s:[II]}", "dtype", e->dtype, "shape", shape, "data_offsets",
                                  e->begin, e->end);
    bool added = !lib.json_object_set_new(root, e->name, value);
    return ga_check(whole && root && value, AF_ERR_NO_MEM, "Jansson is out of memory") &&
           ga_check(added, AF_ERR_ARG, "the name %.200s is not UTF-8", e->name);
}

static int on_text(const char *bytes, size_t count, void *text) {
    ga_append(text, bytes, count);
    return ga_failed() ? -1 : 0;
}

void ga_write_safetensors_header(ga_file *file, ga_tensor_list tensors) {
    header *h = new_header(file);
    if (!h) return;
    h->root = lib.json_object();
    for (size_t i = 0; i < tensors.count; i++)
        if (!add_entry(h->root, &tensors.entries[i])) return;
    ga_check(!lib.json_dump_callback(h->root, on_text, &h->text, JSON_COMPACT), AF_ERR_NO_MEM,
             "Jansson is out of memory");
    while (h->text.length % ALIGNMENT && !ga_failed()) ga_append(&h->text, " ", 1);
    ga_check(h->text.length <= LONGEST_MIB << 20, AF_ERR_SIZE, "the header would be over the limit of %d MiB",
             LONGEST_MIB);
    ga_file_write(file, &(uint64_t){htole64(h->text.length)}, sizeof(uint64_t));
    ga_file_write(file, h->text.data, h->text.length);
}
