#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "model/languages/stencil/generate.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::stencil {
namespace {

template <class Real>
class Evaluator {
 public:
  Evaluator(const Stencil& stencil, const Pass& pass)
      : stencil_(stencil), pass_(pass), grids_(stencil.grids.size()) {
    std::ranges::copy(pass.shape, extents_.begin());
    for (const Table& table : stencil.tables) tables_.emplace_back(table.values.begin(), table.values.end());
  }

  Outcome run(std::span<const std::span<std::byte>> arguments, const RunControl& control) && {
    const std::size_t points = extents_[0] * extents_[1] * extents_[2];
    auto argument = arguments.begin();
    for (const std::size_t grid : pass_.reads) grids_[grid] = load(*argument++, points);
    for (const std::size_t table : stencil_.passed_tables())
      tables_[table] = load(*argument++, stencil_.tables[table].length);
    for (std::size_t stage = pass_.first_stage; stage < pass_.end_stage; ++stage) {
      stage_ = &stencil_.stages[stage];
      std::vector<Real>& result = grids_[stencil_.result_of(stage)];
      for (std::int64_t at = 0; result.size() < points; ++at) {
        if (control.cancel.load(std::memory_order_relaxed) != CancelReason::None) return stopped(at, points);
        point_ = {at / extents_[2] / extents_[1], at / extents_[2] % extents_[1], at % extents_[2]};
        result.push_back(value_at_point());
      }
    }
    for (const std::size_t grid : pass_.writes)
      std::memcpy(checked(*argument++, points).data(), grids_[grid].data(), points * sizeof(Real));
    return {.findings = std::move(findings_)};
  }

 private:
  static std::span<std::byte> checked(std::span<std::byte> bytes, std::size_t count) {
    if (bytes.size() < count * sizeof(Real)) throw InputError("a buffer is smaller than the stencil's shape");
    return bytes;
  }

  static std::vector<Real> load(std::span<std::byte> bytes, std::size_t count) {
    std::vector<Real> values(count);
    std::memcpy(values.data(), checked(bytes, count).data(), count * sizeof(Real));
    return values;
  }

  Outcome stopped(std::int64_t done, std::size_t points) {
    findings_.push_back(
        {.kind = FindingKind::Hang,
         .message = fmt::format("the reference was stopped after {} of {} points", done, points),
         .where = stage_->where,
         .kernel = pass_.kernel});
    return {.findings = std::move(findings_), .completed = false};
  }

  Real value_at_point() {
    bool is_border = false;
    bool is_visited = true;
    for (std::size_t axis = 0; axis < point_.size(); ++axis) {
      is_border |= point_[axis] < stage_->ghost[axis] || point_[axis] >= extents_[axis] - stage_->ghost[axis];
      is_visited &= point_[axis] % stage_->stride[axis] == 0;
    }
    if (is_border && stage_->boundary == Boundary::Copy) return read(stage_->copied_grid, {});
    if (!is_visited || (is_border && stage_->boundary == Boundary::Zero)) return 0;
    where_ = &stage_->init_where;
    Real value = value_of(stage_->init);
    for (const Term& term : stage_->terms) {
      where_ = &term.where;
      for (std::size_t k = 0; k < term.over.offsets.size(); ++k) {
        offset_ = term.over.offsets[k];
        weight_ = term.over.weights.empty() ? 1 : static_cast<Real>(term.over.weights[k]);
        value += value_of(term.expression);
      }
    }
    return value;
  }

  [[nodiscard]] Real read(std::size_t grid, const Offset& offset) const {
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < point_.size(); ++axis) {
      const std::int64_t extent = extents_[axis];
      std::int64_t at = point_[axis] + offset[axis];
      if (at < 0 || at >= extent) {
        if (stage_->boundary == Boundary::Pad) return static_cast<Real>(stage_->pad_value);
        at = stage_->boundary == Boundary::Wrap ? (at % extent + extent) % extent
                                                : std::clamp<std::int64_t>(at, 0, extent - 1);
      }
      index = index * extent + at;
    }
    return grids_[grid][index];
  }

  /// As in the emulator, a bad read is reported and gives zero.
  Real look_up(std::size_t table, Real index) {
    const std::vector<Real>& values = tables_[table];
    if (std::isnan(index)) return values.front();
    if (index >= 0 && index < static_cast<Real>(values.size()))
      return values[static_cast<std::size_t>(index)];
    if (const auto earlier = std::ranges::find(findings_, *where_, &Finding::where);
        earlier != findings_.end()) {
      ++earlier->count;
      return 0;
    }
    findings_.push_back({.kind = FindingKind::OutOfBounds,
                         .message = fmt::format("read of {}[{}], which has {}, at the point [{}]",
                                                stencil_.tables[table].name, index,
                                                counted(values.size(), name_of(stencil_.type)),
                                                fmt::join(std::span(point_).first(stencil_.rank), ", ")),
                         .where = *where_,
                         .kernel = pass_.kernel});
    return 0;
  }

  Real value_of(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    const Real a = operands.empty() ? 0 : value_of(operands.front());
    const Real b = operands.size() < 2 ? 0 : value_of(operands.back());
    switch (expression.kind) {
      case Kind::Number: return static_cast<Real>(expression.number);
      case Kind::AtPoint: return read(expression.index, {});
      case Kind::AtNeighbour: return read(expression.index, offset_);
      case Kind::Lookup: return look_up(expression.index, a);
      case Kind::Weight: return weight_;
      case Kind::Distance: return static_cast<Real>(length_of(offset_));
      case Kind::Manhattan:
        return static_cast<Real>(std::abs(offset_[0]) + std::abs(offset_[1]) + std::abs(offset_[2]));
      case Kind::Axis: return static_cast<Real>(offset_[expression.index]);
      case Kind::Negate: return -a;
      case Kind::Add: return a + b;
      case Kind::Subtract: return a - b;
      case Kind::Multiply: return a * b;
      case Kind::Divide: return a / b;
      case Kind::Abs: return std::abs(a);
      case Kind::Min: return std::fmin(a, b);
      case Kind::Max: return std::fmax(a, b);
      case Kind::Sqrt: return std::sqrt(a);
      case Kind::Exp: return std::exp(a);
      case Kind::Int: return std::trunc(a);
    }
    return 0;
  }

  const Stencil& stencil_;
  const Pass& pass_;
  Offset extents_{1, 1, 1};
  std::vector<std::vector<Real>> grids_;
  std::vector<std::vector<Real>> tables_;
  std::vector<Finding> findings_;

  const Stage* stage_ = nullptr;
  const SourceLocation* where_ = nullptr;
  Offset point_{};
  Offset offset_{};
  Real weight_ = 1;
};

}  // namespace

Outcome evaluate(const Stencil& stencil, const Pass& pass, std::span<const std::span<std::byte>> arguments,
                 const RunControl& control) {
  return stencil.type == Scalar::F32 ? Evaluator<float>(stencil, pass).run(arguments, control)
                                     : Evaluator<double>(stencil, pass).run(arguments, control);
}

}  // namespace kernscope::core::stencil
