// The CPU beside compilers and caches that misbehave. The compiler is chosen once in a process, so each case
// runs in a child, and this process never uses a backend. The compilers are scripts, which note their starts.
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "native/hot.h"
#include "threads/folder.h"

static const char working[] = "exec cc \"$@\"", hanging[] = "exec sleep 600";

// Or else main would open the backend.
__attribute__((constructor)) static void choose_no_backend(void) { unsetenv("AF_DEFAULT_BACKEND"); }

static void begin(const char *script, const char *mode) {
    open_folder();
    FILE *file = fopen(in_folder("cc"), "w");
    if (!CHECK(file)) abort();
    fprintf(file, "#!/bin/sh\necho $$ >>%s\n%s\n", in_folder("starts"), script);
    CHECK(!fclose(file) && !chmod(in_folder("cc"), 0700));
    setenv("AF_CPU_COMPILER", in_folder("cc"), 1);
    setenv("AF_CPU_JIT", mode, 1);
    setenv("AF_DEFAULT_BACKEND", "cpu", 1);
}

// The number of compilers so far, and the process of the last.
static int starts(long *last) {
    FILE *file = fopen(in_folder("starts"), "r");
    int count = 0;
    for (char line[32]; file && fgets(line, sizeof line, file); count++)
        if (last) *last = strtol(line, NULL, 10);
    if (file) fclose(file);
    return count;
}

// It may be left for a parent that never waits.
static bool is_running(long process) {
    char path[64], state = 'Z';
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    FILE *file = fopen(path, "r");
    bool known = file && fscanf(file, "%*d %*s %c", &state) == 1;
    if (file) fclose(file);
    return known && state != 'Z' && state != 'X';
}

static void expect_the_last_to_end(void) {
    long last = 0;
    REQUIRE(starts(&last));
    for (time_t end = time(NULL) + PATIENCE; is_running(last) && CHECK(time(NULL) < end);) usleep(10000);
}

static void report_says(const char *words) {
    char *report = NULL;
    if (OK(afx_backend_report(&report, AF_BACKEND_CPU))) CHECK_THAT(strstr(report, words), "%s", report);
    af_free_host(report);
}

static void user_kernel_gives(af_err code, const char *words) {
    afx_kernel kernel = NULL;
    af_array out = NULL;
    OK(afx_create_kernel(&kernel, "twice", "in T x, out T y", "y = 2 * x;"));
    GIVES(code, words, afx_run_kernel(kernel, 1, &out, afx_arguments(21)));
    if (out) CHECK(afx_value(out) == 42 && !af_release_array(out));
    OK(afx_release_kernel(kernel));
}

// No compiler.

static const char *reason;

static void without_a_compiler(void) {
    hot_is_right(0);
    report_says("kernels are interpreted");
    report_says(reason);
    user_kernel_gives(AF_ERR_NOT_CONFIGURED, reason);
}

static void without_a_path(void) {
    setenv("PATH", "/nowhere:.:", 1);
    CHECK(!chdir(folder));
    without_a_compiler();
}

TEST(Compiler, MayBeAbsent) {
    begin(working, " Off ");
    reason = "AF_CPU_JIT turns the compiler off";
    passes_in_child(without_a_compiler);
    setenv("AF_CPU_JIT", "sync", 1);
    setenv("AF_CPU_COMPILER", "cc; false", 1);
    reason = "which is no program; install gcc or clang";
    passes_in_child(without_a_compiler);
    unsetenv("AF_CPU_COMPILER");
    reason = "there is no gcc, clang or cc on the PATH";
    passes_in_child(without_a_path);
    CHECK(!starts(NULL));
    remove_folder();
}

// Broken ones.

static void with_a_broken_compiler(void) {
    for (int kind = 0; kind < 6; kind++) hot_is_right(kind);
    CHECK_THAT(starts(NULL) >= 1 && starts(NULL) <= 3, "it was started %d times", starts(NULL));
    user_kernel_gives(AF_ERR_RUNTIME, "AF_CPU_COMPILER");
    report_says(reason);
    CHECK(!counts().kernels_compiled && !each_file("*.kernel", NULL));
}

TEST(Compiler, MayFail) {
    static const char *const scripts[][2] = {
        {"echo 'cc: fatal error: no cc1' >&2; exit 1", "no cc1"},
        {"kill -KILL $$", "made no library"},
        {"echo nonsense >&3", "made no library"},
        {"cc \"$@\" && truncate -s 4096 /proc/self/fd/3", "made no library"},
    };
    for (int i = 0; i < LENGTH(scripts); i++) {
        begin(scripts[i][0], "sync");
        reason = scripts[i][1];
        passes_in_child(with_a_broken_compiler);
        remove_folder();
    }
}

TEST(Compiler, MayHang) {
    begin(hanging, "sync");
    setenv("AF_CPU_JIT_TIMEOUT", "1", 1);
    reason = "did not end in 1 seconds";
    passes_in_child(with_a_broken_compiler);
    unsetenv("AF_CPU_JIT_TIMEOUT");
    expect_the_last_to_end();
    remove_folder();
}

// When it is started.

static void run_briefly(void) { computes(3); }

static void run_until_compiled(void) {
    signal(SIGCHLD, SIG_IGN);
    HOT_UNTIL(0, each_file("*.kernel", NULL)) continue;
    hot_is_right(0);
    CHECK(counts().kernels_compiled == 1);
}

static void run_from_the_cache(void) {
    hot_is_right(0);
    CHECK(counts().kernels_loaded == 1 && !counts().kernels_compiled);
}

TEST(Compiler, StartsOnlyOnceItPays) {
    begin(working, "");
    passes_in_child(run_briefly);
    CHECK(!starts(NULL));
    passes_in_child(run_until_compiled);
    passes_in_child(run_from_the_cache);
    CHECK(starts(NULL) == 1);
    remove_folder();
}

// Exit and fork.

static void run_until_started(void) { HOT_UNTIL(0, starts(NULL)) continue; }

TEST(Compiler, DoesNotHoldUpExit) {
    begin(hanging, "");
    passes_in_child(run_until_started);
    expect_the_last_to_end();
    remove_folder();
}

static void compile_in_the_child(void) {
    HOT_UNTIL(0, counts().kernels_compiled) continue;
    hot_is_right(0);
    user_kernel_gives(AF_SUCCESS, "");
}

static void fork_while_compiling(void) {
    long first = 0;
    run_until_started();
    starts(&first);
    passes_in_child(compile_in_the_child);
    CHECK(is_running(first) && !counts().kernels_compiled);
    hot_is_right(0);
}

TEST(Compiler, IsTheParentsAfterAFork) {
    // The first one hangs.
    begin("[ $$ = $(head -n 1 \"${0%cc}starts\") ] && exec sleep 600; exec cc \"$@\"", "");
    passes_in_child(fork_while_compiling);
    remove_folder();
}

// The cache on disk.

static void compile_once(void) {
    hot_is_right(0);
    CHECK(counts().kernels_compiled == 1 && !counts().kernels_loaded);
}

static void damage(const char *path) {
    FILE *file = fopen(path, "r+");
    REQUIRE(file);
    CHECK(!fseek(file, -5000, SEEK_END) && fputs("damage", file) >= 0);
    CHECK(!fclose(file));
}

static void open_to_all(const char *path) { CHECK(!chmod(path, 0666)); }

TEST(Cache, IsTrustedOnlyIfWholeAndPrivate) {
    begin(working, "sync");
    passes_in_child(compile_once);
    passes_in_child(run_from_the_cache);
    each_file("*.kernel", damage);
    passes_in_child(compile_once);
    each_file("*.kernel", open_to_all);
    passes_in_child(compile_once);
    passes_in_child(run_from_the_cache);
    CHECK(!chmod(folder, 0777));
    passes_in_child(compile_once);
    remove_folder();
}

TEST(Cache, MayBeReadOnly) {
    begin(working, "sync");
    passes_in_child(compile_once);
    CHECK(!chmod(folder, 0500));
    passes_in_child(run_from_the_cache);
    CHECK(!chmod(folder, 0700));
    // Not even root can write there.
    OK(af_set_kernel_cache_directory("/dev/null/cache", true));
    passes_in_child(compile_once);
    remove_folder();
}

TEST(Cache, KnowsANewCompiler) {
    begin(working, "sync");
    passes_in_child(compile_once);
    FILE *file = fopen(in_folder("cc"), "a");
    CHECK(file && fputs("# version 2\n", file) >= 0 && !fclose(file));
    passes_in_child(compile_once);
    remove_folder();
}
