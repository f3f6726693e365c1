#include "backend/support/errors.h"
#include "host/runtime/plan.h"

namespace glintkit {

using namespace detail;

Evaluation::Evaluation(Plan plan) : plan_(std::make_shared<Plan>(std::move(plan))) {}

const Shape& Evaluation::shape() const { return plan_->shape; }

void Evaluation::write(const Output& output, const Device& device) const {
  const OutputView out{output};
  const std::int64_t count = element_count(shape());
  const auto backend =
      choose_backend(device, plan_->core_seconds * static_cast<double>(count), {out.memory});
  if (count == 0) {
    return;
  }
  const std::less<const void*> before;
  for (const SampleList& list : plan_->inputs) {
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
  plan_->work(*backend, out);
}

std::vector<float> Evaluation::to_vector(const Device& device) const {
  std::vector<float> values(element_count(shape()));
  write({values.data()}, device);
  return values;
}

}  // namespace glintkit
