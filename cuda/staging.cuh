// Moves pageable host memory over the bus. Each host thread takes a piece through a pinned buffer
// on its own stream, so one piece's copy overlaps another's transfer and a third's kernel.
#pragma once

#include <functional>

#include "cuda/runtime.cuh"

namespace glintkit::detail::cuda {

struct Stage {
  static constexpr std::int64_t bytes = 4 << 20;
  char* pinned;
  char* device;
  cudaStream_t stream;

  void send(std::int64_t count) const;
  /// Returns when the bytes are at `target`.
  void receive(void* target, const void* device_source, std::int64_t count) const;
};

/// Like parallel_for, with a Stage lent to each piece. Their streams wait for no other.
void for_each_staged(int gpu, std::int64_t size, std::int64_t grain,
                     const std::function<void(const Stage&, std::int64_t, std::int64_t)>& work);

/// Queues a copy on the stream. The caller may change or free the source at once.
void queue_upload(int gpu, void* target, const void* source, std::int64_t bytes,
                  cudaStream_t stream);

// These return when the bytes have arrived.
void staged_upload(int gpu, void* target, const void* source, std::int64_t bytes);
void staged_download(int gpu, void* target, const void* source, std::int64_t bytes);

}  // namespace glintkit::detail::cuda
