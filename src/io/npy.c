// A file is the magic, a version, the length of a header, that header as a Python dictionary, and the
// elements.
#include "io/npy.h"

#include <stdlib.h>
#include <string.h>

#include "io/elements.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, LONGEST_HEADER = 1 << 20, ALIGNMENT = 64 };

static const char kinds[] = {
    [GA_BOOLEAN] = 'b', [GA_SIGNED] = 'i', [GA_UNSIGNED] = 'u', [GA_REAL] = 'f', [GA_COMPLEX] = 'c'};

typedef struct {
    const char *path, *at; // the text ends in a null
    ga_file_layout layout;
    bool of_word; // a string is expected, and then the layout is of its characters
    dim_t characters;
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

static bool take_word_type(header *h, const char *text) {
    h->layout.type = *text == 'U' ? u32 : u8;
    h->characters = *text == 'U' || *text == 'S' ? strtol(text + 1, NULL, 10) : 0;
    return ga_check(h->characters > 0 && h->characters < GA_NPY_WORD, AF_ERR_ARG, "%s is not a short string",
                    h->path);
}

static bool take_type(header *h) {
    char text[LONGEST_STRING], name[LONGEST_STRING];
    if (take(h, "[")) return ga_fail(AF_ERR_TYPE, "%s holds records; save each field by itself", h->path);
    if (!take_string(h, text)) return false;
    const char *rest = text + (*text && strchr("<>|=", *text));
    h->layout.swapped = *text == (GA_LITTLE_ENDIAN ? '>' : '<');
    if (h->of_word) return take_word_type(h, rest);
    for (af_dtype type = 0; type < GA_TYPES; type++) {
        snprintf(name, sizeof name, "%c%zu", kinds[ga_types[type].family], ga_size(type));
        h->layout.type = type;
        if (strcmp(rest, name) == 0) return true;
    }
    if (*rest == 'O') return ga_fail(AF_ERR_TYPE, "%s holds Python objects; expected numbers", h->path);
    return ga_fail(AF_ERR_TYPE, "%s holds the type '%s', which matches no af_dtype", h->path, text);
}

static bool take_order(header *h) { return (h->layout.row_major = take(h, "False")) || take(h, "True"); }

static bool take_shape(header *h) {
    if (!take(h, "(")) return false;
    for (bool comma = true; !take(h, ")"); comma = take(h, ",")) {
        if (!comma || *h->at < '0' || *h->at > '9') return false;
        if (h->layout.rank == GA_RANK)
            return ga_fail(AF_ERR_SIZE, "%s has more than %d dimensions", h->path, GA_RANK);
        dim_t length = 0;
        while (*h->at >= '0' && *h->at <= '9')
            length = ga_min(10 * length + *h->at++ - '0', GA_MAX_ELEMENTS + 1);
        take(h, "L"); // from Python 2
        h->layout.dims[h->layout.rank++] = length;
    }
    return ga_count(h->layout.shape) >= 0 || ga_fail(AF_ERR_SIZE, "%s has more than 2^56 elements", h->path);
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
    if (!ga_check(memcmp(start, "PK", 2) != 0, AF_ERR_ARG,
                  "%s is an archive, such as .npz, which afx_read_npz reads", h->path) ||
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

ga_array *ga_read_npy_from(ga_file *file) {
    header h = {.path = file->path, .layout.shape = GA_SHAPE(1)};
    return read_header(file, &h) ? ga_read_elements(file, &h.layout, ".npy") : ga_none();
}

ga_array *ga_read_npy(const char *path) {
    ga_file *file = ga_file_open(path, AF_ERR_ARG);
    return file ? ga_read_npy_from(file) : ga_none();
}

void ga_read_npy_word(char word[GA_NPY_WORD], ga_file *file) {
    header h = {.path = file->path, .layout.shape = GA_SHAPE(1), .of_word = true};
    if (!read_header(file, &h)) return;
    size_t size = ga_size(h.layout.type);
    for (dim_t i = 0; i < h.characters; i++) {
        uint32_t stored = 0;
        if (!read_exactly(file, &h, &stored, size)) return;
        if (h.layout.swapped) ga_swap_bytes(&stored, size, size);
        uint32_t character = ga_value_load(h.layout.type, &stored).u32;
        word[i] = (char)(character && (character < ' ' || character > '~') ? '?' : character);
    }
    word[h.characters] = 0;
}

static ga_npy_header header_of(char kind, size_t size, int rank, const dim_t *dims) {
    enum { START = MAGIC_BYTES + 4 };
    ga_npy_header h = {.text = MAGIC "\x01"};
    int at = START;
    char order = size == 1 || kind == 'S' ? '|' : GA_LITTLE_ENDIAN ? '<' : '>';
    at += snprintf(h.text + at, sizeof h.text - at, "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': (",
                   order, kind, size, rank > 1 ? "True" : "False");
    for (int d = 0; d < rank; d++)
        at += snprintf(h.text + at, sizeof h.text - at, "%s%lld", d ? ", " : "", dims[d]);
    at += snprintf(h.text + at, sizeof h.text - at, "%s), }", rank == 1 ? "," : "");
    while ((at + 1) % ALIGNMENT) h.text[at++] = ' ';
    h.text[at++] = '\n';
    h.text[START - 2] = (char)(at - START);
    h.length = (size_t)at;
    return h;
}

ga_npy_header ga_npy_header_of(const ga_array *x) {
    return header_of(kinds[ga_types[x->type].family], ga_size(x->type), x->rank, x->dims);
}

ga_npy_header ga_npy_header_of_word(const char *word) { return header_of('S', strlen(word), 0, NULL); }

void ga_write_npy(ga_array *x, const char *path) {
    const void *elements = ga_elements_on_host(x);
    ga_npy_header h = ga_npy_header_of(x);
    ga_file *file = ga_file_create(path, AF_ERR_ARG);
    ga_file_write(file, h.text, h.length);
    ga_file_write(file, elements, ga_bytes(x));
    ga_file_commit(file);
}
