#include "host/evaluation.h"

#include "backend/errors.h"

namespace glintkit {

Evaluation::Evaluation(Shape shape, std::vector<SampleList> inputs, double core_seconds, Work work)
    : shape_(std::move(shape)),
      inputs_(std::move(inputs)),
      core_seconds_(core_seconds),
      work_(std::move(work)) {}

void Evaluation::write(const Output& out, const Device& device) const {
  const std::int64_t count = element_count(shape_);
  const int chosen = device.choose(core_seconds_ * static_cast<double>(count), {out.memory});
  if (count == 0) {
    return;
  }
  const std::less<const void*> before;
  for (const SampleList& list : inputs_) {
    for (const Operand& operand : std::span(list.operands, list.operand_count)) {
      if (operand.memory != host_memory && operand.memory != out.memory) {
        throw std::invalid_argument(text("an array is on ", device_name(operand.memory),
                                         ", but the result is on ", device_name(out.memory)));
      }
      const auto [low, high] = operand.span(list.axes);
      require(!before(out.data, operand.data + high) ||
                  !before(operand.data + low, out.from(count).data),
              "the result would overwrite an input");
    }
  }
  work_(*device.backend(chosen), out);
}

std::vector<float> Evaluation::to_vector(const Device& device) const {
  std::vector<float> values(element_count(shape_));
  write({values.data()}, device);
  return values;
}

Alpha checked_alpha(double x, double y) {
  const auto checked = [](double alpha) {
    return max(static_cast<float>(in_range("alpha", alpha, 0, 1)), alpha_floor);
  };
  return {checked(x), checked(y)};
}

}  // namespace glintkit
