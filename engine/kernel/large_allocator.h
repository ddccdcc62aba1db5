// An allocator for arrays that may grow to many megabytes.

#ifndef MANYRUN_ENGINE_KERNEL_LARGE_ALLOCATOR_H_
#define MANYRUN_ENGINE_KERNEL_LARGE_ALLOCATOR_H_

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace manyrun {

// Like std::allocator, but asks for huge pages for a large array. When millions of events or
// processes are accessed at random, TLB misses on ordinary pages cost more than the reads.
template <typename T>
struct LargeAllocator {
  using value_type = T;

  static constexpr size_t kHugePage = size_t{2} << 20;

  LargeAllocator() = default;
  template <typename Other>
  LargeAllocator(const LargeAllocator<Other>& /*other*/) {}
  bool operator==(const LargeAllocator&) const = default;

  T* allocate(size_t count) {
    if (!IsLarge(count)) return std::allocator<T>().allocate(count);
    void* const memory = ::operator new(count * sizeof(T), std::align_val_t{kHugePage});
#ifdef MADV_HUGEPAGE
    madvise(memory, count * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t count) {
    if (!IsLarge(count)) return std::allocator<T>().deallocate(memory, count);
    ::operator delete(memory, std::align_val_t{kHugePage});
  }

 private:
  static bool IsLarge(size_t count) { return count * sizeof(T) >= kHugePage; }
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_KERNEL_LARGE_ALLOCATOR_H_
