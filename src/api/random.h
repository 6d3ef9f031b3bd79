// The random engines that a recorded function draws from.
#pragma once

#include "exec/recording.h"

// Whether the engine still has the type that it was recorded with.
bool ga_engine_suits(const ga_engine_use *use);
// Takes the counters for one replay, and gives the seed and the first of them.
ga_draw ga_take_counters(const ga_engine_use *use);
