// Random engines, for the other distributions and for recorded functions.
#pragma once

#include <af/random.h>

#include "exec/recording.h"

// As af_random_uniform(). A null engine is the default one.
ga_array *ga_draw_uniform(af_dtype type, ga_shape shape, af_random_engine engine);

// Whether the engine still has the type that it was recorded with.
bool ga_engine_suits(const ga_engine_use *use);
// Takes the counters for one replay, and gives the seed and the first of them.
ga_draw ga_take_counters(const ga_engine_use *use);
