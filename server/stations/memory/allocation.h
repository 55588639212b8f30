#pragma once

// Keeps the C library's own use of memory within what the server's budgets expect.

namespace forewarn {

// Has the allocator give large freed blocks back to the system. By default it learns to keep up to
// 64 MiB of them for each thread, which no budget would count.
void ReturnFreedMemory();

// `ulimit -d` counts each thread's whole stack, and each of the allocator's arenas at the largest
// that it has been. Under such a limit, this makes stacks smaller and arenas fewer. It must be
// called before any thread starts.
void FitThreadsToDataLimit();

// How many threads have stacks that fit in a quarter of `ulimit -d`, up to `most`.
int ThreadsThatFit(int most);

}  // namespace forewarn
