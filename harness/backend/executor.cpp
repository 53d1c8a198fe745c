#include "backend/executor.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "backend/tensor_storage.h"
#include "support/integers.h"

namespace ffnbench {
namespace {

bool rotates(Role role) { return role == Role::weights || role == Role::gradient; }
bool is_written(Role role) { return role != Role::input && role != Role::weights && role != Role::constant; }
bool is_whole_batch(Role role) { return role == Role::input || role == Role::output; }

std::int64_t offset_of(const Region& region) {
  return region.first_row * region.stride_bytes() + region.first_column * element_bytes(region.format);
}

class Executor : public Block {
 public:
  // Inputs, outputs, weights and their gradients are allocated here, so that a lack of memory for them is the case's
  // and not a candidate's.
  Executor(std::unique_ptr<Engine> engine, Case spec, Operands operands, std::int64_t copies)
      : engine_(std::move(engine)), spec_(std::move(spec)), operands_(std::move(operands)), copies_(copies) {
    plan_ = make_plan(spec_, engine_->constraints(Choice(engine_->knobs().size())));
    std::set<std::size_t> later;
    for (std::size_t i = 0; i < plan_.tensors.size(); ++i) {
      if (plan_.tensors[i].role == Role::activation || plan_.tensors[i].role == Role::scratch) later.insert(i);
    }
    allocate_tensors(later);
  }

  void prepare_candidates() override { engine_->prepare_candidates(); }

  void choose(const Choice& choice) override {
    work_.reset();
    executables_.clear();
    const Constraints constraints = engine_->constraints(choice);
    plan_ = make_plan(spec_, constraints);
    slices_ = ceil_div(spec_.batch, plan_.tokens);
    executables_.push_back(engine_->compile(plan_, choice));
    if (const std::int64_t rest = spec_.batch % plan_.tokens; rest > 0)
      executables_.push_back(engine_->compile(make_plan(spec_, constraints, rest), choice));

    // All that is no longer needed goes first, so that two candidates' memory never exists together.
    const Executable& whole = executables_.front();
    Executable both = {.workspace_bytes = whole.workspace_bytes};
    for (std::size_t slot = 0; slot < executables_.back().workspace_bytes.size(); ++slot)
      both.need_workspace(slot, executables_.back().workspace_bytes[slot]);
    if (both.workspace_bytes != workspace_bytes_) workspaces_.clear();
    workspace_bytes_ = both.workspace_bytes;
    allocate_tensors(whole.bypassed);
    while (workspaces_.size() < workspace_bytes_.size()) {
      const std::int64_t bytes = workspace_bytes_[workspaces_.size()];
      workspaces_.push_back(bytes > 0 ? engine_->allocate(bytes) : nullptr);
    }
    for_each_tensor([&](std::size_t index, const Tensor& tensor, TensorStorage& storage) {
      storage.fill(operands_, tensor.contents == Contents::packed ? &whole.packers.at(index) : nullptr);
    });
    work_ =
        engine_->submission(std::lcm<std::int64_t>(copies_, kInputCount), [this](std::int64_t pass) { enqueue(pass); });
  }

  Timing run(std::int64_t first, std::int64_t count) override {
    last_pass_ = first + count - 1;
    return work_->run(first, count);
  }

  void poison() override {
    for_each_tensor([](std::size_t /*index*/, const Tensor& tensor, TensorStorage& storage) {
      if (is_written(tensor.role)) storage.poison();
    });
    for (const auto& workspace : workspaces_) {
      if (workspace) workspace->fill(kPoison);
    }
  }

  bool spoil_weights(std::size_t which, std::int64_t copy) override {
    std::size_t seen = 0;
    for_each_tensor([&](std::size_t /*index*/, const Tensor& tensor, TensorStorage& storage) {
      if (tensor.role == Role::weights && seen++ == which) storage.spoil(copy);
    });
    return which < seen;
  }

  Matrix read() override {
    Matrix y(number_format(plan_.y.format), spec_.batch, spec_.d);
    storage_[plan_.y.tensor]->download(last_pass_, spec_.batch, spec_.d, y.data());
    return y;
  }

  Gradients gradients() override {
    Gradients views;
    std::map<std::size_t, const std::byte*> starts;
    for (const auto& [which, region] : plan_.gradients) {
      if (!starts.contains(region.tensor)) starts[region.tensor] = on_host(region.tensor);
      views[which] = {number_format(region.format), region.rows, region.columns, region.stride,
                      starts[region.tensor] + offset_of(region)};
    }
    return views;
  }

  BlockInfo info() const override {
    BlockInfo info{.implementation = executables_.front().description,
                   .arithmetic = executables_.front().arithmetic,
                   .workspace_bytes = std::reduce(workspace_bytes_.begin(), workspace_bytes_.end())};
    for_each_tensor([&](std::size_t /*index*/, const Tensor& tensor, const TensorStorage& storage) {
      const bool is_activation = tensor.role == Role::activation || is_whole_batch(tensor.role);
      std::int64_t& others = is_activation ? info.activation_bytes : info.workspace_bytes;
      (tensor.role == Role::weights ? info.weight_bytes : others) += storage.bytes();
    });
    return info;
  }

 private:
  class PassBindings : public Bindings {
   public:
    PassBindings(const Executor& executor, std::int64_t pass, std::int64_t slice)
        : executor_(&executor), pass_(pass), slice_(slice) {}

    std::byte* address(const Region& region, std::int64_t panel) const override {
      if (!region || !executor_->storage_[region.tensor]) return nullptr;
      std::byte* start =
          executor_->storage_[region.tensor]->address(is_whole_batch(region.role) ? slice_ : panel, pass_);
      return region.role == Role::weights && executor_->plan_.is_packed(region) ? start : start + offset_of(region);
    }

    std::byte* workspace(std::size_t slot) const override {
      const auto& all = executor_->workspaces_;
      return slot < all.size() && all[slot] ? all[slot]->data() : nullptr;
    }

   private:
    const Executor* executor_;
    std::int64_t pass_;
    std::int64_t slice_;
  };

  void enqueue(std::int64_t pass) const {
    for (std::int64_t slice = 0; slice < slices_; ++slice) {
      const PassBindings bindings(*this, pass, slice);
      for (const auto& step : (slice + 1 < slices_ ? executables_.front() : executables_.back()).steps) step(bindings);
    }
  }

  void for_each_tensor(const std::function<void(std::size_t, const Tensor&, TensorStorage&)>& visit) const {
    for (std::size_t i = 0; i < storage_.size(); ++i) {
      if (storage_[i]) visit(i, plan_.tensors[i], *storage_[i]);
    }
  }

  // Keeps what the last candidate had in common with this one.
  void allocate_tensors(const std::set<std::size_t>& left_out) {
    std::vector<std::unique_ptr<TensorStorage>> kept(plan_.tensors.size());
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const auto fits = [&](const auto& old) { return old && old->reuse_for(*engine_, plan_.tensors[i]); };
      const auto found = std::ranges::find_if(storage_, fits);
      if (found != storage_.end() && !left_out.contains(i)) kept[i] = std::move(*found);
    }
    storage_ = std::move(kept);
    for (std::size_t i = 0; i < storage_.size(); ++i) {
      const Tensor& tensor = plan_.tensors[i];
      const std::int64_t instances = rotates(tensor.role) ? copies_ : tensor.role == Role::input ? kInputCount : 1;
      if (!storage_[i] && !left_out.contains(i))
        storage_[i] = std::make_unique<TensorStorage>(*engine_, tensor, instances);
    }
  }

  // What the last pass left in a tensor.
  const std::byte* on_host(std::size_t index) {
    const TensorStorage& storage = *storage_[index];
    if (storage.is_on_host()) return storage.address(0, last_pass_);
    const Tensor& tensor = plan_.tensors[index];
    HostBuffer& mirror = mirrors_[index];
    if (mirror.size() != storage.bytes()) mirror = HostBuffer(storage.bytes());
    storage.download(last_pass_, tensor.rows, tensor.stride, mirror.data());
    return mirror.data();
  }

  std::unique_ptr<Engine> engine_;
  Case spec_;
  Operands operands_;
  std::int64_t copies_;
  PassPlan plan_;
  std::int64_t slices_ = 1;
  std::vector<Executable> executables_;                  // for a whole slice, and for a shorter last one
  std::vector<std::unique_ptr<TensorStorage>> storage_;  // by tensor; null for one that is bypassed
  std::vector<std::int64_t> workspace_bytes_;
  std::vector<std::unique_ptr<Memory>> workspaces_;
  std::map<std::size_t, HostBuffer> mirrors_;
  std::unique_ptr<Work> work_;
  std::int64_t last_pass_ = 0;
};

void make_room_for(Offer& offer, const Engine& engine, const Case& spec, const Choice& choice) {
  const PassPlan plan = make_plan(spec, engine.constraints(choice));
  Offer needed{.other_bytes = engine.most_workspace_bytes(plan, choice)};
  for (const Tensor& tensor : plan.tensors) {
    const std::int64_t bytes = TensorStorage::bytes_needed(engine, tensor);
    (rotates(tensor.role) ? needed.bytes_per_copy : needed.other_bytes) +=
        (tensor.role == Role::input ? kInputCount : 1) * bytes;
    const auto is_in_it = [&](const auto& gradient) { return plan.tensor_of(gradient.second).name == tensor.name; };
    if (!engine.has_host_memory() && std::ranges::any_of(plan.gradients, is_in_it)) needed.host_bytes += bytes;
  }
  for (const auto field : {&Offer::bytes_per_copy, &Offer::other_bytes, &Offer::host_bytes})
    offer.*field = std::max(offer.*field, needed.*field);
}

}  // namespace

Offer make_offer(const Engine& engine, const Case& spec) {
  Offer offer{.knobs = engine.knobs()};
  for (std::size_t knob = 0; knob < offer.knobs.size(); ++knob) {
    for (Choice choice(offer.knobs.size()); choice[knob] < offer.knobs[knob].options.size(); ++choice[knob])
      make_room_for(offer, engine, spec, choice);
  }
  if (offer.knobs.empty()) make_room_for(offer, engine, spec, {});
  return offer;
}

std::unique_ptr<Block> make_block(std::unique_ptr<Engine> engine, const Case& spec, const Operands& operands,
                                  std::int64_t weight_copies) {
  return std::make_unique<Executor>(std::move(engine), spec, operands, weight_copies);
}

}  // namespace ffnbench
