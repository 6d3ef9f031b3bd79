// A file is the magic, a version, the length of a header, that header as a Python dictionary, and the
// elements.
#include "io/npy.h"

#include <string.h>

#include "core/files.h"
#include "exec/eval.h"
#include "exec/trim.h"
#include "graph/graph.h"
#include "graph/maps.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, LONGEST_HEADER = 1 << 20, ALIGNMENT = 64 };

static const char kinds[] = {
    [GA_BOOLEAN] = 'b', [GA_SIGNED] = 'i', [GA_UNSIGNED] = 'u', [GA_REAL] = 'f', [GA_COMPLEX] = 'c'};

typedef struct {
    const char *path, *at; // the text ends in a null
    af_dtype type;
    bool swapped, fortran;
    int rank;
    GA_SHAPED;
} header;

static bool damaged(const header *h, const char *why) {
    return ga_fail(AF_ERR_ARG, "%s is a damaged .npy file: %s", h->path, why);
}

static bool take(header *h, const char *word) {
    h->at += strspn(h->at, " \t\r\n");
    bool found = strncmp(h->at, word, strlen(word)) == 0;
    if (found) h->at += strlen(word);
    return found;
}

// A long one is cut, and then matches nothing.
enum { LONGEST_STRING = 24 };
static bool take_string(header *h, char text[LONGEST_STRING]) {
    const char *end = take(h, "'") || take(h, "\"") ? strchr(h->at, h->at[-1]) : NULL;
    if (!end) return false;
    snprintf(text, LONGEST_STRING, "%.*s", (int)(end - h->at), h->at);
    h->at = end + 1;
    return true;
}

static bool take_type(header *h) {
    char text[LONGEST_STRING], name[LONGEST_STRING];
    if (take(h, "[")) return ga_fail(AF_ERR_TYPE, "%s holds records; save each field by itself", h->path);
    if (!take_string(h, text)) return false;
    const char *rest = text + (*text && strchr("<>|=", *text));
    h->swapped = *text == (GA_LITTLE_ENDIAN ? '>' : '<');
    for (h->type = 0; h->type < GA_TYPES; h->type++) {
        snprintf(name, sizeof name, "%c%zu", kinds[ga_types[h->type].family], ga_size(h->type));
        if (strcmp(rest, name) == 0) return true;
    }
    if (*rest == 'O') return ga_fail(AF_ERR_TYPE, "%s holds Python objects; expected numbers", h->path);
    return ga_fail(AF_ERR_TYPE, "%s holds the type '%s', which matches no af_dtype", h->path, text);
}

static bool take_order(header *h) { return (h->fortran = take(h, "True")) || take(h, "False"); }

static bool take_shape(header *h) {
    if (!take(h, "(")) return false;
    for (bool comma = true; !take(h, ")"); comma = take(h, ",")) {
        if (!comma || *h->at < '0' || *h->at > '9') return false;
        if (h->rank == AF_MAX_DIMS)
            return ga_fail(AF_ERR_SIZE, "%s has more than %d dimensions", h->path, AF_MAX_DIMS);
        dim_t length = 0;
        while (*h->at >= '0' && *h->at <= '9')
            length = ga_min(10 * length + *h->at++ - '0', GA_MAX_ELEMENTS + 1);
        take(h, "L"); // from Python 2
        h->dims[h->rank++] = length;
    }
    return ga_count(h->shape) >= 0 || ga_fail(AF_ERR_SIZE, "%s has more than 2^56 elements", h->path);
}

static bool take_dictionary(header *h) {
    static const struct {
        const char *key;
        bool (*take)(header *h);
    } fields[] = {{"descr", take_type}, {"fortran_order", take_order}, {"shape", take_shape}};
    unsigned seen = 0;
    if (!take(h, "{")) return false;
    for (bool comma = true; !take(h, "}"); comma = take(h, ",")) {
        char key[LONGEST_STRING];
        if (!comma || !take_string(h, key) || !take(h, ":")) return false;
        int i = 0;
        while (i < GA_LENGTH(fields) && strcmp(key, fields[i].key) != 0) i++;
        if (i == GA_LENGTH(fields) || seen >> i & 1 || !fields[i].take(h)) return false;
        seen |= 1U << i;
    }
    return seen + 1 == 1U << GA_LENGTH(fields) && take(h, "");
}

static bool read_exactly(ga_file *file, const header *h, void *to, size_t bytes) {
    return ga_file_read(file, to, bytes) == bytes ? !ga_failed() : damaged(h, "it is cut off");
}

static bool read_header(ga_file *file, header *h) {
    uint8_t start[MAGIC_BYTES + 2] = {0}, size[4] = {0};
    ga_file_read(file, start, MAGIC_BYTES);
    if (!ga_check(memcmp(start, "PK", 2) != 0, AF_ERR_ARG, "%s is an archive, such as .npz; unzip it first",
                  h->path) ||
        !ga_check(memcmp(start, MAGIC, MAGIC_BYTES) == 0, AF_ERR_ARG, "%s is not a .npy file", h->path) ||
        !read_exactly(file, h, start + MAGIC_BYTES, 2))
        return false;
    int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (!ga_check(major >= 1 && major <= 3 && !minor, AF_ERR_ARG,
                  "%s has format %d.%d; expected 1.0, 2.0 or 3.0", h->path, major, minor) ||
        !read_exactly(file, h, size, major == 1 ? 2 : 4))
        return false;
    size_t length = size[0] | size[1] << 8 | size[2] << 16 | (size_t)size[3] << 24;
    if (length > LONGEST_HEADER) return damaged(h, "its header is over 1 MiB long");
    char *text = ga_temp(length + 1);
    if (!text || !read_exactly(file, h, text, length)) return false;
    h->at = text;
    return (take_dictionary(h) && h->at == text + length) ||
           damaged(h, "its header is not a dictionary of descr, fortran_order and shape");
}

// NumPy takes a bool to be 0 or 1, where a b8 may be any byte.
static ga_array *as_truths(ga_array *x) {
    return x->type == b8 ? ga_binary(ga_op_ne, ga_reshape(ga_reinterpret(x, u8), x->shape), ga_number(u8, 0))
                         : x;
}

// Straight into x's memory, if the host can reach that.
static void read_elements(ga_file *file, const header *h, ga_array *x) {
    size_t mark = ga_scope(), bytes = ga_bytes(x);
    const ga_view *view = ga_pin(x);
    if (!view) return;
    bool direct = ga_this_device()->host_memory;
    void *host = direct ? ga_address_to_write(view) : ga_scratch(bytes);
    if (host && read_exactly(file, h, host, bytes) && h->swapped)
        ga_swap_bytes(host, bytes, ga_size(ga_types[h->type].part));
    if (!direct) ga_write_bytes(view, host, bytes, afHost);
    ga_scope_end(mark, NULL);
}

ga_array *ga_read_npy(const char *path) {
    ga_file *file = ga_file_open(path, AF_ERR_ARG);
    header h = {.path = path, .shape = GA_SHAPE(1)};
    if (!file || !read_header(file, &h)) return ga_none();
    size_t bytes = (size_t)ga_count(h.shape) * ga_size(h.type);
    if (S_ISREG(file->status.st_mode) && file->status.st_size - ga_file_position(file) < (off_t)bytes)
        damaged(&h, "it is cut off");

    // C's order is Fortran's with the axes reversed.
    int order[AF_MAX_DIMS];
    ga_shape stored = h.shape;
    for (int d = 0; d < h.rank; d++) {
        order[d] = h.fortran ? d : h.rank - 1 - d;
        stored.dims[d] = h.dims[order[d]];
    }
    ga_array *x = ga_allocate(h.type, stored);
    read_elements(file, &h, x);
    return ga_stored(ga_permute(as_truths(x), h.rank, order));
}

static void write_header(ga_file *file, const ga_array *x) {
    enum { START = MAGIC_BYTES + 4 };
    char text[4 * ALIGNMENT] = MAGIC "\x01";
    int rank = x->rank, at = START;
    at += snprintf(text + at, sizeof text - at, "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': (",
                   ga_size(x->type) == 1 ? '|'
                   : GA_LITTLE_ENDIAN    ? '<'
                                         : '>',
                   kinds[ga_types[x->type].family], ga_size(x->type), rank > 1 ? "True" : "False");
    for (int d = 0; d < rank; d++)
        at += snprintf(text + at, sizeof text - at, "%s%lld", d ? ", " : "", x->dims[d]);
    at += snprintf(text + at, sizeof text - at, "%s), }", rank > 1 ? "" : ",");
    while ((at + 1) % ALIGNMENT) text[at++] = ' ';
    text[at++] = '\n';
    text[START - 2] = (char)(at - START);
    ga_file_write(file, text, (size_t)at);
}

void ga_write_npy(ga_array *x, const char *path) {
    const ga_view *view = ga_readable(as_truths(x));
    ga_file *file = ga_file_create(path, AF_ERR_ARG);
    write_header(file, x);
    if (view && !ga_failed()) {
        bool direct = ga_this_device()->host_memory;
        void *host = direct ? ga_address_to_read(view) : ga_scratch(ga_bytes(x));
        if (!direct) ga_read_bytes(host, view, ga_bytes(x));
        ga_file_write(file, host, ga_bytes(x));
    }
    ga_file_commit(file);
}
