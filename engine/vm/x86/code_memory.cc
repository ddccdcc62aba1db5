#include "engine/vm/x86/code_memory.h"

#include <cstdint>

// libgcc's interface for code that is made at run time. Each takes a whole .eh_frame section.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" void __register_frame(void* section);
extern "C" void __deregister_frame(void* section);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace manyrun::vm::x86 {
namespace {

// An .eh_frame section, as the Linux Standard Base defines it, for one range of code with one rule.
struct UnwindSection {
  // DWARF's call frame instructions, and its numbers for the registers of x86-64.
  static constexpr uint8_t kDefineFrameAddress = 0x0c;
  static constexpr uint8_t kSavedAt = 0x80;  // With a register; then words below the frame address.
  enum Register : uint8_t { kRbx = 3, kRbp = 6, kRsp, kR12 = 12, kR13, kR14, kR15, kReturnAddress };
  static_assert(kPreservedRegisters.size() == 6);

  struct CommonInformationEntry {
    uint32_t length = sizeof(CommonInformationEntry) - sizeof(length);
    uint32_t id = 0;
    uint8_t version = 1;
    char augmentation = '\0';
    uint8_t code_alignment = 1;
    uint8_t data_alignment = 0x78;  // -8, as a signed LEB128.
    uint8_t return_address = kReturnAddress;
    // The zeros that fill the rest do nothing.
    // clang-format off
    std::array<uint8_t, 19> rule = {kDefineFrameAddress, kRsp, 8 * 8,
                                    kSavedAt | kReturnAddress, 1,
                                    kSavedAt | kRbx, 2, kSavedAt | kRbp, 3,
                                    kSavedAt | kR12, 4, kSavedAt | kR13, 5,
                                    kSavedAt | kR14, 6, kSavedAt | kR15, 7};
    // clang-format on
  };
  struct FrameDescriptionEntry {
    uint32_t length = sizeof(FrameDescriptionEntry) - sizeof(length);
    uint32_t distance_from_common = sizeof(CommonInformationEntry) + sizeof(length);
    void* start = nullptr;
    uint64_t size = 0;
  };
  static_assert(sizeof(CommonInformationEntry) % alignof(FrameDescriptionEntry) == 0);

  CommonInformationEntry common;
  FrameDescriptionEntry code;
  uint32_t terminator = 0;
};

}  // namespace

std::shared_ptr<const std::byte> Install(asmjit::CodeHolder& holder) {
  namespace virtual_memory = asmjit::VirtMem;
  using enum virtual_memory::MemoryFlags;
  const size_t size = holder.codeSize();
  const auto section = std::make_shared<UnwindSection>();
  void* start = nullptr;
  if (virtual_memory::alloc(&start, size, kAccessRW) != asmjit::kErrorOk) return nullptr;
  section->code = {.start = start, .size = size};
  __register_frame(section.get());
  const auto release = [section](std::byte* pages) {
    __deregister_frame(section.get());
    virtual_memory::release(pages, section->code.size);
  };
  const std::shared_ptr<const std::byte> memory(static_cast<std::byte*>(start), release);
  const bool is_installed = holder.copyFlattenedData(start, size) == asmjit::kErrorOk &&
                            virtual_memory::protect(start, size, kAccessRX) == asmjit::kErrorOk;
  return is_installed ? memory : nullptr;
}

}  // namespace manyrun::vm::x86
