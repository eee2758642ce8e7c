/* This is the heap of the target "addresses". It is preloaded in place of the C library's.
 *
 * Each block lies below all earlier ones, so whatever a game orders by address comes out in
 * reverse. No address is used twice, and the memory of a stretch goes back to the system
 * once all its blocks are freed. Fresh memory is therefore always zero. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SPACE ((size_t)1 << 40)
#define STRETCH ((size_t)1 << 16)

/* A header of this size stands before each block, and holds the block's size. */
#define HEADER ((size_t)16)

static char *bottom;
static size_t top = SPACE;
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

/* users counts the blocks in each stretch. The stretch that holds top has one more. */
static uint32_t *users;

static void lock(void) {
    while (atomic_flag_test_and_set(&is_locked)) {
    }
}

static void unlock(void) { atomic_flag_clear(&is_locked); }

static void *reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        static const char message[] = "laige: the system refuses the 1 TiB of addresses that a falling heap needs\n";
        _exit(write(2, message, sizeof message - 1) < 0 ? 3 : 2);
    }
    return memory;
}

/* use adds to the count of each stretch that a range touches. */
static void use(size_t from, size_t size, int more) {
    for (size_t i = from / STRETCH; i <= (from + size - 1) / STRETCH; i++) {
        users[i] += (uint32_t)more;
        if (users[i] == 0) {
            madvise(bottom + i * STRETCH, STRETCH, MADV_DONTNEED);
        }
    }
}

static void *take(size_t alignment, size_t size) {
    char *block = NULL;
    alignment = alignment < HEADER ? HEADER : alignment;
    lock();
    if (!bottom) {
        bottom = reserve(SPACE);
        users = reserve((SPACE / STRETCH + 1) * sizeof *users);
        use(--top, 1, 1);
    }
    if (size < top / 2 && alignment < top / 4) {
        size_t before = top;
        block = (char *)((uintptr_t)(bottom + top - size) & ~(uintptr_t)(alignment - 1));
        top = (size_t)(block - bottom) - HEADER;
        use(top, HEADER + size, 1);
        use(top, 1, 1);
        use(before, 1, -1);
        memcpy(block - HEADER, &size, sizeof size);
    } else {
        errno = ENOMEM;
    }
    unlock();
    return block;
}

static size_t size_of(void *block) {
    size_t size = 0;
    if (block) {
        memcpy(&size, (char *)block - HEADER, sizeof size);
    }
    return size;
}

static void give_back(void *block) {
    /* The dynamic loader has blocks of its own. */
    if (!bottom || (uintptr_t)block - (uintptr_t)bottom >= SPACE) {
        return;
    }
    lock();
    use((size_t)((char *)block - bottom) - HEADER, HEADER + size_of(block), -1);
    unlock();
}

static void *take_zeros(size_t count, size_t size) { return take(HEADER, size && count > SIZE_MAX / size ? SIZE_MAX : count * size); }

static void *resize(void *old, size_t size) {
    void *block = take(HEADER, size);
    if (block && old) {
        memcpy(block, old, size_of(old) < size ? size_of(old) : size);
        give_back(old);
    }
    return block;
}

void *malloc(size_t size) { return take(HEADER, size); }
void *memalign(size_t alignment, size_t size) { return take(alignment, size); }
void *aligned_alloc(size_t alignment, size_t size) { return take(alignment, size); }
void *calloc(size_t count, size_t size) { return take_zeros(count, size); }
void *realloc(void *old, size_t size) { return resize(old, size); }
void free(void *block) { give_back(block); }
size_t malloc_usable_size(void *block) { return size_of(block); }

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = take(alignment, size);
    return *block ? 0 : ENOMEM;
}

/* The runtime of --locate has a malloc of its own, which calls the C library's by these names. */
void *__libc_malloc(size_t size) { return take(HEADER, size); }
void *__libc_memalign(size_t alignment, size_t size) { return take(alignment, size); }
void *__libc_calloc(size_t count, size_t size) { return take_zeros(count, size); }
void *__libc_realloc(void *old, size_t size) { return resize(old, size); }
void __libc_free(void *block) { give_back(block); }
