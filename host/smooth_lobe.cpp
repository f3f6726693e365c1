#include "host/smooth_lobe.h"

#include "backend/errors.h"

namespace glintkit {

SmoothLobe::SmoothLobe(Distribution distribution, double alpha_x, double alpha_y,
                       std::vector<double> f0)
    : distribution_(distribution), alpha_(checked_alpha(alpha_x, alpha_y)), f0_(std::move(f0)) {
  require(distribution != Distribution::fuzz, "fuzz is a Material with the workflow `lobe`");
  require(f0_.size() == 1 || f0_.size() == 3, "f0 has ", f0_.size(), " values, but needs 1 or 3");
  for (const double value : f0_) {
    in_range("f0", value, 0, 1);
  }
}

AnySmoothModel SmoothLobe::model(Quantity quantity) const {
  const auto f0 = [&](int c) {
    return quantity == Quantity::brdf ? static_cast<float>(f0_[c]) : 1;
  };
  const auto with = [&]<class Lobe>(const Lobe& lobe) -> AnySmoothModel {
    if (quantity == Quantity::brdf && f0_.size() == 3) {
      return SmoothModel<Lobe, 3>{lobe, quantity, {f0(0), f0(1), f0(2)}};
    }
    return SmoothModel<Lobe, 1>{lobe, quantity, {f0(0)}};
  };
  return distribution_ == Distribution::ggx ? with(Ggx{alpha_}) : with(Beckmann{alpha_});
}

Evaluation SmoothLobe::evaluation(Quantity quantity, const SampleList& list, Shape shape) const {
  const AnySmoothModel chosen = model(quantity);
  if (channel_count(chosen) > 1) {
    shape.push_back(channel_count(chosen));
  }
  // The CPU computes a smooth lobe faster than the bus moves it, so a GPU would save no time.
  return {std::move(shape), {list}, 0, [=](Backend& backend, const Output& out) {
            backend.evaluate(chosen, list, out);
          }};
}

Evaluation SmoothLobe::list(Quantity quantity, const ArrayView& light,
                            const ArrayView& view) const {
  const Argument arguments[] = {{"light", &light, {3}}, {"view", &view, {3}}};
  return evaluation(quantity, sample_list(arguments), broadcast_shape(arguments));
}

Evaluation SmoothLobe::grid(Quantity quantity, ArrayView lights, const ArrayView& views) const {
  const Argument arguments[] = {{"lights", &lights, {3}}, {"views", &views, {3}}};
  const Shape light_axes = broadcast_shape({arguments, 1});
  const Shape view_axes = broadcast_shape({arguments + 1, 1});
  lights.shape.insert(lights.shape.end() - 1, view_axes.size(), 1);
  lights.strides.insert(lights.strides.end() - 1, view_axes.size(), 0);
  return evaluation(quantity, sample_list(arguments),
                    {element_count(light_axes), element_count(view_axes)});
}

}  // namespace glintkit
