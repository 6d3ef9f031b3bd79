// The kernel cache on disk gives back exactly what was stored, or nothing.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/disk_cache.h"
#include "threads/folder.h"

enum { SMALL = 40, LARGE = 50000, NOBODY = 65534 };

static enum { WHOLE, SHORT, NO_SPACE, KILLED } writes;

// Takes the place of the C library's, to stop a write halfway.
ssize_t writev(int file, const struct iovec *parts, int count) {
    ssize_t written = syscall(SYS_writev, file, parts, writes == WHOLE ? count : count / 2);
    if (writes == KILLED) raise(SIGKILL);
    if (writes != NO_SPACE) return written;
    errno = ENOSPC;
    return -1;
}

typedef struct {
    char source[32], binary[LARGE];
} kernel;

static const kernel *kernel_of(int number) {
    static kernel k;
    snprintf(k.source, sizeof k.source, "kernel %d", number);
    for (int i = 0; i < LARGE; i++) k.binary[i] = (char)(i * 7 + number);
    return &k;
}

static void store(int number, size_t bytes) {
    const kernel *k = kernel_of(number);
    ga_disk_write(&(ga_disk_key){"compiler", k->source, false}, k->binary, bytes);
}

static bool is_stored(int number, size_t bytes) {
    const kernel *k = kernel_of(number);
    size_t size = 0;
    void *binary = ga_disk_read(&(ga_disk_key){"compiler", k->source, false}, &size);
    bool found =
        binary && CHECK_THAT(size == bytes && !memcmp(binary, k->binary, bytes), "entry %d is wrong", number);
    free(binary);
    return found;
}

static void is_private(const char *path) {
    struct stat status;
    CHECK(!stat(path, &status) && !(status.st_mode & 077));
}

TEST(DiskCache, KeepsAPrivateEntryUnderItsWholeKey) {
    open_folder();
    OK(af_set_kernel_cache_directory(in_folder("new/with space"), true));
    CHECK(!is_stored(1, SMALL));
    store(1, SMALL);
    size_t size = 0;
    CHECK(is_stored(1, SMALL) && !is_stored(2, SMALL) &&
          !ga_disk_read(&(ga_disk_key){"another", "kernel 1", false}, &size));
    CHECK(each_file("new/*", is_private) == 1 && each_file("new/*/*.kernel", is_private) == 1);
    remove_folder();
}

static void damage_every_byte(const char *path) {
    char bytes[256];
    int file = open(path, O_RDWR);
    ssize_t size = read(file, bytes, sizeof bytes);
    for (off_t at = 0; at < size; at++) {
        CHECK(pwrite(file, &(char){(char)(bytes[at] ^ 1)}, 1, at) == 1 && !is_stored(1, SMALL));
        CHECK(!ftruncate(file, at) && !is_stored(1, SMALL));
        CHECK(pwrite(file, bytes, (size_t)size, 0) == size && is_stored(1, SMALL));
    }
    CHECK(!ftruncate(file, size + 1) && !is_stored(1, SMALL));
    close(file);
}

static void let_others_write(const char *path) { CHECK(!chmod(path, 0666)); }
static void replace_with_pipe(const char *path) { CHECK(!unlink(path) && !mkfifo(path, 0600)); }

TEST(DiskCache, ADamagedEntryIsIgnoredAndReplaced) {
    void (*const damages[])(const char *) = {damage_every_byte, let_others_write, replace_with_pipe};
    open_folder();
    store(1, SMALL);
    for (int i = 0; i < LENGTH(damages); i++) {
        CHECK(each_file("*.kernel", damages[i]) == 1 && !is_stored(1, SMALL));
        store(1, SMALL);
        CHECK(is_stored(1, SMALL));
    }
    remove_folder();
}

static void store_under_a_file_size_limit(void) {
    CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGE / 2, LARGE / 2}));
    store(2, LARGE);
}

TEST(DiskCache, AFullDiskLeavesNothingHalfWritten) {
    open_folder();
    store(1, LARGE);
    for (writes = NO_SPACE; writes != WHOLE; writes--) {
        store(1, LARGE);
        store(2, LARGE);
    }
    passes_in_child(store_under_a_file_size_limit);
    CHECK(is_stored(1, LARGE) && !is_stored(2, LARGE) && each_file("*.kernel*", NULL) == 1);
    remove_folder();
}

// Permissions do not bind root.
static void use_read_only_folder(void) {
    REQUIRE(geteuid() || !seteuid(NOBODY));
    open_folder();
    store(1, SMALL);
    CHECK(!chmod(folder, 0500));
    store(2, SMALL);
    CHECK(is_stored(1, SMALL) && !is_stored(2, SMALL));
    CHECK(!chmod(folder, 0700));
    remove_folder();
}

TEST(DiskCache, AReadOnlyFolderStillServes) { passes_in_child(use_read_only_folder); }

static off_t total;

static void add_size(const char *path) {
    struct stat status;
    if (!stat(path, &status)) total += status.st_size;
}

static void make_old(const char *path) {
    CHECK(!utimensat(AT_FDCWD, path, (struct timespec[2]){{1, 0}, {1, 0}}, 0));
}

static bool is_within_limit(void) {
    total = 0;
    each_file("gpuarray-*", add_size);
    return CHECK_THAT(total <= 1 << 20, "the cache holds %jd bytes", (intmax_t)total);
}

TEST(DiskCache, StaysWithinItsLimitAndKeepsWhatIsUsed) {
    open_folder();
    setenv("AF_JIT_MAX_CACHE_MB", "1", 1);
    CHECK(!close(creat(in_folder("notes.kernel"), 0600)));
    for (int i = 0; i < 100 && is_within_limit(); i++) {
        store(i, LARGE);
        each_file("*.kernel", make_old);
        CHECK(is_stored(0, LARGE) && is_stored(i, LARGE));
    }
    CHECK(each_file("notes.kernel", NULL) == 1);
    unsetenv("AF_JIT_MAX_CACHE_MB");
    remove_folder();
}

enum { WRITERS = 4, SHARED = 30 };

// Odd ones die in the midst of a write; the others are killed at any point.
static pid_t start_writer(uint64_t seed) {
    pid_t child = fork();
    if (child) return child;
    alarm(60);
    for (uint32_t left = seed % 2 ? draw(&seed, 10) : UINT32_MAX;; left--) {
        if (!left) writes = KILLED;
        store((int)draw(&seed, SHARED), LARGE);
    }
}

TEST(DiskCache, ProcessesShareItWhileSomeAreKilled) {
    open_folder();
    setenv("AF_JIT_MAX_CACHE_MB", "1", 1);
    int found = 0;
    for (int round = 0; round < 20; round++) {
        pid_t writers[WRITERS];
        for (int i = 0; i < WRITERS; i++) writers[i] = start_writer((uint64_t)round * WRITERS + i);
        for (int i = 0; i < SHARED; i++) found += is_stored(i, LARGE);
        for (int i = WRITERS - 1; i >= 0; i--) {
            if (!CHECK(writers[i] > 0)) continue;
            if (i % 2 == 0) kill(writers[i], SIGKILL);
            int status = 0;
            CHECK(waitpid(writers[i], &status, 0) == writers[i] && WTERMSIG(status) == SIGKILL);
        }
    }
    CHECK(found > 0);
    // Others may have swept away what the killed ones left, so one more dies alone.
    pid_t last = start_writer(1);
    CHECK(last > 0 && waitpid(last, NULL, 0) == last && each_file("*.tmp*", make_old) > 0);
    for (int i = 0; i < SHARED; i++) {
        store(i, LARGE);
        CHECK(is_stored(i, LARGE));
    }
    CHECK(!each_file("*.tmp*", NULL) && is_within_limit());
    unsetenv("AF_JIT_MAX_CACHE_MB");
    remove_folder();
}
