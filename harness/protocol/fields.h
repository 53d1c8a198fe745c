#pragma once

#include "protocol/messages.h"
#include "results/fields.h"

// The names of the messages' fields in JSON.
namespace ffnbench {

void for_each_field(Is<Greeting> auto& greeting, auto&& field) {
  field("devices", greeting.devices);
  field("unavailable", greeting.unavailable);
  field("unusable", greeting.unusable);
}

void for_each_field(Is<FailedTrial> auto& failed, auto&& field) {
  field("trial", failed.trial);
  field("status", failed.status);
  field("reason", failed.reason);
}

void for_each_field(Is<Setbacks> auto& setbacks, auto&& field) {
  field("failed", setbacks.failed);
  field("barred", setbacks.barred);
  field("compile_ahead", setbacks.compile_ahead);
}

void for_each_field(Is<Request> auto& request, auto&& field) {
  field("device", request.device);
  field("case", request.spec);
  field("time_s", request.options.time_s);
  field("seed", request.options.seed);
  field("dump_folder", request.options.dump_folder);
  field("ceiling", request.ceiling);
  field("probe", request.probe);
  field("picks", request.picks);
  field("check", request.check);
  field("setbacks", request.setbacks);
}

void for_each_field(Is<Progress> auto& progress, auto&& field) { field("trial", progress.trial); }

void for_each_field(Is<CandidateFault> auto& fault, auto&& field) {
  field("candidate", fault.candidate);
  field("reason", fault.reason);
}

void for_each_field(Is<Checked> auto& checked, auto&& field) {
  field("status", checked.status);
  field("message", checked.message);
  field("passed", checked.passed);
  field("failed", checked.failed);
}

void for_each_field(Is<MeasuredCeiling> auto& ceiling, auto&& field) {
  field("per_s", ceiling.per_s);
  field("busy", ceiling.busy);
  field("left_out", ceiling.left_out);
}

void for_each_field(Is<Reply> auto& reply, auto&& field) {
  field("record", reply.record);
  field("ceiling", reply.ceiling);
  field("probe_us", reply.probe_us);
  field("picks", reply.picks);
  field("checked", reply.checked);
  field("lost", reply.lost);
  field("progress", reply.progress);
}

void for_each_field(Is<Inventory> auto& inventory, auto&& field) {
  field("devices", inventory.devices);
  field("unavailable", inventory.unavailable);
}

}  // namespace ffnbench
