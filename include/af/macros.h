/** @file Macros that print where in the source they are. */
#pragma once

#include <stdio.h>

#include <af/device.h>

#ifndef AF_MSG
/** As printf(), after the file and line, and with a newline. It ends in a semicolon of its own. */
#define AF_MSG(...) (void)(printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), putchar('\n'));
#endif

/** Prints the file and line, a title, and the state of the active device's pool. */
#define AF_MEM_INFO(title) (void)(printf("%s:%d: ", __FILE__, __LINE__), af_print_mem_info(title, -1))
