// The compiler reads its source from a file in memory and writes a shared library to another, which is also
// how a library is loaded. So no text reaches a command line, nothing is left behind, no folder need allow
// execution, and nobody can change the bytes between checking and loading them.
#include "backend/cpu/native/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/cpu/loops.h"
#include "backend/cpu/native/process.h"
#include "core/custom.h"
#include "core/hash.h"
#include "core/settings.h"

enum {
    SECONDS = 60,      // that a compiler gets by default; the largest kernels take a few
    MOST_FAILURES = 3, // in a row, after which it counts as broken
    MOST_WORDS = 48,   // of its command line
};

// gcc and clang both take these. Nothing may change a result: see CMakeLists.txt.
static const char options[] =
    "-std=gnu11 -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math "
    "-fno-strict-aliasing "
    "-fno-stack-protector -fdiagnostics-color=never -Werror=implicit-function-declaration -pipe -nostdinc "
    "-fPIC -shared -nostdlib -o " GA_RESULT_PATH " -x c - -Wl,-z,defs -l:libm.so.6 -l:libc.so.6 -lgcc";

static const char remedy[] = "install gcc or clang, or name a working one in AF_CPU_COMPILER";

static struct {
    ga_compiling when;
    char path[PATH_MAX]; // empty if there is none
    char absence[256];   // why
    long seconds;
    atomic_int failures;
} compiler;

// Finding it.

static bool is_program(const char *path, struct stat *status) {
    return !stat(path, status) && S_ISREG(status->st_mode) && !access(path, X_OK);
}

// Folders that depend on where the program happens to run are passed over.
static bool find_program(const char *name, struct stat *status) {
    char *path = compiler.path;
    if (strchr(name, '/')) {
        // The program may change its folder later.
        char here[PATH_MAX] = "";
        if (*name != '/' && !getcwd(here, sizeof here)) return false;
        return snprintf(path, PATH_MAX, "%s%s%s", here, *here ? "/" : "", name) < PATH_MAX &&
               is_program(path, status);
    }
    const char *folders = secure_getenv("PATH");
    for (folders = folders ? folders : "/usr/bin:/bin"; *folders; folders += strspn(folders, ":")) {
        int length = (int)strcspn(folders, ":");
        bool fits = snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name) < PATH_MAX;
        if (*folders == '/' && fits && is_program(path, status)) return true;
        folders += length;
    }
    return false;
}

static bool is_word(const char *text, const char *word) {
    char first[8] = "", rest = 0;
    return text && sscanf(text, "%7s %c", first, &rest) == 1 && !strcasecmp(first, word);
}

static bool find_compiler(struct stat *status) {
    const char *mode = getenv("AF_CPU_JIT"), *named = secure_getenv("AF_CPU_COMPILER");
    char *absence = compiler.absence;
    size_t room = sizeof compiler.absence;
    compiler.when = is_word(mode, "sync") ? GA_ALWAYS : GA_WHEN_IT_PAYS;
    if (is_word(mode, "off") || is_word(mode, "0")) {
        snprintf(absence, room, "AF_CPU_JIT turns the compiler off; unset it");
        return false;
    }
    if (named && *named) {
        snprintf(absence, room, "AF_CPU_COMPILER is '%.100s', which is no program; %s", named, remedy);
        return find_program(named, status);
    }
    snprintf(absence, room, "there is no gcc, clang or cc on the PATH; %s", remedy);
    return find_program("gcc", status) || find_program("clang", status) || find_program("cc", status);
}

void ga_identify_compiler(ga_device *device) {
    struct stat status;
    compiler.seconds = ga_env_number("AF_CPU_JIT_TIMEOUT", 1, SECONDS);
    if (!find_compiler(&status)) {
        compiler.when = GA_NEVER;
        compiler.path[0] = 0;
        return;
    }
    ga_keep_environment();
    // An upgrade changes the program's size or its time.
    snprintf(device->compiler, sizeof device->compiler, "%016llx %lld %lld %016llx %s",
             (unsigned long long)ga_hash(compiler.path, strlen(compiler.path)), (long long)status.st_size,
             (long long)status.st_mtime, (unsigned long long)ga_hash(options, sizeof options),
             ga_cpu_loops()->flags);
}

ga_compiling ga_when_to_compile(void) { return compiler.failures < MOST_FAILURES ? compiler.when : GA_NEVER; }

// Running it.

// A linker writes the table of sections last. The loader would crash on a library that is cut short.
static bool is_whole_library(const ga_text *file) {
    ElfW(Ehdr) head;
    if (file->length < sizeof head) return false;
    memcpy(&head, file->data, sizeof head);
    return !memcmp(head.e_ident, ELFMAG, SELFMAG) && head.e_shoff &&
           head.e_shoff + (size_t)head.e_shnum * head.e_shentsize <= file->length;
}

static bool blames_user(const ga_outcome *outcome) {
    return !outcome->timed_out && outcome->messages.length && strstr(outcome->messages.data, GA_CUSTOM_FILE);
}

static void explain_failure(const ga_outcome *outcome) {
    const char *messages = outcome->messages.length ? ga_from_first_error(outcome->messages.data) : "";
    if (outcome->timed_out)
        ga_fail(AF_ERR_RUNTIME, "%s did not end in %ld seconds; raise AF_CPU_JIT_TIMEOUT, or %s",
                compiler.path, compiler.seconds, remedy);
    else if (blames_user(outcome))
        ga_fail(AF_ERR_ARG, "%s", messages);
    else
        ga_fail(AF_ERR_RUNTIME, "%s made no library; %s. %s", compiler.path, remedy, messages);
}

void *ga_cpu_compile(const ga_device *device, void *context, const char *source, size_t *bytes) {
    (void)device, (void)context;
    if (!ga_check(compiler.path[0], AF_ERR_NOT_CONFIGURED, "the CPU needs a C compiler for this, but %s",
                  compiler.absence))
        return NULL;
    ga_text line = {0};
    ga_printf(&line, "%s %s", ga_cpu_loops()->flags, options);
    char *words[MOST_WORDS + 1] = {compiler.path}, *rest = line.data;
    for (int i = 1; i < MOST_WORDS && rest && (words[i] = strtok_r(NULL, " ", &rest));) i++;
    ga_outcome outcome = {0};
    if (!ga_failed()) ga_run_process(&outcome, words, source, compiler.seconds);
    if (!ga_failed() && (outcome.failed || !is_whole_library(&outcome.result))) explain_failure(&outcome);
    if (!blames_user(&outcome))
        compiler.failures = outcome.timed_out ? MOST_FAILURES : ga_failed() ? compiler.failures + 1 : 0;
    free(line.data);
    free(outcome.messages.data);
    *bytes = outcome.result.length;
    if (!ga_failed()) return outcome.result.data;
    free(outcome.result.data);
    return NULL;
}

// Loading.

// The loader takes a path that it has seen for the same library, and numbers of files come round again. So
// each path spells a serial number, in slashes and dots that change nothing. It does not say "self", which
// would be another process to a debugger.
static void put_unique_path(ga_text *path, int file) {
    static atomic_ullong serials;
    char process[32] = "";
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    ga_printf(path, "/proc/%s/fd/", length > 0 ? process : "self");
    for (unsigned long long bits = ++serials; bits; bits /= 2) ga_printf(path, bits % 2 ? "./" : "/");
    ga_printf(path, "%d", file);
}

void *ga_cpu_load(void *context, const void *binary, size_t bytes, const char *name) {
    (void)context;
    int file = ga_memory_file(binary, bytes);
    if (file < 0) return NULL;
    ga_text path = {0};
    put_unique_path(&path, file);
    ga_host_kernel *kernel = ga_failed() ? NULL : ga_alloc(sizeof *kernel);
    void *function = NULL;
    if (kernel && (kernel->library = dlopen(path.data, RTLD_NOW | RTLD_LOCAL)))
        function = dlsym(kernel->library, name);
    if (kernel && !function) {
        ga_fail(AF_ERR_RUNTIME, "cannot load a compiled kernel: %s", dlerror());
        ga_cpu_unload(kernel);
    }
    close(file);
    free(path.data);
    if (function) memcpy(&kernel->function, &function, sizeof function);
    return function ? kernel : NULL;
}

void ga_cpu_unload(void *kernel) {
    ga_host_kernel *own = kernel;
    if (own->library) dlclose(own->library);
    free(own);
}

void ga_describe_compiler(ga_text *report) {
    if (!compiler.path[0]) {
        ga_printf(report, "kernels are interpreted: %s\n", compiler.absence);
        return;
    }
    size_t bytes = 0;
    void *binary = ga_cpu_compile(NULL, NULL, "void ga_nothing(void) {}\n", &bytes);
    void *kernel = binary ? ga_cpu_load(NULL, binary, bytes, "ga_nothing") : NULL;
    free(binary);
    if (kernel) {
        ga_cpu_unload(kernel);
        ga_printf(report, "kernels are compiled by %s, %s\n", compiler.path,
                  compiler.when == GA_ALWAYS ? "at their first use (AF_CPU_JIT=sync)"
                                             : "in the background, once interpreting them has taken as long");
    } else if (ga_call.error != AF_ERR_NO_MEM) {
        ga_printf(report, "kernels are interpreted: %s\n", strchr(ga_last_error(), ' ') + 1);
        ga_recover();
    }
}
