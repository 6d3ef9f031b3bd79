#include "io/gzip.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#include "core/loader.h"

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(inflateInit2_) X(inflate) X(inflateReset) X(inflateEnd) X(deflateInit2_) X(deflate) X(deflateEnd)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
static ga_library library = {GA_LIBRARY("libz.so.1", lib, SYMBOLS), .remedy = "install zlib"};

#define MAGIC "\x1f\x8b"
enum {
    GZIP_WINDOW = MAX_WBITS + 16, // adding 16 asks zlib for gzip's header and trailer
    USUAL_MEMORY_LEVEL = 8,
    ALLOWANCE_MIB = 256, // takes about a second to parse
    PIECE = 1 << 16,
    MOST_AT_ONCE = 1 << 30, // zlib counts in 32 bits
};

typedef struct {
    ga_filter filter;
    ga_file *file;
    z_stream stream;
    int (*end)(z_stream *);
    af_err code; // for a damaged file
    bool between_members;
    dim_t inflated;
} gzip;

static void destroy(ga_object *object) {
    gzip *g = (gzip *)object;
    g->end(&g->stream);
    free(g);
}

static bool started(int status) { return ga_check(status == Z_OK, AF_ERR_NO_MEM, "zlib cannot start"); }

static bool damaged(const gzip *g, const char *why) {
    return ga_fail(g->code, "%s is a damaged gzip file: %s", g->file->path, why);
}

// A file may be several members end to end, and then zeros that pad it.
static bool has_input(gzip *g) {
    while (g->between_members && ga_file_peek(g->file) == 0) ga_file_byte(g->file);
    if (ga_file_peek(g->file) != EOF) return true;
    return !g->between_members && damaged(g, "it is cut off");
}

static bool is_within_limit(const gzip *g) {
    dim_t size = ga_max(g->file->status.st_size, ga_file_position(g->file));
    return ga_check(g->inflated <= ((dim_t)ALLOWANCE_MIB << 20) + GA_USUAL_INFLATION * size, AF_ERR_SIZE,
                    "%s inflates past the limit of %d MiB and %d times its size; decompress it first",
                    g->file->path, ALLOWANCE_MIB, GA_USUAL_INFLATION);
}

static size_t read_inflated(ga_filter *filter, void *to, size_t bytes) {
    gzip *g = (gzip *)filter;
    ga_file *file = g->file;
    z_stream *z = &g->stream;
    uInt room = (uInt)ga_min((dim_t)bytes, MOST_AT_ONCE);
    z->next_out = to;
    z->avail_out = room;
    while (z->avail_out == room && has_input(g)) {
        z->next_in = file->buffer + file->next;
        z->avail_in = (uInt)(file->end - file->next);
        int status = lib.inflate(z, Z_NO_FLUSH);
        file->next = file->end - z->avail_in;
        g->between_members = status == Z_STREAM_END;
        if (g->between_members) status = lib.inflateReset(z);
        if (status == Z_MEM_ERROR) return ga_fail(AF_ERR_NO_MEM, "zlib is out of memory");
        if (status != Z_OK) return damaged(g, z->msg ? z->msg : "it cannot be inflated");
    }
    g->inflated += room - z->avail_out;
    return is_within_limit(g) ? room - z->avail_out : 0;
}

static gzip *new_gzip(ga_file *file) {
    return file && ga_library_open_plain(&library) ? ga_object_new(sizeof(gzip), destroy) : NULL;
}

ga_file *ga_open_inflating(const char *path, af_err code) {
    ga_file *file = ga_file_open(path, code);
    if (!file || !ga_file_starts_with(file, MAGIC)) return file;
    gzip *g = new_gzip(file);
    if (!g) return NULL;
    g->filter.read = read_inflated;
    g->file = file;
    g->end = lib.inflateEnd;
    g->code = code;
    started(lib.inflateInit2_(&g->stream, GZIP_WINDOW, ZLIB_VERSION, sizeof g->stream));
    ga_file *inflated = ga_failed() ? NULL : ga_file_through(path, &g->filter);
    if (inflated) inflated->status.st_size = file->status.st_size; // a hint, as it is not a regular file
    return inflated;
}

static void deflate_all(gzip *g, int flush) {
    size_t mark = ga_scope();
    unsigned char *piece = ga_scratch(PIECE);
    for (bool full = piece; full && !ga_failed(); full = !g->stream.avail_out) {
        g->stream.next_out = piece;
        g->stream.avail_out = PIECE;
        lib.deflate(&g->stream, flush);
        ga_file_write(g->file, piece, PIECE - g->stream.avail_out);
    }
    ga_scope_end(mark, NULL);
}

static void write_deflated(ga_filter *filter, const void *from, size_t bytes) {
    gzip *g = (gzip *)filter;
    for (size_t done = 0; done < bytes; done += MOST_AT_ONCE) {
        g->stream.next_in = (const Bytef *)from + done;
        g->stream.avail_in = (uInt)ga_min((dim_t)(bytes - done), MOST_AT_ONCE);
        deflate_all(g, Z_NO_FLUSH);
    }
}

static void commit_deflated(ga_filter *filter) {
    gzip *g = (gzip *)filter;
    deflate_all(g, Z_FINISH);
    ga_file_commit(g->file);
}

// strcasecmp() would go by the locale.
static bool ends_with(const char *path, size_t length, const char *end) {
    size_t count = strlen(end), i = 0;
    while (count <= length && i < count && (path[length - count + i] | 0x20) == end[i]) i++;
    return i == count;
}

bool ga_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    return ends_with(path, ends_with(path, length, ".gz") ? length - strlen(".gz") : length, extension);
}

ga_file *ga_create_deflating(const char *path, af_err code) {
    ga_file *file = ga_file_create(path, code);
    if (!file || !ends_with(path, strlen(path), ".gz")) return file;
    gzip *g = new_gzip(file);
    if (!g) return NULL;
    g->filter.write = write_deflated;
    g->filter.commit = commit_deflated;
    g->file = file;
    g->end = lib.deflateEnd;
    return started(lib.deflateInit2_(&g->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
                                     USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY, ZLIB_VERSION, sizeof g->stream))
               ? ga_file_through(path, &g->filter)
               : NULL;
}
