// A plugin for Oclgrind, which keeps its compiler from writing code that it cannot run. Turning the whole
// optimiser off would make kernels over ten times as slow.
#include <dlfcn.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void initializePlugins(void *context);
EXPORTED void releasePlugins(void *context);

// Build options cannot reach LLVM's own, so this sets them in the LLVM that its caller is linked with.
void initializePlugins(void *context) {
    (void)context;
    static const char *const options[] = {
        "oclgrind",
        "-instcombine-max-iterations=0", // writes llvm.usub.sat and the like
        "-use-noalias-intrinsic-during-inlining=false",
        "-enable-gvn-memdep=false", // takes lanes out of a vector through a 128-bit integer
        "-disable-vector-combine",  // compares vectors, whose true Oclgrind then widens to 255
    };
    Dl_info caller;
    if (!dladdr(__builtin_return_address(0), &caller)) return;
    void *oclgrind = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!oclgrind) return;
    void (*parse)(int count, const char *const *options, const char *overview) = NULL;
    *(void **)&parse = dlsym(oclgrind, "LLVMParseCommandLineOptions");
    if (parse) parse(sizeof options / sizeof *options, options, NULL);
    dlclose(oclgrind);
}

void releasePlugins(void *context) { (void)context; }
