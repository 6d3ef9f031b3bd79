#include "backend/cpu/primitives.h"

const ga_host_primitives ga_cpu_primitives = {ga_cpu_scan, ga_cpu_sort, ga_cpu_attend};
