// An entry is one file: a header, the compiler, the source and the binary. Its name is only a hash of the
// key, so reading compares the whole key. Nothing is synced, since the checksum catches what a crash leaves.
#include "core/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "core/call.h"
#include "core/settings.h"

#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define ENTRY_PATTERN "gpuarray-" HEX4 HEX4 HEX4 HEX4 ".kernel"
#define MAGIC UINT64_C(0x316c6e72656b6167) // "gakernl1"
#define HASH_START UINT64_C(0xcbf29ce484222325)

enum {
    NAME_BYTES = 48,
    PATH_BYTES = PATH_MAX + NAME_BYTES,
    BLOCK = 4096,        // what file systems round a file's size up to
    STALE_SECONDS = 600, // a temporary file this old has lost its writer
    SWEEPS = 8,          // while the limit's worth is written, so that few writes list the folder
};

typedef struct {
    uint64_t magic, compiler_bytes, source_bytes, checksum; // of the binary
} header;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char chosen[PATH_MAX];
static bool is_chosen;

// A thread that is compiling may hold it at a fork, but only to read.
static void free_mutex(void) { mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER; }
__attribute__((constructor)) static void on_load(void) { pthread_atfork(NULL, NULL, free_mutex); }

static const char *variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static const char *folder_from_environment(void) { return variable("AF_JIT_KERNEL_CACHE_DIRECTORY"); }

// False, with an empty path, if there is no folder.
static bool get_folder(char path[PATH_MAX]) {
    const char *given = folder_from_environment(), *caches = variable("XDG_CACHE_HOME"),
               *home = variable("HOME");
    int length = 0;
    pthread_mutex_lock(&mutex);
    if (is_chosen || given)
        length = snprintf(path, PATH_MAX, "%s", is_chosen ? chosen : given);
    else if (caches || home)
        length = snprintf(path, PATH_MAX, "%s%s/gpuarray", caches ? caches : home, caches ? "" : "/.cache");
    pthread_mutex_unlock(&mutex);
    if (length <= 0 || length >= PATH_MAX) path[0] = 0;
    return path[0];
}

void ga_disk_folder(ga_text *path) {
    char folder[PATH_MAX];
    get_folder(folder);
    ga_printf(path, "%s", folder);
}

void ga_disk_set_folder(const char *path, bool override_environment) {
    size_t length = strlen(path);
    if (!ga_check(length < PATH_MAX, AF_ERR_ARG, "path has %zu bytes; expected under %d", length, PATH_MAX))
        return;
    if (!override_environment && folder_from_environment()) return;
    pthread_mutex_lock(&mutex);
    memcpy(chosen, path, length + 1);
    is_chosen = true;
    pthread_mutex_unlock(&mutex);
}

static off_t size_limit(void) {
    return ga_min(ga_env_number("AF_JIT_MAX_CACHE_MB", 0, 256), INT_MAX) * 1024 * 1024;
}

// FNV-1a.
static uint64_t hash(uint64_t sum, const void *data, size_t bytes) {
    const unsigned char *byte = data;
    for (size_t i = 0; i < bytes; i++) sum = (sum ^ byte[i]) * UINT64_C(0x100000001b3);
    return sum;
}

static void entry_path(char path[PATH_BYTES], const char *folder, const char *compiler, const char *source) {
    uint64_t name = hash(hash(HASH_START, compiler, strlen(compiler) + 1), source, strlen(source));
    snprintf(path, PATH_BYTES, "%s/gpuarray-%016" PRIx64 ".kernel", folder, name);
}

// An entry is code that will run, so it must be a file that nobody else could have written.
static bool is_only_ours(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}
static bool is_private(const struct stat *status) { return S_ISREG(status->st_mode) && is_only_ours(status); }

static bool suits(const char *folder, const ga_disk_key *key) {
    struct stat status;
    return !key->private_folder || (!stat(folder, &status) && is_only_ours(&status));
}

static int open_private(const char *path, int flags, struct stat *status) {
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (file < 0 || (!fstat(file, status) && is_private(status))) return file;
    close(file);
    return -1;
}

void *ga_disk_read(const ga_disk_key *key, size_t *bytes) {
    const char *compiler = key->compiler, *source = key->source;
    char folder[PATH_MAX], path[PATH_BYTES];
    if (!get_folder(folder) || !suits(folder, key)) return NULL;
    entry_path(path, folder, compiler, source);
    struct stat status;
    int file = open_private(path, O_RDONLY, &status);
    if (file < 0) return NULL;

    header wanted = {MAGIC, strlen(compiler), strlen(source), 0};
    size_t size = (size_t)status.st_size, start = sizeof wanted + wanted.compiler_bytes + wanted.source_bytes;
    char *entry = size > start && status.st_size <= size_limit() ? malloc(size) : NULL;
    bool good = entry && read(file, entry, size) == status.st_size;
    if (good) {
        wanted.checksum = hash(HASH_START, entry + start, size - start);
        good = !memcmp(entry, &wanted, sizeof wanted) &&
               !memcmp(entry + sizeof wanted, compiler, wanted.compiler_bytes) &&
               !memcmp(entry + start - wanted.source_bytes, source, wanted.source_bytes);
    }
    if (good) futimens(file, NULL); // sweeps go by this time
    close(file);
    if (!good) {
        free(entry);
        return NULL;
    }
    *bytes = size - start;
    return memmove(entry, entry + start, *bytes);
}

typedef struct {
    char name[NAME_BYTES];
    off_t bytes;
    struct timespec used;
} listed;

static int newest_first(const void *left, const void *right) {
    struct timespec a = ((const listed *)left)->used, b = ((const listed *)right)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec ? 1 : -1) : (int)(b.tv_nsec - a.tv_nsec);
}

// Keeps the entries used last that fit in `room`, and removes what killed writers left.
static void sweep(const char *folder, off_t room) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    listed *entries = NULL;
    size_t count = 0, capacity = 0;
    for (const struct dirent *item; (item = readdir(listing));) {
        const char *name = item->d_name;
        bool temporary = !fnmatch(ENTRY_PATTERN ".tmp??????", name, 0);
        struct stat status;
        if (!temporary && fnmatch(ENTRY_PATTERN, name, 0)) continue;
        if (fstatat(dirfd(listing), name, &status, AT_SYMLINK_NOFOLLOW) || !is_private(&status)) continue;
        if (temporary && time(NULL) - status.st_mtime > STALE_SECONDS) {
            unlinkat(dirfd(listing), name, 0);
            continue;
        }
        if (count == capacity) {
            capacity = 2 * capacity + 64;
            listed *more = realloc(entries, capacity * sizeof *entries);
            if (!more) break;
            entries = more;
        }
        entries[count] = (listed){.bytes = ga_div_up(status.st_size, BLOCK) * BLOCK, .used = status.st_mtim};
        memcpy(entries[count++].name, name, strlen(name));
    }
    if (count) qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; i < count; i++) {
        room -= entries[i].bytes;
        if (room < 0) unlinkat(dirfd(listing), entries[i].name, 0);
    }
    free(entries);
    closedir(listing);
}

// All processes append a byte to one tally for each block that they write. Its length says when a share of
// the limit has been written since the last sweep, which left that much free.
static bool make_room(const char *folder, off_t bytes) {
    static const char marks[256];
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "%s/gpuarray-%u.tally", folder, (unsigned)geteuid());
    struct stat status;
    int tally = open_private(path, O_WRONLY | O_CREAT | O_APPEND, &status);
    if (tally < 0) return false;
    off_t limit = size_limit(), share = limit / SWEEPS, blocks = ga_div_up(bytes, BLOCK);
    bool counted = blocks <= (off_t)sizeof marks && (status.st_size + blocks) * BLOCK <= share &&
                   write(tally, marks, (size_t)blocks) == blocks;
    if (!counted && !ftruncate(tally, 0)) {
        sweep(folder, limit - share - blocks * BLOCK);
        counted = true;
    }
    close(tally);
    return counted;
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
    mkdir(path, 0700);
}

void ga_disk_write(const ga_disk_key *key, const void *binary, size_t bytes) {
    const char *compiler = key->compiler, *source = key->source;
    header head = {MAGIC, strlen(compiler), strlen(source), hash(HASH_START, binary, bytes)};
    off_t size = (off_t)(sizeof head + head.compiler_bytes + head.source_bytes + bytes), limit = size_limit();
    // Writing past the process's limit on file size would end it with SIGXFSZ.
    struct rlimit allowed;
    if (getrlimit(RLIMIT_FSIZE, &allowed) || (rlim_t)ga_max(size, limit / BLOCK) > allowed.rlim_cur) return;
    char folder[PATH_MAX], path[PATH_BYTES], temporary[PATH_BYTES + sizeof ".tmpXXXXXX"];
    if (size > limit / 2 || !get_folder(folder)) return;
    make_folders(folder);
    if (!suits(folder, key) || !make_room(folder, size)) return;

    entry_path(path, folder, compiler, source);
    snprintf(temporary, sizeof temporary, "%s.tmpXXXXXX", path);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) return;
    const struct iovec parts[] = {{&head, sizeof head},
                                  {(void *)compiler, head.compiler_bytes},
                                  {(void *)source, head.source_bytes},
                                  {(void *)binary, bytes}};
    bool written = writev(file, parts, GA_LENGTH(parts)) == size;
    if (close(file) || !written || rename(temporary, path)) unlink(temporary);
}
