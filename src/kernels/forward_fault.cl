// Moves a fault, if there was one, from a replay's own cell into the device's log: see exec/faults.h.
GA_KERNEL(GA_BUFFER(ga_u32, log), GA_BUFFER(ga_u32, cell), ga_s64 check) {
    if (GA_THREAD || !*GA_FIRST(cell)) return;
    *GA_FIRST(log) = *GA_FIRST(cell) + (ga_u32)check;
    *GA_FIRST(cell) = 0;
}
