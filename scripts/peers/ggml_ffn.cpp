// Times feed-forward blocks in ggml, llama.cpp's engine, as a peer for versus.py.
//
//   ggml_ffn cpu|gpu [--seconds S] [--cold-mib M] swiglu:D:HIDDEN:BATCH:PRECISION...
//
// It links with -lggml -lggml-base -lggml-cpu, from a ggml that was built for this machine. `gpu` is the first GPU that
// this ggml has a backend for. OMP_NUM_THREADS sets the CPU's threads. Prints one JSON line for each case.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpp.h>
#include <ggml-cpu.h>
#include <ggml.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

const std::map<std::string, ggml_type> kTypes = {{"f32", GGML_TYPE_F32},
                                                 {"f16", GGML_TYPE_F16},
                                                 {"bf16", GGML_TYPE_BF16},
                                                 {"q8_0", GGML_TYPE_Q8_0},
                                                 {"q4_0", GGML_TYPE_Q4_0}};

struct Settings {
  ggml_backend_t backend = nullptr;
  double seconds = 0.3;
  double cold_mib = 256;
};

std::vector<char> random_tensor(ggml_type type, int columns, int rows, float deviation) {
  std::minstd_rand engine(columns + 7 * rows);
  std::normal_distribution<float> normal(0, deviation);
  std::vector<float> values(static_cast<std::size_t>(columns) * rows);
  for (float& value : values) value = normal(engine);
  std::vector<char> bytes(ggml_row_size(type, columns) * rows);
  ggml_quantize_chunk(type, values.data(), bytes.data(), 0, rows, columns, nullptr);
  return bytes;
}

// On the CPU, llama.cpp repacks the weights for which it has a faster kernel. On x86 that is q4_0.
ggml_backend_buffer_type_t weight_memory(ggml_backend_t backend, ggml_type type) {
  ggml_backend_dev_t device = ggml_backend_get_device(backend);
  const auto extras = reinterpret_cast<ggml_backend_dev_get_extra_bufts_t>(
      ggml_backend_reg_get_proc_address(ggml_backend_dev_backend_reg(device), "ggml_backend_dev_get_extra_bufts"));
  if (type == GGML_TYPE_Q4_0 && extras != nullptr && ggml_cpu_has_avx2() != 0) {
    for (auto* extra = extras(device); *extra != nullptr; ++extra) {
      if (std::string(ggml_backend_buft_name(*extra)) == "CPU_REPACK") return *extra;
    }
  }
  return ggml_backend_get_default_buffer_type(backend);
}

// The first half of the runs is the warm-up.
double median_us(const Settings& settings, ggml_cgraph* graph) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> samples;
  const auto end = Clock::now() + std::chrono::duration<double>(2 * settings.seconds);
  while (samples.size() < 6 || Clock::now() < end) {
    const auto start = Clock::now();
    ggml_backend_graph_compute(settings.backend, graph);
    samples.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  samples.erase(samples.begin(), samples.begin() + std::ssize(samples) / 2);
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

double time_block_us(const Settings& settings, int d, int hidden, int batch, ggml_type type) {
  const std::vector<char> up = random_tensor(type, d, hidden, 1 / std::sqrt(static_cast<float>(d)));
  const std::vector<char> down = random_tensor(type, hidden, d, 1 / std::sqrt(static_cast<float>(hidden)));
  const auto copies =
      static_cast<int>(std::ceil(settings.cold_mib * (1 << 20) / (3.0 * static_cast<double>(up.size()))));
  const int blocks = ggml_backend_is_cpu(settings.backend) ? copies : (31 + copies) / copies * copies;
  const std::size_t nodes = std::size_t{16} * (blocks + 1);

  const ggml_context_ptr weights(ggml_init({ggml_tensor_overhead() * nodes, nullptr, true}));
  std::vector<std::array<ggml_tensor*, 3>> layers(copies);
  for (auto& layer : layers) {
    layer = {ggml_new_tensor_2d(weights.get(), type, d, hidden), ggml_new_tensor_2d(weights.get(), type, d, hidden),
             ggml_new_tensor_2d(weights.get(), type, hidden, d)};
  }
  const ggml_backend_buffer_ptr memory(
      ggml_backend_alloc_ctx_tensors_from_buft(weights.get(), weight_memory(settings.backend, type)));
  ggml_backend_buffer_set_usage(memory.get(), GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
  for (const auto& layer : layers) {
    for (int i = 0; i < 3; ++i) ggml_backend_tensor_set(layer[i], (i < 2 ? up : down).data(), 0, up.size());
  }

  // Each block takes the normalised output of the one before, so that blocks cannot overlap. The normalisations are
  // timed alone too, and subtracted.
  const auto time_chain_us = [&](bool with_blocks) {
    const ggml_context_ptr owner(
        ggml_init({ggml_tensor_overhead() * nodes + ggml_graph_overhead_custom(nodes, false), nullptr, true}));
    ggml_context* context = owner.get();
    ggml_tensor* input = ggml_new_tensor_2d(context, GGML_TYPE_F32, d, batch);
    ggml_set_input(input);
    ggml_set_output(input);
    ggml_tensor* x = input;
    for (int block = 0; block < blocks; ++block) {
      const auto& [w_gate, w_up, w_down] = layers[block % copies];
      x = ggml_rms_norm(context, x, 1e-6F);
      if (!with_blocks) continue;
      x = ggml_swiglu_split(context, ggml_mul_mat(context, w_gate, x), ggml_mul_mat(context, w_up, x));
      x = ggml_mul_mat(context, w_down, x);
    }
    ggml_cgraph* graph = ggml_new_graph_custom(context, nodes, false);
    ggml_build_forward_expand(graph, x);
    const ggml_gallocr_ptr allocator(ggml_gallocr_new(ggml_backend_get_default_buffer_type(settings.backend)));
    ggml_gallocr_alloc_graph(allocator.get(), graph);
    const std::vector<char> tokens = random_tensor(GGML_TYPE_F32, d, batch, 1);
    ggml_backend_tensor_set(input, tokens.data(), 0, tokens.size());
    return median_us(settings, graph);
  };
  return (time_chain_us(true) - time_chain_us(false)) / blocks;
}

int refuse(const std::string& problem) {
  std::fprintf(stderr, "ggml_ffn: %s\n", problem.c_str());
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2) return refuse("usage: cpu|gpu [--seconds S] [--cold-mib M] swiglu:D:HIDDEN:BATCH:PRECISION...");
  const bool on_cpu = words.front() == "cpu";
  const ggml_backend_ptr backend(
      ggml_backend_init_by_type(on_cpu ? GGML_BACKEND_DEVICE_TYPE_CPU : GGML_BACKEND_DEVICE_TYPE_GPU, nullptr));
  if (!backend) return refuse("this ggml has no such device");
  if (on_cpu) {
    const char* threads = std::getenv("OMP_NUM_THREADS");
    ggml_backend_cpu_set_n_threads(
        backend.get(), threads != nullptr ? std::stoi(threads) : static_cast<int>(std::thread::hardware_concurrency()));
  }
  Settings settings{backend.get()};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "--seconds" || words[i] == "--cold-mib") {
      double& value = words[i] == "--seconds" ? settings.seconds : settings.cold_mib;
      value = std::stod(words.at(++i));
      continue;
    }
    std::array<char, 8> precision{};
    int d = 0;
    int hidden = 0;
    int batch = 0;
    if (std::sscanf(words[i].c_str(), "swiglu:%d:%d:%d:%7s", &d, &hidden, &batch, precision.data()) != 4 ||
        !kTypes.contains(precision.data())) {
      return refuse("cannot time " + words[i]);
    }
    std::printf("{\"peer\": \"ggml %s\", \"case\": \"%s\", \"us\": %.2f}\n", ggml_version(), words[i].c_str(),
                time_block_us(settings, d, hidden, batch, kTypes.at(precision.data())));
  }
}
