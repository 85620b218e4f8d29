// Switching between stacks. `swapcontext` makes a system call each time, so x86-64 has a switch of its own.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <span>

namespace stand_in {
#if defined(__x86_64__) && !defined(__AVX512F__)  // AVX-512 has more registers than the switch names
class fiber {
 public:
  /// The next switch to this fiber calls `entry`, which must not return.
  void prepare(std::span<std::byte> stack, void (*entry)()) {
    top_ = stack.data() + stack.size() - sizeof(void*);  // aligned as after a call
    frame_ = nullptr;
    next_ = reinterpret_cast<void*>(entry);
  }

  /// Suspends the running code in `from`, and continues `to`.
  friend void switch_fiber(fiber& from, fiber& to) {
    fiber *saved = &from, *resumed = &to;
    // The compiler saves whichever of the clobbered registers it needs. The frame pointer cannot be named among them.
    __asm__ volatile(
        "leaq 1f(%%rip), %%rax\n"
        "movq %%rsp, (%0)\n movq %%rbp, 8(%0)\n movq %%rax, 16(%0)\n"
        "movq (%1), %%rsp\n movq 8(%1), %%rbp\n jmpq *16(%1)\n"
        "1:"
        : "+D"(saved), "+S"(resumed)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2",
          "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
          "cc", "memory");
  }

 private:
  void* top_ = nullptr;
  void* frame_ = nullptr;
  void* next_ = nullptr;
};
#else
class fiber {
 public:
  void prepare(std::span<std::byte> stack, void (*entry)()) {
    getcontext(&context_);
    context_.uc_stack.ss_sp = stack.data();
    context_.uc_stack.ss_size = stack.size();
    makecontext(&context_, entry, 0);
  }

  friend void switch_fiber(fiber& from, fiber& to) { swapcontext(&from.context_, &to.context_); }

 private:
  ucontext_t context_{};
};
#endif
}  // namespace stand_in
