// Two libraries of a made-up toolkit, in the release that RELEASE gives. The solver needs its companion.
int companion_release(void);

#ifdef COMPANION
int companion_release(void) { return RELEASE; }
#else
int solver_release(void) { return RELEASE; }
#if RELEASE >= 2
int companion_in_use(void) { return companion_release(); }
#endif
#endif
