// The searches that one item runs side by side, since each step of a search waits for memory.
#ifndef GA_SEARCH_LANES
#define GA_SEARCH_LANES 8
#endif
