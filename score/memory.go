package score

// MemoryLimit is the soft limit, for [runtime/debug.SetMemoryLimit], under which
// a process that scores any one call stays within 256 MiB.
const MemoryLimit = 200 << 20
