// Files that close with the call, and writes that happen whole or not at all. No signal interrupts them, and
// no child process inherits them. They do without stdio, whose buffers a forked child would flush or rewind.
#pragma once

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/call.h"

// A null follows the bytes in a file's buffer, and a parser may load this many from there on.
enum { GA_FILE_PADDING = 32 };

// What stands between a ga_file and the system, such as a decompressor. Failures fail the call.
typedef struct ga_filter {
    ga_object object;
    size_t (*read)(struct ga_filter *filter, void *to, size_t bytes); // some of them, or 0 at the end
    void (*write)(struct ga_filter *filter, const void *from, size_t bytes);
    void (*commit)(struct ga_filter *filter);
} ga_filter;

typedef struct ga_file {
    ga_object object;
    int descriptor;
    ga_filter *filter; // in its place
    const char *path;
    struct stat status; // of one that is read, when it was opened or locked
    bool locked;
    struct ga_file *older; // the process's next open file

    char temporary[PATH_MAX + 32], target[PATH_MAX]; // of one that will replace another

    off_t start; // where the buffer's bytes lie in the file
    size_t next, end, capacity;
    unsigned char buffer[];
} ga_file;

// These four give a temporary of the call, or NULL and the error `code`.

// For reading. It may be a pipe.
ga_file *ga_file_open(const char *path, af_err code);
ga_file *ga_file_open_regular(const char *path, af_err code);
// A regular file, for changing in place once other threads and processes have had their turn. It is made if
// there is none.
ga_file *ga_file_open_locked(const char *path, af_err code);
// Starts a file that will take the place of `path`, which stays as it is until ga_file_commit(). Symbolic
// links are followed, and the owner and permissions kept. A stream is written to directly instead.
ga_file *ga_file_create(const char *path, af_err code);

// A temporary of the call that reads or writes through the filter; NULL on failure. `path` is for messages.
ga_file *ga_file_through(const char *path, ga_filter *filter);

// The same for reading the rest of a file through a buffer of this size, which is filled to the brim.
ga_file *ga_file_buffered(ga_file *file, size_t capacity);

// Whether a path cannot be replaced: a pipe, a device, or a descriptor's name such as /dev/stdout.
bool ga_is_stream(const char *path);
// The descriptor of this process that a path names, or -1. What stdio holds for it is written out.
int ga_named_descriptor(const char *path);

// After a failure these do nothing, and `file` may be null. Reading gives fewer bytes at the end.
size_t ga_file_read(ga_file *file, void *to, size_t bytes);
void ga_file_write(ga_file *file, const void *from, size_t bytes);
void ga_file_commit(ga_file *file);

// Where the next read starts. Only a regular file with no filter can be moved in, to read or to write.
static inline off_t ga_file_position(const ga_file *file) { return file->start + (off_t)file->next; }
void ga_file_seek(ga_file *file, off_t position);

// Whether a file that is yet to be read starts with these few bytes. They are left to be read.
bool ga_file_starts_with(ga_file *file, const char *magic);
// Reads into a buffer that is used up. False at the end or on failure.
bool ga_file_refill(ga_file *file);
// The next byte, or EOF. The first leaves it to be read.
static inline int ga_file_peek(ga_file *file) {
    return file->next < file->end || ga_file_refill(file) ? file->buffer[file->next] : EOF;
}
static inline int ga_file_byte(ga_file *file) {
    return file->next < file->end || ga_file_refill(file) ? file->buffer[file->next++] : EOF;
}

// These give false and set errno. A pipe that nobody reads, or a limit on file size, raises no signal.
bool ga_write_all(int descriptor, const void *from, size_t bytes);
// Writes after what the program has put in the stream.
bool ga_write_stdio(FILE *stream, const void *from, size_t bytes);

#define GA_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
// Reverses the bytes of each word.
void ga_swap_bytes(void *data, size_t bytes, size_t word);
