#include "core/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/gate.h"
#include "core/spin.h"

static ga_file *cannot(af_err code, const char *action, const char *path) {
    ga_fail(code, "cannot %s %s: %m", action, path);
    return NULL;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Opening and closing.

static ga_file *newest;
static atomic_flag list_lock;

// A child has none of the threads that would close them, and would hold their locks and pipes until it ended.
static void close_all_in_child(void) {
    for (ga_file *file = newest; file; file = file->older) {
        if (file->descriptor >= 0) close(file->descriptor);
        file->descriptor = -1;
    }
    ga_unlock(&list_lock);
}

__attribute__((constructor)) static void on_load(void) { pthread_atfork(NULL, NULL, close_all_in_child); }

static void destroy_file(ga_object *object) {
    ga_file *file = (ga_file *)object, **link = &newest;
    // Closing would not unlock it while a child that is about to exec has a copy.
    if (file->locked) flock(file->descriptor, LOCK_UN);
    ga_lock(&list_lock);
    while (*link && *link != file) link = &(*link)->older;
    if (*link) *link = file->older;
    ga_unlock(&list_lock);
    if (file->descriptor >= 0) close(file->descriptor);
    if (*file->temporary) unlink(file->temporary);
    free(file);
}

// A reader that seeks wastes most of a large buffer, and one that does not makes fewer system calls with it.
enum { SMALL_BUFFER = 1 << 12, LARGE_BUFFER = 1 << 16 };

static ga_file *new_file(const char *path, size_t capacity) {
    ga_file *file = ga_object_new(sizeof *file + capacity + GA_FILE_PADDING, destroy_file);
    if (!file) return NULL;
    file->capacity = capacity;
    file->path = path;
    file->descriptor = -1;
    ga_lock(&list_lock);
    file->older = newest;
    newest = file;
    ga_unlock(&list_lock);
    return file;
}

static bool open_as(ga_file *file, const char *name, int flags, mode_t mode) {
    file->descriptor = TEMP_FAILURE_RETRY(open(name, flags | O_CLOEXEC | O_NOCTTY, mode));
    return file->descriptor >= 0;
}

static ga_file *open_file(const char *path, int flags, size_t capacity, af_err code) {
    ga_file *file = new_file(path, capacity);
    if (!file) return NULL;
    if (!open_as(file, path, flags, 0666) || fstat(file->descriptor, &file->status) != 0)
        return cannot(code, "open", path);
    return ga_check(!S_ISDIR(file->status.st_mode), code, "%s is a directory", path) ? file : NULL;
}

static ga_file *open_regular(const char *path, int flags, af_err code) {
    // A named pipe would block before it could be refused.
    ga_file *file = open_file(path, flags | O_NONBLOCK, SMALL_BUFFER, code);
    return file && ga_check(S_ISREG(file->status.st_mode), code, "%s is not a regular file", path) ? file
                                                                                                   : NULL;
}

ga_file *ga_file_open(const char *path, af_err code) { return open_file(path, O_RDONLY, LARGE_BUFFER, code); }
ga_file *ga_file_open_regular(const char *path, af_err code) { return open_regular(path, O_RDONLY, code); }

ga_file *ga_file_open_locked(const char *path, af_err code) {
    size_t mark = ga_scope();
    for (ga_file *file; (file = open_regular(path, O_RDWR | O_CREAT, code)); ga_scope_end(mark, NULL)) {
        ga_gate_call_end(); // fork() need not wait for this
        file->locked = TEMP_FAILURE_RETRY(flock(file->descriptor, LOCK_EX)) == 0;
        int error = errno;
        ga_gate_call_begin();
        errno = error;
        if (!file->locked || fstat(file->descriptor, &file->status) != 0)
            return cannot(AF_ERR_RUNTIME, "lock", path);
        // The writer before may have replaced or removed it.
        struct stat named;
        if (stat(path, &named) == 0 && is_same_file(&named, &file->status)) return file;
    }
    return NULL;
}

ga_file *ga_file_through(const char *path, ga_filter *filter) {
    ga_file *file = new_file(path, filter->read ? LARGE_BUFFER : 0);
    if (file) file->filter = filter;
    return file;
}

typedef struct {
    ga_filter filter;
    ga_file *file;
} relay;

static void destroy_relay(ga_object *object) { free(object); }

static size_t read_relayed(ga_filter *filter, void *to, size_t bytes) {
    return ga_file_read(((relay *)filter)->file, to, bytes);
}

ga_file *ga_file_buffered(ga_file *file, size_t capacity) {
    relay *r = ga_object_new(sizeof *r, destroy_relay);
    ga_file *outer = r ? new_file(file->path, capacity) : NULL;
    if (!outer) return NULL;
    r->filter.read = read_relayed;
    r->file = file;
    outer->filter = &r->filter;
    outer->status = file->status;
    return outer;
}

// Reading.

static size_t read_some(ga_file *file, void *to, size_t bytes) {
    if (ga_failed()) return 0;
    if (file->filter) return file->filter->read(file->filter, to, bytes);
    ssize_t got = TEMP_FAILURE_RETRY(read(file->descriptor, to, bytes));
    if (got < 0) cannot(AF_ERR_RUNTIME, "read", file->path);
    return got < 0 ? 0 : (size_t)got;
}

static void empty_buffer(ga_file *file, off_t start) {
    file->start = start;
    file->next = file->end = 0;
    file->buffer[0] = 0;
}

// Reads on from the end of the buffer, which it empties.
static size_t fetch(ga_file *file, void *to, size_t bytes) {
    empty_buffer(file, file->start + (off_t)file->end);
    return read_some(file, to, bytes);
}

static bool top_up(ga_file *file) {
    size_t got = read_some(file, file->buffer + file->end, file->capacity - file->end);
    file->end += got;
    file->buffer[file->end] = 0;
    return got > 0;
}

bool ga_file_refill(ga_file *file) {
    empty_buffer(file, file->start + (off_t)file->end);
    return top_up(file);
}

bool ga_file_starts_with(ga_file *file, const char *magic) {
    size_t length = strlen(magic);
    while (file->end < length && top_up(file)) continue;
    return file->end >= length && memcmp(file->buffer, magic, length) == 0;
}

size_t ga_file_read(ga_file *file, void *to, size_t bytes) {
    size_t done = 0;
    for (size_t got = 1; got && done < bytes && !ga_failed(); done += got) {
        if (file->next == file->end && bytes - done >= file->capacity) {
            got = fetch(file, (char *)to + done, bytes - done);
            file->start += (off_t)got;
        } else {
            if (file->next == file->end) ga_file_refill(file);
            got = (size_t)ga_min((dim_t)(bytes - done), (dim_t)(file->end - file->next));
            memcpy((char *)to + done, file->buffer + file->next, got);
            file->next += got;
        }
    }
    return done;
}

void ga_file_seek(ga_file *file, off_t position) {
    if (ga_failed()) return;
    // One that is written has no buffer, and keeps no count.
    if (file->capacity && position >= file->start && position <= file->start + (off_t)file->end) {
        file->next = (size_t)(position - file->start);
        return;
    }
    empty_buffer(file, position);
    if (lseek(file->descriptor, position, SEEK_SET) < 0) cannot(AF_ERR_RUNTIME, "move in", file->path);
}

// Writing.

static bool wait_for_room(int descriptor) {
    return TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1)) > 0;
}

static bool write_fully(int descriptor, const char *from, size_t bytes) {
    while (bytes) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, from, bytes));
        if (written < 0 && errno == EAGAIN && wait_for_room(descriptor)) continue;
        if (written < 0) return false;
        from += written;
        bytes -= (size_t)written;
    }
    return true;
}

bool ga_write_all(int descriptor, const void *from, size_t bytes) {
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    bool written = write_fully(descriptor, from, bytes);
    int error = errno;
    if (!written && (error == EPIPE || error == EFBIG))
        TEMP_FAILURE_RETRY(sigtimedwait(&fatal, NULL, &(struct timespec){0}));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return written;
}

// stdio drops its buffer if a signal interrupts a write, so the wait for a full pipe comes first.
static bool flush(FILE *stream) {
    return !__fpending(stream) || (wait_for_room(fileno(stream)) && !fflush(stream));
}

bool ga_write_stdio(FILE *stream, const void *from, size_t bytes) {
    flockfile(stream);
    // A stream in memory has no descriptor.
    bool written = fileno(stream) < 0 ? fwrite(from, 1, bytes, stream) == bytes && !fflush(stream)
                                      : flush(stream) && write_fully(fileno(stream), from, bytes);
    funlockfile(stream);
    return written;
}

void ga_file_write(ga_file *file, const void *from, size_t bytes) {
    if (ga_failed()) return;
    if (file->filter)
        file->filter->write(file->filter, from, bytes);
    else if (!ga_write_all(file->descriptor, from, bytes))
        cannot(AF_ERR_RUNTIME, "write", file->path);
}

// What a path leads to.

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

// A link in /proc stands for an open file, whatever name it shows.
static bool is_in_proc(const char *link, char folder[PATH_MAX]) {
    struct statfs system;
    snprintf(folder, PATH_MAX, "%.*s.", folder_length(link), link);
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

typedef enum { TO_NOWHERE, TO_NAME, TO_DESCRIPTOR } link_end;

// Unlike realpath(), this follows a link to a file that is yet to be made, and stops at a descriptor's.
static link_end follow_links(char target[PATH_MAX], const char *path) {
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX];
    for (int hops = 0, folder = 0; hops < MOST_LINKS; hops++) {
        errno = ENAMETOOLONG;
        if (snprintf(target + folder, PATH_MAX - folder, "%s", path) >= PATH_MAX - folder) return TO_NOWHERE;
        bool in_proc = is_in_proc(target, link);
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0) return errno == EINVAL || errno == ENOENT ? TO_NAME : TO_NOWHERE;
        if (in_proc) return TO_DESCRIPTOR;
        link[length] = 0;
        folder = *link == '/' ? 0 : folder_length(target);
        path = link;
    }
    errno = ELOOP;
    return TO_NOWHERE;
}

bool ga_is_stream(const char *path) {
    char target[PATH_MAX];
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || follow_links(target, path) == TO_DESCRIPTOR);
}

int ga_named_descriptor(const char *path) {
    char target[PATH_MAX], *end = NULL;
    if (follow_links(target, path) != TO_DESCRIPTOR) return -1;
    int descriptor = (int)strtol(target + folder_length(target), &end, 10);
    // The link may be another process's.
    struct stat own, named;
    if (*end || fstat(descriptor, &own) != 0 || stat(path, &named) != 0 || !is_same_file(&own, &named))
        return -1;
    if (descriptor == fileno(stdout)) ga_write_stdio(stdout, "", 0);
    if (descriptor == fileno(stderr)) ga_write_stdio(stderr, "", 0);
    return descriptor;
}

// Creating.

static ga_file *open_stream(ga_file *file, mode_t kind, af_err code) {
    if (!ga_check(!S_ISDIR(kind) && !S_ISBLK(kind), code, "%s is not a regular file", file->path))
        return NULL;
    // A copy shares the descriptor's position, so what the program writes before and after stays in order.
    int own = ga_named_descriptor(file->path);
    if (own >= 0)
        file->descriptor = fcntl(own, F_DUPFD_CLOEXEC, 0);
    else
        open_as(file, file->path, O_WRONLY | O_APPEND | O_NONBLOCK, 0);
    if (file->descriptor >= 0) return file;
    if (errno == ENXIO) ga_fail(code, "%s is not a regular file, and nothing is reading from it", file->path);
    return cannot(code, "write", file->path);
}

// Where there is such a list, the group's permission bits alone would grant more than it does.
static bool copy_access_list(int descriptor, const char *path) {
    static const char name[] = "system.posix_acl_access";
    ssize_t bytes = getxattr(path, name, NULL, 0);
    if (bytes <= 0) {
        fremovexattr(descriptor, name); // the folder may have handed one down
        return true;
    }
    void *list = ga_scratch((size_t)bytes);
    return list && getxattr(path, name, list, (size_t)bytes) == bytes &&
           fsetxattr(descriptor, name, list, (size_t)bytes, 0) == 0;
}

static bool copy_permissions(int descriptor, const char *path, const struct stat *old) {
    mode_t mode = old->st_mode & 0777;
    struct stat made;
    if (fstat(descriptor, &made) != 0) return false;
    bool same_group = made.st_gid == old->st_gid || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    // Another group gets no more than everyone had.
    if (!same_group || !copy_access_list(descriptor, path)) mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    if (fchmod(descriptor, mode) != 0) return false;
    // Only a privileged process may give a file away, and others keep it.
    if (made.st_uid != old->st_uid) (void)!fchown(descriptor, old->st_uid, (gid_t)-1);
    return true;
}

ga_file *ga_file_create(const char *path, af_err code) {
    ga_file *file = new_file(path, 0);
    if (!file) return NULL;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && ga_is_stream(path)) return open_stream(file, old.st_mode, code);
    unsigned long long tag;
    if (follow_links(file->target, path) != TO_NAME || (exists && eaccess(path, W_OK) != 0) ||
        getentropy(&tag, sizeof tag) != 0)
        return cannot(code, "write", path);

    // mkstemp() would not give a new file the permissions that the umask allows.
    snprintf(file->temporary, sizeof file->temporary, "%.*s.gpuarray-%016llx", folder_length(file->target),
             file->target, tag);
    if (!open_as(file, file->temporary, O_WRONLY | O_CREAT | O_EXCL, exists ? 0600 : 0666)) {
        *file->temporary = 0;
        return cannot(code, "make a temporary file beside", path);
    }
    return !exists || copy_permissions(file->descriptor, path, &old) ? file
                                                                     : cannot(AF_ERR_RUNTIME, "write", path);
}

void ga_file_commit(ga_file *file) {
    if (!ga_failed() && file->filter) file->filter->commit(file->filter);
    if (ga_failed() || !*file->temporary) return;
    if (TEMP_FAILURE_RETRY(fsync(file->descriptor)) == 0 && rename(file->temporary, file->target) == 0)
        *file->temporary = 0;
    else
        cannot(AF_ERR_RUNTIME, "write", file->path);
}

void ga_swap_bytes(void *data, size_t bytes, size_t word) {
    for (char *at = data, *end = at + bytes; at < end && word > 1; at += word)
        for (size_t i = 0, j = word - 1; i < j; i++, j--) {
            char byte = at[i];
            at[i] = at[j];
            at[j] = byte;
        }
}
