#pragma once

#include <vector>

#include "results/journal.h"
#include "runner/schedule.h"

namespace ffnbench {

// The state in which a run starts, afresh or resumed.
struct RunStart {
  RunInfo run;                           // of this process, for its records
  RunInfo saved_run;                     // for the file, which keeps the start and host of a resumed run
  std::vector<JournalEntry> entries;     // the first of its journal
  std::vector<DeviceSchedule> schedule;  // what there is to do
};

RunStart start_afresh(const RunInfo& run, std::vector<DeviceSchedule> schedule);

// Keeps what `earlier` has measured, and leaves the rest of the schedule to do: cases that are missing, lack rounds,
// or failed. Throws InputError if it was measured under other conditions, or has a case that the schedule lacks.
RunStart resume(const LoadedResults& earlier, RunInfo run, std::vector<DeviceSchedule> schedule);

}  // namespace ffnbench
