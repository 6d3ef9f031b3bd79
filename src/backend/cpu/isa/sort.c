#include "backend/cpu/sort.h"

#include <string.h>

#include "backend/cpu/isa/isa.h"

// Keys are mapped a block at a time, in vector loops. Counters are then visited a batch at a time, with the
// loads first, so that none has to wait to learn where an earlier store goes.
enum { BLOCK = 64, BATCH = 8 };

#define KEY ga_u8
#include "backend/cpu/isa/sort_keys.h"
#define KEY ga_u16
#include "backend/cpu/isa/sort_keys.h"
#define KEY ga_u32
#include "backend/cpu/isa/sort_keys.h"
#define KEY ga_u64
#include "backend/cpu/isa/sort_keys.h"

const ga_key_loops *const GA_JOIN(ga_key_loops_, GA_ISA)[GA_KEY_SIZES] = {&loops_ga_u8, &loops_ga_u16,
                                                                          &loops_ga_u32, &loops_ga_u64};
