#pragma once

#include <optional>
#include <string>

#include "results/journal.h"
#include "results/record.h"
#include "results/result_file.h"
#include "support/json.h"

// The one list of field names, in file order, from which JSON is written and read and CSV is written.
namespace ffnbench {

template <>
struct JsonString<BlockType> {
  static std::string_view write(const BlockType& block) { return block.name; }
  static std::optional<BlockType> read(std::string_view name) { return find_block_type(name); }
};

template <>
struct JsonString<Warning> {
  static std::string_view write(const Warning& warning) { return warning.text; }
  static std::optional<Warning> read(std::string_view text) { return read_warning(text); }
};

template <>
inline constexpr bool kIsJsonRow<Record> = true;
template <>
inline constexpr bool kOmitsEmptyFields<ResultFile> = true;

void for_each_axis_field(Is<Case> auto& spec, auto&& field) {
  field("model", spec.origin.model);
  field("part", spec.origin.part);
  field("block", spec.block);
  field("activation", Activation{spec.block.activation});
  field("gated", bool{spec.block.gated});
  field("bias", spec.bias);
  field("d", spec.d);
  field("hidden", spec.hidden);
  field("batch", spec.batch);
  field("precision", spec.precision);
  field("pass", spec.pass);
  field("kernel", spec.kernel);
  field("cache", spec.cache);
  field("threads", spec.threads);
}

void for_each_routing_field(Is<Case> auto& spec, auto&& field) {
  field("experts", spec.origin.experts);
  field("experts_per_token", spec.origin.experts_per_token);
}

void for_each_field(Is<Case> auto& spec, auto&& field) {
  for_each_axis_field(spec, field);
  for_each_routing_field(spec, field);
}

void for_each_cost_field(Is<Record> auto& record, auto&& field) {
  field("parameters", record.parameters);
  field("flops", record.flops);
  field("weight_bytes", record.weight_bytes);
}

void for_each_field(Is<Record> auto& record, auto&& field) {
  field("case", record.id);
  for_each_axis_field(record.spec, field);

  field("host", record.host);
  field("label", record.label);
  field("device", record.device);
  field("device_name", record.device_name);
  field("backend", record.backend);
  field("software", record.software);

  field("status", record.status);
  field("message", record.message);
  field("warnings", record.warnings);
  field("implementation", record.implementation);
  field("arithmetic", record.arithmetic);
  field("error", record.error);

  field("latency_us", record.latency_us);
  field("latency_min_us", record.latency_min_us);
  field("noise", record.noise);
  field("call_latency_us", record.call_latency_us);
  field("call_latency_p99_us", record.call_latency_p99_us);
  field("samples_us", record.samples_us);
  field("round_latencies_us", record.round_latencies_us);

  field("tokens_per_s", record.tokens_per_s);
  field("tflops", record.tflops);
  field("gb_per_s", record.gb_per_s);
  field("floor_us", record.floor_us);
  field("efficiency", record.efficiency);
  field("bound", record.bound);

  for_each_cost_field(record, field);
  field("activation_bytes", record.activation_bytes);
  field("workspace_bytes", record.workspace_bytes);
  field("memory_bytes", record.memory_bytes);

  // New fields go last, so that no column of the CSV moves.
  for_each_routing_field(record.spec, field);
  field("precision_loss", record.precision_loss);
  field("round_compute_probe_us", record.round_compute_probe_us);
  field("round_memory_probe_us", record.round_memory_probe_us);
  field("busy_rounds", record.busy_rounds);
}

void for_each_field(Is<Shard> auto& shard, auto&& field) {
  field("index", shard.index);
  field("count", shard.count);
  field("sweep", shard.sweep);
}

void for_each_field(Is<RunInfo> auto& run, auto&& field) {
  field("version", run.version);
  field("commit", run.commit);
  field("command", run.command);
  field("start_time", run.start_time);
  field("seed", run.seed);
  field("time_s", run.time_s);
  field("rounds", run.rounds);
  field("shard", run.shard);
  field("pairing", run.pairing);
  field("label", run.label);
  field("host", run.host);
  field("os", run.os);
  field("compiler", run.compiler);
  field("build_id", run.build_id);
  field("complete", run.complete);
}

void for_each_field(Is<DeviceInfo> auto& device, auto&& field) {
  field("id", device.id);
  field("backend", device.backend);
  field("name", device.name);
  field("hardware_id", device.hardware_id);
  field("software", device.software);
  field("memory_bytes", device.memory_bytes);
  field("cache_bytes", device.cache_bytes);
  field("default_threads", device.default_threads);
  field("driver", device.driver);
  field("libraries", device.libraries);
  field("precisions", device.precisions);
}

void for_each_field(Is<Ceilings> auto& ceilings, auto&& field) {
  field("threads", ceilings.threads);
  field("read_gb_per_s", ceilings.read_gb_per_s);
  field("peak_tflops", ceilings.peak_tflops);
}

void for_each_field(Is<MeasuredDevice> auto& device, auto&& field) {
  for_each_field(device.info, field);
  field("ceilings", device.ceilings);
}

void for_each_field(Is<UnfinishedCase> auto& unfinished, auto&& field) {
  field("rounds", unfinished.rounds);
  field("rounds_done", unfinished.rounds_done);
  field("picks", unfinished.picks);
}

void for_each_field(Is<ResultFile> auto& file, auto&& field) {
  field("format", file.format);
  field("run", file.run);
  field("devices", file.devices);
  field("results", file.results);
  field("positions", file.positions);
  field("unfinished", file.unfinished);
}

void for_each_field(Is<JournalEntry> auto& entry, auto&& field) {
  field("run", entry.run);
  field("device", entry.device);
  field("position", entry.position);
  field("round", entry.round);
  field("result", entry.result);
  field("picks", entry.picks);
  field("provisional", entry.provisional);
}

void for_each_field(Is<Pick> auto& pick, auto&& field) {
  field("index", pick.index);
  field("option", pick.option);
}

// What the types of the fields leave open, and other code relies on. These throw JsonMismatch.
void check_fields(const Record& record);
void check_fields(const Shard& shard);
void check_fields(const UnfinishedCase& unfinished);

}  // namespace ffnbench
