#include "host/materials/albedo_tables.h"

namespace glintkit::detail {
namespace {

/// The cosine at which a view has this coordinate, for a lobe this wide along its azimuth.
float cosine_at(float coordinate, float width2) {
  float root = 0;  // the fourth, in which steps are fine enough near the horizon
  for (int bit = 1; bit <= 20; ++bit) {
    const float higher = root + std::ldexp(1.0F, -bit);
    const float cosine = square(square(higher));
    if (AlbedoTable::view_coordinate(cosine, width2 * (1 - square(cosine))) <= coordinate) {
      root = higher;
    }
  }
  return max(square(square(root)), 1e-8F);
}

std::vector<float> bake_albedo(const Lobe& lobe, Masking masking, bool is_anisotropic) {
  const int axes = is_anisotropic ? AlbedoTable::axes : 2;
  std::int64_t count = 1;
  for (int axis = 0; axis < axes; ++axis) {
    count *= AlbedoTable::extent(axis);
  }
  std::vector<float> major, minor, views, trends;
  const AlbedoTable table{nullptr, is_anisotropic, masking == Masking::schlick_ggx};
  for (std::int64_t entry = 0; entry < count; ++entry) {
    float at[AlbedoTable::axes] = {};
    std::int64_t rest = entry;
    for (int axis = 0; axis < axes; ++axis) {
      const int extent = AlbedoTable::extent(axis);
      at[axis] = static_cast<float>(rest % extent) / static_cast<float>(extent - 1);
      rest /= extent;
    }
    const Alpha alpha{max(square(at[1]), alpha_floor),
                      max(square(at[1] * (1 - at[2])), alpha_floor)};
    const Vec3<float> azimuth{at[3], sqrt(1 - square(at[3])), 0};
    const float cosine = cosine_at(at[0], alpha.projected2(azimuth));
    const float sine = sqrt(1 - square(cosine));
    trends.push_back(table.trend(cosine, alpha.projected2(azimuth) * square(sine)));
    major.push_back(alpha.x);
    minor.push_back(alpha.y);
    views.insert(views.end(), {azimuth.x * sine, azimuth.y * sine, cosine});
  }
  std::vector<float> entries =
      Material({.workflow = Workflow::lobe, .masking = masking, .glint = lobe})
          .split_albedo({{"view", {views.data(), {count, 3}}},
                         {"alpha_x", {major.data(), {count}}},
                         {"alpha_y", {minor.data(), {count}}}},
                        is_anisotropic ? 610 : 4096)
          .to_vector({Device::Kind::cpu});
  for (std::int64_t entry = 0; entry < count; ++entry) {
    const float whole = max(entries[2 * entry] + entries[2 * entry + 1], 1e-12F);
    entries[2 * entry] = log2(whole / trends[entry]);
    entries[2 * entry + 1] /= whole;
  }
  return entries;
}

}  // namespace

const Table& albedo_table(const Lobe& lobe, Masking masking, bool is_anisotropic) {
  static std::mutex mutex;
  static std::map<std::tuple<const LobeKind*, ParameterValues, Masking, bool>, Table> tables;
  ParameterValues shape;
  for (const TableEntry& entry : lobe->kind.parameters) {
    if (entry.has(trait::shapes_mean)) {
      shape.insert(*lobe->values.find(entry.name));
    }
  }
  const std::tuple key{&lobe->kind, shape, masking, is_anisotropic};
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = tables.find(key); found != tables.end()) {
      return found->second;
    }
  }
  // Unlocked, so that a fork from another thread cannot inherit a held lock for long.
  const std::vector<float> entries = bake_albedo(lobe->kind.make(shape), masking, is_anisotropic);
  const std::scoped_lock lock(mutex);
  return tables.try_emplace(key, std::span(entries)).first->second;
}

}  // namespace glintkit::detail
