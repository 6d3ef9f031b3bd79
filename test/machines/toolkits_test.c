// Which copy of a library is opened when there are two toolkits. Release 1 is on LD_LIBRARY_PATH, and release
// 2, which has one more function, is in NEWER_TOOLKIT.
#include "core/boundary.h"
#include "core/call.h"
#include "core/loader.h"
#include "support/c_test.h"

int solver_release(void);
int companion_in_use(void);
int in_no_release(void);

#define OLD(X) X(solver_release)
#define NEW(X) X(solver_release) X(companion_in_use)
#define UNKNOWN(X) X(solver_release) X(companion_in_use) X(in_no_release)
static struct { UNKNOWN(GA_SYMBOL_FIELD) } solver;
static const char *const companions[] = {"libnothing.so", "libtoolkit_companion.so", NULL};
#define SOLVER(SYMBOLS)                                                                                      \
    GA_LIBRARY("libtoolkit_solver.so", solver, SYMBOLS), .companions = companions, .remedy = "update it"

static af_err open_library(ga_library *library) {
    ga_begin(__func__);
    ga_library_open(library);
    return ga_end();
}

// What is opened stays open, so CTest gives each test a process of its own.

TEST(Toolkits, TheSystemsWinsIfItServes) {
    REQUIRE(open_library(&(ga_library){SOLVER(OLD), .folder = NEWER_TOOLKIT}) == AF_SUCCESS);
    CHECK(solver.solver_release() == 1);
}

TEST(Toolkits, OneThatServesComesWithItsCompanions) {
    REQUIRE(open_library(&(ga_library){SOLVER(NEW), .folder = NEWER_TOOLKIT}) == AF_SUCCESS);
    CHECK(solver.solver_release() == 2);
    CHECK(solver.companion_in_use() == 2);
}

TEST(Toolkits, IfNoneServesTheErrorNamesTheSymbol) {
    CHECK(open_library(&(ga_library){SOLVER(NEW), .folder = "/"}) == AF_ERR_LOAD_LIB);
    CHECK_THAT(strstr(ga_last_error(), "companion_in_use; update it"), "%s", ga_last_error());
    CHECK(open_library(&(ga_library){SOLVER(UNKNOWN), .folder = NEWER_TOOLKIT}) == AF_ERR_LOAD_LIB);
    CHECK_THAT(strstr(ga_last_error(), "in_no_release; update it"), "%s", ga_last_error());
}
