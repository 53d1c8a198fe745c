#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "protocol/messages.h"

namespace ffnbench {

class NoCandidateLeft : public std::runtime_error {
 public:
  NoCandidateLeft(Status outcome, const std::string& message) : std::runtime_error(message), status(outcome) {}
  Status status;
};

// Goes through a case's candidates, and past those that fail. A candidate is one option of one knob, but only a whole
// choice can run. So a failure is put down to the one candidate of its choice that no working choice has had.
class CandidateSearch {
 public:
  // Runs a choice and gives its cost. May throw WrongOutput, KernelFailure, Unsupported or std::bad_alloc.
  using Cost = std::function<double(const Choice&)>;

  CandidateSearch(std::vector<Knob> knobs, Setbacks setbacks);

  // The cheapest choice that turning one knob at a time finds. If none works, throws what went wrong: WrongOutput
  // before NoCandidateLeft before Unsupported.
  Choice cheapest(const Cost& cost);

  // Lets the block compile its candidates, unless one of them might take the worker down.
  void prepare(Block& block) const;

  Trial trial_of(const Choice& choice) const;
  bool has_failed(const Choice& choice) const;

  const std::set<std::string>& working() const { return working_; }
  const std::vector<CandidateFault>& wrong() const { return wrong_; }  // each named as its whole choice
  std::vector<CandidateFault> failures() const;                        // as often as they happened
  std::vector<CandidateFault> lost() const;                            // each once, with those that are barred

 private:
  std::optional<double> attempt(const Choice& choice, const Cost& cost);
  std::vector<Choice> starting_points() const;
  Trial suspects_in(const Trial& trial) const;
  bool is_ruled_out(const Choice& choice) const;
  [[noreturn]] void give_up() const;

  std::vector<Knob> knobs_;
  Setbacks setbacks_;
  std::size_t workers_lost_;
  std::set<Choice> tried_;
  std::set<std::string> working_;
  std::vector<CandidateFault> wrong_;
  std::exception_ptr wrong_output_;
  std::exception_ptr unsupported_;
};

}  // namespace ffnbench
