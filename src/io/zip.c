#include "io/zip.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <zip.h>

#include "core/loader.h"
#include "core/stack.h"
#include "io/gzip.h"

// clang-format off
#define SYMBOLS(X)                                                                                           \
    X(zip_source_function_create) X(zip_source_buffer_fragment) X(zip_source_free) X(zip_open_from_source)   \
    X(zip_source_seek_compute_offset) X(zip_close) X(zip_discard)          \
    X(zip_get_error) X(zip_error_strerror) X(zip_error_code_zip) X(zip_error_to_data) X(zip_error_set)       \
    X(zip_error_init) X(zip_error_fini) X(zip_get_num_entries) X(zip_get_name) X(zip_name_locate)            \
    X(zip_stat_index) X(zip_fopen_index) X(zip_fread) X(zip_fclose) X(zip_file_get_error) X(zip_file_add)    \
    X(zip_set_file_compression) X(zip_file_set_mtime)
// clang-format on
static struct { SYMBOLS(GA_SYMBOL_FIELD) } lib;
// Distributions number the same release differently, so the build finds the name.
static ga_library library = {GA_LIBRARY(GA_LIBZIP_FILE, lib, SYMBOLS), .remedy = "install libzip"};

enum {
    ALLOWANCE_GIB = 2,    // a mask or an image of few values really does shrink a thousandfold
    ZLIB_USUAL_LEVEL = 6, // some releases of libzip would take 9, which is several times as slow
};

struct ga_zip {
    ga_object object;
    ga_file *file;
    bool writing;
    zip_t *archive;
    zip_error_t error;
    off_t at, size;
};

// libzip reaches the file through these, so that it opens, and is replaced, as every other.

static zip_int64_t seek(ga_zip *zip, void *arguments, zip_uint64_t bytes) {
    zip_int64_t to = lib.zip_source_seek_compute_offset((zip_uint64_t)zip->at, (zip_uint64_t)zip->size,
                                                        arguments, bytes, &zip->error);
    if (to < 0) return -1;
    zip->at = to;
    ga_file_seek(zip->file, to);
    return 0;
}

static zip_int64_t describe(ga_zip *zip, zip_stat_t *status) {
    status->valid |= ZIP_STAT_SIZE;
    status->size = (zip_uint64_t)zip->size;
    return sizeof *status;
}

static zip_int64_t obey(ga_zip *zip, void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return zip->writing ? ZIP_SOURCE_SUPPORTS_WRITABLE : ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_STAT: return describe(zip, data);
    case ZIP_SOURCE_SEEK:
    case ZIP_SOURCE_SEEK_WRITE: return seek(zip, data, bytes);
    case ZIP_SOURCE_TELL:
    case ZIP_SOURCE_TELL_WRITE: return zip->at;
    case ZIP_SOURCE_READ: bytes = zip->writing ? 0 : ga_file_read(zip->file, data, bytes); break;
    case ZIP_SOURCE_WRITE: ga_file_write(zip->file, data, bytes); break;
    default: return 0;
    }
    zip->at += (off_t)bytes;
    zip->size = ga_max(zip->size, zip->at);
    return (zip_int64_t)bytes;
}

static zip_int64_t on_command(void *context, void *data, zip_uint64_t bytes, zip_source_cmd_t command) {
    ga_zip *zip = context;
    if (command == ZIP_SOURCE_ERROR) return lib.zip_error_to_data(&zip->error, data, bytes);
    zip_int64_t result = obey(zip, data, bytes, command);
    if (!ga_failed() || command == ZIP_SOURCE_FREE) return result;
    lib.zip_error_set(&zip->error, zip->writing ? ZIP_ER_WRITE : ZIP_ER_READ, EIO);
    return -1;
}

// Opening.

static bool failed(const ga_zip *zip, zip_error_t *error) {
    const char *path = zip->file->path, *why = lib.zip_error_strerror(error);
    int code = lib.zip_error_code_zip(error);
    if (code == ZIP_ER_MEMORY) return ga_fail(AF_ERR_NO_MEM, "%s: %s", path, why);
    if (zip->writing) return ga_fail(AF_ERR_RUNTIME, "cannot write %s: %s", path, why);
    if (code == ZIP_ER_NOZIP)
        return ga_fail(AF_ERR_ARG, "%s is not a zip archive, as .npz files are, or is cut off", path);
    return ga_fail(AF_ERR_ARG, "%s is a damaged zip archive: %s", path, why);
}

static void destroy_zip(ga_object *object) {
    ga_zip *zip = (ga_zip *)object;
    if (zip->archive) lib.zip_discard(zip->archive);
    lib.zip_error_fini(&zip->error);
    ga_release(zip->file);
    free(zip);
}

static void start(void *data) {
    ga_zip *zip = data;
    zip_error_t error;
    lib.zip_error_init(&error);
    zip_source_t *source = lib.zip_source_function_create(on_command, zip, &error);
    zip->archive =
        source ? lib.zip_open_from_source(source, zip->writing ? ZIP_TRUNCATE : ZIP_RDONLY, &error) : NULL;
    if (!zip->archive) {
        lib.zip_source_free(source);
        failed(zip, &error);
    }
    lib.zip_error_fini(&error);
}

static ga_zip *new_zip(ga_file *file, bool writing) {
    ga_zip *zip = file && ga_library_open_plain(&library) ? ga_object_new(sizeof *zip, destroy_zip) : NULL;
    if (!zip) return NULL;
    zip->file = ga_retain(file);
    zip->writing = writing;
    zip->size = writing ? 0 : file->status.st_size;
    lib.zip_error_init(&zip->error);
    ga_with_stack(GA_VENDOR_STACK, start, zip);
    return ga_failed() ? NULL : zip;
}

// Reading.

const char *ga_zip_path(const ga_zip *zip) { return zip->file->path; }
dim_t ga_zip_count(const ga_zip *zip) { return lib.zip_get_num_entries(zip->archive, 0); }
dim_t ga_zip_find(const ga_zip *zip, const char *name) { return lib.zip_name_locate(zip->archive, name, 0); }

const char *ga_zip_name(const ga_zip *zip, dim_t index) {
    const char *name = lib.zip_get_name(zip->archive, (zip_uint64_t)index, 0);
    return name ? name : "";
}

ga_zip *ga_zip_open(const char *path) {
    ga_file *file = ga_file_open_regular(path, AF_ERR_ARG);
    if (!file || !ga_check(file->status.st_size, AF_ERR_ARG, "%s is empty", path)) return NULL;
    ga_zip *zip = new_zip(file, false);
    // Programs disagree on which of two would count.
    for (dim_t i = 0; !ga_failed() && i < ga_zip_count(zip); i++)
        ga_check(ga_zip_find(zip, ga_zip_name(zip, i)) == i, AF_ERR_ARG, "%s has two members named %.200s",
                 path, ga_zip_name(zip, i));
    return ga_failed() ? NULL : zip;
}

typedef struct {
    ga_filter filter;
    ga_zip *zip;
    zip_file_t *contents;
    char path[]; // for messages
} member;

static void destroy_member(ga_object *object) {
    member *m = (member *)object;
    if (m->contents) lib.zip_fclose(m->contents);
    ga_release(m->zip);
    free(m);
}

static size_t read_member(ga_filter *filter, void *to, size_t bytes) {
    enum { MOST_AT_ONCE = 1 << 20 }; // so that the checksum finds them in the cache
    member *m = (member *)filter;
    zip_int64_t got = lib.zip_fread(m->contents, to, (zip_uint64_t)ga_min((dim_t)bytes, MOST_AT_ONCE));
    return got >= 0 ? (size_t)got : failed(m->zip, lib.zip_file_get_error(m->contents));
}

static bool is_readable(const ga_zip *zip, const zip_stat_t *status, const char *path) {
    bool deflated = status->comp_method == ZIP_CM_DEFLATE;
    return ga_check((deflated || status->comp_method == ZIP_CM_STORE) &&
                        status->encryption_method == ZIP_EM_NONE,
                    AF_ERR_NOT_SUPPORTED, "%s is encrypted, or neither stored nor deflated", path) &&
           ga_check(status->comp_size <= (uint64_t)zip->size &&
                        status->size / (deflated ? GA_DEFLATE_LIMIT : 1) <= status->comp_size,
                    AF_ERR_ARG, "%s is damaged: it claims more bytes than the archive can hold", path) &&
           ga_check(status->size <= ((uint64_t)ALLOWANCE_GIB << 30) + GA_USUAL_INFLATION * status->comp_size,
                    AF_ERR_SIZE, "%s inflates past the limit of %d GiB and %d times its size; unzip it first",
                    path, ALLOWANCE_GIB, GA_USUAL_INFLATION);
}

ga_file *ga_zip_member(ga_zip *zip, dim_t index) {
    const char *name = ga_zip_name(zip, index);
    size_t room = strlen(name) + sizeof " in " + strlen(ga_zip_path(zip));
    member *m = ga_object_new(sizeof *m + room, destroy_member);
    if (!m) return NULL;
    m->zip = ga_retain(zip);
    m->filter.read = read_member;
    snprintf(m->path, room, "%.200s in %s", name, ga_zip_path(zip));
    zip_stat_t status;
    if (lib.zip_stat_index(zip->archive, (zip_uint64_t)index, 0, &status) == 0 &&
        is_readable(zip, &status, m->path))
        m->contents = lib.zip_fopen_index(zip->archive, (zip_uint64_t)index, 0);
    if (!m->contents) failed(zip, lib.zip_get_error(zip->archive));
    ga_file *file = ga_failed() ? NULL : ga_file_through(m->path, &m->filter);
    if (file) file->status = (struct stat){.st_mode = S_IFREG, .st_size = (off_t)status.size};
    return file;
}

// Writing.

static bool add(ga_zip *zip, const ga_zip_entry *entry, bool deflated) {
    // The format's first day, so that the same arrays give the same file.
    time_t date = mktime(&(struct tm){.tm_year = 80, .tm_mday = 1, .tm_hour = 12, .tm_isdst = -1});
    const zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)entry->head, entry->head_bytes},
                                           {(zip_uint8_t *)entry->body, entry->body_bytes}};
    zip_source_t *source = lib.zip_source_buffer_fragment(zip->archive, parts, entry->body_bytes ? 2 : 1, 0);
    zip_int64_t index = source ? lib.zip_file_add(zip->archive, entry->name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) lib.zip_source_free(source);
    if (index >= 0 && lib.zip_file_set_mtime(zip->archive, (zip_uint64_t)index, date, 0) == 0 &&
        lib.zip_set_file_compression(zip->archive, (zip_uint64_t)index,
                                     deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                     deflated ? ZLIB_USUAL_LEVEL : 0) == 0)
        return true;
    zip_error_t *error = lib.zip_get_error(zip->archive);
    ga_check(lib.zip_error_code_zip(error) != ZIP_ER_EXISTS, AF_ERR_ARG, "the name %.200s is given twice",
             entry->name);
    ga_check(lib.zip_error_code_zip(error) != ZIP_ER_INVAL, AF_ERR_ARG, "the name %.200s is not UTF-8",
             entry->name);
    return failed(zip, error);
}

static void finish(void *data) {
    ga_zip *zip = data;
    if (lib.zip_close(zip->archive) == 0)
        zip->archive = NULL;
    else
        failed(zip, lib.zip_get_error(zip->archive));
}

void ga_write_zip(const char *path, size_t count, const ga_zip_entry *entries, bool deflated) {
    // libzip goes back to fill in each member's header.
    if (!ga_check(!ga_is_stream(path), AF_ERR_ARG, "%s is not a regular file, which an archive must be",
                  path))
        return;
    ga_zip *zip = new_zip(ga_file_create(path, AF_ERR_ARG), true);
    if (!zip) return;
    for (size_t i = 0; i < count; i++)
        if (!add(zip, &entries[i], deflated)) return;
    ga_with_stack(GA_VENDOR_STACK, finish, zip);
    ga_file_commit(zip->file);
}
