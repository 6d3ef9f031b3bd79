// Prints each backend's devices, libraries and cache folder, or why it is absent and the remedy. With --test
// it also describes the system and checks results on each device, which is what a bug report needs.

#include <gpuarray.h>

#include <gnu/libc-version.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "info/checks.h"

enum { BACKENDS = 3, LINE = 1024 };
static const af_backend backends[BACKENDS] = {AF_BACKEND_CUDA, AF_BACKEND_OPENCL, AF_BACKEND_CPU};
static const char *const names[BACKENDS] = {"CUDA", "OpenCL", "CPU"};

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static void describe_system(void) {
    printf("\n%s, built by a compiler of version %s\n", af_get_revision(), __VERSION__);
    char line[LINE], name[LINE];
    FILE *release = fopen("/etc/os-release", "r");
    while (release && fgets(line, sizeof line, release))
        if (sscanf(line, "PRETTY_NAME=\"%[^\"]", name) == 1) printf("%s, ", name);
    if (release) fclose(release);
    struct utsname system;
    if (!uname(&system)) printf("%s %s on %s, ", system.sysname, system.release, system.machine);
    printf("glibc %s\n", gnu_get_libc_version());

    // Those that steer the library or a driver.
    static const char *const starts[] = {"AF_", "CUDA_", "OCL_ICD_", "POCL_", "RUSTICL_", "OPENBLAS_", "LD_"};
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
            if (starts_with(*variable, starts[i])) puts(*variable);
}

static void describe_backends(void) {
    for (int i = 0; i < BACKENDS; i++) {
        char *report = NULL;
        if (!afx_check(afx_backend_report(&report, backends[i]))) continue;
        printf("\n%s", report);
        af_free_host(report);
    }
    af_backend active = AF_BACKEND_DEFAULT;
    afx_check(af_get_active_backend(&active));
    for (int i = 0; i < BACKENDS; i++)
        if (backends[i] == active) printf("\nDefault backend: %s\n", names[i]);
}

typedef struct {
    int passed, failed;
} tally;

static void test_device(const char *backend, int device, tally *results) {
    char name[64] = "", platform[10] = "", toolkit[64] = "", compute[10] = "";
    bool doubles = false;
    printf("\n%s device %d: ", backend, device);
    afx_begin();
    if (afx_check(af_set_device(device)) && afx_check(af_device_info(name, platform, toolkit, compute)))
        afx_check(af_get_dbl_support(&doubles, device));
    if (afx_end()) {
        printf("FAILED: %s\n", afx_error_message());
        results->failed++;
        return;
    }
    printf("%s (%s%s%s)\n", name, toolkit, *compute ? ", " : "", compute);
    for (const check *c = checks; c->name; c++) {
        char fault[LINE];
        printf("  %-16s", c->name);
        fflush(stdout); // so that the last line names the check, should a driver crash or hang
        if (c->needs_doubles && !doubles) {
            puts("skipped: the device has no double precision");
        } else if (run_check(c, fault, sizeof fault)) {
            puts("ok");
            results->passed++;
        } else {
            printf("FAILED: %s\n", fault);
            results->failed++;
        }
    }
}

static bool test_devices(void) {
    tally results = {0};
    for (int i = 0; i < BACKENDS; i++) {
        int count = 0;
        // The report has said why a backend is absent.
        if (af_set_backend(backends[i]) == AF_SUCCESS) af_get_device_count(&count);
        for (int device = 0; device < count; device++) test_device(names[i], device, &results);
    }
    printf("\n%d checks passed, and %d failed\n", results.passed, results.failed);
    return results.passed && !results.failed;
}

int main(int argc, char **argv) {
    bool test = argc == 2 && !strcmp(argv[1], "--test");
    if (argc > 1 && !test) {
        bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
        fputs("usage: gpuarray-info [--test]\nDescribes the CUDA, OpenCL and CPU backends.\n"
              "  --test  also checks results on each device, and prints what a bug report needs\n",
              help ? stdout : stderr);
        return help ? 0 : 2;
    }
    printf("gpuarray, with the C API of ArrayFire %s\n", AF_VERSION);
    if (test) describe_system();
    afx_begin();
    describe_backends();
    bool described = afx_end() == AF_SUCCESS;
    if (!described) fprintf(stderr, "gpuarray-info: %s\n", afx_error_message());
    bool right = !test || test_devices();
    return described && right ? 0 : 1;
}
