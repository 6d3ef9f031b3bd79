#include "io/saved.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/files.h"
#include "core/hash.h"
#include "exec/eval.h"
#include "io/saved_index.h"

typedef struct __attribute__((packed)) {
    uint8_t version;
    int32_t count;
} file_header;

// Lies between an array's key and its data.
typedef struct __attribute__((packed)) {
    int64_t size; // of all that follows it, up to the next array
    uint8_t type;
    int64_t dims[AF_MAX_DIMS];
} array_header;

enum { VERSION = 1, HEADER_TAIL = sizeof(array_header) - sizeof(int64_t) };

typedef struct {
    af_dtype type;
    ga_shape shape;
    size_t bytes;
} contents;

static bool system_error(af_err code, const char *action, const char *path) {
    return ga_fail(code, "cannot %s %s: %m", action, path);
}

static off_t bytes_left(const ga_file *f) { return f->status.st_size - ga_file_position(f); }

static bool holds(const ga_file *f, int64_t bytes) {
    return ga_check(bytes <= bytes_left(f), AF_ERR_ARG,
                    "%s is cut off or damaged: %lld bytes should follow byte %lld, but it has %lld in all",
                    f->path, (long long)bytes, (long long)ga_file_position(f), (long long)f->status.st_size);
}

static bool take(ga_file *f, void *to, size_t bytes) {
    return holds(f, (int64_t)bytes) && ga_check(ga_file_read(f, to, bytes) == bytes, AF_ERR_ARG,
                                                "%s was cut off while it was being read", f->path);
}

static void skip(ga_file *f, size_t bytes) {
    if (holds(f, (int64_t)bytes)) ga_file_seek(f, ga_file_position(f) + (off_t)bytes);
}

// Returns the number of arrays; 0 after a failure, when `f` may be null.
static int read_file_header(ga_file *f) {
    file_header header;
    if (!f || !ga_check(f->status.st_size > 0, AF_ERR_ARG, "%s is empty", f->path) ||
        !take(f, &header, sizeof header))
        return 0;
    // An append may have ended since the file was opened.
    if (fstat(f->descriptor, &f->status) != 0) system_error(AF_ERR_RUNTIME, "read", f->path);
    ga_check(header.version == VERSION && header.count >= 0, AF_ERR_ARG,
             "%s is not a file of saved arrays: its version is %d and its count %d", f->path, header.version,
             header.count);
    return ga_failed() ? 0 : header.count;
}

// Reads a key and tells whether it is the one wanted. That and `hash` may be null.
static bool read_key(ga_file *f, const char *wanted, uint64_t *hash) {
    int32_t length;
    if (!take(f, &length, sizeof length)) return false;
    if (length < 0) return ga_fail(AF_ERR_ARG, "%s is damaged: a key has length %d", f->path, length);
    bool may_be = wanted && strlen(wanted) == (size_t)length;
    if (!may_be && !hash) {
        skip(f, (size_t)length);
        return false;
    }
    size_t mark = ga_scope();
    char *key = holds(f, length) ? ga_temp((size_t)length + 1) : NULL;
    bool taken = key && take(f, key, (size_t)length);
    if (taken && hash) *hash = ga_hash(key, (size_t)length);
    bool equal = taken && may_be && memcmp(key, wanted, (size_t)length) == 0;
    ga_scope_end(mark, NULL);
    return equal;
}

// True if the header agrees with itself.
static bool read_array_header(ga_file *f, int index, contents *array) {
    array_header header;
    if (!take(f, &header, sizeof header)) return false;
    array->type = (af_dtype)header.type;
    if (!ga_is_type(array->type) || ga_is_half(array->type))
        return ga_fail(AF_ERR_ARG, "%s is damaged: array %d has type %d", f->path, index, header.type);
    array->shape = GA_SHAPE(header.dims[0], header.dims[1], header.dims[2], header.dims[3]);
    dim_t count = ga_count(array->shape), bytes = count * (dim_t)ga_size(array->type);
    if (count < 0 || header.size != HEADER_TAIL + bytes)
        return ga_fail(AF_ERR_ARG, "%s is damaged: array %d is %s %s but has size %lld", f->path, index,
                       ga_types[array->type].name, GA_TEXT_OF(array->shape), (long long)header.size);
    array->bytes = (size_t)bytes;
    return true;
}

// One call's way through a file.
typedef struct {
    ga_file *file;
    int count;
    ga_saved_index *index; // or null
    ga_saved_place place;  // of the array that was reached last
    contents array;
} search;

// Goes from the start of an array to its data, and tells whether it has this key, which may be null.
static bool reach_data(search *s, int number, const char *key) {
    s->place = (ga_saved_place){number, .start = ga_file_position(s->file)};
    bool equal = read_key(s->file, key, s->index ? &s->place.key_hash : NULL);
    if (read_array_header(s->file, number, &s->array) && holds(s->file, (int64_t)s->array.bytes))
        s->place.end = ga_file_position(s->file) + (off_t)s->array.bytes;
    return equal;
}

// Goes to the start of the nearest array that the index knows, and returns its number. Not every change moves
// a file's times, as one through a mapping shows, so that array must still be what was noted.
static int skip_ahead(search *s, const char *key, int64_t number) {
    ga_saved_place noted;
    if (!s->index || !ga_nearest_place(s->index, key, number, &noted)) return 0;
    ga_file_seek(s->file, noted.start);
    reach_data(s, noted.number, NULL);
    ga_recover_from(AF_ERR_ARG);
    bool same = s->place.end == noted.end && s->place.key_hash == noted.key_hash;
    if (!same) ga_forget_places(s->index);
    ga_file_seek(s->file, same ? noted.start : (off_t)sizeof(file_header));
    return same ? noted.number : 0;
}

// Goes on from the start of array `first` to the data of the next with this key or number, and returns its
// position. If there is none it returns -1, having passed the last array.
static int seek_from(search *s, int first, const char *key, int64_t number) {
    for (int i = first; i < s->count; i++) {
        bool found = reach_data(s, i, key) || i == number;
        if (s->index && !ga_failed()) ga_note_place(s->index, s->place);
        if (ga_failed()) break;
        if (found) return i;
        ga_file_seek(s->file, s->place.end);
    }
    return -1;
}

// The same from the first array. An index only says where to look, and never that a key is absent.
static int seek_array(search *s, const char *key, int64_t number) {
    int first = skip_ahead(s, key, number), found = seek_from(s, first, key, number);
    if (found >= 0 || !first || ga_failed()) return found;
    ga_file_seek(s->file, sizeof(file_header));
    return seek_from(s, 0, key, number);
}

static search open_to_read(const char *path) {
    int64_t opened = ga_nanoseconds();
    search s = {.file = ga_file_open_regular(path, AF_ERR_ARG)};
    s.count = read_file_header(s.file);
    if (s.count) s.index = ga_settled_index(&s.file->status, s.count, opened);
    return s;
}

int ga_find_saved(const char *path, const char *key) {
    search s = open_to_read(path);
    return seek_array(&s, key, -1);
}

ga_array *ga_read_saved(const char *path, const char *key, unsigned index) {
    search s = open_to_read(path);
    if (seek_array(&s, key, key ? -1 : (int64_t)index) < 0)
        return key ? ga_reject(AF_ERR_INVALID_ARRAY, "%s has no array with the key \"%s\"", path, key)
                   : ga_reject(AF_ERR_ARG, "index is %u, but the number of arrays in %s is %d", index, path,
                               s.count);
    void *data = ga_temp(s.array.bytes + 1);
    return data && take(s.file, data, s.array.bytes) ? ga_from_host(s.array.type, s.array.shape, data)
                                                     : ga_none();
}

// An array as the file stores it, from its key's length to its data.
typedef struct {
    char *bytes;
    size_t size;
} record;

static record make_record(const char *key, ga_array *x) {
    size_t length = strlen(key), bytes = ga_bytes(x);
    ga_check(length <= INT32_MAX, AF_ERR_ARG, "key is longer than %d bytes", INT32_MAX);
    array_header header = {
        HEADER_TAIL + (int64_t)bytes, (uint8_t)x->type, {x->dims[0], x->dims[1], x->dims[2], x->dims[3]}};
    record r = {.size = sizeof(int32_t) + length + sizeof header + bytes};
    r.bytes = ga_temp(r.size);
    if (!r.bytes) return r;
    char *at = mempcpy(r.bytes, &(int32_t){(int32_t)length}, sizeof(int32_t));
    at = mempcpy(at, key, length);
    ga_to_host(mempcpy(at, &header, sizeof header), x);
    return r;
}

static bool put(int descriptor, off_t at, const void *bytes, size_t size) {
    return lseek(descriptor, at, SEEK_SET) == at && ga_write_all(descriptor, bytes, size);
}

static bool cut(int descriptor, off_t size) { return TEMP_FAILURE_RETRY(ftruncate(descriptor, size)) == 0; }

static bool put_count(int descriptor, int count) {
    return put(descriptor, 0, &(file_header){VERSION, count}, sizeof(file_header));
}

static bool only_zeros_follow(ga_file *f) {
    int byte = 0;
    while (byte == 0) byte = ga_file_byte(f);
    return byte == EOF;
}

// Whether the rest of the file is the start of one array, as an append that was interrupted leaves it. Five
// bytes are all that mark this format, so with no array before, a whole header must vouch for it.
static bool is_unfinished_array(ga_file *f, int count) {
    enum { LONGEST_LIKELY_KEY = 1 << 16 }; // any four letters of text make a greater length
    off_t start = ga_file_position(f);
    // A power cut may leave the new length without the bytes.
    if (count && only_zeros_follow(f)) return true;
    ga_file_seek(f, start);
    int32_t length = 0;
    if (ga_file_read(f, &length, sizeof length) < sizeof length) return count > 0;
    if (length < 0) return false;
    for (off_t i = ga_min(length, bytes_left(f)); i > 0; i--)
        if (ga_file_byte(f) <= 0) return false;
    if (bytes_left(f) < (off_t)sizeof(array_header)) return count && length <= LONGEST_LIKELY_KEY;
    contents array = {0};
    if (read_array_header(f, count, &array)) return bytes_left(f) <= (off_t)array.bytes;
    ga_recover_from(AF_ERR_ARG);
    return false;
}

// Where the next array goes.
static off_t find_end(ga_file *f, int count) {
    if (ga_was_appended(&f->status, count)) return f->status.st_size;
    seek_from(&(search){.file = f, .count = count}, 0, NULL, -1);
    off_t end = ga_file_position(f);
    if (!ga_failed() && bytes_left(f) && !is_unfinished_array(f, count))
        ga_fail(AF_ERR_ARG, "%s is not a file of saved arrays, or has other data after them, from byte %lld",
                f->path, (long long)end);
    return end;
}

// The count changes last, and readers ignore what lies past the arrays that it counts.
static int add_record(ga_file *f, record r) {
    bool blank = f->status.st_size == 0;
    int count = blank ? 0 : read_file_header(f), descriptor = f->descriptor;
    off_t end = blank ? (off_t)sizeof(file_header) : find_end(f, count);
    if (!ga_check(count < INT32_MAX, AF_ERR_SIZE, "%s is full", f->path)) return 0;

    if ((!blank || put_count(descriptor, 0)) && cut(descriptor, end) &&
        put(descriptor, end, r.bytes, r.size) && TEMP_FAILURE_RETRY(fdatasync(descriptor)) == 0 &&
        put_count(descriptor, count + 1)) {
        if (fstat(descriptor, &f->status) == 0) ga_note_append(&f->status, count + 1);
    } else {
        system_error(AF_ERR_RUNTIME, "write", f->path);
        cut(descriptor, blank ? 0 : end);
    }
    return count;
}

// Returns the array's position, as add_record() does.
static int write_alone(const char *path, record r) {
    ga_file *f = ga_file_create(path, AF_ERR_ARG);
    ga_file_write(f, &(file_header){VERSION, 1}, sizeof(file_header));
    ga_file_write(f, r.bytes, r.size);
    ga_file_commit(f);
    return 0;
}

int ga_save(const char *path, const char *key, ga_array *x, bool append) {
    record r = make_record(key, x);
    if (!append && ga_is_stream(path)) return write_alone(path, r);
    int descriptor = ga_named_descriptor(path);
    bool existed = access(path, F_OK) == 0;
    ga_file *f = ga_file_open_locked(path, AF_ERR_ARG);
    if (!f) return 0;
    bool blank = f->status.st_size == 0;
    bool in_place = append || (blank && f->status.st_nlink == 1);
    int position = in_place ? add_record(f, r) : write_alone(path, r);
    // What the program writes there next must not land on the array.
    if (descriptor >= 0 && !ga_failed()) lseek(descriptor, 0, SEEK_END);
    char target[PATH_MAX];
    if (ga_failed() && blank && !existed && realpath(path, target)) unlink(target);
    return position;
}
