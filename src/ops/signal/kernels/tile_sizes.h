// See tiles.h. A run is the rows of one item on the host, and a gap lies between a device's lanes.
#ifndef GA_TILE_SIZES
#define GA_TILE_SIZES

enum { GA_HOST_TILE_BYTES = 256, GA_HOST_RUN = 4096, GA_DEVICE_LANES = 8, GA_DEVICE_GAP = 32, GA_BAND = 8 };

#endif

// The stretches of a recurrence that one thread takes side by side: enough to hide the time that each result
// waits for the one before.
#define GA_GUESSES 4
